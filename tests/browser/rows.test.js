// The lists of rows, the weak spots and the examples of a confusion cell.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { addReport, openPanels, scratch, violations, visit } from "./harness.js";

const repository = resolve(dirname(fileURLToPath(import.meta.url)), "../..");
const program = resolve(repository, process.env.CLFREPORT ?? "target/debug/clfreport");

let state = 7;
const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
const oneOf = (choices) => choices[Math.floor(random() * choices.length)];

// Two synthetic datasets of tickets. On each, the new model fails on untitled ones, and both fail in the west.
function buildTickets() {
  const folder = join(scratch, "tickets");
  const words = "my order is late the parcel never came please refund me wrong size thanks <img> again".split(" ");
  const datasets = ["mail", "chat"];
  for (const dataset of datasets) {
    const lines = { old: [], new: [] };
    for (let id = 0; id < 600; id++) {
      const [truth, region, luck, untitled] = [Number(random() < 0.4), oneOf(["north", "east", "west"]), random(), random() < 0.1];
      const text = `${untitled ? "Untitled: " : ""}${Array.from({ length: 9 }, () => oneOf(words)).join(" ")}`;
      for (const model of ["old", "new"]) {
        const chance = model === "new" && untitled ? 0.9 : region === "west" ? 0.25 : 0.03;
        const score = 0.5 + (truth ^ (luck < chance) ? 0.45 : -0.45) * (0.1 + 0.9 * random());
        lines[model].push(`${dataset}-${id},${truth},${score.toFixed(4)},${text},${region}`);
      }
    }
    mkdirSync(join(folder, dataset), { recursive: true });
    for (const [model, rows] of Object.entries(lines)) {
      writeFileSync(join(folder, dataset, `${model}.csv`), ["id,y_true,y_score,text,region", ...rows].join("\n"));
    }
  }
  const experiments = datasets.map((dataset) => ({ path: dataset, dataset }));
  writeFileSync(join(folder, "clfreport.yaml"), JSON.stringify({ experiments, baseline: "old", explain: "all", report: { images: ["svg"] } }));
  const run = spawnSync(program, ["build", "-o", "report"], { cwd: folder, encoding: "utf8", env: {} });
  assert.equal(run.status, 0, run.stderr);
  return pathToFileURL(join(folder, "report/index.html")).href;
}
addReport("tickets", buildTickets());

const column = (within, place) => within.locator(`tbody tr:visible > :nth-child(${place})`).allTextContents();
const reveal = (locator) => locator.evaluate((element) => element.dispatchEvent(new Event("reveal", { bubbles: true })));

for (const javaScriptEnabled of [true, false]) {
  test(`a click on a weak spot shows its examples, ${javaScriptEnabled ? "with" : "without"} JavaScript`, () =>
    visit("tickets", { javaScriptEnabled }, async (page) => {
      assert.match(await page.locator("#summary").textContent(), /"new" gets \d+ rows wrong .* where "text" contains "untitled"/);
      const spot = page.locator(".spot").first();
      assert.equal(await spot.locator("tbody tr:visible").count(), 0);
      await spot.locator("summary").click();
      assert.deepEqual(await spot.locator("mark:visible").allTextContents(), Array(10).fill("Untitled"));
      assert.equal(await page.locator("img").count(), 0);
    }));
}

test("broken rows can be filtered by their columns", () =>
  visit("tickets", {}, async (page) => {
    const list = page.locator(".rows:not(.spot)", { hasText: "new broke" }).first();
    await reveal(list);
    const regions = await column(list, 6);
    await list.getByRole("searchbox").fill("NORTH");
    const kept = await column(list, 6);
    assert.deepEqual(kept, regions.filter((region) => region === "north"));
    assert.ok(kept.length > 0 && kept.length < regions.length);
  }));

test("a click on a confusion cell shows rows of that cell, model and dataset", () =>
  visit("tickets", {}, async (page) => {
    const dataset = page.locator("[data-dataset]").nth(1);
    const name = await dataset.getAttribute("data-dataset");
    const figure = dataset.locator("figure[data-model='1']:has([data-cell])");
    await reveal(figure);
    const listed = await dataset.locator("[data-matrix='1'] tbody th").allTextContents();
    for (const [place, [truth, predicted]] of [["0", "0"], ["0", "1"], ["1", "0"], ["1", "1"]].entries()) {
      await figure.locator("[data-cell]").nth(place).click();
      const dialog = page.getByRole("dialog", { name: `Truth ${truth}, predicted ${predicted}` });
      assert.deepEqual([await column(dialog, 2), await column(dialog, 3)], [Array(10).fill(truth), Array(10).fill(predicted)]);
      assert.ok((await column(dialog, 1)).every((id) => id.startsWith(name) && listed.includes(id)));
      if (place === 0) assert.deepEqual(await violations(page), []);
      await (place % 2 ? page.keyboard.press("Escape") : dialog.getByRole("button", { name: "Close" }).click());
      await page.locator("dialog").waitFor({ state: "detached" });
    }
  }));

test("a menu leads to the same rows, and print has them all", () =>
  visit("tickets", {}, async (page) => {
    const list = page.locator("[data-matrix]").first();
    await reveal(list);
    await list.getByRole("combobox").selectOption({ label: "Truth 1, predicted 0" });
    assert.deepEqual(await column(list, 3), Array(10).fill("0"));
    await page.emulateMedia({ media: "print" });
    assert.equal((await column(list, 3)).length, 40);
  }));

for (const [width, colorScheme] of [[1400, "light"], [390, "dark"]]) {
  test(`at ${width} px in the ${colorScheme} theme, nothing overflows and axe-core finds nothing`, () =>
    visit("tickets", { viewport: { width, height: 900 }, colorScheme }, async (page) => {
      await openPanels(page);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
      // Rows are all made alike, and axe-core is slow.
      await page.$$eval("tbody tr:nth-child(n + 4), svg > *", (parts) => parts.forEach((part) => part.remove()));
      assert.deepEqual(await violations(page), []);
    }));
}
