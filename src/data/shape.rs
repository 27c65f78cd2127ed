//! Makes models with one truth agree on what the task and its classes are.

use super::{Predictions, ScoreLayout, Task, spelt_as_digit};

/// A file's own idea of these depends on what its model predicted and scored.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Shape {
    pub task: Task,
    /// Every class but those that only a model's labels mention.
    pub classes: Vec<String>,
}

impl Shape {
    pub fn matches(&self, other: &Self) -> bool {
        let sorted = |shape: &Self| shape.classes.iter().cloned().collect::<std::collections::BTreeSet<_>>();
        self.task == other.task && sorted(self) == sorted(other)
    }
}

impl Predictions {
    pub fn shape(&self) -> Shape {
        Shape {
            task: self.task,
            classes: self.known_classes().map(|class| self.classes[class as usize].clone()).collect(),
        }
    }

    /// Takes on `shape`, whose classes include this truth's. Labels must be settled first if the task changes.
    pub fn conform(&mut self, shape: &Shape) {
        let mut index: indexmap::IndexSet<String> = self.classes.iter().cloned().collect();
        for class in &shape.classes {
            if index.contains(class) {
                continue;
            }
            // `true` in one file and `1` in another.
            match self.classes.iter().position(|own| spelt_as_digit(own) == spelt_as_digit(class)) {
                Some(own) => self.classes[own].clone_from(class),
                None => self.classes.push(class.clone()),
            }
            index.insert(class.clone());
        }
        let known: std::collections::HashSet<&String> = shape.classes.iter().collect();
        self.task = shape.task;
        self.unknown_classes =
            (0..self.classes.len() as u32).filter(|&at| !known.contains(&self.classes[at as usize])).collect();
        if let Some(ScoreLayout::PerClass(columns)) = self.scores.as_mut().map(|scores| &mut scores.layout) {
            columns.resize(self.classes.len(), None);
            if shape.task == Task::Binary {
                self.unknown_classes.iter().for_each(|&class| columns[class as usize] = None);
            }
        }
    }
}
