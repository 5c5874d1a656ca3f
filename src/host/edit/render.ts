import { Document } from "yaml";

/** How the text around an edit is written. */
export type Style = "block" | "flow" | "json";

/** A value as text, with later lines indented. YAML 1.1 decides what needs quotes, because kubectl reads that. */
export function render(value: unknown, style: Style, indent = 0): string {
  if (style === "json")
    return JSON.stringify(value, null, 1)
      .replace(/([[{])\n */g, "$1")
      .replace(/\n *([\]}])/g, "$1")
      .replace(/\n */g, " ");
  // In a flow collection, commas and brackets need quotes too: so the value is rendered inside one.
  const document = new Document(style === "flow" ? [value] : value, { version: "1.1", aliasDuplicateObjects: false });
  const text = document
    .toString({
      collectionStyle: style === "flow" ? "flow" : "any",
      flowCollectionPadding: false,
      lineWidth: 0,
      directives: false,
      indentSeq: false,
    })
    .trimEnd();
  return style === "flow" ? text.slice(1, -1).trim() : reindented(text, indent);
}

/** Shifts every line but the first. */
export function reindented(text: string, by: number): string {
  return text.replace(/\n( *)(?=.)/g, (_, spaces: string) => `\n${" ".repeat(Math.max(0, spaces.length + by))}`);
}
