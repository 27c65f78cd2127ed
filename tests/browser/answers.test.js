// What the first screen says, and whether the reader can get from there to the evidence.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ranking, visit } from "./harness.js";

const answer = (page, question) => page.locator(".answers > div", { hasText: question }).locator("strong").innerText();

test("a model that passed its gates is chosen over a leader that failed one", async () => {
  await visit("gated_tie", {}, async (page) => {
    assert.deepEqual(await ranking(page), ["precise", "sensitive"]);
    assert.equal(await answer(page, "Which model?"), "sensitive");
    assert.match(await page.locator(".leaderboard tbody th").first().innerText(), /failed a gate/);
    await page.getByRole("link", { name: "See Gates" }).click();
    assert.ok(await page.locator("#gates table").isVisible());
  });
});

test("a better model that lacks a dataset is named beside the best mean rank", async () => {
  await visit("lacking_dataset", {}, async (page) => {
    assert.match(await page.locator(".conclusion").innerText(), /^"middling" has the best mean rank.* "strong" ranks better.* no rank on "west"/);
  });
});

test("a leader that is far behind on one slice raises a warning, which leads to that slice", async () => {
  await visit("weak_slice", {}, async (page) => {
    assert.equal((await ranking(page))[0], "leader");
    assert.equal(await answer(page, "Is anything wrong?"), "1 warning");
    const warning = page.locator(".findings .warning");
    assert.match(await warning.innerText(), /"leader" has the best .*"region" is "r17" \(0.700 for "rival", and 0.390 for "leader"\)/);
    await warning.getByRole("link", { name: "See Slices" }).click();
    const flagged = page.locator("tr:has(.flagged)");
    assert.match(await flagged.innerText(), /r17.*0.390 ⚑/s);
    const { y } = await flagged.boundingBox();
    assert.ok(y > 0 && y < 900);
  });
});

test("a long table of slices keeps the one that is warned of, although the leader is best there", async () => {
  await visit("hidden_loss", {}, async (page) => {
    assert.match(await page.locator(".findings .warning").innerText(), /"newcomer" is not significantly worse.*"region" is "r39"/);
    const table = page.locator("#dataset-1-flagged-slices");
    assert.match(await table.innerText(), /Showing 30 of 40 values/);
    assert.match(await table.locator("tbody tr").first().innerText(), /r39.*⚑/s);
  });
});

test("each of 60 models has its matrix, best threshold and worst slice, and report.detail gives more", async () => {
  await visit("sweep", {}, async (page) => {
    const panels = page.locator('[id^="dataset-1-model-"]');
    const texts = await panels.allTextContents();
    assert.equal(texts.filter((text) => /Its best F1 is .* at a threshold of/.test(text)).length, 60);
    assert.equal(await panels.filter({ has: page.locator("table .count") }).count(), 60);
    assert.equal(texts.filter((text) => /is worst where "half" is |Slices/.test(text)).length, 60);

    await page.locator(".leaderboard tbody th a").nth(40).click();
    assert.ok(await page.locator("#dataset-1-model-41 table").isVisible());

    const asked = page.locator(".leaderboard tr", { hasText: "run_0" });
    const place = Number(await asked.getAttribute("data-model"));
    assert.ok(place > 10);
    assert.match(await page.locator(`#dataset-1-model-${place + 1}`).textContent(), /Every metric/);
    assert.equal(await page.locator(`figure[data-model="${place}"]`).count(), 2, "its matrix and its thresholds");
    assert.ok((await page.locator(`svg[aria-label^="ROC"] [data-model="${place}"]`).count()) > 0);
  });
});

test("long names that differ in the middle can be told apart in tables, charts and the menu", async () => {
  await visit("wide", {}, async (page) => {
    const rates = (texts) => new Set(texts.flatMap((text) => text.match(/rate=0\.\d/) ?? [])).size;
    assert.equal(rates(await ranking(page)), 3);
    assert.equal(rates(await page.getByLabel("Highlight a model").locator("option").allTextContents()), 3);
    const labels = await page.$$eval('svg[aria-label^="Metrics by model"] .series:has(text)', (all) => all.map((label) => label.textContent));
    assert.equal(new Set(labels).size, 8);
    assert.equal(rates(labels.map((label) => label.replaceAll("\n", ""))), 3);
  });
});

test("a lone model, a p-value of one and a cost read well", async () => {
  await visit("lone_model", {}, async (page) => {
    assert.match(await page.locator(".conclusion").innerText(), /^"model" has cost per row \d+,\d{3} \(95% interval [\d,]+–[\d,]+\)\.$/);
    assert.match(await page.locator(".leaderboard").innerText(), /in the same unit as in the config/);
  });
  await visit("sweep", {}, async (page) => {
    assert.doesNotMatch(await page.locator(".leaderboard").innerText(), /p = 1/);
    const tests = await page.locator("#dataset-1-differences td").allTextContents();
    assert.ok(tests.includes("> 0.999") && !tests.includes("1.000"));
  });
});

test("beside a test set, validation rows neither decide nor come first", async () => {
  await visit("fraud", {}, async (page) => {
    const validation = page.locator('[data-dataset="validation"] .leaderboard th a').first();
    assert.equal(await answer(page, "Which model?"), (await ranking(page))[0]);
    assert.notEqual(await answer(page, "Which model?"), await validation.textContent());
    const { y, height } = await page.locator('[data-dataset="test"] .leaderboard tbody tr').first().boundingBox();
    assert.ok(y + height < 900, "the test set's leader is on the first screen");
  });
});

test("a sweep shows each run's own name, keeps namesakes apart, and sorts by a parameter", async () => {
  await visit("mlflow", {}, async (page) => {
    const names = await ranking(page);
    assert.equal(new Set(names.filter((name) => /^twin \([0-9a-f]{8}\)$/.test(name))).size, 2);
    const read = await page.locator("main > :not(#sources)").allTextContents();
    assert.doesNotMatch(read.join(" ").replace(/In a config it is \S+/g, ""), /artifacts/);

    const heading = page.locator(".leaderboard").getByRole("button", { name: "learning_rate" });
    await heading.click();
    const column = await heading.evaluate((button) => button.parentElement.cellIndex);
    const rates = await page.locator(`.leaderboard tbody td:nth-child(${column + 1})`).allTextContents();
    assert.deepEqual([...new Set(rates.map(Number))], [0.00001, 0.001, 0.1]);
  });
});

test("the strongest weak spot is on the first screen, and leads to its section", async () => {
  await visit("fraud_explained", {}, async (page) => {
    const spot = page.locator("#summary .weak-spot");
    assert.match(await spot.innerText(), /"network" misses .* where "paid_on"/);
    assert.ok((await spot.boundingBox()).y < 500);
    await page.getByRole("button", { name: "validation" }).click();
    await spot.getByRole("link").click();
    assert.ok(await page.locator('[data-dataset="test"] .spot').first().isVisible());
  });
});
