use std::fs;
use std::process::{Child, Stdio};

use crate::common::Scratch;
use crate::project::*;

fn start(scratch: &Scratch, day: u64) -> Child {
    on_day(scratch, day, &["build"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

#[track_caller]
fn assert_whole(scratch: &Scratch) {
    scratch.run(&["verify", "archive"]).exits(0);
    scratch.run(&["verify", "report"]).exits(0);
}

#[track_caller]
fn assert_tidy(scratch: &Scratch) {
    assert_eq!(names_in(scratch.root()), ["archive", "clfreport.yaml", "report", "runs"]);
    assert_eq!(
        names_in(scratch.path("archive")),
        ["archive.json", "index.html", "predictions", "references.json", "snapshots"]
    );
}

#[test]
fn six_builds_at_once_each_add_a_snapshot() {
    let scratch = project(NIGHTLY);
    let builds: Vec<Child> = (0..6).map(|_| start(&scratch, 1)).collect();
    assert!(builds.into_iter().all(|mut build| build.wait().unwrap().success()));
    assert_eq!(names_in(scratch.path("archive/snapshots")).len(), 6);
    assert_eq!(reference(&scratch), format!("{}-5", snapshot(1)));
    assert!(scratch.read("archive/index.html").contains("6 snapshots"));
    assert_whole(&scratch);
    assert_tidy(&scratch);
}

#[test]
fn builds_without_an_archive_can_share_a_report_folder() {
    let scratch = project("{experiments: [runs], report: {images: [svg]}}");
    let builds: Vec<Child> = (1..=6).map(|day| start(&scratch, day)).collect();
    assert!(builds.into_iter().all(|mut build| build.wait().unwrap().success()));
    scratch.run(&["verify", "report"]).exits(0);
    assert_eq!(names_in(scratch.root()), ["clfreport.yaml", "report", "runs"]);
}

#[test]
fn a_killed_build_leaves_everything_whole_and_the_next_one_tidies() {
    let scratch = project(NIGHTLY);
    night(&scratch, 1).exits(0);
    scratch.write("report/notes.txt", "mine");
    let moments = [
        "archive/.clfreport-lock",
        "archive/.clfreport-work/snapshot",
        ".report.clfreport-stage",
        "archive/.clfreport-work/index.html",
    ];
    for (day, moment) in (2..).zip(moments) {
        scratch.write("runs/forest.csv", predictions(200, 20 - day as usize));
        let mut build = start(&scratch, day);
        while !scratch.path(moment).exists() && build.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        build.kill().unwrap();
        build.wait().unwrap();
        assert_whole(&scratch);
        night(&scratch, day).exits(0);
        assert_tidy(&scratch);
    }
    assert_eq!(scratch.read("report/notes.txt"), "mine");
}

/// A limit on the size of files makes writes fail as a full disk does, or kills the writer in mid-file.
#[cfg(unix)]
#[test]
fn a_write_that_fails_changes_nothing_but_the_note_of_it() {
    for config in [NIGHTLY, "{experiments: [runs], report: {images: [svg]}}"] {
        let scratch = project(config);
        night(&scratch, 1).exits(0);
        scratch.write("runs/forest.csv", predictions(200, 19));
        let files = || {
            let mut files = files_in(scratch.root());
            files.retain(|name, _| !name.ends_with(".clfreport-stopped"));
            files
        };
        let before = files();
        let limited = |prelude: &str, blocks: u32| {
            let script = format!("{prelude} ulimit -c 0; ulimit -f {blocks}; exec \"$0\" build");
            let mut shell = std::process::Command::new("sh");
            crate::common::Run::of(
                shell.args(["-c", &script, env!("CARGO_BIN_EXE_clfreport")]).current_dir(scratch.root()),
            )
        };
        for blocks in [0, 1, 20] {
            limited("", blocks).exits(-1);
            scratch.run(&["verify", "report"]).exits(0);
            limited("trap '' XFSZ;", blocks).exits(2).complains("too large");
            assert!(files() == before, "with {blocks} blocks");
            scratch.run(&["comment", "report", "--dry-run"]).exits(0).prints("wrote no report");
        }
    }
}

#[test]
fn a_damaged_snapshot_stops_neither_the_build_nor_the_trend() {
    let scratch = project(NIGHTLY);
    (1..=4).for_each(|day| _ = night(&scratch, day).exits(0));
    // Still valid JSON, so only the checksums can tell.
    for file in [format!("{}/snapshot.json", snapshot(4)), format!("{}/metrics.json", snapshot(3))] {
        scratch.write(&file, scratch.read(&file).replace("0.9,", "0.1,"));
    }
    fs::remove_file(scratch.path(format!("{}/SHA256SUMS", snapshot(1)))).unwrap();
    night(&scratch, 5)
        .exits(1)
        .complains("2 snapshots cannot be read")
        .prints("2026-01-04T000000Z, which holds its earlier run, is damaged");
    assert!(scratch.read("archive/index.html").contains("These snapshots cannot be read"));
    scratch.run(&["history", "archive"]).exits(0).prints("2026-01-05");
}

#[test]
fn damaged_predictions_give_deltas_only_and_are_kept_anew() {
    let scratch = project(NIGHTLY);
    night(&scratch, 1).exits(0);
    for name in names_in(scratch.path("archive/predictions")) {
        scratch.write(format!("archive/predictions/{name}"), "damaged");
    }
    night(&scratch, 2).exits(0);
    let comparison = against(&scratch, "forest");
    assert!(comparison["broken"].is_null() && comparison["reason"].as_str().unwrap().contains(": predictions/"));
    assert_whole(&scratch);
}
