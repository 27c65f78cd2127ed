//! Numbers as reports and charts show them.

use crate::results::{Estimate, Mass};
use crate::text::thousands;

/// Shown for an undefined value.
pub(crate) const DASH: &str = "–";

/// How many decimals a metric gets.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Decimals(pub usize);

impl Decimals {
    /// Only a large test set can tell values apart in the fourth place.
    pub fn for_rows(rows: u64) -> Self {
        Self(if rows >= 50_000 { 4 } else { 3 })
    }

    /// Adds decimals for a tiny, precise value such as a price per call, whose interval would be lost in rounding.
    pub fn for_estimate(self, estimate: &Estimate) -> Self {
        let Some(((value, low), high)) = estimate.value.zip(estimate.low).zip(estimate.high) else { return self };
        let is_lost = value > 0.0 && value < 0.01 && high - low < 2.0 / 10f64.powi(self.0 as i32);
        if is_lost { Self((2.0 - value.log10().floor()).clamp(self.0 as f64, 9.0) as usize) } else { self }
    }

    /// Costs and latencies run into the millions, where decimals say nothing.
    fn at_size(self, value: f64) -> usize {
        match value.abs() {
            1000.0.. => 0,
            100.0.. => self.0.min(1),
            10.0.. => self.0.min(2),
            _ => self.0,
        }
    }

    /// A value that is not exactly 0 or 1 gets more decimals, so that it is not shown as 0 or 1.
    pub fn value(self, value: f64) -> String {
        let gap = value.abs().min((1.0 - value).abs());
        let hides_gap = |decimals: &usize| gap > 1e-12 && gap <= 0.5 / 10f64.powi(*decimals as i32);
        let most = self.0.max(7);
        fixed(value, (self.at_size(value)..most).find(|decimals| !hides_gap(decimals)).unwrap_or(most))
    }

    /// For users' templates, whose output programs read: every decimal at any size, and no commas.
    pub fn as_asked(self, value: f64) -> String {
        match value.abs() {
            1e9.. => format!("{value:.2e}").replace('-', "−"),
            10.0.. => format!("{value:.0$}", self.0).replace('-', "−"),
            _ => self.value(value),
        }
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
        let decimals = self.at_size(low).max(self.at_size(high));
        format!("{}{joint}{}", fixed(low, decimals), fixed(high, decimals))
    }

    pub fn signed_interval(self, low: f64, high: f64) -> String {
        format!("{} to {}", self.signed(low), self.signed(high))
    }
}

pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    let size = value.abs();
    let mut digits = if size < 1e12 { format!("{size:.decimals$}") } else { format!("{size:.2e}") };
    let point = digits.find('.').unwrap_or(digits.len());
    if let Ok(whole) = digits[..point].parse() {
        digits.replace_range(..point, &thousands(whole));
    }
    if value < 0.0 && digits.contains(|digit| matches!(digit, '1'..='9')) { format!("−{digits}") } else { digits }
}

/// A gate's limit as the config gives it: "0.01", or "2%" for a share.
pub(crate) fn limit(size: f64, is_share: bool) -> String {
    if is_share { format!("{}%", (size * 1e11).round() / 1e9) } else { size.to_string() }
}

pub(crate) fn p_value(p: f64) -> String {
    match p {
        ..0.001 => "< 0.001".into(),
        0.9995.. => "> 0.999".into(),
        _ => format!("{p:.3}"),
    }
}

/// "p = 0.034", "p < 0.001" or "p > 0.999".
pub(crate) fn p_phrase(p: f64) -> String {
    format!("p {}{}", if (0.001..0.9995).contains(&p) { "= " } else { "" }, p_value(p))
}

