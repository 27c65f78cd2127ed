//! A language model's answers, wherever they stand in its records.

use serde_json::{Value, json};

use crate::common::repository;
use crate::support::{Project, csv, project, table};

fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

/// The truth is yes, no, yes, no…
fn said(config: &str, answers: Value) -> Project {
    let record = |(answer, truth)| json!({"target": truth, "prediction": answer});
    let records = answers.as_array().unwrap().iter().zip(["yes", "no"].into_iter().cycle()).map(record);
    project(config).with("runs/m.jsonl", lines(records))
}

#[test]
fn answers_become_classes_or_invalid() {
    let answers = json!(["Yes.", "**no**", "(yes)", "'YES'", "", null, "Perhaps", {"a": 1}]);
    let built = said("free_text: true", answers).build();
    built.has("accuracy", 3.0 / 8.0).has("invalid_rate", 0.5).has("f1_macro", (4.0 / 9.0 + 2.0 / 7.0) / 2.0);
    assert_eq!(built.warns("invalid_answers", "an empty answer (2 rows)").dataset()["task"], "binary");
    said("free_text: true", json!(["yes", "no"])).build().has("invalid_rate", 0.0);
    said("free_text: true", json!(["eh", "?"])).build().has("accuracy", 0.0).has("invalid_rate", 1.0);
    said("free_text: true\nrename: {nope: 'no'}", json!(["yes", "Nope!"])).build().has("accuracy", 1.0);
    csv("free_text: true\nclasses: [ham, spam]", table("y_true,y_pred", "0,Ham. 1,1 1,2"))
        .build()
        .has("accuracy", 2.0 / 3.0);
}

#[test]
fn the_last_match_stands_for_the_answer() {
    let answers = json!(["The answer is no, or rather the answer is Yes.", "no", "It is yes", "The answer is yes"]);
    said(r"free_text: {extract: 'answer is (\w+)'}", answers).build().has("accuracy", 0.5).has("invalid_rate", 0.25);
    said("free_text: {extract: 'answer'}", json!(["yes"])).is_refused(&["line 3", "needs a capture group"]);
    said("free_text: {extract: '(a'}", json!(["yes"])).is_refused(&["cannot be used: unclosed group"]);
}

#[test]
fn a_confidence_stays_usable() {
    let rows = table("y_true,y_pred,conf", "a,A.,.9 b,b,.8 b,a,.6 b,b,.7");
    csv("free_text: true", rows).build().has("roc_auc", 1.0);
}

#[test]
fn without_the_key_it_is_offered() {
    said("", json!(["yes", ""])).is_refused(&["free_text: true"]);
    said("", json!(["yes", "No."])).is_refused(&["for example \"No.\" from the class \"no\"", "free_text: true"]);
}

#[test]
fn paths_reach_any_depth() {
    let record =
        |truth: &str| json!({"gold": {"a.b": {"c": truth}}, "turns": [{"by": "user"}, {"by": "model", "text": "x"}]});
    let records = [record("x"), record("y")];
    let columns = r#"columns: {truth: gold.a.b.c, predicted: "$.turns[?@.by == 'model'].text"}"#;
    project(columns).with("runs/m.jsonl", lines(records.clone())).build().has("accuracy", 0.5);
    for path in ["$.run.rows[*]", "$.run.rows"] {
        let own = project(&format!("records: {path}\n{columns}")).with("runs/config.json", "{\"lr\": 1}");
        own.with("runs/m.json", json!({"run": {"rows": records}}).to_string()).build().has("accuracy", 0.5);
    }
    let with = |config: &str| project(config).with("runs/preds.jsonl", lines(records.clone()));
    with("columns: {truth: gold.a.b.c, predicted: '$.turn[1].text'}").is_refused(&["has no such column"]);
    with("columns: {truth: gold.a.b.c, predicted: '$.turns[1'}").is_refused(&["neither a column nor a JSONPath"]);
}

/// The first example under a heading of the manual.
fn recipe(heading: &str) -> String {
    let page = std::fs::read_to_string(repository("docs/language-models.md")).unwrap();
    page.split_once(heading).unwrap().1.split("```yaml").nth(1).unwrap().split("```").next().unwrap().to_owned()
}

#[test]
fn the_recipe_for_openais_batch_output_works() {
    let reply = |id: &str, text: &str| {
        let body = json!({"choices": [{"index": 0, "message": {"role": "assistant", "content": text}}]});
        json!({"id": format!("batch_req_{id}"), "custom_id": id, "response": {"status_code": 200, "body": body}, "error": null})
    };
    let failed = json!({"id": "batch_req_d", "custom_id": "d", "response": null, "error": {"code": "batch_expired"}});
    let output = lines([failed, reply("c", "ham"), reply("a", "Spam."), reply("b", "Ham")]);
    let own = project(&recipe("## OpenAI")).with("batches/small.jsonl", output);
    let built = own.with("labels.csv", table("custom_id,label", "a,spam b,ham c,spam d,ham")).build();
    built.has("accuracy", 0.5).has("invalid_rate", 0.25);
}

#[test]
fn the_recipe_for_promptfoo_works() {
    let result = |provider: &str, test: usize, output: &str| {
        let vars = json!({"id": test % 2, "text": "…", "label": (["spam", "ham"][test % 2])});
        json!({"provider": {"id": provider, "label": ""}, "promptIdx": 0, "testIdx": test, "prompt": {"raw": "…", "label": "short"},
               "vars": vars, "response": {"output": output}, "score": 1, "success": true})
    };
    let results = [
        result("a", 0, "Spam"),
        result("b", 0, "ham"),
        result("a", 1, "ham."),
        result("b", 1, "ham"),
        result("a", 2, "spam"),
        result("b", 2, "spam"),
    ];
    let file = json!({"evalId": "e", "results": {"version": 3, "results": results}}).to_string();
    let built = project(&recipe("## promptfoo")).with("results.json", file).build();
    assert_eq!(built.lacks("roc_auc").accuracies(), ["project: a/short 1.00", "project: b/short 0.67"]);
    assert_eq!(built.dataset()["groups"], 2);
}

#[test]
fn two_spellings_of_a_class_that_the_truth_lacks_are_one_class() {
    let rows = "yes,Yes.,0.9,0.1 yes,No,0.4,0.6 yes,no.,0.3,0.7 yes,yes,0.8,0.2";
    let built = csv("free_text: true", table("y_true,y_pred,prob_yes,prob_maybe", rows)).build();
    let cell = |predicted| json!({"truth": "yes", "predicted": predicted, "count": 2});
    assert_eq!(built.has("accuracy", 0.5).model()["confusion"], json!([cell("no"), cell("yes")]));
}
