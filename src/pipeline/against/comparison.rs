//! Compares one model with its earlier run as closely as the two allow, and notes all that differs besides the model.

use super::matching::{EarlierFiles, Match, StoredModel};
use super::row_doubts::RowCheck;
use crate::config::MissingRows;
use crate::evaluate::{self, COUNTED_APART, Comparisons, Evaluator, Reference, ScoredModel};
use crate::message::Message;
use crate::resolve::{self, AlignedModel, Overlap, Pair, SharedRows, Validator};
use crate::results::{
    ChangedTestSet, Code, ComparisonKind, Difference, Doubt, EarlierValues, GateKind, MetricKind, Model, RowHistory,
    Terms, lost_reference,
};
use crate::text::{counted, list, one_line, thousands};

/// One of today's models, about to be compared.
pub(in crate::pipeline) struct Comparer<'a> {
    pub today: &'a AlignedModel,
    pub evaluator: &'a Evaluator<'a>,
    pub validator: &'a Validator,
    /// A truth file says which rows the test set has today.
    pub has_truth_file: bool,
}

/// What was found before today's model is measured.
#[derive(Default)]
pub(in crate::pipeline) struct Prepared {
    basis: ComparedOn,
    doubts: Vec<Doubt>,
    /// The earlier run's results on all of its own rows, where the test sets may differ.
    earlier: Option<Box<Model>>,
    /// Its terms, for comparing once today's dataset is known.
    terms: Option<(Terms, EarlierValues)>,
    rows_lost: Option<u64>,
    /// Rows could not be matched one by one.
    is_unmatched: bool,
    is_first_run: bool,
}

#[derive(Default)]
enum ComparedOn {
    /// There is no earlier run of it.
    #[default]
    None,
    Paired(Box<ScoredModel>),
    /// The test set has changed. `counts_lost_rows` says that the rows which today's model lost are among these.
    OnSharedRows {
        rows: Box<SharedRows>,
        counts_lost_rows: bool,
    },
    /// Deltas alone, and why.
    Unpaired(String),
    /// Why there is no comparison.
    Incomparable(Message),
}

fn for_max_drop(message: Message) -> Doubt {
    Doubt::since_reference(message).for_gates(GateKind::MaxDrop)
}

