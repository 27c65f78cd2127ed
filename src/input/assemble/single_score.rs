//! A single score column: the class that it is for, or whether it is the predicted class's probability.

use super::assembly::Assembly;
use super::labels::Naming;
use super::scores::{self, RawScores};
use crate::data::{INVALID, Numbers, Outputs, ScoreKind, ScoreLayout, Scores, Task, conventional_positive, find_class};
use crate::error::Result;
use crate::input::hint;
use crate::input::roles::class_names::{ClassNames, without_prefix};
use crate::input::roles::{Scale, Source};
use crate::message::Message;

use crate::text;

/// None if the column is of no use.
pub(super) fn interpret(
    assembly: &mut Assembly,
    naming: &Naming,
    mut raw: RawScores,
    outputs: &Outputs,
) -> Result<Option<Scores>> {
    let known: Vec<u32> = (0..outputs.classes.len() as u32)
        .filter(|class| outputs.unknown_classes.binary_search(class).is_err())
        .collect();
    let tag = match &raw.named.source {
        Source::ByClass(columns) => columns.first().map(|(class, _)| class),
        Source::One(_) => raw.named.tag.as_ref(),
    };
    let names = ClassNames::new(known.iter().map(|&class| &outputs.classes[class as usize]));
    let in_name = |tag: &String| {
        let by_index = || names.find(naming.at_index(without_prefix(tag))?);
        names.find(&naming.name(tag)).or_else(by_index).map(|(at, _)| known[at])
    };
    let named_class = tag.and_then(in_name);
    let (Task::Binary, &[first, second]) = (outputs.task, known.as_slice()) else {
        return among_many(assembly, raw, outputs, named_class.is_some());
    };
    let pair = TwoClasses {
        codes: [first, second],
        names: [first, second].map(|class| outputs.classes[class as usize].as_str()),
    };
    let (source, name) = (assembly.source, assembly.own.name(raw.column(0)));
    let stated = assembly.reading.score_class.as_ref().map(|typed| {
        pair.find(&naming.name(typed)).ok_or_else(|| {
            assembly.own.error(format!(
                "`score_class` is {}, but the classes are {}. Set it to one of them",
                text::quoted(typed),
                text::quoted_list(pair.names, 2)
            ))
        })
    });
    let stated = stated.transpose()?;
    let kind = scores::kind(assembly, &mut raw)?;
    let positive = source.analysis.positive_label.as_ref().and_then(|typed| pair.find(typed));
    let conventional = conventional_positive(pair.names).map(|at| pair.codes[at]);

    let predicted = outputs.predicted.as_deref();
    let is_told = raw.named.scale == Scale::Confidence && raw.named.configured;
    let is_open = kind == ScoreKind::Probability && stated.or(named_class).is_none();
    if is_told || is_open && is_confidence(assembly, &raw, predicted, &pair)? {
        let Some(predicted) = predicted.filter(|_| kind == ScoreKind::Probability) else {
            let as_score = format!("score_class: {}", hint::yaml(pair.names[1]));
            let config = format!(
                "{}\n{}",
                hint::column("predicted", "COLUMN"),
                hint::or("if it is one class's probability", &as_score)
            );
            let (fault, advice) = match predicted {
                None => ("the file has no column of predicted labels", "Name the column of predicted labels:"),
                Some(_) => ("its values are not between 0 and 1", "Correct those values, or name other columns:"),
            };
            let fact = format!("{name} seems to be the probability of the predicted class, but {fault}");
            return Err(assembly.own.error(Message::new(fact).with_advice(advice).with_config(config)));
        };
        if !outputs.unknown_classes.is_empty() && predicted.iter().any(|label| !pair.codes.contains(label)) {
            assembly.notes.push(format!(
                "{name} is not used: it is the predicted class's probability, and some predictions are neither class"
            ));
            return Ok(None);
        }
        let class = positive.or(conventional).unwrap_or(second);
        let own = |(row, &label): (usize, &u32)| {
            if label == class { raw.columns[0].get(row) } else { 1.0 - raw.columns[0].get(row) }
        };
        let values = Numbers::Double(predicted.iter().enumerate().map(own).collect());
        assembly.notes.push(format!(
            "{name} is the probability of the predicted class, and was converted to the probability \
                of the class {}",
            pair.name(class)
        ));
        // A single score column would make its class the positive one. Here that class is arbitrary, so both get a
        // column.
        if positive.or(conventional).is_none() {
            let other = Numbers::Double(values.doubles().iter().map(|value| 1.0 - value).collect());
            let mut columns = vec![None; outputs.classes.len()];
            (columns[first as usize], columns[second as usize]) = (Some(other), Some(values));
            return Ok(Some(Scores { kind, layout: ScoreLayout::PerClass(columns) }));
        }
        return Ok(Some(Scores { kind, layout: ScoreLayout::Single { class, values } }));
    }

    let by_labels = || pair.with_high_scores(&raw.columns[0], predicted?);
    let Some(class) = stated.or(named_class).or(conventional).or_else(by_labels).or(positive) else {
        let [first, second] = pair.names.map(hint::yaml);
        let [one, other] = pair.names.map(text::quoted);
        let message = Message::new(format!("{name} may be the score of the class {one} or of the class {other}"))
            .with_advice(format!("If a higher score means {other}, set:"))
            .with_config(format!("score_class: {second}"))
            .with_config(hint::or(&format!("if it means {one}"), &format!("score_class: {first}")));
        return Err(assembly.own.error(message));
    };
    assembly.notes.push(format!("{name} is the score of {}", pair.name(class)));
    Ok(raw.columns.pop().map(|values| Scores { kind, layout: ScoreLayout::Single { class, values } }))
}

