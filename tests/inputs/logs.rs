//! The logs of Inspect and lm-evaluation-harness. The fixtures are real runs of Inspect 0.3.298 and lm-eval 0.4.13, of
//! their mock models on synthetic questions, and the accuracies are those that the tools printed.

use serde_json::{Value, json};

use crate::common::repository;
use crate::support::{Project, fixture, project};

fn logs(folder: &str, config: &str) -> Project {
    let folder = repository("tests/inputs/fixtures/logs").join(folder);
    project(&format!("experiments: [{}]\n{config}", json!(folder)))
}

#[test]
fn inspects_archives_give_inspects_accuracy() {
    let wanted = ["colours: mockllm/model 0.50", "yn: mockllm/model/includes 0.75", "yn: mockllm/model/match 0.50"];
    let built = logs("inspect", "slices: [metadata.topic]").build();
    assert_eq!(built.accuracies(), wanted);
    // The choice C is wrong, and only the reply with no choice is invalid.
    assert_eq!(built.has("invalid_rate", 0.25).model()["slices"].as_array().unwrap().len(), 2);
}

#[test]
fn extract_grades_a_logs_replies_anew() {
    let built = logs("inspect", r"free_text: {extract: '(?i)\b(yes|no|A)\b'}").build();
    assert_eq!(built.accuracies(), ["colours: mockllm/model 0.25", "yn: mockllm/model 0.75"]);
}

fn edited(config: &str, edit: impl Fn(&mut Value)) -> Project {
    let mut log: Value = serde_json::from_slice(&fixture("logs/epochs.json")).unwrap();
    edit(&mut log);
    project(config).with("runs/m.json", log.to_string())
}

#[test]
fn epochs_are_seeds() {
    let built = edited("", |_| {}).build();
    let model = built.has("accuracy", 0.5).model();
    assert_eq!((&model["rows"], model["seeds"].as_array().unwrap().len()), (&json!(4), 2));
}

#[test]
fn a_run_that_failed_is_refused_and_a_sample_that_failed_is_invalid() {
    edited("", |log| log["status"] = json!("error")).is_refused(&["did not finish"]);
    let built = edited("where: {epoch: 1}", |log| log["samples"][0]["scores"] = json!(null)).build();
    built.has("accuracy", 0.25).ignores(4).warns("invalid_answers", "1 sample");
}

#[test]
fn lm_evals_samples_give_its_accuracy() {
    let wanted = ["gen: dummy/loose 0.33", "gen: dummy/strict 0.00", "mc: dummy 0.22", "var: dummy 0.44"];
    assert_eq!(logs("lm_eval", "").build().accuracies(), wanted);
    let one_filter = logs("lm_eval/dummy/samples_gen*", "where: {filter: loose}").build();
    assert_eq!(one_filter.accuracies(), ["gen: dummy 0.33"]);
    assert!(
        logs("lm_eval/dummy/samples_mc*", "").build().has_classes(&["lol", "no", "yes"]).value("log_loss").is_some()
    );
}

#[test]
fn a_target_is_read_as_the_logs_verdicts_bear_out() {
    // The choices are the texts 1 and 0, so the target 1 is the first of them.
    let sample = |id: usize, target: &str, acc: f64| {
        let arguments = json!({"gen_args_0": {"arg_1": " 1"}, "gen_args_1": {"arg_1": " 0"}});
        let responses = json!([["-0.1", "True"], ["-2.0", "False"]]);
        format!(
            "{}\n",
            json!({"doc_id": id, "target": target, "arguments": arguments, "filtered_resps": responses, "acc": acc})
        )
    };
    let log = |last: f64| {
        project("").with("runs/m.jsonl", sample(0, "1", 1.0) + &sample(1, "1", 1.0) + &sample(2, "0", last))
    };
    log(0.0).build().has("accuracy", 2.0 / 3.0).has("recall", 1.0);
    log(1.0).is_refused(&["the `target` and `acc` values"]);
}

