//! The samples that lm-evaluation-harness writes with `--log_samples`.

use std::path::Path;

use itertools::Itertools;
use serde_json::{Value, json};

use super::file_names::stem;
use super::graded::{self, Graded, text_of};
use super::held::{Held, as_log};
use super::json_lines;
use super::reader::{Head, Implied, LogFacts, ModelName, Request, Unreadable};
use super::stream::TextFile;
use crate::config::{Columns, FreeText, Reading, ScoreColumns};
use crate::data::{ScoreKind, canonical_label};
use crate::input::hint;
use crate::input::table::cells;
use crate::message::Message;

const FORMAT: &str = "lm-evaluation-harness samples";

pub(super) fn is_log(names: &[String]) -> bool {
    ["doc_id", "target", "filtered_resps"].iter().all(|wanted| names.iter().any(|name| name == wanted))
}

/// One line of the log, without its prompts, which are most of it.
struct HarnessSample {
    record: Value,
    /// The continuation that each request asked the model to score.
    continuations: Vec<String>,
}

impl HarnessSample {
    fn new(mut record: Value) -> Self {
        let continuations = match record.as_object_mut().and_then(|record| record.shift_remove("arguments")) {
            Some(Value::Object(requests)) => requests.values().map(|request| text_of(&request["arg_1"])).collect(),
            Some(Value::Array(requests)) => requests.iter().map(|request| text_of(&request[1])).collect(),
            _ => Vec::new(),
        };
        Self { record, continuations }
    }

    /// The log-likelihood of each choice, if the responses have them. Each is paired with a flag, and both may be text.
    fn likelihoods(&self) -> Option<Vec<f64>> {
        let likelihood = |response: &Value| match response.as_array()?.as_slice() {
            [number, flag] if matches!(&*text_of(flag), "True" | "False" | "true" | "false") => {
                Some(text_of(number).parse().unwrap_or(f64::NAN))
            }
            _ => None,
        };
        self.record["filtered_resps"].as_array()?.iter().map(likelihood).collect()
    }

    /// `acc_mutual_info` asks about each choice a second time, without the question.
    fn width(&self, responses: usize) -> usize {
        if self.record.get("acc_mutual_info").is_some() { responses / 2 } else { responses }
    }

    /// The choice that `metric` takes for the model's answer.
    fn chosen(&self, likelihoods: &[f64], metric: &str) -> usize {
        let width = self.width(likelihoods.len());
        let text = |at: usize| self.continuations.get(at).map_or(" ", |it| it.strip_prefix(' ').unwrap_or(it));
        likeliest((0..width).map(|at| match metric {
            "acc_norm" => likelihoods[at] / text(at).chars().count() as f64,
            "acc_bytes" => likelihoods[at] / text(at).len() as f64,
            "acc_mutual_info" => likelihoods[at] - likelihoods[width + at],
            _ => likelihoods[at],
        }))
    }

    fn choices(&self, count: usize) -> Vec<&str> {
        self.continuations.iter().take(count).map(|choice| choice.trim()).collect()
    }

    /// A list stands for its first item: AGIEval's only right choice, or the first of TriviaQA's aliases.
    fn target(&self) -> String {
        let target = text_of(&self.record["target"]);
        let items = cells::list(&target).filter(|_| target.starts_with('['));
        items.and_then(|items| Some((*items.first()?).to_owned())).unwrap_or(target.clone())
    }

    fn row(&self, target: &str, answer: &str) -> Value {
        let record = &self.record;
        json!({"doc_id": record["doc_id"], "target": target, "answer": answer, "filter": record["filter"], "doc": record["doc"]})
    }
}

pub(super) fn open(file: &TextFile, request: &Request) -> Result<(Head, Held), Unreadable> {
    let (mut samples, mut lines) = (Vec::new(), Vec::new());
    let sha256 = file.each_line(true, |number, line| {
        samples.push(HarnessSample::new(
            json_lines::parse(number, line).map_err(|fault| Unreadable::Broken(fault.cause()))?,
        ));
        lines.push(number);
        Ok(true)
    })?;
    let dataset = task_of(&file.path);
    let mut implied = Implied {
        model: dataset.is_some().then_some(ModelName::OfFolder),
        dataset,
        log: Some(LogFacts::default()),
        ..Implied::default()
    };
    let has_filters = !samples.iter().map(|sample| &sample.record["filter"]).all_equal();
    let columns = Columns {
        id: Some(vec!["doc_id".into()]),
        truth: Some("target".into()),
        predicted: Some("answer".into()),
        model: has_filters.then(|| vec!["filter".into()]),
        ..Columns::default()
    };
    implied.reading = Reading { columns, ..Reading::default() };
    let records = match samples.iter().map(HarnessSample::likelihoods).collect::<Option<Vec<_>>>() {
        Some(likelihoods) => multiple_choice(&samples, &likelihoods, &mut implied)?,
        None => generated(&samples, request.regrades, &mut implied)?,
    };
    Ok(as_log(Held::new(records, lines, sha256, FORMAT, request), implied))
}

/// From `samples_<task>_<date>.jsonl`.
fn task_of(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy();
    let (task, date) = stem(&name).strip_prefix("samples_")?.rsplit_once('_')?;
    chrono::NaiveDate::parse_and_remainder(date, "%Y-%m-%dT").is_ok().then(|| task.to_owned())
}

fn no_classes() -> Unreadable {
    Unreadable::NotTable("it logs a task with no classes, such as one of perplexity".into())
}

