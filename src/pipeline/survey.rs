//! A dry run: every model is found, read and placed in its dataset, and none is measured.

use super::{datasets, examine, test_set, workers};
use crate::config::Plan;
use crate::data::Task;
use crate::error::Result;
use crate::input::{self, ModelSource, Refusal};
use crate::results::SkippedFile;

pub(crate) struct Survey {
    pub datasets: Vec<SeenDataset>,
    pub skipped: Vec<SkippedFile>,
    pub refused: Vec<Refusal>,
}

pub(crate) struct SeenDataset {
    pub name: String,
    pub models: Vec<SeenModel>,
}

#[derive(Clone)]
pub(crate) struct SeenModel {
    pub name: String,
    /// Its prediction files, then its truth file.
    pub files: Vec<String>,
    pub rows: u64,
    pub task: Task,
    pub classes: Vec<String>,
    pub positive_label: Option<String>,
    pub read_as: Vec<String>,
}

impl Survey {
    pub fn models(&self) -> impl Iterator<Item = &SeenModel> {
        self.datasets.iter().flat_map(|dataset| &dataset.models)
    }
}

pub(crate) fn survey(plan: &Plan) -> Result<Survey> {
    let scan = input::scan(plan)?;
    let (mut refused, mut seen) = (scan.refused, Vec::new());
    for (source, outcome) in scan.models.iter().zip(workers::each(&scan.models, see)) {
        match outcome {
            Ok((model, test_set)) => seen.push((source, test_set, model)),
            Err(cause) => refused.push(Refusal { model: Some(source.name.clone()), message: cause.to_string() }),
        }
    }
    let members: Vec<_> = seen.iter().map(|(source, test_set, _)| (*source, test_set)).collect();
    let dataset = |(name, members): (String, Vec<usize>)| SeenDataset {
        name,
        models: members.into_iter().map(|member| seen[member].2.clone()).collect(),
    };
    Ok(Survey {
        datasets: datasets::group(&members).into_iter().map(dataset).collect(),
        skipped: scan.skipped,
        refused,
    })
}

fn see(source: &ModelSource) -> Result<(SeenModel, test_set::TestSet)> {
    let ready = examine::ready(source, Default::default())?;
    let model = SeenModel {
        name: source.name.clone(),
        files: ready.model.sources.into_iter().map(|file| file.path).collect(),
        rows: ready.test_set.rows,
        task: ready.test_set.shape.task,
        classes: ready.test_set.shape.classes.clone(),
        positive_label: ready.positive.map(|(class, _)| ready.data.classes[class as usize].clone()),
        read_as: ready.model.read_as,
    };
    Ok((model, ready.test_set))
}
