//! Made-up results that fill every chart.

use indexmap::IndexMap;

use crate::results::*;

const METRICS: [&str; 6] = ["f1", "accuracy", "precision", "recall", "roc_auc", "log_loss"];
const OTHER_METRICS: [&str; 6] = ["fpr", "average_precision", "ece", "roc_auc_macro", "average_precision_macro", "mcc"];

/// Models get worse in the order given, and the last is the baseline. Two classes make a binary task.
pub(crate) fn results(models: &[String], classes: &[String]) -> Results {
    let binary = classes.len() == 2;
    let dataset = Dataset {
        name: "data".into(),
        task: if binary { Task::Binary } else { Task::Multiclass },
        classes: classes.into(),
        positive_label: binary.then(|| classes[1].clone()),
        primary_metric: METRICS[0].into(),
        leaderboard_metrics: METRICS.map(String::from).into(),
        baseline: models.last().cloned(),
        models: (0..models.len()).map(|place| model(models, place, classes)).collect(),
        ..Dataset::default()
    };
    Results { confidence: 0.95, datasets: vec![dataset], ..Results::default() }
}

pub(crate) fn names(stem: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{stem}{number}")).collect()
}

fn model(models: &[String], place: usize, classes: &[String]) -> Model {
    let skill = 0.9 - 0.3 * place as f64 / models.len() as f64;
    let baseline = models[place + 1..].last();
    let measured = |step: usize| measured(skill - 0.1 + 0.01 * (step % 10) as f64, baseline);
    let class_result = |step| {
        let outcomes = Outcomes { tp: Mass(80.0), fp: Mass(30.0), fn_: Mass(20.0), tn: Mass(270.0) };
        ClassResult { support: Mass(100.0), outcomes, measured: measured(step) }
    };
    let cells = |(step, truth): (usize, &String)| {
        [(step, 1000.0 * skill), ((step + 1) % classes.len(), 20.0 + step as f64)].map(|(predicted, count)| {
            ConfusionCell { truth: truth.clone(), predicted: classes[predicted].clone(), count: Mass(count.round()) }
        })
    };
    let slice = |(step, value): (usize, &String)| Slice {
        column: classes[0].clone(),
        value: value.clone(),
        rows: 741,
        measured: measured(step),
        ..Slice::default()
    };
    Model {
        name: models[place].clone(),
        rank: Some(place as u32 + 1),
        threshold: Some(0.5),
        measured: measured(9),
        confusion: classes.iter().enumerate().flat_map(cells).collect(),
        per_class: classes.iter().enumerate().map(|(step, class)| (class.clone(), class_result(step))).collect(),
        operating_points: vec![OperatingPoint { rule: ThresholdRule::MaxF1, limit: None, point: Some(point(0.4)) }],
        slices: classes.iter().enumerate().map(slice).collect(),
        folds: (0..5).map(|step| Fold { fold: step.to_string(), rows: 100, measured: measured(3 * step) }).collect(),
        fold_summary: [(METRICS[0].into(), FoldSummary { mean: skill, sd: Some(0.02), folds: 5 })].into(),
        details: details(skill, classes),
        ..Model::default()
    }
}

fn measured(value: f64, baseline: Option<&String>) -> Measured {
    fn for_each_metric<T: Clone>(item: T) -> IndexMap<String, T> {
        METRICS.iter().chain(&OTHER_METRICS).map(|&key| (key.into(), item.clone())).collect()
    }
    let estimate =
        Estimate { value: Some(value), low: Some(value - 0.02), high: Some(value + 0.02), ..Estimate::default() };
    let delta = value - 0.67;
    let verdict = if delta > 0.1 { Verdict::Better } else { Verdict::Unclear };
    let difference =
        Difference { delta, low: Some(delta - 0.1), high: Some(delta + 0.1), verdict, ..Difference::default() };
    let comparison = baseline.map(|name| Comparison {
        flip_rate: None,
        negative_flip_rate: None,
        positive_flip_rate: None,
        weak_spots: Vec::new(),
        rows: None,
        kind: ComparisonKind::Baseline,
        reference: name.clone(),
        fixed: None,
        broken: None,
        reason: None,
        metrics: for_each_metric(difference),
    });
    Measured { metrics: for_each_metric(estimate), comparisons: comparison.into_iter().collect() }
}

fn point(threshold: f64) -> ThresholdPoint {
    let (precision, recall) = (0.25 + 0.7 * threshold, 1.0 - threshold * threshold);
    ThresholdPoint {
        threshold,
        rounded_threshold: None,
        outcomes: Outcomes::default(),
        precision: Some(precision).filter(|_| recall > 0.0),
        recall: Some(recall),
        specificity: Some(threshold.sqrt()),
        f1: Some(2.0 * precision * recall / (precision + recall)),
        cost: None,
    }
}

fn details(skill: f64, classes: &[String]) -> ModelDetails {
    let steps = |count: u32| (0..=count).map(move |step| f64::from(step) / f64::from(count));
    let curve = |y: &dyn Fn(f64) -> f64| steps(200).map(|x| [x as f32, y(x) as f32]).collect::<Curve>();
    let (roc, precision_recall) = (curve(&|x| x.powf(1.0 - skill)), curve(&|x| 1.0 - 0.75 * x.powf(4.0 * skill)));
    let bin = |low: f64| ReliabilityBin {
        mean_probability: low,
        observed: low.powf(skill),
        interval: None,
        rows: Mass(1.1 - low),
    };
    let shared = ModelDetails {
        roc: roc.clone(),
        precision_recall: precision_recall.clone(),
        reliability: steps(9).map(bin).collect(),
        ..ModelDetails::default()
    };
    if classes.len() > 2 {
        let curves = |class: &String| ClassCurves {
            class: class.clone(),
            roc: roc.clone(),
            precision_recall: precision_recall.clone(),
        };
        return ModelDetails { class_curves: classes.iter().take(10).map(curves).collect(), ..shared };
    }
    let bin = |low: f64| ScoreBin { low, high: low + 0.05, positives: Mass(low), negatives: Mass((1.0 - low).powi(3)) };
    ModelDetails {
        gain: roc,
        thresholds: steps(100).map(point).collect(),
        score_bins: steps(20).take(20).map(bin).collect(),
        ..shared
    }
}