fn generated(samples: &[HarnessSample], regrades: bool, implied: &mut Implied) -> Result<Vec<Value>, Unreadable> {
    let is_verdict = |metric: &&str| samples.iter().all(|sample| graded::verdict(&sample.record[*metric]).is_some());
    let metric = ["exact_match", "acc", "em", "accuracy"].into_iter().find(is_verdict).filter(|_| !regrades);
    if samples
        .iter()
        .any(|sample| sample.record.get("word_perplexity").or(sample.record.get("bits_per_byte")).is_some())
    {
        return Err(no_classes());
    }
    let graded = |sample: &HarnessSample| {
        let mut answer = &sample.record[if regrades { "resps" } else { "filtered_resps" }];
        while let Some(first) = answer.get(0) {
            answer = first;
        }
        let is_right = metric.and_then(|metric| graded::verdict(&sample.record[metric]));
        Graded { target: sample.target(), answer: text_of(answer), is_right }
    };
    let rows: Vec<Graded> = samples.iter().map(graded).collect();
    match metric {
        Some(metric) => implied.notes.push(format!("the log's metric `{metric}` decides whether an answer is right")),
        None if regrades => {}
        None => {
            let message = Message::new("no metric of this log says whether an answer is right or wrong")
                .with_advice("If each whole reply is to be compared with its target, set:")
                .with_config(hint::extract("(?s)^(.*)$"));
            return Err(Unreadable::Broken(message));
        }
    }
    implied.reading.free_text = Some(FreeText::default());
    let answers = graded::answers(&rows);
    Ok(samples.iter().zip(&rows).zip(answers).map(|((sample, row), answer)| sample.row(&row.target, &answer)).collect())
}

/// The index of the first maximum, or of the first NaN, like NumPy's argmax.
fn likeliest(values: impl Iterator<Item = f64>) -> usize {
    let better = |best: (usize, f64), next: (usize, f64)| {
        if !best.1.is_nan() && (next.1.is_nan() || next.1 > best.1) { next } else { best }
    };
    values.enumerate().reduce(better).map_or(0, |(choice, _)| choice)
}

/// The correct choice of each sample. A target may be a choice's index or its text; the log's grades show which.
fn right_choices(samples: &[HarnessSample], widths: &[usize], chosen: &[usize], metric: &str) -> Option<Vec<usize>> {
    let verdict = |row: usize| graded::verdict(&samples[row].record[metric]);
    let by_number = |row: usize| samples[row].target().parse().ok().filter(|&choice| choice < widths[row]);
    let by_text = |row: usize| {
        let (choices, target) = (samples[row].choices(widths[row]), samples[row].target());
        choices.iter().position(|choice| *choice == target.trim()).filter(|_| !choices.iter().all_equal())
    };
    // If the choices are two contexts for the same ending, only the grade shows which was correct.
    let by_verdict = |row: usize| {
        let is_right = verdict(row).filter(|_| widths[row] == 2 && samples[row].choices(2).iter().all_equal())?;
        samples[row].continuations.first().map(|_| if is_right { chosen[row] } else { 1 - chosen[row] })
    };
    let ways: [&dyn Fn(usize) -> Option<usize>; 3] = [&by_number, &by_text, &by_verdict];
    ways.iter().find_map(|way| {
        let agrees = |row: usize, right: usize| {
            samples[row].record.get(metric).is_none() || verdict(row) == Some(right == chosen[row])
        };
        let agreed = |row: usize| way(row).filter(|&right| agrees(row, right));
        (0..samples.len()).map(agreed).collect()
    })
}

fn multiple_choice(
    samples: &[HarnessSample],
    likelihoods: &[Vec<f64>],
    implied: &mut Implied,
) -> Result<Vec<Value>, Unreadable> {
    let widths: Vec<usize> =
        samples.iter().zip(likelihoods).map(|(sample, values)| sample.width(values.len())).collect();
    let Some(&most) = widths.iter().max().filter(|&&most| most > 1) else { return Err(no_classes()) };
    let metrics = ["acc", "acc_norm", "acc_bytes", "acc_mutual_info"];
    let metric = metrics.into_iter().find(|metric| samples[0].record.get(metric).is_some()).unwrap_or("acc");
    let chosen: Vec<usize> =
        samples.iter().zip(likelihoods).map(|(sample, values)| sample.chosen(values, metric)).collect();
    let Some(right) = right_choices(samples, &widths, &chosen, metric) else {
        return Err(Unreadable::Broken(
            format!(
                "clfreport needs exactly one right choice for each question, and the `target` and `{metric}` values \
                 of this log do not show one. Tasks with several right choices are not supported. To skip the file, \
                 list its name under `exclude` in its entry of `experiments`"
            )
            .into(),
        ));
    };
    implied
        .notes
        .push(format!("the predicted answer is the choice that lm-evaluation-harness picks for its metric `{metric}`"));

    // Choices that every sample shares, such as yes and no, name the classes.
    let shared: Vec<String> = samples[0].choices(most).into_iter().map(canonical_label).collect();
    let are_names = shared.len() == most
        && shared.iter().all_unique()
        && !shared.contains(&String::new())
        && samples.iter().map(|sample| sample.choices(most)).all_equal();
    let classes = if are_names { shared } else { (0..most).map(|choice| choice.to_string()).collect() };
    let has_scores =
        metric == "acc" && widths.iter().all_equal() && likelihoods.iter().flatten().all(|it| it.is_finite());
    let row = |row: usize| {
        let mut record = samples[row].row(&classes[right[row]], &classes[chosen[row]]);
        if has_scores {
            record["loglikelihoods"] = json!(likelihoods[row][..widths[row]]);
        }
        record
    };
    let records = (0..samples.len()).map(row).collect();
    if has_scores {
        implied.reading.columns.scores = Some(ScoreColumns::Array("loglikelihoods".into()));
        implied.reading.score_kind = Some(ScoreKind::Logit);
    }
    implied.reading.classes = Some(classes);
    Ok(records)
}
