import { createHmac, randomUUID, timingSafeEqual } from "node:crypto";
import { badRequest, conflict, InvalidError } from "../../api/errors.ts";
import { invalid } from "../../api/field-error.ts";
import { Nodes, Pods, Secrets, ServiceAccounts } from "../../api/generated/resources.ts";
import type { BoundObjectReference, TokenRequest } from "../../api/generated/types.ts";
import type { KubeObject, Name } from "../../api/object.ts";
import { isOf, type Resource } from "../../api/resource.ts";
import { AUTHENTICATED, accountGroups, accountUsername } from "../../apiserver/rbac/users.ts";
import type { User } from "../../apiserver/request.ts";
import { SECOND, timestampOf } from "../../base/clock.ts";
import type { Context } from "../../controllers/controller.ts";

/** The issuer of tokens, and the audience that the API itself accepts. */
export const API_AUDIENCE = "https://kubernetes.default.svc";

const SHORTEST_LIFE = 600;
const LONGEST_LIFE = 2 ** 32;
const DEFAULT_LIFE = 3600;

/** The objects that a token names, by their key in its claims. It dies with any of them. */
const HOLDERS = { serviceaccount: ServiceAccounts, pod: Pods, secret: Secrets, node: Nodes } as const;

type Holders = Partial<Record<keyof typeof HOLDERS, { readonly name: string; readonly uid: string }>>;

interface Claims {
  readonly aud: readonly string[];
  readonly exp?: number | undefined;
  readonly jti: string;
  readonly "kubernetes.io": Holders & { readonly namespace: string };
}

export type Verdict = { readonly user: User; readonly audiences: readonly string[] } | { readonly error: string };

const encoded = (json: object): string => Buffer.from(JSON.stringify(json)).toString("base64url");
const identityOf = ({ metadata: { name, uid } }: KubeObject) => ({ name, uid });

/** Issues and checks the JSON Web Tokens of ServiceAccounts. They age by the cluster's clock. */
export class AccountTokens {
  readonly #cluster: Context;
  readonly #key: Buffer;

  constructor(cluster: Context, secret: string) {
    this.#cluster = cluster;
    this.#key = createHmac("sha256", secret).update("service account tokens").digest();
  }