/// The name and the text of an Inspect log. Each row is a target, a reply, and whether that was graded right.
fn inspect_log(model: &str, second: u32, arguments: Value, rows: &[(&str, &str, bool)]) -> (String, Value) {
    let sample = |(id, (target, reply, is_right)): (usize, &(&str, &str, bool))| {
        json!({"id": id, "epoch": 1, "input": format!("{id} {}", arguments["lang"]), "target": target,
               "scores": {"match": {"value": if *is_right { "C" } else { "I" }, "answer": reply}}})
    };
    let samples: Vec<Value> = rows.iter().enumerate().map(sample).collect();
    let eval = json!({"task": "t", "task_id": format!("{model}{second}"), "model": model, "task_args": arguments});
    let log = json!({"version": 2, "status": "success", "eval": eval, "samples": samples});
    (format!("runs/2026-01-01T00-00-{second:02}_t_{model}{second}.json"), log)
}

fn of_logs(logs: &[(String, Value)]) -> Project {
    logs.iter().fold(project(""), |project, (name, log)| project.with(name, log.to_string()))
}

const HALF_RIGHT: [(&str, &str, bool); 2] = [("yes", "yes", true), ("no", "yes", false)];

#[test]
fn a_wrong_reply_counts_as_the_class_that_ends_it_and_accuracy_ranks() {
    let rows = [("red", "So it is red.", true), ("blue", "Surely red", false), ("green", "I say red", false)];
    let built = of_logs(&[inspect_log("m", 0, json!({}), &rows)]).build();
    assert_eq!(built.has("red/precision", 1.0 / 3.0).dataset()["primary_metric"], "accuracy");
}

#[test]
fn arguments_tell_apart_the_models_or_the_datasets_of_a_task() {
    let with = |arguments: [Value; 2]| {
        let [first, second] = arguments;
        of_logs(&[inspect_log("m", 0, first, &HALF_RIGHT), inspect_log("m", 1, second, &HALF_RIGHT)])
            .build()
            .accuracies()
    };
    assert_eq!(with([json!({"shots": 0}), json!({"shots": 5})]), ["t: m (shots=0) 0.50", "t: m (shots=5) 0.50"]);
    assert_eq!(with([json!({"lang": "en"}), json!({"lang": "sw"})]), ["t (lang=en): m 0.50", "t (lang=sw): m 0.50"]);
}

#[test]
fn a_retried_log_is_skipped_and_one_that_disagrees_with_itself_is_refused() {
    let (name, mut log) = inspect_log("m", 5, json!({}), &HALF_RIGHT);
    let mut failed = log.clone();
    failed["status"] = "error".into();
    of_logs(&[(name.replace("00-05", "00-01"), failed), (name.clone(), log.clone())]).build().has("accuracy", 0.5);
    log["results"] = json!({"scores": [{"name": "match", "metrics": {"accuracy": {"value": 0.75}}}]});
    of_logs(&[(name.clone(), log.clone())]).is_refused(&["states an accuracy of 0.7500"]);
    log["samples"][0]["invalidation"] = json!({"reason": "outage"});
    of_logs(&[(name, log)]).build().has("accuracy", 0.0).warns("invalid_answers", "invalidated");
}

#[test]
fn choices_that_were_shuffled_differently_are_refused() {
    let log = |model: &str, target: &str, choices: [&str; 2]| {
        let (name, mut log) = inspect_log(model, 0, json!({}), &[(target, target, true)]);
        log["samples"][0]["choices"] = json!(choices);
        (name, log)
    };
    of_logs(&[log("a", "A", ["right", "x"]), log("b", "B", ["x", "right"])])
        .0
        .run(&["build"])
        .exits(3)
        .complains("options are in another order");
}

#[test]
fn lm_evals_own_metric_picks_the_choice_and_must_agree() {
    let with = |target: &str, likelihoods: &[f64], metric: &str, value: f64| {
        let responses: Vec<Value> = likelihoods.iter().map(|it| json!([it.to_string(), "False"])).collect();
        let arguments = json!([["q", " a"], ["q", " \u{e9}"]]);
        let line = |id: u32| json!({"doc_id": id, "target": target, "arguments": arguments, "filtered_resps": responses, metric: value});
        project("").with("runs/m/samples_t_2026-01-01T00-00-00.jsonl", format!("{}\n{}\n", line(0), line(1)))
    };
    with("[1]", &[-2.0, -1.0], "acc", 1.0).build().has("accuracy", 1.0);
    with("1", &[-2.0, -3.0], "acc_bytes", 1.0).build().has("accuracy", 1.0);
    with("1", &[-2.0, -3.0, -1.0, -5.0], "acc_mutual_info", 1.0).build().has("accuracy", 1.0);
    with("0", &[-2.0, -1.0], "acc", 0.7).is_refused(&["the `target` and `acc` values"]);
}
