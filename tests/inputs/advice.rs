//! A refusal's own lines, pasted, give the right numbers.

use crate::support::{Built, Project, binary, csv, project, table};

/// Pastes the lines of the only refusal where it says to, and builds again.
#[track_caller]
fn follow(project: &Project) -> Built {
    follow_choice(project, 0)
}

/// The first choice is the plain lines. Each further one is a comment that says when it applies, then its lines as comments.
#[track_caller]
fn follow_choice(project: &Project, choice: usize) -> Built {
    let run = project.0.run(&["scan"]);
    let lines: Vec<&str> = run.stderr.lines().skip(1).map(|line| line.strip_prefix("  ").unwrap()).collect();
    let lines = lines.split(|line| line.starts_with("# Or, ")).nth(choice).unwrap_or_default();
    let lines: Vec<&str> = lines.iter().map(|line| if choice > 0 { &line[2..] } else { line }).collect();
    assert!(!lines.is_empty(), "{}", run.stderr);
    println!("{}", run.stderr);
    let (config, lines) = (project.0.read("clfreport.yaml"), lines.join("\n"));
    // A key that is offered takes the place of the one that is there.
    let is_replaced = |line: &&str| line.split_once(':').is_some_and(|(key, _)| lines.starts_with(&format!("{key}:")));
    let config: String = config.lines().filter(|line| !is_replaced(line)).map(|line| format!("{line}\n")).collect();
    let config = match lines.contains("\nexperiments:\n") {
        true => config.replace("experiments: [runs]", &lines),
        false => format!("{config}{lines}\n"),
    };
    project.0.write("clfreport.yaml", config);
    project.build()
}

#[test]
fn one_round_is_enough() {
    let long = "a very long name, with: marks ".repeat(4);
    let tables = [
        binary("age,exited,y_pred", "3$i,$t,$p"),
        binary(&format!("\"{long}\",y_pred"), "$t,$p"),
        binary("truth,actual,y_pred", "$t,$t,$p"),
        binary("y_true,y_pred", "$T,$p"),
        binary("y_true,y_pred", &format!("\"{long}$T\",\"{}$P\"", long.to_uppercase())),
        binary("y_true,y_pred", "$T,**$P**"),
        binary("y_true,y_pred", "$T,So the answer is $P"),
        table("y_true,y_pred", "1,1 0, ,1"),
        table("y_true,y_score", "1,.9 0,.8 -1,.3"),
        table("y_true,y_pred", "1,1 0,1 -100,1"),
        table("id,model,y_true,y_pred", "1,a,1,1 2,a,0,1 1,b,1,0 2,b,0,0"),
    ];
    for text in tables {
        follow(&csv("", text)).has("accuracy", 0.5);
    }
}

#[test]
fn nested_columns_and_free_text_are_offered_together() {
    let record = r#"{"n": $i, "item": {"meta": {"gold": "$T"}}, "reply": {"choices": [{"content": "$P."}]}}"#;
    follow(&project("").with("runs/preds.jsonl", binary("", record))).has("accuracy", 0.5);
}

#[test]
fn the_truth_file_and_its_column_are_offered() {
    follow(&csv("", binary("id,y_pred", "$i,$p")).with("runs/gold.csv", binary("id,label", "$i,$t")))
        .has("accuracy", 0.5);
    let unclear = csv("truth: t.csv", binary("id,y_pred", "$i,$p")).with("t.csv", binary("id,age,exited", "$i,3$i,$t"));
    unclear.is_refused(&["truth: {path: \"t.csv\", columns: {truth: exited}}"]);
}

#[test]
fn lines_for_one_file_leave_the_others_alone() {
    let both = csv("", binary("y_true,y_pred", "$t,$t")).with("runs/odd one.csv", binary("exited,y_pred", "$t,$p"));
    assert_eq!(follow(&both).accuracies(), ["runs: m 1.00", "runs: odd one 0.50"]);
}

#[test]
fn rows_that_one_file_leaves_unlabelled_are_left_out_for_every_model() {
    let rows = |last: &str| {
        let labelled: String = (0..40).map(|id| format!("{id},{0},{0}\n", id % 2)).collect();
        format!("id,y_true,y_pred\n{labelled}40,{last},0\n")
    };
    for mark in ["", "-1"] {
        let both = csv("", rows("1")).with("runs/other.csv", rows(mark));
        assert_eq!(follow(&both).accuracies(), ["runs: m 1.00", "runs: other 1.00"]);
    }
}

