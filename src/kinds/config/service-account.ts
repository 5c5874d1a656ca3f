import { ServiceAccounts } from "../../api/generated/resources.ts";
import type { ServiceAccount } from "../../api/generated/types.ts";
import { amend } from "../amend.ts";
import { AGE, NAME, text } from "../columns.ts";
import type { Kind } from "../kind.ts";

export const serviceAccount: Kind<ServiceAccount> = {
  resource: ServiceAccounts,
  returnsDeleted: true,
  prepare: (account) => amend(account, { secrets: account.secrets?.map(({ name }) => ({ name })) }),
  columns: [NAME, text("Secrets", ({ secrets }) => secrets?.length ?? 0), AGE],
};
