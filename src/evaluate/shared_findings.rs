//! One kind of finding about many models, worded so that one model's facts are not attributed to another.

use indexmap::IndexMap;

use crate::message::Message;
use crate::results::{Code, Finding, Model};
use crate::text::{counted, quoted, quoted_list};

/// More models than this with one code and one advice share one finding.
const MOST_REPEATS: usize = 5;
const MODELS_NAMED: usize = 3;

/// What holds for one model.
#[derive(Debug)]
pub(crate) struct Observation {
    /// The text that follows the model's name. It has no full stop.
    fact: String,
    /// Why it matters and what to do. It names no model, class, slice or number.
    advice: &'static str,
    /// For the terminal only.
    excerpt: String,
    is_note: bool,
}

impl Observation {
    pub fn new(fact: impl Into<String>, advice: &'static str) -> Self {
        Self { fact: fact.into(), advice, excerpt: String::new(), is_note: false }
    }

    pub fn with_excerpt(self, excerpt: &str) -> Self {
        Self { excerpt: excerpt.into(), ..self }
    }

    pub fn into_note(self) -> Self {
        Self { is_note: true, ..self }
    }
}

/// `seen` has the best model first, and a shared finding gives that model's fact.
pub(crate) fn findings(code: Code, dataset: &str, seen: Vec<(&Model, Observation)>) -> Vec<Finding> {
    let mut by_advice: IndexMap<(&str, bool), Vec<(&Model, Observation)>> = IndexMap::new();
    for (model, it) in seen {
        by_advice.entry((it.advice, it.is_note)).or_default().push((model, it));
    }
    let mut all = Vec::new();
    for ((advice, is_note), facts) in by_advice {
        let own = |(model, seen): &(&Model, Observation)| {
            let message = Message::new(format!("{} {}.", quoted(model.shown_name()), seen.fact));
            let message = message.with_excerpt(&seen.excerpt).with_advice(advice);
            let finding = Finding::new(code, Some(dataset), Some(&model.name), message);
            if is_note { finding.into_note() } else { finding }
        };
        if facts.len() <= MOST_REPEATS {
            all.extend(facts.iter().map(own));
            continue;
        }
        let (first, others) = (own(&facts[0]), &facts[1..]);
        let names = quoted_list(others.iter().map(|(model, _)| model.shown_name()), MODELS_NAMED);
        let also = match others.iter().all(|(_, seen)| seen.fact == facts[0].1.fact) {
            true => format!("The same is true of {names}."),
            false => format!("{} have this finding too: {names}.", counted(others.len() as u64, "other model")),
        };
        let models = facts.iter().map(|(model, _)| model.name.clone()).collect();
        all.push(Finding { model: None, models, message: first.message.clone().with_details(also), ..first });
    }
    all
}
