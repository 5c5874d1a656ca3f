import { Document, isScalar, visit } from "yaml";

/** How the text around an edit is written. */
export type Style = "block" | "flow" | "json";

const LAYOUT = {
  flowCollectionPadding: false,
  lineWidth: 0,
  directives: false,
  indentSeq: false,
  doubleQuotedAsJSON: true,
};

/** A value as text, with later lines indented. YAML 1.1 decides what needs quotes, because kubectl reads that. */
export function render(value: unknown, style: Style, indent = 0): string {
  if (style === "json")
    return JSON.stringify(value, null, 1)
      .replace(/(?<=[[{])\n *|\n *(?=[\]}])/g, "")
      .replace(/\n */g, " ");
  // In a flow collection, commas and brackets need quotes too: so the value is rendered inside one.
  const document = new Document(style === "flow" ? [value] : value, { version: "1.1", aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, list) {
      if (list.items.every(isScalar)) list.flow = true;
    },
    Scalar(_, scalar) {
      if (`${scalar.value}`.includes("\n")) scalar.type = "QUOTE_DOUBLE";
    },
  });
  const text = document.toString({ ...LAYOUT, collectionStyle: style === "flow" ? "flow" : "any" }).trimEnd();
  return style === "flow" ? text.slice(1, -1).trim() : reindented(text, indent);
}

/** Shifts every line but the first. */
export function reindented(text: string, by: number): string {
  return text.replace(/\n( *)(?=.)/g, (_, spaces: string) => `\n${" ".repeat(Math.max(0, spaces.length + by))}`);
}
