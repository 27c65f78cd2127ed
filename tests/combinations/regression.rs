//! A random gated project, in which the model `new` is either as good as before or clearly worse.

use serde_json::{Map, Value, json};

use crate::chance::Chance;
use crate::common::{Run, Scratch};
use crate::project::{Format, Record};

const ROWS: usize = 480;
const SITES: [&str; 4] = ["north", "east", "south", "west"];
/// A worse model is wrong on the rows of this site.
pub const BAD_SITE: &str = SITES[3];
pub const LABELS: [&str; 3] = ["cat", "dog", "fox"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Task {
    Binary,
    Multiclass,
    Multilabel,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reference {
    Baseline,
    Folder,
    Archive,
}

#[derive(Debug, Clone)]
pub struct Setup {
    pub task: Task,
    pub reference: Reference,
    pub gate: Value,
    pub missing_rows: Option<&'static str>,
    pub has_weights: bool,
    pub has_groups: bool,
    pub has_truth_file: bool,
    pub seeds: usize,
}

/// One training's answer to one row. In a multilabel task, a label's bits are its flags.
#[derive(Clone)]
pub struct Row {
    pub id: usize,
    pub seed: usize,
    pub truth: usize,
    pub predicted: Option<usize>,
    pub site: &'static str,
    pub weight: f64,
    pub split: &'static str,
}

/// The files of one run.
#[derive(Clone)]
pub struct Files {
    pub truth: Vec<Row>,
    pub old: Vec<Row>,
    pub new: Vec<Row>,
    pub format: Format,
    /// Columns that the file of `new` lacks.
    pub lost_columns: Vec<&'static str>,
}

impl Setup {
    pub fn draw(chance: &mut Chance) -> Self {
        let task = chance.pick(&[Task::Binary, Task::Binary, Task::Multiclass, Task::Multilabel]);
        let reference = chance.pick(&[Reference::Baseline, Reference::Folder, Reference::Archive]);
        let metric = chance.pick(match task {
            Task::Binary => &["accuracy", "f1", "recall", "precision", "npv", "mcc", "roc_auc"][..],
            Task::Multiclass => &["accuracy", "f1_macro", "balanced_accuracy", "cohen_kappa"],
            Task::Multilabel => &["f1_macro", "f1_micro"],
        });
        let mut limits = vec![
            json!({"min": 0.9}),
            json!({"max_drop": 0.02}),
            json!({"max_drop": 0.02, "significant_only": true}),
            json!({"min": 0.8, "slice": "site"}),
            json!({"max_drop": 0.05, "slice": "site"}),
            json!({"max_gap": 0.3, "slice": "site"}),
        ];
        limits.extend((reference == Reference::Archive).then(|| json!({"max_drift": 0.02})));
        let mut gate = chance.pick(&limits);
        gate["metric"] = metric.into();
        if chance.one_in(2) {
            gate["models"] = json!(["new"]);
        }
        let missing_rows = chance.pick(&[None, Some("drop"), Some("wrong")]);
        let [has_weights, has_groups, has_truth_file] = [(); 3].map(|()| chance.one_in(3));
        let seeds = chance.pick(&[1, 1, 3]);
        Self { task, reference, gate, missing_rows, has_weights, has_groups, has_truth_file, seeds }
    }

    fn labels(&self) -> usize {
        match self.task {
            Task::Binary => 2,
            Task::Multiclass => 3,
            Task::Multilabel => 8,
        }
    }

    pub fn opposite(&self, label: usize) -> usize {
        if self.task == Task::Multilabel { label ^ 7 } else { (label + 1) % self.labels() }
    }

    /// Two models that make the same few errors, on the rows from `first_id` on.
    pub fn healthy(&self, first_id: usize, chance: &mut Chance) -> Files {
        let (mut truth, mut answers) = (Vec::new(), Vec::new());
        for id in first_id..first_id + ROWS {
            let (label, weight) = (chance.below(self.labels()), 1.0 + chance.below(3) as f64);
            let predicted = Some(if id % 97 == 0 { self.opposite(label) } else { label });
            let row = Row { id, seed: 0, truth: label, predicted, site: SITES[id % 4], weight, split: "test" };
            answers.extend((0..self.seeds).map(|seed| Row { seed, ..row.clone() }));
            truth.push(row);
        }
        Files { truth, old: answers.clone(), new: answers, format: Format::Csv, lost_columns: Vec::new() }
    }

    /// The first seed stays good, so that losing the others hides the damage.
    pub fn damaged(&self, healthy: &Files) -> Files {
        let mut files = healthy.clone();
        for row in files.new.iter_mut().filter(|row| row.site == BAD_SITE && (self.seeds == 1 || row.seed > 0)) {
            row.predicted = Some(self.opposite(row.truth));
        }
        files
    }

    /// A project in which `earlier` is the reference, and today's files are still to be written.
    pub fn project(&self, earlier: &Files) -> Scratch {
        let scratch = Scratch::new();
        match self.reference {
            Reference::Baseline => {}
            Reference::Folder => self.write(earlier, &scratch, "earlier/"),
            Reference::Archive => _ = self.build(earlier, &scratch).exits(0),
        }
        scratch
    }

    pub fn build(&self, today: &Files, scratch: &Scratch) -> Run {
        self.write(today, scratch, "");
        scratch.run(&["build"])
    }

    pub fn write(&self, files: &Files, scratch: &Scratch, folder: &str) {
        _ = std::fs::remove_dir_all(scratch.path(format!("{folder}runs")));
        for (model, rows, lost) in [("old", &files.old, &[][..]), ("new", &files.new, &files.lost_columns)] {
            let mut records: Vec<Record> = rows.iter().map(|row| self.answer(row)).collect();
            records.iter_mut().for_each(|record| record.retain(|column, _| !lost.contains(&column.as_str())));
            let (file, text) = files.format.file(&format!("{folder}runs/{model}"), records);
            scratch.write(file, text);
        }
        let mut config = self.config(folder.is_empty());
        if self.has_truth_file {
            let (file, text) = files.format.file("labels", files.truth.iter().map(|row| self.facts(row)).collect());
            scratch.write(format!("{folder}{file}"), text);
            config["truth"] = file.into();
        }
        scratch.write(format!("{folder}clfreport.yaml"), format!("{config:#}"));
    }

    pub fn config(&self, is_todays: bool) -> Value {
        let mut config = json!({
            "experiments": ["runs"],
            "columns": {"id": "id"},
            "slices": ["site"],
            "gates": [self.gate],
            "report": {"formats": [], "images": []},
        });
        match self.reference {
            Reference::Baseline => config["baseline"] = "old".into(),
            Reference::Folder if is_todays => config["against"] = "earlier".into(),
            Reference::Folder => {}
            Reference::Archive => [config["against"], config["archive"]] = ["archive".into(), "archive".into()],
        }
        let columns =
            [("weight", "w", self.has_weights), ("group", "ward", self.has_groups), ("seed", "seed", self.seeds > 1)];
        for (role, column, _) in columns.into_iter().filter(|&(.., is_on)| is_on) {
            config["columns"][role] = column.into();
        }
        if let Some(policy) = self.missing_rows {
            config["missing_rows"] = policy.into();
        }
        if self.task == Task::Multilabel {
            config["task"] = "multilabel".into();
        }
        config
    }

    fn facts(&self, row: &Row) -> Record {
        let facts = json!({"id": row.id, "site": row.site, "w": row.weight, "ward": row.id / 6, "split": row.split});
        let mut record: Record = Map::clone(facts.as_object().unwrap());
        record.extend(self.label_cells("true", Some(row.truth)));
        record
    }

    fn answer(&self, row: &Row) -> Record {
        let mut record =
            if self.has_truth_file { Map::from_iter([("id".into(), row.id.into())]) } else { self.facts(row) };
        record.extend(self.label_cells("pred", row.predicted));
        if self.task == Task::Binary {
            let sureness = 0.1 + (row.id % 7) as f64 / 20.0;
            let score = row.predicted.map(|label| if label == 1 { 0.5 + sureness } else { 0.5 - sureness });
            record.insert("y_score".into(), score.map_or("".into(), Value::from));
        }
        record.extend((self.seeds > 1).then(|| ("seed".into(), row.seed.into())));
        record
    }

    fn label_cells(&self, role: &str, label: Option<usize>) -> Vec<(String, Value)> {
        let cell = |value: Option<usize>| value.map_or("Error 429".into(), Value::from);
        if self.task != Task::Multilabel {
            return vec![(format!("y_{role}"), cell(label))];
        }
        let flag = |(bit, name): (usize, &&str)| (format!("{role}_{name}"), cell(label.map(|label| label >> bit & 1)));
        LABELS.iter().enumerate().map(flag).collect()
    }
}
