// Builds the reports that the browser opens: every sample, and synthetic runs of awkward shapes.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const repository = resolve(dirname(fileURLToPath(import.meta.url)), "../..");
const program = resolve(repository, process.env.CLFREPORT ?? "target/debug/clfreport");
const range = (length) => Array.from({ length }, (_, index) => index);

let state = 1;
const random = () => (state = (state * 48271) % 2147483647) / 2147483647;

function write(path, lines) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, lines.join("\n") + "\n");
}

function binaryModel(path, skill, scale = (logit) => (1 / (1 + Math.exp(-logit))).toFixed(4)) {
  const row = (id) => {
    const truth = Number(id % 4 === 0);
    return `${id},${truth},${scale(skill * (2 * truth - 1) + 4 * (random() - random()))},${id < 200 ? "first" : "second"}`;
  };
  write(path, ["id,y_true,y_score,half", ...range(400).map(row)]);
}

/** Labels for 40 regions of 100 rows, of which the first `mistakes(region)` are wrong. */
function regionalModel(path, mistakes, shift = 0) {
  const row = (id) => {
    const [region, truth] = [Math.floor(id / 100), id % 2];
    return `${id},${truth},${(id + shift) % 100 < mistakes(region) ? 1 - truth : truth},r${region}`;
  };
  write(path, ["id,y_true,y_pred,region", ...range(4000).map(row)]);
}

