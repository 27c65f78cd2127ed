//! One kind of finding about many models, told without lending one model's facts to another.

use indexmap::IndexMap;
use itertools::Itertools;

use crate::message::Message;
use crate::results::{Code, Finding, Model};
use crate::text::{list, name};

/// More models than this with one code share one finding.
const MOST_REPEATS: usize = 5;
/// A shared finding gives this many different facts. `metrics.json` and the tables have every model's own.
const MOST_FACTS: usize = 12;

/// What holds for one model.
#[derive(Debug)]
pub(crate) struct Observation {
    /// Goes on from the model's name, and has no full stop.
    pub fact: String,
    /// Why it matters and what to do. It names no model, class, slice or number.
    pub advice: &'static str,
}

pub(crate) fn findings(code: Code, dataset: &str, seen: &[(&Model, Observation)]) -> Vec<Finding> {
    if seen.len() <= MOST_REPEATS {
        let finding = |(model, it): &(&Model, Observation)| {
            let message = Message::new(format!("{} {}.", name(model.shown_name()), it.fact)).with_advice(it.advice);
            Finding::new(code, Some(dataset), Some(&model.name), message)
        };
        return seen.iter().map(finding).collect();
    }
    let mut by_advice: IndexMap<&str, ModelsByFact> = IndexMap::new();
    for (model, it) in seen {
        by_advice.entry(it.advice).or_default().entry(&it.fact).or_default().push(model);
    }
    let shared = |(advice, by_fact): (&str, ModelsByFact)| Finding {
        models: by_fact.values().flatten().map(|model| model.name.clone()).collect(),
        ..Finding::new(code, Some(dataset), None, shared_message(&by_fact).with_advice(advice))
    };
    by_advice.into_iter().map(shared).collect()
}

type ModelsByFact<'a> = IndexMap<&'a str, Vec<&'a Model>>;

fn shared_message(by_fact: &ModelsByFact) -> Message {
    let names = |models: &[&Model]| list(models.iter().map(|model| model.shown_name()), MOST_REPEATS);
    let sentence = |(fact, models): (&&str, &Vec<&Model>)| match models.split_at(1) {
        (first, []) => format!("{} {fact}.", names(first)),
        (first, others) => format!("{} {fact}. The same holds for {}.", names(first), names(others)),
    };
    let mut told = by_fact.iter().take(MOST_FACTS).map(sentence);
    let message = Message::new(told.next().unwrap_or_default()).with_details(told.join(" "));
    let untold: Vec<&Model> = by_fact.values().skip(MOST_FACTS).flatten().copied().collect();
    if untold.is_empty() {
        return message;
    }
    message.with_details(format!("Also flagged, each for facts of its own: {}.", names(&untold)))
}
