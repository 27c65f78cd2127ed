//! How a model's test set differs from its dataset's, and what to do about it.

use std::collections::HashSet;

use super::validate::ValidatedModel;
use crate::config::{Analysis, MissingRows};
use crate::data::pick;
use crate::number::percent;
use crate::text::{counted, quoted, quoted_list, thousands};

#[derive(Debug)]
pub(crate) struct Mismatch {
    /// The text that follows the model's name.
    pub fact: String,
    /// The first row that differs. An id may be private, so only a terminal shows it.
    pub example: String,
    pub advice: &'static str,
}

const SAME_ROWS: &str = "Test every model on the same rows. If this model is meant for other data, \
    give it its own entry in `experiments`, and set `dataset` there to a new name.";
const SAME_ORDER: &str = "Without a unique id in both files, rows are matched by position. \
    Save the same rows in the same order, or add a column `id` to both files.";
const NO_IDS: &str = "Predict the same rows with every model. If one file lacks only a few rows, `missing_rows` can \
    allow that, but both files then need a column `id`.";
const FEW_MISSING: &str = "Predict the missing rows. Or set `missing_rows: drop` to measure all models without them, \
    or `missing_rows: wrong` to count them as errors. Both allow up to 5% of the rows to be missing, unless you raise \
    `max_missing`.";

const FEW_EXTRA: &str = "If those rows belong to the test set, predict them with the other models too. Otherwise, \
    remove them from this model's file. If they are at most 5% of the rows, you can instead set `missing_rows: drop` \
    to measure all models without them.";

impl Mismatch {
    /// `theirs` is the model whose test set is the dataset's, and `other` is its name in quotes. `rows_missing` is what
    /// `missing_rows` counted.
    pub(super) fn of(
        own: &ValidatedModel,
        rows_missing: u64,
        (other, theirs): (&str, &ValidatedModel),
        analysis: &Analysis,
    ) -> Self {
        let theirs = as_read(theirs);
        let folds = lacking_folds(own, theirs);
        if !folds.is_empty() {
            let noun = if folds.len() == 1 { "fold" } else { "folds" };
            let fact = format!("lacks the {noun} {}, which {other} has", quoted_list(folds, 5));
            return Self::new(fact, "Restore the missing predictions, or run those folds again.");
        }
        let (rows, their_rows) = (own.facts.test_set.rows, theirs.facts.test_set.rows);
        if rows_missing > 0 {
            let fact = format!(
                "lacks {} of {}, which is more than the {} that `max_missing` allows",
                thousands(rows_missing),
                counted(rows + rows_missing, "row"),
                percent(analysis.tolerance())
            );
            return Self::new(
                fact,
                "Predict the missing rows, or raise `max_missing`. For example, 0.5 allows half of the rows to be \
                 missing.",
            );
        }
        let by_id = Self::by_id(own, theirs, other, analysis);
        by_id.or_else(|| Self::by_position(own, theirs, other)).unwrap_or_else(|| {
            let fact = match rows == their_rows {
                true => format!(
                    "has a different test set from {other}: the ids, the true labels or the sample weights differ"
                ),
                false => format!("has {}, but {other} has {}", counted(rows, "row"), thousands(their_rows)),
            };
            let lacks_ids = [own, theirs].iter().any(|model| model.facts.test_set.ids.is_none());
            Self::new(fact, if lacks_ids && rows != their_rows { NO_IDS } else { SAME_ROWS })
        })
    }

    /// For a model whose own settings leave out more rows than those of the other model.
    pub(super) fn caused_by_settings(self) -> Self {
        let advice = "Its `where` or `ignore_labels` removes those rows when the file is read. To measure all models \
            without them, set `missing_rows: drop` at the top level of the config. If they are more than 5% of the \
            rows, also raise `max_missing`.";
        Self { advice, ..self }
    }

    fn new(fact: String, advice: &'static str) -> Self {
        Self { fact, example: String::new(), advice }
    }

