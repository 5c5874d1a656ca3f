// A schema must be structural: every field has one type, which junctions such as `anyOf` may only constrain.
import { faultOfPattern } from "../../api/pattern.ts";
import { isJsonObject, type JsonPath, jsonEqual } from "../../base/json.ts";
import type { Field } from "../field.ts";
import { checkCosts, checkRules, type Place } from "./check-rules.ts";
import { pruned, withDefaults } from "./decode.ts";
import type { CustomSchema } from "./schema.ts";
import { errorsAgainst } from "./validate.ts";

type Node = Field<CustomSchema>;

const TYPES = ["array", "boolean", "integer", "number", "object", "string"];
const UNSUPPORTED = ["id", "additionalItems", "patternProperties", "definitions", "dependencies", "$ref"] as const;
const INT_OR_STRING = [{ type: "integer" }, { type: "string" }];

export function checkRootSchema(root: Node): void {
  const { type, nullable, properties } = root.value;
  if (nullable) root.at("nullable").forbidden("nullable cannot be true at the root");
  if (type && type !== "object") root.at("type").invalid("must be object at the root");
  root.at("additionalProperties").absent("must not be used at the root");
  const {
    type: _,
    properties: { name, generateName, ...others } = {},
    default: __,
    ...rest
  } = properties?.metadata ?? {};
  if (Object.keys({ ...others, ...rest }).length > 0) {
    root
      .at("properties")
      .child("[metadata]", 0)
      .forbidden("must not specify anything other than name and generateName, but metadata is implicitly specified");
  }
  const costs = new Map();
  checkNode(root, "at the root", { isRoot: true, copies: 1, costs });
  checkCosts(root, costs);
}

function checkNode(node: Node, level: string, place: Place): void {
  const schema = node.value;
  if (!checkKeywords(node)) return;
  if (!schema.type && !schema["x-kubernetes-int-or-string"] && !schema["x-kubernetes-preserve-unknown-fields"]) {
    node.at("type").missing(`must not be empty ${level}`);
  }
  if (schema.type === "array") node.at("items").required("must be specified");
  if (place.isRoot || schema["x-kubernetes-embedded-resource"]) checkResource(node, place.isRoot);
  checkTopology(node);
  checkJunctions(node);
  const inner = { ...place, isRoot: false };
  const times = (most: number | undefined): number | undefined => most && place.copies && most * place.copies;
  const isSound = node.passes(() => {
    node.at("properties").entries((property) => checkNode(property, "for specified object fields", inner));
    const { items, additionalProperties: values } = schema;
    if (typeof values === "object")
      checkNode(node.child("additionalProperties", values), "for specified object fields", {
        ...inner,
        copies: times(schema.maxProperties),
      });
    const pastless = place.pastless ?? (schema["x-kubernetes-list-type"] === "map" ? undefined : node);
    if (items)
      checkNode(node.child("items", items), "for specified array items", {
        ...inner,
        pastless,
        copies: times(schema.maxItems),
      });
  });
  if (!isSound) return;
  if (schema.default !== undefined) checkDefault(node);
  checkRules(node, place);
}

/** Returns whether the schema can be walked. */
function checkKeywords(node: Node): boolean {
  const { uniqueItems, properties, additionalProperties, items } = node.value;
  node.at("type").oneOf(TYPES);
  for (const key of UNSUPPORTED) if (node.value[key] !== undefined) node.at(key).forbidden(`${key} is not supported`);
  if (uniqueItems)
    node
      .at("uniqueItems")
      .forbidden("uniqueItems cannot be set to true since the runtime complexity becomes quadratic");
  if (properties && (additionalProperties ?? true) !== true) {
    node.at("additionalProperties").forbidden("additionalProperties and properties are mutual exclusive");
  }
  if (node.value["x-kubernetes-preserve-unknown-fields"] === false)
    node.at("x-kubernetes-preserve-unknown-fields").invalid("must be true or undefined");
  node
    .at("pattern")
    .is((pattern) =>
      [faultOfPattern(pattern) ?? []].flat().map((fault) => `must be a valid regular expression, but isn't: ${fault}`),
    );
  if (items === undefined || isJsonObject(items)) return true;
  node.at("items").forbidden("items must be a schema object and not an array");
  return false;
}

