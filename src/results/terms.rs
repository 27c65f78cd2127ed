//! The conditions under which a model was measured (its "terms"), and the only place where two runs' terms are
//! compared. Rows, with their true labels, weights and slices, are too many to store here; they are compared one by
//! one, from the kept predictions.

use serde::{Deserialize, Serialize};

use super::{Code, Dataset, Doubt, GateKind, MetricKind, Model};
use crate::message::Message;
use crate::text::{counted, quoted};

/// Prices that differ by less than this fraction were only rounded differently.
const ROUNDING: f64 = 1e-6;

/// The terms that a dataset's models share.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beta: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excluded_from_averages: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub costs: Option<String>,
    /// What flagging nothing and flagging everything would cost. They change when a column of prices does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_prices: Option<[f64; 2]>,
}

#[derive(Debug, Clone)]
pub(crate) struct Terms {
    /// The fingerprint of the test set.
    pub test_set: String,
    pub positive_label: Option<String>,
    pub seeds: usize,
    /// None where they were not recorded.
    pub settings: Option<Settings>,
}

/// Where the earlier run's values come from.
#[derive(Debug, Clone, Copy)]
pub(crate) enum EarlierValues {
    /// The values are used as they were stored.
    Stored,
    /// Its predictions are measured again with today's settings, and prices may have moved by this share.
    MeasuredAgain { tolerance: f64 },
}

impl Settings {
    pub fn of(dataset: &Dataset) -> Self {
        let costs =
            dataset.models.iter().filter(|model| dataset.shares_test_set(model)).find_map(|it| it.costs.as_ref());
        Self {
            beta: dataset.beta,
            excluded_from_averages: dataset.excluded_from_averages.clone(),
            costs: dataset.costs.clone(),
            total_prices: costs.map(|costs| [costs.calling_nobody, costs.calling_everybody]),
        }
    }
}

impl Terms {
    pub fn of(dataset: &Dataset, model: &Model) -> Self {
        Self {
            test_set: model.fingerprint.clone(),
            positive_label: dataset.positive_label.clone(),
            seeds: model.seeds.len(),
            settings: Some(Settings::of(dataset)),
        }
    }

    /// What differs from the earlier run. `is_class_named` says that the current config has `positive_label`.
    pub fn compare(&self, earlier: &Self, values: EarlierValues, is_class_named: bool) -> Vec<Doubt> {
        let mut doubts = Vec::new();
        if self.seeds.max(1) < earlier.seeds {
            let fact = format!(
                "it has {}, and its earlier run had {}",
                counted(self.seeds.max(1) as u64, "seed"),
                earlier.seeds
            );
            doubts.push(Doubt::since_reference(Message::new(fact).with_advice("Run the missing seeds again.")));
        }
        doubts.extend(self.other_positive_class(earlier, values, is_class_named));
        let Some((now, then)) = self.settings.as_ref().zip(earlier.settings.as_ref()) else { return doubts };

        let changed = |what: &str, metrics: MetricKind| {
            let message = Message::new(format!("{what} changed since its earlier run")).with_advice(
                "Make this change in two steps. Restore the old setting and build, to check that no model got \
                 worse. Then change only the setting, and expect this gate to fail once.",
            );
            Doubt::since_reference(message).for_metrics(metrics).for_gates(GateKind::MaxDrop)
        };
        let tolerance =
            if let EarlierValues::MeasuredAgain { tolerance } = values { tolerance.max(ROUNDING) } else { ROUNDING };
        let has_other_prices = now.total_prices.zip(then.total_prices).is_some_and(|(now, then)| {
            self.test_set == earlier.test_set
                && (0..2).any(|side| (now[side] - then[side]).abs() > tolerance * then[side].abs())
        });
        if has_other_prices || now.costs.as_ref().zip(then.costs.as_ref()).is_some_and(|(now, then)| now != then) {
            doubts.push(changed("the costs", MetricKind::Only("cost")));
        }
        if matches!(values, EarlierValues::Stored) {
            doubts.extend((now.beta != then.beta).then(|| changed("`beta`", MetricKind::Only("fbeta"))));
            let has_other_averages = now.excluded_from_averages != then.excluded_from_averages;
            doubts.extend(has_other_averages.then(|| changed("`exclude_from_averages`", MetricKind::Averages)));
        }
        doubts
    }

    fn other_positive_class(&self, earlier: &Self, values: EarlierValues, is_class_named: bool) -> Option<Doubt> {
        let (now, then) = self.positive_label.as_ref().zip(earlier.positive_label.as_ref())?;
        if crate::data::find_class(&[now], then).is_some() {
            return None;
        }
        let message = Message::new(format!(
            "the positive class is {}, but in the earlier run it was {}",
            quoted(now),
            quoted(then)
        ));
        let doubt = match (is_class_named, values) {
            (true, EarlierValues::MeasuredAgain { .. }) => return None,
            (true, EarlierValues::Stored) => Doubt::since_reference(message).for_gates(GateKind::MaxDrop),
            (false, _) => {
                let message = message
                    .with_details(
                        "The config does not set it, so it was chosen from a score column's name or from the sizes \
                         of the classes.",
                    )
                    .with_advice("Set `positive_label` to the class that you mean.");
                Doubt { error: Some(Code::PositiveLabelGuessed), ..Doubt::since_reference(message) }
            }
        };
        Some(doubt.for_metrics(MetricKind::OfPositiveClass))
    }
}
