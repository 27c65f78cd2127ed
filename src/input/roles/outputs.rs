//! Which columns hold predicted labels and scores, and of how many models.

use indexmap::IndexMap;

use super::header::Header;
use super::layout::{ScoreSource, Source, Unresolved};
use super::names::{Meaning, Role, Scale, WEAK};
use super::samples::{self, SeenClasses};

/// What one model wrote.
#[derive(Default, Clone)]
pub(super) struct Outputs {
    pub predicted: Option<Source>,
    pub scores: Option<ScoreSource>,
}

impl Outputs {
    pub fn is_empty(&self) -> bool {
        self.predicted.is_none() && self.scores.is_none()
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.predicted.iter().chain(self.scores.iter().map(|scores| &scores.source)).flat_map(Source::columns)
    }
}

/// Every column that may be one model's, each with its rank.
#[derive(Default)]
pub(super) struct Candidates {
    predicted: Vec<(u8, Source)>,
    scores: Vec<(u8, ScoreSource)>,
}

/// A column for each class ranks above a single one, and one with a class in its name above one without.
const ONE_CLASS: u8 = 10;
const NO_CLASS: u8 = 20;

impl Candidates {
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        let sources =
            self.predicted.iter().map(|(_, source)| source).chain(self.scores.iter().map(|(_, scores)| &scores.source));
        sources.flat_map(Source::columns)
    }

    pub fn has(&self, column: usize) -> bool {
        self.columns().any(|own| own == column)
    }

    pub fn has_predicted(&self) -> bool {
        !self.predicted.is_empty()
    }

    pub fn first_predicted(&self) -> Option<usize> {
        self.predicted.first()?.1.columns().next()
    }

    pub fn has_scores(&self) -> bool {
        !self.scores.is_empty()
    }

    fn is_empty(&self) -> bool {
        !self.has_predicted() && !self.has_scores()
    }

    fn add(&mut self, meaning: Meaning, source: Source, tag: Option<&str>) {
        let breadth = if matches!(source, Source::ByClass(_)) { 0 } else { NO_CLASS };
        match meaning.role {
            Role::Score(scale) => self.add_scores(breadth + meaning.rank, scale, source, tag),
            _ => self.predicted.push((meaning.rank, source)),
        }
    }

    fn add_scores(&mut self, rank: u8, scale: Scale, source: Source, tag: Option<&str>) {
        self.scores.push((rank, ScoreSource { source, scale, tag: tag.map(str::to_owned), configured: false }));
    }

    /// Fills what `outputs` lacks from the columns that are free.
    pub fn complete(&self, outputs: &mut Outputs, header: &Header) -> Result<(), Unresolved> {
        fn best<'a, T>(
            header: &Header,
            role: &str,
            all: &'a [(u8, T)],
            source: fn(&T) -> &Source,
        ) -> Result<Option<&'a T>, Unresolved> {
            let mut free: Vec<_> =
                all.iter().filter(|(_, one)| source(one).columns().all(|column| header.is_free(column))).collect();
            free.sort_by_key(|(rank, _)| *rank);
            let firsts: Vec<_> =
                free.iter().filter_map(|(rank, one)| Some((*rank, source(one).columns().next()?))).collect();
            header.best(role, &firsts)?;
            Ok(free.first().map(|(_, one)| one))
        }
        if outputs.predicted.is_none() {
            outputs.predicted = best(header, "predicted", &self.predicted, |source| source)?.cloned();
        }
        if outputs.scores.is_none() {
            outputs.scores = best(header, "score", &self.scores, |scores| &scores.source)?.cloned();
        }
        Ok(())
    }
}

/// The columns that name no model, and those of each model that is named.
#[derive(Default)]
pub(super) struct Models {
    pub plain: Candidates,
    pub named: IndexMap<String, Candidates>,
}

