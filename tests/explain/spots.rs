//! A model's own weak spots.

use crate::common::model;
use crate::support::{Built, NONE, Row, build, draw, high_if, one_of, predictions, table};

fn planted(holds: impl Fn(&Row) -> bool) -> Built {
    build(&[("runs/m.csv", predictions(0..3000, |row| high_if(holds(row))))], "explain: all")
}

#[test]
fn each_kind_of_condition_is_found_and_nothing_else() {
    assert_eq!(planted(|row| row.region == "w").spots("m"), ["region = w"]);
    assert_eq!(planted(|row| row.region == "w" && row.plan == "team").spots("m"), ["region = w & plan = team"]);
    assert_eq!(planted(|row| row.age >= 63).spots("m"), ["age >= 63"]);
    assert_eq!(planted(|row| (31..37).contains(&row.age)).spots("m"), ["age >= 31 & age < 37"]);
    assert_eq!(planted(|row| row.day.starts_with("2026-03")).spots("m"), ["day >= 2026-03-01 & day < 2026-04-01"]);
    assert_eq!(planted(Row::is_untitled).spots("m"), ["text contains untitled"]);
    assert_eq!(
        planted(|row| row.is_untitled() && row.plan == "free").spots("m"),
        ["text contains untitled & plan = free"]
    );
    let long = planted(|row| row.text.len() >= 60);
    assert_eq!(long.spots("m"), ["text >= 60"]);
    assert_eq!(model(&long.results, "m")["weak_spots"][0]["conditions"][0]["of"], "length");
    assert!(long.file("summary.md").contains("where \"text\" has at least 60 characters"));
}

#[test]
fn a_pair_is_found_where_neither_half_stands_out() {
    let line = |row: &Row| {
        let (left, right) = (one_of(2, row.id, 20), one_of(2, row.id, 21));
        let noise: Vec<String> = (0..12).map(|at| one_of(3, row.id, 30 + at).to_string()).collect();
        format!("{},{},{left},{right},{}", row.truth, row.label(if left == right { 0.3 } else { 0.1 }), noise.join(","))
    };
    let built = build(
        &[("runs/m.csv", table("y_true,y_pred,left,right,a,b,c,d,e,f,g,h,i,j,k,l", 0..3000, line))],
        "explain: all",
    );
    let mut spots = built.spots("m");
    spots.sort();
    assert_eq!(spots, ["left = 0 & right = 0", "left = 1 & right = 1"]);
}

#[test]
fn separate_causes_are_ranked_and_carry_the_numbers_of_their_rows() {
    let chance = |row: &Row| high_if(row.region == "w" || row.is_untitled());
    let built = build(&[("runs/m.csv", predictions(0..3000, chance))], "explain: all");
    assert_eq!(built.spots("m"), ["region = w", "text contains untitled"]);
    let (inside, rest): (Vec<Row>, Vec<Row>) = (0..3000).map(Row::new).partition(Row::is_untitled);
    let rate =
        |rows: &[Row]| rows.iter().filter(|row| row.label(chance(row)) != row.truth).count() as f64 / rows.len() as f64;
    let spot = &model(&built.results, "m")["weak_spots"][1];
    assert_eq!(spot["rows"], inside.len());
    assert_eq!([&spot["error_rate"], &spot["error_rate_elsewhere"]], [rate(&inside), rate(&rest)]);
    assert!(spot["p_adjusted"].as_f64().unwrap() < 1e-6);
    assert_eq!(built.findings("weak_spot")[0]["severity"], "info");
}

#[test]
fn under_a_rare_positive_class_it_finds_the_misses_and_not_the_positives() {
    let line = |row: &Row| {
        let is_positive = draw(row.id, 20) < if row.plan == "team" { 0.1 } else { 0.005 };
        let chance = if !is_positive {
            0.004
        } else if row.region == "n" {
            0.95
        } else {
            0.3
        };
        format!(
            "{},{},{},{}",
            u8::from(is_positive),
            u8::from(is_positive ^ (draw(row.id, 21) < chance)),
            row.plan,
            row.region
        )
    };
    let built = build(&[("runs/m.csv", table("y_true,y_pred,plan,region", 0..6000, line))], "explain: all");
    assert_eq!(built.spots("m"), ["region = n"]);
    assert_eq!(model(&built.results, "m")["weak_spots"][0]["class"], "1");
    assert!(built.file("summary.md").contains("\"m\" misses "));
}

