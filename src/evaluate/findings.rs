//! Signs that a number should not be taken at face value. Each message says what was seen, why it matters and what to do.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::diagnostics::Diagnostics;

use super::leaderboard::majority;
use super::shared_findings::{Observation, findings};
use crate::config::Analysis;
use crate::data::INVALID;
use crate::message::Message;

use crate::resolve::SliceFaults;
use crate::results::{Code, ComparisonKind, Dataset, Estimate, Finding, Measured, Model, Task, Verdict};
use crate::text::{counted, list, name};

/// All that is known of one model.
struct Subject<'a> {
    dataset: &'a Dataset,
    model: &'a Model,
    diagnostics: &'a Diagnostics,
    slices: &'a SliceFaults,
}

type Check = fn(&Subject) -> Option<Observation>;

const CHECKS: &[(Code, Check)] = &[
    (Code::TestSetDiffers, test_set_differs),
    (Code::NoBetterThanMajority, no_better_than_majority),
    (Code::ClassNeverPredicted, class_never_predicted),
    (Code::UnknownPredictedClass, unknown_predicted_class),
    (Code::ScoresLookInverted, scores_look_inverted),
    (Code::ScoresAreLabels, scores_are_labels),
    (Code::LabelsDisagreeWithScores, labels_disagree_with_scores),
    (Code::PerfectScore, perfect_score),
    (Code::WorseOnSlice, worse_on_slice),
    (Code::SliceMissing, slice_missing),
    (Code::SliceDiffers, slice_differs),
];

/// `of_models` is in the order of the dataset's models.
pub(crate) fn diagnose(
    dataset: &Dataset,
    analysis: &Analysis,
    of_models: &[(&Diagnostics, &SliceFaults)],
) -> Vec<Finding> {
    let subject = |(model, &(diagnostics, slices))| Subject { dataset, model, diagnostics, slices };
    let subjects: Vec<Subject> = dataset.models.iter().zip(of_models).map(subject).collect();
    let mut all = Vec::new();
    // Whoever has priced the errors has no use for accuracy.
    let is_noise =
        |code: Code| code == Code::NoBetterThanMajority && dataset.task == Task::Binary && analysis.weighs_errors();
    for &(code, check) in CHECKS.iter().filter(|(code, _)| !is_noise(*code)) {
        let seen: Vec<_> = subjects.iter().filter_map(|it| Some((it.model, check(it)?))).collect();
        all.extend(findings(code, &dataset.name, &seen));
    }
    all.extend(findings(Code::IdenticalPredictions, &dataset.name, &identical_predictions(&subjects)));
    all.extend(small_support(dataset));
    all.extend(lost_slice(dataset));
    all
}

fn test_set_differs(Subject { dataset, model, .. }: &Subject) -> Option<Observation> {
    let (own, usual) = (counted(model.rows, "row"), counted(dataset.rows, "row"));
    let fact = match model.rows_missing {
        0 if model.rows == dataset.rows => {
            format!("has {own} like the others, but not the same ids, true labels or weights")
        }
        0 => format!("has {own} where the test set has {usual}"),
        missing => format!("lacks {}, more than `max_missing` allows", counted(missing, "row")),
    };
    let advice = match model.rows_missing {
        0 if model.rows != dataset.rows => {
            "Its numbers are not comparable, so it has no rank and fails every gate. Predict the same rows again. \
             If it was meant for other data, give its entry its own `dataset`. If a few ids are missing, set \
             `missing_rows: drop` to measure all models without them, or `missing_rows: wrong` to count them as errors."
        }
        _ => {
            "Its numbers are not comparable, so it has no rank and fails every gate. \
             Predict the same rows again or, if it was meant for other data, give its entry its own `dataset`."
        }
    };
    (!dataset.shares_test_set(model)).then_some(Observation { fact, advice })
}

const MOSTLY_INVALID: &str = "Most of its answers name no class. Look at some, and set `free_text.extract` to find it.";

fn is_mostly_invalid(model: &Model) -> bool {
    model.measured.value("invalid_rate").is_some_and(|rate| rate > 0.5)
}

fn no_better_than_majority(Subject { dataset, model, .. }: &Subject) -> Option<Observation> {
    let (majority, accuracy) = (majority(model, dataset.task)?, model.measured.value("accuracy")?);
    let classes = model.per_class.values().filter(|class| class.support.0 > 0.0).count();
    let balanced = model.measured.metrics.get("balanced_accuracy")?;
    let advice = if is_mostly_invalid(model) {
        MOSTLY_INVALID
    } else if balanced.low.is_some_and(|low| low > 1.0 / classes as f64) {
        "It does tell the classes apart, so judge it by F1, MCC or balanced accuracy, not by accuracy."
    } else {
        "Its accuracy reflects class sizes, not skill. Check its threshold and the class balance in training."
    };
    let (class, constant) = (name(&majority.class), majority.accuracy);
    let fact = format!("has accuracy {accuracy:.3}, and always answering {class} gives {constant:.3}");
    (classes > 1 && accuracy <= majority.accuracy + 1e-12).then_some(Observation { fact, advice })
}

