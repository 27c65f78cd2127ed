//! Gives every column of a model's files its role.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::explained::{self, Explained};
use super::header::Header;
use super::layout::{Divider, IdColumn, Layout, PossibleGroup, RowColumns, Source, Trust, Unresolved};
use super::model::{self, ModelChoice};
use super::names::{self, Role, WEAK};
use super::outputs::{Candidates, Models};
use super::{clues, groups, guess, ids, producers, samples, selectors, truth};
use crate::config::{Chosen, Columns, Reading};
use crate::input::files::Files;
use crate::input::table::column_name;

/// The files of one model, and what the config says of them.
pub(in crate::input) struct SchemaRequest<'a> {
    pub files: &'a Files,
    pub truth_file: Option<&'a Files>,
    pub reading: &'a Reading,
    pub slices: &'a [String],
    /// None while files are only being listed.
    explain: Option<&'a Chosen>,
    /// The header and the fields below are computed once for all the models in a file.
    header: Header<'a>,
    models: OnceCell<Models>,
    dividers: OnceCell<Vec<(Divider, usize)>>,
    keys: OnceCell<(Vec<usize>, Vec<usize>)>,
    possible_groups: OnceCell<(Option<PossibleGroup>, Option<PossibleGroup>)>,
    explained: OnceCell<Explained>,
}

impl<'a> SchemaRequest<'a> {
    pub fn new(files: &'a Files, truth_file: Option<&'a Files>, reading: &'a Reading, slices: &'a [String]) -> Self {
        Self {
            files,
            truth_file,
            reading,
            slices,
            header: Header::new(files, false, &reading.ignore_columns),
            models: OnceCell::new(),
            dividers: OnceCell::new(),
            keys: OnceCell::new(),
            possible_groups: OnceCell::new(),
            explain: None,
            explained: OnceCell::new(),
        }
    }

    pub fn explaining(self, explain: &'a Chosen) -> Self {
        Self { explain: Some(explain), ..self }
    }

    /// The same for every model in the files. Known once one of them has its layout.
    pub fn explained(&self) -> Option<&Explained> {
        self.explained.get()
    }

