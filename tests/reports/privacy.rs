//! What docs/privacy.md promises. A marker is planted in each kind of input, and every output is searched for it.

use std::collections::BTreeSet;
use std::io::Read;

use crate::common::Scratch;

const MARKERS: [&str; 12] = [
    "skippedline",
    "skippedrow",
    "refusedrow",
    "rarereply",
    "freetext",
    "patientname",
    "keysecret",
    "listsecret",
    "urlsecret",
    "rowid",
    "slicevalue",
    "plainsetting",
];

fn project(config: &str) -> Scratch {
    let scratch = Scratch::new();
    for (model, mistakes) in [("a", 7), ("b", 5)] {
        let row = |id: usize| {
            let [truth, other] = if id.is_multiple_of(2) { ["yes", "no"] } else { ["no", "yes"] };
            let reply = if id == 3 {
                "rarereply"
            } else if id.is_multiple_of(mistakes) {
                other
            } else {
                truth
            };
            format!("rowid{id},{truth},{reply},slicevalue{},patientname{},freetext {id} about it\n", id % 3, id / 4)
        };
        let rows: String = (0..240).map(row).collect();
        scratch.write(format!("runs/{model}/predictions.csv"), format!("id,y_true,y_pred,site,who,note\n{rows}"));
    }
    let params = r#"{"optimizer": "plainsetting", "HF_TOKEN_WRITE": "keysecret", "argv": ["--api-key", "listsecret"],
        "data": "https://example.org/d.csv?sig=urlsecret"}"#;
    scratch
        .write("runs/a/params.json", params)
        .write("runs/a/token.txt", "skippedline\n")
        .write("runs/a/train.tsv", "skippedrow\t1970\tpositive\nBob\t1980\tnone\n")
        .write("other/c.csv", "refusedrow,1970,ill\nBob,1980,well\n");
    let formats = "{formats: [html, markdown, csv, junit, latex, brief], images: [svg]}";
    scratch.write(
        "clfreport.yaml",
        format!(
            "experiments: [runs, other]\nbaseline: a\nfree_text: true\nslices: [site]\ncolumns: {{group: who}}\n\
             archive: archive\ngates: [{{metric: accuracy, min: 0.5}}]\nreport: {formats}\n{config}"
        ),
    );
    scratch.run(&["build"]).exits(3);
    scratch
}

/// The markers in the files at or below `place`, compressed or not. The scratch folder's own path counts as one.
fn markers_in(scratch: &Scratch, place: &str) -> BTreeSet<&'static str> {
    let mut found = BTreeSet::new();
    for file in
        walkdir::WalkDir::new(scratch.path(place)).into_iter().map(Result::unwrap).filter(|it| it.file_type().is_file())
    {
        let mut bytes = std::fs::read(file.path()).unwrap();
        let mut unpacked = Vec::new();
        zstd::Decoder::new(&bytes[..]).unwrap().read_to_end(&mut unpacked).ok();
        bytes.append(&mut unpacked);
        let text = String::from_utf8_lossy(&bytes);
        found.extend(MARKERS.into_iter().filter(|marker| text.contains(marker)));
        found.extend(text.contains(&*scratch.root().to_string_lossy()).then_some("absolute path"));
    }
    found
}

#[test]
fn each_output_holds_only_what_the_docs_say() {
    let scratch = project("");
    let of_the_report = BTreeSet::from(["plainsetting", "rowid", "slicevalue"]);
    assert_eq!(markers_in(&scratch, "report"), of_the_report);
    assert_eq!(markers_in(&scratch, "archive"), of_the_report);
    for file in ["summary.md", "brief.html", "junit.xml", "leaderboard.tex", "metrics.csv"] {
        assert!(markers_in(&scratch, &format!("report/{file}")).is_subset(&["slicevalue"].into()), "{file}");
    }
    assert_eq!(markers_in(&scratch, "report/metrics.json"), ["plainsetting", "slicevalue"].into());
}

#[test]
fn the_terminal_shows_what_helps_to_fix_a_file() {
    project("").run(&["build"]).complains("refusedrow").complains("rarereply");
}

#[test]
fn explain_adds_the_columns_that_it_names() {
    let found = markers_in(&project("explain: [note]"), "report");
    assert_eq!(found, ["freetext", "plainsetting", "rowid", "slicevalue"].into());
}

#[test]
fn a_stopped_build_publishes_no_absolute_path_and_no_line_of_a_file() {
    let (scratch, elsewhere) = (project(""), Scratch::new());
    let folder = elsewhere.root().to_string_lossy();
    scratch.run(&["build", "--against", &format!("{folder}/none")]).exits(2);
    let comment = scratch.run(&["comment", "report", "--dry-run"]).prints("none").stdout;
    assert!(!comment.contains(&*folder) && !scratch.read("archive/index.html").contains(&*folder), "{comment}");

    scratch.run(&["build", "other", "--archive", "archive"]).exits(2).complains("refusedrow");
    assert!(!scratch.run(&["comment", "report", "--dry-run"]).prints("c.csv").stdout.contains("refusedrow"));
    assert!(!markers_in(&scratch, "archive").contains("refusedrow"));
}