impl Comparer<'_> {
    pub fn prepare(&self, found: Match) -> Prepared {
        match found {
            Match::Files(files) => self.with_files(*files),
            Match::Stored(stored) => self.with_stored(&stored),
            Match::Unreadable(cause) => unreadable(&cause),
            Match::Lost(snapshot) => {
                let message = lost_reference(&snapshot);
                let is_gated = self.evaluator.gates.iter().any(|gate| gate.needs_reference());
                let doubt = Doubt { error: is_gated.then_some(Code::NoReference), ..for_max_drop(message.clone()) };
                Prepared { basis: ComparedOn::Incomparable(message), doubts: vec![doubt], ..Prepared::default() }
            }
            Match::NewModel => Prepared::default(),
            Match::FirstRun => Prepared { is_first_run: true, ..Prepared::default() },
        }
    }

    fn with_files(&self, files: EarlierFiles) -> Prepared {
        let mut prepared = match files.model.load() {
            Ok(earlier) => self.with_rows(earlier, None, &RowHistory::default()),
            Err(cause) => unreadable(cause.into_message().fact()),
        };
        prepared.terms = Some((files.terms, self.measured_again()));
        if files.is_todays_file {
            let message =
                Message::new("`against` points to the same files that are being measured, so no drop can be detected")
                    .with_advice(
                        "Set `against` to a folder with the earlier predictions. That folder must not be a link to \
                         the current one.",
                    );
            let doubt = Doubt::new(message).for_gates(GateKind::MaxDrop);
            prepared.doubts.push(Doubt { error: Some(Code::IdenticalPredictions), ..doubt });
        }
        if files.has_todays_threshold {
            let message = Message::new(
                "no config was found for its earlier run, so the earlier predicted labels would be computed with \
                 the current `threshold` or `tune_threshold`",
            )
            .with_details("A drop that comes from a change of that setting would not be seen.")
            .with_advice(
                "Keep the earlier config with the earlier files, for example base/clfreport.yaml and base/runs, and \
                 pass `--against base/runs`. Or compare with a commit, for example `--against git:main`.",
            );
            prepared.doubts.push(Doubt::new(message).for_gates(GateKind::MaxDrop).for_metrics(MetricKind::OfLabels));
        }
        prepared
    }

    fn with_stored(&self, stored: &StoredModel) -> Prepared {
        let align = |trainings| resolve::align_with(self.today, trainings, &stored.model.sources, self.validator);
        let (lack, cause) = match stored.predictions().map(|trainings| trainings.and_then(align)) {
            Some(Ok(earlier)) => {
                let prepared = self.with_rows(earlier, Some(stored.model), &stored.rows);
                let is_paired = !matches!(prepared.basis, ComparedOn::Unpaired(_));
                let values = if is_paired { self.measured_again() } else { EarlierValues::Stored };
                return Prepared { terms: Some((Terms::of(stored.dataset, stored.model), values)), ..prepared };
            }
            Some(Err(cause)) => ("cannot be read", format!(": {cause}")),
            None => (
                "were not kept",
                ". To compare row by row, give `against` the earlier prediction files, or an archive that keeps them"
                    .into(),
            ),
        };
        let basis = match stored.model.fingerprint == self.today.rows.test_set.fingerprint {
            true => ComparedOn::Unpaired(format!(
                "the earlier predictions {lack}, so there is no significance test and no flip rate{cause}"
            )),
            false => ComparedOn::Incomparable(
                format!("the test set differs from that of its earlier run, whose predictions {lack}").into(),
            ),
        };
        let terms = Some((Terms::of(stored.dataset, stored.model), EarlierValues::Stored));
        Prepared { basis, terms, earlier: Some(stored.model.clone().into()), is_unmatched: true, ..Prepared::default() }
    }

    fn measured_again(&self) -> EarlierValues {
        EarlierValues::MeasuredAgain { tolerance: self.evaluator.analysis.tolerance() }
    }

    /// `stored` are the earlier run's results, if it has any.
    fn with_rows(&self, earlier: AlignedModel, stored: Option<&Model>, history: &RowHistory) -> Prepared {
        let (analysis, test_set) = (self.evaluator.analysis, &self.today.rows.test_set);
        let check = RowCheck { analysis, gates: self.evaluator.gates, history };
        let is_paired = earlier.rows.test_set.pairs_with(test_set);
        let mut prepared = Prepared::default();
        match Overlap::of(self.today, &earlier) {
            Some(overlap) => match check.too_many_lost(&overlap) {
                Some(doubt) => {
                    prepared.basis = ComparedOn::Incomparable(doubt.message.clone());
                    prepared.rows_lost = Some(overlap.absent + overlap.relabelled());
                    prepared.doubts.push(doubt);
                }
                None if is_paired => prepared.doubts = check.other_changes(&overlap, test_set.rows),
                None => {
                    prepared.basis = self.on_changed_rows(&overlap);
                    prepared.rows_lost = Some(overlap.absent + overlap.relabelled());
                    prepared.doubts = check.other_changes(&overlap, test_set.rows);
                }
            },
            None => {
                prepared.is_unmatched = true;
                prepared.basis = match earlier.rows.test_set.fingerprint == test_set.fingerprint {
                    true => ComparedOn::Unpaired(COUNTED_APART.into()),
                    false => ComparedOn::Incomparable(
                        Message::new(format!(
                            "the test set differs from that of its earlier run, and without unique ids their rows \
                             cannot be matched (it has {}, and had {})",
                            counted(test_set.rows, "row"),
                            thousands(earlier.rows.test_set.rows)
                        ))
                        .with_advice(
                            "To compare the rows that both have, give each row an id and set `missing_rows: drop`.",
                        ),
                    ),
                };
            }
        }
        prepared.earlier = stored.cloned().map(Box::new);
        if is_paired {
            prepared.basis = ComparedOn::Paired(ScoredModel::new(earlier, &self.evaluator.scope).into());
        } else if stored.is_none()
            && (prepared.is_unmatched || matches!(prepared.basis, ComparedOn::OnSharedRows { .. }))
        {
            let (scored, description) = self.evaluator.score(earlier, Comparisons::None);
            prepared.earlier = Some(self.evaluator.evaluate_model(&scored, &description, &[]).into());
        }
        prepared
    }

    fn on_changed_rows(&self, overlap: &Overlap) -> ComparedOn {
        let missing_rows = self.evaluator.analysis.missing_rows;
        if missing_rows == MissingRows::Fail {
            let changes =
                [(overlap.gained(), "added"), (overlap.absent, "removed"), (overlap.relabelled(), "relabelled")];
            let changes = changes.iter().filter(|(rows, _)| *rows > 0);
            let message = match list(changes.map(|(rows, how)| format!("{} {how}", counted(*rows, "row"))), 3) {
                changes if changes.is_empty() => Message::new("its test set differs from that of its earlier run"),
                changes => Message::new(format!("its test set differs from that of its earlier run ({changes})")),
            };
            return ComparedOn::Incomparable(
                message.with_advice("To compare the rows that both have, set `missing_rows: drop`."),
            );
        }
        if 2 * overlap.shared() < overlap.earlier_rows() {
            let (shared, rows) = (thousands(overlap.shared()), counted(overlap.earlier_rows(), "row"));
            return ComparedOn::Incomparable(
                format!("only {shared} of the {rows} of its earlier run are left to compare").into(),
            );
        }
        // Rows that left a sliding window while new ones came are not counted as lost. Nor are rows that the truth file
        // lacks.
        let counts_lost_rows = missing_rows == MissingRows::Wrong
            && !self.has_truth_file
            && overlap.earlier_rows() - overlap.shared() - overlap.relabelled() > 2 * overlap.gained();
        let rows = if counts_lost_rows { overlap.with_lost_rows_wrong() } else { overlap.on_shared_rows() };
        ComparedOn::OnSharedRows { rows: rows.into(), counts_lost_rows }
    }
}

