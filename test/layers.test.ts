import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { expect, test } from "vitest";

/** A folder may import from itself and from those before it. */
const LAYERS = [
  "base",
  "api",
  "store",
  "kinds",
  "apiserver",
  "controllers",
  "scheduler",
  "kubelet",
  "cluster",
  "analysis",
  "host",
  "library",
  "cli",
];

const sources = readdirSync("src", { recursive: true })
  .filter((file) => file.endsWith(".ts") && !file.endsWith(".test.ts"))
  .map((file) => ({ file, layer: LAYERS.indexOf(file.split(sep)[0]), text: readFileSync(join("src", file), "utf8") }));

const importsOf = (text) => [...text.matchAll(/(?:from |import\(|import )"([^"]+)"/g)].map(([, path]) => path);
const withoutComments = (text) => text.replace(/\/\*[\s\S]*?\*\/|^\s*\/\/.*/gm, "");

test("every source file is in a layer", () => {
  expect(sources.filter(({ layer }) => layer < 0).map(({ file }) => file)).toEqual([]);
});

test("imports go downward only", () => {
  const upward = sources.flatMap(({ file, layer, text }) =>
    importsOf(text)
      .filter((path) => path.startsWith("."))
      .filter((path) => LAYERS.indexOf(relative("src", join("src", dirname(file), path)).split(sep)[0]) > layer)
      .map((path) => `${file} imports ${path}`),
  );
  expect(upward).toEqual([]);
});

test("below the host there is no I/O, wall clock, unseeded chance or promise", () => {
  const impure =
    /from "node:|\bDate\.now\(|new Date\(\)|Math\.random|\bPromise\b|\basync |\bset(Timeout|Interval)\(|\bprocess\.[a-z]|\bconsole\./;
  const offenders = sources
    .filter(({ layer }) => layer < LAYERS.indexOf("host"))
    .flatMap(({ file, text }) => impure.exec(withoutComments(text))?.map((found) => `${file}: ${found}`)[0] ?? []);
  expect(offenders).toEqual([]);
});

test("no file is a grab bag, by its name or by its length", () => {
  const handwritten = sources.filter(({ file }) => !file.includes("generated"));
  const vague = handwritten.filter(({ file }) => /\b(utils?|helpers?|manager|common)\b/.test(file));
  const long = handwritten.filter(({ text }) => text.split("\n").length > 350);
  expect([...vague, ...long].map(({ file }) => file)).toEqual([]);
});
