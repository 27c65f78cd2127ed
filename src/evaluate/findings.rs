//! Signs that a number may be misleading. Each message says what was seen, why it matters and what to do.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::diagnostics::Diagnostics;
use crate::metrics::{self, metric_phrase};

use super::leaderboard::majority;
use super::shared_findings::{Observation, findings};
use crate::config::Analysis;
use crate::data::INVALID;
use crate::message::Message;

use crate::number::Decimals;
use crate::resolve::{LEAST_ROWS, Mismatch, SliceFaults, default_threshold};
use crate::results::{Code, Dataset, Estimate, Finding, Measured, Model, Severity, Task};
use crate::text::{counted, list, quoted, quoted_list};

/// All that is known of one model.
struct Subject<'a> {
    dataset: &'a Dataset,
    model: &'a Model,
    diagnostics: &'a Diagnostics,
    slices: &'a SliceFaults,
    mismatch: Option<&'a Mismatch>,
}

type Check = fn(&Subject) -> Option<Observation>;

const CHECKS: &[(Code, Check)] = &[
    (Code::TestSetDiffers, test_set_differs),
    (Code::SettingUnused, lacks_primary_metric),
    (Code::NoBetterThanMajority, no_better_than_majority),
    (Code::NoBetterThanTrivial, no_better_than_trivial),
    (Code::ClassNeverPredicted, class_never_predicted),
    (Code::OneAnswerDominates, one_answer_dominates),
    (Code::IdenticalPredictions, identical_seeds),
    (Code::UnknownPredictedClass, unknown_predicted_class),
    (Code::ScoresLookInverted, scores_look_inverted),
    (Code::ScoresAreLabels, scores_are_labels),
    (Code::LabelsDisagreeWithScores, labels_disagree_with_scores),
    (Code::PerfectScore, perfect_score),
    (Code::SliceMissing, slice_missing),
    (Code::SliceDiffers, slice_differs),
];

/// `of_models` is in the order of the dataset's models.
pub(crate) fn diagnose(
    dataset: &Dataset,
    analysis: &Analysis,
    of_models: &[(&Diagnostics, &SliceFaults, Option<&Mismatch>)],
) -> Vec<Finding> {
    let subject = |(model, &(diagnostics, slices, mismatch))| Subject { dataset, model, diagnostics, slices, mismatch };
    let subjects: Vec<Subject> = dataset.models.iter().zip(of_models).map(subject).collect();
    let mut all = Vec::new();
    // A user who has set costs for the errors does not need accuracy, and may want most rows flagged.
    let is_priced = dataset.task == Task::Binary && analysis.weighs_errors();
    let is_noise = |code: Code| is_priced && matches!(code, Code::NoBetterThanMajority | Code::OneAnswerDominates);
    for &(code, check) in CHECKS.iter().filter(|(code, _)| !is_noise(*code)) {
        let seen: Vec<_> = subjects.iter().filter_map(|it| Some((it.model, check(it)?))).collect();
        all.extend(findings(code, &dataset.name, seen));
    }
    all.extend(findings(Code::IdenticalPredictions, &dataset.name, identical_predictions(&subjects)));
    all.extend(no_positives(dataset).or_else(|| small_support(dataset)));
    all.extend(lost_slice(dataset));
    all
}

fn test_set_differs(Subject { mismatch, .. }: &Subject) -> Option<Observation> {
    let Mismatch { fact, example, advice } = (*mismatch)?;
    let fact = format!("has no rank and cannot pass a gate, because it {fact}");
    Some(Observation::new(fact, advice).with_excerpt(example))
}

fn lacks_primary_metric(Subject { dataset, model, .. }: &Subject) -> Option<Observation> {
    if model.rank.is_some() || !dataset.shares_test_set(model) {
        return None;
    }
    let reason = model.measured.metrics.get(&dataset.primary_metric).and_then(|it| it.reason.as_deref());
    let needs_scores = metrics::find(&dataset.primary_metric).is_some_and(|metric| metric.needs_scores());
    let (cause, advice) = match (reason, model.score_kind) {
        (Some(reason), _) => (
            format!("is undefined: {reason}"),
            "Check the model and the test rows for that cause, or choose another `primary_metric`.",
        ),
        (None, None) if needs_scores => (
            "needs scores, and its file has none".into(),
            "Add a column of scores such as `y_score`, or set `primary_metric` to a metric that needs only labels.",
        ),
        (None, _) if needs_scores => (
            "cannot be computed from its kind of scores".into(),
            "Save the probability of each class. If the scores are logits, set `score_kind: logit`.",
        ),
        (None, _) => {
            ("needs a column that its file does not have".into(), "Add the column that `track` or `costs` names.")
        }
    };
    let fact = format!("has no rank, because the primary metric, {}, {cause}", metric_phrase(&dataset.primary_metric));
    Some(Observation::new(fact, advice))
}