#[test]
fn copies_of_the_truth_the_prediction_and_the_score_are_not_discovered() {
    let line = |row: &Row| {
        let z = 1.5 * row.truth as f64 - 2.5 + 4.0 * draw(row.id, 20);
        let (score, label) = (1.0 / (1.0 + (-z).exp()), usize::from(z >= 0.0));
        let [kind, said] = [row.truth, label].map(|class| ["ham", "spam"][class]);
        let band = if z.abs() < 0.6 { "unsure" } else { "sure" };
        let reply = format!("{} so{} it is {said}", row.text, "o".repeat(one_of(14, row.id, 21)));
        let (is_right, points, gap) = (label == row.truth, (score * 100.0).round(), (score - row.truth as f64).abs());
        format!(
            "{},{score},{kind},{said},{is_right},{z},{points},{},{gap},{band},{reply},{}",
            row.truth,
            z.abs(),
            row.age
        )
    };
    let header = "y_true,y_score,kind,said,ok,z,points,margin,gap,band,reply,age";
    let built = build(&[("runs/m.csv", table(header, 0..3000, line))], "explain: all");
    assert_eq!(built.spots("m"), NONE);
    assert!(
        built
            .file("report.md")
            .contains("a score: \"kind\", \"said\", \"ok\", \"z\", \"points\", \"margin\", \"gap\" and \"band\".")
    );
}

#[test]
fn nor_are_the_margin_and_entropy_of_several_classes() {
    let line = |row: &Row| {
        let truth = one_of(4, row.id, 20);
        let odds = [0, 1, 2, 3].map(|class| (3.0 * draw(row.id, 21 + class as u64) + f64::from(class == truth)).exp());
        let mut shares = odds.map(|own| own / odds.iter().sum::<f64>());
        let (written, loss) = (shares.map(|share| share.to_string()).join(","), -shares[truth].ln());
        let entropy: f64 = shares.iter().map(|share| -share * share.ln()).sum();
        shares.sort_by(f64::total_cmp);
        format!("{truth},{written},{},{},{entropy},{loss}", shares[3], shares[3] - shares[2])
    };
    let built = build(
        &[("runs/m.csv", table("y_true,prob_0,prob_1,prob_2,prob_3,top,gap,h,nll", 0..2000, line))],
        "explain: all",
    );
    assert_eq!(built.spots("m"), NONE);
    assert!(built.file("report.md").contains("a score: \"top\", \"gap\", \"h\" and \"nll\"."));
}

#[test]
fn an_input_that_a_simple_model_depends_on_is_no_copy() {
    // The file is sorted by region, and the score has a few values.
    let line = |row: &Row| {
        let region = ["n", "s", "e", "w"][row.id / 500];
        let sure = 0.6 + 0.01 * ((row.id / 500 * 3 + usize::from(row.plan.as_bytes()[0])) * 7 % 31) as f64;
        format!(
            "{},{},{region},{}",
            row.truth,
            if row.label(high_if(region == "e")) == 1 { sure } else { 1.0 - sure },
            row.plan
        )
    };
    let built = build(&[("runs/m.csv", table("y_true,y_score,region,plan", 0..2000, line))], "explain: all");
    assert_eq!(built.spots("m"), ["region = e"]);
}

#[test]
fn ids_have_no_ranges_and_blanks_are_a_value() {
    let line = |row: &Row| {
        let income = if draw(row.id, 20) < 0.1 { String::new() } else { (9e4 * draw(row.id, 21)).to_string() };
        let label = row.label(high_if(income.is_empty() || row.id < 200));
        format!("r{0},{1},{label},{0},{2},{income}", row.id, row.truth, row.id * 977)
    };
    let built = build(&[("runs/m.csv", table("id,y_true,y_pred,line,order_id,income", 0..2000, line))], "explain: all");
    assert_eq!(built.spots("m"), ["income = "]);
    assert!(built.file("summary.md").contains("where \"income\" is empty"));
}

