import type { Container } from "../../api/generated/types.ts";
import type { Image } from "./container-config.ts";
import { type EngineClient, unlessGone } from "./engine-client.ts";
import { orSetback, Setback } from "./setback.ts";

/** A registry, a path, a tag and a digest. Nothing else may reach the engine, to which `dir:/etc` is an image too. */
const REFERENCE =
  /^([a-zA-Z0-9][\w.-]*(:\d+)?\/)?[a-z0-9][a-z0-9._-]*(\/[a-z0-9][a-z0-9._-]*)*(:\w[\w.-]*)?(@[a-z0-9]+:[0-9a-f]{32,})?$/;

/** Finds a container's image, or pulls it, as its pull policy says. */
export async function imageFor(
  { image = "", imagePullPolicy }: Container,
  client: EngineClient,
  signal: AbortSignal,
): Promise<Image> {
  if (!REFERENCE.test(image))
    throw new Setback(
      "InvalidImageName",
      `couldn't parse image name ${JSON.stringify(image)}: invalid reference format`,
    );
  const find = (): Promise<Image> => client.call<Image>("GET", `/images/${image}/json`);
  const present =
    imagePullPolicy === "Always" ? undefined : await orSetback("ImageInspectError", () => find().catch(unlessGone));
  if (present) return present;
  if (imagePullPolicy === "Never") {
    throw new Setback("ErrImageNeverPull", `Container image "${image}" is not present with pull policy of Never`);
  }
  // Without a tag, the engine would pull every one.
  const fromImage = /[:@][^/]*$/.test(image) ? image : `${image}:latest`;
  return orSetback("ErrImagePull", () => client.follow("/images/create", { query: { fromImage }, signal }).then(find));
}