  answer(name: Name, request: TokenRequest): TokenRequest {
    const { api, clock } = this.#cluster;
    const account = api.get(ServiceAccounts, name);
    const { expirationSeconds = DEFAULT_LIFE, boundObjectRef } = request.spec;
    checkLife(expirationSeconds);
    const audiences = request.spec.audiences.length > 0 ? request.spec.audiences : [API_AUDIENCE];
    const expiry = Math.floor(clock.now / SECOND) + expirationSeconds;
    const token = this.issue(account, boundObjectRef && this.#bound(name, boundObjectRef), audiences, expiry);
    return {
      ...request,
      metadata: { name: name.name, namespace: name.namespace, creationTimestamp: clock.timestamp() },
      spec: { audiences, expirationSeconds, boundObjectRef },
      status: { token, expirationTimestamp: timestampOf(expiry * SECOND) },
    };
  }

  /** Without an expiry, the token lasts as long as the account and the object that it is bound to. */
  issue(account: KubeObject, bound?: KubeObject, aud: readonly string[] = [API_AUDIENCE], exp?: number): string {
    const { namespace = "" } = account.metadata;
    const now = Math.floor(this.#cluster.clock.now / SECOND);
    const holders = {
      serviceaccount: identityOf(account),
      ...(bound && { [bound.kind.toLowerCase()]: identityOf(bound) }),
    };
    const claims: Claims = { aud, exp, jti: randomUUID(), "kubernetes.io": { namespace, ...holders } };
    const standard = { iss: API_AUDIENCE, sub: accountUsername(account.metadata), iat: now, nbf: now };
    const signed = `${encoded({ alg: "HS256", typ: "JWT" })}.${encoded({ ...claims, ...standard })}`;
    return `${signed}.${this.#signature(signed)}`;
  }

  verify(token: string, wanted: readonly string[] = [API_AUDIENCE]): Verdict {
    const claims = this.#claimsOf(token);
    if (!claims) return { error: "invalid bearer token" };
    const audiences = wanted.filter((audience) => claims.aud.includes(audience));
    const fault =
      audiences.length === 0
        ? `token audiences ${JSON.stringify(claims.aud)} is invalid for the target audiences ${JSON.stringify(wanted)}`
        : this.#faultOf(claims);
    return fault ? { error: `[invalid bearer token, ${fault}]` } : { user: userOf(claims), audiences };
  }

  #faultOf({ exp = Number.POSITIVE_INFINITY, "kubernetes.io": holders }: Claims): string | undefined {
    const { store, clock } = this.#cluster;
    if (clock.now > exp * SECOND) return "service account token has expired";
    const isGone = ([key, resource]: [string, Resource]): boolean => {
      const held = holders[key as keyof Holders];
      const namespace = resource.namespaced ? holders.namespace : undefined;
      return held !== undefined && store.get(resource, { namespace, name: held.name })?.metadata.uid !== held.uid;
    };
    return Object.entries(HOLDERS).some(isGone) ? "service account token has been invalidated" : undefined;
  }

  #claimsOf(token: string): Claims | undefined {
    const signed = token.slice(0, Math.max(0, token.lastIndexOf(".")));
    const [given, expected] = [Buffer.from(token), Buffer.from(`${signed}.${this.#signature(signed)}`)];
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) return undefined;
    return JSON.parse(Buffer.from(signed.slice(signed.indexOf(".") + 1), "base64url").toString());
  }

  #signature(signed: string): string {
    return createHmac("sha256", this.#key).update(signed).digest("base64url");
  }

  #bound(account: Name, { kind = "", apiVersion = "", name = "", uid }: BoundObjectReference): KubeObject {
    const bindable: readonly Resource[] = [Pods, Secrets, Nodes];
    const resource = bindable.find((each) => isOf(each, { apiVersion, kind }));
    if (!resource) throw badRequest(`cannot bind token to object of type ${apiVersion}, Kind=${kind}`);
    const object = this.#cluster.api.get(resource, {
      name,
      namespace: resource.namespaced ? account.namespace : undefined,
    });
    if (isOf(Pods, object) && object.spec.serviceAccountName !== account.name) {
      throw badRequest(
        `cannot bind token for serviceaccount "${account.name}" to pod running with different serviceaccount name.`,
      );
    }
    if (uid && uid !== object.metadata.uid) {
      const why = `the UID in the bound object reference (${uid}) does not match the UID in record`;
      throw conflict(resource, name, `${why}. The object might have been deleted and then recreated`);
    }
    return object;
  }
}

function checkLife(seconds: number): void {
  if (seconds >= SHORTEST_LIFE && seconds <= LONGEST_LIFE) return;
  const bound = seconds < SHORTEST_LIFE ? "less than 10 minutes" : "larger than 2^32 seconds";
  const error = invalid("spec.expirationSeconds", seconds, `may not specify a duration ${bound}`);
  throw new InvalidError({ group: "authentication.k8s.io", kind: "TokenRequest" }, "", [error]);
}

function userOf({ jti, "kubernetes.io": { namespace, serviceaccount, pod, node } }: Claims): User {
  const account = { namespace, name: serviceaccount?.name ?? "" };
  const facts = {
    "credential-id": `JTI=${jti}`,
    "pod-name": pod?.name,
    "pod-uid": pod?.uid,
    "node-name": node?.name,
    "node-uid": node?.uid,
  };
  const extra = Object.entries(facts).flatMap(([key, value]) =>
    value ? [[`authentication.kubernetes.io/${key}`, [value]]] : [],
  );
  return {
    username: accountUsername(account),
    uid: serviceaccount?.uid,
    groups: [...accountGroups(account), AUTHENTICATED],
    extra: Object.fromEntries(extra),
  };
}
