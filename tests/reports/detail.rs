//! `report.detail`, and what the models beyond the best ten get without it.

use crate::common::Scratch;
use crate::project;

fn sweep(report: &str) -> Scratch {
    let names: Vec<String> = (0..14).map(|run| format!("run_{run}")).collect();
    let models: Vec<(&str, u32)> = names.iter().map(String::as_str).zip((4..).step_by(3)).collect();
    let scratch = project(&models, &format!("report: {{images: [svg], {report}}}\n"));
    scratch.run(&["build"]).exits(0);
    scratch
}

fn described_in_full(scratch: &Scratch) -> usize {
    scratch.read("report/report.md").matches("**Every metric**").count()
}

#[test]
fn named_models_join_the_best_ten_and_all_describes_every_one() {
    let plain = sweep("");
    assert_eq!(described_in_full(&plain), 10);
    assert!(plain.read("report/report.md").contains("### 4 more models, in brief"));
    assert!(!plain.path("report/plots/runs-confusion-run_13.svg").exists());

    let named = sweep("detail: [run_13, run_1]");
    assert_eq!(described_in_full(&named), 11);
    assert!(named.path("report/plots/runs-confusion-run_13.svg").exists());
    assert!(named.read("report/plots/runs-metrics.svg").contains("run_13"));

    let all = sweep("detail: all");
    assert_eq!(described_in_full(&all), 14);
    assert!(all.path("report/plots/runs-confusion-run_12.svg").exists());
    assert!(!all.read("report/plots/runs-metrics.svg").contains("run_13"));
}

#[test]
fn a_name_that_no_model_has_is_pointed_out() {
    let page = sweep("detail: [run_31, run_13]").read_prose("report/index.html");
    assert!(page.contains("<code>report.detail</code> names \"run_31\", but no model is called that."));
}

#[test]
fn past_twenty_datasets_pngs_are_drawn_only_when_the_config_asks_for_them() {
    let built = |datasets: usize, report: &str| {
        let scratch = Scratch::new();
        for dataset in 0..datasets {
            scratch.write(format!("runs/set_{dataset}/a.csv"), "y_true,y_pred\n0,0\n1,1\n1,0\n0,0\n");
        }
        let entry = "experiments: [{path: runs, files: '{dataset}/{model}.csv'}]";
        scratch.write("clfreport.yaml", format!("{entry}\n{report}"));
        scratch.run(&["build"]).exits(0);
        let has_png = scratch.read("report/SHA256SUMS").contains(".png");
        let says_so = scratch.read("report/index.html").contains("charts are saved only as SVG");
        (has_png, says_so)
    };
    assert_eq!(built(20, ""), (true, false));
    assert_eq!(built(21, ""), (false, true));
    assert_eq!(built(21, "report: {images: [svg, png]}"), (true, false));
}
