//! No accident turns a failed gate into exit status 0, and no harmless change fails a gate that passed.

use std::fs;

use serde_json::json;

use crate::chance::Chance;
use crate::common::{Run, Scratch};
use crate::project::Format;
use crate::regression::{BAD_SITE, Files, Reference, Row, Setup, Task};

/// Each would hide the damage from a tool that measured only what it was given.
#[derive(Debug, Clone, Copy)]
enum Accident {
    BadRowsLost,
    BadRowsLostEverywhere,
    BadRowsUnanswered,
    BadRowsRelabelled,
    BadRowsWeighNothing,
    ClassLost,
    LabelColumnLost,
    BadSeedsLost,
    GoodRowsRepeated,
    TrainingRowsPooled,
    SitesUnknown,
    SitesShuffled,
    FileLost,
    FileHalfWritten,
    FileRenamed,
    ReferenceLost,
    ReferenceIsALink,
    BuiltWithoutGates,
    BuiltWithOtherGates,
    BuiltTwice,
}

use Accident::*;

const ACCIDENTS: [Accident; 20] = [
    BadRowsLost,
    BadRowsLostEverywhere,
    BadRowsUnanswered,
    BadRowsRelabelled,
    BadRowsWeighNothing,
    ClassLost,
    LabelColumnLost,
    BadSeedsLost,
    GoodRowsRepeated,
    TrainingRowsPooled,
    SitesUnknown,
    SitesShuffled,
    FileLost,
    FileHalfWritten,
    FileRenamed,
    ReferenceLost,
    ReferenceIsALink,
    BuiltWithoutGates,
    BuiltWithOtherGates,
    BuiltTwice,
];

impl Accident {
    /// A change to all of today's files can be seen only by a build that has an earlier run.
    fn can_happen(self, setup: &Setup) -> bool {
        let has_earlier_run = setup.reference != Reference::Baseline;
        let can_be_seen = has_earlier_run || !setup.has_truth_file;
        match self {
            BadRowsLostEverywhere => has_earlier_run,
            // A baseline is the only witness that the model was ever there, and only if the gate names it.
            FileLost => has_earlier_run || setup.gate.get("models").is_some(),
            BadRowsRelabelled | SitesShuffled => can_be_seen,
            BadRowsWeighNothing => setup.has_weights && can_be_seen,
            LabelColumnLost => setup.task == Task::Multilabel,
            BadSeedsLost => setup.seeds > 1,
            ReferenceIsALink => setup.reference == Reference::Folder && cfg!(unix),
            BuiltWithoutGates | BuiltWithOtherGates | BuiltTwice => setup.reference == Reference::Archive,
            _ => true,
        }
    }

    fn change_rows(self, setup: &Setup, files: &mut Files, chance: &mut Chance) {
        let is_bad = |row: &Row| row.site == BAD_SITE;
        let mut change_facts =
            |change: &dyn Fn(&mut Row)| files.truth.iter_mut().chain(&mut files.new).for_each(change);
        match self {
            BadRowsRelabelled => {
                change_facts(&|row| row.truth = if is_bad(row) { setup.opposite(row.truth) } else { row.truth })
            }
            BadRowsWeighNothing => change_facts(&|row| row.weight = if is_bad(row) { 0.0 } else { row.weight }),
            SitesUnknown => change_facts(&|row| row.site = "unknown"),
            SitesShuffled => change_facts(&|row| row.site = ["north", "east", "south", "west"][row.id / 4 % 4]),
            BadRowsLost => {
                let first_lost = chance.pick(&[0, 0, 200, 400]);
                files.new.retain(|row| !is_bad(row) || row.id < first_lost);
            }
            BadRowsLostEverywhere => {
                [&mut files.truth, &mut files.old, &mut files.new]
                    .into_iter()
                    .for_each(|rows| rows.retain(|row| !is_bad(row)));
            }
            BadRowsUnanswered => files.new.iter_mut().filter(|row| is_bad(row)).for_each(|row| row.predicted = None),
            ClassLost => files.new.retain(|row| row.truth != 1),
            LabelColumnLost => files.lost_columns = chance.pick(&[vec!["pred_fox"], vec!["pred_fox", "true_fox"]]),
            BadSeedsLost => files.new.retain(|row| row.seed == 0),
            GoodRowsRepeated => {
                let good: Vec<Row> = files.new.iter().filter(|row| !is_bad(row)).cloned().collect();
                (0..8).for_each(|_| files.new.extend(good.clone()));
            }
            TrainingRowsPooled => {
                for first_id in (1..8).map(|part| part * 1000) {
                    let Files { truth, old, new, .. } = setup.healthy(first_id, chance);
                    for (rows, more) in [(&mut files.truth, truth), (&mut files.old, old), (&mut files.new, new)] {
                        rows.extend(more.into_iter().map(|row| Row { split: "train", ..row }));
                    }
                }
            }
            _ => {}
        }
    }

