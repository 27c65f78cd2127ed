//! A dry run: every model is found, read and placed in its dataset, and none is measured.

use super::reading::Reader;
use crate::config::Plan;
use crate::data::Task;
use crate::error::Result;
use crate::input::{self, ModelSource, Refusal, Stamps};
use crate::resolve::{self, Facts, Identity, ReadModel, Validator};
use crate::results::SkippedFile;

pub(crate) struct DryRun {
    pub datasets: Vec<SeenDataset>,
    pub skipped: Vec<SkippedFile>,
    pub refused: Vec<Refusal>,
}

pub(crate) struct SeenDataset {
    pub name: String,
    pub models: Vec<SeenModel>,
}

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

impl DryRun {
    pub fn models(&self) -> impl Iterator<Item = &SeenModel> {
        self.datasets.iter().flat_map(|dataset| &dataset.models)
    }
}

pub(crate) fn dry_run(plan: &Plan) -> Result<DryRun> {
    let scan = input::scan(plan)?;
    let sources: Vec<&ModelSource> = scan.models.iter().collect();
    let reader = Reader { validator: &Validator::default(), stamps: &Stamps::take(&scan.models) };
    let outcomes: Vec<_> = if sources.iter().any(|source| source.analysis.tune_threshold.is_some()) {
        let mut models = reader.read(&sources, 0, |model| model);
        resolve::tune(&mut models);
        models.into_iter().map(facts_alone).collect()
    } else {
        reader.read(&sources, sources.len(), facts_alone)
    };
    let (mut refused, mut seen) = (scan.refused, Vec::new());
    for (source, outcome) in sources.into_iter().zip(outcomes) {
        match outcome {
            Ok(model) => seen.push(model),
            Err(cause) => refused.push(Refusal { model: Some(source.name.clone()), message: cause.into_message() }),
        }
    }
    let groups = resolve::group(&seen.iter().map(|(identity, facts)| (identity.source, facts)).collect::<Vec<_>>());
    let dataset = |(name, members): (String, Vec<usize>)| SeenDataset {
        name,
        models: members.into_iter().map(|member| describe(&seen[member])).collect(),
    };
    Ok(DryRun { datasets: groups.into_iter().map(dataset).collect(), skipped: scan.skipped, refused })
}

fn facts_alone(model: Result<ReadModel>) -> Result<(Identity, Facts)> {
    model.map(|(identity, model)| (identity, model.facts))
}

fn describe((identity, facts): &(Identity, Facts)) -> SeenModel {
    SeenModel {
        name: identity.name.clone(),
        files: identity.files.iter().map(|file| file.path.clone()).collect(),
        rows: facts.test_set.rows,
        task: facts.label_space.task,
        classes: facts.label_space.classes.clone(),
        positive_label: facts.positive.as_ref().map(|(class, _)| class.clone()),
        read_as: identity.read_as.clone(),
    }
}
