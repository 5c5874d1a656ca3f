import { setTimeout as sleep } from "node:timers/promises";
import type { ListMeta } from "../../api/generated/types.ts";
import type { KubeObject } from "../../api/object.ts";
import type { Resource } from "../../api/resource.ts";
import { SECOND } from "../../base/clock.ts";
import { type Reader, RemoteError } from "./client.ts";

const PAGE_SIZE = 500;
const MOST_TRIES = 6;
const FIRST_WAIT = 100;
const LONGEST_WAIT = 30 * SECOND;

/** No later try will change these. */
const LASTING_FAULT = /CERT|SIGNATURE|^ERR_(TLS|OSSL|SSL)|^ENOTFOUND$/;

export interface ListOptions<T, Kept> {
  readonly namespace?: string | undefined;
  readonly query?: Readonly<Record<string, string>> | undefined;
  readonly signal?: AbortSignal | undefined;
  /** What to hold of an item, which comes unchecked and without its kind. */
  keep(item: T): Kept;
  /** Told after each page how many items are in. */
  readonly onPage?: ((count: number) => void) | undefined;
}

/** `/apis/apps/v1/namespaces/shop/deployments`. */
export function collectionPath({ group, apiVersion, plural }: Resource, namespace?: string): string {
  return `/${group ? "apis" : "api"}/${apiVersion}/${namespace ? `namespaces/${encodeURIComponent(namespace)}/` : ""}${plural}`;
}

/** A GET that is tried again after a dropped connection, a 429 or a server's error, for a few seconds or as long as it asks. */
export async function getPatiently<Result>(reader: Reader, path: string, signal?: AbortSignal): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await reader.get<Result>(path, { signal });
    } catch (error) {
      if (!(error instanceof RemoteError) || !mayPass(error) || tries >= MOST_TRIES || signal?.aborted) throw error;
      await sleep(Math.min(error.retryAfter ?? FIRST_WAIT * 2 ** (tries - 1), LONGEST_WAIT), undefined, { signal });
    }
  }
}

function mayPass({ status, cause }: RemoteError): boolean {
  if (status === 0) return !LASTING_FAULT.test((cause as NodeJS.ErrnoException | undefined)?.code ?? "");
  return status === 429 || status >= 500;
}

/** Lists page by page. When the server has dropped the list's version meanwhile, it starts again. */
export async function listAll<T extends KubeObject, Kept>(
  reader: Reader,
  resource: Resource<T>,
  { namespace, query, signal, keep, onPage }: ListOptions<T, Kept>,
): Promise<{ items: Kept[]; resourceVersion: string }> {
  let items: Kept[] = [];
  let next: string | undefined;
  for (let starts = 1; ; ) {
    const search = new URLSearchParams({ limit: `${PAGE_SIZE}`, ...query, ...(next && { continue: next }) });
    const path = `${collectionPath(resource, namespace)}?${search}`;
    let page: { items?: T[] | null; metadata?: ListMeta } | undefined;
    try {
      page = await getPatiently(reader, path, signal);
    } catch (error) {
      if (!(error instanceof RemoteError) || error.status !== 410 || starts++ >= MOST_TRIES) throw error;
      [items, next] = [[], undefined];
      continue;
    }
    if (page?.items !== null && !Array.isArray(page?.items))
      throw new RemoteError(`the reply for ${resource.id} is not a list`, 0);
    for (const item of page?.items ?? []) items.push(keep(item));
    onPage?.(items.length);
    next = page?.metadata?.continue;
    if (!next) return { items, resourceVersion: page?.metadata?.resourceVersion ?? "" };
  }
}