#[test]
fn each_reading_that_is_offered_gives_its_own_number() {
    let replies = |reply: &str| {
        format!(
            "y_true,y_pred\n{}",
            ["top-up", "card delivery"].map(|class| format!("{class},{}\n", reply.replace('$', class))).concat()
        )
    };
    let cases: [(&str, String, &str, &[f64]); 17] = [
        ("", table("y_true,y_pred,sample_weight", "1,1,3 0,1,1"), "accuracy", &[0.75, 0.5]),
        ("", table("y_true,y_pred,n", "1,1,9 0,1,1"), "accuracy", &[0.9, 0.5]),
        ("", table("y_true,y_pred,split", "1,1,train 0,0,train 1,0,test 0,0,test"), "accuracy", &[0.5, 0.75]),
        ("", table("y_true,y_pred,model", "1,1,a 0,0,a 1,0,b 0,0,b"), "accuracy", &[1.0, 0.75]),
        ("", table("y_true,y_pred", "1,1 0,0 -1,0 0,0"), "accuracy", &[1.0, 0.75]),
        ("", table("y_true,scores", "-1,[.8;.1;.1] 0,[.1;.8;.1] 1,[.1;.1;.8]"), "accuracy", &[1.0]),
        ("", table("y_true,y_pred", "1,-1 0,1 0,1 0,-1"), "accuracy", &[0.75, 0.25, 0.0]),
        ("", table("y_true,y_pred", "0,1 1,2 2,3 2,3"), "accuracy", &[1.0, 0.0]),
        ("", table("y_true,y_pred", "yes,Yes. no,no"), "accuracy", &[1.0, 0.5]),
        ("", table("y_true,y_pred", "a|b,b|a a,a b,b"), "f1_macro", &[1.0, 2.0 / 3.0]),
        ("", table("y_true,y_score", "0,-0.1 0,0.2 1,0.8 1,0.7"), "accuracy", &[1.0, 0.75]),
        ("", table("y_true,y_prob", "0,-1 1,2 1,-3"), "roc_auc", &[0.5, 0.5]),
        ("", table("y_true,y_pred,y_prob", "0,0,0.6 1,0,0.7 0,1,0.8 1,1,0.9"), "roc_auc", &[0.75, 0.5]),
        ("", table("y_true,y_score", "oak,0.9 elm,0.2"), "accuracy", &[1.0, 0.0]),
        ("free_text: true", replies("The answer is $."), "accuracy", &[1.0, 0.0]),
        ("free_text: true", replies("It is about $ I think"), "accuracy", &[1.0, 0.0]),
        ("", table("file,y_true,y_pred", "a,1,0 b,0,0 c,1,1 d,0,0 a,1,0"), "accuracy", &[0.6]),
    ];
    for (config, text, metric, wanted) in cases {
        for (choice, &value) in wanted.iter().enumerate() {
            follow_choice(&csv(config, &text), choice).has(metric, value);
        }
    }
}

#[test]
fn advice_about_a_truth_file_gives_the_right_number() {
    let labels = || project("").with("runs/y_pred.txt", binary("", "$p")).with("runs/y_true.txt", binary("", "$t"));
    follow(&labels()).has("accuracy", 0.5);
    let lacking = || {
        csv("truth: t.csv\nmax_missing: 0.5", table("id,y_pred", "1,1 2,0 3,1"))
            .with("t.csv", table("id,y_true", "1,1 2,0 3,1 4,0"))
    };
    follow_choice(&lacking(), 0).has("accuracy", 0.75);
    follow_choice(&lacking(), 1).has("accuracy", 1.0);
}

#[test]
fn no_line_is_offered_that_would_lead_astray() {
    let sentences: String = (0..200).map(|row| format!("{},sentence-number-{row}\n", row % 2)).collect();
    let run =
        csv("", format!("y_true,y_pred\n{sentences}")).0.run(&["build"]).exits(2).complains("200 different values");
    assert!(!run.stderr.contains("rename"), "{}", run.stderr);
    csv("rename: {-1: 1, 1: 0}", table("y_true,y_pred", "1,-1 0,1"))
        .is_refused(&["into one class", "rename_predicted"]);
    csv("", "y_true,y_pred\n[O O B],[O B O]\n[B O O],[O O B]\n").is_refused(&["sequence of tags", "explode"]);
}

#[test]
fn a_line_that_every_file_needs_is_offered_for_the_top_of_the_config() {
    let table = binary("outcome,y_pred", "$t,$p");
    let both = project("columns: {truth: outcom}").with("runs/a.csv", &table).with("runs/b.csv", &table);
    let run = both.0.run(&["build"]).exits(2).complains("\n  columns: {truth: outcome}");
    assert!(!run.stderr.contains("path:") && run.stderr.matches("columns: {").count() == 1, "{}", run.stderr);

    let one = project("").with("runs/a.csv", binary("y_true,y_pred", "$t,$p"));
    one.with("runs/b.csv", binary("truth,actual,y_pred", "$t,$t,$p")).0.run(&["build"]).exits(3).complains("- path:");
}

