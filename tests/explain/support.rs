//! Synthetic rows, and builds of them.

use serde_json::Value;

use crate::common::{Scratch, model};

/// A number from 0 to 1 that depends on these alone, and looks random (SplitMix64).
pub fn draw(row: usize, stream: u64) -> f64 {
    let mut state = (row as u64 + (stream << 32) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    state = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    state = (state ^ state >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    (state ^ state >> 31) as f64 / u64::MAX as f64
}

pub fn one_of(count: usize, row: usize, stream: u64) -> usize {
    (draw(row, stream) * count as f64) as usize
}

pub const COLUMNS: &str = "text,region,plan,age,day";

pub struct Row {
    pub id: usize,
    pub truth: usize,
    pub text: String,
    pub region: &'static str,
    pub plan: &'static str,
    pub age: usize,
    pub day: String,
}

impl Row {
    pub fn new(id: usize) -> Self {
        let mut words: Vec<String> =
            (0..3 + one_of(9, id, 1)).map(|at| format!("word{}", one_of(100, id, 50 + at as u64))).collect();
        words.extend((draw(id, 2) < 0.05).then(|| "Untitled".into()));
        Self {
            id,
            truth: one_of(2, id, 3),
            text: words.join(" "),
            region: ["n", "s", "e", "w"][one_of(4, id, 4)],
            plan: ["free", "paid", "team"][one_of(3, id, 5)],
            age: 18 + one_of(62, id, 6),
            day: format!("2026-{:02}-{:02}", 1 + one_of(12, id, 7), 1 + one_of(28, id, 8)),
        }
    }

    pub fn is_untitled(&self) -> bool {
        self.text.contains("Untitled")
    }

    /// Wrong with this chance. Models share their luck, so a greater chance only breaks rows.
    pub fn label(&self, chance: f64) -> usize {
        self.truth ^ usize::from(draw(self.id, 9) < chance)
    }

    /// In the order of `COLUMNS`.
    pub fn cells(&self) -> String {
        format!("{},{},{},{},{}", self.text, self.region, self.plan, self.age, self.day)
    }
}

pub fn table(header: &str, ids: impl IntoIterator<Item = usize>, line: impl Fn(&Row) -> String) -> String {
    ids.into_iter().fold(format!("{header}\n"), |text, id| text + &line(&Row::new(id)) + "\n")
}

/// A model with all the columns, which gets each row wrong with the given chance.
pub fn predictions(ids: impl IntoIterator<Item = usize>, chance: impl Fn(&Row) -> f64) -> String {
    let line = |row: &Row| format!("{},{},{},{}", row.id, row.truth, row.label(chance(row)), row.cells());
    table(&format!("id,y_true,y_pred,{COLUMNS}"), ids, line)
}

/// A high chance of error where something holds, and 10% elsewhere.
pub fn high_if(holds: bool) -> f64 {
    if holds { 0.7 } else { 0.1 }
}

pub struct Built {
    pub folder: Scratch,
    pub results: Value,
}

/// Builds the folder `runs` into `report`, with these further lines of config.
#[track_caller]
pub fn build(files: &[(&str, String)], config: &str) -> Built {
    let folder = Scratch::new();
    files.iter().for_each(|(path, text)| _ = folder.write(path, text));
    folder.write("clfreport.yaml", format!("experiments: [runs]\noutput: report\nreport: {{images: []}}\n{config}\n"));
    folder.run(&["build"]).exits(0);
    Built { results: folder.json("report/metrics.json"), folder }
}

impl Built {
    pub fn spots(&self, name: &str) -> Vec<String> {
        in_words(model(&self.results, name))
    }

    #[track_caller]
    pub fn comparison(&self, name: &str, kind: &str) -> &Value {
        model(&self.results, name)["comparisons"].as_array().unwrap().iter().find(|it| it["kind"] == kind).unwrap()
    }

    pub fn file(&self, name: &str) -> String {
        self.folder.read_prose(&format!("report/{name}"))
    }

    pub fn findings(&self, code: &str) -> Vec<&Value> {
        self.results["findings"].as_array().unwrap().iter().filter(|it| it["code"] == code).collect()
    }
}

/// The weak spots of a model or comparison, each as "region = w & age < 30".
pub fn in_words(holder: &Value) -> Vec<String> {
    let condition = |it: &Value| format!("{} {} {}", it["column"], it["op"], it["value"]).replace('"', "");
    let spot = |it: &Value| it["conditions"].as_array().unwrap().iter().map(condition).collect::<Vec<_>>().join(" & ");
    holder["weak_spots"].as_array().into_iter().flatten().map(spot).collect()
}

pub const NONE: [&str; 0] = [];
