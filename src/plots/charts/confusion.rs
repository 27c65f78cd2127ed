//! A model's confusion matrix, with counts and each cell's share of its row; and its difference from the reference's.

use std::collections::HashMap;

use indexmap::IndexSet;
use plotters::style::RGBColor;

use crate::number::{fixed, mass};
use crate::plots::canvas::{Canvas, MARGIN, Point};
use crate::plots::figure::Figure;
use crate::plots::forest::offset;
use crate::plots::series::{ChartData, ModelSeries, OWN_CHART};
use crate::plots::style::{BODY, Colour, GRID, LABEL_LINE, LINE, SMALL, STRONG, TEXT_COLOUR, Type};
use crate::plots::text::{fit, fit_on_two_lines, percent, widest, width, without_shared_ends};
use crate::results::{Changes, ComparisonKind, ConfusionCell, Mass, Mistake, Model};
use crate::text::{counted, quoted};

/// Up to this many classes are all shown.
const MOST_CLASSES: usize = 12;
/// With more classes, this many are shown.
const MOST_CONFUSED: usize = 9;
/// The longest that a slanted label gets.
const COLUMN_LABEL: f64 = 140.0;
const RIGHT: Colour = RGBColor(0x17, 0x5a, 0xa6);
const WRONG: Colour = RGBColor(0xb8, 0x3a, 0x14);
/// Not quite the background's white, so that a dark theme leaves it alone.
const ON_COLOUR: Colour = RGBColor(0xfe, 0xfe, 0xfe);

struct Matrix<'a> {
    classes: Vec<&'a str>,
    /// By truth, then by prediction. Where classes are left out, a last column sums them.
    counts: Vec<Vec<f64>>,
    /// With `explain`: for each cell that has examples, its index among the model's cells, keyed by its row and column
    /// here.
    with_examples: HashMap<(usize, usize), usize>,
    /// How many classes there are, shown or not.
    all_classes: usize,
    /// It is the difference of two matrices.
    is_change: bool,
}

impl<'a> Matrix<'a> {
    fn new(known: &'a [String], cells: &'a [ConfusionCell]) -> Self {
        let named = cells.iter().flat_map(|cell| [&cell.truth, &cell.predicted]);
        let all: IndexSet<&str> = known.iter().chain(named).map(String::as_str).collect();
        let mut shown = all.clone();
        if all.len() > MOST_CLASSES {
            let confused = mistakes(cells).into_iter().flat_map(|cell| [cell.truth.as_str(), cell.predicted.as_str()]);
            shown.clear();
            for class in confused.chain(all.iter().copied()) {
                if shown.insert(class) && shown.len() == MOST_CONFUSED {
                    break;
                }
            }
        }
        let mut counts = vec![vec![0.0; shown.len() + usize::from(shown.len() < all.len())]; shown.len()];
        for cell in cells {
            if let Some(row) = shown.get_index_of(cell.truth.as_str()) {
                counts[row][shown.get_index_of(cell.predicted.as_str()).unwrap_or(shown.len())] += cell.count.0;
            }
        }
        Self {
            classes: shown.into_iter().collect(),
            counts,
            with_examples: HashMap::new(),
            all_classes: all.len(),
            is_change: false,
        }
    }

    fn mark_examples(&mut self, cells: &[ConfusionCell], examples: &[Mistake]) {
        let shown = |class: &str| self.classes.iter().position(|&own| own == class);
        let place = |row: &Mistake| {
            let cell = cells.iter().position(|cell| cell.truth == row.truth && cell.predicted == row.predicted)?;
            Some(((shown(&row.truth)?, shown(&row.predicted)?), cell))
        };
        self.with_examples = examples.iter().filter_map(place).collect();
    }

    fn is_partial(&self) -> bool {
        self.classes.len() < self.all_classes
    }
}

/// The most common first.
fn mistakes(cells: &[ConfusionCell]) -> Vec<&ConfusionCell> {
    let mut mistakes: Vec<_> = cells.iter().filter(|cell| cell.truth != cell.predicted).collect();
    mistakes.sort_by(|a, b| b.count.0.abs().total_cmp(&a.count.0.abs()));
    mistakes
}

pub(in crate::plots) fn draw(chart: &ChartData) -> Vec<Figure> {
    let with_matrix = chart.members.iter().filter(|member| !member.model.confusion.is_empty());
    with_matrix.map(|member| draw_model(chart, member).about(member)).collect()
}

