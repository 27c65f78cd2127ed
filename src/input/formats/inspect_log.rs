//! The logs of Inspect, as `.json` or as its `.eval` archive.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use zip::ZipArchive;

use super::graded::{self, Graded, text_of};
use super::held::{Held, as_log};
use super::json_nan::Mended;
use super::json_walk;
use super::reader::{Head, Implied, ModelName, Request, Unreadable};
use super::stream::{self, Bounded, TextFile};
use crate::config::{Columns, FreeText, Reading};
use crate::input::limits;
use crate::message::Message;
use crate::text;

/// What is needed of a log. Its transcripts, which are most of it, are passed over.
#[derive(Deserialize)]
struct Log {
    status: String,
    eval: Spec,
    samples: Option<Vec<Sample>>,
}

#[derive(Deserialize)]
struct Spec {
    task: String,
    #[serde(default)]
    task_id: String,
    model: String,
}

#[derive(Deserialize)]
struct Sample {
    id: Value,
    epoch: u32,
    target: Value,
    choices: Option<Vec<IgnoredAny>>,
    #[serde(default)]
    output: Output,
    scores: Option<IndexMap<String, Score>>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Default, Deserialize)]
struct Output {
    completion: Option<String>,
}

#[derive(Deserialize)]
struct Score {
    value: Value,
    answer: Option<String>,
}

pub(super) fn is_log(file: &TextFile) -> bool {
    let start: String = file.start(256).split_whitespace().collect();
    start.starts_with("{\"version\":") && start.contains(",\"status\":\"") && start.contains(",\"eval\":{")
}

fn parse<T: DeserializeOwned>(text: impl Read) -> Result<T, Unreadable> {
    serde_json::from_reader(BufReader::new(Mended::new(text)))
        .map_err(|fault| Unreadable::Broken(json_walk::unreadable(&fault, 0).cause()))
}

pub(super) fn open(file: &TextFile, request: &Request) -> Result<(Head, Held), Unreadable> {
    let (log, sha256) = file.read(true, |text| parse(text))?;
    tabulate(log?, &file.path, sha256, request)
}

pub(super) fn open_archive(path: &Path, request: &Request) -> Result<(Head, Held), Unreadable> {
    let damaged = |fault| Unreadable::Broken(format!("the Inspect log is damaged or cut short ({fault})").into());
    let mut file = File::open(path)?;
    let mut mark = [0; 2];
    if file.read_exact(&mut mark).is_ok() && mark != *b"PK" {
        return Err(Unreadable::NotTable("it is not an Inspect log".into()));
    }
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    let Some(header) = archive.index_for_name("header.json") else { return Err(unfinished("started")) };
    let mut left = limits::expanded(path.metadata()?.len());
    let mut log: Log = parse(Bounded { bytes: archive.by_index(header).map_err(damaged)?, left })?;
    // A sample that was run again stands twice, and the later one counts.
    let mut samples = IndexMap::new();
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        if entry.name().is_ok_and(|name| name.starts_with("samples/") && name.ends_with(".json")) {
            let mut bounded = Bounded { bytes: entry, left };
            let sample: Sample = parse(&mut bounded)?;
            left = bounded.left;
            samples.insert((sample.epoch, text_of(&sample.id)), sample);
        }
    }
    log.samples = Some(samples.into_values().collect());
    tabulate(log, path, stream::sha256(path)?, request)
}

fn unfinished(status: &str) -> Unreadable {
    let status = text::name(status);
    Unreadable::Broken(
        format!("the Inspect run did not finish: its status is {status}. Run `inspect eval-retry` on it").into(),
    )
}

impl Sample {
    fn score(&self, scorer: &str) -> Option<&Score> {
        // NaN, which arrives as null, is Inspect's mark for a sample that could not be scored.
        self.scores.as_ref()?.get(scorer).filter(|score| !score.value.is_null())
    }

    /// Several letters are right together, as the scorer writes them. Of other targets, any one is right.
    fn target(&self) -> String {
        let mut targets: Vec<String> = self.target.as_array().into_iter().flatten().map(text_of).collect();
        if self.choices.is_some() && targets.len() > 1 {
            targets.sort();
            return targets.join(", ");
        }
        targets.into_iter().next().unwrap_or_else(|| text_of(&self.target))
    }

