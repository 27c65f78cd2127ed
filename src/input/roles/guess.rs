//! The most likely column for a role that the column names do not decide, judged by the first rows.

use std::collections::HashMap;

use super::header::Header;
use super::layout::Unresolved;
use super::names::{Role, Scale, WEAK, key};
use crate::config::Columns;
use crate::data::{Categories, spelt_as_digit};
use crate::input::answers::Spellings;
use crate::input::hint;
use crate::input::table::{cells, full_name};

/// Names for the true label next to a prediction. They are too common to identify a prediction file by themselves.
const TRUTHS: &str = "answer answers correctanswer goldanswer trueanswer expectedanswer referenceanswer answerkey \
                      actualvalue actualvalues truevalue truevalues observedvalue observedvalues groundtruthlabel";
const PREDICTIONS: &str = "predictedvalue predictedvalues predictedanswer modelanswer modeloutput";
/// Parts of a name that suggest that the column is the model's output.
const OUTPUT_WORDS: &str = "pred output response answer completion content guess choice result model llm";
/// Flags about the evaluation, and not about the row.
const NOT_TARGETS: &str = "correct right wrong incorrect error match ok valid train test val pred";
const MOST_TRIED: usize = 400;
/// On fewer rows, two columns often agree by chance.
const FEWEST_ROWS: usize = 20;

fn is_among(name: &str, words: &str) -> bool {
    words.split_whitespace().any(|word| word == key(name))
}

fn mentions(name: &str, words: &str) -> bool {
    words.split_whitespace().any(|word| key(name).contains(word))
}

/// How well a column's first rows match those of a column of labels.
#[derive(Clone, Copy, Default)]
struct Fit {
    /// The share of its rows that name one of the labels.
    shared: f64,
    /// Cohen's kappa.
    agreement: f64,
    /// Whether its cells match the labels only when they are read as `free_text`.
    needs_free_text: bool,
}

impl Fit {
    fn agrees(self) -> bool {
        self.shared > 0.5 && self.agreement > 0.3
    }
}

/// A column of probabilities is turned into labels with a threshold of 0.5.
fn labels(sample: &Categories) -> Vec<String> {
    let are_scores = sample.values.iter().any(|cell| cells::number(cell).is_ok_and(|value| value.fract() != 0.0))
        && sample.values.iter().all(|cell| cells::number(cell).is_ok_and(|value| (0.0..=1.0).contains(&value)));
    let label = |cell: &str| match cells::number(cell) {
        Ok(score) if are_scores => u8::from(score >= 0.5).to_string(),
        _ => spelt_as_digit(&crate::data::canonical_label(cell)).to_owned(),
    };
    (0..sample.codes.len()).map(|row| label(sample.value(row))).collect()
}

fn fit(own: &[String], known: &[String]) -> Fit {
    let spellings = Spellings::of(known);
    let named: Vec<Option<&str>> = own.iter().map(|cell| spellings.class_of(cell)).collect();
    let share = |count: usize, of: usize| count as f64 / of.max(1) as f64;
    let mut counts: HashMap<&str, usize> = HashMap::new();
    known.iter().for_each(|label| *counts.entry(label).or_default() += 1);
    let by_chance = share(named.iter().flatten().map(|label| counts[label]).sum(), own.len() * known.len());
    let seen = share(named.iter().zip(known).filter(|(own, known)| **own == Some(known)).count(), own.len());
    Fit {
        shared: share(named.iter().flatten().count(), own.len()),
        agreement: if by_chance < 1.0 { (seen - by_chance) / (1.0 - by_chance) } else { 0.0 },
        needs_free_text: named.iter().zip(own).any(|(named, own)| named.is_some_and(|named| named != own)),
    }
}

/// Columns with their first rows.
struct Sampled(Vec<(usize, Categories)>);

impl Sampled {
    fn of(header: &Header, columns: impl Iterator<Item = usize>) -> Self {
        let columns: Vec<usize> = columns.take(MOST_TRIED).collect();
        let samples = if columns.is_empty() { Vec::new() } else { header.files.sample(&columns) };
        Self(columns.into_iter().zip(samples).collect())
    }

    /// The columns that have no role and could hold classes.
    fn labels(header: &Header) -> Self {
        let has_no_role = |column: &usize| header.meanings[*column].is_none_or(|found| found.role == Role::Truth);
        let mut all = Self::of(header, header.free().filter(has_no_role));
        all.0.retain(|(_, sample)| !sample.values.iter().any(cells::has_fraction));
        all
    }

