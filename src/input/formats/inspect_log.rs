//! The logs of Inspect, as `.json` or as its `.eval` archive.

use itertools::Itertools;
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{BufReader, Read};
use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use zip::ZipArchive;

use super::file_names::stem;
use super::graded::{self, Graded, text_of};
use super::held::{Held, as_log};
use super::json_nan::WithNanRewritten;
use super::json_walk;
use super::reader::{Head, Implied, LogFacts, ModelName, Request, Unreadable};
use super::stream::{self, Bounded, TextFile};
use crate::config::{Columns, FreeText, Reading};
use crate::input::hint;
use crate::input::limits;
use crate::message::Message;
use crate::parameters::{Params, remove_secrets};
use crate::text;

/// What is needed of a log. Its transcripts, which are most of it, are skipped.
#[derive(Deserialize)]
struct Log {
    status: String,
    eval: Spec,
    #[serde(default)]
    results: Value,
    samples: Option<Vec<InspectSample>>,
}

#[derive(Deserialize)]
struct Spec {
    task: String,
    #[serde(default)]
    task_id: String,
    /// Includes the task's default arguments.
    #[serde(default)]
    task_args: Value,
    /// Newer versions also log only those that the user gave.
    task_args_passed: Option<Value>,
    model: String,
}

#[derive(Deserialize)]
struct InspectSample {
    id: Value,
    epoch: u32,
    target: Value,
    #[serde(default)]
    input: Value,
    choices: Option<Vec<Value>>,
    /// Someone marked its result as not to be trusted.
    invalidation: Option<IgnoredAny>,
    #[serde(default)]
    output: InspectOutput,
    scores: Option<IndexMap<String, Score>>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Default, Deserialize)]
struct InspectOutput {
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
    serde_json::from_reader(BufReader::new(WithNanRewritten::new(text)))
        .map_err(|fault| Unreadable::Broken(json_walk::unreadable(&fault, 0).cause()))
}

pub(super) fn open(file: &TextFile, request: &Request) -> Result<(Head, Held), Unreadable> {
    let (log, sha256) = file.read(true, |text| parse(text))?;
    tabulate(log?, &file.path, sha256, request)
}

pub(super) fn open_archive(path: &Path, request: &Request) -> Result<(Head, Held), Unreadable> {
    let damaged = |fault| Unreadable::Broken(hint::damaged("Inspect log", fault));
    let mut file = File::open(path)?;
    let mut mark = [0; 2];
    if file.read_exact(&mut mark).is_ok() && mark != *b"PK" {
        return Err(Unreadable::NotTable("it is not an Inspect log".into()));
    }
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    let Some(header) = archive.index_for_name("header.json") else { return Err(unfinished("started", path)) };
    let mut left = limits::expanded(path.metadata()?.len());
    let mut log: Log = parse(Bounded { bytes: archive.by_index(header).map_err(damaged)?, left })?;
    // A sample that was run again appears twice, and the later one counts.
    let mut samples = IndexMap::new();
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        if entry.name().is_ok_and(|name| name.starts_with("samples/") && name.ends_with(".json")) {
            let mut bounded = Bounded { bytes: entry, left };
            let sample: InspectSample = parse(&mut bounded)?;
            left = bounded.left;
            samples.insert((sample.epoch, text_of(&sample.id)), sample);
        }
    }
    log.samples = Some(samples.into_values().collect());
    tabulate(log, path, stream::sha256(path)?, request)
}

/// `inspect eval-retry` keeps the failed log, and writes a later one whose name ends in the same task id.
fn unfinished(status: &str, path: &Path) -> Unreadable {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let task_id = |name: &str| {
        name.starts_with(|it: char| it.is_ascii_digit()).then(|| Some(stem(name).rsplit_once('_')?.1.to_owned()))?
    };
    let beside = crate::paths::folder_of(path).read_dir().into_iter().flatten().flatten();
    let mut later =
        beside.map(|entry| entry.file_name().to_string_lossy().into_owned()).filter(|other| **other > *name);
    if task_id(&name).is_some_and(|own| later.any(|other| task_id(&other).as_ref() == Some(&own))) {
        return Unreadable::NotTable("the Inspect run did not finish, and a later log is its retry".into());
    }
    let message = Message::new(format!("the Inspect run did not finish: its status is {}", text::quoted(status)));
    Unreadable::Broken(message.with_advice("Run `inspect eval-retry` on it."))
}

fn facts(spec: &Spec, samples: &[InspectSample]) -> LogFacts {
    let arguments = spec.task_args_passed.as_ref().unwrap_or(&spec.task_args).as_object().into_iter().flatten();
    let mut arguments: Params = arguments.map(|(key, value)| (key.clone(), value.clone())).collect();
    remove_secrets(&mut arguments);
    let hash = |part: &dyn Fn(&InspectSample) -> [String; 2]| {
        let of_sample = |sample: &InspectSample| {
            BuildHasherDefault::<DefaultHasher>::default().hash_one((text_of(&sample.id), part(sample)))
        };
        samples.iter().filter(|sample| sample.epoch == samples[0].epoch).map(of_sample).fold(0, u64::wrapping_add)
    };
    LogFacts {
        arguments: arguments.iter().map(|(key, value)| format!("{key}={}", text_of(value))).join(", "),
        questions: hash(&|sample| [sample.request(), sample.right_answer()]),
        targets: hash(&|sample| [sample.target(), String::new()]),
    }
}