const MOSTLY_INVALID: &str = "Most of its answers do not match any class. Look at some of them, and extract the \
    class with a pattern such as `free_text: {extract: 'answer is (.+)'}`.";

fn is_mostly_invalid(model: &Model) -> bool {
    model.measured.value("invalid_rate").is_some_and(|rate| rate > 0.5)
}

fn no_better_than_majority(subject @ Subject { dataset, model, .. }: &Subject) -> Option<Observation> {
    let (majority, accuracy) = (majority(model, dataset.task)?, model.measured.value("accuracy")?);
    let classes = model.per_class.values().filter(|class| class.support.0 > 0.0).count();
    let balanced = model.measured.metrics.get("balanced_accuracy")?;
    let has_skill = !is_mostly_invalid(model) && balanced.low.is_some_and(|low| low > 1.0 / classes as f64);
    let invalid_rate = model.measured.value("invalid_rate").unwrap_or(0.0);
    let advice = match has_skill {
        true if invalid_rate > 0.0 && accuracy / (1.0 - invalid_rate) > majority.accuracy => {
            "The cause is its rows without a valid prediction, which count as wrong. Predict those rows again."
        }
        true if dataset.primary_metric == "accuracy" => {
            "This is common with imbalanced classes. The model has still learned something, because its balanced \
             accuracy is above chance. If the rare classes matter, set `primary_metric` to `mcc` or \
             `balanced_accuracy`. If only accuracy matters, check the model's threshold."
        }
        true => {
            "This is common with imbalanced classes. The model has still learned something, because its balanced \
             accuracy is above chance. You need to act only if accuracy matters to you. In that case, check the \
             model's threshold."
        }
        false if is_mostly_invalid(model) => MOSTLY_INVALID,
        false if scores_look_inverted(subject).is_some() => {
            "The likely cause is that the scores are inverted. See the finding `scores_look_inverted`."
        }
        false if auc_of(model).and_then(|auc| auc.low).is_some_and(|low| low > 0.5) => {
            "The scores do separate the classes, so the threshold is the likely cause. Set `threshold` or \
             `tune_threshold`."
        }
        false => {
            "The model is no better than guessing. Check its training, and check with `clfreport scan` how its file \
             is read. If it has no ids, also check the order of its rows."
        }
    };
    let (class, constant) = (quoted(&majority.class), majority.accuracy);
    let fact = format!("has accuracy {accuracy:.3}, which is no better than always predicting {class} ({constant:.3})");
    let seen = Observation::new(fact, advice);
    let seen = if has_skill && dataset.primary_metric != "accuracy" { seen.into_note() } else { seen };
    (classes > 1 && accuracy <= majority.accuracy + 1e-12).then_some(seen)
}

/// A warning for the model that the report recommends, and a note for the others.
fn no_better_than_trivial(Subject { dataset, model, .. }: &Subject) -> Option<Observation> {
    let (cost, (policy, trivial)) = (model.measured.value("cost")?, model.cost_without_model()?);
    let advice = match dataset.task {
        Task::Binary => {
            "Another threshold may lower the cost. Choose one on validation rows, for example with `tune_threshold: \
             {split: val, goal: min_cost}`."
        }
        _ => {
            "To lower the cost, change the code that makes the predictions: for each row, use the probabilities and \
             the cost matrix to choose the class with the lowest expected cost."
        }
    };
    let [own, without] = [cost, trivial].map(|cost| Decimals::for_rows(dataset.rows).value(cost));
    let seen = Observation::new(format!("has a cost of {own} per row, but {policy} is cheaper, at {without}"), advice);
    (cost > trivial + 1e-9 * trivial.abs()).then(|| if model.rank == Some(1) { seen } else { seen.into_note() })
}

