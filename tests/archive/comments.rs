use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;

use serde_json::{Value, json};

use crate::common::{Run, Scratch, repository};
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
        forge.add_comment_by_a_bot(&format!("{marker} another app's"));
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
        Run::of(&mut forge.github(&scratch)).exits(0).complains("tries again");
        assert_eq!((forge.count("POST"), forge.bodies().len()), (1, 1));
    }
}

#[test]
fn a_comment_that_timed_out_is_not_sent_again() {
    let (scratch, forge) = built();
    // The limit uses up attempts, which would otherwise take seconds.
    let limited = || Fault::new("GET", 429, "retry-after: 0\r\n");
    forge.state().faults.extend([Fault::new("POST", 504, ""), limited(), limited()]);
    Run::of(&mut forge.github(&scratch)).exits(2).complains("It is not sent again");
    assert_eq!(forge.count("POST"), 1);
}

#[test]
fn rate_limits_are_honoured_within_bounds() {
    let (scratch, forge) = built();
    let limited = || Fault::new("POST", 403, "retry-after: 0\r\n");
    forge.state().faults.extend((0..6).map(|_| limited()));
    Run::of(&mut forge.github(&scratch)).exits(2).complains("stopped after 4 attempts");
    Run::of(&mut forge.github(&scratch)).exits(0).prints("Created");
    assert_eq!((forge.count("POST"), forge.bodies().len()), (7, 1));

    let until_2100 = "x-ratelimit-remaining: 0\r\nx-ratelimit-reset: 4102444800\r\n";
    forge.state().faults.push_back(Fault::new("GET", 403, until_2100));
    Run::of(&mut forge.github(&scratch)).exits(2).complains("Run the job again in");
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
    Run::of(&mut forge.github(&scratch)).exits(2).complains("It is not followed");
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

#[test]
fn an_app_edits_its_own_comment_and_not_the_workflows() {
    let (scratch, forge) = built();
    Run::of(&mut forge.github(&scratch)).exits(0).prints("Created");
    forge.state().app = Some("model-checks");
    Run::of(&mut forge.github(&scratch)).exits(0).prints("Created");
    scratch.write("report/summary.md", "newer");
    Run::of(&mut forge.github(&scratch)).exits(0).prints("Updated");
    assert_eq!(forge.bodies().iter().map(|body| body.ends_with("newer")).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn a_token_of_unknown_owner_edits_nothing() {
    let (scratch, forge) = built();
    let own = scratch.run(&["comment", "report", "--dry-run"]).exits(0).stdout;
    forge.add_comment_by_a_person(&own);
    forge.state().hides_user = true;
    Run::of(&mut forge.gitlab(&scratch)).exits(0).prints("Created").complains("instead of updating the earlier one");
    assert_eq!(forge.count("PUT"), 0);
}

#[test]
fn each_event_leads_to_its_own_request_or_to_none() {
    let (scratch, forge) = built();
    let on = |event: Value| {
        scratch.write("event.json", event.to_string());
        Run::of(forge.github(&scratch).env("GITHUB_REF", "refs/heads/main").env("GITHUB_EVENT_PATH", "event.json"))
    };
    let request =
        |number, head, base| json!({"number": number, "head": {"repo": {"id": head}}, "base": {"repo": {"id": base}}});
    let after_run = |head: u32, requests: &[Value]| json!({"repository": {"id": 1}, "workflow_run": {"head_repository": {"id": head}, "pull_requests": requests}});
    // A fork's own request, a fork's branch of the same name, and two requests from one branch.
    on(after_run(1, &[request(7, 1, 2)])).exits(2).complains("--request");
    on(after_run(2, &[request(7, 1, 1)])).exits(2).complains("--request");
    on(after_run(1, &[request(7, 1, 1), request(8, 1, 1)])).exits(2).complains("--request");
    on(json!({"issue": {"number": 7}})).exits(2).complains("--request");
    Run::of(forge.github(&scratch).args(["--repository", "acme/other"])).exits(2).complains("--request");
    assert_eq!(forge.state().connections, 0);

    on(after_run(1, &[request(3, 1, 2), request(7, 1, 1)])).exits(0).prints("#7");
    on(json!({"issue": {"number": 7, "pull_request": {}}})).exits(0).prints("#7");
    on(json!({"merge_group": {"head_ref": "refs/heads/gh-readonly-queue/pr-2-x/v1/pr-7-0a1b"}})).exits(0).prints("#7");
}

#[test]
fn every_certificate_file_counts_and_a_stranger_is_refused_at_once() {
    let (scratch, forge) = (built().0, Forge::start_with_tls());
    Run::of(&mut forge.gitlab(&scratch)).exits(2).complains("SSL_CERT_FILE");
    assert_eq!(forge.state().connections, 1);

    let authority = repository("tests/archive/tls/authority.pem");
    let unrelated = repository("tests/archive/tls/server.pem");
    for (first, second) in [(&authority, &unrelated), (&unrelated, &authority)] {
        Run::of(forge.gitlab(&scratch).env("SSL_CERT_FILE", first).env("CI_SERVER_TLS_CA_FILE", second)).exits(0);
    }
    Run::of(forge.gitlab(&scratch).env("SSL_CERT_FILE", "clfreport.yaml")).exits(2).complains("holds no certificate");
}

/// A proxy that leads only to `forge`: its address, and a message for each tunnel.
fn proxy_to(forge: &Forge) -> (String, mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, target) = (listener.local_addr().unwrap().to_string(), forge.origin.replace("https://", ""));
    let (sender, tunnels) = mpsc::channel();
    let pipe = |mut from: TcpStream, mut to: TcpStream| {
        thread::spawn(move || (io::copy(&mut from, &mut to), to.shutdown(Shutdown::Write)));
    };
    thread::spawn(move || {
        for mut client in listener.incoming().map(Result::unwrap) {
            let head = BufReader::new(&client).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
            sender.send(head.collect::<Vec<_>>().join("\n")).unwrap();
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            let server = TcpStream::connect(&target).unwrap();
            pipe(client.try_clone().unwrap(), server.try_clone().unwrap());
            pipe(server, client);
        }
    });
    (address, tunnels)
}

#[test]
fn proxy_variables_mean_what_they_do_to_curl() {
    let (scratch, forge) = (built().0, Forge::start_with_tls());
    let (proxy, tunnels) = proxy_to(&forge);
    let tunnels_with = |name: &str, value: &str| {
        let mut command = forge.github(&scratch);
        command.env("SSL_CERT_FILE", repository("tests/archive/tls/authority.pem"));
        Run::of(command.env("HTTPS_PROXY", format!("http://me:p%40ss@{proxy}")).env(name, value)).exits(0);
        tunnels.try_iter().collect::<Vec<_>>()
    };
    let through = tunnels_with("ALL_PROXY", &format!("socks5://{proxy}"));
    // The base64 of `me:p@ss`.
    assert!(through[0].starts_with("CONNECT 127.0.0.1") && through[0].contains("bWU6cEBzcw=="), "{through:?}");
    assert!(!tunnels_with("NO_PROXY", "localhost, 27.0.0.1").is_empty());
    assert!(tunnels_with("NO_PROXY", "localhost, 127.0.0.1").is_empty());
}
