//! A file's column names, what each may mean, and which are taken.

use super::layout::{IdColumn, Trust, Unresolved};
use super::names::{self, INDEX, Meaning, Role, Tagged, WEAK, key};
use crate::input::files::Files;
use crate::input::hint;
use crate::input::table::{column_name, full_name};
use crate::message::Message;
use crate::text;

#[derive(Clone)]
pub(super) struct Header<'a> {
    pub files: &'a Files,
    pub meanings: Vec<Option<Meaning>>,
    pub tagged: Vec<Option<Tagged>>,
    taken: Vec<bool>,
    /// Whether this is the truth file, whose config lines differ.
    holds_truth: bool,
}

impl<'a> Header<'a> {
    pub fn new(files: &'a Files, holds_truth: bool, ignored: &[String]) -> Self {
        let names = &files.head.names;
        let is_ignored = |(column, name): (usize, &String)| {
            ignored.iter().any(|it| key(it) == key(name) && !name.is_empty() || *it == full_name(names, column))
        };
        let taken: Vec<bool> = names.iter().enumerate().map(is_ignored).collect();
        // Next to a column `False`, `True` is a class and not the truth. So is the y of `pred_y` next to `pred_x`.
        let has = |other: &str| names.iter().any(|name| key(name) == other);
        let is_class = |found: &Meaning| match found.word {
            "true" => has("false"),
            "pred_y" => has("predx") || has("predn"),
            "true_y" => has("truex") || has("truen"),
            _ => false,
        };
        let visible = || {
            names.iter().enumerate().map(|(column, name)| (!files.is_hidden(column) && !taken[column]).then_some(name))
        };
        let meaning = |name: &String| {
            // KNIME's tree ensembles write `Prediction (x) (Confidence)`.
            let is_confidence = name.starts_with("Prediction (") && name.ends_with(") (Confidence)");
            names::meaning(if is_confidence { "confidence" } else { name }).filter(|found| !is_class(found))
        };
        let meanings: Vec<_> = visible().map(|name| meaning(name?)).collect();
        let tagged =
            visible().zip(&meanings).map(|(name, own)| names::tagged(name.filter(|_| own.is_none())?)).collect();
        Self { files, meanings, tagged, taken, holds_truth }
    }