    /// Best first.
    fn ranked(&self, known: &[String], bonus: impl Fn(usize) -> bool) -> Vec<(usize, Fit)> {
        let fits = self.0.iter().map(|(column, sample)| (*column, fit(&labels(sample), known)));
        let mut fits: Vec<_> = fits.filter(|(column, fit)| fit.shared > 0.0 || bonus(*column)).collect();
        let merit = |&(column, fit): &(usize, Fit)| fit.shared + fit.agreement + f64::from(u8::from(bonus(column)));
        fits.sort_by(|left, right| merit(right).total_cmp(&merit(left)));
        fits
    }
}

fn labels_of(header: &Header, column: usize) -> Vec<String> {
    header.files.sample(&[column]).first().map(labels).unwrap_or_default()
}

/// The column that holds the model's labels or else its score, by the config or by its name.
pub(super) fn output(header: &Header, columns: &Columns) -> Option<usize> {
    let configured = columns.outputs().into_iter().find_map(|name| header.find(name));
    let role = |column: usize| header.meanings[column].or(header.tagged[column].as_ref().map(|found| found.meaning));
    let with =
        |test: &dyn Fn(Role, u8) -> bool| header.free().find(|&it| role(it).is_some_and(|it| test(it.role, it.rank)));
    configured
        .or_else(|| with(&|role, rank| role == Role::Predicted && rank < WEAK))
        .or_else(|| named_prediction(header))
        .or_else(|| with(&|role, rank| matches!(role, Role::Score(scale) if scale != Scale::Confidence) && rank < WEAK))
}

pub(super) fn named_prediction(header: &Header) -> Option<usize> {
    header.spare().into_iter().find(|&column| is_among(&header.names()[column], PREDICTIONS))
}

/// PyCaret writes its prediction right after the target, which keeps its own name.
fn before_prediction(header: &Header) -> Option<usize> {
    header.names().iter().position(|name| name == "prediction_label")?.checked_sub(1)
}

/// A truth that has no known name, if its name and its values both point to it and to no other column.
pub(super) fn sure_truth(header: &Header, columns: &Columns) -> Option<usize> {
    let output = output(header, columns)?;
    let name = |column: usize| &*header.names()[column];
    let is_flag = |name: &str| {
        let rest = ["is_", "has_"].iter().find_map(|start| name.to_lowercase().strip_prefix(start).map(str::to_owned));
        rest.is_some_and(|rest| !mentions(&rest, NOT_TARGETS))
    };
    let said = labels_of(header, output);
    let mut fits = Sampled::labels(header).0;
    fits.retain(|(column, _)| *column != output && !header.files.is_hidden(*column));
    let fits: Vec<(usize, Fit)> = fits.iter().map(|(column, sample)| (*column, fit(&said, &labels(sample)))).collect();
    let only = |test: &dyn Fn(usize, Fit) -> bool| {
        let mut passing = fits.iter().filter(|(column, fit)| fit.shared > 0.5 && test(*column, *fit));
        passing.next().filter(|_| passing.next().is_none()).map(|&(column, _)| column)
    };
    let agrees = |fit: Fit| fit.agrees() && said.len() >= FEWEST_ROWS;
    only(&|column, _| is_among(name(column), TRUTHS))
        .or_else(|| only(&|column, fit| Some(column) == before_prediction(header) && agrees(fit)))
        .or_else(|| only(&|_, _| true).and(only(&|column, fit| is_flag(name(column)) && agrees(fit))))
}

/// A column without a known name that agrees with the true labels as a model's labels or scores would.
pub(super) fn unnamed_output(header: &Header, (truth_header, truth): (&Header, usize)) -> Option<usize> {
    let truth = labels_of(truth_header, truth);
    let unnamed = Sampled::of(header, header.free().filter(|&column| header.meanings[column].is_none()));
    let (column, _) = unnamed.ranked(&truth, |_| false).into_iter().find(|(_, fit)| fit.agrees())?;
    (truth.len() >= FEWEST_ROWS).then_some(column)
}

/// PyCaret's target, if it fits the predictions better than a column that is only named like a truth.
pub(super) fn rival_truth(header: &Header, named: usize) -> Option<usize> {
    let rival = before_prediction(header).filter(|&rival| rival != named && header.is_free(rival))?;
    let said = labels_of(header, rival + 1);
    let [rivals, own] = [rival, named].map(|column| fit(&labels_of(header, column), &said));
    (rivals.shared > 0.5 && rivals.agreement > own.agreement.max(0.0)).then_some(rival)
}

fn spelt(header: &Header, column: Option<usize>) -> String {
    column.map_or("COLUMN".to_owned(), |column| hint::yaml(&full_name(header.names(), column)))
}

