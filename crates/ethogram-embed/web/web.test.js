// Tests what `build` wrote into the folder ETHOGRAM_WEB: the wrapper in Node, and the page in headless
// Chromium. Set CHROMIUM if the browser is not on the PATH as `chromium`.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";

const built = (name) => join(process.env.ETHOGRAM_WEB, name);
const fixture = (name) => readFileSync(new URL(`../../../fixtures/${name}`, import.meta.url), "utf8");
const { Population, init } = await import(pathToFileURL(built("ethogram.js")));
await init(readFileSync(built("ethogram.wasm")));
const town = new Population(readFileSync(built("model.json"), "utf8"));

test("the module is under 250 kB gzipped", () => {
  assert.ok(gzipSync(readFileSync(built("ethogram.wasm"))).length < 250_000);
});

test("a seed gives the steps that it does in Rust, also across saves", () => {
  const clinic = new Population(fixture("agents/clinic.json"));
  let walked = "";
  for (let seed = 1; seed <= 20; seed++) {
    let agent = clinic.agent({ seed });
    walked += `${agent.type}\n`;
    for (let step; (step = agent.step()); agent = clinic.restoreAgent(agent.save())) {
      walked += `${step.action}\t${step.wait.toFixed(3)}\t${step.duration.toFixed(3)}\n`;
    }
  }
  assert.equal(walked, fixture("agents/steps.txt"));
});

test("an agent reacts to its caller", () => {
  const guard = town.agent({ type: "guard" });
  guard.setArrival("2024-03-01 08:00");
  guard.setInput("alarm", "on");
  guard.setRounds("sell", 2);
  assert.deepEqual(guard.tell("look", { start: 30, duration: 4 }), { action: "look", wait: 0, duration: 4, start: 30 });
  assert.deepEqual([guard.decision, guard.input("alarm")], ["after look", "on"]);
  guard.forbid("fight");
  assert.throws(() => guard.step(), { code: "blocked" });
  guard.allow("fight");
  guard.force("rest");
  assert.deepEqual(guard.chances(), new Map([[null, 1]]));
  guard.undo();
  assert.equal(guard.step().action, "fight");
  guard.restart();
  assert.deepEqual(guard.chances(), new Map([["patrol", 1]]));
});

test("errors have codes and messages", () => {
  assert.throws(() => new Population("{\n]"), { code: "bad model", message: /line 2/ });
  assert.throws(() => town.restoreAgent("{}"), { code: "bad save" });
  const agent = town.agent();
  assert.throws(() => agent.force("tänzeln"), { code: "bad argument", message: /"tänzeln"/ });
  const slips = [
    () => town.agent("guard", 1),
    () => town.agent({ seed: -1 }),
    () => new Population({}),
    () => agent.tell("look", 30, 4),
    () => agent.tell("look", { start: "soon" }),
    () => agent.forbid(),
    () => agent.setRounds("sell", 2.5),
  ];
  for (const slip of slips) assert.throws(slip, { code: "bad argument" });
  agent.free();
  agent.free();
  assert.throws(() => agent.step(), { code: "bad argument" });
});

test("the page shows agents walking, and they stop at what is forbidden", async (context) => {
  const types = { ".html": "text/html", ".js": "text/javascript" };
  const server = createServer(({ url }, response) => {
    response.writeHead(200, { "content-type": types[extname(url)] ?? "application/octet-stream" });
    response.end(readFileSync(built(url)));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  context.after(() => server.close());
  const onPath = process.env.PATH.split(delimiter).map((path) => join(path, "chromium")).find(existsSync);
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath });
  context.after(() => browser.close());
  const [page, faults] = [await browser.newPage(), []];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  await page.goto(`http://127.0.0.1:${server.address().port}/index.html`);
  await page.locator("#speed").fill("8");
  await page.getByText(/[1-9]\d* cases ended/).waitFor();
  await page.getByRole("button", { name: "rest" }).click();
  await page.waitForFunction(() => document.querySelectorAll(".agent.blocked").length === 24);

  const choose = (text) => page.setInputFiles("#file", { name: "model.json", mimeType: "application/json", buffer: Buffer.from(text) });
  await choose("{}");
  await page.getByText("line 1: missing field").waitFor();
  await choose(fixture("agents/clinic.json").replaceAll('"lab"', '"<img src=x>"'));
  await page.getByRole("button", { name: "<img src=x>" }).waitFor();
  await page.getByText(/[1-9]\d* cases ended/).waitFor();
  assert.deepEqual([faults, await page.locator("img").count()], [[], 0]);
});
