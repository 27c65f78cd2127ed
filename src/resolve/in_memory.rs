//! Rows that come from no scanned file: the library's callers', and those that an archive kept.
//! Each function takes a model's trainings, with their seeds.

use super::admit::Validator;
use super::aligned::{AlignedModel, WaitingModel};
use super::rows::Rows;
use super::spill::Stay;
use crate::data::Predictions;
use crate::error::Result;
use crate::results::Source;

/// As the only model of its dataset.
pub(crate) fn align_alone(trainings: Vec<(String, Predictions)>, positive: Option<&str>) -> Result<AlignedModel> {
    let model = Validator::default().admit_trainings(trainings, &[], (positive, None), Stay::Brief)?;
    let (rows, space) = (Rows::of_one(&model), model.facts.label_space.clone());
    WaitingModel::new(model, rows, &space, positive).load()
}

/// On the terms of `other`, to be compared with it. Their rows may or may not pair.
pub(crate) fn align_with(
    other: &AlignedModel,
    trainings: Vec<(String, Predictions)>,
    sources: &[Source],
    validator: &Validator,
) -> Result<AlignedModel> {
    let model = validator.admit_trainings(trainings, sources, (other.positive_class(), None), Stay::Brief)?;
    let rows = other.rows.for_visitor(&model);
    WaitingModel::new(model, rows, &other.view().outputs.label_space(), other.positive_class()).load()
}
