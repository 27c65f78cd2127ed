//! Measuring and fitting text, and writing numbers.
//!
//! Text is measured in DejaVu Sans, which PNGs use. A browser's own fonts are narrower, so what fits here fits there.

use std::sync::Once;

use plotters::style::{FontDesc, FontFamily, FontStyle, register_font};

use super::style::Type;
use crate::text::{one_line, shorten};

/// DejaVu's line height in ems, by which plotters sizes a font when it measures.
const LINE_HEIGHT: f64 = 1.164;
/// From here on come the scripts of East Asia and emoji, which DejaVu lacks and other fonts draw an em wide.
const FIRST_WIDE: char = '\u{2E80}';
/// More characters than fit across any chart.
const LONGEST: usize = 200;

pub(super) fn font(size: f64, bold: bool) -> FontDesc<'static> {
    static REGISTER: Once = Once::new();
    REGISTER.call_once(|| {
        for (style, bytes) in [(FontStyle::Normal, dejavu::sans::regular()), (FontStyle::Bold, dejavu::sans::bold())] {
            register_font(FontFamily::SansSerif.as_str(), style, bytes).ok();
        }
    });
    FontDesc::new(FontFamily::SansSerif, size, if bold { FontStyle::Bold } else { FontStyle::Normal })
}

pub(super) fn width(text: &str, style: Type) -> f64 {
    let (wide, narrow): (String, String) = text.chars().take(LONGEST).partition(|&c| c >= FIRST_WIDE);
    let (measured, _) = font(style.size * LINE_HEIGHT, style.bold).box_size(&narrow).unwrap_or_default();
    f64::from(measured + 1) + wide.chars().count() as f64 * style.size
}

pub(super) fn widest<S: AsRef<str>>(texts: impl IntoIterator<Item = S>, style: Type) -> f64 {
    texts.into_iter().map(|text| width(text.as_ref(), style)).fold(0.0, f64::max)
}

/// The text on one line, less as much of its middle as it must lose to fit.
pub(super) fn fit(text: &str, style: Type, room: f64) -> String {
    let text = one_line(text);
    let limits: Vec<usize> = (1..=text.chars().count().min(LONGEST)).collect();
    let fitting = limits.partition_point(|&limit| width(&shorten(&text, limit), style) <= room);
    if text.chars().count() <= LONGEST && width(&text, style) <= room { text } else { shorten(&text, fitting.max(1)) }
}

/// Breaks at spaces; a word that is too long for a line is shortened.
pub(super) fn wrap(text: &str, style: Type, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if width(&format!("{line} {word}"), style) <= room => *line = format!("{line} {word}"),
            _ => lines.push(fit(word, style, room)),
        }
    }
    lines
}

/// With a true minus sign, and never "−0".
pub(super) fn decimal(value: f64, places: usize) -> String {
    let digits = if value.abs() < 1e7 { format!("{:.places$}", value.abs()) } else { format!("{:.1e}", value.abs()) };
    let is_zero = digits.chars().all(|c| matches!(c, '0' | '.'));
    if value < 0.0 && !is_zero { format!("−{digits}") } else { digits }
}

/// A metric's value, or a dash if it is undefined.
pub(super) fn value(value: Option<f64>) -> String {
    value.map_or_else(|| "–".into(), |value| decimal(value, 3))
}

pub(super) fn signed(value: f64) -> String {
    format!(
        "{}{}",
        if value < 0.0 {
            "−"
        } else if value > 0.0 {
            "+"
        } else {
            ""
        },
        decimal(value.abs(), 3)
    )
}

/// Rounding never turns some into none, or most into all.
pub(super) fn percent(share: f64, places: usize) -> String {
    let step = 0.1f64.powi(places as i32);
    match share * 100.0 {
        percent if percent > 0.0 && percent < step => format!("<{step:.places$}%"),
        percent if percent < 100.0 && percent > 100.0 - step => format!(">{:.places$}%", 100.0 - step),
        percent => format!("{percent:.places$}%"),
    }
}

#[cfg(test)]
mod tests {
    use super::super::style::BODY;
    use super::*;

    #[test]
    fn text_is_measured_as_the_font_draws_it() {
        // A DejaVu digit is 1303/2048 of an em wide.
        assert!((width("0123456789", BODY) - 10.0 * BODY.size * 1303.0 / 2048.0).abs() <= 1.0);
        assert!(width("模型模型", BODY) >= 4.0 * BODY.size);
    }

    #[test]
    fn long_text_keeps_both_ends_and_fits() {
        let fitted = fit(&format!("start{}end", "Щ".repeat(5000)), BODY, 150.0);
        assert!(fitted.starts_with("start") && fitted.ends_with("end"), "{fitted}");
        assert!((130.0..=150.0).contains(&width(&fitted, BODY)));
        assert_eq!(fit("short", BODY, 150.0), "short");
        assert_eq!(wrap("one two three", BODY, 60.0), ["one two", "three"]);
    }

    #[test]
    fn rounding_does_not_mislead() {
        assert_eq!([0.0, 0.003, 0.5, 0.997, 1.0].map(|share| percent(share, 0)), ["0%", "<1%", "50%", ">99%", "100%"]);
        assert_eq!([-0.0001, -0.25].map(|number| decimal(number, 2)), ["0.00", "−0.25"]);
        assert_eq!([-0.25, 0.0, 0.25].map(signed), ["−0.250", "0.000", "+0.250"]);
    }
}