fn one_answer_dominates(subject @ Subject { model, .. }: &Subject) -> Option<Observation> {
    /// How much larger the share of an answer must be than the share of its class.
    const LEAST_EXCESS: f64 = 0.3;
    let total: f64 = model.confusion.iter().map(|cell| cell.count.0).sum();
    let answers = model.confusion.iter().map(|cell| (&cell.predicted, cell.count.0 / total));
    let (class, share) = answers.into_grouping_map().sum().into_iter().find(|(_, share)| *share > 0.5)?;
    let true_share = model.per_class.get(class).filter(|_| class != INVALID)?.support.0 / total;
    let is_clear = model.rows as f64 >= LEAST_ROWS && share - true_share >= LEAST_EXCESS;
    let [share, true_share] = [share, true_share].map(|share| format!("{:.0}%", 100.0 * share));
    // Either of those findings gives the cause.
    (is_clear && class_never_predicted(subject).or_else(|| scores_look_inverted(subject)).is_none()).then(|| {
        Observation::new(
            format!(
                "predicts {0} for {share} of the rows, but only {true_share} of the rows have the true label {0}",
                quoted(class)
            ),
            "Check its threshold. For a language model, check the prompt and the order of its options.",
        )
    })
}

fn identical_seeds(Subject { model, diagnostics, .. }: &Subject) -> Option<Observation> {
    let predictions =
        model.seeds.iter().map(|seed| (diagnostics.labels_hashes.get(&seed.seed), of_scores(&seed.measured)));
    let (seeds, distinct) = (model.seeds.len() as u64, predictions.unique().count() as u64);
    (distinct < seeds).then(|| {
        Observation::new(
            format!("has {}, but only {} of predictions", counted(seeds, "seed"), counted(distinct, "distinct set")),
            "Seeds with identical predictions are not independent runs, so the spread between seeds looks too small. \
             Check that the training code really uses the seed. If training is deterministic, keep only one seed.",
        )
    })
}

/// Scores that differ anywhere almost surely change one of these.
fn of_scores(measured: &Measured) -> [Option<u64>; 3] {
    ["log_loss", "average_precision", "average_precision_macro"].map(|key| measured.value(key).map(f64::to_bits))
}

/// The classes that the model predicted at least once. A multilabel model has no confusion matrix to read them from.
fn predicted_classes(model: &Model) -> HashSet<&String> {
    if !model.confusion.is_empty() {
        return model.confusion.iter().map(|cell| &cell.predicted).collect();
    }
    let predicted = model.per_class.iter().filter(|(_, it)| it.outcomes.tp.0 + it.outcomes.fp.0 > 0.0);
    predicted.map(|(class, _)| class).collect()
}

fn class_never_predicted(subject @ Subject { model, .. }: &Subject) -> Option<Observation> {
    let predicted = predicted_classes(model);
    let missed = model.per_class.iter().filter(|(class, it)| it.support.0 > 0.0 && !predicted.contains(class));
    let classes = if missed.clone().count() == 1 { "that class" } else { "those classes" };
    let missed = quoted_list(missed.map(|(class, _)| class), 5);
    (!missed.is_empty()).then(|| {
        Observation::new(
            format!("never predicts {missed}, so its recall is 0 for {classes}, even if its accuracy is high"),
            if is_mostly_invalid(model) {
                MOSTLY_INVALID
            } else if unknown_predicted_class(subject).is_some() {
                "It may predict that class under another spelling. See the finding `unknown_predicted_class`."
            } else if model.tuning.is_some() {
                "Its threshold comes from `tune_threshold`. Make `tune_threshold.goal` less strict, or choose \
                 another goal."
            } else {
                "Check whether its training data has enough rows of each class. If the model uses a threshold or a \
                 prompt, check that too."
            },
        )
    })
}

fn unknown_predicted_class(Subject { model, diagnostics, .. }: &Subject) -> Option<Observation> {
    let answers = predicted_classes(model);
    let predicted: Vec<&String> =
        diagnostics.unknown_classes.iter().filter(|class| *class != INVALID && answers.contains(class)).collect();
    (!predicted.is_empty()).then(|| {
        Observation::new(
            format!("predicts labels that are not in the ground truth: {}", quoted_list(&predicted, 5)),
            "Those rows count as wrong, which is right for failed predictions. If a label is another spelling of a \
             class, map it with `rename`. If it is a sentence that contains the class, set a pattern such as \
             `free_text: {extract: 'answer is (.+)'}`.",
        )
    })
}

fn auc_of(model: &Model) -> Option<&Estimate> {
    ["roc_auc", "roc_auc_macro"].into_iter().find_map(|key| model.measured.metrics.get(key))
}

