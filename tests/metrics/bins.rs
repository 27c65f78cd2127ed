//! Slices by period, by chosen ranges, and by several columns.

use serde_json::Value;

use crate::common::model;
use crate::support::{assert_alike, comparison, project, results, table_of};

/// Each slice's column, value and rows.
fn slices(results: &Value) -> Vec<String> {
    let slice =
        |it: &Value| format!("{} {} {}", it["column"].as_str().unwrap(), it["value"].as_str().unwrap(), it["rows"]);
    model(results, "m")["slices"].as_array().unwrap().iter().map(slice).collect()
}

/// Ten rows on each of the first 28 days of each month, each month with fewer errors than the one before.
fn dated(months: usize, spelt: impl Fn(usize, usize, usize) -> String) -> String {
    table_of("id,y_true,y_pred,at", 0..280 * months, |row| {
        let (month, day, hour) = (row / 280 + 1, row / 10 % 28 + 1, row % 10);
        format!("{row},{},{},{}", row % 2, (row + usize::from(row % (9 - month) == 0)) % 2, spelt(month, day, hour))
    })
}

#[test]
fn dates_become_periods_in_order_however_they_are_written() {
    let spellings: [fn(usize, usize, usize) -> String; 5] = [
        |month, day, _| format!("2026-{month:02}-{day:02}"),
        |month, day, hour| format!("2026-{month:02}-{day:02}T0{hour}:30:00+01:00"),
        |month, day, hour| format!("{month}/{day}/2026 {hour}:30"),
        |month, day, _| format!("{day:02}.{month:02}.2026"),
        |month, _, _| format!("2026-{month:02}"),
    ];
    for spelt in spellings {
        let built = results("slices: [{column: at, by: month}]", &[("m", &dated(3, spelt))]);
        assert_eq!(slices(&built), ["at 2026-01 280", "at 2026-02 280", "at 2026-03 280"]);
        assert_eq!(model(&built, "m")["slices"][1]["starts"], "2026-02-01");
    }
    let table = dated(4, spellings[1]);
    assert_eq!(
        slices(&results("slices: [{column: at, by: quarter}]", &[("m", &table)])),
        ["at 2026-Q1 840", "at 2026-Q2 280"]
    );
    assert_eq!(
        slices(&results("slices: [{column: at, by: week}]", &[("m", &table)]))[..2],
        ["at 2026-W01 40", "at 2026-W02 70"]
    );
    let automatic = results("slices: [at]", &[("m", &table)]);
    assert_eq!(slices(&automatic), ["at 2026-01 280", "at 2026-02 280", "at 2026-03 280", "at 2026-04 280"]);
    assert!(automatic["datasets"][0]["notes"][0].as_str().unwrap().contains("cut into months"));
}

#[test]
fn a_column_that_does_not_fit_its_bins_is_refused() {
    for (slice, cells, cause) in [
        ("by: month", ["1/2/2026", "3/4/2026"], "\"1/2/2026\" may have the day or the month first"),
        ("by: month", ["2026-01-31", "soon"], "needs dates, but the column \"x\" holds \"soon\""),
        ("bins: [30]", ["25", "old"], "needs numbers, but the column \"x\" holds \"old\""),
    ] {
        let table = format!("y_true,y_pred,x\n1,1,{}\n0,0,{}\n", cells[0], cells[1]);
        let scratch = project(&format!("slices: [{{column: x, {slice}}}]"), &[("m", &table)]);
        scratch.run(&["build"]).exits(2).complains("runs/m.csv").complains(cause);
    }
}

fn people(rows: std::ops::Range<usize>) -> String {
    table_of("id,y_true,y_pred,age,sex,both", rows, |row| {
        let (age, sex) = (20 + row % 40, ["f", "m"][row / 40 % 2]);
        let both = format!("{sex}/{}", if age < 30 { "under 30" } else { "30 or more" });
        format!("{row},{},{},{age},{sex},{both}", row % 3 % 2, row % 7 % 2)
    })
}

#[test]
fn a_number_on_an_edge_belongs_to_the_range_above() {
    let mut found = slices(&results("slices: [{column: age, bins: [30, 50.5]}]", &[("m", &people(0..400))]));
    found.sort();
    assert_eq!(found, ["age 30 to under 50.5 210", "age 50.5 or more 90", "age under 30 100"]);
    assert_eq!(slices(&results("slices: [{column: age, bins: none}]", &[("m", &people(0..400))])).len(), 40);
}

#[test]
fn crossed_slices_equal_a_column_of_both_also_against_a_smaller_test_set() {
    let config =
        "slices: [both, {column: age, bins: [30]}, {column: [sex, age]}]\nmissing_rows: drop\nagainst: earlier";
    let scratch = project(config, &[("m", &people(0..400))]);
    scratch.write("earlier/m.csv", people(0..320)).run(&["build"]).exits(0);
    let built = scratch.json("report/metrics.json");
    let all = model(&built, "m")["slices"].as_array().unwrap();
    let of = |column: &'static str| all.iter().filter(move |slice| slice["column"] == column);
    assert_eq!((of("both").count(), of("sex/age").count()), (4, 4));
    for plain in of("both") {
        let crossed = of("sex/age").find(|slice| slice["value"] == plain["value"]).unwrap();
        assert_alike(&crossed["metrics"], &plain["metrics"], "metrics");
        assert_alike(comparison(crossed, "against"), comparison(plain, "against"), "against");
    }
}
