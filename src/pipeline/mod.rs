//! The order of work: threads, memory and progress.

mod against;
pub(crate) mod build;

pub(crate) mod clock;
pub(crate) mod dry_run;

mod doubts;
mod evaluation;
mod leader;
mod leaderboard;
mod measuring;

mod memory;

mod preflight;
mod reading;

#[cfg(test)]
mod tests;
mod workers;
