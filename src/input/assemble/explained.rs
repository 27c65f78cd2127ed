//! The columns that `explain` asks for, once their rows are beside the predictions.

use super::assembly::Assembly;
use crate::data::Categories;
use crate::input::roles::{Explained, SchemaRequest};
use crate::input::table::{Want, cells, respell};
use crate::text;

/// A column with more values than this is not categorical, so its spellings need not be normalised.
const MOST_RESPELT: usize = 10_000;

/// `all` leaves out `guessed_group`, as it does a group that the config names: patient numbers may be private.
pub(super) fn take(
    assembly: &mut Assembly,
    request: &SchemaRequest,
    guessed_group: Option<&String>,
) -> Vec<(String, Categories)> {
    let private = guessed_group.filter(|_| assembly.source.analysis.explain.is_all());
    let Some(Explained { own, beside_truth, left_out, .. }) = request.explained() else { return Vec::new() };
    let (mut columns, mut unreadable) = (Vec::new(), Vec::new());
    let of_truth =
        assembly.truth_file.as_mut().zip(request.truth_file).map(|(table, files)| (table, files, beside_truth));
    for (table, files, wanted) in [(&mut assembly.own, request.files, own)].into_iter().chain(of_truth) {
        for (place, (name, column)) in wanted.iter().enumerate() {
            if private == Some(&table.full_name(*column)) {
                continue;
            }
            // A config may spell one column in two ways.
            let is_wanted_again = wanted[place + 1..].iter().any(|(_, later)| later == column);
            match table.take_texts(*column, Want::Explained, is_wanted_again) {
                Some(texts) => columns.push((name.clone(), spelt_alike(texts, files.head.decimal_comma))),
                None => unreadable.push(name),
            }
        }
    }
    if !unreadable.is_empty() {
        assembly.notes.push(format!(
            "these columns are not searched for weak spots, because their cells are not single numbers or texts: {}",
            text::quoted_list(unreadable, 10)
        ));
    }
    if !left_out.is_empty() {
        assembly.notes.push(format!(
            "these columns are not searched for weak spots, unless you list them in `explain`: {}",
            text::quoted_list(left_out, 10)
        ));
    }
    columns
}

fn spelt_alike(mut texts: Categories, decimal_comma: bool) -> Categories {
    if decimal_comma || texts.values.len() <= MOST_RESPELT {
        respell(&mut texts, |value| cells::category(value, decimal_comma));
    }
    texts
}