/// The classes that the model really answered. A multilabel model has no confusion matrix to tell by.
fn predicted_classes(model: &Model) -> HashSet<&String> {
    if !model.confusion.is_empty() {
        return model.confusion.iter().map(|cell| &cell.predicted).collect();
    }
    let predicted = model.per_class.iter().filter(|(_, it)| it.outcomes.tp.0 + it.outcomes.fp.0 > 0.0);
    predicted.map(|(class, _)| class).collect()
}

fn class_never_predicted(Subject { model, .. }: &Subject) -> Option<Observation> {
    let predicted = predicted_classes(model);
    let missed = model.per_class.iter().filter(|(class, it)| it.support.0 > 0.0 && !predicted.contains(class));
    let missed = list(missed.map(|(class, _)| class), 5);
    (!missed.is_empty()).then(|| Observation {
        fact: format!("never predicts {missed}, so it misses every such row however good its accuracy looks"),
        advice: if is_mostly_invalid(model) {
            MOSTLY_INVALID
        } else {
            "Check its threshold and the class balance in training."
        },
    })
}

fn unknown_predicted_class(Subject { model, diagnostics, .. }: &Subject) -> Option<Observation> {
    let answers = predicted_classes(model);
    let predicted: Vec<&String> =
        diagnostics.unknown_classes.iter().filter(|class| *class != INVALID && answers.contains(class)).collect();
    (!predicted.is_empty()).then(|| Observation {
        fact: format!("predicts {}, which the truth never holds", list(predicted, 5)),
        advice: "Those rows count as wrong. If it is another spelling of a class, map it with `rename`.",
    })
}

fn auc_of(model: &Model) -> Option<&Estimate> {
    ["roc_auc", "roc_auc_macro"].into_iter().find_map(|key| model.measured.metrics.get(key))
}

fn scores_look_inverted(Subject { model, .. }: &Subject) -> Option<Observation> {
    let estimate = auc_of(model)?;
    let auc = estimate.value?;
    (auc <= 0.3 || estimate.high.is_some_and(|high| high < 0.5)).then(|| Observation {
        fact: format!("has ROC AUC {auc:.3}, worse than guessing"),
        advice: "Its scores may be for another class; they were not flipped. \
                 If so, name the class with `score_class` or `columns.scores`.",
    })
}

fn scores_are_labels(Subject { diagnostics, .. }: &Subject) -> Option<Observation> {
    diagnostics.scores_are_labels.then(|| Observation {
        fact: "has only hard labels such as 0 and 1 as scores".into(),
        advice: "Its curves have one point, so AUC and log loss understate it. \
                 Save probabilities or decision values instead.",
    })
}

fn labels_disagree_with_scores(Subject { dataset, diagnostics, .. }: &Subject) -> Option<Observation> {
    let (usual, advice) = match dataset.task {
        Task::Binary => (
            "the default threshold",
            "The stored labels are used. That is expected after tuning; set `threshold` to derive them anew.",
        ),
        _ => (
            "the largest score",
            "The stored labels are used. If that is not meant, check the order of the score columns and `classes`.",
        ),
    };
    let fact = format!("stores another label than {usual} gives on {}", counted(diagnostics.disagreeing_rows, "row"));
    (diagnostics.disagreeing_rows > 0).then_some(Observation { fact, advice })
}

fn perfect_score(Subject { model, .. }: &Subject) -> Option<Observation> {
    let all_right = ["accuracy", "subset_accuracy"].into_iter().any(|key| model.measured.value(key) == Some(1.0));
    let ranks_perfectly = model.rows >= 500 && auc_of(model).is_some_and(|auc| auc.value == Some(1.0));
    (all_right || ranks_perfectly).then(|| Observation {
        fact: if all_right { "gets every row right" } else { "ranks every row perfectly" }.into(),
        advice: "That often means a leak. Check that the test rows were not trained on, \
                 and that no feature gives the label away.",
    })
}