fn scores_look_inverted(Subject { dataset, model, .. }: &Subject) -> Option<Observation> {
    let estimate = auc_of(model)?;
    let auc = estimate.value?;
    (auc <= 0.3 || estimate.high.is_some_and(|high| high < 0.5)).then(|| {
        Observation::new(
            format!("has ROC AUC {auc:.3}, worse than guessing"),
            match dataset.task {
                Task::Binary => {
                    "Its scores are probably those of the other class. If so, add an entry for its file \
                     to `experiments`, such as `- {path: FILE, score_class: CLASS}`, where CLASS is the class that a \
                     high score means. If it has a column for each class, swap their names instead."
                }
                _ => {
                    "Its score columns are probably matched with the wrong classes. Check that with `clfreport scan`. \
                     Then correct the order in `classes`, or name each class's column in `columns.scores`."
                }
            },
        )
    })
}

fn scores_are_labels(Subject { diagnostics, .. }: &Subject) -> Option<Observation> {
    diagnostics.scores_are_labels.then(|| {
        Observation::new(
            "has only hard labels such as 0 and 1 as scores",
            "With such scores, ROC AUC and log loss make the model look worse than it is. \
             Save probabilities or decision values instead.",
        )
    })
}

fn labels_disagree_with_scores(Subject { dataset, model, diagnostics, .. }: &Subject) -> Option<Observation> {
    let (usual, advice) = match dataset.task {
        Task::Binary => (
            format!("the one that its score gives at the usual threshold of {}", default_threshold(model.score_kind?)),
            "The labels in the file are used. If you chose another threshold yourself, there is nothing to do. \
             Otherwise, check with `clfreport scan` that the scores are read correctly. \
             To compute the labels from the scores, set `threshold`.",
        ),
        _ => (
            "the class with the largest score".into(),
            "The labels in the file are used. \
             If you did not intend that, check the order of the score columns and `classes`.",
        ),
    };
    let fact = format!("has {} whose predicted label is not {usual}", counted(diagnostics.disagreeing_rows, "row"));
    (diagnostics.disagreeing_rows > 0).then_some(Observation::new(fact, advice))
}

fn perfect_score(Subject { model, .. }: &Subject) -> Option<Observation> {
    let all_right = ["accuracy", "subset_accuracy"].into_iter().any(|key| model.measured.value(key) == Some(1.0));
    let ranks_perfectly = model.rows >= 500 && auc_of(model).is_some_and(|auc| auc.value == Some(1.0));
    (all_right || ranks_perfectly).then(|| {
        Observation::new(
            if all_right { "gets every row right" } else { "ranks every row perfectly" },
            "That often means data leakage. Check that the test rows were not trained on, \
             and that no feature reveals the label.",
        )
    })
}

fn slice_missing(Subject { slices, .. }: &Subject) -> Option<Observation> {
    (!slices.missing.is_empty()).then(|| {
        Observation::new(
            format!("has no column {}, so it has no results for those slices", quoted_list(&slices.missing, 5)),
            "Check the name in `slices`. If it is right, add the column to the file or to the truth file.",
        )
    })
}

fn slice_differs(Subject { slices, .. }: &Subject) -> Option<Observation> {
    let columns = slices.differing.iter().map(|it| {
        format!(
            "disagrees with {} about the column {} on {} (the values from {0} are used for all models)",
            quoted(&it.owner),
            quoted(&it.column),
            counted(it.rows, "row")
        )
    });
    (!slices.differing.is_empty()).then(|| {
        Observation::new(
            columns.collect::<Vec<_>>().join(", and "),
            "Check which file is right. Or put the column in a truth file, and remove it from the prediction files.",
        )
    })
}

fn identical_predictions<'a>(subjects: &[Subject<'a>]) -> Vec<(&'a Model, Observation)> {
    let mut first_seen = BTreeMap::new();
    let copy = |&Subject { model, diagnostics, .. }: &Subject<'a>| {
        let labels = diagnostics.labels_hashes.values().copied().sorted().collect_vec();
        let original = *first_seen.entry((&model.fingerprint, labels, of_scores(&model.measured))).or_insert(model);
        let fact = format!(
            "makes the same predictions as {} on every row, so they are one result, not two",
            quoted(original.shown_name())
        );
        let advice = "Check whether a file was copied by mistake, or whether both models use the same checkpoint.";
        (original.name != model.name).then_some((model, Observation::new(fact, advice)))
    };
    subjects.iter().filter_map(copy).collect()
}

