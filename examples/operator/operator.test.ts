import { readFileSync } from "node:fs";
import { Cluster, Pods } from "kube-berth";
import { expect, onTestFinished, test } from "vitest";
import { startOperator } from "./operator.js";

const site = (spec) => ({ apiVersion: "example.com/v1", kind: "Site", metadata: { name: "blog" }, spec });

test("a Site gets running pods, which follow it and go with it", async () => {
  const cluster = new Cluster();
  onTestFinished(() => cluster.close());
  cluster.apply(readFileSync(new URL("crd.yaml", import.meta.url), "utf8"));
  const { kubeconfig } = await cluster.listen();
  onTestFinished(await startOperator(kubeconfig));
  const images = () => cluster.list(Pods, { selector: "site=blog" }).map(({ spec }) => spec.containers[0].image);

  cluster.apply(site({ image: "blog:1" }));
  await expect.poll(images, { timeout: 30_000 }).toEqual(["blog:1", "blog:1"]);

  cluster.apply(site({ image: "blog:2", replicas: 1 }));
  await expect.poll(images, { timeout: 30_000 }).toEqual(["blog:2"]);

  cluster.delete("sites", "blog");
  expect(images()).toEqual([]);
});
