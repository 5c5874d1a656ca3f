import { once } from "node:events";
import type { OutgoingHttpHeaders } from "node:http";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { MINUTE, SECOND } from "../../base/clock.ts";
import { valueAt } from "../../base/json.ts";
import { UserError } from "../../base/user-error.ts";
import { Entry, type Target } from "./kubeconfig.ts";

export interface Credentials {
  readonly headers: OutgoingHttpHeaders;
  readonly cert: string | undefined;
  readonly key: string | undefined;
  /** When to get new ones, in milliseconds since the epoch. */
  readonly expiresAt: number;
}

const EXPIRY_MARGIN = 10 * SECOND;

/** Reads a user's credentials afresh, running their plugin if they have one. */
export async function credentialsOf(target: Target): Promise<Credentials> {
  const { user, server } = target;
  // As with kubectl, none are sent without TLS.
  if (server.protocol === "http:")
    return { headers: {}, cert: undefined, key: undefined, expiresAt: Number.POSITIVE_INFINITY };
  const token = user.content("tokenFile")?.toString().trim() ?? user.text("token") ?? providerToken(target);
  const plugin = user.fields.exec && !token ? await runPlugin(target) : undefined;
  const bearer = token ?? plugin?.text("token");
  const login = user.text("username") && Buffer.from(`${user.text("username")}:${user.text("password") ?? ""}`);
  const headers = {
    authorization: bearer ? `Bearer ${bearer}` : login && `Basic ${login.toString("base64")}`,
    "impersonate-user": user.text("as"),
    "impersonate-uid": user.text("as-uid"),
    "impersonate-group": Array.isArray(user.fields["as-groups"]) ? user.fields["as-groups"].map(String) : undefined,
  };
  const expiry = Date.parse(plugin?.text("expirationTimestamp") ?? "") - EXPIRY_MARGIN || Number.POSITIVE_INFINITY;
  return {
    headers: Object.fromEntries(Object.entries(headers).filter(([, value]) => value)),
    cert: user.content("client-certificate")?.toString() ?? plugin?.text("clientCertificateData"),
    key: user.content("client-key")?.toString() ?? plugin?.text("clientKeyData"),
    // Files are rotated in place.
    expiresAt: plugin ? expiry : Date.now() + MINUTE,
  };
}

/** Refreshing it would use up the refresh token, whose successor only kubectl may write to the kubeconfig. */
function providerToken({ user, name }: Target): string | undefined {
  if (!user.fields["auth-provider"]) return undefined;
  const token =
    user.text("auth-provider", "config", "id-token") ?? user.text("auth-provider", "config", "access-token");
  if (token) return token;
  throw new UserError(`the auth-provider of the context ${name} holds no token yet: any kubectl command gets one`);
}

/** Speaks client.authentication.k8s.io, and returns the ExecCredential's status. */
async function runPlugin({ user, cluster, server }: Target): Promise<Entry> {
  const exec = new Entry(user.fields.exec, user.folder);
  const command = exec.text("command") ?? "";
  const listAt = (key: string): unknown[] => [exec.fields[key] ?? []].flat();
  const interactive = Boolean(process.stdin.isTTY) && exec.text("interactiveMode") !== "Never";
  const extension = [cluster.fields.extensions ?? []]
    .flat()
    .find((each) => valueAt(each, ["name"]) === "client.authentication.k8s.io/exec");
  const about = {
    server: cluster.text("server") ?? server.href,
    "tls-server-name": cluster.text("tls-server-name"),
    "insecure-skip-tls-verify": cluster.fields["insecure-skip-tls-verify"],
    "certificate-authority-data": cluster.content("certificate-authority")?.toString("base64"),
    "proxy-url": cluster.text("proxy-url"),
    config: valueAt(extension, ["extension"]),
  };
  const spec = { interactive, cluster: exec.fields.provideClusterInfo ? about : undefined };
  const env = {
    ...process.env,
    ...Object.fromEntries(listAt("env").map((each) => [valueAt(each, ["name"]), valueAt(each, ["value"])])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ kind: "ExecCredential", apiVersion: exec.text("apiVersion"), spec }),
  };
  const fail = (cause: string): never => {
    throw new UserError(`the credential plugin ${command} ${cause}`);
  };
  const { spawn } = await import("node:child_process");
  const program = command.includes("/") ? resolve(exec.folder, command) : command || fail("has no command");
  const child = spawn(program, listAt("args").map(String), {
    env,
    stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"],
  });
  const [output, [status]] = await Promise.all([text(child.stdout), once(child, "close")]).catch((error: Error) =>
    fail(`could not be run (${error.message})\n${exec.text("installHint") ?? ""}`.trim()),
  );
  if (status !== 0) fail(`failed with status ${status}`);
  try {
    return new Entry(JSON.parse(output).status, exec.folder);
  } catch {
    return fail("did not print an ExecCredential");
  }
}