#[test]
fn counted_rows_give_what_the_rows_themselves_give() {
    let line = |row: &Row| {
        format!("{},{},{},{}", row.truth, row.label(if row.region == "w" { 0.2 } else { 0.1 }), row.region, row.plan)
    };
    let plain = table("y_true,y_pred,region,plan", 0..3000, line);
    let mut counts = std::collections::BTreeMap::<&str, usize>::new();
    plain.lines().skip(1).for_each(|line| *counts.entry(line).or_default() += 1);
    let counted =
        counts.iter().fold("y_true,y_pred,region,plan,n\n".to_owned(), |text, (line, n)| format!("{text}{line},{n}\n"));
    let [plain, counted] = [(plain, ""), (counted, "columns: {count: n}")]
        .map(|(file, config)| build(&[("runs/m.csv", file)], &format!("explain: all\n{config}")));
    assert_eq!(counted.spots("m"), ["region = w"]);
    let [plain, counted] = [&plain, &counted].map(|built| &model(&built.results, "m")["weak_spots"][0]);
    for key in ["rows", "error_rate", "error_rate_elsewhere", "p_adjusted"] {
        assert!((plain[key].as_f64().unwrap() / counted[key].as_f64().unwrap() - 1.0).abs() < 1e-6, "{key}");
    }
}

#[test]
fn error_rates_are_weighted_and_are_means_over_seeds() {
    // In the west, the rows of weight 3 are wrong in one seed of two. Elsewhere each tenth row is wrong in both.
    let line = |row: &Row| {
        let (id, seed, region) = (row.id / 2, row.id % 2, ["w", "e"][row.id / 1000]);
        let is_wrong = if region == "w" { id % 2 == 0 && seed == 0 } else { id % 10 == 0 };
        let truth = id / 20 % 2;
        format!(
            "{id},{seed},{truth},{},{},{region}",
            truth ^ usize::from(is_wrong),
            if region == "w" && id % 2 == 0 { 3 } else { 1 }
        )
    };
    let file = table("id,seed,y_true,y_pred,w,region", 0..2000, line);
    let built = build(&[("runs/m.csv", file)], "explain: all\ncolumns: {seed: seed, weight: w}");
    assert_eq!(built.spots("m"), ["region = w"]);
    let spot = &model(&built.results, "m")["weak_spots"][0];
    assert_eq!(
        [&spot["rows"], &spot["error_rate"], &spot["error_rate_elsewhere"]].map(|it| it.as_f64().unwrap()),
        [500.0, 0.375, 0.1]
    );
}

#[test]
fn a_multilabel_row_is_wrong_unless_its_whole_set_is_right() {
    let line = |row: &Row| {
        let truth = ["a", "a|b", "b|c", "c"][one_of(4, row.id, 20)];
        format!(
            "{truth},{},{}",
            if row.label(high_if(row.plan == "paid")) == row.truth { truth } else { "a|c" },
            row.plan
        )
    };
    let built = build(&[("runs/m.csv", table("y_true,y_pred,plan", 0..600, line))], "explain: all\ntask: multilabel");
    assert_eq!(built.spots("m"), ["plan = paid"]);
}

#[test]
fn a_long_column_of_measurements_keeps_its_values_and_its_blanks() {
    let line = |row: &Row| {
        let level = (draw(row.id, 20) * 1e5).round() / 1e3;
        let cell = if row.plan == "free" && row.region == "n" { String::new() } else { level.to_string() };
        format!("{},{},{cell}", row.truth, row.label(high_if(cell.is_empty() || level >= 80.0)))
    };
    let built = build(&[("runs/m.csv", table("y_true,y_pred,level", 0..20_000, line))], "explain: all");
    assert_eq!(built.spots("m"), ["level >= 80", "level = "]);
}

#[test]
fn a_cause_of_nearly_every_error_is_found_unless_it_is_named_as_a_grade() {
    let line =
        |row: &Row| format!("{},{},{}", row.truth, row.label(if row.age < 30 { 1.0 } else { 0.003 }), row.age < 30);
    let spots = |name: &str| {
        build(&[("runs/m.csv", table(&format!("y_true,y_pred,{name}"), 0..2000, line))], "explain: all").spots("m")
    };
    assert_eq!(spots("mobile"), ["mobile = true"]);
    assert_eq!(spots("graded_wrong"), NONE);
}

#[test]
fn the_raw_reply_is_no_finding_but_a_subclass_is() {
    let line = |row: &Row| {
        let subclass = row.truth * 4 + one_of(4, row.id, 20);
        let label = row.truth ^ usize::from(subclass == 6);
        format!("{},{label},{} says {label},kind{subclass}", row.truth, row.plan)
    };
    let built = build(&[("runs/m.csv", table("y_true,y_pred,reply,breed", 0..1000, line))], "explain: all");
    assert_eq!(built.spots("m"), ["breed = kind6"]);
    assert!(built.file("report.md").contains("a score: \"reply\"."));
}
