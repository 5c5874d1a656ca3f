/** What can run the pods of `berth up`. */
export const RUNTIMES = ["simulated", "podman", "docker"] as const;
