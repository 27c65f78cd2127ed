//! Writes a case as files and a config, and builds it.

use serde_json::{Map, Value, json};

use crate::case::Feature::*;
use crate::case::{Answer, Case, Day, MODELS, Row, Split};
use crate::common::{Run, Scratch};

pub type Record = Map<String, Value>;

#[derive(Debug, Clone, Copy, Default)]
pub enum Format {
    #[default]
    Csv,
    JsonLines,
}

impl Format {
    /// Its name and its text.
    pub fn file(self, stem: &str, records: Vec<Record>) -> (String, String) {
        match self {
            Self::Csv => (format!("{stem}.csv"), csv(&records)),
            Self::JsonLines => (format!("{stem}.jsonl"), json_lines(records)),
        }
    }
}

/// How a case is written, beyond what its features say.
#[derive(Default)]
pub struct Project {
    pub format: Format,
    /// Replace keys of the config. Those under `columns` are added to the case's own.
    pub settings: Value,
}

impl Project {
    pub fn with(settings: Value) -> Self {
        Self { settings, ..Self::default() }
    }

    /// `metrics.json` of today's build.
    #[track_caller]
    pub fn results(&self, case: &Case) -> Value {
        let scratch = Scratch::new();
        self.build(case, &scratch).exits(0);
        scratch.json("report/metrics.json")
    }

    /// Builds today's predictions, after the earlier ones if the case has an archive.
    #[track_caller]
    pub fn build(&self, case: &Case, scratch: &Scratch) -> Run {
        self.write(case, &case.today, scratch, ".");
        if !case.has(Archive) {
            return scratch.run(&["build"]);
        }
        self.write(case, &case.earlier, scratch, "earlier");
        let earlier = scratch.run(&["build", "earlier/clfreport.yaml", "--archive", "archive", "--accept"]);
        assert!(earlier.status <= 1, "the earlier build: {earlier:?}");
        scratch.run(&["build", "--against", "archive"])
    }

    pub fn write(&self, case: &Case, day: &Day, scratch: &Scratch, folder: &str) {
        let mut entries = vec![self.write_split(case, &day.test, scratch, folder, "test")];
        if case.has(Tuning) {
            entries.push(self.write_split(case, &day.validation, scratch, folder, "validation"));
        }
        let mut config = config(case);
        config["experiments"] = entries.into();
        for (key, value) in self.settings.as_object().into_iter().flatten() {
            match value.as_object() {
                Some(roles) if key == "columns" => config[key].as_object_mut().unwrap().extend(roles.clone()),
                _ => config[key] = value.clone(),
            }
        }
        // JSON is YAML.
        scratch.write(scratch.path(folder).join("clfreport.yaml"), format!("{config:#}"));
    }

    /// Gives the split's entry of `experiments`.
    fn write_split(&self, case: &Case, split: &Split, scratch: &Scratch, folder: &str, name: &str) -> Value {
        let write = |stem: String, records: Vec<Record>| {
            let (file, text) = self.format.file(&stem, records);
            scratch.write(scratch.path(folder).join(&file), text);
            file
        };
        for model in MODELS {
            let own = split.answers.iter().filter(|answer| answer.model == model);
            write(format!("runs/{name}/{model}"), own.map(|answer| answer_record(case, answer)).collect());
        }
        let mut entry = json!({"path": format!("runs/{name}"), "dataset": name});
        if case.has(TruthFile) {
            let records = split.rows.iter().map(|row| row_record(case, row)).collect();
            entry["truth"] = write(format!("{name}_truth"), records).into();
        }
        entry
    }
}

fn config(case: &Case) -> Value {
    let mut config = json!({
        "baseline": "old",
        "primary_metric": "accuracy",
        "columns": {"id": "id"},
        "ignore_columns": ["patient"],
        "report": {"formats": [], "images": []},
    });
    config["metrics"] = match case.has(ThreeClasses) {
        true => json!(["accuracy", "f1_macro", "quadratic_kappa", "top_2_accuracy"]),
        false => json!(["accuracy", "f1", "recall_at_fpr_0.3", "selection_rate"]),
    };
    for feature in &case.features {
        match feature {
            Groups => config["columns"]["group"] = json!("patient"),
            Weights => config["columns"]["weight"] = json!("w"),
            Seeds => config["columns"]["seed"] = json!("seed"),
            Slices => config["slices"] = json!(["site"]),
            Tuning => config["tune_threshold"] = json!({"split": "validation", "goal": "max_f1"}),
            Costs => config["costs"] = json!({"false_positive": 4, "false_negative": "amount"}),
            Tracking => config["track"] = json!(["ms"]),
            DropMissing => config["missing_rows"] = json!("drop"),
            WrongMissing => config["missing_rows"] = json!("wrong"),
            Folds => config["columns"]["fold"] = json!("fold"),
            ThreeClasses | TruthFile | Archive => {}
        }
    }
    if case.has(DropMissing) || case.has(WrongMissing) {
        config["max_missing"] = json!(0.3);
    }
    config
}

fn row_record(case: &Case, row: &Row) -> Record {
    let mut record = json!({
        "id": row.id,
        "y_true": row.truth,
        "patient": row.patient,
        "w": row.weight,
        "site": row.site,
        "amount": row.amount,
    });
    if case.has(Folds) {
        record["fold"] = row.fold.into();
    }
    record.as_object().unwrap().clone()
}

fn answer_record(case: &Case, answer: &Answer) -> Record {
    let mut record = if case.has(TruthFile) { Record::new() } else { row_record(case, &answer.row) };
    record.insert("id".into(), answer.row.id.into());
    if let Some(label) = &answer.label {
        record.insert("y_pred".into(), label.clone().into());
    }
    for (class, &probability) in answer.probabilities.iter().enumerate() {
        record.insert(format!("prob_{class}"), probability.into());
    }
    if case.has(Seeds) {
        record.insert("seed".into(), answer.seed.into());
    }
    record.insert("ms".into(), answer.ms.into());
    record
}

fn csv(records: &[Record]) -> String {
    let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let header = records[0].keys().cloned().collect::<Vec<_>>().join(",") + "\n";
    let lines = records.iter().map(|record| record.values().map(cell).collect::<Vec<_>>().join(",") + "\n");
    header + &lines.collect::<String>()
}

fn json_lines(records: Vec<Record>) -> String {
    records.into_iter().map(|record| Value::Object(record).to_string() + "\n").collect()
}

#[track_caller]
pub fn results(case: &Case) -> Value {
    Project::default().results(case)
}
