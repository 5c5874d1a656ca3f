import { groupsOf } from "../../apiserver/discovery.ts";
import { OPENAPI_V2_PROTOBUF, openApiV2, openApiV2Protobuf } from "../../apiserver/openapi/v2.ts";
import { openApiIndex, openApiV3 } from "../../apiserver/openapi/v3.ts";
import { entryOf } from "../../base/collections.ts";
import { memoize } from "../../base/memoize.ts";
import type { Kind } from "../../kinds/kind.ts";
// Empty in the source: the build fills it in.
import descriptions from "./descriptions.json" with { type: "json" };
import { json, type Reply } from "./exchange.ts";

const repliesFor = memoize((_kinds: readonly Kind[]) => new Map<string, Reply>());

/** Answers for the paths under /openapi. Each document is made once for a list of kinds. */
export function openApi(kinds: readonly Kind[], path: string, accept: string): Reply | undefined {
  const once = (key: string, make: () => Reply): Reply => entryOf(repliesFor(kinds), key, make);
  const resources = kinds.map(({ resource }) => resource);
  if (path === "/openapi/v3") return json(openApiIndex(resources));
  if (path === "/openapi/v2") {
    const document = () => openApiV2(kinds, descriptions);
    return accept.includes("protobuf")
      ? once(OPENAPI_V2_PROTOBUF, () => ({ type: OPENAPI_V2_PROTOBUF, body: openApiV2Protobuf(document()) }))
      : once(path, () => json(document()));
  }
  const versions = groupsOf(resources).flatMap((group) => group.versions);
  const { apiVersion } = versions.find((version) => path === `/openapi/v3${version.path}`) ?? {};
  const served = kinds.filter(({ resource }) => resource.apiVersion === apiVersion);
  return apiVersion ? once(path, () => json(openApiV3(served, descriptions))) : undefined;
}
