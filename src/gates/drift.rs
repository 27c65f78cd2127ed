//! `max_drift`: a model against its own best snapshot since it was last accepted.

use super::rule::{Checked, Part, Past, Rule, RuleVerdict, TOLERANCE};
use crate::message::Message;
use crate::number::Decimals;
use crate::results::{
    Dataset, Doubt, EarlierValues, History, Model, ModelInBuild, Reference, Series, Standing, lost_reference,
    rows_that_changed, split_in_words,
};
use crate::text::{counted, name, thousands};

impl Rule<'_> {
    pub(super) fn check_drift(&self, dataset: &Dataset, model: &Model, part: &Part) -> Checked {
        let no_archive =
            || Message::new("`max_drift` needs an archive").with_advice("Set `archive`, or use --archive.");
        let Past { history, today, .. } = self.past.ok_or_else(|| Doubt::new(no_archive()))?;
        let (value, _) = self.measure(model, part)?;
        let series = Series::gated(self.gate, dataset).ok_or("no row has this class")?;
        let today =
            ModelInBuild::find(today, &dataset.name, &model.name).ok_or("the archive has no trend for this model")?;
        self.require_same_terms(history, &today, model)?;

        let in_builds = history.of_model(&dataset.name, &model.name);
        // New rows must neither hide a decline on the old rows nor excuse a decline that they cause, so the worse of
        // the two changes counts.
        let falls = in_builds.iter().enumerate().filter(|(_, it)| it.model.standing != Standing::Rejected).filter_map(
            |(at, in_build)| {
                let (same_rows, from_rows) = today.change_since(in_build, &series)?;
                Some((self.loss(same_rows).max(self.loss(same_rows + from_rows)), at, same_rows, from_rows))
            },
        );
        let Some((fall, at, same_rows, from_rows)) = falls.max_by(|left, right| left.0.total_cmp(&right.0)) else {
            return Ok(RuleVerdict::skipped(format!(
                "{} is not checked against `max_drift` yet, because the archive has no earlier value.",
                part.subject
            )));
        };
        let (subject, best) = (&part.subject, in_builds[at]);
        let fall = self.in_unit_of_limit(fall.max(0.0), value - same_rows - from_rows)?;
        let mut message = if fall <= TOLERANCE {
            let is_accepted = in_builds[0].model.standing == Standing::Accepted;
            let since = if is_accepted { "since the last --accept" } else { "in the archive" };
            format!("{subject} is {value:.4}, which is as good as its best value {since}.")
        } else {
            let decimals = self.decimals(fall);
            let has_only_grown =
                in_builds[at + 1..].iter().chain([&today]).all(|it| it.model.rows_lost.unwrap_or(0) == 0);
            let rows = match has_only_grown {
                true => rows_that_changed(best.dataset.rows, today.dataset.rows, None),
                false => "changed rows".into(),
            };
            let side = if self.holds(fall) { "within" } else { "more than" };
            let (size, date) = (self.shown(fall, decimals), name(best.build.date()));
            let fact = format!("{subject} is worse than its best value, from {date}, by {size}");
            let limit = format!("which is {side} the allowed drift of {}", self.shown_limit());
            match self.loss(from_rows) {
                loss if loss > TOLERANCE => {
                    format!(
                        "{fact}, {limit}. It changed by {}.",
                        split_in_words(same_rows, from_rows, &rows, Decimals(4))
                    )
                }
                loss if loss < -TOLERANCE => format!(
                    "{fact}, {limit}. That is measured on the rows that both builds have. The {rows} improve the \
                     overall value by {:.4}, but the gate ignores that.",
                    from_rows.abs()
                ),
                _ => format!("{fact} ({:.decimals$} → {value:.decimals$}), {limit}.", value - same_rows),
            }
        };
        if let gaps @ 1.. = history.gaps_since(in_builds[0].build) {
            message += &format!(" This leaves out {} that cannot be read.", counted(gaps as u64, "snapshot"));
        }
        Ok(RuleVerdict::new(self.holds(fall), fall, message))
    }

    /// Each good build was checked against the terms of the one before it, so the current build need only be checked
    /// against the reference's.
    fn require_same_terms(&self, history: &History, today: &ModelInBuild, model: &Model) -> Checked<()> {
        if history.lacks_pruned_builds {
            let message = Message::new("pruned.json, which may hold its best value, cannot be read");
            return Err(Doubt::new(
                message.with_advice("Restore that file, or remove it to forget the pruned builds."),
            ));
        }
        let reference = match history.reference(today.key()) {
            Reference::Found(reference) => reference,
            Reference::Lost(snapshot) => return Err(Doubt::since_reference(lost_reference(snapshot))),
            Reference::NotYet | Reference::NewModel => return Ok(()),
        };
        let doubts = today.terms().compare(&reference.terms(), EarlierValues::Stored, true);
        if let Some(doubt) = doubts.into_iter().find(|doubt| self.is_on(doubt.affected.metrics, model)) {
            return Err(doubt);
        }
        if !today.is_comparable_with(&reference) {
            let message = match today.dataset.rows == reference.dataset.rows {
                true => Message::new("its test set or positive class differs from that of its earlier snapshots"),
                false => Message::new(format!(
                    "its test set differs from that of its earlier snapshots: it has {}, and had {}",
                    counted(today.dataset.rows, "row"),
                    thousands(reference.dataset.rows)
                ))
                .with_advice(
                    "To compare only the rows that both have, set `missing_rows: drop`, and build with both \
                     --archive DIR and --against DIR.",
                ),
            };
            return Err(Doubt::since_reference(message));
        }
        Ok(())
    }
}