fn unreadable(cause: &str) -> Prepared {
    let message = Message::new(format!("its earlier run cannot be read: {}", one_line(cause)));
    Prepared { basis: ComparedOn::Incomparable(message), ..Prepared::default() }
}

impl Prepared {
    /// The earlier model, if it has all of today's rows and no others.
    pub fn paired(&self) -> Option<&ScoredModel> {
        if let ComparedOn::Paired(earlier) = &self.basis { Some(earlier) } else { None }
    }

    /// Adds any comparison that is not paired over all rows, and what gates need to know.
    pub fn record(self, against: Reference, results: &mut Model, evaluator: &Evaluator) {
        let mut doubts = self.doubts;
        if let Some(earlier) = self.earlier.as_deref().filter(|_| self.is_unmatched) {
            let check =
                RowCheck { analysis: evaluator.analysis, gates: evaluator.gates, history: &RowHistory::default() };
            doubts.extend(check.by_sizes(results, earlier));
        }
        match (self.basis, self.earlier.as_deref()) {
            (ComparedOn::OnSharedRows { rows, counts_lost_rows }, _) => {
                let SharedRows { today, earlier } = *rows;
                let ((today, description), earlier) =
                    (evaluator.score(today, Comparisons::Few), ScoredModel::new(earlier, &evaluator.scope));
                let rivals = Vec::from_iter(Pair::new(&today, &earlier).map(|pair| (against, pair)));
                let on_these_rows = evaluator.evaluate_model(&today, &description, &rivals);
                evaluate::adopt_comparisons(results, &on_these_rows);
                results.evidence.with_lost_rows = counts_lost_rows.then(|| on_these_rows.into());
            }
            (ComparedOn::Unpaired(reason), Some(earlier)) => {
                evaluate::record_deltas(against, results, earlier, &reason)
            }
            (ComparedOn::Incomparable(message), _) => {
                results.measured.comparisons.push(evaluate::no_comparison(against, &message.prose()));
                doubts.push(for_max_drop(message));
            }
            _ => {}
        }
        results.rows_missing = results.rows_missing.max(self.rows_lost.unwrap_or(0));
        results.evidence.changed_test_set = self.earlier.and_then(|earlier| changed_test_set(results, &earlier));
        (results.evidence.rows_lost, results.evidence.is_first_run) = (self.rows_lost, self.is_first_run);
        results.evidence.doubts.extend(doubts);
        results.evidence.earlier_terms = self.terms;
    }
}

/// None unless the earlier values are of other rows than the deltas. It does not yet name the model.
fn changed_test_set(today: &Model, earlier: &Model) -> Option<ChangedTestSet> {
    let comparison = today.measured.comparison(ComparisonKind::Against).filter(|it| !it.metrics.is_empty())?;
    let is_of_all_rows = comparison.rows.is_none_or(|rows| rows == today.rows);
    // Ids that only one side has change the fingerprint and no value. New weights change both.
    let adds_up = |(key, difference): (&String, &Difference)| {
        let values = today.measured.value(key).zip(earlier.measured.value(key));
        values.is_none_or(|(now, before)| (now - difference.delta - before).abs() < 1e-9)
    };
    let (is_same, is_unmoved) = (earlier.fingerprint == today.fingerprint, comparison.metrics.iter().all(adds_up));
    if is_same && (is_of_all_rows || is_unmoved) || is_of_all_rows && is_unmoved && earlier.rows == today.rows {
        return None;
    }
    let values =
        comparison.metrics.keys().filter_map(|key| Some((key.clone(), earlier.measured.value(key)?))).collect();
    Some(ChangedTestSet { dataset: String::new(), model: String::new(), rows: earlier.rows, values })
}
