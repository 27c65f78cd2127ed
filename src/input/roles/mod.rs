//! Decides what each column is for: from the config, else from its name, else from the first rows.

mod header;
mod ids;
mod model;
mod names;
mod outputs;
mod samples;
mod truth;

pub(super) use names::{Scale, key};
pub(super) use samples::is_about_one;

use self::header::Header;
use self::names::{Role, WEAK};
use super::files::Files;
use crate::config::{Columns, Reading, ScoreColumns};

use crate::error::Error;

#[derive(Debug, Clone)]
pub(super) enum Source {
    One(usize),
    /// Each class as its column's name has it, and that column.
    ByClass(Vec<(String, usize)>),
}

impl Source {
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        let (one, many) = match self {
            Self::One(column) => (Some(*column), &[][..]),
            Self::ByClass(columns) => (None, columns.as_slice()),
        };
        one.into_iter().chain(many.iter().map(|&(_, column)| column))
    }
}

#[derive(Debug, Clone)]
pub(super) struct ScoreSource {
    pub source: Source,
    pub scale: Scale,
    /// The part of a single column's name that may be a class.
    pub tag: Option<String>,
    pub configured: bool,
}

/// How surely a column identifies its rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Trust {
    Sure,
    /// If its values are distinct.
    Likely,
    /// If they are also more than row numbers.
    NamedIndex,
    UnnamedIndex,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct IdColumn {
    pub column: usize,
    pub trust: Trust,
}

/// The columns that may stand in the prediction file or in the truth file.
#[derive(Debug, Default)]
pub(super) struct RowColumns {
    pub id: Option<IdColumn>,
    pub weight: Option<usize>,
    pub count: Option<usize>,
    pub fold: Option<usize>,
    /// Each under its configured name.
    pub slices: Vec<(String, usize)>,
}

#[derive(Debug)]
pub(super) struct Layout {
    pub own: RowColumns,
    pub beside_truth: RowColumns,
    /// In the truth file, if there is one.
    pub truth: Source,
    pub predicted: Option<Source>,
    pub scores: Option<ScoreSource>,
    /// Every model of a file that holds several.
    pub members: Vec<String>,
    /// Columns that look like a model's and are not read.
    pub passed_over: Vec<usize>,
}

/// Why the roles cannot be decided.
#[derive(Debug)]
pub(super) struct Unresolved {
    pub shown: String,
    pub cause: String,
}

impl From<Unresolved> for Error {
    fn from(Unresolved { shown, cause }: Unresolved) -> Self {
        Self::new(format!("{shown}: {cause}"))
    }
}

/// The files of one model, and what the config says of them.
pub(super) struct Question<'a> {
    pub files: &'a Files,
    pub truth_file: Option<&'a Files>,
    pub reading: &'a Reading,
    /// Without one, a file of several models gives the layout of its first.
    pub member: Option<&'a str>,
    pub slices: &'a [String],
}

