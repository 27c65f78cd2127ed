use crate::common::{Run, Scratch};
use crate::forge::{Fault, Forge, TOKEN};
use crate::project::project;

fn built() -> (Scratch, Forge) {
    let scratch = project("{experiments: [runs], report: {images: [svg]}}");
    scratch.run(&["build"]).exits(0);
    (scratch, Forge::start())
}

#[test]
fn the_comment_is_found_on_a_late_page_and_other_peoples_are_left_alone() {
    for command in [Forge::github, Forge::gitlab] {
        let (scratch, forge) = built();
        let own = scratch.run(&["comment", "report", "--dry-run"]).exits(0).stdout;
        let marker = own.lines().next().unwrap();
        forge.add_comment_by_a_person(&format!("{marker} pasted"));
        (0..230).for_each(|_| forge.add_comment_by_a_person(&format!("> {marker} quoted")));
        let before = forge.bodies();

        Run::of(&mut command(&forge, &scratch)).exits(0).prints("Created");
        scratch.write("report/summary.md", "newer");
        Run::of(&mut command(&forge, &scratch)).exits(0).prints("Updated");
        assert_eq!(forge.bodies(), [before, vec![format!("{marker}\nnewer")]].concat());
    }
}

#[test]
fn each_report_has_its_own_comment() {
    let (scratch, forge) = built();
    Run::of(&mut forge.github(&scratch)).exits(0);
    Run::of(forge.github(&scratch).args(["--key", "gpu"])).exits(0).prints("Created");
    scratch.write("clfreport.yaml", "{title: Other, experiments: [runs], report: {images: [svg]}}");
    scratch.run(&["build"]).exits(0);
    Run::of(&mut forge.github(&scratch)).exits(0).prints("Created");
    assert_eq!(forge.bodies().len(), 3);
}

#[test]
fn a_comment_whose_answer_was_lost_is_not_posted_twice() {
    let (scratch, _) = built();
    for status in [502, 0] {
        let forge = Forge::start();
        forge.state().faults.push_back(Fault { carried_out: true, ..Fault::new("POST", status, "") });
        Run::of(&mut forge.github(&scratch)).exits(0).complains("Trying again");
        assert_eq!((forge.count("POST"), forge.bodies().len()), (1, 1));
    }
}

#[test]
fn a_comment_that_timed_out_is_not_sent_again() {
    let (scratch, forge) = built();
    // The limit uses up attempts, which would otherwise take seconds.
    let limited = || Fault::new("GET", 429, "retry-after: 0\r\n");
    forge.state().faults.extend([Fault::new("POST", 504, ""), limited(), limited()]);
    Run::of(&mut forge.github(&scratch)).exits(2).complains("may yet arrive");
    assert_eq!(forge.count("POST"), 1);
}

#[test]
fn rate_limits_are_honoured_within_bounds() {
    let (scratch, forge) = built();
    let limited = || Fault::new("POST", 403, "retry-after: 0\r\n");
    forge.state().faults.extend((0..6).map(|_| limited()));
    Run::of(&mut forge.github(&scratch)).exits(2).complains("Gave up after 4 attempts");
    Run::of(&mut forge.github(&scratch)).exits(0).prints("Created");
    assert_eq!((forge.count("POST"), forge.bodies().len()), (7, 1));

    let until_2100 = "x-ratelimit-remaining: 0\r\nx-ratelimit-reset: 4102444800\r\n";
    forge.state().faults.push_back(Fault::new("GET", 403, until_2100));
    Run::of(&mut forge.github(&scratch)).exits(2).complains("The rate limit lasts another");
}

#[test]
fn a_forks_refusal_is_explained() {
    let (scratch, forge) = built();
    forge.state().faults.push_back(Fault { message: "Resource not accessible", ..Fault::new("POST", 403, "") });
    Run::of(&mut forge.github(&scratch)).exits(2).complains("from a fork").complains("Resource not accessible");
    assert_eq!(forge.count("POST"), 1);
}

#[test]
fn the_token_is_never_printed_and_stays_on_its_host() {
    let (scratch, forge) = built();
    let echoed =
        Run::of(forge.github(&scratch).env("GITHUB_TOKEN", "a-wrong-one")).exits(2).complains("Bad credentials");
    assert!(!echoed.stderr.contains("a-wrong-one"));
    assert!(!format!("{:?}", Run::of(forge.github(&scratch).arg("--dry-run")).exits(0)).contains(TOKEN));
    assert_eq!(forge.state().methods.len(), 1);

    let other = Forge::start();
    forge.state().faults.push_back(Fault::new("GET", 307, &format!("location: {}/\r\n", other.origin)));
    Run::of(&mut forge.github(&scratch)).exits(2).complains("Redirects are not followed");
    (0..101).for_each(|_| forge.add_comment_by_a_person("hello"));
    forge.state().link_origin = Some(other.origin.clone());
    Run::of(&mut forge.github(&scratch)).exits(0);
    assert!(other.state().methods.is_empty());
}

#[test]
fn what_is_not_known_is_named() {
    let (scratch, forge) = built();
    scratch.run(&["comment", "report"]).exits(2).complains("--forge");
    scratch.run(&["comment", "runs"]).exits(2).complains("no metrics.json");
    Run::of(forge.github(&scratch).env("GITHUB_REF", "refs/heads/main")).exits(2).complains("--request");
    Run::of(forge.gitlab(&scratch).env("GITLAB_TOKEN", "")).exits(2).complains("GITLAB_TOKEN is not set");

    scratch.write("event.json", r#"{"pull_request": {"number": 7}}"#);
    let mut from_event = forge.github(&scratch);
    Run::of(from_event.env("GITHUB_REF", "refs/heads/main").env("GITHUB_EVENT_PATH", "event.json"))
        .exits(0)
        .prints("#7");
}