/// Against the earlier run if there is one, or else the baseline.
pub(in crate::plots) fn draw_change(chart: &ChartData) -> Vec<Figure> {
    fn changes(model: &Model) -> Option<&Changes> {
        let all = model.details.changes.iter().min_by_key(|changes| changes.kind != ComparisonKind::Against);
        all.filter(|changes| !changes.confusion.is_empty())
    }
    let figure = |member: &ModelSeries| {
        let changes = changes(member.model)?;
        let matrix = Matrix { is_change: true, ..Matrix::new(&chart.dataset.classes, &changes.confusion) };
        let reference = if changes.kind == ComparisonKind::Against { "the earlier run" } else { "the baseline" };
        let mut subtitle = format!("Against {reference} · red is worse, blue is better");
        if matrix.is_partial() {
            subtitle +=
                &format!(" · the {MOST_CONFUSED} most changed of {}", counted(matrix.all_classes as u64, "class"));
        }
        let in_words = |cell: &ConfusionCell| {
            format!("{} predicted as {} ({})", quoted(&cell.truth), quoted(&cell.predicted), signed(cell.count.0))
        };
        let largest: Vec<String> = mistakes(&changes.confusion).into_iter().take(3).map(in_words).collect();
        let (title, shows) = (
            format!("Change in the confusion matrix: {}", member.name()),
            format!("Largest changes in the number of rows: {}", largest.join(", ")),
        );
        Some(
            Figure::new(&title, &chart.subtitle(&subtitle), &shows, |canvas| draw_matrix(canvas, &matrix))
                .about(member),
        )
    };
    chart.featured(OWN_CHART, |model| changes(model).is_some()).into_iter().filter_map(figure).collect()
}

fn draw_model(chart: &ChartData, member: &ModelSeries) -> Figure {
    let cells = &member.model.confusion;
    let mut matrix = Matrix::new(&chart.dataset.classes, cells);
    if let Some(explained) = &member.model.details.explained {
        matrix.mark_examples(cells, &explained.confusion_examples);
    }
    let mut subtitle = format!(
        "{}, and its share of the true class",
        if chart.dataset.weighted { "Sum of weights" } else { "Number of rows" }
    );
    if matrix.is_partial() {
        subtitle += &format!(" · the {MOST_CONFUSED} most confused of {}", counted(matrix.all_classes as u64, "class"));
    }
    if !chart.dataset.shares_test_set(member.model) {
        subtitle += " · another test set";
    }
    let mistake = |cell: &ConfusionCell| {
        format!("{} predicted as {} ({})", quoted(&cell.truth), quoted(&cell.predicted), amount(cell.count.0))
    };
    let most_common: Vec<_> = mistakes(cells).into_iter().take(3).map(mistake).collect();
    let shows = if most_common.is_empty() {
        "No mistakes".into()
    } else {
        format!("Most common mistakes: {}", most_common.join(", "))
    };
    let title = format!("Confusion matrix: {}", member.name());
    Figure::new(&title, &chart.subtitle(&subtitle), &shows, |canvas| draw_matrix(canvas, &matrix))
}

