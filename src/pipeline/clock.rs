//! The time of a run.

use std::env;

use chrono::{DateTime, SubsecRound, Utc};

use crate::error::{Result, bail};
use crate::text;

/// The last second of the year 9999, past which dates neither sort as text nor fit RFC 3339.
const LATEST: i64 = 253_402_300_799;

/// In whole seconds. `SOURCE_DATE_EPOCH` replaces the clock.
pub(crate) fn now() -> Result<DateTime<Utc>> {
    let Some(given) = env::var_os("SOURCE_DATE_EPOCH").filter(|given| !given.is_empty()) else {
        return Ok(Utc::now().trunc_subsecs(0));
    };
    let given = given.to_string_lossy();
    let seconds = given.parse().ok().filter(|seconds| (0..=LATEST).contains(seconds));
    match seconds.and_then(|seconds| DateTime::from_timestamp(seconds, 0)) {
        Some(time) => Ok(time),
        None => bail!(
            "SOURCE_DATE_EPOCH must be whole seconds since 1970, as `date +%s` prints, not {}",
            text::name(&given)
        ),
    }
}
