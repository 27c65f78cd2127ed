// What a reader meets on the way: Back, filters, wide tables, phones and paper.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { addReport, openPanels, scratch, visit } from "./harness.js";
import { build, buildTrendOfTwoDatasets } from "./reports.js";

const PHONE = { viewport: { width: 390, height: 800 } };
const pagesOf = (pdf) => pdf.toString("latin1").match(/\/Type\s*\/Page\b/g).length;

test("after Back, each control shows what is in effect", () =>
  visit("sweep", {}, async (page) => {
    await openPanels(page);
    const [menu, filter] = [page.locator(".slider").getByLabel("Model"), page.locator(".leaderboard").getByLabel("Filter rows")];
    const state = async () => [await menu.inputValue(), await page.locator(".slider dl").textContent()];
    const first = await state();
    await menu.selectOption({ index: 2 });
    const chosen = await state();
    await filter.fill("run_12");
    await page.goto("about:blank");
    await page.goBack();
    await openPanels(page);
    const [name, numbers] = await state();
    assert.equal(numbers, name === first[0] ? first[1] : chosen[1]);
    const shown = await page.locator(".leaderboard tbody tr:not([hidden])").count();
    assert.equal(shown, (await filter.inputValue()) ? 1 : 60);
  }));

test("a filter that matches nothing says so", () =>
  visit("sweep", {}, async (page) => {
    const leaderboard = page.locator(".leaderboard");
    await leaderboard.getByLabel("Filter rows").fill("zebra");
    assert.equal(await leaderboard.getByRole("status").textContent(), "No row contains “zebra”.");
    await leaderboard.getByLabel("Filter rows").fill("");
    assert.ok(await leaderboard.locator(".no-match").isHidden());
  }));

test("the slider stops at the usual targets of recall", () =>
  visit("fraud", {}, async (page) => {
    for (const stops of await page.$$eval(".slider data", (models) => models.map((model) => model.dataset.stops))) {
      const recalls = stops.split(";").map((stop) => Number(stop.split("|")[2]));
      for (const target of [0.9, 0.95, 0.98, 0.99]) {
        assert.ok(recalls.some((recall) => recall >= target && recall < target + 0.006), `no stop at ${target}`);
      }
    }
  }));

test("a table says so exactly when it scrolls sideways", async () => {
  for (const width of [390, 1280]) {
    await visit("wide", { viewport: { width, height: 800 } }, async (page) => {
      await openPanels(page);
      await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
      const tables = await page.$$eval(".table > .scroll", (boxes) =>
        boxes.map((box) => [box.scrollWidth > box.clientWidth + 1, box.nextElementSibling.checkVisibility()]),
      );
      assert.ok(tables.some(([scrolls]) => scrolls));
      assert.deepEqual(tables.filter(([scrolls, hasHint]) => scrolls !== hasHint), []);
    });
  }
});

test("on a phone an example's text is on the screen, and on paper it keeps its width", async () => {
  await visit("long_texts", PHONE, async (page) => {
    await openPanels(page);
    const boxes = await page.$$eval(".rows td.long", (cells) => cells.map((cell) => cell.getBoundingClientRect().toJSON()));
    assert.ok(boxes.length > 10 && boxes.every(({ left, right }) => left < 60 && right <= 390));
  });
  await visit("long_texts", { viewport: { width: 700, height: 900 } }, async (page) => {
    await openPanels(page);
    await page.emulateMedia({ media: "print" });
    const widths = await page.$$eval(".rows td.long", (cells) => cells.map((cell) => cell.offsetWidth));
    assert.ok(Math.min(...widths) > 150, `a text is ${Math.min(...widths)} pixels wide`);
  });
});

test("on paper a table repeats its headings on each page", () =>
  visit("fraud_explained", {}, async (page) => {
    const text = execFileSync("pdftotext", ["-layout", "-", "-"], { input: await page.pdf({ format: "A4" }), encoding: "utf8" });
    // A page that starts within a list of rows starts with that list's headings.
    const firstLines = text.split("\f").map((sheet) => sheet.trim().split("\n")[0]);
    assert.ok(firstLines.filter((line) => /^Id +Truth/.test(line)).length > 5);
    assert.deepEqual(firstLines.filter((line) => /^\d+ +[01] +[01] /.test(line)), []);
  }));

test("every cell of a large matrix answers a click", () =>
  visit("long_texts", {}, async (page) => {
    await openPanels(page);
    const cells = page.locator("figure:has([data-cell])").first().locator("[data-cell]");
    const count = await cells.count();
    assert.ok(count >= 81, `${count} cells`);
    for (const kind of await cells.evaluateAll((all) => [...new Set(all.map((cell) => cell.dataset.cell))].slice(0, 12))) {
      await page.locator(`figure [data-cell="${kind}"]`).first().dispatchEvent("click");
      await page.getByRole("dialog").getByRole("button", { name: "Close" }).click();
    }
  }));

test("a long slice name keeps the word that tells it from its neighbour", () =>
  visit("long_texts", {}, async (page) => {
    await openPanels(page);
    const chart = (await page.locator('svg[aria-label*=" by ward"] text').allTextContents()).join(" ");
    for (const word of ["children", "adults", "outpatients"]) assert.match(chart, new RegExp(word));
  }));

test("the panel of a model in the top ten has its confusion matrix", () =>
  visit("sweep", {}, async (page) => {
    assert.equal(await page.locator("#dataset-1-model-9 .caption", { hasText: "Confusion matrix" }).count(), 1);
  }));

test("on the trend page a model has one colour, and changes are a list", async () => {
  addReport("two_trends", buildTrendOfTwoDatasets(scratch));
  await visit("two_trends", {}, async (page) => {
    const colours = await page.$$eval("figure.wide", (charts) =>
      charts.map((chart) => [...chart.querySelectorAll("polyline")].map((line) => line.getAttribute("stroke"))),
    );
    // The second dataset has only the model whose name comes last, and that is the best in the first.
    assert.equal(colours[1][0], colours[0][0]);
    assert.ok((await page.locator(".snapshots tbody tr").first().locator("li").count()) > 1);
  });
});

test("the brief of five models fits two A4 pages", async () => {
  for (const name of ["fraud", "crowded_brief"]) {
    const address = new URL("brief.html", build(name, scratch));
    assert.doesNotMatch(readFileSync(address, "utf8"), /<script/);
    addReport(`${name} brief`, pathToFileURL(address.pathname).href);
    await visit(`${name} brief`, {}, async (page) => assert.ok(pagesOf(await page.pdf({ preferCSSPageSize: true })) <= 2));
  }
});
