//! Signs that a number should not be taken at face value. Each message says what was seen, why it matters and what to do.

use std::collections::BTreeMap;

use super::ranking::majority;
use super::symptoms::Symptoms;
use crate::results::{Code, ComparisonKind, Dataset, Finding, Measured, Model, Task, Verdict};
use crate::text::{counted, list, name};

/// More models than this with one code share one finding.
const MOST_REPEATS: usize = 5;

/// Gives a message that goes on from the model's name.
type Check = fn(&Dataset, &Model, &Symptoms) -> Option<String>;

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
];

/// `symptoms` are in the order of the dataset's models.
pub(crate) fn diagnose(dataset: &Dataset, symptoms: &[&Symptoms]) -> Vec<Finding> {
    let models = || dataset.models.iter().zip(symptoms.iter().copied());
    let mut findings = Vec::new();
    let mut add = |code: Code, seen: Vec<(&Model, String)>| {
        let finding = |model: Option<&str>, message: String| Finding::new(code, Some(&dataset.name), model, message);
        let sentence = |(model, rest): &(&Model, String)| format!("{} {rest}", name(&model.name));
        if seen.len() <= MOST_REPEATS {
            findings.extend(seen.iter().map(|seen| finding(Some(&seen.0.name), sentence(seen))));
        } else {
            let others = list(seen[1..].iter().map(|(model, _)| &model.name), MOST_REPEATS);
            findings.push(finding(None, format!("{} The same holds for {others}.", sentence(&seen[0]))));
        }
    };
    for &(code, check) in CHECKS {
        add(code, models().filter_map(|(model, symptoms)| Some((model, check(dataset, model, symptoms)?))).collect());
    }
    add(Code::IdenticalPredictions, identical_predictions(models()));
    findings.extend(small_support(dataset));
    findings
}

fn test_set_differs(dataset: &Dataset, model: &Model, _: &Symptoms) -> Option<String> {
    let (own, usual) = (counted(model.rows, "row"), counted(dataset.rows, "row"));
    let seen = if model.rows == dataset.rows {
        format!("has {own} like the others, but not the same ids, true labels or weights")
    } else {
        format!("has {own} where the test set has {usual}")
    };
    (!dataset.shares_test_set(model)).then(|| {
        format!(
            "{seen}. Its numbers are not comparable, so it has no rank and fails every gate. \
             Predict the same rows again or, if it was meant for other data, give its entry its own `dataset`."
        )
    })
}

fn no_better_than_majority(dataset: &Dataset, model: &Model, _: &Symptoms) -> Option<String> {
    let (majority, accuracy) = (majority(model, dataset.task)?, model.measured.value("accuracy")?);
    let classes = model.per_class.values().filter(|class| class.support.0 > 0.0).count();
    let balanced = model.measured.metrics.get("balanced_accuracy")?;
    let advice = if balanced.low.is_some_and(|low| low > 1.0 / classes as f64) {
        "It does tell the classes apart, so judge it by F1, MCC or balanced accuracy, not by accuracy."
    } else {
        "Its accuracy reflects class sizes, not skill. Check its threshold and the class balance in training."
    };
    (classes > 1 && accuracy <= majority.accuracy + 1e-12).then(|| {
        let (class, constant) = (name(&majority.class), majority.accuracy);
        format!("has accuracy {accuracy:.3}, and always answering {class} gives {constant:.3}. {advice}")
    })
}

fn class_never_predicted(_: &Dataset, model: &Model, _: &Symptoms) -> Option<String> {
    let missed =
        model.per_class.iter().filter(|(_, it)| it.support.0 > 0.0 && it.outcomes.tp.0 + it.outcomes.fp.0 == 0.0);
    let missed = Some(list(missed.map(|(class, _)| class), 5)).filter(|missed| !missed.is_empty())?;
    Some(format!(
        "never predicts {missed}, so it misses every such row however good its accuracy looks. \
         Check its threshold and the class balance in training."
    ))
}

fn unknown_predicted_class(_: &Dataset, model: &Model, symptoms: &Symptoms) -> Option<String> {
    let is_predicted = |class: &&String| model.per_class.get(*class).is_some_and(|it| it.outcomes.fp.0 > 0.0);
    let predicted: Vec<&String> = symptoms.unknown_classes.iter().filter(is_predicted).collect();
    (!predicted.is_empty()).then(|| {
        format!(
            "predicts {}, which the truth never holds. Those rows count as wrong. \
             If it is another spelling of a class, map it with `rename`.",
            list(predicted, 5)
        )
    })
}

fn auc_of(model: &Model) -> Option<&crate::results::Estimate> {
    ["roc_auc", "roc_auc_macro"].into_iter().find_map(|key| model.measured.metrics.get(key))
}

fn scores_look_inverted(_: &Dataset, model: &Model, _: &Symptoms) -> Option<String> {
    let estimate = auc_of(model)?;
    let auc = estimate.value?;
    (auc <= 0.3 || estimate.high.is_some_and(|high| high < 0.5)).then(|| {
        format!(
            "has ROC AUC {auc:.3}, worse than guessing. Its scores may be for another class; they were not flipped. \
             If so, name the class with `score_class` or `columns.scores`."
        )
    })
}

