//! `Results` as the files of a report folder, and back.

use std::fs;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{BuildSummary, DatasetDetails, ModelDetails, Results, SCHEMA_VERSION};
use crate::error::{Error, InFile, Result, bail};

pub(crate) const METRICS: &str = "metrics.json";
pub(crate) const CHARTS: &str = "details/charts.json";

/// What `metrics.json` leaves out, in the order of its datasets and models. Borrowed to write, owned to read.
#[derive(Serialize, Deserialize)]
struct StoredCharts<D, M, T> {
    schema_version: u32,
    datasets: Vec<DatasetCharts<D, M>>,
    trend: T,
}

#[derive(Serialize, Deserialize)]
struct DatasetCharts<D, M> {
    details: D,
    models: Vec<M>,
}

/// The files from which [`read`] gets `results` back, by their paths in the folder.
pub(crate) fn files(results: &Results) -> Result<Vec<(String, Vec<u8>)>> {
    let datasets = results.datasets.iter().map(|dataset| DatasetCharts {
        details: &dataset.details,
        models: dataset.models.iter().map(|model| &model.details).collect(),
    });
    let charts = StoredCharts { schema_version: SCHEMA_VERSION, datasets: datasets.collect(), trend: &results.trend };
    let (metrics, charts) = rayon::join(|| pretty_json(results), || serde_json::to_vec(&charts));
    Ok(vec![(METRICS.into(), metrics?), (CHARTS.into(), charts.in_file(Path::new(CHARTS))?)])
}

pub(crate) fn pretty_json(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut json = serde_json::to_vec_pretty(value).map_err(|cause| Error::new(cause.to_string()))?;
    json.push(b'\n');
    Ok(json)
}

/// A report's numbers, without what only its drawings need.
pub(crate) fn read_metrics(folder: &Path) -> Result<Results> {
    let path = folder.join(METRICS);
    if !path.is_file() {
        let cause = if folder.exists() { format!("it has no {METRICS}") } else { "it does not exist".into() };
        bail!(
            "{}: this is not a report, because {cause}. Run `clfreport build` first, or pass the folder that it \
             wrote, or one of the folders in archive/snapshots.",
            folder.display()
        );
    }
    let mut results: Results = read_versioned(&path)?;
    crate::metrics::directions::recall(&results.higher_is_better);
    super::give_shown_names(results.datasets.iter_mut().flat_map(|dataset| &mut dataset.models).collect());
    results.note_gates_on_models();
    Ok(results)
}

/// All that is needed to draw a report again.
pub(crate) fn read(folder: &Path) -> Result<Results> {
    let mut results = read_metrics(folder)?;
    let path = folder.join(CHARTS);
    let charts: StoredCharts<DatasetDetails, ModelDetails, Vec<BuildSummary>> = read_versioned(&path)?;
    let stored_shape = charts.datasets.iter().map(|dataset| dataset.models.len());
    if !stored_shape.eq(results.datasets.iter().map(|dataset| dataset.models.len())) {
        bail!("{}: it holds other models than {METRICS}, so the two are not from one build", path.display());
    }
    for (dataset, stored) in results.datasets.iter_mut().zip(charts.datasets) {
        dataset.details = stored.details;
        dataset.models.iter_mut().zip(stored.models).for_each(|(model, details)| model.details = details);
    }
    results.trend = charts.trend;
    Ok(results)
}

pub(crate) fn read_versioned<T: DeserializeOwned>(path: &Path) -> Result<T> {
    parse_versioned(&fs::read(path).in_file(path)?, path)
}

/// The version is read on its own first, since a newer file may have any shape.
pub(crate) fn parse_versioned<T: DeserializeOwned>(json: &[u8], path: &Path) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        schema_version: u64,
    }
    let Versioned { schema_version } = serde_json::from_slice(json).in_file(path)?;
    if schema_version > SCHEMA_VERSION.into() {
        bail!(
            "{}: it has schema_version {schema_version}, and clfreport {} reads up to {SCHEMA_VERSION}. Upgrade \
             clfreport.",
            path.display(),
            env!("CARGO_PKG_VERSION"),
        );
    }
    serde_json::from_slice(json).in_file(path)
}