struct TwoClasses<'a> {
    codes: [u32; 2],
    names: [&'a str; 2],
}

impl TwoClasses<'_> {
    fn find(&self, typed: &str) -> Option<u32> {
        find_class(&self.names, typed).map(|at| self.codes[at])
    }

    fn name(&self, class: u32) -> String {
        text::quoted(self.names[usize::from(class == self.codes[1])])
    }

    /// The scores of the rows predicted as each class.
    fn scores<'a>(&self, values: &'a Numbers, predicted: &'a [u32]) -> [impl Iterator<Item = f64> + 'a; 2] {
        self.codes.map(|class| {
            predicted.iter().enumerate().filter(move |&(_, &label)| label == class).map(|(row, _)| values.get(row))
        })
    }

    fn with_high_scores(&self, values: &Numbers, predicted: &[u32]) -> Option<u32> {
        let [first, second] = self.scores(values, predicted).map(|scores| {
            let (count, sum) = scores.fold((0.0, 0.0), |(count, sum), score| (count + 1.0, sum + score));
            sum / count
        });
        // A class that is never predicted has no mean, and equal scores differ by rounding.
        ((first - second).abs() > 1e-9 * first.abs()).then(|| self.codes[usize::from(second > first)])
    }

    /// Whether both labels occur, and some threshold on the score gives them.
    fn follow_a_threshold(&self, values: &Numbers, predicted: &[u32]) -> bool {
        let range = |(low, high): (f64, f64), score: f64| (low.min(score), high.max(score));
        let [first, second] =
            self.scores(values, predicted).map(|scores| scores.fold((f64::INFINITY, f64::NEG_INFINITY), range));
        first.0.is_finite() && second.0.is_finite() && (first.1 < second.0 || second.1 < first.0)
    }
}

fn is_confidence(assembly: &Assembly, raw: &RawScores, predicted: Option<&[u32]>, pair: &TwoClasses) -> Result<bool> {
    let by_name = raw.named.scale == Scale::Confidence;
    let values = &raw.columns[0];
    let always_likely = super::labels::all(values, |value| value >= 0.5);
    let Some(predicted) = predicted else { return Ok(by_name && always_likely) };
    if !always_likely && !by_name {
        return Ok(false);
    }
    if !pair.follow_a_threshold(values, predicted) {
        return Ok(true);
    }
    if !always_likely || raw.named.configured || by_name {
        return Ok(always_likely && by_name);
    }
    let high = pair.with_high_scores(values, predicted).unwrap_or(pair.codes[1]);
    let (name, class) = (assembly.own.full_name(raw.column(0)), pair.names[usize::from(high == pair.codes[1])]);
    let fact = format!(
        "{} may be the probability of the class {}, or the probability of the predicted class",
        text::quoted(&name),
        text::quoted(class)
    );
    let message = Message::new(fact)
        .with_details("Its values fit both readings.")
        .with_advice(format!("If it is the probability of {}, set:", text::quoted(class)))
        .with_config(format!("score_class: {}", hint::yaml(class)))
        .with_config(hint::or("if it is the probability of the predicted class", &hint::column("confidence", &name)));
    Err(assembly.own.error(message))
}

/// With more than two classes, one column can only be the predicted class's probability.
fn among_many(
    assembly: &mut Assembly,
    mut raw: RawScores,
    outputs: &Outputs,
    is_for_one_class: bool,
) -> Result<Option<Scores>> {
    let (name, classes) =
        (assembly.own.name(raw.column(0)), outputs.classes.iter().filter(|class| *class != INVALID).count());
    let by_name = raw.named.scale == Scale::Confidence;
    // The most probable of k classes has a probability of at least 1/k. The margin allows for rounding.
    let is_likeliest = !is_for_one_class && raw.could_be_probabilities() && raw.is_never_below(0.95 / classes as f64);
    let stated = assembly.reading.score_kind.is_some_and(|kind| kind != ScoreKind::Probability);
    if outputs.predicted.is_some() && !stated && (by_name || is_likeliest) {
        let kind = scores::kind(assembly, &mut raw)?;
        assembly.notes.push(format!(
            "{name} is the probability of the predicted class, so it is used for calibration and coverage, but \
             cannot give ROC AUC or log loss"
        ));
        return Ok(raw.columns.pop().map(|values| Scores { kind, layout: ScoreLayout::Confidence(values) }));
    }
    let classes = text::counted(classes as u64, "class");
    if outputs.predicted.is_some() && !raw.named.configured {
        assembly.notes.push(format!(
            "{name} is not used, because it is one score and there are {classes}. For ROC AUC and log loss, save \
             one score for each class"
        ));
        return Ok(None);
    }
    if let [only] = outputs.classes.as_slice() {
        let config = hint::classes(["OTHER", only]);
        let message = Message::new(format!("the true labels have only the class {}", text::quoted(only)))
            .with_advice(format!("Name both classes, and the one that {name} is for:"))
            .with_config(config)
            .with_config("score_class: CLASS");
        return Err(assembly.own.error(message));
    }
    let fact = format!(
        "{name} holds one number per row, but the true labels have {classes} ({})",
        text::quoted_list(&outputs.classes, 5)
    );
    let message = Message::new(fact)
        .with_details("One score cannot choose among them, and clfreport does not evaluate regression.")
        .with_advice("Name a column of predicted labels, or a score for each class:")
        .with_config(hint::column("predicted", "COLUMN"));
    Err(assembly.own.error(message))
}
