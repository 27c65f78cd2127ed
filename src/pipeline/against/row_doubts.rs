//! What a model's test set lost or changed since its earlier run: rows, true labels, classes, weights, prices and slices.

use itertools::Itertools;

use crate::config::{Analysis, Gate, MissingRows};
use crate::data::Costs;
use crate::message::Message;
use crate::number::percent;
use crate::resolve::{Overlap, RemainingRows, is_lost};
use crate::results::{Code, Doubt, GateKind, MetricKind, Model, RowHistory};
use crate::text::{condition, counted, quoted, thousands};

pub(super) struct RowCheck<'a> {
    pub analysis: &'a Analysis,
    pub gates: &'a [Gate],
    pub history: &'a RowHistory,
}

impl RowCheck<'_> {
    /// More rows are gone, or have another true label, than `missing_rows` and `max_missing` allow.
    pub fn too_many_lost(&self, overlap: &Overlap) -> Option<Doubt> {
        let (rows, absent, relabelled) = (overlap.earlier_rows(), overlap.absent, overlap.relabelled());
        let may_lose = self.analysis.missing_rows != MissingRows::Fail;
        let allowed = if may_lose { self.history.allowance(rows, self.analysis.tolerance()) } else { 0.0 };
        if (absent + relabelled) as f64 <= allowed {
            return None;
        }
        let of_earlier = format!("of the {} of its earlier run", counted(rows, "row"));
        let fact = match (absent, relabelled) {
            (_, 0) => format!("it lacks {} {of_earlier}", thousands(absent)),
            (0, _) => format!("the true label changed on {} {of_earlier}", thousands(relabelled)),
            _ => format!(
                "it lacks {} {of_earlier}, and the true label changed on another {}",
                thousands(absent),
                thousands(relabelled)
            ),
        };
        let message = match may_lose {
            true => {
                let limit = percent(self.analysis.tolerance());
                Message::new(format!("{fact}, which is more than the {limit} that `max_missing` allows"))
                    .with_details(if relabelled > 0 { "A row whose true label changed counts as missing." } else { "" })
                    .with_advice(
                        "Restore the earlier rows and labels. Or, to compare the remaining rows, raise \
                         `max_missing` in the config for one build. For example, 0.5 allows half of the rows to be \
                         missing.",
                    )
            }
            false => Message::new(fact).with_advice(
                "Restore the earlier rows and labels. Or, if the test set is meant to change, set `missing_rows: \
                 drop`, and set `max_missing` to the share of rows that may change.",
            ),
        };
        // A fresh test set of the same size is not an error by itself.
        let is_error = may_lose || absent > overlap.gained();
        Some(Doubt { error: is_error.then_some(Code::TestSetDiffers), ..Doubt::since_reference(message) })
    }

    /// What changed although few rows were lost. `rows` are today's.
    pub fn other_changes(&self, overlap: &Overlap, rows: u64) -> Vec<Doubt> {
        let (tolerance, mut doubts) = (self.analysis.tolerance(), Vec::new());
        if (rows as f64) < (1.0 - tolerance) * self.history.most_rows as f64 - 1e-9 {
            let fact = format!(
                "its test set has shrunk from {} to {} over several builds, which is more than `max_missing` allows",
                thousands(self.history.most_rows),
                counted(rows, "row")
            );
            let message = Message::new(fact).with_advice("If the rows were lost by mistake, restore them.");
            doubts.push(Doubt { error: Some(Code::TestSetDiffers), ..Doubt::since_reference(message) });
        }
        if self.gates.is_empty() {
            return doubts;
        }
        doubts.extend(lost(&overlap.classes(), |class| format!("of the class {}", quoted(class))));
        if overlap.moved_weight() > tolerance {
            let fact = format!(
                "the sample weights changed since its earlier run: {} of the total weight moved to other rows",
                percent(overlap.moved_weight())
            );
            doubts.push(Doubt::since_reference(Message::new(fact).with_advice("Check the column of weights.")));
        }
        for column in self.analysis.costs.iter().flat_map(Costs::columns).unique() {
            if overlap.changed_prices(column).is_some_and(|change| change > tolerance) {
                let message =
                    Message::new(format!("the costs in the column {} changed since its earlier run", quoted(column)));
                doubts.push(
                    Doubt::since_reference(message.with_advice("Check that column."))
                        .for_metrics(MetricKind::Only("cost")),
                );
            }
        }
        for column in self.gated_columns() {
            let Some(change) = overlap.slices(column) else { continue };
            let moved = (change.moved > tolerance).then(|| {
                let fact = format!(
                    "{} of the rows have another value in the column {} than in the earlier run",
                    percent(change.moved),
                    quoted(column)
                );
                Doubt::since_reference(Message::new(fact).with_advice("Check that the column belongs to these rows."))
            });
            let doubt = moved.or_else(|| lost(&change.slices, |value| format!("where {}", condition(column, value))));
            doubts.extend(doubt.map(|doubt| doubt.for_gates(GateKind::Slice(column.clone()))));
        }
        doubts
    }

    /// Where rows cannot be matched one by one, only the size of each class and slice can show that some are lost.
    pub fn by_sizes(&self, today: &Model, earlier: &Model) -> Vec<Doubt> {
        if today.fingerprint == earlier.fingerprint {
            let lost_slice = |column: &String| {
                let slices = earlier.slices.iter().filter(|slice| slice.column == *column && !slice.small);
                let remnant = |slice: &crate::results::Slice| RemainingRows {
                    name: slice.value.clone(),
                    rows: slice.rows,
                    rows_left: today.same_slice(slice).map_or(0, |own| own.rows),
                };
                let doubt =
                    lost(&slices.map(remnant).collect_vec(), |value| format!("where {}", condition(column, value)));
                Some(doubt?.for_gates(GateKind::Slice(column.clone())))
            };
            return self.gated_columns().filter_map(lost_slice).collect();
        }
        let support = |model: &Model, class: &String| model.per_class.get(class).map_or(0.0, |it| it.support.0);
        let advice = "Restore the missing rows. If the test set is meant to change, both runs need a column `id`. \
            Then set `missing_rows: drop`, and set `max_missing` to the share of rows that may be lost. If you use \
            an archive, `keep_predictions` must not be false.";
        if today.rows < earlier.rows {
            let fact = format!(
                "it has {}, but its earlier run had {}",
                counted(today.rows, "row"),
                counted(earlier.rows, "row")
            );
            let message = Message::new(fact).with_details("Its file may be incomplete.").with_advice(advice);
            return vec![Doubt { error: Some(Code::TestSetDiffers), ..Doubt::since_reference(message) }];
        }
        let shrunk =
            earlier.per_class.keys().find(|class| support(today, class) < support(earlier, class) * (1.0 - 1e-6));
        let doubt = shrunk.map(|class| {
            let fact =
                format!("its test set has fewer rows of the class {} than that of its earlier run", quoted(class));
            Doubt::since_reference(Message::new(fact).with_advice(advice))
        });
        Vec::from_iter(doubt)
    }

    fn gated_columns(&self) -> impl Iterator<Item = &String> {
        self.gates.iter().filter_map(|gate| gate.slice.as_ref()).unique()
    }
}

/// A doubt about the largest of the parts that lost most of their rows. `describe` gives what follows "rows".
fn lost(parts: &[RemainingRows], describe: impl Fn(&str) -> String) -> Option<Doubt> {
    let part = parts.iter().filter(|part| is_lost(part.rows, part.rows_left)).max_by_key(|part| part.rows)?;
    let fact = format!(
        "{} of the {} {} in the earlier run are gone, or have another true label",
        thousands(part.rows - part.rows_left),
        counted(part.rows, "row"),
        describe(&part.name)
    );
    Some(Doubt::since_reference(
        Message::new(fact).with_advice(
            "Restore the earlier rows and labels, or predict the new test set with the earlier model too.",
        ),
    ))
}