/// The per-sample grades must give the accuracy that the log states, if that accuracy is their plain mean.
fn check_accuracy(results: &Value, samples: &[InspectSample], scorer: &str) -> Result<(), Unreadable> {
    let is_plain_mean =
        |score: &&Value| score["name"] == scorer && (score["reducer"].is_null() || score["reducer"] == "mean");
    let stated = results["scores"].as_array().into_iter().flatten().find(is_plain_mean);
    let verdicts: Option<Vec<bool>> =
        samples.iter().map(|sample| graded::verdict(&sample.score(scorer)?.value)).collect();
    let Some((stated, verdicts)) = stated.and_then(|it| it["metrics"]["accuracy"]["value"].as_f64()).zip(verdicts)
    else {
        return Ok(());
    };
    let own = verdicts.iter().filter(|&&is_right| is_right).count() as f64 / verdicts.len() as f64;
    if (own - stated).abs() < 1e-6 {
        return Ok(());
    }
    let fact = format!(
        "the Inspect log states an accuracy of {stated:.4} for {}, but its samples give {own:.4}",
        text::quoted(scorer)
    );
    Err(Unreadable::Broken(
        Message::new(fact).with_advice("Compute its metrics again with `inspect score`.").with_advice(hint::OR_EXCLUDE),
    ))
}

impl InspectSample {
    fn score(&self, scorer: &str) -> Option<&Score> {
        // NaN, which arrives as null, is Inspect's mark for a sample that could not be scored.
        self.scores.as_ref()?.get(scorer).filter(|score| !score.value.is_null() && self.invalidation.is_none())
    }

    /// Several letters form one answer, written as the scorer writes them. For other lists, any one target is correct.
    fn target(&self) -> String {
        let mut targets: Vec<String> = self.target.as_array().into_iter().flatten().map(text_of).collect();
        if self.choices.is_some() && targets.len() > 1 {
            targets.sort();
            return targets.join(", ");
        }
        targets.into_iter().next().unwrap_or_else(|| text_of(&self.target))
    }

    /// Messages have ids that differ in every run.
    fn request(&self) -> String {
        self.input.as_array().map_or_else(
            || text_of(&self.input),
            |messages| messages.iter().map(|it| text_of(&it["content"])).collect(),
        )
    }

    /// The text of the right choice, or else the target.
    fn right_answer(&self) -> String {
        let target = self.target();
        let choice = ('A'..='Z').zip(self.choices.iter().flatten()).find(|(letter, _)| target == letter.to_string());
        choice.map_or(target, |(_, choice)| text_of(choice))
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
fn letters(samples: &[InspectSample]) -> Option<Vec<String>> {
    let most = samples.iter().map(|sample| Some(sample.choices.as_ref()?.len())).collect::<Option<Vec<_>>>()?;
    let letters: Vec<String> = ('A'..='Z').take(most.into_iter().max()?).map(String::from).collect();
    samples.iter().all(|sample| letters.contains(&sample.target())).then_some(letters)
}

/// The scorers that grade every sample as right or wrong. The others are mentioned in a note.
fn scorers<'a>(samples: &'a [InspectSample], implied: &mut Implied) -> Result<Vec<&'a str>, Unreadable> {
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
        implied.notes.push(format!("not read, because they give partial credit: {}", text::quoted_list(others, 5)));
    }
    let invalidated = samples.iter().filter(|sample| sample.invalidation.is_some()).count();
    let unscored =
        verdicts.iter().map(|scorer| samples.len() - scores(scorer).count()).max().unwrap_or(0) - invalidated;
    for (count, what) in [(unscored, "without a score"), (invalidated, "marked as invalidated")] {
        if count > 0 {
            let samples = text::counted(count as u64, "sample");
            implied.unscored.push(format!(
                "the Inspect log has {samples} {what}. clfreport counts such a sample as a wrong answer, so the \
                 accuracy here may be lower than the one that Inspect reports."
            ));
        }
    }
    Ok(verdicts)
}

fn tabulate(log: Log, path: &Path, sha256: String, request: &Request) -> Result<(Head, Held), Unreadable> {
    if log.status != "success" {
        return Err(unfinished(&log.status, path));
    }
    let Some(samples) = log.samples.filter(|samples| !samples.is_empty()) else {
        return Err(Unreadable::Broken("the Inspect log holds no samples. Run it without --no-log-samples".into()));
    };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_renamed = log.eval.task_id.is_empty() || !name.contains(&log.eval.task_id);
    let mut implied = Implied {
        log: Some(facts(&log.eval, &samples)),
        model: (!is_renamed).then_some(ModelName::Stated(log.eval.model)),
        dataset: Some(log.eval.task),
        ..Implied::default()
    };
    let scorers = if request.regrades { vec!["extract"] } else { scorers(&samples, &mut implied)? };
    if !request.regrades {
        scorers.iter().try_for_each(|scorer| check_accuracy(&log.results, &samples, scorer))?;
        implied
            .notes
            .push(format!("the log's scorer {} decides whether an answer is right", text::quoted_list(&scorers, 5)));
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
