//! The rows in the page and in the CSV files.

use crate::support::{Row, build, high_if, predictions, table};

fn records(text: &str) -> Vec<csv::StringRecord> {
    csv::Reader::from_reader(text.as_bytes()).records().map(Result::unwrap).collect()
}

#[test]
fn no_fixed_row_is_listed_until_every_broken_one_is() {
    let file = |is_wrong: fn(usize) -> bool| {
        table("id,y_true,y_pred", 0..4000, move |row| {
            format!("{},{},{}", row.id, row.truth, row.truth ^ usize::from(is_wrong(row.id)))
        })
    };
    let files = [
        ("runs/base.csv", file(|id| id < 1000)),
        ("runs/b.csv", file(|id| id >= 2500)),
        ("runs/c.csv", file(|id| id >= 1500)),
    ];
    let rows = records(&build(&files, "baseline: base").file("details/changed_rows.csv"));
    let runs: Vec<_> =
        rows.chunk_by(|a, b| (&a[1], &a[3]) == (&b[1], &b[3])).map(|run| (&run[0][1], &run[0][3], run.len())).collect();
    assert_eq!(runs, [("b", "broken", 1500), ("c", "broken", 2000), ("b", "fixed", 500)]);
}

#[test]
fn each_list_has_the_cells_of_its_own_rows() {
    let file = |chance: f64| {
        let line = move |row: &Row| {
            format!("{},{},{},{},{}", row.id, row.truth, 0.1 + 0.8 * row.label(chance) as f64, row.text, row.age)
        };
        table("id,y_true,y_score,text,total", (0..300).rev(), line)
    };
    let built = build(&[("runs/a.csv", file(0.1)), ("runs/b.csv", file(0.3))], "baseline: a\nexplain: all");
    for (list, id, last) in
        [("changed_rows", 4, "explain.total"), ("confident_mistakes", 3, "total"), ("always_wrong", 1, "explain.total")]
    {
        let text = built.file(&format!("details/{list}.csv"));
        assert!(text.lines().next().unwrap().ends_with(&format!(",text,{last}")), "{list}");
        let page = built.file("index.html");
        for record in records(&text) {
            let row = Row::new(record[id].parse().unwrap());
            assert_eq!((&record[record.len() - 2], &record[record.len() - 1]), (&*row.text, &*row.age.to_string()));
            assert!(page.contains(&row.text), "{list} {}", row.id);
        }
    }
}

#[test]
fn text_stays_text_and_is_cut_around_the_word_that_matters() {
    let file = |chance: f64| {
        let line = move |row: &Row| {
            let word = if row.is_untitled() { "Untitled" } else { "Labelled" };
            let text = format!("=cmd|<script>@all {}{word} {}{}", "x ".repeat(400), row.id % 50, " y".repeat(400));
            format!("{},{},{},{text}", row.id, row.truth, row.label(if row.is_untitled() { chance } else { 0.1 }))
        };
        table("id,y_true,y_pred,<b>=note", 0..1000, line)
    };
    let built = build(&[("runs/a.csv", file(0.1)), ("runs/b.csv", file(0.9))], "baseline: a\nexplain: all");
    let (page, summary) = (built.file("index.html"), built.file("summary.md"));
    assert!(
        page.contains("<mark>Untitled</mark>") && page.contains("&lt;script&gt;@all") && !page.contains("<b>=note")
    );
    assert!(
        summary.contains(" x Untitled ") && !summary.contains("<b>") && !built.file("report.md").contains("<script>")
    );
    let cell = |list: &str| records(&built.file(list))[0].iter().next_back().unwrap().to_owned();
    let (broken, always) = (cell("details/changed_rows.csv"), cell("details/always_wrong.csv"));
    assert!(
        broken.starts_with('…')
            && broken.ends_with('…')
            && broken.contains("Untitled")
            && broken.chars().count() == 300
    );
    assert!(always.starts_with("'=cmd|") && always.chars().count() == 301);
}

#[test]
fn render_draws_the_same_from_what_is_stored() {
    let files = [
        ("runs/a.csv", predictions(0..1000, |row| high_if(row.age > 70))),
        ("runs/b.csv", predictions(0..1000, |row| high_if(row.age > 70 || row.day.as_str() < "2026-03"))),
    ];
    let built = build(&files, "baseline: a\nexplain: all");
    let summary = built.file("summary.md");
    assert!(summary.contains("\"day\" is before 2026-03-01"), "{summary}");
    std::fs::remove_dir_all(built.folder.path("runs")).unwrap();
    built.folder.run(&["render", "report", "-o", "again"]).exits(0);
    for file in ["summary.md", "details/changed_rows.csv", "details/always_wrong.csv"] {
        assert_eq!(built.folder.read(&format!("again/{file}")), built.file(file), "{file}");
    }
    let lists = |page: String| page.matches("<details class=\"rows").count();
    let [again, first] = [built.folder.read("again/index.html"), built.file("index.html")].map(lists);
    assert!(again == first && first >= 6, "{again} and {first}");
}
