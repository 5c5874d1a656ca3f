import { timingSafeEqual } from "node:crypto";
import { ApiError, badRequest } from "../../api/errors.ts";
import { TokenReviews } from "../../api/generated/resources.ts";
import type { TokenRequest, TokenReviewSpec, TokenReviewStatus } from "../../api/generated/types.ts";
import type { KubeObject, Name } from "../../api/object.ts";
import { isOf, type Resource } from "../../api/resource.ts";
import { answerReview } from "../../apiserver/rbac/reviews.ts";
import { ADMIN } from "../../apiserver/rbac/users.ts";
import type { User } from "../../apiserver/request.ts";
import { entryOf } from "../../base/collections.ts";
import type { Context } from "../../controllers/controller.ts";
import { beginIssuing } from "../../controllers/extensions/token-secrets.ts";
import { AccountTokens, API_AUDIENCE, type Verdict } from "./account-tokens.ts";
import { addDefaultRoles } from "./default-roles.ts";
import { impersonated } from "./impersonation.ts";

/** A browser cannot set a header on a WebSocket, so it sends its token as a subprotocol. */
const TOKEN_PROTOCOL = /base64url\.bearer\.authorization\.k8s\.io\.([\w-]+)/;

/** Tells who sent a request. The administrator's token also keys the tokens of ServiceAccounts. */
export class Gate {
  readonly #tokens: AccountTokens;
  readonly #cluster: Context;
  readonly #adminToken: Buffer;

  constructor(cluster: Context, adminToken: string) {
    this.#tokens = new AccountTokens(cluster, adminToken);
    this.#cluster = cluster;
    this.#adminToken = Buffer.from(adminToken);
    addDefaultRoles(cluster);
    beginIssuing(cluster, (account, secret) => this.#tokens.issue(account, secret));
  }

  /** Takes names and values in turn, as Node gives them: a repeated header must not be joined. */
  identify(rawHeaders: readonly string[]): User {
    let token = "";
    let posing: Map<string, string[]> | undefined;
    for (let at = 0; at < rawHeaders.length; at += 2) {
      const name = rawHeaders[at]?.toLowerCase() ?? "";
      const value = rawHeaders[at + 1] ?? "";
      if (name === "authorization") token = /^bearer +(\S+)/i.exec(value)?.[1] ?? "";
      else if (name === "sec-websocket-protocol") {
        token ||= Buffer.from(TOKEN_PROTOCOL.exec(value)?.[1] ?? "", "base64url").toString();
      } else if (name.startsWith("impersonate-")) {
        posing ??= new Map();
        entryOf(posing, name, () => []).push(value);
      }
    }
    const verdict = this.#verify(token);
    if ("error" in verdict) throw new ApiError(401, "Unauthorized", "Unauthorized");
    return posing ? impersonated(this.#cluster.store, verdict.user, posing) : verdict.user;
  }

  /** Answers a review of a token, a user or an access. Gives nothing for any other resource. */
  review(
    { apiVersion, kind }: Resource,
    body: KubeObject,
    user: User,
    namespace: string | undefined,
  ): KubeObject | undefined {
    if (!kind.endsWith("Review")) return undefined;
    const review = { ...body, apiVersion, kind };
    const status = isOf(TokenReviews, review)
      ? this.#reviewToken(review.spec)
      : answerReview(this.#cluster.store, review, user, namespace);
    return status && Object.assign(review, { status });
  }

  issueToken(account: Name, request: TokenRequest): TokenRequest {
    return this.#tokens.answer(account, request);
  }

  #reviewToken({ token, audiences }: TokenReviewSpec): TokenReviewStatus {
    if (!token) throw badRequest("token is required for TokenReview in authentication");
    const verdict = this.#verify(token, audiences);
    return "error" in verdict ? { user: {}, ...verdict } : { authenticated: true, ...verdict };
  }

  #verify(token: string, audiences: readonly string[] = [API_AUDIENCE]): Verdict {
    const given = Buffer.from(token);
    const isAdmin = given.length === this.#adminToken.length && timingSafeEqual(given, this.#adminToken);
    return isAdmin && audiences.includes(API_AUDIENCE)
      ? { user: ADMIN, audiences: [API_AUDIENCE] }
      : this.#tokens.verify(token, audiences);
  }
}