/// The most likely role and column of the model's output, and whether it holds free text.
fn likeliest_output(
    header: &Header,
    truth: &[String],
    other_than: Option<usize>,
) -> (&'static str, Option<usize>, bool) {
    let all = Sampled::of(header, header.free().filter(|&column| Some(column) != other_than));
    let best = all.ranked(truth, |column| mentions(&header.names()[column], OUTPUT_WORDS)).into_iter().next();
    let sample = best.and_then(|(best, _)| all.0.iter().find(|(column, _)| *column == best));
    let is_score = sample.is_some_and(|(_, sample)| {
        sample.values.iter().all(|cell| cells::number(cell).is_ok()) && sample.values.iter().any(cells::has_fraction)
    });
    let is_free_text = !is_score && best.is_some_and(|(_, fit)| fit.needs_free_text);
    (if is_score { "score" } else { "predicted" }, best.map(|(column, _)| column), is_free_text)
}

/// The config lines that name `roles` and the most likely output column.
fn with_output(
    header: &Header,
    truth: &[String],
    truth_column: Option<usize>,
    mut roles: Vec<(&str, String)>,
) -> String {
    let (role, column, is_free_text) = likeliest_output(header, truth, truth_column);
    roles.push((role, spelt(header, column)));
    let free_text = if is_free_text { format!("\n{}", hint::FREE_TEXT) } else { String::new() };
    hint::columns(roles) + &free_text
}

/// `truth` is its header and its column, where it has just one.
pub(super) fn no_output(header: &Header, truth: Option<(&Header, usize)>) -> Unresolved {
    let truth = truth.map(|(header, column)| labels_of(header, column)).unwrap_or_default();
    let several = hint::or("for several models", "models: {NAME: {predicted: COLUMN}}");
    let config = format!("{}\n{several}", with_output(header, &truth, None, Vec::new()));
    header.unresolved("no column has a usual name for predictions, such as `y_pred` or `y_score`", &config)
}

/// Suggests a truth column and, if that is also unknown, a prediction column.
pub(super) fn no_truth(header: &Header, truth_header: Option<&Header>, columns: &Columns) -> Unresolved {
    let (holder, output) = (truth_header.unwrap_or(header), output(header, columns));
    let mut candidates = Sampled::labels(holder);
    candidates.0.retain(|(column, _)| truth_header.is_some() || Some(*column) != output);
    let is_named = |column: usize| mentions(&holder.names()[column], "label gold truth true actual expected target");
    let likeliest = match output {
        Some(output) => {
            let said = labels_of(header, output);
            let fits = |sample: &Categories| fit(&said, &labels(sample));
            let merit = |(column, sample): &(usize, Categories)| {
                let repeats = sample.values.len() < sample.codes.len() || sample.codes.len() < 4;
                let fit = fits(sample);
                // A column of amounts may contain a 1 too, but few of its values are ever predicted.
                let has_classes = fit.needs_free_text || self::fit(&labels(sample), &said).shared > 0.25;
                (repeats && (fit.shared > 0.0 && has_classes || is_named(*column)))
                    .then(|| (fit.shared + fit.agreement + f64::from(u8::from(is_named(*column))), *column))
            };
            candidates.0.iter().rev().filter_map(merit).max_by(|left, right| left.0.total_cmp(&right.0)).map(|it| it.1)
        }
        None => {
            let varies = |(_, sample): &&(usize, Categories)| (2..sample.codes.len()).contains(&sample.values.len());
            let doubt = |(column, sample): &&(usize, Categories)| {
                (!is_named(*column), mentions(&holder.names()[*column], OUTPUT_WORDS), sample.values.len())
            };
            candidates.0.iter().filter(varies).min_by_key(doubt).map(|(column, _)| *column)
        }
    };
    let truth = likeliest.map(|column| labels_of(holder, column)).unwrap_or_default();
    let named = vec![("truth", spelt(holder, likeliest))];
    if let Some(other) = truth_header {
        let mut config = other.in_config(hint::columns(named));
        if output.is_none() && header.spare().len() > 1 {
            config = format!("{config}\n{}", with_output(header, &truth, None, Vec::new()));
        }
        return other.unresolved("it is not clear which column holds the true labels", &config);
    }
    let config = match (output, likeliest) {
        (Some(_), None) => hint::TRUTH_FILE.to_owned(),
        (None, _) if header.spare().len() == 1 => hint::TRUTH_FILE.to_owned(),
        (Some(_), _) => format!("{}\n{}", hint::columns(named), hint::or("if it is in another file", hint::TRUTH_FILE)),
        (None, _) => with_output(header, &truth, likeliest, named),
    };
    let mut unresolved = header.unresolved("no column of true labels was found", &config);
    if unresolved.cause.config() == [hint::TRUTH_FILE] {
        let advice = "Add the true labels to this file as a column `y_true`. Or save them in a separate file, and \
            pass that with --truth or set:";
        unresolved.cause = unresolved.cause.without_remedy().with_advice(advice).with_config(hint::TRUTH_FILE);
    }
    unresolved
}
