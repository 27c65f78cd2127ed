//! Timestamps of binary formats, spelt as a CSV file would hold them.

use chrono::{DateTime, FixedOffset, NaiveTime};
use chrono_tz::Tz;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Zone {
    Named(Tz),
    Fixed(FixedOffset),
}

impl Zone {
    /// `Europe/Berlin` or `+02:00`.
    pub fn parse(name: &str) -> Option<Self> {
        name.parse().ok().map(Self::Named).or_else(|| name.parse().ok().map(Self::Fixed))
    }
}

/// The local time, if there is a zone. Midnight is the date alone, as in a workbook.
pub(super) fn timestamp(ticks: i64, per_second: i64, zone: Option<Zone>) -> String {
    let nanos = ticks.rem_euclid(per_second) * (1_000_000_000 / per_second);
    let Some(utc) = DateTime::from_timestamp(ticks.div_euclid(per_second), nanos as u32) else {
        return ticks.to_string();
    };
    let offset = match zone {
        Some(Zone::Named(zone)) => Some(*utc.with_timezone(&zone).fixed_offset().offset()),
        Some(Zone::Fixed(offset)) => Some(offset),
        None => None,
    };
    let local = offset.and_then(|offset| utc.naive_utc().checked_add_offset(offset)).unwrap_or(utc.naive_utc());
    if local.time() == NaiveTime::MIN { local.date().to_string() } else { local.to_string() }
}
