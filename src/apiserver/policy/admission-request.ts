// A write as webhooks and policies are shown it.
import { Namespaces } from "../../api/generated/resources.ts";
import { type KubeObject, withMetadata } from "../../api/object.ts";
import type { Kind } from "../../kinds/kind.ts";
import type { Admission } from "../admission/plugin.ts";
import { CONTROLLER_MANAGER } from "../rbac/users.ts";
import type { User } from "../request.ts";
import { SCALE, scaleOf } from "../scale.ts";
import { fromStored } from "../versions.ts";
import { requestedKind } from "./matching.ts";

type Versioned = { readonly group: string; readonly version: string };

/** The `request` of an AdmissionReview, without its uid. */
export interface AdmissionRequest {
  readonly kind: Versioned & { readonly kind: string };
  readonly resource: Versioned & { readonly resource: string };
  readonly subResource: string | undefined;
  readonly requestKind: AdmissionRequest["kind"];
  readonly requestResource: AdmissionRequest["resource"];
  readonly requestSubResource: string | undefined;
  readonly name: string | undefined;
  readonly namespace: string | undefined;
  readonly operation: Admission["operation"];
  readonly userInfo: User;
  readonly object: KubeObject | null;
  readonly oldObject: KubeObject | null;
  readonly dryRun: boolean;
  readonly options: object;
}

const OPTIONS = { CREATE: "CreateOptions", UPDATE: "UpdateOptions", DELETE: "DeleteOptions" } as const;

export function admissionRequest(kind: Kind, object: KubeObject, admission: Admission): AdmissionRequest {
  const { operation, old, options } = admission;
  const { subresource, user = CONTROLLER_MANAGER, dryRun = false } = options;
  const scaling = subresource === "scale" ? kind.scale : undefined;
  const shown = (stored: KubeObject): KubeObject => {
    const served = fromStored(kind, stored);
    return scaling ? scaleOf(scaling, served) : withoutBlanks(served);
  };
  const kindIn = ({ resource: { group, version, kind } }: Kind) => ({ group, version, kind });
  const resourceIn = ({ resource: { group, version, plural } }: Kind) => ({ group, version, resource: plural });
  const requested = requestedKind(admission);
  const { name, namespace } = object.metadata;
  return {
    kind: kindIn(scaling ? SCALE : kind),
    resource: resourceIn(kind),
    subResource: subresource || undefined,
    requestKind: kindIn(scaling ? SCALE : requested),
    requestResource: resourceIn(requested),
    requestSubResource: subresource || undefined,
    name: name || undefined,
    namespace: kind.resource === Namespaces ? name : namespace,
    operation,
    userInfo: user,
    object: operation === "DELETE" ? null : shown(object),
    oldObject: old ? shown(old) : null,
    dryRun,
    options: { kind: OPTIONS[operation], apiVersion: "meta.k8s.io/v1", dryRun: dryRun ? ["All"] : undefined },
  };
}

/** An object that is still being created has empty text where its identity will be. */
function withoutBlanks(object: KubeObject): KubeObject {
  const { name, uid } = object.metadata;
  return uid ? object : withMetadata(object, { name: name || undefined, uid: undefined, creationTimestamp: undefined });
}