pub(super) struct Context<'a> {
    pub header: &'a Header<'a>,
    pub classes: &'a SeenClasses<'a>,
    pub truth_is_sure: bool,
    /// Whether a predicted label may be in a column for each class.
    pub per_label: bool,
}

impl Context<'_> {
    pub fn models(&self) -> Models {
        let (header, mut models) = (self.header, Models::default());
        // A folder's name can hold a label, as in `y_pred=1`, where no column of the file does.
        let is_label = |column: usize| {
            let meaning = header.meanings[column].or(header.tagged[column].as_ref().map(|found| found.meaning));
            meaning.is_some_and(|found| found.role == Role::Predicted && found.rank < WEAK)
        };
        let columns = || 0..header.names().len();
        let stores_labels = columns()
            .any(|column| header.files.is_stored(column) && header.meanings[column].is_some() && is_label(column));
        let all = || {
            columns().filter(|&column| {
                header.files.is_stored(column) || !stores_labels && header.is_free(column) && is_label(column)
            })
        };
        let rivals = header.meanings.iter().flatten().filter(|found| found.role == Role::Predicted).count() > 1;
        let has_label = header.free().any(|column| header.meanings[column].is_some_and(|found| found.word == "label"));
        for (column, meaning) in all().filter_map(|column| Some((column, header.meanings[column]?))) {
            match meaning.role {
                Role::Predicted if meaning.rank >= WEAK && !self.truth_is_sure => {}
                Role::Predicted if (rivals || has_label) && samples::holds_fractions(header.files, column) => {
                    models.plain.add_scores(NO_CLASS + 2, Scale::Unstated, Source::One(column), None);
                }
                Role::Predicted | Role::Score(_) => models.plain.add(meaning, Source::One(column), None),
                _ => {}
            }
        }
        // Columns that differ only in their tag.
        let mut groups = IndexMap::<_, (Meaning, Vec<(String, usize)>)>::new();
        for (column, found) in all().filter_map(|column| Some((column, header.tagged[column].as_ref()?))) {
            if found.meaning.role != Role::Truth {
                let group = groups.entry((found.model.as_ref(), found.meaning.word));
                group.or_insert((found.meaning, Vec::new())).1.push((found.tag.clone(), column));
            }
        }
        for ((model, _), (meaning, columns)) in groups {
            if self.are_classes(meaning, &columns) {
                let candidates =
                    model.map_or(&mut models.plain, |model| models.named.entry(model.clone()).or_default());
                self.add_classes(candidates, meaning, columns);
            } else if model.is_none() {
                for (tag, column) in columns {
                    models.named.entry(tag.clone()).or_default().add(meaning, Source::One(column), Some(&tag));
                }
            }
        }
        models.named.values_mut().for_each(|candidates| self.note_ludwig(candidates));
        // `credit_score` is more often a feature than a model.
        let weak_will_do =
            self.truth_is_sure && models.plain.is_empty() && !models.named.values().any(Candidates::has_predicted);
        let counts = |rank: u8| rank % ONE_CLASS < WEAK || rank < NO_CLASS || weak_will_do && rank == NO_CLASS + WEAK;
        models.named.retain(|_, found| found.has_predicted() || found.scores.iter().any(|&(rank, _)| counts(rank)));
        models
    }

    /// Whether a group's tags are classes, as in `prob_cat, prob_dog`, and not models, as in `prob_lr, prob_svm`.
    fn are_classes(&self, meaning: Meaning, group: &[(String, usize)]) -> bool {
        let matches = group.iter().filter(|(tag, _)| self.classes.includes(tag)).count();
        let columns: Vec<usize> = group.iter().map(|&(_, column)| column).collect();
        match meaning.role {
            Role::Predicted
                if matches > 0 && (self.per_label || samples::holds_fractions(self.header.files, columns[0])) =>
            {
                true
            }
            Role::Score(_)
                if matches > 0 && (meaning.rank < WEAK || group.len() == 1 || matches >= self.classes.in_truth()) =>
            {
                true
            }
            _ if group.len() == 1 => false,
            Role::Score(Scale::Logit)
                if !self.header.tagged.iter().flatten().any(|found| found.meaning.role == Role::Predicted) =>
            {
                true
            }
            _ => samples::sum_to_one(&samples::numbers(self.header.files, &columns)),
        }
    }

    fn add_classes(&self, candidates: &mut Candidates, meaning: Meaning, group: Vec<(String, usize)>) {
        let scale = match meaning.role {
            Role::Predicted if self.per_label => return candidates.add(meaning, Source::ByClass(group), None),
            Role::Score(scale) if scale != Scale::Confidence => scale,
            _ => Scale::Unstated,
        };
        match group.as_slice() {
            [(tag, column)] => candidates.add_scores(ONE_CLASS + meaning.rank, scale, Source::One(*column), Some(tag)),
            _ => candidates.add_scores(meaning.rank, scale, Source::ByClass(group), None),
        }
    }

    /// Ludwig's `x_probability` beside `x_predictions` is the predicted class's; its `x_probabilities` is an array.
    fn note_ludwig(&self, candidates: &mut Candidates) {
        let word = |source: &Source| Some(self.header.tagged[source.columns().next()?].as_ref()?.meaning.word);
        if candidates.predicted.iter().any(|(_, source)| word(source) == Some("predictions")) {
            for (rank, scores) in &mut candidates.scores {
                if *rank >= NO_CLASS && word(&scores.source) == Some("probability") {
                    (*rank, scores.scale) = (NO_CLASS + WEAK - 1, Scale::Confidence);
                }
            }
        }
    }

    /// Columns named for the classes alone, as H2O, caret and AutoML Benchmark write them.
    pub fn bare_classes(&self, outputs: &Outputs, kind_is_stated: bool) -> Option<ScoreSource> {
        let (header, mut spare) = (self.header, self.header.spare());
        spare.retain(|&column| outputs.columns().all(|used| used != column));
        let is_class = |column: usize| header.files.head.named && self.classes.includes(&header.names()[column]);
        let unlabelled = outputs.predicted.is_none() && self.truth_is_sure;
        if spare.len() < 2 || !unlabelled && !spare.iter().any(|&column| is_class(column)) {
            return None;
        }
        let numbers = samples::numbers(header.files, &spare);
        let those = |test: &dyn Fn(usize, &[f64]) -> bool| -> Vec<usize> {
            (0..spare.len()).filter(|&at| numbers[at].as_ref().is_some_and(|values| test(spare[at], values))).collect()
        };
        let add_up = |chosen: &Vec<usize>| samples::sum_to_one(chosen.iter().map(|&at| &numbers[at]));
        let named = those(&|column, _| is_class(column));
        let shares = those(&|_, values| values.iter().all(|value| (0.0..=1.0).contains(value)));
        let is_share = |at: &usize| shares.binary_search(at).is_ok();
        let has_fraction = numbers.iter().flatten().flatten().any(|value| value.fract() != 0.0);
        let chosen = if add_up(&shares) && (!named.is_empty() || has_fraction) {
            shares
        } else if add_up(&named) || named.len() > 1 && (kind_is_stated || unlabelled && named.iter().all(is_share)) {
            named
        } else if !header.files.head.named && kind_is_stated {
            those(&|_, _| true)
        } else {
            return None;
        };
        // With no header, the columns are in the order of the classes.
        let tag = |place: usize, column: usize| {
            if header.files.head.named { header.names()[column].clone() } else { place.to_string() }
        };
        let columns = chosen.iter().enumerate().map(|(place, &at)| (tag(place, spare[at]), spare[at])).collect();
        (chosen.len() > 1).then_some(ScoreSource {
            source: Source::ByClass(columns),
            scale: Scale::Unstated,
            tag: None,
            configured: false,
        })
    }
}
