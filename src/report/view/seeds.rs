//! Models with seeds: the mean and standard deviation over their seeds, and each seed's own value.

use super::block::Block;
use super::scope::DatasetContext;
use super::table::{Table, TableCell};
use crate::metrics::metric_title;
use crate::results::Model;
use crate::text::name;

const SEEDS: usize = 20;

const LEAD: &str = "These models were trained with several seeds. Their confidence intervals and tests account both \
    for the choice of test rows and for the spread between seeds. The standard deviation (sd) shows that spread; it \
    is not an interval. Curves, thresholds and lists of changed rows come from the median seed, which is the seed \
    with the median number of errors.";

pub(super) fn blocks(scope: &DatasetContext) -> Vec<Block> {
    let models: Vec<(usize, &Model)> = scope.charted_models().filter(|(_, model)| !model.seeds.is_empty()).collect();
    if models.is_empty() {
        return Vec::new();
    }
    vec![Block::Text(LEAD.into()), summary(scope, &models).into(), each_seed(scope, &models).into()]
}

fn summary(scope: &DatasetContext, models: &[(usize, &Model)]) -> Table {
    let keys = scope.metrics();
    let mut table = scope.table("Mean ± sd over the seeds").words(["Model"]).numbers(["Seeds"]).metrics(&keys);
    for &(index, model) in models {
        let mut cells = vec![TableCell::count(model.seeds.len() as u64)];
        cells.extend(keys.iter().map(|&key| match model.seed_summary.get(key) {
            Some(it) => TableCell::number(
                format!("{} ± {}", scope.decimals.value(it.mean), scope.decimals.value(it.sd)),
                it.mean,
            ),
            None => table.value(model.measured.metrics.get(key)),
        }));
        table.rows.push(scope.row(index, cells));
    }
    if models.iter().any(|(_, model)| model.seeds.len() < 5) {
        table.notes.push(
            "With fewer than five seeds the spread is poorly known, so only large differences are significant.".into(),
        );
    }
    if scope.dataset.models.iter().any(|model| model.seeds.is_empty()) {
        table.notes.push("For a model with one seed, the tests do not include the effect of the seed.".into());
    }
    table
}

/// Seeds of different models have nothing in common, so they are not set side by side.
fn each_seed(scope: &DatasetContext, models: &[(usize, &Model)]) -> Table {
    let key = &scope.dataset.primary_metric;
    let mut table = scope.table(format!("{} of each seed", metric_title(key))).words(["Model", "Seed: value"]);
    table.sortable = false;
    for &(index, model) in models {
        let seeds = model.seeds.iter().take(SEEDS).map(|seed| {
            let median = if model.median_seed.as_ref() == Some(&seed.seed) { " (median seed)" } else { "" };
            format!("{}{median}: {}", name(&seed.seed), scope.decimals.optional(seed.measured.value(key)))
        });
        table.rows.push(scope.row(index, [TableCell::text(seeds.collect::<Vec<_>>().join(" · "))]));
    }
    let most = models.iter().map(|(_, model)| model.seeds.len()).max().unwrap_or(0);
    table.note_cap(most.min(SEEDS), most, "seeds", "metrics.json");
    table
}
