//! A YAML file that can point at the line of any of its keys.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::yaml::{self, Content, Node, Place};
use super::{check, schema};
use crate::error::{Error, InFile, Result, bail};
use crate::paths;

const MOST_BYTES: u64 = 4_000_000;

pub(super) struct Document {
    shown: String,
    folder: PathBuf,
    /// The folder that reports show paths from.
    base: PathBuf,
    text: String,
    root: Node,
}

/// A value within a document.
#[derive(Clone, Copy)]
pub(super) struct Position<'a> {
    document: &'a Document,
    node: &'a Node,
    place: Place,
}

impl Document {
    /// `shown` is the file's name in messages.
    pub fn open(path: &Path, shown: &str, base: &Path) -> Result<Self> {
        if matches!(path.try_exists(), Ok(false)) {
            bail!("{shown}: this config does not exist. Check the path, or write a config with `clfreport init`.");
        }
        let mut bytes = Vec::new();
        File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes)).in_file(shown.as_ref())?;
        if bytes.len() as u64 > MOST_BYTES {
            bail!("{shown}: the file is larger than {} MB, the limit for a config", MOST_BYTES / 1_000_000);
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let unreadable = |c: char| malformed && c == '\u{FFFD}' || c.is_control() && !c.is_whitespace();
        if let Some(index) = text.lines().position(|line| line.contains(unreadable)) {
            return Err(located(shown, Some(index + 1), "this is not UTF-8 text; save the file as UTF-8"));
        }
        match yaml::parse(&text) {
            Ok(root) => Ok(Self {
                shown: shown.into(),
                folder: paths::folder_of(path),
                base: base.into(),
                text: text.into(),
                root,
            }),
            Err(yaml::Fault { line, cause, usual_fix }) => {
                let advice = line.and_then(|line| syntax_advice(text.lines().nth(line - 1)?));
                let advice = advice.or(usual_fix).unwrap_or_default();
                Err(pasted(shown, &text).unwrap_or_else(|| located(shown, line, format!("{cause}{advice}"))))
            }
        }
    }

    /// A document for a command-line flag. Its errors name the flag instead of a file and a line.
    pub fn of_flag(flag: &str) -> Result<Self> {
        let root = yaml::parse("{}").map_err(|fault| located(flag, None, fault.cause))?;
        Ok(Self { shown: flag.into(), folder: ".".into(), base: ".".into(), text: String::new(), root })
    }

    pub fn decode<T: DeserializeOwned + JsonSchema>(&self) -> Result<T> {
        let checked = check::check(&self.root, &schema::strict::<T>())
            .map_err(|fault| pasted(&self.shown, &self.text).unwrap_or_else(|| self.error(fault.place, fault.cause)))?;
        serde_json::from_value(checked).in_file(self.shown.as_ref())
    }

    pub fn top(&self) -> Position<'_> {
        Position { document: self, node: &self.root, place: self.root.place }
    }

    fn error(&self, place: Place, cause: impl Display) -> Error {
        located(&self.shown, yaml::line_of(&self.text, place).filter(|_| !self.text.is_empty()), cause)
    }
}

/// If there is no such key or item, as in a short form, the position does not change.
impl<'a> Position<'a> {
    pub fn key(self, key: &str) -> Self {
        let Content::Map(map) = &self.node.content else { return self };
        map.get(key).map_or(self, |(place, node)| Self { node, place: *place, ..self })
    }

    /// The key in the first of the `levels` that has it. There is at least one level.
    pub fn nearest(levels: &[Self], key: &str) -> Self {
        let has_key = |level: &&Self| matches!(&level.node.content, Content::Map(map) if map.contains_key(key));
        levels.iter().find(has_key).unwrap_or(&levels[0]).key(key)
    }

    pub fn item(self, index: usize) -> Self {
        let Content::List(items) = &self.node.content else { return self };
        items.get(index).map_or(self, |node| Self { node, place: node.place, ..self })
    }

    pub fn error(self, cause: impl Display) -> Error {
        self.document.error(self.place, cause)
    }

    pub fn folder(self) -> &'a Path {
        &self.document.folder
    }

    /// A path as written in this document, as a report shows it.
    pub fn shown_path(self, written: &str) -> String {
        paths::shown(&self.path(written), &self.document.base)
    }

    /// Turns a path as written in this document into one that can be opened.
    pub fn path(self, written: &str) -> PathBuf {
        paths::tidy(&self.folder().join(written))
    }
}

fn located(shown: &str, line: Option<usize>, cause: impl Display) -> Error {
    Error::new(match line {
        Some(line) => format!("{shown}, line {line}: {cause}"),
        None => format!("{shown}: {cause}"),
    })
}

/// Finds characters left by copying from a web page. They are hard to see, and the parser's error may be lines away.
fn pasted(shown: &str, text: &str) -> Option<Error> {
    text.lines().zip(1..).find_map(|(line, number)| {
        let before_value = line.split_once(": ").map_or(line, |(key, _)| key).split('#').next()?;
        let cause = if line.starts_with("```") {
            "this is a Markdown fence, not YAML; remove it"
        } else if before_value.trim_start_matches([' ', '-']).starts_with('\u{A0}') || before_value.contains(":\u{A0}")
        {
            "this line has a non-breaking space where YAML needs a plain one; type it again"
        } else {
            return None;
        };
        Some(located(shown, Some(number), cause))
    })
}

/// The parser's error says only what it could not parse. This advice names the mistake that usually causes it.
fn syntax_advice(line: &str) -> Option<&'static str> {
    let starts_value = |mark: &str| [": ", "- ", "[", ", "].iter().any(|lead| line.contains(&format!("{lead}{mark}")));
    if line.trim_start_matches(' ').starts_with('\t') {
        Some("; indent with spaces, not tabs")
    } else if ["*", "{model}", "{dataset}", "{fold}"].into_iter().any(starts_value) {
        Some("; put a pattern that starts with `*` or `{` in quotes")
    } else if line.contains('\\') && line.contains('"') {
        Some("; a `\\` has a special meaning inside double quotes, so put patterns and Windows paths in single quotes")
    } else if line.matches(": ").count() > 1 && !line.contains('{') {
        Some("; put text that holds `: ` in quotes")
    } else {
        None
    }
}
