import type { Duplex, Readable, Writable } from "node:stream";
import type { Pod } from "../../api/generated/types.ts";
import type { ControlPlane } from "../../cluster/control-plane.ts";
import type { PodRuntime } from "../../kubelet/runtime.ts";
import type { Runner } from "../runner.ts";

export type Protocol = "TCP" | "UDP";

/** A TCP connection; or, in object mode, the datagrams between one UDP client and the port that it sends to. */
export interface Flow {
  readonly protocol: Protocol;
  readonly stream: Duplex;
  /** The client's address. */
  readonly from: string;
}

/** A cluster that runs on the wall clock. */
export interface Live {
  readonly cluster: ControlPlane;
  readonly runner: Pick<Runner, "tick" | "wake">;
}

export interface LogRequest {
  readonly container: string;
  readonly follow: boolean;
  readonly previous: boolean;
  readonly timestamps: boolean;
  readonly tailLines: number | undefined;
  /** In milliseconds: how far back to go. */
  readonly maxAge: number | undefined;
}

export interface ExecRequest {
  readonly container: string;
  /** Without one, the client attaches to the container's own process. */
  readonly command: readonly string[] | undefined;
  readonly stdin: boolean;
  readonly tty: boolean;
}

export interface Execution {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  resize(columns: number, rows: number): void;
  /** The exit code, once the output has ended. */
  readonly exited: Promise<number>;
  hangUp(): void;
}

/** The cluster's network, as the pods in it use it. */
export interface ClusterNetwork {
  /** Takes a flow to a Service's port. */
  deliver(flow: Flow, service: string, port: string): void;
  /** Answers a DNS query. Other names than the cluster's are looked up as this machine would. */
  resolve(query: Buffer, protocol: Protocol): Promise<Buffer | undefined>;
}

/** Where pods live: in this process, or in containers. The kubelet, the proxy and the API reach them only through this. */
export interface PodHost {
  readonly runtime: PodRuntime;
  start(live: Live, network: ClusterNetwork): void;
  /** Hands a flow to a pod's port. The flow is destroyed if nothing takes it. */
  deliver(flow: Flow, pod: Pod, port: number): void;
  /** A connection to a pod's port, made from inside the pod. */
  forward(pod: Pod, port: number): Promise<Duplex>;
  logs(pod: Pod, request: LogRequest): Promise<Readable>;
  exec(pod: Pod, request: ExecRequest): Promise<Execution>;
  close(): Promise<void>;
}
