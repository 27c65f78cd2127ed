//! Random tables, written by the `csv` crate in random dialects, are read back as they were.

use proptest::prelude::*;
use proptest::sample::select;

use super::open;
use crate::config::Reading;
use crate::data::ScoreLayout;
use crate::input::inspect::Inspection;

#[derive(Debug, Clone)]
struct Style {
    delimiter: u8,
    line_end: &'static str,
    quote_all: bool,
    decimal_comma: bool,
    title: &'static str,
    padding: &'static str,
    blank_lines: bool,
    encoding: &'static str,
    order: Vec<usize>,
}

prop_compose! {
    fn style()(
        delimiter in select(&b",;\t|"[..]),
        line_end in select(&["\n", "\r\n", "\r"][..]),
        [quote_all, decimal_comma, blank_lines] in any::<[bool; 3]>(),
        title in select(&["", "", "Results", "Run 7, tuned; final", "# scores"][..]),
        padding in select(&["", " "][..]),
        encoding in select(&["utf-8", "utf-8 with a BOM", "utf-16"][..]),
        order in Just(vec![0, 1, 2, 3, 4, 5]).prop_shuffle(),
    ) -> Style {
        Style { delimiter, line_end, quote_all, decimal_comma, title, padding, blank_lines, encoding, order }
    }
}

fn write(rows: &[[String; 6]], style: &Style) -> Vec<u8> {
    let mut text = if style.title.is_empty() { String::new() } else { format!("{}{}", style.title, style.line_end) };
    for row in rows {
        let quoting = if style.quote_all { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary };
        let mut writer =
            csv::WriterBuilder::new().delimiter(style.delimiter).quote_style(quoting).from_writer(Vec::new());
        writer
            .write_record(style.order.iter().map(|&column| format!("{0}{1}{0}", style.padding, row[column])))
            .unwrap();
        text += String::from_utf8(writer.into_inner().unwrap()).unwrap().strip_suffix('\n').unwrap();
        text += &style.line_end.repeat(1 + usize::from(style.blank_lines));
    }
    match style.encoding {
        "utf-8" => text.into_bytes(),
        "utf-16" => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => format!("\u{feff}{text}").into_bytes(),
    }
}

proptest! {
    #![proptest_config(crate::property_tests::seeded(0))]

    #[test]
    fn a_table_reads_back_in_any_dialect(
        style in style(),
        classes in ("k[a-cя猫,;|\"' ]{0,4}z", "q[a-cя猫,;|\"' ]{0,4}z"),
        rows in prop::collection::vec((any::<[bool; 2]>(), -1e3..1e3_f64, "[a1,;|\t\"\r\n .]{0,8}"), 2..60),
    ) {
        let classes = [classes.0, classes.1];
        let mut table = vec![["id", "y_true", "y_pred", "logit", "note", "Größe"].map(String::from)];
        for (row, ([truth, predicted], score, note)) in rows.iter().enumerate() {
            let score = if style.decimal_comma { score.to_string().replace('.', ",") } else { format!("{score:e}") };
            let [truth, predicted] = [truth, predicted].map(|&class| classes[usize::from(class)].clone());
            table.push([format!("r{row}"), truth, predicted, score, note.clone(), String::new()]);
        }
        let reading = Reading { classes: Some(classes.to_vec()), score_class: Some(classes[1].clone()), task: Some(crate::data::Task::Binary), ..Reading::default() };
        let (inspection, loaded) = open("m.csv", &write(&table, &style), reading);
        prop_assert!(matches!(inspection, Inspection::Predictions(_)), "{inspection:?}");
        let read = loaded.unwrap().predictions;
        prop_assert_eq!(&read.outputs.classes, &classes);
        prop_assert_eq!(read.truth.len(), rows.len());
        let ScoreLayout::Single { values, .. } = read.outputs.scores.unwrap().layout else { panic!("not a lone score") };
        for (row, (labels, score, _)) in rows.iter().enumerate() {
            prop_assert_eq!(read.ids.as_ref().unwrap().in_row_order().get(row).into_owned(), format!("r{row}"));
            prop_assert_eq!([read.truth[row], read.outputs.predicted.as_ref().unwrap()[row]], labels.map(u32::from));
            prop_assert_eq!(values.get(row), *score);
        }
    }
}
