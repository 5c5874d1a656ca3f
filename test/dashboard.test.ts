import { writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { launchBrowser, startUi } from "../bench/support/browser.ts";
import { clientFor } from "../bench/support/served.ts";
import { berth, eventually, folderWith, lacks, up } from "./support/berth.ts";
import { deployment, pod, service } from "./support/cluster.ts";

const MARKUP = "<img src=x onerror=alert(1)>";
const PASSWORD = "hunter2-hunter2";
const POOL = ["--pool", "node:3,label:disk=ssd"];

const list = (...items) => JSON.stringify({ apiVersion: "v1", kind: "List", items });
const containers = [{ name: "app", image: "app:1", env: [{ name: "PASSWORD", value: PASSWORD }] }];
const SHOP = list(
  deployment("web", 3, { containers }),
  deployment("db", 1, { containers, nodeSelector: { disk: "SSD" } }),
  service("web", { selector: { app: "wbe" } }),
  { apiVersion: "v1", kind: "Secret", metadata: { name: "keys" }, stringData: { password: PASSWORD } },
);
// A dump is fact, so its names and labels are not checked.
const MARKED_UP = list(
  {
    apiVersion: "v1",
    kind: "Node",
    metadata: { name: "odd", uid: "1", labels: { note: `</script>${MARKUP}`, "topology.kubernetes.io/zone": MARKUP } },
    status: { conditions: [{ type: "Ready", status: "True" }], allocatable: { cpu: "1", memory: "1Gi", pods: "9" } },
  },
  {
    ...pod(MARKUP, { nodeSelector: { note: MARKUP } }, { uid: "2", annotations: { "berth/note": MARKUP } }),
    status: { phase: "Pending" },
  },
);

async function ui(manifests, flags = POOL) {
  const folder = folderWith({ "in.json": manifests });
  const started = await startUi(["-f", "in.json", ...flags], folder);
  onTestFinished(() => started[Symbol.dispose]());
  return { url: started.url, folder };
}

async function reportOf(command, manifests, flags = POOL) {
  const folder = folderWith({ "in.json": manifests });
  const { stdout, status } = await berth([command, "-f", "in.json", ...flags, "-o", "html"], { cwd: folder });
  writeFileSync(join(folder, "report.html"), stdout);
  return { url: pathToFileURL(join(folder, "report.html")).href, html: stdout, status };
}

test("the dashboard answers only its own page, with the token", async () => {
  const url = new URL((await ui(SHOP)).url);
  const authorization = `Bearer ${url.hash.replace("#token=", "")}`;
  const statusWith = (headers) =>
    new Promise((resolve) => {
      request(`${url.origin}/map`, { method: "POST", headers }, (response) =>
        resolve(response.resume().statusCode),
      ).end("");
    });
  expect(await statusWith({ authorization })).toBe(200);
  expect(await statusWith({})).toBe(401);
  expect(await statusWith({ authorization: "Bearer wrong" })).toBe(401);
  expect(await statusWith({ authorization, host: `example.test:${url.port}` })).toBe(403);
  expect(await statusWith({ authorization, origin: "http://127.0.0.1:1" })).toBe(403);
  expect((await fetch(url.origin)).headers.get("content-security-policy")).toContain("default-src 'none'");
});

describe.skipIf(lacks("chromium"))("in a browser", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  /** The test fails on a console error, a dialog, a request to elsewhere, or the password in a reply. */
  async function open(url) {
    const page = await browser.newPage();
    const faults = [];
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(dialog.message()));
    page.on("request", (each) => new URL(each.url()).origin !== new URL(url).origin && faults.push(each.url()));
    page.on(
      "response",
      async (each) => (await each.text().catch(() => "")).includes(PASSWORD) && faults.push(each.url()),
    );
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    const region = (name) => page.getByRole("region", { name, exact: true });
    const shows = (locator, text) => eventually(async () => expect(await locator.textContent()).toMatch(text));
    return { page, region, shows };
  }

  test("a pending pod gives its reason, and its fix places it on the fork", async () => {
    const { page, region, shows } = await open((await ui(SHOP)).url);
    await region("Waiting").getByRole("button", { name: "db" }).click();
    await shows(region("Picked"), "fits none of 3 nodes");
    await shows(page.getByRole("article", { name: "node-2" }), /disk=ssd.*disk=SSD/);
    await shows(page.locator(".diff").first(), /- +disk: SSD\+ +disk: ssd/);
    await page.getByRole("button", { name: "Try it" }).first().click();
    await shows(region("Picked"), /is on node-\d.*NodeResourcesFit|is on node-\d.*Total/);
    await shows(region("Waiting"), "No pod waits");
    expect(page.url()).not.toContain("token");
    await page.reload();
    await shows(region("What-if"), "1 pod is placed");
    await page.goBack();
    await shows(region("Waiting"), "1 Pending");
  });

  test("a failed zone's pods move, and an edit of the YAML mends a Service", async () => {
    const { page, region, shows } = await open((await ui(SHOP)).url);
    await region("zone-a").getByRole("button", { name: "Fail zone" }).click();
    await shows(region("zone-a"), "NotReady");
    await shows(region("What-if"), /web: 1 gone from node-1; 1 placed on node-[23]/);
    await page.keyboard.press("2");
    await shows(page.locator(".circuit").first(), "the template has app=web, not app=wbe");
    await page.getByRole("button", { name: "Edit Service/default/web" }).click();
    const yaml = page.getByLabel("YAML");
    await eventually(async () => expect(await yaml.inputValue()).toContain("wbe"));
    await yaml.fill((await yaml.inputValue()).replace("wbe", "web"));
    await page.getByRole("button", { name: "Try it" }).click();
    await shows(page.locator(".circuit").first(), /picks \d pods/);
  });

  test("the page follows the files, and keeps the last picture while they are broken", async () => {
    const { url, folder } = await ui(SHOP);
    const { page, region, shows } = await open(url);
    await shows(region("Waiting"), "db");
    writeFileSync(join(folder, "in.json"), "{ broken");
    await shows(page.getByRole("alert"), "in.json");
    await shows(region("Waiting"), "db");
    writeFileSync(join(folder, "in.json"), list(deployment("web", 7)));
    await shows(page.locator(".totals"), "7 pods up");
  });

  test("berth up's page follows the cluster, and no what-if writes to it, nor one of berth ui", async () => {
    const { kubeconfig, output } = await up();
    await eventually(() => expect(output()).toContain("#token="));
    const client = await clientFor(kubeconfig);
    onTestFinished(() => client.close());
    const remote = await startUi(["--kubeconfig", kubeconfig]);
    onTestFinished(() => remote[Symbol.dispose]());
    const pages = [await open(/http:\S+#token=\S+/.exec(output())[0]), await open(remote.url)];
    for (const { page, shows } of pages) await shows(page.locator(".totals"), "0 pods up");
    await client.request("POST", "/apis/apps/v1/namespaces/default/deployments", { body: deployment("web", 3) });
    for (const { page, shows } of pages) await shows(page.locator(".totals"), "3 pods up");
    const state = async () => (await client.request("GET", "/api/v1/nodes")).metadata.resourceVersion;
    const before = await state();
    for (const { region, shows } of pages) {
      await region("zone-b").getByRole("button", { name: "Fail zone" }).click();
      await shows(region("zone-b"), "NotReady");
    }
    expect(await state()).toBe(before);
  });

  test("a heat map is worked with the keys, and a search turns it into cards", async () => {
    const { page, region, shows } = await open((await ui(SHOP, ["--pool", "300"])).url);
    await page.getByRole("button", { name: "The nodes of zone-a" }).focus();
    for (const key of ["ArrowRight", "Enter"]) await page.keyboard.press(key);
    await shows(region("Picked"), "node-4");
    await page.keyboard.press("/");
    await page.keyboard.type("web");
    await eventually(async () => expect(await page.locator(".node").count()).toBe(3));
    expect(page.url()).toContain("search=web");
  });

  test("the reports open from disk", async () => {
    const plan = await reportOf("plan", SHOP);
    const survival = await reportOf("survive", SHOP.replace("SSD", "ssd"));
    expect(plan.status).toBe(1);
    expect(plan.html + survival.html).not.toContain(PASSWORD);
    const { page, region, shows } = await open(plan.url);
    await shows(page.getByRole("main"), /3 of 4 pods run.*disk: SSD/s);
    await page.getByRole("button", { name: "map" }).click();
    await region("Waiting").getByRole("button", { name: "db" }).click();
    await shows(region("Picked"), "fits none of 3 nodes");
    await page.goto(survival.url);
    await shows(page.getByRole("main"), "Deployment default/db loses its only");
  });

  test("markup in a name, a label or an annotation stays text", async () => {
    for (const { url } of [await ui(MARKED_UP, []), await reportOf("plan", MARKED_UP, [])]) {
      const { page, region, shows } = await open(url);
      await page.getByRole("button", { name: "map" }).click();
      await region("Waiting").getByRole("button", { name: MARKUP }).click();
      await shows(region("Picked"), MARKUP);
      await shows(region(MARKUP), `note=</script>${MARKUP}`);
      expect(await page.locator("img").count()).toBe(0);
    }
  });
});
