// survive against one plan, and explain against parsing its input.
// Usage: npx tsx bench/what-if.ts [survive|explain] [SHARE], where SHARE scales the clusters down, as in 0.2.
import { spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, rmSync, statSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Deployment } from "../src/api/generated/types.ts";
import type { Draft } from "../src/api/object.ts";
import { timestampOf } from "../src/base/clock.ts";
import { Random } from "../src/base/random.ts";
import { BERTH, report } from "./support/measure.ts";
import { benchDeployments, benchNodes } from "./support/workload.ts";

const [only, share = "1"] = process.argv.slice(2);
const scaled = (count: number): number => Math.round(count * Number(share));
const folder = mkdtempSync(join(tmpdir(), "berth-bench-"));
const TELL_CPU = "process.on('exit',()=>{const u=process.cpuUsage();console.error('cpu',(u.user+u.system)/1e6)})";

/** Runs Node as a whole process. */
function measure(args: readonly string[], statuses = [0]): { wall: number; cpu: number } {
  const start = performance.now();
  const preload = `--import=data:text/javascript,${TELL_CPU}`;
  const { status, stderr } = spawnSync(process.execPath, [preload, ...args], {
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe"],
  });
  if (!statuses.includes(status ?? -1)) throw new Error(`${args.join(" ")} failed: ${stderr}`);
  return { wall: (performance.now() - start) / 1000, cpu: Number(/cpu (\S+)\s*$/.exec(stderr)?.[1]) };
}

function writeList(name: string, ...parts: Iterable<unknown>[]): string {
  const file = join(folder, name);
  const descriptor = openSync(file, "w");
  let before = '{"apiVersion":"v1","kind":"List","items":[';
  for (const items of parts) {
    for (const item of items) {
      writeSync(descriptor, `${before}\n${JSON.stringify(item)}`);
      before = ",";
    }
  }
  writeSync(descriptor, "]}");
  closeSync(descriptor);
  return file;
}

function compare(
  name: string,
  ours: ReturnType<typeof measure>,
  base: string,
  theirs: ReturnType<typeof measure>,
): void {
  report(name, {
    seconds: ours.wall,
    [base]: theirs.wall,
    ratio: ours.wall / theirs.wall,
    "CPU ratio": ours.cpu / theirs.cpu,
  });
}

function benchSurvive(nodes: number, pods: number): void {
  const deployments = benchDeployments(pods);
  const services = deployments.map(({ metadata, spec }) => ({
    apiVersion: "v1",
    kind: "Service",
    metadata,
    spec: { selector: spec.selector.matchLabels, ports: [{ port: 80 }] },
  }));
  const file = writeList("manifests.json", benchNodes(nodes), services, deployments);
  const plan = measure([BERTH, "plan", "-f", file, "-o", "json"], [0, 1]);
  compare(
    `survive, ${nodes} nodes, ${pods} pods`,
    measure([BERTH, "survive", "-f", file, "-o", "json"], [0, 1]),
    "plan",
    plan,
  );
}

/** Pods as a cluster gives them, each with its own name, token volume, times and addresses. One in 10,000 is too large. */
function* dumpedPods(deployments: readonly Draft<Deployment>[], nodeNames: readonly string[]): Generator<unknown> {
  const random = new Random(1);
  let serial = 0;
  for (const {
    metadata,
    spec: { replicas = 1, template },
  } of deployments) {
    const owner = {
      apiVersion: "apps/v1",
      kind: "ReplicaSet",
      name: `${metadata.name}-7d9f8b6c5d`,
      uid: random.uuid(),
      controller: true,
      blockOwnerDeletion: true,
    };
    for (let replica = 0; replica < replicas; replica++, serial++) {
      const [token, time] = [`kube-api-access-${random.nameSuffix()}`, timestampOf(1.76e12 + random.below(1e9))];
      const ip = `10.${serial >> 16}.${(serial >> 8) & 255}.${serial & 255}`;
      const waits = serial % 10_000 === 5;
      const containers = template.spec.containers.map((container) => ({
        ...container,
        ...(waits && { resources: { requests: { cpu: "100" } } }),
        env: [{ name: "LOG_LEVEL", value: "info" }],
        imagePullPolicy: "IfNotPresent",
        terminationMessagePath: "/dev/termination-log",
        terminationMessagePolicy: "File",
        volumeMounts: [{ mountPath: "/var/run/secrets/kubernetes.io/serviceaccount", name: token, readOnly: true }],
      }));
      const lenient = ["not-ready", "unreachable"].map((key) => ({
        effect: "NoExecute",
        key: `node.kubernetes.io/${key}`,
        operator: "Exists",
        tolerationSeconds: 300,
      }));
      const sources = [
        { serviceAccountToken: { expirationSeconds: 3607, path: "token" } },
        { configMap: { items: [{ key: "ca.crt", path: "ca.crt" }], name: "kube-root-ca.crt" } },
      ];
      const running = {
        conditions: ["Initialized", "Ready", "ContainersReady", "PodScheduled"].map((type) => ({
          lastProbeTime: null,
          lastTransitionTime: time,
          status: "True",
          type,
        })),
        containerStatuses: containers.map(({ name, image }) => ({
          containerID: `containerd://${random.uuid()}`,
          image,
          imageID: `${image}@sha256`,
          lastState: {},
          name,
          ready: true,
          restartCount: 0,
          started: true,
          state: { running: { startedAt: time } },
        })),
        phase: "Running",
        podIP: ip,
        podIPs: [{ ip }],
        qosClass: "Burstable",
        startTime: time,
      };
      yield {
        apiVersion: "v1",
        kind: "Pod",
        metadata: {
          creationTimestamp: time,
          generateName: `${owner.name}-`,
          labels: template.metadata.labels,
          name: `${owner.name}-${random.nameSuffix()}`,
          namespace: "default",
          ownerReferences: [owner],
          resourceVersion: `${serial}`,
          uid: random.uuid(),
        },
        spec: {
          ...template.spec,
          containers,
          dnsPolicy: "ClusterFirst",
          enableServiceLinks: true,
          nodeName: waits ? undefined : nodeNames[serial % nodeNames.length],
          preemptionPolicy: "PreemptLowerPriority",
          priority: 0,
          restartPolicy: "Always",
          schedulerName: "default-scheduler",
          securityContext: {},
          serviceAccount: "default",
          serviceAccountName: "default",
          terminationGracePeriodSeconds: 30,
          tolerations: [...(template.spec.tolerations ?? []), ...lenient],
          volumes: [{ name: token, projected: { defaultMode: 420, sources } }],
        },
        status: waits ? { phase: "Pending" } : running,
      };
    }
  }
}

function benchExplain(nodeCount: number, pods: number): void {
  const nodes = benchNodes(nodeCount);
  const file = writeList(
    "dump.json",
    nodes,
    dumpedPods(
      benchDeployments(pods),
      nodes.map(({ metadata }) => metadata.name ?? ""),
    ),
  );
  const parse = measure(["-e", "JSON.parse(fs.readFileSync(process.argv[1], 'utf8'))", file]);
  const name = `explain, ${nodeCount} nodes, ${pods} pods, ${Math.round(statSync(file).size / 1e6)} MB`;
  compare(name, measure([BERTH, "explain", "-f", file], [1]), "parse", parse);
}

try {
  if (only !== "explain") benchSurvive(scaled(1000), scaled(20_000));
  if (only !== "survive") benchExplain(scaled(5000), scaled(150_000));
} finally {
  rmSync(folder, { recursive: true });
}
