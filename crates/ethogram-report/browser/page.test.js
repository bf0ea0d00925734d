// Opens real reports in headless Chromium. Set ETHOGRAM to the command, and CHROMIUM if the
// browser is not on the PATH as `chromium`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "ethogram-"));
const onPath = process.env.PATH.split(delimiter).map((path) => join(path, "chromium")).find(existsSync);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

const ethogram = (...args) => execFileSync(process.env.ETHOGRAM, args, { cwd: folder, stdio: "pipe" });

// Fits a log, runs `check` on its page, and then asserts that the page raised no error and made no request.
async function onPage(fit, width, check) {
  ethogram("fit", ...fit, "--out", "out", "--force");
  const [page, faults] = [await browser.newPage({ viewport: { width, height: 900 } }), []];
  const url = pathToFileURL(join(folder, "out", "report.html")).href;
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  await page.goto(url);
  await check(page);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page fits the screen");
  assert.deepEqual(await page.evaluate(spillingNames), []);
  assert.deepEqual(faults, []);
  await page.close();
}

function spillingNames() {
  const spills = (text) => text.getBBox().width > text.parentNode.querySelector("rect").getBBox().width;
  return [...document.querySelectorAll(".node text")].filter(spills).map((text) => text.textContent);
}

const ward = [fileURLToPath(new URL("../../../fixtures/ward.csv", import.meta.url)), "--describe", "habit"];

test("the controls work", () =>
  onPage(ward, 1280, async (page) => {
    assert.equal(await page.textContent("h1"), "2 behavior types in ward.csv");
    const graph = page.locator(".graph").first();
    const shown = () => graph.evaluate((graph) => [...graph.querySelectorAll(".edge")].filter((edge) => getComputedStyle(edge).display !== "none").length);
    const all = await shown();
    await graph.locator("input[type=checkbox]").check();
    assert.ok((await shown()) > all, "edges that the type lacks appear");
    await graph.locator("input[type=checkbox]").uncheck();
    await graph.locator("input[type=range]").fill("3");
    assert.equal(await shown(), 3);
    await graph.locator('.edge[data-rank="0"] path').nth(1).hover({ force: true });
    assert.match(await page.textContent("#tip"), /times, \d+% of what follows[^]*wait \d/);
    await graph.locator("summary").first().click();
    assert.ok(await graph.locator("details li").first().isVisible());
  }));

test("names stay text, on a narrow screen", () => {
  const names = ["</script><b>", 'a"]-->b', "<img src=x onerror=alert(1)>", "患者の部屋に入って挨拶をする", "W".repeat(300)];
  const cell = (text) => `"${text.replaceAll('"', '""')}"`;
  const rows = Array.from({ length: 120 }, (_, row) => [names[row % 5] + (row % 20), names[(row * row + (row >> 5)) % 5], names[row % 5]].map(cell).join());
  writeFileSync(join(folder, "<b>.csv"), ["case,action,<i>", ...rows].join("\n"));
  return onPage(["<b>.csv", "--types", "2", "--describe", "<i>"], 380, async (page) => {
    assert.equal(await page.locator("img, b:not(.more, .less)").count(), 0);
    assert.equal(await page.locator("script").count(), 1);
    assert.ok((await page.textContent("#examples")).includes("</script><b>"));
  });
});

for (const [types, actions] of [[1, 3], [12, 40], [2, 3000]]) {
  test(`${types} types over ${actions} actions`, () => {
    ethogram("synth", "--types", `${types}`, "--actions", `${actions}`, "-n", "2000", "--out", "log.csv", "--force");
    return onPage(["log.csv", "--types", `${types}`], 1280, async (page) => assert.equal(await page.locator(".graph").count(), types));
  });
}