    /// Without a `member`, a file of several models gives the layout of its first.
    pub fn layout(&self, member: Option<&str>) -> Result<Layout, Unresolved> {
        let columns = self.columns(member);
        let mut header = self.header.clone();
        let configured = model::configured(&mut header, &columns)?;
        let (mut own, mut beside_truth) = (RowColumns::default(), RowColumns::default());
        let mut truth_header = self.truth_file.map(|files| Header::new(files, true, &self.reading.ignore_columns));
        let none = Columns::default();
        let of_truth = self.reading.truth.as_ref().map_or(&none, |truth| &truth.columns);

        selectors::take(self.reading, (&mut header, &mut own), (truth_header.as_mut(), &mut beside_truth))?;
        let roles = [
            ("weight", &columns.weight, &of_truth.weight, &mut own.weight, &mut beside_truth.weight),
            ("count", &columns.count, &of_truth.count, &mut own.count, &mut beside_truth.count),
            ("fold", &columns.fold, &of_truth.fold, &mut own.fold, &mut beside_truth.fold),
            ("seed", &columns.seed, &of_truth.seed, &mut own.seed, &mut beside_truth.seed),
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
            if let Some(other) = truth_header.as_mut().filter(|_| own.fold.or(self.files.path_fold()).is_none()) {
                let named = other.ranked(|role| role == Role::Fold).first().map(|&(_, column)| column);
                let is_filled =
                    |column: &usize| samples::values(other.files, *column).values.iter().all(|it| !it.is_empty());
                beside_truth.fold = named.filter(is_filled).map(|column| other.take(column));
            }
        }
        own.repeat = own.fold.and_then(|fold| producers::repeat(self.files, fold)).map(|column| header.take(column));
        for name in self.slices {
            match (header.find(name), truth_header.as_ref().and_then(|other| other.find(name))) {
                (Some(column), _) => own.slices.push((name.clone(), column)),
                (None, Some(column)) => beside_truth.slices.push((name.clone(), column)),
                (None, None) => {}
            }
        }

        // A composite id that is configured for one file applies to the other file too.
        let several = |names: &Option<Vec<String>>| names.clone().filter(|names| names.len() > 1);
        take_ids(&mut header, &columns.id.clone().or(several(&of_truth.id)), &mut own)?;
        let truth = match &mut truth_header {
            Some(other) => {
                take_ids(other, &of_truth.id.clone().or(several(&columns.id)), &mut beside_truth)?;
                let stated = other.take_configured("truth", of_truth.truth.as_ref())?;
                (own.id, beside_truth.id) = ids::pair(&mut header, own.id, other, beside_truth.id);
                match stated {
                    Some(column) => Some(truth::Truth { source: Source::One(column), sure: true }),
                    None => truth::in_own_file(other, &header, &columns, self.reading, self.slices)?,
                }
            }
            None => {
                let stated = header.take_configured("truth", columns.truth.as_ref())?;
                // Rows with counts have no id, whatever a column is called.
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
        // Taken after the id, which may also be the group. The truth file is preferred, since all models share it.
        match (truth_header.as_mut(), of_truth.group.as_ref(), columns.group.as_ref()) {
            (Some(other), Some(name), _) => beside_truth.group = other.take_configured("group", Some(name))?,
            (Some(other), None, Some(name)) if other.find(name).is_some() => {
                beside_truth.group = other.take_configured("group", Some(name))?
            }
            (.., name) => own.group = header.take_configured("group", name)?,
        }
        let Some(truth) = truth else { return Err(guess::no_truth(&header, truth_header.as_ref(), &columns)) };
        let choice = ModelChoice {
            reading: self.reading,
            member,
            header: &header,
            truth_header: truth_header.as_ref(),
            models: &self.models,
        };
        let model::ChosenColumns { outputs, members, unread_outputs } = model::choose(choice, &truth, configured)?;
        let is_class_score = |name: &str| {
            let group = |name: &str| names::tagged(name).map(|found| (found.meaning, found.model));
            group(name).is_some_and(|own| {
                outputs.columns().any(|column| group(&header.names()[column]).as_ref() == Some(&own))
            })
        };
        if let Some((shown, name)) = self.files.further_columns().find(|(_, name)| is_class_score(name)) {
            let cause = format!(
                "it has the column {}, which {} lacks. Give all files of one model the same columns",
                crate::text::quoted(name),
                self.files.shown()
            );
            return Err(Unresolved { shown: shown.to_owned(), cause: cause.into() });
        }
        outputs.columns().for_each(|column| _ = header.take(column));
        truth.source.columns().for_each(|column| _ = truth_header.as_mut().unwrap_or(&mut header).take(column));
        own.dividers = self.dividers.get_or_init(|| clues::dividers(&header, &own)).clone();
        if let Some(other) = &truth_header {
            beside_truth.dividers = clues::dividers(other, &beside_truth);
            beside_truth.dividers.retain(|&(kind, _)| matches!(kind, Divider::Splits | Divider::Datasets));
            (own.possible_keys, beside_truth.possible_keys) = self
                .keys
                .get_or_init(|| {
                    clues::keys((&header, &mut own), (other, &mut beside_truth), &truth.source);
                    (own.possible_keys.clone(), beside_truth.possible_keys.clone())
                })
                .clone();
        }
        if own.group.or(beside_truth.group).is_none() {
            (own.possible_group, beside_truth.possible_group) =
                *self.possible_groups.get_or_init(|| {
                    match truth_header
                        .as_ref()
                        .map(|other| groups::possible_group(other, &beside_truth, Some(&truth.source)))
                    {
                        Some(Some(column)) => (None, Some(column)),
                        Some(None) => (groups::possible_group(&header, &own, None), None),
                        None => (groups::possible_group(&header, &own, Some(&truth.source)), None),
                    }
                });
        }
        if own.weight.or(own.count).or(beside_truth.weight).or(beside_truth.count).is_none() {
            own.possible_weight = clues::possible_weight(&header, &own, truth_header.is_none());
            beside_truth.possible_weight =
                truth_header.as_ref().and_then(|other| clues::possible_weight(other, &beside_truth, false));
        }
        if let Some(chosen) = self.explain {
            let truth_side = truth_header.as_ref().map(|other| (other, &beside_truth));
            self.explained.get_or_init(|| {
                let of_models = self.columns_of_models(&members);
                explained::choose(chosen, (&header, &own), truth_side, &|column| of_models.contains(&column))
            });
        }
        Ok(Layout {
            own,
            beside_truth,
            truth: truth.source,
            predicted: outputs.predicted,
            scores: outputs.scores,
            members,
            unread_outputs,
        })
    }

    /// In a file of several models, the labels and scores of each.
    fn columns_of_models(&self, members: &[String]) -> HashSet<usize> {
        let configured = self.reading.models.values().flat_map(Columns::outputs);
        let by_name = members.iter().filter_map(|member| self.models.get()?.named.get(member));
        configured.filter_map(|name| self.header.find(name)).chain(by_name.flat_map(Candidates::columns)).collect()
    }

    /// The config's columns, overridden by those that `models` gives for this member.
    fn columns(&self, member: Option<&str>) -> Columns {
        let (models, shared) = (&self.reading.models, self.reading.columns.clone());
        let Some(own) = member.map_or(models.values().next(), |member| models.get(member)).cloned() else {
            return shared;
        };
        own.or_rows_of(shared)
    }

    /// In a table without a known prediction column, the name of one that may be it, such as a misspelt one.
    pub fn unnamed_output(&self) -> Option<String> {
        let of_truth_file = self.truth_file.map(|files| Header::new(files, true, &self.reading.ignore_columns));
        let holder = of_truth_file.as_ref().unwrap_or(&self.header);
        let in_truth_file = self.reading.truth.as_ref().and_then(|truth| truth.columns.truth.as_ref());
        let configured = in_truth_file.or(self.reading.columns.truth.as_ref()).and_then(|name| holder.find(name));
        // In a table of its own, a name such as `target` usually marks training data.
        let is_sure = |&&(rank, _): &&(u8, usize)| rank < WEAK || of_truth_file.is_some();
        let named = holder.ranked(|role| role == Role::Truth).first().filter(is_sure).map(|&(_, column)| column);
        let truth = configured.or(named)?;
        let mut header = self.header.clone();
        if let Some(own_copy) = header.find(&holder.names()[truth]) {
            header.take(own_copy);
        }
        guess::unnamed_output(&header, (holder, truth)).map(|column| column_name(header.names(), column))
    }

    /// Whether a table whose roles cannot be decided was meant to hold predictions all the same.
    pub fn looks_like_predictions(&self) -> bool {
        let header = &self.header;
        let is_output = |role| matches!(role, Role::Predicted | Role::Score(_));
        let is_truth =
            |meaning: &names::Meaning| meaning.role == Role::Truth && meaning.rank < WEAK && meaning.word != "true";
        let has_truth = header.meanings.iter().flatten().any(is_truth);
        let mut tagged = header.tagged.iter().flatten().map(|found| found.meaning);
        let configured = self.reading.models.values().chain([&self.reading.columns]).flat_map(Columns::outputs);
        header.ranked(is_output).first().is_some_and(|&(rank, _)| rank < WEAK || has_truth)
            || tagged.any(|found| {
                is_output(found.role)
                    && (found.rank < WEAK && (found.role == Role::Predicted || found.rank < 2) || has_truth)
            })
            || self.files.head.named && configured.into_iter().any(|name| header.find(name).is_some())
    }
}

fn take_ids(header: &mut Header, names: &Option<Vec<String>>, columns: &mut RowColumns) -> Result<(), Unresolved> {
    if let [column, further @ ..] = &header.take_all("id", names)?[..] {
        (columns.id, columns.further_ids) = (Some(IdColumn { column: *column, trust: Trust::Sure }), further.to_vec());
    }
    Ok(())
}

/// Whether a cell of the first rows could be a column's name.
pub(in crate::input) fn is_known(name: &str, reading: &Reading) -> bool {
    let could_be_name = name.starts_with(|c: char| !c.is_ascii_digit()) && !name.contains([',', ';', '\t', '|']);
    // A name with spaces is more likely a title than a column such as `lr_pred`.
    let is_tagged = || {
        name.len() < 100 && !name.contains(' ') && names::tagged(name).is_some_and(|found| found.meaning.rank < WEAK)
    };
    could_be_name
        && (names::meaning(name).is_some_and(|found| name != "True" && name != "TRUE" || found.word != "true")
            || is_tagged()
            || reading.named_columns().any(|own| own.eq_ignore_ascii_case(name)))
}
