//! Which class each score column, or each position of an array, is for.

use std::collections::HashSet;

use indexmap::IndexSet;
use itertools::Itertools;

use super::assembly::Assembly;
use super::labels::{Naming, other_spelling};
use super::scores::RawScores;
use crate::data::{Numbers, class_order};
use crate::error::Result;
use crate::input::hint;
use crate::input::roles::class_names::{ClassNames, without_prefix};
use crate::input::roles::{Source, is_about_one};
use crate::message::Message;
use crate::text;

pub(super) struct Bound {
    pub raw: RawScores,
    /// One for each column. A class appears more than once if `rename` merged several classes into it.
    pub classes: Vec<String>,
}

/// The class of each tag. A tag that matches none of `known` becomes a new class.
pub(super) fn classes_of(naming: &Naming, tags: &[String], known: &IndexSet<String>) -> Vec<String> {
    let bare: Vec<String> = tags.iter().map(|tag| without_prefix(tag).to_owned()).collect();
    if !naming.classes.is_empty()
        && naming.are_indices(&bare.iter().collect(), false)
        && !tags.iter().all(|tag| naming.lists(&naming.name(tag)))
    {
        return bare.iter().map(|tag| naming.at_index(tag).unwrap_or(tag).clone()).collect();
    }
    let names = ClassNames::new(known);
    let find = |(tag, bare): (&String, &String)| {
        names.find(&naming.name(tag)).or_else(|| Some((names.find(&naming.name(bare))?.0, usize::MAX)))
    };
    let found: Vec<Option<(usize, usize)>> = tags.iter().zip(&bare).map(find).collect();
    // A class that one column names exactly is not given to another that resembles it.
    let exact: HashSet<usize> =
        found.iter().flatten().filter(|&&(_, looseness)| looseness == 0).map(|&(class, _)| class).collect();
    let are_numbers = known.iter().all(|class| class.parse::<f64>().is_ok());
    let are_booleans = known.iter().all(|class| matches!(class.as_str(), "true" | "false")) && tags.len() == 2;
    let class = |(at, found): (usize, Option<(usize, usize)>)| match found {
        Some((class, looseness)) if looseness == 0 || !exact.contains(&class) => known[class].clone(),
        _ if are_booleans && matches!(bare[at].as_str(), "0" | "1") => {
            other_spelling(&bare[at]).unwrap_or_default().to_owned()
        }
        _ => naming.name(if are_numbers { &bare[at] } else { &tags[at] }),
    };
    found.into_iter().enumerate().map(class).collect()
}

/// The classes of a source's columns as it names them: an array's are its positions.
pub(super) fn tags(source: &Source, width: usize) -> Vec<String> {
    match source {
        Source::ByClass(columns) => columns.iter().map(|(tag, _)| tag.clone()).collect(),
        Source::One(_) => (0..width).map(|position| position.to_string()).collect(),
    }
}

