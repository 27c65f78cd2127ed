//! Warns about a `significant_only` gate whose test set is too small to detect a drop.

use crate::message::Message;

use super::rule::Rule;
use crate::results::{Code, Finding, GateResult};
use crate::text::quoted;

/// No test detects a drop of exactly the limit. A gate is too weak when it would often miss one of twice the limit.
const MARGIN: f64 = 2.0;
/// Otherwise no test set would be large enough for `max_drop: 0`.
const LEAST_LIMIT: f64 = 0.005;

/// One finding for the rule, about the model for which the test has the least power. Each result comes with its
/// smallest detectable drop.
pub(super) fn warning(rule: &Rule, judged: &[(Option<f64>, GateResult)]) -> Option<Finding> {
    let detectable = judged
        .iter()
        .filter_map(|(visible, gate)| Some(((*visible)?, gate.dataset.as_deref(), gate.model.as_deref()?)));
    let (visible, dataset, model) = detectable.max_by(|left, right| left.0.total_cmp(&right.0))?;
    let wanted = rule.limit.max(LEAST_LIMIT);
    if visible <= MARGIN * wanted {
        return None;
    }
    let slices = rule.gate.slice.as_ref().map(|column| format!(" in each {}", quoted(column))).unwrap_or_default();
    let fact = format!(
        "The gate on {}{slices} allows a drop of {}, but for {} its significance test reliably detects only drops \
         of {} or more (80% power)",
        rule.subject(),
        rule.shown_limit(),
        quoted(rule.results.shown_name_of(model)),
        rule.shown(visible, 3)
    );
    // A standard error falls with the square root of the number of rows.
    let times = (visible / wanted).powi(2);
    let message = Message::new(fact)
        .with_details(format!(
            "Smaller drops may pass as not significant. To detect a drop of {}, you need about {times:.0} times as \
             many rows.",
            crate::number::limit(wanted, rule.is_share)
        ))
        .with_advice(
            "Add test rows, or remove `significant_only` from the gate so that every drop above the limit fails.",
        );
    Some(Finding::new(Code::GateUnderpowered, dataset, Some(model), message))
}
