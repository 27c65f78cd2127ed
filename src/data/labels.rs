//! Label codes: a class for a single-label task, a set of classes for a multilabel one.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::{Categories, Packed, Predictions, Task};

/// What each label code stands for.
#[derive(Debug, Clone, Default)]
pub(crate) struct Vocabulary {
    pub classes: Vec<String>,
    /// Each code's classes, sorted.
    pub members: Vec<Vec<u32>>,
}

impl Vocabulary {
    /// This vocabulary's codes for `other`'s. Classes and sets that it lacks are added at the end.
    pub fn absorb(&mut self, other: &Self) -> Vec<u32> {
        let mut classes: IndexSet<String> = std::mem::take(&mut self.classes).into_iter().collect();
        let class_codes: Vec<u32> =
            other.classes.iter().map(|name| classes.insert_full(name.clone()).0 as u32).collect();
        self.classes = classes.into_iter().collect();
        let mut codes: HashMap<Vec<u32>, u32> = self.members.iter().cloned().zip(0..).collect();
        let translate = |members: &Vec<u32>| {
            let mut members: Vec<u32> = members.iter().map(|&class| class_codes[class as usize]).collect();
            members.sort_unstable();
            *codes.entry(members).or_insert_with_key(|members| {
                self.members.push(members.clone());
                self.members.len() as u32 - 1
            })
        };
        other.members.iter().map(translate).collect()
    }

    pub fn name(&self, code: u32) -> String {
        let names: Vec<&str> =
            self.members[code as usize].iter().map(|&class| &*self.classes[class as usize]).collect();
        if names.is_empty() { "(none)".into() } else { names.join(", ") }
    }
}

/// All that is kept of a model's rows once it is measured: about a byte for each.
#[derive(Debug, Clone)]
pub(crate) struct PackedLabels {
    vocabulary: Vocabulary,
    predicted: Packed,
    folds: Option<(Vec<String>, Packed)>,
}

impl Predictions {
    pub fn vocabulary(&self) -> Vocabulary {
        let members = match self.task {
            Task::Multilabel => self.label_sets.clone(),
            _ => (0..self.classes.len() as u32).map(|class| vec![class]).collect(),
        };
        Vocabulary { classes: self.classes.clone(), members }
    }

    /// The predicted labels; none until they are stored or derived.
    pub fn labels(&self) -> &[u32] {
        self.predicted.as_deref().unwrap_or_default()
    }

    /// For each row, whether its truth is or includes `class`.
    pub fn rows_of(&self, class: u32) -> Vec<bool> {
        if self.task != Task::Multilabel {
            return self.truth.iter().map(|&truth| truth == class).collect();
        }
        let includes: Vec<bool> = self.label_sets.iter().map(|set| set.contains(&class)).collect();
        self.truth.iter().map(|&truth| includes[truth as usize]).collect()
    }

    /// The classes that are not merely something the model said.
    pub fn known_classes(&self) -> impl Iterator<Item = u32> {
        (0..self.classes.len() as u32).filter(|class| !self.unknown_classes.contains(class))
    }

    pub fn pack_labels(&self) -> PackedLabels {
        let vocabulary = self.vocabulary();
        let predicted = Packed::of(self.labels(), vocabulary.members.len());
        let folds =
            self.folds.as_ref().map(|folds| (folds.values.clone(), Packed::of(&folds.codes, folds.values.len())));
        PackedLabels { vocabulary, predicted, folds }
    }

    /// These rows' truth with another model's labels, which must be for the same rows in the same order.
    pub fn with_labels(&self, labels: &PackedLabels) -> Self {
        let unpack = |packed: &Packed, table: &[u32]| {
            let mut codes = vec![0; self.len()];
            packed.look_up(table, 0, &mut codes);
            codes
        };
        let mut vocabulary = self.vocabulary();
        let predicted = unpack(&labels.predicted, &vocabulary.absorb(&labels.vocabulary));
        let folds = labels.folds.as_ref().map(|(values, packed)| Categories {
            values: values.clone(),
            codes: unpack(packed, &Vec::from_iter(0..values.len() as u32)),
        });
        Self {
            task: self.task,
            unknown_classes: self
                .unknown_classes
                .iter()
                .copied()
                .chain(self.classes.len() as u32..vocabulary.classes.len() as u32)
                .collect(),
            classes: vocabulary.classes,
            label_sets: if self.task == Task::Multilabel { vocabulary.members } else { Vec::new() },
            truth: self.truth.clone(),
            predicted: Some(predicted),
            weights: self.weights.clone(),
            counts: self.counts.clone(),
            folds,
            ..Self::default()
        }
    }

    /// What to call a row in a list.
    pub fn row_name(&self, row: usize) -> String {
        let id = self.ids.as_ref().map_or_else(|| format!("row {}", row + 1), |ids| ids.get(row).into_owned());
        match &self.folds {
            Some(folds) => format!("{id} (fold {})", folds.value(row)),
            None => id,
        }
    }
}
