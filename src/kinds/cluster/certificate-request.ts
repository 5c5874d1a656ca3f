import { CertificateSigningRequests } from "../../api/generated/resources.ts";
import type { CertificateSigningRequest } from "../../api/generated/types.ts";
import { checkPathSegment } from "../../api/names.ts";
import { SECOND } from "../../base/clock.ts";
import { AGE, formatDuration, NAME, NONE, text } from "../columns.ts";
import type { Kind } from "../kind.ts";

function conditionCell({ status: { conditions = [], certificate } }: CertificateSigningRequest): string {
  const has = (wanted: string): boolean => conditions.some(({ type }) => type === wanted);
  return [["Denied", "Approved"].find(has) ?? "Pending", has("Failed") && "Failed", certificate && "Issued"]
    .filter(Boolean)
    .join(",");
}

/** A request can be approved or denied, but nothing in the cluster signs it. */
export const certificateRequest: Kind<CertificateSigningRequest> = {
  resource: CertificateSigningRequests,
  checkName: checkPathSegment,
  parts: {
    approval: { take: ({ status: { conditions } }, old) => ({ ...old, status: { ...old.status, conditions } }) },
  },
  columns: [
    NAME,
    AGE,
    text("SignerName", ({ spec }) => spec.signerName),
    text("Requestor", ({ spec }) => spec.username ?? ""),
    text("RequestedDuration", ({ spec: { expirationSeconds } }) =>
      expirationSeconds ? formatDuration(expirationSeconds * SECOND) : NONE,
    ),
    text("Condition", conditionCell),
  ],
  fields: { "spec.signerName": ({ spec }) => spec.signerName },
};
