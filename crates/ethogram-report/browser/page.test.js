import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { getDocument } from "pdfjs-dist/legacy/build/pdf.mjs";
import { barriers, ethogram, folder, onPage, ward } from "./harness.js";

ethogram("fit", ward, "--describe", "habit", "--out", "ward");
ethogram("compare", ward, "--by", "habit", "--out", "groups.html");
ethogram("synth", "--types", "3", "--actions", "30", "-n", "2000", "--out", "dense.csv");
ethogram("fit", "dense.csv", "--types", "3", "--out", "dense");
const [WARD, DENSE] = ["ward/report.html", "dense/report.html"];

const text = (page, selector) => page.$eval(selector, (element) => element.innerText ?? element.textContent);
const count = (page, selector) => page.$$eval(selector, (elements) => elements.filter((element) => element.checkVisibility() && !element.hasAttribute("display")).length);
const slide = (page, value) =>
  page.$eval("#type-1 [type=range]", (slider, value) => Object.assign(slider, { value }).dispatchEvent(new Event("input", { bubbles: true })), value);

onPage("the caption follows the slider, also after Back", WARD, 1280, async (page) => {
  assert.equal(await text(page, "h1"), "2 behavior types in ward.csv");
  assert.equal(await text(page, "#type-1 .covered"), "100%");
  await slide(page, 3);
  assert.equal(await count(page, "#type-1 .edge"), 3);
  assert.ok(parseInt(await text(page, "#type-1 .covered")) < 70);
  await page.goto(pathToFileURL(join(folder, "groups.html")).href);
  await page.evaluate(() => history.back());
  await page.waitForFunction(() => {
    const slider = document.querySelector("#type-1 [type=range]");
    return slider && document.querySelectorAll("#type-1 .edge:not([display])").length === Number(slider.value);
  });
});

onPage("an edge's color shows the figures in its tip", WARD, 1280, async (page) => {
  const taken = await count(page, "#type-1 .edge");
  await page.click("#type-1 [type=checkbox]");
  assert.ok((await count(page, "#type-1 .edge")) > taken, "edges that the type lacks appear");
  const edges = await page.$$eval("#type-1 .edge", (edges) => edges.map((edge) => [edge.dataset.tip, edge.getAttribute("color")]));
  for (const [tip, color] of edges) {
    const [own, others] = [...tip.matchAll(/([\d.]+)%/g)].map((found) => Number(found[1]));
    if (color) assert.equal(color === "#e06c1b", own > others, tip);
    assert.equal(Boolean(color), Math.abs(own - others) > 10, tip);
  }
});

onPage("pointing at the middle of an edge picks that edge, and any that crosses there", DENSE, 1280, async (page) => {
  for (const edge of await page.$$("#type-1 .edge:not([display])")) {
    const { x, y, tip } = await edge.evaluate((edge) => {
      edge.closest("svg").scrollIntoView();
      const line = edge.querySelector("path");
      const { x, y } = line.getPointAtLength(line.getTotalLength() / 2);
      const middle = new DOMPoint(x, y).matrixTransform(line.getScreenCTM());
      return { x: Math.round(middle.x), y: Math.round(middle.y), tip: edge.dataset.tip };
    });
    await page.mouse.move(x, y);
    const tips = (await page.$eval("#tip", (own) => own.textContent)).split("\n\n");
    assert.ok(tips.includes(tip) && tips.length <= 3, `${tips} for ${tip}`);
  }
});

onPage("the keyboard reaches every edge, and opens an action's panel", WARD, 1280, async (page) => {
  await page.focus("#type-1 [type=checkbox]");
  await page.keyboard.press("Tab");
  const tips = new Set();
  for (let stop = await count(page, "#type-1 :is(.edge, .node)"); stop > 0; stop--) {
    const tip = await text(page, "#tip");
    tips.add(tip);
    if (tip.startsWith("leave room:")) await page.keyboard.press("Enter");
    await page.keyboard.press("ArrowDown");
  }
  assert.equal(tips.size, await count(page, "#type-1 :is(.edge, .node)"));
  const panel = await text(page, "#type-1 .panel:not([hidden])");
  assert.match(panel, /^leave room[^]*Leads to[^]*If leave room was done 5 or more times:\s+chart 100% of \d+ steps\s+Otherwise, if[^]*Comes from/);
});

onPage("cases are found by id and by action", WARD, 1280, async (page) => {
  assert.match(await text(page, "#held"), /every case of the log: 240/);
  const id = readFileSync(ward, "utf8").split("\n")[1].split(",")[0];
  await page.type("#query", id);
  assert.equal(await text(page, "#results b"), `Case ${id}`);
  await page.$eval("#query", (query) => (query.value = ""));
  await page.type("#query", "HANDOVER");
  assert.match(await text(page, "#found"), /240 of the 240/);
  await page.click("#more");
  assert.equal(await count(page, "#results .case"), 20);
});