fn worse_on_slice(Subject { dataset, model, .. }: &Subject) -> Option<Observation> {
    let metric = &dataset.primary_metric;
    [ComparisonKind::Against, ComparisonKind::Baseline].into_iter().find_map(|kind| {
        let verdict = |measured: &Measured| measured.difference(kind, metric).map(|difference| difference.verdict);
        let is_worse = |measured: &Measured| verdict(measured) == Some(Verdict::Worse);
        let worse = model.slices.iter().filter(|slice| !slice.small && is_worse(&slice.measured));
        let slices = list(worse.map(|slice| format!("{} = {}", slice.column, slice.value)), 5);
        let overall = if verdict(&model.measured)? == Verdict::Better { "beats" } else { "keeps up with" };
        let reference = if kind == ComparisonKind::Against { "its earlier run" } else { "the baseline" };
        (!slices.is_empty() && !is_worse(&model.measured)).then(|| Observation {
            fact: format!("{overall} {reference} overall, but its {metric} is significantly worse where {slices}"),
            advice: "The overall number hides that loss. Look at those rows before shipping it.",
        })
    })
}

fn slice_missing(Subject { slices, .. }: &Subject) -> Option<Observation> {
    (!slices.missing.is_empty()).then(|| Observation {
        fact: format!("has no column {}, so it has no results for those slices", list(&slices.missing, 5)),
        advice: "Add the column to its file or to the truth file, or correct `slices`.",
    })
}

fn slice_differs(Subject { slices, .. }: &Subject) -> Option<Observation> {
    let columns = slices
        .differing
        .iter()
        .map(|it| format!("{} than {} on {}", name(&it.column), name(&it.owner), counted(it.rows, "row")));
    (!slices.differing.is_empty()).then(|| Observation {
        fact: format!("has another {}", columns.collect::<Vec<_>>().join(", and another ")),
        advice: "Slices and costs belong to the dataset, so its own values are not used. \
                 Check which file is right, or move the column to a truth file.",
    })
}

fn identical_predictions<'a>(subjects: &[Subject<'a>]) -> Vec<(&'a Model, Observation)> {
    let mut first_seen = BTreeMap::new();
    let copy = |&Subject { model, diagnostics, .. }: &Subject<'a>| {
        // Scores that differ anywhere all but surely move one of these.
        let of_scores = ["log_loss", "average_precision", "average_precision_macro"]
            .map(|key| model.measured.value(key).map(f64::to_bits));
        let original = *first_seen.entry((&model.fingerprint, diagnostics.labels_hash, of_scores)).or_insert(model);
        let fact = format!(
            "makes the same predictions as {} on every row, so they are one result, not two",
            name(original.shown_name())
        );
        let advice = "Check that a file was not copied or a checkpoint reused.";
        (original.name != model.name).then_some((model, Observation { fact, advice }))
    };
    subjects.iter().filter_map(copy).collect()
}

fn lost_slice(dataset: &Dataset) -> Option<Finding> {
    let (first, others) = dataset.lost_slices.split_first()?;
    let likewise = match others.len() {
        0 => String::new(),
        more => format!(", and most rows of {}", counted(more as u64, "other slice")),
    };
    let message = Message::new(format!("{}{likewise}, so no model is judged on them", first.in_words()))
        .with_advice("Predict those rows, or count them as errors with `missing_rows: wrong`.");
    Some(Finding::new(Code::SliceMissing, Some(&dataset.name), None, message))
}

fn small_support(dataset: &Dataset) -> Option<Finding> {
    let thin_metrics = |model: &Model| -> Vec<String> {
        // Invalid answers are no class, so it is no news that the truth has none.
        let classes = model.per_class.iter().filter(|(class, _)| *class != INVALID).map(|(_, it)| &it.measured);
        let all = [&model.measured].into_iter().chain(classes).flat_map(|measured| &measured.metrics);
        all.filter(|(_, it)| it.rough || it.has_lone_class).map(|(key, _)| key.clone()).collect()
    };
    let thin = dataset.models.iter().map(|model| (model, thin_metrics(model)));
    let (models, metrics): (Vec<&Model>, Vec<Vec<String>>) = thin.filter(|(_, metrics)| !metrics.is_empty()).unzip();
    let message = format!(
        "Some intervals of {} rest on few rows of a class, or on few errors: those of {}. They are marked rough or left \
         out, since they may hold the true value less often than stated. Intervals hold from about ten rows of each \
         class, in ten groups or more.",
        list(models.iter().map(|model| model.shown_name()), 5),
        list(metrics.iter().flatten().unique(), 3)
    );
    let model = models.first().map(|model| &*model.name).filter(|_| models.len() == 1);
    (!models.is_empty()).then(|| Finding::new(Code::SmallSupport, Some(&dataset.name), model, message))
}
