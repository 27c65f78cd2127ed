//! A file of many blocks gives the same rows and messages on any number of threads.

use std::fmt::Write;

use super::open;
use crate::config::Reading;
use crate::data::{Predictions, ScoreLayout};

const ROWS: usize = 60_000;

fn on_any_threads(text: &str) -> Result<Predictions, String> {
    let [one, several] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let (_, loaded) = pool.install(|| open("m.csv", text.as_bytes(), Reading::default()));
        loaded.map(|loaded| loaded.predictions).map_err(|error| error.to_string())
    });
    assert!(one == several);
    one
}

/// Late rows bring a new class and ids that are not numbers. The predictions prove to be scores.
fn table(note: &str, odd_row: (usize, &str)) -> String {
    (0..ROWS).fold("id,y_true,note,prediction\r\n".to_owned(), |mut text, row| {
        let (id, truth) = if row < 40_000 { ("", 0) } else { ("r", row % 2) };
        if row == odd_row.0 {
            text += odd_row.1;
        }
        write!(text, "{id}{row},{truth},{note},{}\r\n", row as f64 / 65_536.0).unwrap();
        text
    })
}

#[test]
fn rows_are_the_same_even_where_a_cell_holds_what_looks_like_rows() {
    for note in ["a note of some length", "\"a\n1,1,x,0.5\n2,1,x,0.5\n\""] {
        let read = on_any_threads(&table(note, (30_000, "\r\n"))).unwrap();
        assert_eq!((read.truth.len(), read.truth.iter().sum::<u32>()), (ROWS, 10_000));
        assert_eq!(
            [39_999, 40_000].map(|row| read.ids.as_ref().unwrap().in_row_order().get(row).into_owned()),
            ["39999", "r40000"]
        );
        let ScoreLayout::Single { values, .. } = read.outputs.scores.unwrap().layout else {
            panic!("not a lone score")
        };
        assert!((0..ROWS).all(|row| values.get(row) == row as f64 / 65_536.0));
    }
}

#[test]
fn faults_are_on_the_same_line() {
    let note = "a note of some length";
    let found_while_parsing = on_any_threads(&table(note, (35_000, "\n7,0\n"))).unwrap_err();
    assert!(found_while_parsing.starts_with("m.csv: line 35003: the row is truncated"), "{found_while_parsing}");
    let found_afterwards = on_any_threads(&table(note, (35_000, "\n\n7,NA,x,0.5\n"))).unwrap_err();
    assert!(found_afterwards.starts_with("m.csv: line 35004, column \"y_true\""), "{found_afterwards}");
}