fn lost_slice(dataset: &Dataset) -> Option<Finding> {
    let (first, others) = dataset.lost_slices.split_first()?;
    let likewise = match others.len() {
        0 => String::new(),
        more => format!(", and most rows of {}", counted(more as u64, "other slice")),
    };
    let message = Message::new(format!("{}{likewise}, so no model is evaluated on them", first.in_words()))
        .with_advice("Predict those rows, or count them as errors with `missing_rows: wrong`.");
    Some(Finding::new(Code::SliceMissing, Some(&dataset.name), None, message))
}

fn no_positives(dataset: &Dataset) -> Option<Finding> {
    let positive = dataset.positive_label.as_ref()?;
    let model = dataset.models.iter().find(|model| dataset.shares_test_set(model))?;
    if model.per_class.get(positive).is_some_and(|class| class.support.0 > 0.0) {
        return None;
    }
    let fact = format!(
        "The test set has no row of the positive class {}, so precision, recall and F1 are not meaningful",
        quoted(positive)
    );
    let message =
        Message::new(fact).with_advice("Check the true labels and `positive_label`, or add rows of that class.");
    Some(Finding {
        severity: Severity::Warning,
        ..Finding::new(Code::SmallSupport, Some(&dataset.name), None, message)
    })
}

fn small_support(dataset: &Dataset) -> Option<Finding> {
    let unreliable_metrics = |model: &Model| -> Vec<String> {
        let unreliable = |measured: &Measured| -> Vec<String> {
            let keys = measured.metrics.iter().filter(|(_, it)| it.rough || it.has_lone_class);
            keys.map(|(key, _)| metric_phrase(key)).collect()
        };
        // A label that is only ever predicted has its own finding, and more rows would not help it.
        let classes = model.per_class.iter().filter(|(class, it)| *class != INVALID && it.support.0 > 0.0);
        let of_classes = classes.flat_map(|(class, it)| {
            unreliable(&it.measured).into_iter().map(move |metric| format!("{metric} of the class {}", quoted(class)))
        });
        match unreliable(&model.measured) {
            overall if overall.is_empty() => of_classes.collect(),
            overall => overall,
        }
    };
    let thin = dataset.models.iter().map(|model| (model, unreliable_metrics(model)));
    let (models, metrics): (Vec<&Model>, Vec<Vec<String>>) = thin.filter(|(_, metrics)| !metrics.is_empty()).unzip();
    let classes = models.iter().flat_map(|model| &model.per_class).filter(|_| !dataset.weighted);
    let rarest =
        classes.map(|(class, it)| (it.support.0 as u64, class)).filter(|(rows, _)| (1..5).contains(rows)).min();
    let (cause, advice) = match (dataset.groups, rarest) {
        _ if models.iter().any(|model| model.seeds.len() == 2) => {
            ("two seeds are too few".into(), "Train with more seeds.")
        }
        (_, Some((rows, class))) => (
            format!("the class {} has only {}", quoted(class), counted(rows, "row")),
            "Add test rows of the rare classes.",
        ),
        (Some(groups @ ..10), None) => {
            (format!("the test set has only {}", counted(groups, "group")), "Test on more groups.")
        }
        (Some(groups), None) => (
            format!(
                "only a few of the {} contain a rare class, or only a few contain wrong predictions",
                counted(groups, "group")
            ),
            "Test on more groups, especially on groups that have the rare classes.",
        ),
        (None, None) => (
            "they depend on very few rows, for example on a few wrong predictions or one extreme value".into(),
            "A larger test set would make them reliable.",
        ),
    };
    let primary = metric_phrase(&dataset.primary_metric);
    let metrics = metrics.iter().flatten().unique().sorted_by_key(|it| **it != primary).collect_vec();
    let affected = match &metrics[..] {
        [first, _, _, ..] => format!("{}, such as {first}", counted(metrics.len() as u64, "metric")),
        few => list(few, 2),
    };
    let names = quoted_list(models.iter().map(|model| model.shown_name()), 5);
    let message = Message::new(format!("For {names}, some confidence intervals may be too narrow, because {cause}"))
        .with_details(format!("This affects {affected}. The report marks these intervals with ≈, or leaves them out."))
        .with_advice(advice);
    let model = models.first().map(|model| &*model.name).filter(|_| models.len() == 1);
    (!models.is_empty()).then(|| Finding::new(Code::SmallSupport, Some(&dataset.name), model, message))
}
