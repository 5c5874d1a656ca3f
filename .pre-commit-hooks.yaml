- id: berth-plan
  name: berth plan
  description: Says what will happen to Kubernetes manifests. Name their files or folders in args.
  entry: berth plan
  language: system
  files: \.(ya?ml|json)$
  # A plan needs all the manifests, not just those that changed.
  pass_filenames: false
  args: ["."]