    fn graded(&self, scorer: &str, regrades: bool) -> Graded {
        let (target, reply) = (self.target(), self.output.completion.clone().unwrap_or_default());
        match self.score(scorer) {
            _ if regrades => Graded { target, answer: reply, is_right: None },
            None => Graded { target, answer: String::new(), is_right: Some(false) },
            Some(score) => {
                let answer = score.answer.clone().filter(|answer| !answer.is_empty()).unwrap_or_else(|| {
                    if reply.trim().is_empty() { String::new() } else { format!("no answer found in: {reply}") }
                });
                Graded { target, answer, is_right: graded::verdict(&score.value) }
            }
        }
    }
}

/// The letters of a multiple-choice task. One that is never the target is still a valid answer.
fn letters(samples: &[Sample]) -> Option<Vec<String>> {
    let most = samples.iter().map(|sample| Some(sample.choices.as_ref()?.len())).collect::<Option<Vec<_>>>()?;
    let letters: Vec<String> = ('A'..='Z').take(most.into_iter().max()?).map(String::from).collect();
    samples.iter().all(|sample| letters.contains(&sample.target())).then_some(letters)
}

/// The scorers that say right or wrong of every sample. The others are noted.
fn scorers<'a>(samples: &'a [Sample], implied: &mut Implied) -> Result<Vec<&'a str>, Unreadable> {
    let all: IndexSet<&str> =
        samples.iter().flat_map(|sample| sample.scores.iter().flat_map(IndexMap::keys)).map(String::as_str).collect();
    let scores = |scorer: &'a str| samples.iter().filter_map(move |sample| sample.score(scorer));
    let (verdicts, others): (Vec<&str>, Vec<&str>) =
        all.iter().partition(|scorer| scores(scorer).all(|score| graded::verdict(&score.value).is_some()));
    if verdicts.is_empty() {
        let message = Message::new("no scorer of this Inspect log says only right or wrong")
            .with_advice("To take the class from each reply, set:")
            .with_config(r"free_text: {extract: '(?i)answer: *(\w+)'}");
        return Err(Unreadable::Broken(message));
    }
    if !others.is_empty() {
        implied.notes.push(format!("not read, since they give partial credit: {}", text::list(others, 5)));
    }
    let unscored = verdicts.iter().map(|scorer| samples.len() - scores(scorer).count()).max().unwrap_or(0);
    if unscored > 0 {
        implied.doubts.push(format!(
            "no score is logged for {}, as happens after an error. Here they count as invalid answers, \
             while Inspect leaves them out of its accuracy.",
            text::counted(unscored as u64, "sample")
        ));
    }
    Ok(verdicts)
}

fn tabulate(log: Log, path: &Path, sha256: String, request: &Request) -> Result<(Head, Held), Unreadable> {
    if log.status != "success" {
        return Err(unfinished(&log.status));
    }
    let Some(samples) = log.samples.filter(|samples| !samples.is_empty()) else {
        return Err(Unreadable::Broken("the Inspect log holds no samples. Run it without --no-log-samples".into()));
    };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_renamed = log.eval.task_id.is_empty() || !name.contains(&log.eval.task_id);
    let mut implied = Implied {
        model: (!is_renamed).then_some(ModelName::Stated(log.eval.model)),
        dataset: Some(log.eval.task),
        ..Implied::default()
    };
    let scorers = if request.regrades { vec!["extract"] } else { scorers(&samples, &mut implied)? };
    if !request.regrades {
        implied.notes.push(format!("right and wrong are as graded by {}", text::list(&scorers, 5)));
    }
    let mut records = Vec::new();
    for scorer in &scorers {
        let rows: Vec<Graded> = samples.iter().map(|sample| sample.graded(scorer, request.regrades)).collect();
        for ((sample, row), answer) in samples.iter().zip(&rows).zip(graded::answers(&rows)) {
            records.push(json!({
                "id": sample.id,
                "epoch": sample.epoch,
                "target": row.target,
                "answer": answer,
                "scorer": scorer,
                "metadata": sample.metadata,
            }));
        }
    }
    let has_epochs = samples.iter().any(|sample| sample.epoch != samples[0].epoch);
    let columns = Columns {
        id: Some(vec!["id".into()]),
        truth: Some("target".into()),
        predicted: Some("answer".into()),
        seed: has_epochs.then(|| "epoch".into()),
        model: (scorers.len() > 1).then(|| vec!["scorer".into()]),
        ..Columns::default()
    };
    let free_text = Some(FreeText::default());
    implied.reading = Reading { columns, classes: letters(&samples), free_text, ..Reading::default() };
    Ok(as_log(Held::new(records, Vec::new(), sha256, "an Inspect log", request), implied))
}