const usual = Array.from({ length: 200 }, (_, id) => ["open", "read", "sign", "file"].map((action) => `c${id},${action}`));
writeFileSync(join(folder, "odd.csv"), ["case,action", ...usual.flat(), "odd,open", "odd,read", "odd,file", "lone,sign"].join("\n"));
ethogram("fit", "odd.csv", "--types", "1", "--out", "odd");
onPage("an unusual case shows what usually happens", "odd/report.html", 1280, async (page) => {
  assert.match(await text(page, "#unusual .case"), /^Case odd[^]*At step 3, after read, file had a chance of .*%\. The likeliest there is sign \(9\d%/);
  assert.equal(await text(page, "#unusual mark .chip"), "file");
  assert.doesNotMatch(await text(page, "#unusual"), /Case lone/);
  assert.doesNotMatch(await text(page, "main"), /No split|\b1 times| ,|bits|MAGIC/);
});

onPage("every figure saves as an SVG file that stands alone", WARD, 1280, async (page) => {
  const files = await page.evaluate(async () => {
    const blobs = [];
    URL.createObjectURL = (blob) => (blobs.push(blob), "data:,");
    HTMLAnchorElement.prototype.click = () => {};
    document.querySelector("[type=checkbox]").click();
    for (const button of document.querySelectorAll(".save")) button.click();
    const parsed = async (blob) => new DOMParser().parseFromString(await blob.text(), "image/svg+xml");
    return (await Promise.all(blobs.map(parsed))).map((file) => [file.documentElement.namespaceURI, file.querySelectorAll("use, [class], parsererror").length]);
  });
  assert.deepEqual(files, Array(await count(page, "svg")).fill(["http://www.w3.org/2000/svg", 0]));
});

for (const file of [WARD, DENSE, "groups.html"]) {
  onPage(`${file} is readable and accessible on a phone, light and dark`, file, 390, async (page) => {
    const scales = await page.$$eval("svg", (all) => all.map((svg) => svg.getBoundingClientRect().width / svg.viewBox.baseVal.width));
    assert.ok(12 * Math.min(...scales) >= 8, `labels of ${12 * Math.min(...scales)} px`);
    assert.deepEqual([await barriers(page, "light"), await barriers(page, "dark")], [[], []]);
  });

  onPage(`${file} prints whole and legibly`, file, 1280, async (page) => {
    const margin = { top: "1cm", right: "1cm", bottom: "1cm", left: "1cm" };
    const pdf = await getDocument({ data: new Uint8Array(await page.pdf({ format: "A4", margin })), verbosity: 0 }).promise;
    const words = [];
    for (let sheet = 1; sheet <= pdf.numPages; sheet++) words.push(...(await (await pdf.getPage(sheet)).getTextContent()).items);
    const unfit = words.filter(({ str, width, height, transform }) => str.trim() && (height < 7 || transform[4] + width > 570));
    assert.deepEqual(unfit.map(({ str, height }) => `${str}: ${height} pt`), []);
    const printed = words.map(({ str }) => str).join("").split("Otherwise").length - 1;
    assert.equal(printed, await page.$$eval(".panel > .rules b", (all) => all.filter((own) => own.textContent.startsWith("Otherwise")).length));
  });
}

const names = ["</script><b>", 'a"]-->b', "<img src=x onerror=alert(1)>", "患者の部屋に入って挨拶をする", "W".repeat(300)];
const cell = (text) => `"${text.replaceAll('"', '""')}"`;
const rows = Array.from({ length: 120 }, (_, row) => [names[row % 5] + (row % 20), names[(row * row + (row >> 5)) % 5], names[row % 5]].map(cell).join());
writeFileSync(join(folder, "<b>.csv"), ["case,action,<i>", ...rows].join("\n"));
ethogram("fit", "<b>.csv", "--types", "2", "--describe", "<i>", "--out", "names");
onPage("names stay text, on a narrow screen", "names/report.html", 380, async (page) => {
  assert.deepEqual(await page.$$eval("img, script", (all) => all.map((own) => own.type)), ["application/json", "module"]);
  assert.ok((await text(page, "main")).includes("Case </script><b>"));
});

test("the command on a page runs as it is printed", () => {
  const command = readFileSync(join(folder, WARD), "utf8").match(/<code>ethogram (.*?)<\/code>/)[1];
  assert.match(execSync(`"$ETHOGRAM" ${command}`, { cwd: folder, stdio: "pipe" }).toString(), /Wrote/);
});

for (const [types, actions] of [[1, 3], [30, 40], [2, 3000]]) {
  const out = `${types}-${actions}`;
  ethogram("synth", "--types", `${types}`, "--actions", `${actions}`, "-n", "2000", "--out", `${out}.csv`);
  ethogram("fit", `${out}.csv`, "--types", `${types}`, "--out", out);
  onPage(`${types} types over ${actions} actions`, `${out}/report.html`, 1280, async (page) => {
    assert.equal(await count(page, ".graph"), Math.min(types, 24));
    assert.ok(statSync(join(folder, out, "report.html")).size < 2e6);
  });
}