    fn change_project(self, setup: &Setup, scratch: &Scratch) {
        let rename = |to: &str| fs::rename(scratch.path("runs/new.csv"), scratch.path(to)).unwrap();
        let build_with = |gates| {
            let mut config = scratch.json("clfreport.yaml");
            config["gates"] = gates;
            scratch.write("other.yaml", config.to_string()).run(&["build", "other.yaml"]).exits(0);
        };
        match self {
            FileLost => rename("new.csv"),
            FileHalfWritten => rename("runs/new.csv.part"),
            FileRenamed => rename("runs/newer.csv"),
            ReferenceLost => match setup.reference {
                Reference::Baseline => fs::remove_file(scratch.path("runs/old.csv")).unwrap(),
                Reference::Folder => fs::remove_file(scratch.path("earlier/runs/new.csv")).unwrap(),
                Reference::Archive => fs::remove_dir_all(scratch.path("archive/snapshots/2026-01-01T000000Z")).unwrap(),
            },
            #[cfg(unix)]
            ReferenceIsALink => {
                fs::remove_file(scratch.path("earlier/runs/new.csv")).unwrap();
                std::os::unix::fs::symlink(scratch.path("runs/new.csv"), scratch.path("earlier/runs/new.csv")).unwrap();
            }
            BuiltWithoutGates => build_with(json!([])),
            BuiltWithOtherGates => {
                build_with(json!([{"metric": setup.gate["metric"], "max_drop": 0.02, "models": ["old"]}]))
            }
            BuiltTwice => _ = scratch.run(&["build"]),
            _ => {}
        }
    }
}

/// `COMBINATIONS=50 cargo test --test combinations` searches further.
fn rounds() -> u64 {
    std::env::var("COMBINATIONS").map_or(2, |number| number.parse().unwrap())
}

fn printed(run: &Run) -> String {
    format!("exit status {}\n{}\n{}", run.status, run.stdout, run.stderr)
}

#[test]
fn no_accident_lets_a_failed_gate_pass() {
    let mut passed = Vec::new();
    for (number, accident) in (0..rounds() * 20).zip(ACCIDENTS.into_iter().cycle()) {
        let chance = &mut Chance::new(number);
        let setup = std::iter::repeat_with(|| Setup::draw(chance)).find(|setup| accident.can_happen(setup)).unwrap();
        println!("case {number}: {accident:?} in {setup:?}");
        let healthy = setup.healthy(0, chance);
        let mut today = setup.damaged(&healthy);
        setup.build(&today, &setup.project(&healthy)).exits(1);

        let scratch = setup.project(&healthy);
        accident.change_rows(&setup, &mut today, chance);
        setup.write(&today, &scratch, "");
        accident.change_project(&setup, &scratch);
        let run = scratch.run(&["build"]);
        if !(1..=3).contains(&run.status) {
            passed.push(format!("case {number}: {accident:?} in {setup:?}\n{}", printed(&run)));
        }
    }
    assert!(passed.is_empty(), "{}", passed.join("\n"));
}

#[test]
fn no_harmless_change_fails_a_gate_that_passed() {
    for number in 0..rounds() * 6 {
        let chance = &mut Chance::new(1 << 32 | number);
        let setup = Setup::draw(chance);
        println!("case {number}: {setup:?}");
        let mut today = setup.healthy(0, chance);
        let scratch = setup.project(&today);
        setup.build(&today, &scratch).exits(0);

        // A test set may grow if the config says how to compare it, or if there is nothing to compare it with.
        if chance.one_in(2) && (setup.missing_rows.is_some() || setup.reference == Reference::Baseline) {
            let Files { truth, old, new, .. } = setup.healthy(1000, chance);
            let site = chance.pick(&[None, Some("centre")]);
            for (rows, more) in [(&mut today.truth, truth), (&mut today.old, old), (&mut today.new, new)] {
                rows.extend(more.into_iter().map(|row| Row { site: site.unwrap_or(row.site), ..row }));
            }
        }
        [&mut today.truth, &mut today.old, &mut today.new].into_iter().for_each(|rows| chance.shuffle(rows));
        today.format = chance.pick(&[Format::Csv, Format::JsonLines]);
        setup.build(&today, &scratch).exits(0);
    }
}