    fn by_id(own: &ValidatedModel, theirs: &ValidatedModel, other: &str, analysis: &Analysis) -> Option<Self> {
        let (ids, their_ids) = (own.facts.test_set.id_index()?, theirs.facts.test_set.id_index()?);
        let places = ids.find_in(&their_ids);
        let shared = places.iter().enumerate().filter_map(|(row, place)| Some((row, (*place)? as usize)));
        if let Some((fact, row)) = differing_rows(own, theirs, other, &shared.collect::<Vec<_>>()) {
            // If no row differs, only one of the two has weights.
            let Some(row) = row else {
                return Some(Self::new(fact, "Use sample weights for every model, or for none."));
            };
            let example = format!("The first such row has the id {}.", quoted(&ids.in_row_order().get(row)));
            let advice = "Check which file is right. If this model is meant for other data, \
                give it its own entry in `experiments`, and set `dataset` there to a new name.";
            return Some(Self { fact, example, advice });
        }
        let their_places = their_ids.find_in(&ids);
        let [extra, lacking] = [&places, &their_places].map(|it| it.iter().filter(|it| it.is_none()).count() as u64);
        let of_theirs = format!("of the {} that {other} has", counted(their_places.len() as u64, "row"));
        let fact = match (lacking, extra) {
            (0, 0) => return None,
            (_, 0) => format!("lacks {} {of_theirs}", thousands(lacking)),
            (0, _) => format!("has {} that {other} lacks", counted(extra, "row")),
            _ => format!("lacks {} {of_theirs}, and has {} with other ids", thousands(lacking), counted(extra, "row")),
        };
        let (holder, places) = if lacking > 0 { (&their_ids, &their_places) } else { (&ids, &places) };
        let first = quoted(&holder.in_row_order().get(places.iter().position(Option::is_none)?));
        // `missing_rows` does not join two test sets that share under half of their rows.
        let may_join = analysis.missing_rows == MissingRows::Fail && 2 * extra <= own.facts.test_set.rows;
        let (kind, few) = if lacking > 0 { ("missing", FEW_MISSING) } else { ("extra", FEW_EXTRA) };
        let advice = if may_join { few } else { SAME_ROWS };
        Some(Self { fact, example: format!("The first {kind} id is {first}."), advice })
    }

    fn by_position(own: &ValidatedModel, theirs: &ValidatedModel, other: &str) -> Option<Self> {
        let sets = [&own.facts.test_set, &theirs.facts.test_set];
        if sets[0].rows != sets[1].rows || sets.iter().any(|set| set.counts.is_some()) {
            return None;
        }
        // A file with ids is held in the order of its ids, so its positions are not those of the file.
        match sets.map(|set| set.ids.is_some()) {
            [true, true] => return None,
            [false, false] => {}
            _ => {
                return Some(Self::new(
                    format!("has other true labels than {other}, or has them in another order"),
                    SAME_ORDER,
                ));
            }
        }
        let pairs: Vec<_> = (0..sets[0].truth.len()).map(|row| (row, row)).collect();
        let (fact, row) = differing_rows(own, theirs, other, &pairs)?;
        let example = row.map(|row| {
            format!("The first difference is in row {}, not counting the header.", thousands(row as u64 + 1))
        });
        Some(Self { fact, example: example.unwrap_or_default(), advice: SAME_ORDER })
    }
}

/// The model before `missing_rows` gave it a common test set.
fn as_read(model: &ValidatedModel) -> &ValidatedModel {
    model.realigned.as_ref().map_or(model, |realigned| &realigned.as_read)
}

/// Empty unless both have folds, and the model has no fold that the other lacks.
fn lacking_folds<'a>(own: &ValidatedModel, theirs: &'a ValidatedModel) -> Vec<&'a str> {
    let (Some((_, own)), Some((_, theirs))) = (own.folds.first(), theirs.folds.first()) else { return Vec::new() };
    let known: HashSet<&str> = own.values.iter().collect();
    let lacking: Vec<&str> = theirs.values.iter().filter(|fold| !known.contains(fold)).collect();
    if known.len() + lacking.len() == theirs.values.len() { lacking } else { Vec::new() }
}

/// How the true labels, or else the weights, differ on these pairs of rows, and the model's first row that differs.
fn differing_rows(
    own: &ValidatedModel,
    theirs: &ValidatedModel,
    other: &str,
    pairs: &[(usize, usize)],
) -> Option<(String, Option<usize>)> {
    let ((labels, codes), (mut vocabulary, their_codes)) = (own.true_labels(), theirs.true_labels());
    let codes = pick(&vocabulary.absorb(&labels.spelt_like(&vocabulary)), &codes);
    let (own, theirs) = (&own.facts.test_set, &theirs.facts.test_set);
    let count = |noun: &str, differs: &dyn Fn(usize, usize) -> bool| {
        let mut rows = pairs.iter().filter(|&&(row, place)| differs(row, place));
        let first = rows.next()?.0;
        let rows = counted(1 + rows.count() as u64, "row");
        Some((format!("disagrees with {other} about the {noun} on {rows}"), Some(first)))
    };
    let labels_differ =
        |row: usize, place: usize| codes[own.truth[row] as usize] != their_codes[theirs.truth[place] as usize];
    count("true labels", &labels_differ).or_else(|| match (&own.weights, &theirs.weights) {
        (Some(own), Some(theirs)) => count("sample weights", &|row, place| own[row] as f32 != theirs[place] as f32),
        (Some(_), None) => Some((format!("has sample weights, but {other} has none"), None)),
        (None, Some(_)) => Some((format!("has no sample weights, but {other} has them"), None)),
        (None, None) => None,
    })
}