/// `known` has the classes of the config and the truth; each of `required` must get a column.
pub(super) fn bind(
    assembly: &Assembly,
    naming: &Naming,
    mut raw: RawScores,
    known: &IndexSet<String>,
    required: &[String],
    predicted: &[String],
) -> Result<Bound> {
    let (table, width) = (&assembly.own, raw.columns.len());
    let tags = tags(&raw.named.source, width);
    let is_array = matches!(raw.named.source, Source::One(_));
    if tags.len() != width {
        return Err(table.error_at(0, raw.column(0), "the cell holds an array, where one class's score should be"));
    }
    let known: IndexSet<String> = known.iter().chain(predicted).cloned().collect();
    let mut classes = match naming.classes.len() {
        listed if is_array && listed == width => naming.classes.clone(),
        listed if is_array && listed > 0 => {
            return Err(table.error_at(
                0,
                raw.column(0),
                Message::new(format!("the array holds {width} scores, but `classes` lists {listed}")).with_advice(
                    "Each class needs one score. Correct `classes` in the config, or the scores in the file.",
                ),
            ));
        }
        _ => classes_of(naming, &tags, &known),
    };

    let mut seen = HashSet::new();
    let is_merged = |class: &String| {
        let own_tags = tags.iter().zip(&classes).filter(|(_, own)| *own == class).map(|(tag, _)| without_prefix(tag));
        naming.is_new_name(class) && own_tags.map(str::to_lowercase).all_unique()
    };
    if let Some(at) = classes.iter().position(|class| !seen.insert(class) && !is_merged(class)) {
        let (name, class) = (table.name(raw.column(at)), text::quoted(&classes[at]));
        return Err(table.error(hint::one_score_for_each_class(
            format!("{name} is a second score for the class {class}"),
            "Name one column for each class:",
        )));
    }
    let mut lacking: Vec<&String> = required.iter().filter(|class| !seen.contains(class)).collect();
    if !lacking.is_empty() {
        lacking.sort_by(|left, right| class_order(left, right));
        let mut sorted: Vec<&String> = known.iter().collect();
        sorted.sort_by(|left, right| class_order(left, right));
        let are_indices = |labels: &[String]| {
            labels.iter().all(|label| without_prefix(label).parse::<usize>().is_ok_and(|index| index < width))
        };
        let (advice, config) = if are_indices(&tags) && (is_array || lacking.len() == required.len()) {
            (
                "List the classes in the order of the scores, which is `model.classes_` in scikit-learn. The order \
                 below is only a guess, so check it:",
                hint::classes(sorted),
            )
        } else if are_indices(required) && !are_indices(&tags) {
            (
                "If the true labels are class indices, list the names of the classes, starting with class 0. The \
                 order below is only a guess, so check it:",
                hint::classes(&tags),
            )
        } else {
            let column = |class: &String| {
                classes
                    .iter()
                    .position(|own| own == class)
                    .map_or("COLUMN".to_owned(), |at| hint::yaml(&table.full_name(raw.column(at))))
            };
            let pairs = hint::items(sorted.iter().map(|class| format!("{}: {}", hint::yaml(class), column(class))));
            (
                "If a class has no score column, add one to the file. Otherwise, name the column of each class:",
                format!("columns: {{scores: {{{pairs}}}}}"),
            )
        };
        let columns = text::list(raw.named.source.columns().map(|column| table.name(column)), 10);
        let fact = format!(
            "no score could be matched with the {} {}. The scores are in {columns}",
            if lacking.len() == 1 { "class" } else { "classes" },
            text::quoted_list(lacking, 5)
        );
        return Err(table.error(Message::new(fact).with_advice(advice).with_config(config)));
    }

    // A column such as `prob_max` is not a class if the other columns sum to 1 without it.
    let is_known: Vec<bool> = classes.iter().map(|class| known.contains(class)).collect();
    if !is_array
        && !raw.named.configured
        && is_known.contains(&false)
        && is_surplus(&raw.columns, &is_known, table.rows())
    {
        let mut keep = is_known.iter().cycle();
        raw.columns.retain(|_| keep.next() == Some(&true));
        classes.retain(|_| keep.next() == Some(&true));
        if let Source::ByClass(columns) = &mut raw.named.source {
            columns.retain(|_| keep.next() == Some(&true));
        }
    }
    Ok(Bound { raw, classes })
}

fn is_surplus(columns: &[Numbers], is_known: &[bool], rows: usize) -> bool {
    let sum = |row: usize, known_only: bool| {
        columns
            .iter()
            .zip(is_known)
            .filter(|&(_, &known)| known || !known_only)
            .map(|(column, _)| column.get(row))
            .sum()
    };
    let mut first_rows = 0..rows.min(1000);
    first_rows.clone().all(|row| is_about_one(sum(row, true))) && !first_rows.all(|row| is_about_one(sum(row, false)))
}
