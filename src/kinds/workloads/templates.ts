// Kinds that only keep a template: for users, or as a controller's history.
import { ControllerRevisions, PodTemplates } from "../../api/generated/resources.ts";
import type { ControllerRevision, PodTemplate } from "../../api/generated/types.ts";
import { controllerOf } from "../../api/object.ts";
import { groupOf } from "../../api/resource.ts";
import { isJsonObject } from "../../base/json.ts";
import { amend } from "../amend.ts";
import { AGE, count, labelsCell, NAME, NONE, templateColumns, text } from "../columns.ts";
import { validator } from "../field.ts";
import type { Kind } from "../kind.ts";
import { templateDefaults } from "../pod/defaults.ts";
import { checkPodTemplate } from "../pod/spec-checks.ts";
import { podWarnings } from "../pod/warnings.ts";

export const podTemplate: Kind<PodTemplate> = {
  resource: PodTemplates,
  returnsDeleted: true,
  defaults: (object) => amend(object, { template: templateDefaults(object.template) }),
  isNewGeneration: (object, old) => object.template !== old.template,
  validate: validator((object) => checkPodTemplate(object.at("template"))),
  warnings: ({ template }, old) => (template === old?.template ? [] : podWarnings(template, "template")),
  columns: [
    NAME,
    ...templateColumns<PodTemplate>(({ template }) => template.spec).map((column) => ({ ...column, wide: false })),
    text("Pod Labels", ({ template }) => labelsCell(template.metadata.labels)),
  ],
};

function controllerCell(revision: ControllerRevision): string {
  const owner = controllerOf(revision);
  return owner
    ? `${[owner.kind.toLowerCase(), groupOf(owner.apiVersion)].filter(Boolean).join(".")}/${owner.name}`
    : NONE;
}

export const controllerRevision: Kind<ControllerRevision> = {
  resource: ControllerRevisions,
  validate: validator((object, old) => {
    const data = object.at("data");
    object.at("revision").atLeast(0);
    if (old) data.unchanged(old.data, {});
    else if (data.value === undefined) data.missing("data is mandatory");
    else if (!isJsonObject(data.value)) data.missing("data must be a valid JSON object");
  }),
  columns: [NAME, text("Controller", controllerCell), count("Revision", ({ revision }) => revision), AGE],
};