    pub fn names(&self) -> &'a [String] {
        &self.files.head.names
    }

    pub fn take(&mut self, column: usize) -> usize {
        self.taken[column] = true;
        column
    }

    pub fn is_free(&self, column: usize) -> bool {
        !self.taken[column]
    }

    pub fn free(&self) -> impl Iterator<Item = usize> {
        (0..self.taken.len()).filter(|&column| self.is_free(column))
    }

    /// The free columns stored in the file that have a name, but not one that implies a role.
    pub fn spare(&self) -> Vec<usize> {
        let has_role =
            |column: usize| self.meanings[column].is_some_and(|found| matches!(found.role, Role::Id | Role::Fold));
        self.free()
            .filter(|&column| !self.files.is_hidden(column))
            .filter(|&column| self.files.is_stored(column) && !self.names()[column].is_empty() && !has_role(column))
            .collect()
    }

    /// The columns with this name; failing that, those that differ from it in case or punctuation.
    fn matching(&self, name: &str) -> Vec<usize> {
        let all = |test: &dyn Fn(&str) -> bool| (0..self.taken.len()).filter(|&at| test(&self.names()[at])).collect();
        let (exact, loose): (Vec<usize>, _) = (all(&|own| own == name.trim()), key(name));
        // A column with no name is referred to by its position.
        let is_unnamed = |at: &usize| self.names().get(*at).is_some_and(String::is_empty);
        match name.parse::<usize>().ok().and_then(|position| position.checked_sub(1)).filter(is_unnamed) {
            _ if !exact.is_empty() || loose.is_empty() => exact,
            Some(column) => vec![column],
            None => all(&|own| key(own) == loose),
        }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        if let [only] = self.matching(name)[..] { Some(only) } else { None }
    }

    /// The column that the config names for `role`.
    pub fn require(&self, role: &str, name: &str) -> Result<usize, Unresolved> {
        let shown = text::quoted(name);
        match self.matching(name)[..] {
            [only] => Ok(only),
            [] => {
                if let Some(fault) =
                    name.starts_with('$').then(|| serde_json_path::JsonPath::parse(name).err()).flatten()
                {
                    return Err(self.unresolved(
                        &format!(
                            "the config names {shown}, which is neither a column nor a JSONPath ({fault}). Correct \
                             it in the config"
                        ),
                        "",
                    ));
                }
                let likeness =
                    |own: &&String| (strsim::jaro_winkler(&key(&text::name(own)), &key(&shown)) * 1e3) as u32;
                let config = match self.names().iter().max_by_key(likeness).filter(|own| likeness(own) > 800) {
                    _ if self.files.head.named && name.parse::<usize>().is_ok() => "header: false".to_owned(),
                    _ if !self.files.head.named && name.parse::<usize>().is_err() => "header: true".to_owned(),
                    Some(nearest) if role == "where" => format!("where: {{{}: VALUE}}", hint::yaml(nearest)),
                    None if role == "where" => "where: {COLUMN: VALUE}".to_owned(),
                    None if matches!(role, "model" | "dataset") => format!("columns: {{{role}: null}}"),
                    Some(nearest) => self.config(role, nearest),
                    None => self.config(role, "COLUMN"),
                };
                let key = match role {
                    "where" => "`where`".into(),
                    "group" => "--group or `columns.group`".into(),
                    _ => format!("`columns.{role}`"),
                };
                let cause = format!("{key} names the column {shown}, but the file has no such column");
                Err(match name.starts_with('$') {
                    true => self.unresolved(&format!("{cause}. Correct that JSONPath in the config"), ""),
                    false => {
                        self.advised(&cause, "Add that column to the file, or correct its name, for example:", &config)
                    }
                })
            }
            _ => Err(self.same_name(&shown)),
        }
    }

    pub fn take_configured(&mut self, role: &str, name: Option<&String>) -> Result<Option<usize>, Unresolved> {
        name.map(|name| self.require(role, name).map(|column| self.take(column))).transpose()
    }

    /// Takes all the named columns, or none if one of them is missing.
    pub fn take_all(&mut self, role: &str, names: &Option<Vec<String>>) -> Result<Vec<usize>, Unresolved> {
        let columns = names.iter().flatten().map(|name| self.require(role, name)).collect::<Result<Vec<_>, _>>()?;
        Ok(columns.into_iter().map(|column| self.take(column)).collect())
    }

    /// The free columns that have a role by their whole name, best first.
    pub fn ranked(&self, test: impl Fn(Role) -> bool) -> Vec<(u8, usize)> {
        let rank =
            |column: usize| self.meanings[column].filter(|found| test(found.role)).map(|found| (found.rank, column));
        let mut found: Vec<_> = self.free().filter_map(rank).collect();
        found.sort_unstable();
        found
    }

    /// The best of the ranked columns. An error if two are tied.
    pub fn best(&self, role: &str, ranked: &[(u8, usize)]) -> Result<Option<usize>, Unresolved> {
        match *ranked {
            [(first, one), (second, other), ..] if first == second => Err(self.either(role, one, other)),
            _ => Ok(ranked.first().map(|&(_, column)| column)),
        }
    }

    pub fn either(&self, role: &str, one: usize, other: usize) -> Unresolved {
        let [first, second] = [one, other].map(|column| column_name(self.names(), column));
        if first == second {
            return self.same_name(&first);
        }
        self.unresolved(
            &format!("both {first} and {second} could be the right column for `columns.{role}`"),
            &self.config(role, &self.names()[one]),
        )
    }

    fn same_name(&self, shown: &str) -> Unresolved {
        self.unresolved(&format!("several columns are named {shown}. Give them different names in the file"), "")
    }

    pub fn take_id(&mut self) -> Option<IdColumn> {
        let mut candidates = self.ranked(|role| role == Role::Id);
        let first_named = self.free().find(|&column| {
            !self.names()[column].is_empty() && self.meanings[column].is_none_or(|found| found.role != Role::Id)
        });
        if let Some(column) =
            first_named.filter(|&column| self.tagged[column].is_none() && names::ends_in_id(&self.names()[column]))
        {
            candidates.push((WEAK - 1, column));
        }
        if self.names().first().is_some_and(String::is_empty) && self.names().len() > 1 && self.is_free(0) {
            candidates.push((INDEX + 1, 0));
        }
        let (rank, column) = candidates
            .into_iter()
            .filter(|&(_, column)| self.files.is_stored(column) && !self.files.is_hidden(column))
            .min()?;
        let trust = match rank {
            0..=1 => Trust::Sure,
            2..INDEX => Trust::Likely,
            INDEX => Trust::NamedIndex,
            _ => Trust::UnnamedIndex,
        };
        Some(IdColumn { column: self.take(column), trust })
    }

    pub fn config(&self, role: &str, name: &str) -> String {
        self.in_config(hint::column(role, name))
    }

    pub fn in_config(&self, line: String) -> String {
        if self.holds_truth { format!("truth: {{path: {}, {line}}}", hint::yaml(self.files.shown())) } else { line }
    }

    /// Lists the columns after the cause, and then the config lines that would settle it.
    pub fn unresolved(&self, cause: &str, config: &str) -> Unresolved {
        self.advised(cause, "To read it, put lines like these in the config:", config)
    }

    fn advised(&self, cause: &str, advice: &str, config: &str) -> Unresolved {
        let listed = (0..self.taken.len())
            .filter(|&column| !self.names()[column].starts_with("__index_level") || !self.files.is_hidden(column));
        let names = text::list(listed.map(|column| column_name(self.names(), column)), 20);
        let columns = match (self.files.head.named, self.taken.len()) {
            (true, 1) => format!("Its only column is {names}."),
            (true, _) => format!("Its columns are {names}."),
            (false, 1) => "Its values have no column name.".into(),
            (false, count) => format!(
                "Its {count} columns have no names, so the config refers to them by number. If one holds ids, set \
                 `id` in `columns` too."
            ),
        };
        let mut cause = Message::new(cause).with_excerpt(columns);
        let looks_like_a_row = self.files.head.named && self.names().iter().all(|name| name.parse::<f64>().is_ok());
        let config = if looks_like_a_row { "header: false\ncolumns: {truth: 1, predicted: 2}" } else { config };
        if !config.is_empty() {
            cause = cause.with_advice(advice).with_config(config);
        }
        if matches!(self.names(), [only] if only.contains([',', ';', '\t'])) {
            cause = cause.without_remedy().with_advice(
                "The file seems to be read with the wrong delimiter. Correct `delimiter` in the config, or remove \
                 it.",
            );
        }
        if self.names().iter().any(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
            cause = hint::not_utf8();
        }
        Unresolved { shown: self.files.shown().to_owned(), cause }
    }
}
