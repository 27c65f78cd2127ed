use std::fs;

use crate::common::Run;
use crate::project::*;

#[test]
fn a_regression_never_becomes_the_reference() {
    let scratch = project(NIGHTLY);
    night(&scratch, 1).exits(0).complains("no_reference");
    assert_eq!(gate_statuses(&scratch), ["skipped", "skipped", "passed", "passed"]);
    let first = files_in(scratch.path(snapshot(1)));

    scratch.write("runs/forest.csv", predictions(200, 36));
    for day in [2, 3] {
        night(&scratch, day).exits(1).prints("once with --accept");
        assert_eq!(reference(&scratch), snapshot(1));
    }
    let comparison = against(&scratch, "forest");
    assert_eq!((comparison["fixed"].as_u64(), comparison["broken"].as_u64()), (Some(0), Some(16)));
    assert_eq!(comparison["metrics"]["accuracy"]["verdict"], "worse");
    assert_eq!(files_in(scratch.path(snapshot(1))), first);
    assert!(scratch.read("report/index.html").contains("over time, 3 builds"));
    assert!(scratch.read("archive/index.html").contains("2026-01-02 to 2026-01-03"));

    // A snapshot's path picks it, whatever its gates said.
    Run::of(&mut on_day(&scratch, 4, &["build", "--against", &snapshot(2)])).exits(0);
    assert_eq!(against(&scratch, "forest")["broken"], 0);
}

#[test]
fn a_new_test_set_fails_until_it_is_accepted() {
    let scratch = project(NIGHTLY);
    night(&scratch, 1).exits(0);
    scratch.write("runs/forest.csv", predictions(300, 30)).write("runs/linear.csv", predictions(300, 60));
    night(&scratch, 2).exits(1).prints("test set");
    Run::of(&mut on_day(&scratch, 3, &["build", "--accept"])).exits(1);
    night(&scratch, 4).exits(0);
    assert_eq!(reference(&scratch), snapshot(3));
    assert!(scratch.read("archive/index.html").contains("The test set changed (200 → 300 rows)"));
}

#[test]
fn an_incomplete_build_is_no_reference_even_if_accepted() {
    let scratch = project(NIGHTLY);
    night(&scratch, 1).exits(0);
    scratch.write("runs/linear.csv", "");
    Run::of(&mut on_day(&scratch, 2, &["build", "--accept"])).exits(3).complains("this build was not accepted");
    scratch.write("runs/linear.csv", predictions(200, 40));
    night(&scratch, 3).exits(0);
    assert_eq!(reference(&scratch), snapshot(1));
}

#[test]
fn unchanged_predictions_are_kept_once() {
    let scratch = project(NIGHTLY);
    scratch.write("runs/twin.csv", predictions(200, 20));
    let kept_after = |day| {
        night(&scratch, day).exits(0);
        names_in(scratch.path("archive/predictions")).len()
    };
    assert_eq!([kept_after(1), kept_after(2)], [2, 2]);
    scratch.write("runs/twin.csv", predictions(200, 19));
    assert_eq!(kept_after(3), 3);
}

#[test]
fn without_kept_predictions_there_are_deltas_only() {
    let scratch = project(&NIGHTLY.replace("{path: archive}", "{path: archive, keep_predictions: false}"));
    night(&scratch, 1).exits(0);
    night(&scratch, 2).exits(0);
    let comparison = against(&scratch, "forest");
    assert_eq!(comparison["metrics"]["accuracy"]["delta"], 0.0);
    assert!(comparison["metrics"]["accuracy"]["p"].is_null() && comparison["reason"].is_string());
    assert!(names_in(scratch.path("archive/predictions")).is_empty());
}

#[test]
fn a_snapshot_records_its_config_and_commit_and_no_environment() {
    let scratch = project(NIGHTLY);
    let git = |arguments: &[&str]| git(&scratch, arguments);
    git(&["init", "--initial-branch=trunk"]);
    git(&["commit", "--allow-empty", "--message=start"]);
    Run::of(on_day(&scratch, 1, &["build", "--baseline", "linear"]).env("GITHUB_TOKEN", "hush-hush")).exits(0);

    let recorded = &scratch.json(&format!("{}/snapshot.json", snapshot(1)))["git"];
    assert_eq!(
        (&recorded["commit"], &recorded["branch"]),
        (&git(&["rev-parse", "HEAD"]).trim().into(), &"trunk".into())
    );
    assert!(scratch.read(&format!("{}/config.yaml", snapshot(1))).contains("baseline: linear"));
    for (name, bytes) in files_in(scratch.path("archive")) {
        let text = String::from_utf8_lossy(&bytes);
        assert!(!text.contains("hush-hush") && !text.contains(scratch.root().to_str().unwrap()), "{name}");
    }
}

#[test]
fn a_moved_archive_works_and_its_links_are_relative() {
    let scratch = project(NIGHTLY);
    night(&scratch, 1).exits(0);
    night(&scratch, 2).exits(0);
    fs::rename(scratch.path("archive"), scratch.path("moved")).unwrap();
    scratch.run(&["verify", "moved"]).exits(0);
    let page = scratch.read("moved/index.html");
    let links = page.split("href=\"").skip(1).map(|rest| rest.split('"').next().unwrap());
    let links: Vec<&str> = links.filter(|link| !link.starts_with('#') && !link.starts_with("data:")).collect();
    assert!(links.len() >= 2 && links.iter().all(|link| scratch.path("moved").join(link).is_file()), "{links:?}");
    Run::of(&mut on_day(&scratch, 3, &["build", "--archive", "moved", "--against", "moved"])).exits(0);
    assert_eq!(against(&scratch, "forest")["broken"], 0);
}

#[test]
fn what_cannot_work_is_refused_and_nothing_is_written() {
    let scratch = project("experiments: [runs]");
    scratch.write("site/index.html", "mine");
    let before = files_in(scratch.root());
    let refusals: [(&[&str], &str); 6] = [
        (&["--against", "archive"], "nothing to compare with"),
        (&["--accept"], "Add --archive"),
        (&["--archive", "site"], "index.html"),
        (&["-o", "site"], "index.html"),
        (&["--archive", "both", "-o", "both"], "cannot both be in the folder"),
        (&["-o", "clfreport.yaml/report"], "not a folder"),
    ];
    for (flags, words) in refusals {
        scratch.run(&[&["build"], flags].concat()).exits(2).complains(words);
    }
    Run::of(scratch.command(&["build"]).env("SOURCE_DATE_EPOCH", "1.5")).exits(2).complains("whole seconds");
    assert_eq!(files_in(scratch.root()), before);
}
