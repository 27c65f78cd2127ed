//! Reads every file once, and validates each model in it.

use super::workers;
use crate::error::Result;
use crate::input::{self, Loaded, ModelSource, SharedWork, Stamps};
use crate::resolve::{Identity, ReadModel, Storage, Validator};

pub(super) struct Reader<'a> {
    pub validator: &'a Validator,
    pub stamps: &'a Stamps,
}

impl Reader<'_> {
    /// Gives what `keep` makes of each model, in the order of `sources`. They are read from the last to the first, so
    /// that the first `held` can stay in memory until they are needed.
    pub fn read<'s, T: Send>(
        &self,
        sources: &[&'s ModelSource],
        held: usize,
        keep: impl Fn(Result<ReadModel<'s>>) -> T + Sync,
    ) -> Vec<T> {
        let shared = SharedWork::default();
        let read_pass = |pass: Vec<usize>| {
            let (models, mut done): (Vec<&ModelSource>, _) =
                (pass.iter().map(|&index| sources[index]).collect(), Vec::new());
            input::read(&models, &shared, |place, loaded| {
                let index = pass[place];
                let storage = if index < held { Storage::InMemory } else { Storage::MaySpill };
                done.push((index, keep(self.validate(sources[index], loaded, storage))));
            });
            done
        };
        let passes = input::passes(sources).into_iter().rev().collect();
        let mut done: Vec<(usize, T)> = workers::each(passes, read_pass).into_iter().flatten().collect();
        done.sort_by_key(|&(index, _)| index);
        done.into_iter().map(|(_, kept)| kept).collect()
    }

    fn validate<'s>(&self, source: &'s ModelSource, loaded: Result<Loaded>, storage: Storage) -> Result<ReadModel<'s>> {
        // Checked first, because half a row at the end of a growing file must not be reported as a format error.
        self.stamps.check(source)?;
        let Loaded {
            mut predictions,
            sources,
            read_as,
            rows_ignored,
            unread_columns,
            unmatched,
            guessed_group,
            unpredicted_rows,
            findings,
            unpredicted,
        } = loaded?;
        let configured = (source.analysis.positive_label.as_deref(), source.reading.threshold);
        let (analysis, measured) = (&source.analysis, source.analysis.dataset_columns());
        let is_signed = |column: &str| analysis.higher_is_better.contains_key(column);
        predictions.track(&analysis.track, is_signed, |column| {
            measured.iter().any(|it| it == column) || analysis.explain.includes(column)
        });
        let model = self.validator.validate_explained((predictions, &measured), &sources, configured, storage);
        let model = model.map_err(|cause| source.error(cause))?;
        let unpredicted =
            unpredicted.map(|rows| self.validator.validate(rows, &[], (None, None), Storage::MaySpill).map(Box::new));
        let unpredicted = unpredicted.transpose().map_err(|cause| source.error(cause))?;
        Ok((
            Identity {
                source,
                name: source.name.clone(),
                files: sources,
                read_as,
                rows_ignored,
                unread_columns,
                unmatched,
                guessed_group,
                unpredicted_rows,
                rows_missing: 0,
                mismatch: None,
                unpredicted,
                tuned: None,
                findings,
            },
            model,
        ))
    }
}