// Each writes its runs into a folder and returns its config.
const synthetic = {
  many_models(folder) {
    range(500).forEach((run) => binaryModel(join(folder, `runs/lr_${run % 50}/seed_${run}/preds.csv`), 0.9 + random()));
    return { experiments: ["runs"], baseline: "lr_0/seed_0" };
  },
  many_classes(folder) {
    for (const [model, skill] of Object.entries({ resnet: 0.8, vit: 0.82, mobilenet: 0.7 })) {
      const row = (id) => `${id},class_${id % 100},class_${(id + (random() < skill ? 0 : 1 + Math.floor(random() ** 3 * 9))) % 100}`;
      write(join(folder, `runs/${model}.csv`), ["id,y_true,y_pred", ...range(5000).map(row)]);
    }
    return { experiments: ["runs"], baseline: "mobilenet" };
  },
  sweep(folder) {
    range(60).forEach((run) => binaryModel(join(folder, `runs/run_${run}.csv`), run ? 0.9 + random() : 0.3));
    return { experiments: ["runs"], slices: ["half"], report: { detail: ["run_0"] } };
  },
  mlflow(folder) {
    for (const run of range(24)) {
      const id = range(32).map(() => Math.floor(random() * 16).toString(16)).join("");
      const place = join(folder, "mlruns/231375400053594983", id);
      const params = { learning_rate: ["0.1", "0.001", "1e-05"][run % 3], optimizer: run % 2 ? "adam" : "sgd", batch_size: 16 << (run % 4) };
      write(join(place, "meta.yaml"), [`run_id: ${id}`, `run_name: ${run < 2 ? "twin" : `bright-owl-${run}`}`, "lifecycle_stage: active"]);
      Object.entries(params).forEach(([key, value]) => write(join(place, "params", key), [value]));
      binaryModel(join(place, "artifacts/predictions.csv"), [1.2, 2, 0.6][run % 3]);
    }
    return { experiments: ["mlruns"], gates: [{ metric: "f1", min: 0.6 }] };
  },
  wide(folder) {
    const long = (rate) => `gradient_boosting_on_all_features_depth=12_bins=255_rate=${rate}_subsample=0.8_with_early_stopping_after=50_seed=20`;
    const models = ["HistGradientBoostingClassifier", "RandomForestClassifier", "LogisticRegression", "SVC", "knn", ...[0.1, 0.2, 0.3].map(long)];
    for (const [place, model] of models.entries()) {
      const row = (id) => `${id},category_${id % 10},category_${(id + (random() < 0.9 - place / 30 ? 0 : Math.ceil(random() * 9))) % 10},${id % 3}`;
      write(join(folder, `runs/${model}.csv`), ["id,y_true,y_pred,site", ...range(1000).map(row)]);
    }
    return { experiments: ["runs"], baseline: "knn", slices: ["site"] };
  },
  many_datasets(folder) {
    for (const site of range(18)) {
      ["forest", "linear"].forEach((model, place) => binaryModel(join(folder, `runs/hospital_${site}/${model}.csv`), 2 - place / 2));
    }
    return { experiments: [{ path: "runs", files: "{dataset}/{model}.csv" }] };
  },
  lacking_dataset(folder) {
    const skills = { "east/strong": 3, "east/middling": 2, "east/weak": 1, "west/middling": 2, "west/weak": 1 };
    Object.entries(skills).forEach(([run, skill]) => binaryModel(join(folder, `runs/${run}.csv`), skill));
    return { experiments: [{ path: "runs", files: "{dataset}/{model}.csv" }] };
  },
  crowded_scores(folder) {
    binaryModel(join(folder, "runs/near_one.csv"), 1.5, (logit) => 1 - Math.exp(-16 - logit));
    binaryModel(join(folder, "runs/logits.csv"), 1.5, (logit) => logit);
    return { experiments: ["runs"] };
  },
  gated_tie(folder) {
    for (const [model, misses, falseAlarms] of [["precise", 20, 0], ["sensitive", 0, 24]]) {
      const row = (id) => `${id},${Number(id < 100)},${Number(id >= misses && id < 100 + falseAlarms)}`;
      write(join(folder, `runs/${model}.csv`), ["id,y_true,y_pred", ...range(400).map(row)]);
    }
    return { experiments: ["runs"], primary_metric: "accuracy", gates: [{ metric: "recall", min: 0.9 }] };
  },
  weak_slice(folder) {
    regionalModel(join(folder, "runs/leader.csv"), (region) => (region === 17 ? 61 : 20));
    regionalModel(join(folder, "runs/rival.csv"), () => 30);
    return { experiments: ["runs"], primary_metric: "accuracy", slices: ["region"] };
  },
  hidden_loss(folder) {
    regionalModel(join(folder, "runs/incumbent.csv"), (region) => (region === 39 ? 2 : 20));
    regionalModel(join(folder, "runs/newcomer.csv"), (region) => (region === 39 ? 50 : 20), 50);
    // A gate makes every value of its column a slice.
    const gates = [{ metric: "accuracy", slice: "region", min: 0.1 }];
    return { experiments: ["runs"], primary_metric: "accuracy", slices: ["region"], baseline: "incumbent", gates };
  },
  lone_model(folder) {
    binaryModel(join(folder, "runs/model.csv"), 1.5);
    return { experiments: ["runs"], primary_metric: "cost", costs: { false_positive: 5000, false_negative: 90000 } };
  },
  long_texts(folder) {
    const wards = ["children", "adults", "outpatients"].map((who, place) => `${"NEW"[place]} regional teaching hospital for ${who} with emergency and intensive care`);
    for (const model of ["old", "new"]) {
      const row = (id) => {
        const guess = (id + (random() < 0.7 ? 0 : 1 + Math.floor(random() ** 2 * 29))) % 30;
        const text = `The parcel of order ${id} came late and its box was open so please send another one`;
        return `ticket-${id},topic_${id % 30},topic_${guess},${wards[id % 3]},${text}`;
      };
      write(join(folder, `runs/${model}.csv`), ["id,y_true,y_pred,ward,text", ...range(3000).map(row)]);
    }
    return { experiments: ["runs"], baseline: "old", slices: ["ward"], explain: ["text"] };
  },
  crowded_brief(folder) {
    range(5).forEach((run) => binaryModel(join(folder, `runs/gradient_boosting_on_all_features_depth=${run}.csv`), 0.1 + run / 4));
    write(join(folder, "runs/crashed.csv"), ["id,y_true,y_score", "1,0,nan"]);
    const gates = [{ metric: "f1", min: 0.9 }, { metric: "recall", slice: "half", min: 0.9 }];
    const costs = { false_positive: 1, false_negative: 40 };
    return { experiments: ["runs"], slices: ["half"], costs, gates, report: { formats: ["html", "brief"] } };
  },
  several_datasets() {
    const entry = (dataset) => ({ path: join(repository, "sample_runs", dataset), dataset });
    return { experiments: ["churn", "breast_cancer", "digits"].map(entry) };
  },
  regression(folder) {
    const long = "gradient_boosting_depth=12_learning_rate=0.003_subsample=0.8_features=all_seed=20";
    for (const [model, before, after] of [[long, 2, 2], ["Лес <b>", 2.2, 1.2], ["retired", 1, 0], ["fresh", 0, 1.5]]) {
      if (before) binaryModel(join(folder, `main/${model}.csv`), before);
      if (after) binaryModel(join(folder, `runs/${model}.csv`), after);
    }
    write(join(folder, "runs/crashed/predictions.csv"), ["id,y_true,y_score", "1,0,nan"]);
    write(join(folder, "runs/training_log.csv"), ["epoch,loss", "1,0.5"]);
    const gates = [{ metric: "f1", max_drop: 0.05 }, { metric: "roc_auc", min: 0.8 }];
    return { title: "A pull request", experiments: ["runs"], against: "main", gates };
  },
};

