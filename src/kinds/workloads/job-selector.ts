import type { Job } from "../../api/generated/types.ts";
import { checkLabelValue } from "../../api/names.ts";
import type { Labels } from "../../api/object.ts";

const JOB_NAME_LABEL = "batch.kubernetes.io/job-name";
const JOB_UID_LABEL = "batch.kubernetes.io/controller-uid";

/** The labels that tie pods to their Job, each in its old and its new spelling. */
export function generatedLabels({ metadata: { name, uid } }: Job): Labels {
  return { "controller-uid": uid, "job-name": name, [JOB_UID_LABEL]: uid, [JOB_NAME_LABEL]: name };
}

/** Unless it asks otherwise, a Job selects its pods by its own uid. What the user set is kept, for validation to judge. */
export function withGeneratedSelector(job: Job): Job {
  const { metadata, spec } = job;
  if (spec.manualSelector) return job;
  const own = spec.template.metadata.labels;
  const labels = { ...generatedLabels(job), ...own };
  // A Job without labels of its own has its pods'. A name that is no label value is refused in the template alone.
  const inherits = metadata.labels === own && (own !== undefined || checkLabelValue(metadata.name).length === 0);
  const matchLabels = { [JOB_UID_LABEL]: metadata.uid, ...spec.selector?.matchLabels };
  return {
    ...job,
    metadata: inherits ? { ...metadata, labels } : metadata,
    spec: {
      ...spec,
      selector: { ...spec.selector, matchLabels },
      template: { ...spec.template, metadata: { ...spec.template.metadata, labels } },
    },
  };
}