impl Question<'_> {
    pub fn layout(&self) -> Result<Layout, Unresolved> {
        let columns = self.columns();
        let mut header = Header::new(self.files, false);
        let configured = model::configured(&mut header, &columns)?;
        let (mut own, mut beside_truth) = (RowColumns::default(), RowColumns::default());
        let mut truth_header = self.truth_file.map(|files| Header::new(files, true));
        let none = Columns::default();
        let of_truth = self.reading.truth.as_ref().map_or(&none, |truth| &truth.columns);

        let roles = [
            ("weight", &columns.weight, &of_truth.weight, &mut own.weight, &mut beside_truth.weight),
            ("count", &columns.count, &of_truth.count, &mut own.count, &mut beside_truth.count),
            ("fold", &columns.fold, &of_truth.fold, &mut own.fold, &mut beside_truth.fold),
        ];
        for (role, name, name_in_truth, own, beside_truth) in roles {
            let elsewhere =
                |other: &Header| name.as_ref().filter(|name| header.find(name).is_none() && other.find(name).is_some());
            match truth_header.as_mut().map(|other| (name_in_truth.as_ref().or(elsewhere(other)), other)) {
                Some((Some(name), other)) => *beside_truth = other.take_configured(role, Some(name))?,
                _ => *own = header.take_configured(role, name.as_ref())?,
            }
        }
        if own.fold.is_none() && beside_truth.fold.is_none() {
            own.fold = header.ranked(|role| role == Role::Fold).first().map(|&(_, column)| header.take(column));
        }
        for name in self.slices {
            match (header.find(name), truth_header.as_ref().and_then(|other| other.find(name))) {
                (Some(column), _) => own.slices.push((name.clone(), column)),
                (None, Some(column)) => beside_truth.slices.push((name.clone(), column)),
                (None, None) => {}
            }
        }

        let sure = |column| IdColumn { column, trust: Trust::Sure };
        own.id = header.take_configured("id", columns.id.as_ref())?.map(sure);
        let truth = match &mut truth_header {
            Some(other) => {
                beside_truth.id = other.take_configured("id", of_truth.id.as_ref())?.map(sure);
                let stated = other.take_configured("truth", of_truth.truth.as_ref())?;
                (own.id, beside_truth.id) = ids::pair(&mut header, own.id, other, beside_truth.id);
                match stated {
                    Some(column) => Some(truth::Truth { source: Source::One(column), sure: true }),
                    None => truth::in_own_file(other, &header, &columns, self.reading, self.slices)?,
                }
            }
            None => {
                let stated = header.take_configured("truth", columns.truth.as_ref())?;
                // Grouped rows have no identity, whatever a column is called.
                own.id = own.id.or_else(|| own.count.is_none().then(|| header.take_id())?);
                match stated {
                    Some(column) if configured.columns().any(|output| output == column) => {
                        return Err(header.unresolved("the config names one column as both truth and prediction", ""));
                    }
                    Some(column) => Some(truth::Truth { source: Source::One(column), sure: true }),
                    None => truth::beside_predictions(&mut header, self.reading)?,
                }
            }
        };
        let Some(truth) = truth else {
            return Err(match &truth_header {
                Some(other) => other.unresolved("no column is plainly the truth", &other.config("truth", "COLUMN")),
                None => header.unresolved(
                    "no column holds the truth",
                    "columns: {truth: COLUMN}\n# or, if it is in another file:\ntruth: {path: labels.csv}",
                ),
            });
        };
        let chosen = model::choose(self, &header, truth_header.as_ref(), &truth, configured)?;
        let model::Chosen { outputs, members, passed_over } = chosen;
        let is_class_score = |name: &str| {
            let group = |name: &str| names::tagged(name).map(|found| (found.meaning, found.model));
            group(name).is_some_and(|own| {
                outputs.columns().any(|column| group(&header.names()[column]).as_ref() == Some(&own))
            })
        };
        if let Some((shown, name)) = self.files.further_columns().find(|(_, name)| is_class_score(name)) {
            let cause = format!("it has the column {}, which {} lacks", crate::text::name(name), self.files.shown());
            return Err(Unresolved { shown: shown.to_owned(), cause });
        }
        Ok(Layout {
            own,
            beside_truth,
            truth: truth.source,
            predicted: outputs.predicted,
            scores: outputs.scores,
            members,
            passed_over,
        })
    }

    /// The config's columns, with those of the member in `models` laid over them.
    fn columns(&self) -> Columns {
        let (models, shared) = (&self.reading.models, self.reading.columns.clone());
        let Some(own) = self.member.map_or(models.values().next(), |member| models.get(member)).cloned() else {
            return shared;
        };
        Columns {
            id: own.id.or(shared.id),
            truth: own.truth.or(shared.truth),
            weight: own.weight.or(shared.weight),
            count: own.count.or(shared.count),
            fold: own.fold.or(shared.fold),
            ..own
        }
    }

    /// Whether a table whose roles cannot be decided was meant to hold predictions all the same.
    pub fn looks_like_predictions(&self) -> bool {
        let header = Header::new(self.files, false);
        let is_output = |role| matches!(role, Role::Predicted | Role::Score(_));
        let is_truth =
            |meaning: &names::Meaning| meaning.role == Role::Truth && meaning.rank < WEAK && meaning.word != "true";
        let has_truth = header.meanings.iter().flatten().any(is_truth);
        let mut tagged = header.tagged.iter().flatten().map(|found| found.meaning);
        let configured = self.reading.models.values().chain([&self.reading.columns]).flat_map(output_names);
        header.ranked(is_output).first().is_some_and(|&(rank, _)| rank < WEAK || has_truth)
            || tagged.any(|found| {
                is_output(found.role)
                    && (found.rank < WEAK && (found.role == Role::Predicted || found.rank < 2) || has_truth)
            })
            || self.files.head.named && configured.into_iter().any(|name| header.find(name).is_some())
    }
}

fn configured_classes(columns: &Columns) -> Vec<&String> {
    if let Some(ScoreColumns::ByClass(by_class)) = &columns.scores { by_class.keys().collect() } else { Vec::new() }
}

fn output_names(columns: &Columns) -> Vec<&String> {
    let mut names: Vec<&String> =
        [&columns.predicted, &columns.score, &columns.confidence].into_iter().flatten().collect();
    match &columns.scores {
        Some(ScoreColumns::Array(name)) => names.push(name),
        Some(ScoreColumns::ByClass(by_class)) => names.extend(by_class.values()),
        None => {}
    }
    names
}

/// Whether a cell of the first rows could be a column's name.
pub(super) fn is_known(name: &str, reading: &Reading) -> bool {
    let is_configured = |columns: &Columns| {
        let others =
            [&columns.id, &columns.truth, &columns.weight, &columns.count, &columns.fold].into_iter().flatten();
        others.chain(output_names(columns)).any(|own| own.eq_ignore_ascii_case(name))
    };
    let mut configs =
        reading.models.values().chain([&reading.columns]).chain(reading.truth.as_ref().map(|truth| &truth.columns));
    let could_be_name = name.starts_with(|c: char| !c.is_ascii_digit()) && !name.contains([',', ';', '\t', '|']);
    // A title is a phrase; `lr_pred` is not.
    let is_tagged = || {
        name.len() < 100 && !name.contains(' ') && names::tagged(name).is_some_and(|found| found.meaning.rank < WEAK)
    };
    could_be_name
        && (names::meaning(name).is_some_and(|found| name != "True" && name != "TRUE" || found.word != "true")
            || is_tagged()
            || configs.any(is_configured))
}