fn draw_matrix(canvas: &mut Canvas, matrix: &Matrix) {
    let (style, label_room) =
        if matrix.classes.len() > 6 { (Type { colour: TEXT_COLOUR, ..SMALL }, 96.0) } else { (BODY, 130.0) };
    let rows = without_shared_ends(&matrix.classes, style, COLUMN_LABEL);
    let columns: Vec<&str> =
        rows.iter().map(String::as_str).chain(matrix.is_partial().then_some("all others")).collect();
    let row_labels: Vec<_> = rows.iter().map(|class| fit_on_two_lines(class, style, label_room)).collect();
    let label_width = widest(row_labels.iter().flatten(), style);
    let (left, top) = (MARGIN + LINE + 4.0 + label_width + 8.0, canvas.y);
    let cell_width = (canvas.right() - left) / columns.len() as f64;
    let cell_height = (cell_width * 0.55).clamp(34.0, 84.0);
    let bottom = top + cell_height * matrix.classes.len() as f64;

    let largest = matrix.counts.iter().flatten().fold(0.0, |most: f64, count| most.max(count.abs()));
    for (row, (lines, counts)) in row_labels.iter().zip(&matrix.counts).enumerate() {
        let y = top + (row as f64 + 0.5) * cell_height;
        for (place, line) in lines.iter().enumerate() {
            canvas.text(line, (left - 8.0, y + offset(place, lines.len()) * LABEL_LINE), style.right());
        }
        let total: f64 = counts.iter().sum();
        for (column, &count) in counts.iter().enumerate() {
            let cell = MatrixCell {
                count,
                share: count.abs() / if matrix.is_change { largest } else { total },
                colour: if (row == column) == (count >= 0.0) { RIGHT } else { WRONG },
                is_change: matrix.is_change,
            };
            let centre = (left + (column as f64 + 0.5) * cell_width, y);
            let draw = |canvas: &mut Canvas| cell.draw(canvas, centre, (cell_width, cell_height));
            match matrix.with_examples.get(&(row, column)) {
                Some(place) => canvas.group(&format!(r#"data-cell="{place}""#), draw),
                None if matrix.with_examples.is_empty() => draw(canvas),
                None => {
                    canvas.group(if count > 0.0 { r#"data-cell="unlisted""# } else { r#"data-cell="empty""# }, draw)
                }
            }
        }
    }
    canvas.turned_text("Truth", (MARGIN + 6.0, (top + bottom) / 2.0), STRONG.centred(), 90);

    let column_width = widest(&columns, style);
    let level = column_width <= cell_width - 4.0 || cell_width > label_room;
    let mut height = if level { 0.0 } else { column_width.min(COLUMN_LABEL) * 0.7 };
    for (column, class) in columns.iter().enumerate() {
        let (x, y) = (left + (column as f64 + 0.5) * cell_width, bottom + 11.0);
        if level {
            for (place, line) in fit_on_two_lines(class, style, cell_width - 4.0).iter().enumerate() {
                canvas.text(line, (x, y + place as f64 * LABEL_LINE), style.centred());
                height = height.max(place as f64 * LABEL_LINE);
            }
        } else {
            canvas.turned_text(&fit(class, style, COLUMN_LABEL), (x, y), style.right(), 45);
        }
    }
    canvas.y = bottom + LINE + 4.0 + height;
    canvas.text("Predicted", ((left + canvas.right()) / 2.0, canvas.y + LINE / 2.0), STRONG.centred());
    canvas.y += LINE;
}

struct MatrixCell {
    count: f64,
    /// The cell's share of its row or, for a change, of the largest change. NaN in the row of a class that never
    /// occurs.
    share: f64,
    colour: Colour,
    is_change: bool,
}

impl MatrixCell {
    fn draw(&self, canvas: &mut Canvas, (x, y): Point, (cell_width, cell_height): (f64, f64)) {
        let roomy = cell_width > 80.0;
        let (half_width, half_height) = (cell_width / 2.0 - 1.0, cell_height / 2.0 - 1.0);
        // Mid tints are skipped: neither dark nor light text can be read on them.
        let dark = self.share > 0.6;
        let (colour, opacity) = match self.count {
            0.0 => (GRID, 0.35),
            _ if dark => (self.colour, 0.55 + 0.45 * self.share),
            _ => (self.colour, 0.1 + 0.8 * self.share),
        };
        canvas.rect((x - half_width, y - half_height), (x + half_width, y + half_height), colour, opacity);
        if self.count == 0.0 {
            canvas.text(if roomy { "0" } else { "" }, (x, y), SMALL.centred());
            return;
        }
        let (count_size, share_size, rise) = if roomy { (17.0, 13.0, 10.0) } else { (12.0, 12.0, 7.0) };
        let style = Type {
            size: count_size,
            colour: if dark { ON_COLOUR } else { TEXT_COLOUR },
            bold: roomy,
            ..BODY.centred()
        };
        let room = cell_width - 3.0;
        if self.is_change {
            let text = signed(self.count);
            canvas.text(
                &text,
                (x, y),
                Type { size: style.size.min((style.size * room / width(&text, style)).floor()), ..style },
            );
            return;
        }
        let count = Some(amount(self.count)).filter(|count| width(count, style) <= room);
        let count = count.unwrap_or_else(|| abbreviated(self.count));
        let share = percent(self.share, usize::from(roomy));
        for (text, y, style) in
            [(count, y - rise, style), (share, y + rise, Type { size: share_size, bold: false, ..style })]
        {
            let size = style.size.min((style.size * room / width(&text, style)).floor());
            canvas.text(&text, (x, y), Type { size, ..style });
        }
    }
}

/// A number of rows, or a sum of weights.
fn amount(count: f64) -> String {
    if count < 1e15 { mass(Mass(count)) } else { abbreviated(count) }
}

fn signed(change: f64) -> String {
    format!("{}{}", if change < 0.0 { '−' } else { '+' }, amount(change.abs()))
}

/// "1.2k", "35M".
fn abbreviated(count: f64) -> String {
    match [(1e12, 'T'), (1e9, 'B'), (1e6, 'M'), (1e3, 'k')].into_iter().find(|&(unit, _)| count >= unit) {
        Some((unit, letter)) => format!("{}{letter}", fixed(count / unit, usize::from(count < 10.0 * unit))),
        None => amount(count),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cell(truth: usize, predicted: usize, count: f64) -> ConfusionCell {
        ConfusionCell { truth: truth.to_string(), predicted: predicted.to_string(), count: Mass(count) }
    }

    #[test]
    fn of_many_classes_the_most_confused_are_shown_and_their_rows_stay_whole() {
        let classes: Vec<String> = (0..100).map(|class| class.to_string()).collect();
        let mut cells: Vec<_> =
            (0..100).flat_map(|class| [cell(class, class, 50.0), cell(class, (class + 1) % 100, 1.0)]).collect();
        cells.push(cell(70, 40, 20.0));
        let matrix = Matrix::new(&classes, &cells);
        assert_eq!((matrix.classes.len(), &matrix.classes[..2]), (MOST_CONFUSED, &["70", "40"][..]));
        assert_eq!(matrix.counts[0], [50.0, 20.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
    }

    #[test]
    fn a_predicted_class_that_the_dataset_lacks_gets_a_column() {
        let (classes, cells) = (["0".to_owned()], [cell(0, 0, 3.0), cell(0, 7, 2.0)]);
        let matrix = Matrix::new(&classes, &cells);
        assert_eq!((matrix.classes, matrix.counts), (vec!["0", "7"], vec![vec![3.0, 2.0], vec![0.0, 0.0]]));
    }

    #[test]
    fn amounts_are_short() {
        assert_eq!([999.0, 1234.0, 35_400_000.0].map(abbreviated), ["999", "1.2k", "35M"]);
    }
}
