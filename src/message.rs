//! A message for the user. Its parts stay separate until it is shown, so no code has to parse a sentence.

use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

// Boxed, since readers return it from every cell.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(from = "StoredMessage", into = "StoredMessage")]
pub(crate) struct Message(Box<Parts>);

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
struct Parts {
    /// What happened.
    fact: String,
    /// Further facts, which a short form leaves out.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    details: String,
    /// Text from a file that may be private. Only a terminal shows it, and it is never stored.
    #[serde(skip)]
    excerpt: String,
    /// What to do.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    advice: String,
    /// Lines to paste into the config.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    config: Vec<String>,
    /// `config` as it reads at the top of the config, if it was rewritten for one entry.
    #[serde(skip)]
    top_level_config: Vec<String>,
    /// Further messages, each of which starts on a new line.
    #[serde(skip)]
    others: Vec<Message>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct StoredMessage {
    /// The whole text. Lines after the first are config to paste.
    message: String,
    /// The same text in parts. Absent if it is only a fact.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    parts: Option<Parts>,
}

impl Message {
    pub fn new(fact: impl Into<String>) -> Self {
        Self(Box::new(Parts { fact: fact.into(), ..Parts::default() }))
    }

    /// Adds to any details that it has.
    pub fn with_details(mut self, details: impl AsRef<str>) -> Self {
        self.0.details = sentences([&self.0.details, details.as_ref()]);
        self
    }

    pub fn with_excerpt(mut self, excerpt: impl Into<String>) -> Self {
        self.0.excerpt = excerpt.into();
        self
    }

    /// The whole text, with its excerpt. The advice gets a line of its own, unless there is config: then the lines after
    /// the first are exactly those to paste.
    pub fn for_terminal(&self) -> String {
        let happened = sentences([self.fact(), self.details(), self.excerpt()]);
        let mut lines = match self.advice() {
            advice if advice.is_empty() || !self.config().is_empty() => vec![sentences([&happened, advice])],
            advice => vec![ended(happened), advice.into()],
        };
        lines.extend_from_slice(self.config());
        lines.extend(self.0.others.iter().map(Self::for_terminal));
        lines.join("\n")
    }

    pub fn followed_by(mut self, other: Self) -> Self {
        self.0.others.push(other);
        self
    }

    pub fn excerpt(&self) -> &str {
        &self.0.excerpt
    }

    /// Adds to any advice that it has.
    pub fn with_advice(mut self, advice: impl AsRef<str>) -> Self {
        self.0.advice = sentences([&self.0.advice, advice.as_ref()]);
        self
    }

    /// For a message that may have more specific advice already.
    pub fn or_advice(self, advice: &str) -> Self {
        if self.advice().is_empty() { self.with_advice(advice) } else { self }
    }

    /// Adds lines of YAML. The advice should end in a colon that leads to them.
    pub fn with_config(mut self, yaml: impl AsRef<str>) -> Self {
        self.0.config.extend(yaml.as_ref().lines().map(String::from));
        self
    }

    /// Adds the advice and the config lines of `other`.
    pub fn with_remedy_of(mut self, other: &Self) -> Self {
        self.0.config.extend_from_slice(other.config());
        self.with_advice(other.advice())
    }

    pub fn has_remedy_of(&self, other: &Self) -> bool {
        (self.advice(), self.config()) == (other.advice(), other.config())
    }

    pub fn without_remedy(&self) -> Self {
        Self::new(self.fact()).with_details(self.details()).with_excerpt(self.excerpt())
    }

    /// Puts a file, a place in it or a model before the fact.
    pub fn about(mut self, subject: impl Display) -> Self {
        self.0.fact = format!("{subject}: {}", self.0.fact);
        self
    }

    pub fn fact(&self) -> &str {
        &self.0.fact
    }

    pub fn details(&self) -> &str {
        &self.0.details
    }

    pub fn advice(&self) -> &str {
        &self.0.advice
    }

    pub fn config(&self) -> &[String] {
        &self.0.config
    }

    /// Rewrites the config lines for one entry of `experiments`, whose first lines are `entry`.
    pub fn within_entry(mut self, entry: impl IntoIterator<Item = String>) -> Self {
        let lines = entry.into_iter().chain(self.0.config.iter().map(|line| format!("  {line}"))).collect();
        self.0.top_level_config = std::mem::replace(&mut self.0.config, lines);
        self
    }

    /// Undoes [`Self::within_entry`].
    pub fn at_top_level(mut self) -> Self {
        if !self.0.top_level_config.is_empty() {
            self.0.config = std::mem::take(&mut self.0.top_level_config);
        }
        self
    }

    pub fn config_mut(&mut self) -> &mut Vec<String> {
        &mut self.0.config
    }

    /// Everything but the config lines.
    pub fn prose(&self) -> String {
        sentences([self.fact(), self.details(), self.advice()])
    }
}

/// Joins the texts that are not empty, with a full stop between two where the first has none.
pub(crate) fn sentences<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    let mut joined = String::new();
    for text in texts.into_iter().filter(|text| !text.is_empty()) {
        if !joined.is_empty() {
            joined = ended(joined) + " ";
        }
        joined += text;
    }
    joined
}

fn ended(sentence: String) -> String {
    if sentence.ends_with(['.', '?', ':']) { sentence } else { sentence + "." }
}

impl Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.prose())?;
        self.config().iter().try_for_each(|line| write!(out, "\n{line}"))?;
        self.0.others.iter().try_for_each(|other| write!(out, "\n{other}"))
    }
}

impl From<String> for Message {
    fn from(fact: String) -> Self {
        Self::new(fact)
    }
}

impl From<&str> for Message {
    fn from(fact: &str) -> Self {
        Self::new(fact)
    }
}

impl From<Message> for StoredMessage {
    fn from(message: Message) -> Self {
        let whole = message.to_string();
        Self { parts: (whole != message.fact()).then_some(*message.0), message: whole }
    }
}

impl From<StoredMessage> for Message {
    /// Text that was stored without its parts is one fact.
    fn from(StoredMessage { message, parts }: StoredMessage) -> Self {
        if let Some(parts) = parts {
            return Self(Box::new(parts));
        }
        let (prose, config) = message.split_once('\n').unwrap_or((&message, ""));
        Self::new(prose).with_config(config)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_survive_storage_whatever_a_name_holds() {
        let message =
            Message::new("Logistic reg. L2 is truncated").about("m.csv").with_advice("Set:").with_config("a: 1");
        assert_eq!(message.to_string(), "m.csv: Logistic reg. L2 is truncated. Set:\na: 1");
        let read: Message = serde_json::from_value(serde_json::to_value(&message).unwrap()).unwrap();
        assert_eq!(read.fact(), "m.csv: Logistic reg. L2 is truncated");
        assert_eq!(read, message);
    }

    #[test]
    fn text_of_an_earlier_release_is_shown_whole() {
        let read: Message = serde_json::from_str(r#"{"message": "It broke. Set:\na: 1"}"#).unwrap();
        assert_eq!((read.fact(), read.config()), ("It broke. Set:", &["a: 1".to_owned()][..]));
    }
}
