import { LANGUAGES, type Lab } from "../../analysis/labs/lab.ts";
import { setUpLab, verifyLab } from "../../analysis/labs/verify.ts";
import { badRequest } from "../../api/errors.ts";
import { UserError } from "../../base/user-error.ts";
import { CONTROLS_PATH } from "../../host/server/control-paths.ts";
import { json, type Step } from "../../host/server/exchange.ts";
import type { Store } from "../../store/store.ts";
import { withCluster } from "../up/session.ts";

/** Runs a lab's cluster until it is stopped. It judges the learner's work itself, since it knows how the lab began. */
export function serveLab(lab: Lab, name: string, kubeconfig: string): Promise<void> {
  let start: Store | undefined;
  const verifying: Step = ({ cluster, info, query }) => {
    if (!start || info.verb !== "get" || info.path !== `${CONTROLS_PATH}/lab`) return undefined;
    try {
      return json(verifyLab(cluster, lab, start, LANGUAGES.find((each) => each === query.get("lang")) ?? "en"));
    } catch (error) {
      throw error instanceof UserError ? badRequest(error.message) : error;
    }
  };
  const use: Parameters<typeof withCluster>[2] = async ({ cluster, ended }) => {
    start = setUpLab(cluster, lab);
    process.send?.(name);
    await ended;
  };
  return withCluster({ name, nodes: 0, speed: 1 }, kubeconfig, use, [verifying]);
}