function checkResource(node: Node, isRoot: boolean): void {
  const { type, properties, "x-kubernetes-preserve-unknown-fields": preserves } = node.value;
  node.at("properties").entries((property, name) => {
    const wanted = name === "metadata" ? "object" : "string";
    if (["apiVersion", "kind", "metadata"].includes(name) && property.value.type !== wanted)
      property.at("type").invalid(`must be ${wanted}`);
  });
  if (isRoot) return;
  if (type !== "object") node.at("type").invalid("must be object if x-kubernetes-embedded-resource is true");
  if (!properties && !preserves) {
    node
      .at("properties")
      .missing(
        "must not be empty if x-kubernetes-embedded-resource is true without x-kubernetes-preserve-unknown-fields",
      );
  }
}

/** The keywords that tell server-side apply how to merge. */
function checkTopology(node: Node): void {
  const {
    type,
    items,
    "x-kubernetes-list-type": listType,
    "x-kubernetes-map-type": mapType,
    "x-kubernetes-list-map-keys": keys,
  } = node.value;
  if (!listType && !mapType && !keys) return;
  if (mapType && type !== "object") node.at("type").invalid("must be object if x-kubernetes-map-type is specified");
  if (listType && type !== "array") node.at("type").invalid("must be array if x-kubernetes-list-type is specified");
  node.at("x-kubernetes-map-type").oneOf(["atomic", "granular"]);
  node.at("x-kubernetes-list-type").oneOf(["atomic", "set", "map"]);
  const mustBeMap = "must be map if x-kubernetes-list-map-keys is non-empty";
  if (keys && listType !== "map")
    node
      .at("x-kubernetes-list-type")
      .required(mustBeMap)
      .is(() => [mustBeMap]);
  if (listType === "set" && items?.type === "object" && items["x-kubernetes-map-type"] !== "atomic") {
    node
      .at("items")
      .at("x-kubernetes-map-type")
      .invalid("must be atomic as item of a list with x-kubernetes-list-type=set");
  }
  if (listType === "map" && items) checkKeys(node.at("x-kubernetes-list-map-keys"), node.child("items", items));
}

function checkKeys(keys: Field<readonly string[] | undefined>, item: Node): void {
  const because = "if parent array's x-kubernetes-list-type is map";
  keys.required("must not be empty if x-kubernetes-list-type is map");
  if (item.value.type !== "object") item.at("type").invalid(`must be object ${because}`);
  else if (keys.value?.some((key) => !item.value.properties?.[key]))
    keys.invalid("entries must all be names of item properties");
  item.at("properties").entries((property, name) => {
    if (!keys.value?.includes(name)) return;
    const { type } = property.value;
    if (type === "array" || type === "object") property.at("type").invalid(`must be a scalar type ${because}`);
    if (property.value.default === undefined && !item.value.required?.includes(name)) {
      property
        .at("default")
        .missing("this property is in x-kubernetes-list-map-keys, so it must have a default or be a required property");
    }
  });
}

function checkJunctions(node: Node): void {
  for (const key of ["allOf", "anyOf", "oneOf"] as const) {
    const branches = node.value[key];
    if (branches && !(key === "anyOf" && jsonEqual(branches, INT_OR_STRING)))
      node.child(key, branches).each(checkConstraint);
  }
  if (node.value.not) checkConstraint(node.child("not", node.value.not));
}

function checkConstraint(node: Node): void {
  if (!checkKeywords(node)) return;
  for (const key of ["type", "description", "title", "x-kubernetes-validations"] as const)
    node.at(key).absent("must be empty to be structural");
  for (const key of ["default", "additionalProperties"] as const)
    node.at(key).absent("must be undefined to be structural");
  node.at("nullable").absent("must be false to be structural");
  checkJunctions(node);
  node.at("properties").entries(checkConstraint);
  node.at("items").ifSet(checkConstraint);
}

function checkDefault(node: Node): void {
  const given = node.at("default");
  const unknown: JsonPath[] = [];
  pruned({ ...node.value, "x-kubernetes-embedded-resource": false }, given.value, [], unknown);
  if (unknown.length > 0) given.invalid("must not have unknown fields");
  else node.errors.push(...errorsAgainst(node.value, withDefaults(node.value, given.value), undefined, given.path));
}
