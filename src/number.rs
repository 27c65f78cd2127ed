//! Numbers as reports and charts show them.

use crate::results::Mass;
use crate::text::thousands;

/// Stands for an undefined value.
pub(crate) const DASH: &str = "–";

/// How many decimals a metric gets.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Decimals(pub usize);

impl Decimals {
    /// Only a large test set can tell values apart in the fourth place.
    pub fn for_rows(rows: u64) -> Self {
        Self(if rows >= 50_000 { 4 } else { 3 })
    }

    /// A value that is not 0 or 1 gains decimals rather than pass for one of them.
    pub fn value(self, value: f64) -> String {
        let gap = value.abs().min((1.0 - value).abs());
        let hides_gap = |decimals: &usize| gap > 1e-12 && gap <= 0.5 / 10f64.powi(*decimals as i32);
        let decimals = (self.0..7).find(|decimals| !hides_gap(decimals)).unwrap_or(7);
        fixed(value, decimals)
    }

    pub fn optional(self, value: Option<f64>) -> String {
        value.map_or_else(|| DASH.to_owned(), |value| self.value(value))
    }

    pub fn signed(self, delta: f64) -> String {
        let sign = if delta > 1e-12 { "+" } else { "" };
        format!("{sign}{}", self.value(delta))
    }

    pub fn interval(self, low: f64, high: f64) -> String {
        let joint = if low < 0.0 { " to " } else { "–" };
        format!("{}{joint}{}", fixed(low, self.0), fixed(high, self.0))
    }

    pub fn signed_interval(self, low: f64, high: f64) -> String {
        format!("{} to {}", self.signed(low), self.signed(high))
    }
}

pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    let size = value.abs();
    let digits = if size < 1e9 { format!("{size:.decimals$}") } else { format!("{size:.2e}") };
    if value < 0.0 && digits.contains(|digit| matches!(digit, '1'..='9')) { format!("−{digits}") } else { digits }
}

pub(crate) fn p_value(p: f64) -> String {
    if p < 0.001 { "< 0.001".into() } else { format!("{p:.3}") }
}

/// "p = 0.034" or "p < 0.001".
pub(crate) fn p_phrase(p: f64) -> String {
    format!("p {}{}", if p < 0.001 { "" } else { "= " }, p_value(p))
}

pub(crate) fn percent(share: f64) -> String {
    match share * 100.0 {
        value if !value.is_finite() => DASH.into(),
        value if value > 0.0 && value < 0.05 => "< 0.1%".into(),
        value if (99.95..100.0).contains(&value) => "> 99.9%".into(),
        value => format!("{value:.1}%"),
    }
}

/// A confidence level: "95%" or "99.9%".
pub(crate) fn level(confidence: f64) -> String {
    format!("{}%", (confidence * 1e6).round() / 1e4)
}

/// A count, or a sum of weights.
pub(crate) fn mass(Mass(mass): Mass) -> String {
    match mass {
        _ if mass.fract() == 0.0 || mass >= 1000.0 => thousands(mass.round() as u64),
        _ if mass >= 1.0 => format!("{mass:.1}"),
        _ => Decimals(3).value(mass),
    }
}

/// People copy thresholds, so a long one is rounded down: the row that scores exactly this stays positive.
pub(crate) fn threshold(value: f64) -> String {
    let exact = value.to_string();
    let scale = 10f64.powf(5.0 - value.abs().log10().floor());
    let shown = (value * scale).floor() / scale;
    match exact.len() {
        0..=9 => exact,
        _ if (1e-4..1e6).contains(&value.abs()) => shown.to_string(),
        _ => format!("{value:e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_never_makes_a_model_perfect_or_a_change_vanish() {
        assert_eq!(
            [0.99996, 1.0, 0.7, 0.0].map(|value| Decimals(3).value(value)),
            ["0.99996", "1.000", "0.700", "0.000"]
        );
        assert_eq!([0.0002, -0.25, -1e-17].map(|delta| Decimals(3).signed(delta)), ["+0.0002", "−0.250", "0.000"]);
        assert_eq!(Decimals(3).value(-2.5e300), "−2.50e300");
        assert_eq!([0.9999, 0.0001, 1.0, f64::NAN].map(percent), ["> 99.9%", "< 0.1%", "100.0%", DASH]);
    }

    #[test]
    fn a_shortened_threshold_keeps_its_row_positive() {
        assert_eq!([0.35, 0.123456789, -1.23456789].map(threshold), ["0.35", "0.123456", "-1.23457"]);
        assert_eq!(threshold(1.25e-12), "1.25e-12");
    }

    #[test]
    fn levels_and_weights_are_short() {
        assert_eq!([0.95, 0.999].map(level), ["95%", "99.9%"]);
        assert_eq!([1234.0, 12.34, 0.0123].map(|value| mass(Mass(value))), ["1,234", "12.3", "0.012"]);
    }
}
