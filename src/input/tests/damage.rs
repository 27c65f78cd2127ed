//! Whatever a file holds, it either is refused with its name or gives predictions that satisfy their invariants.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::open;
use crate::config::{Reading, TruthFile};
use crate::data::{Numbers, Predictions, ScoreKind, ScoreLayout, Task, class_order};

const NAMES: &str = "y_true label target y_pred prediction y_score prob logits confidence id index fold  prob_0 \
    prob_1 prob_a prob_b pred_a pred_b true_a true_b a b 0 1 p0 p1 lr_pred lr_prob dt_pred a_predictions \
    a_probability P(a=1) é_";
const CELLS: &str = "0 1 0 1 0 1 2 a b a b  0.5 0.25 0.75 -3 1.0 True no NA [] [1] [a;b] [0;1] [1;0] [.5;.5] \
    [.2;.3;.5] a|b [ \" (' 5% tensor(1) [[1.]] 1e999 é";

fn check(name: &str, bytes: &[u8], reading: Reading) {
    match open(name, bytes, reading).1 {
        Ok(loaded) => check_promises(&loaded.predictions),
        Err(error) => assert!([name, "truth.csv"].iter().any(|file| error.to_string().starts_with(file)), "{error}"),
    }
}

fn check_promises(read: &Predictions) {
    let (rows, classes) = (read.truth.len(), read.outputs.classes.len());
    assert!(rows > 0 && (read.outputs.predicted.is_some() || read.outputs.scores.is_some()));
    assert!(
        read.outputs.classes.is_sorted_by(|left, right| class_order(left, right).is_lt()),
        "{:?}",
        read.outputs.classes
    );
    assert!(read.outputs.task != Task::Binary || classes - read.outputs.unknown_classes.len() == 2);
    let codes = if read.outputs.task == Task::Multilabel { read.outputs.label_sets.len() } else { classes };
    for labels in read.outputs.predicted.iter().chain([&read.truth]) {
        assert!(labels.len() == rows && labels.iter().all(|&code| (code as usize) < codes));
    }
    let Some(scores) = &read.outputs.scores else { return };
    let columns: Vec<&Numbers> = match &scores.layout {
        ScoreLayout::Single { class, values } => {
            assert!(read.outputs.task == Task::Binary && !read.outputs.unknown_classes.contains(class));
            vec![values]
        }
        ScoreLayout::Confidence(values) => {
            assert!(read.outputs.predicted.is_some());
            vec![values]
        }
        ScoreLayout::PerClass(columns) => {
            let in_row = |&code: &u32| read.outputs.vocabulary().members[code as usize].to_vec();
            assert!(
                columns.len() == classes
                    && read.truth.iter().flat_map(in_row).all(|class| columns[class as usize].is_some())
            );
            columns.iter().flatten().collect()
        }
    };
    let fits =
        |value: &f64| value.is_finite() && (scores.kind != ScoreKind::Probability || (0.0..=1.0).contains(value));
    assert!(columns.iter().all(|column| column.doubles().len() == rows && column.doubles().iter().all(fits)));
}

/// Each column draws from a few cells, so that many tables make sense.
fn table() -> impl Strategy<Value = String> {
    let words = |words: &'static str| select(words.split(' ').collect::<Vec<_>>());
    let column = (words(NAMES), prop::collection::vec(words(CELLS), 1..3));
    (prop::collection::vec(column, 1..6), any::<u64>()).prop_map(|(columns, bits)| {
        let line = |row: usize| {
            let cells = columns.iter().enumerate().map(|(at, (name, cells))| match row {
                0 => *name,
                _ => cells[(bits >> (row * 6 + at)) as usize % 2 % cells.len()],
            });
            cells.collect::<Vec<_>>().join(",") + "\n"
        };
        (0..5).map(line).collect()
    })
}

fn reading() -> impl Strategy<Value = Reading> {
    let task = select(&[None, None, Some(Task::Binary), Some(Task::Multiclass), Some(Task::Multilabel)][..]);
    let classes = select(&["", "", "", "a b", "1 0", "b 2 a", "true"][..]);
    (task, classes, select(&[None, None, Some(("a", "b")), Some(("1", "a"))][..])).prop_map(
        |(task, classes, rename)| Reading {
            task,
            classes: (!classes.is_empty()).then(|| classes.split(' ').map(String::from).collect()),
            rename: rename.into_iter().map(|(from, to)| (from.to_owned(), to.to_owned())).collect(),
            ..Reading::default()
        },
    )
}

fn fixtures() -> Vec<std::path::PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/inputs/fixtures/same");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

proptest! {
    #![proptest_config(crate::property_tests::seeded(0))]

    #[test]
    fn any_names_over_any_cells(table in table(), reading in reading(), with_truth: bool) {
        let lines = table.lines().zip(["y_true", "a", "b", "a", "b"]);
        let table = if with_truth { lines.map(|(line, truth)| format!("{truth},{line}\n")).collect() } else { table };
        check("m.csv", table.as_bytes(), reading);
    }

    #[test]
    fn any_table_beside_any_truth_file(table in table(), truth in table(), reading in reading()) {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, truth).unwrap();
        let truth = Some(TruthFile { path: file.path().into(), shown: "truth.csv".into(), ..TruthFile::default() });
        check("m.csv", table.as_bytes(), Reading { truth, ..reading });
    }

    #[test]
    fn any_punctuation(text in "(y_true|y_pred|probs|array\\(|np.a\\(|[\\[\\](){}01.,;\t|\"'\\\\ \r\né%])*", header: bool) {
        check("m.txt", format!("{}{text}", if header { "y_true\tprediction\n1\t" } else { "" }).as_bytes(), Reading::default());
    }

    #[test]
    fn any_format_with_bytes_changed(path in select(fixtures()), changes in prop::collection::vec(any::<(Index, u8)>(), 1..4)) {
        let mut bytes = std::fs::read(&path).unwrap();
        for (at, byte) in changes {
            *at.get_mut(&mut bytes) = byte;
        }
        check(path.file_name().unwrap().to_str().unwrap(), &bytes, Reading::default());
    }
}
