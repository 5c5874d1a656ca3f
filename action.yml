name: Berth plan
description: Says what will happen to Kubernetes manifests, why, and which fix was tried and works.
branding:
  icon: anchor
  color: blue
inputs:
  files:
    description: Files, folders, charts or snapshots to plan, one to a line.
    required: true
  base:
    description: The state before, as files or a snapshot, one to a line. Only what changes from it is reported.
    default: ""
  pool:
    description: Node pools, one to a line, such as general:6,cpu=4,memory=16Gi.
    default: ""
  namespace:
    description: The namespace of objects that name none.
    default: ""
  fail-on:
    description: The least severity that fails the step. One of error, warning, note and never.
    default: error
  sarif:
    description: Where to write a SARIF report for code scanning.
    default: ""
runs:
  using: composite
  steps:
    - name: Build Berth
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --no-audit --no-fund && npm run build
    - name: Plan
      shell: bash
      # Inputs go through the environment, so that none is ever read as shell code.
      env:
        BERTH: ${{ github.action_path }}/dist/berth.js
        FILES: ${{ inputs.files }}
        BASE: ${{ inputs.base }}
        POOL: ${{ inputs.pool }}
        NAMESPACE: ${{ inputs.namespace }}
        FAIL_ON: ${{ inputs.fail-on }}
        SARIF: ${{ inputs.sarif }}
      run: |
        flags=()
        add() { while IFS= read -r value; do if [ -n "$value" ]; then flags+=("$1=$value"); fi; done <<< "$2"; }
        add --filename "$FILES"
        add --base "$BASE"
        add --pool "$POOL"
        add --namespace "$NAMESPACE"
        node "$BERTH" plan "${flags[@]}" --fail-on never -o markdown >> "$GITHUB_STEP_SUMMARY"
        if [ -n "$SARIF" ]; then node "$BERTH" plan "${flags[@]}" --fail-on never -o sarif > "$SARIF"; fi
        node "$BERTH" plan "${flags[@]}" --fail-on "$FAIL_ON" -o github
