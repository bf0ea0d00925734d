// Makes real reports, and opens them in headless browsers. Set ETHOGRAM to the command, and CHROMIUM or
// FIREFOX if a browser is not on the PATH.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

export const folder = mkdtempSync(join(tmpdir(), "ethogram-"));
export const ward = fileURLToPath(new URL("../../../fixtures/ward.csv", import.meta.url));
export const ethogram = (...args) => execFileSync(process.env.ETHOGRAM, args, { cwd: folder, stdio: "pipe" });

const onPath = (...names) => process.env.PATH.split(delimiter).flatMap((path) => names.map((name) => join(path, name))).find(existsSync);
const browsers = {
  Chromium: await puppeteer.launch({ executablePath: process.env.CHROMIUM ?? onPath("chromium"), args: process.getuid?.() === 0 ? ["--no-sandbox"] : [] }),
  Firefox: await puppeteer.launch({ executablePath: process.env.FIREFOX ?? onPath("firefox-esr", "firefox"), browser: "firefox" }),
};
after(async () => {
  await Promise.all(Object.values(browsers).map((browser) => browser.close()));
  rmSync(folder, { recursive: true });
});

// A test in each browser. After `check`, the page must fit the screen, and have raised no error and made no request.
export function onPage(name, file, width, check) {
  for (const [label, browser] of Object.entries(browsers)) {
    test(`${name}, in ${label}`, async (context) => {
      const [page, faults] = [await browser.newPage(), []];
      context.after(() => page.close());
      await page.setViewport({ width, height: 900 });
      page.on("console", (message) => faults.push(message.text()));
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("request", (request) => /^(file|data|blob):/.test(request.url()) || faults.push(request.url()));
      await page.goto(pathToFileURL(join(folder, file)).href);
      await check(page);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page fits the screen");
      assert.deepEqual(await page.evaluate(spillingText), []);
      assert.deepEqual(faults, []);
    });
  }
}

function spillingText() {
  const spills = (text) => {
    const frame = text.closest(".node")?.querySelector("rect") ?? text.closest("svg");
    const [own, room] = [text, frame].map((element) => element.getBoundingClientRect());
    return own.left < room.left - 2 || own.right > room.right + 2;
  };
  return [...document.querySelectorAll("svg text")].filter(spills).map((text) => text.textContent);
}

// What axe finds against its rules for accessibility, in a light or a dark theme.
export async function barriers(page, theme) {
  await page.evaluate(readFileSync(fileURLToPath(import.meta.resolve("axe-core/axe.min.js")), "utf8") + ";0");
  return page.evaluate(async (theme) => {
    document.documentElement.style.colorScheme = theme;
    const { violations } = await axe.run({ preload: false });
    return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
  }, theme);
}
