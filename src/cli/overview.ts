/** Every command, as `berth --help` shows it. Each is the file of that name in commands/. */
export const OVERVIEW: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  "Ask about files, a snapshot or a live cluster:": {
    plan: "what manifests will do, and tried fixes",
    explain: "why a pod waits, or why it went where it did",
    labels: "which selector picks which pods",
    survive: "what the loss of a node or a zone breaks",
    drain: "what a drain would move, and what blocks it",
    capacity: "how many more pods fit",
    snapshot: "save a cluster, without its private values",
    ui: "see it all in the browser",
  },
  "Run a local cluster:": {
    up: "start a cluster for kubectl and helm",
    down: "stop it",
    status: "list the clusters that run",
    node: "fail, recover or add nodes",
    time: "show the time, or jump ahead",
    lab: "exercises that check your work",
  },
  "More:": {
    schedule: "be the scheduler of a real cluster",
    completion: "print a shell's completion script",
  },
};