fn scores_are_labels(_: &Dataset, _: &Model, symptoms: &Symptoms) -> Option<String> {
    symptoms.scores_are_labels.then(|| {
        "has only hard labels such as 0 and 1 as scores. Its curves have one point, so AUC and log loss understate it. \
         Save probabilities or decision values instead."
            .into()
    })
}

fn labels_disagree_with_scores(dataset: &Dataset, _: &Model, symptoms: &Symptoms) -> Option<String> {
    let (usual, advice) = match dataset.task {
        Task::Binary => {
            ("the default threshold", "That is expected after tuning; set `threshold` to derive them anew.")
        }
        _ => ("the largest score", "If that is not meant, check the order of the score columns and `classes`."),
    };
    (symptoms.disagreeing_rows > 0).then(|| {
        let rows = counted(symptoms.disagreeing_rows, "row");
        format!("stores another label than {usual} gives on {rows}. The stored labels are used. {advice}")
    })
}

fn perfect_score(_: &Dataset, model: &Model, _: &Symptoms) -> Option<String> {
    let all_right = ["accuracy", "subset_accuracy"].into_iter().any(|key| model.measured.value(key) == Some(1.0));
    let ranks_perfectly = model.rows >= 500 && auc_of(model).is_some_and(|auc| auc.value == Some(1.0));
    let seen = if all_right { "gets every row right" } else { "ranks every row perfectly" };
    (all_right || ranks_perfectly).then(|| {
        format!("{seen}. That often means a leak. Check that the test rows were not trained on, and that no feature gives the label away.")
    })
}

fn worse_on_slice(dataset: &Dataset, model: &Model, _: &Symptoms) -> Option<String> {
    [ComparisonKind::Against, ComparisonKind::Baseline].into_iter().find_map(|kind| {
        let difference = |measured: &Measured| measured.difference(kind, &dataset.primary_metric).cloned();
        let is_worse = |measured: &Measured| difference(measured).is_some_and(|it| it.verdict == Verdict::Worse);
        let worse = model.slices.iter().filter(|slice| !slice.small && is_worse(&slice.measured));
        let slices = list(worse.map(|slice| format!("{} = {}", slice.column, slice.value)), 5);
        let overall = if difference(&model.measured)?.verdict == Verdict::Better { "beats" } else { "keeps up with" };
        let reference = if kind == ComparisonKind::Against { "its earlier run" } else { "the baseline" };
        (!slices.is_empty() && !is_worse(&model.measured)).then(|| {
            format!(
                "{overall} {reference} overall, but its {} is significantly worse where {slices}. \
                 The overall number hides that loss. Look at those rows before shipping it.",
                dataset.primary_metric
            )
        })
    })
}

fn slice_missing(_: &Dataset, _: &Model, symptoms: &Symptoms) -> Option<String> {
    (!symptoms.missing_slices.is_empty()).then(|| {
        format!(
            "has no column {}, so it has no results for those slices. Add the column to its file or to the truth file, or correct `slices`.",
            list(&symptoms.missing_slices, 5)
        )
    })
}

fn identical_predictions<'a>(models: impl Iterator<Item = (&'a Model, &'a Symptoms)>) -> Vec<(&'a Model, String)> {
    let mut first_seen = BTreeMap::new();
    let copy = |(model, symptoms): (&'a Model, &Symptoms)| {
        // Scores that differ anywhere all but surely move one of these.
        let of_scores = ["log_loss", "average_precision", "average_precision_macro"]
            .map(|key| model.measured.value(key).map(f64::to_bits));
        let original = *first_seen.entry((&model.fingerprint, symptoms.labels_hash, of_scores)).or_insert(&model.name);
        let message = format!(
            "makes the same predictions as {} on every row, so they are one result, not two. \
             Check that a file was not copied or a checkpoint reused.",
            name(original)
        );
        (*original != model.name).then_some((model, message))
    };
    models.filter_map(copy).collect()
}

fn small_support(dataset: &Dataset) -> Option<Finding> {
    let is_thin = |measured: &Measured| {
        measured.metrics.values().any(|it| it.rough || it.reason.as_deref() == Some(super::support::LONE_ROW))
    };
    let models = dataset
        .models
        .iter()
        .filter(|it| is_thin(&it.measured) || it.per_class.values().any(|it| is_thin(&it.measured)));
    let models: Vec<&str> = models.map(|model| &*model.name).collect();
    (!models.is_empty()).then(|| {
        let message = format!(
            "Some intervals of {} rest on few rows of a class, or on few errors. They are marked rough or left out, \
             since they may hold the true value less often than stated. More test rows would settle it.",
            list(&models, 5)
        );
        Finding::new(
            Code::SmallSupport,
            Some(&dataset.name),
            models.first().copied().filter(|_| models.len() == 1),
            message,
        )
    })
}
