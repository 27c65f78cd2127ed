//! Files that change while a build is under way. The progress hook changes them at a known point.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::evaluation::{Hooks, evaluate};
use crate::config::{self, Overrides};
use crate::results::Code;

fn table(rows: usize, skill: usize) -> String {
    let line = |row: usize| format!("{},{}\n", row % 2, (row * 37 % 50 + row % 2 * skill) as f64 / 100.0);
    "y_true,y_score\n".to_owned() + &(0..rows).map(line).collect::<String>()
}

#[test]
fn a_file_that_changes_at_any_point_is_refused_by_name() {
    // Three models take three steps to read and three to measure.
    for step in 0..6 {
        let folder = tempfile::tempdir().unwrap();
        for (name, skill) in [("leader", 40), ("middle", 20), ("poor", 5)] {
            fs::write(folder.path().join(format!("{name}.csv")), table(200, skill)).unwrap();
        }
        let config = folder.path().join("clfreport.yaml");
        fs::write(&config, "experiments: [.]\nprimary_metric: roc_auc\n").unwrap();
        let steps = AtomicUsize::new(0);
        let progress = |_, _| {
            if steps.fetch_add(1, Ordering::SeqCst) == step {
                fs::write(folder.path().join("leader.csv"), table(100, 0)).unwrap();
            }
        };
        let plan = config::load(&[config], &Overrides::default()).unwrap();
        let results = evaluate(&plan, &Hooks { earlier: None, keep: None, progress: &progress }).unwrap();

        let refusal = &results.findings[0];
        assert_eq!((refusal.code, refusal.model.as_deref()), (Code::FileRefused, Some("leader")), "step {step}");
        assert!(
            refusal.message.fact().starts_with("leader.csv: the file changed during the build"),
            "{}",
            refusal.message
        );
        let ranked: Vec<_> = results.datasets[0].models.iter().map(|model| (&*model.name, model.rank)).collect();
        assert_eq!(ranked, [("middle", Some(1)), ("poor", Some(2))]);
    }
}