const samples = readdirSync(join(repository, "configs")).filter((file) => file.endsWith(".yaml"));
export const names = [...samples.map((file) => basename(file, ".yaml")), "fraud_explained", ...Object.keys(synthetic)];

/** Builds one report below `scratch` and returns the address of its page. */
export function build(name, scratch) {
  const folder = join(scratch, name);
  let config = join(repository, "configs", `${name.replace(/_explained$/, "")}.yaml`);
  if (name in synthetic) {
    config = join(folder, "clfreport.yaml");
    state = 1;
    const { report, ...settings } = synthetic[name](folder);
    write(config, [JSON.stringify({ ...settings, report: { ...report, images: ["svg"] } })]);
  }
  const output = join(folder, "report");
  const flags = name.endsWith("_explained") ? ["--explain"] : [];
  const run = spawnSync(program, ["build", config, "-o", output, ...flags], { encoding: "utf8", env: {} });
  if (![0, 1, 3].includes(run.status)) throw new Error(`${name}: ${run.error ?? run.stderr}`);
  return pathToFileURL(join(output, "index.html")).href;
}

/** Archives three nights of a synthetic model, which fails on the last, and returns the address of the trend page. */
export function buildTrend(scratch) {
  const config = join(scratch, "nights/clfreport.yaml");
  const gates = [{ metric: "f1", max_drop: 0.15 }];
  write(config, [JSON.stringify({ experiments: ["runs"], archive: "archive", against: "archive", gates, report: { images: [] } })]);
  for (const [night, [skill, status]] of [[3, 0], [3, 0], [0.5, 1]].entries()) {
    binaryModel(join(scratch, "nights/runs/forest.csv"), skill);
    const env = { SOURCE_DATE_EPOCH: String(1767225600 + night * 86400) };
    const run = spawnSync(program, ["build", config], { encoding: "utf8", env });
    if (run.status !== status) throw new Error(`night ${night}: ${run.error ?? run.stderr}`);
  }
  return pathToFileURL(join(scratch, "nights/archive/index.html")).href;
}

/** Archives two nights of three synthetic models, of which the second dataset has one. */
export function buildTrendOfTwoDatasets(scratch) {
  const config = join(scratch, "sites/clfreport.yaml");
  const experiments = [{ path: "runs", files: "{dataset}/{model}.csv" }];
  write(config, [JSON.stringify({ experiments, archive: "archive", report: { images: [] } })]);
  for (const night of range(2)) {
    const skills = { "east/a": 0.5, "east/b": 1, "east/c": 3, "west/c": 3 };
    Object.entries(skills).forEach(([run, skill]) => binaryModel(join(scratch, `sites/runs/${run}.csv`), skill * (2 - night)));
    const run = spawnSync(program, ["build", config], { encoding: "utf8", env: { SOURCE_DATE_EPOCH: String(1767225600 + night * 86400) } });
    if (run.status !== 0) throw new Error(`night ${night}: ${run.error ?? run.stderr}`);
  }
  return pathToFileURL(join(scratch, "sites/archive/index.html")).href;
}
