//! From a plan to results.

use std::path::PathBuf;

use crate::config::Plan;
use crate::data::Predictions;
use crate::error::{Result, bail};
use crate::results::Results;

pub(crate) struct Hooks<'a> {
    pub earlier: Option<Earlier>,
    pub keep: Option<&'a (dyn Fn(&Predictions) -> Result<String> + Sync)>,
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

pub(crate) enum Earlier {
    Runs(PathBuf),
    Stored { name: String, results: Results, load: Box<dyn Fn(&str) -> Result<Predictions> + Sync> },
    NothingYet,
}

pub(crate) fn evaluate(_plan: &Plan, _hooks: &Hooks) -> Result<Results> {
    bail!("evaluation is not built yet")
}