#[test]
fn a_faulty_cell_has_one_next_step() {
    let general = "Correct it in the file";
    csv("", table("y_true,y_score", "1,.9 0,high")).is_refused(&["\"high\" is not a number", general]);
    let run = csv("columns: {count: n}", table("y_true,y_pred,n", "1,1,1.5")).0.run(&["build"]).exits(2);
    assert!(run.stderr.contains("set `columns.weight`") && !run.stderr.contains(general), "{}", run.stderr);
}

#[test]
fn a_truncated_compressed_file_is_called_damaged() {
    let start_of_gzip = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3, 0xab];
    project("")
        .with("runs/m.csv.gz", start_of_gzip)
        .is_refused(&["is damaged, truncated or of another format", "write or copy it again"]);
}

#[test]
fn missing_rows_is_offered_for_all_models_although_one_lacks_rows() {
    let two = project("truth: t.csv\nmax_missing: 0.5")
        .with("t.csv", table("id,y_true", "1,1 2,0 3,1 4,0"))
        .with("runs/a.csv", table("id,y_pred", "1,1 2,0 3,1 4,1"))
        .with("runs/b.csv", table("id,y_pred", "1,1 2,0 3,1"));
    assert_eq!(follow(&two).accuracies(), ["runs: a 0.75", "runs: b 0.75"]);
}

#[test]
fn a_fault_in_the_rows_of_every_file_gets_one_line_for_all() {
    let mixed = table("y_true,y_pred,split", "1,1,test 0,1,test 0,0,train 1,1,train");
    let run = project("").with("runs/a.csv", &mixed).with("runs/b.csv", &mixed).0.run(&["build"]).exits(2);
    assert!(
        run.stderr.matches("\n  where: {split: test}").count() == 1 && !run.stderr.contains("path:"),
        "{}",
        run.stderr
    );
}

#[test]
fn indices_in_another_order_than_the_sorted_one_get_their_own_mapping() {
    let rows = "cat,0 cat,0 cat,0 dog,1 dog,1 dog,0 bird,2 bird,2 bird,2 bird,1";
    follow(&csv("", table("y_true,y_pred", rows))).has("accuracy", 0.8);
}

#[test]
fn a_suggested_pattern_does_not_read_minus_one_as_one() {
    csv("free_text: true", table("y_true,y_pred", "0,-1 0,-1 0,-1 1,1")).build().has("invalid_rate", 0.75);
    let replies = table("y_true,y_pred", "1,say:1 0,say:0 1,say:1 1,say:-1");
    follow(&csv("free_text: true", replies)).has("accuracy", 0.75);
}

#[test]
fn the_entry_for_one_file_is_shown_within_the_whole_list() {
    let one = project("").with("runs/a.csv", binary("y_true,y_pred", "$t,$p"));
    assert_eq!(follow(&one.with("runs/b.csv", binary("truth,actual,y_pred", "$t,$t,$p"))).names(), ["a", "b"]);
}

#[test]
fn the_path_of_nested_records_is_offered() {
    let document =
        r#"{"meta": {"seed": 1}, "out": {"n": 2, "rows": [{"y_true": 1, "y_pred": 1}, {"y_true": 0, "y_pred": 1}]}}"#;
    follow(&project("").with("runs/preds.json", document)).has("accuracy", 0.5);
}

#[test]
fn an_array_of_python_objects_is_refused_with_its_cause() {
    let header = format!("{:<117}\n", "{'descr': '|O', 'fortran_order': False, 'shape': (2,), }");
    let array = [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), b"\x80\x04"].concat();
    let saved = project("truth: t.csv").with("t.csv", "label\ncat\ndog\n").with("runs/forest.npy", array);
    saved.is_refused(&["pickled objects", ".astype(str)"]);
}

#[test]
fn the_terminal_says_why_a_metric_has_no_value() {
    let rows = table("y_true,y_pred,prob_a,prob_b,prob_c", "a,a,.3,.1,.1 b,b,.1,.3,.1 c,a,.3,.1,.1");
    csv("", rows).0.run(&["build"]).exits(0).prints("sum to 0.500, not 1");
}

#[test]
fn an_indented_document_named_jsonl_is_not_called_truncated() {
    let document = "[\n  {\"y_true\": 1, \"y_pred\": 1}\n]\n";
    project("").with("runs/m.jsonl", document).is_refused(&["line 1 is not a whole record", "extension .json"]);
}