pub(crate) fn percent(share: f64) -> String {
    match share * 100.0 {
        value if !value.is_finite() => DASH.into(),
        value if value > 0.0 && value < 0.05 => "< 0.1%".into(),
        value if (99.95..100.0).contains(&value) => "> 99.9%".into(),
        // Rounded before it is multiplied, so that 0.0465 is not 0.046 in a table and 4.7% in a sentence.
        _ => format!("{:.1}%", format!("{share:.3}").parse().unwrap_or(share) * 100.0),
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

/// People copy thresholds into a config, so this is the shortest text that reads back as exactly `value`.
/// [`roundest_threshold`] finds a shorter number that gives the same labels.
pub(crate) fn threshold(value: f64) -> String {
    if value == 0.0 || (1e-5..1e12).contains(&value.abs()) { (value + 0.0).to_string() } else { format!("{value:e}") }
}

/// A number with few digits that flags the same rows as `threshold`, given the highest score below it.
pub(crate) fn roundest_threshold(threshold: f64, next_below: Option<f64>) -> f64 {
    // A number nearer to the lower score could equal it in single precision.
    let floor = next_below.map_or(f64::NEG_INFINITY, |below| below / 2.0 + threshold / 2.0);
    let magnitude = threshold.abs().log10().floor() as i32;
    let rounded_down = |digits: i32| {
        let exponent = magnitude.checked_sub(digits - 1)?;
        let units = (threshold / 10f64.powi(exponent)).floor();
        // Parsing gives exactly the number that a config with these digits would give.
        let mut candidates = [units + 1.0, units].into_iter().filter_map(|it| format!("{it}e{exponent}").parse().ok());
        candidates.find(|&candidate: &f64| candidate <= threshold).filter(|&candidate| candidate > floor)
    };
    (3..=15).find_map(rounded_down).unwrap_or(threshold)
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
        assert_eq!((Decimals(3).value(93.0 / 2000.0), percent(93.0 / 2000.0)), ("0.046".into(), "4.6%".into()));
    }

    #[test]
    fn amounts_of_any_size_are_easy_to_read() {
        assert_eq!(
            [1234567.891, -4321.5, 123.456, 12.3456, 1.23456].map(|value| Decimals(3).value(value)),
            ["1,234,568", "−4,322", "123.5", "12.35", "1.235"]
        );
        assert_eq!(Decimals(4).interval(987.65, 1012.34), "987.6–1,012.3");
        let price =
            Estimate { value: Some(0.000214), low: Some(0.000201), high: Some(0.000227), ..Estimate::default() };
        assert_eq!(Decimals(3).for_estimate(&price).interval(0.000201, 0.000227), "0.000201–0.000227");
    }

    #[test]
    fn a_p_value_is_never_exactly_nothing_or_certain() {
        assert_eq!([0.0, 0.034, 0.9994, 1.0].map(p_phrase), ["p < 0.001", "p = 0.034", "p = 0.999", "p > 0.999"]);
    }

    #[test]
    fn a_threshold_has_as_many_digits_as_it_takes() {
        let shown = |value, below| threshold(roundest_threshold(value, below));
        assert_eq!(shown(0.437123456789, Some(0.4351)), "0.437");
        assert_eq!(shown(0.99999987654, Some(0.99999987611)), "0.9999998765");
        assert_eq!(shown(0.29, Some(0.28)), "0.29");
        assert_eq!(shown(-1.23456789, None), "-1.24");
        assert_eq!(shown(1.2567e-12, Some(1e-12)), "1.25e-12");
        assert_eq!(shown(0.0, Some(-1.0)), "0");
    }

    proptest::proptest! {
        #![proptest_config(crate::property_tests::seeded(1))]

        #[test]
        fn a_printed_threshold_parts_the_same_two_scores(digits in -10.0..10.0f64, size in -30..30, gap in -16.0..0.0f64) {
            let score = digits * 10f64.powi(size);
            let below = (score - score.abs() * 10f64.powf(gap)).min(score.next_down());
            let printed: f64 = threshold(roundest_threshold(score, Some(below))).parse().unwrap();
            assert!(below < printed && printed <= score, "{below} {printed} {score}");

            let single = score as f32;
            let printed = roundest_threshold(single.into(), Some(single.next_down().into()));
            assert_eq!(printed as f32, single);
        }
    }

    #[test]
    fn levels_and_weights_are_short() {
        assert_eq!([0.95, 0.999].map(level), ["95%", "99.9%"]);
        assert_eq!([1234.0, 12.34, 0.0123].map(|value| mass(Mass(value))), ["1,234", "12.3", "0.012"]);
    }
}
