//! A report's one comment on a pull or merge request.

pub(crate) mod actions;
mod author;
mod client;
mod event;
mod network;
mod target;

use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};
use ureq::http::Method;

pub(crate) use target::{Forge, Given, Target};

use crate::error::{InFile, Result, bail};
use crate::publish::Stopped;
use crate::results::store;
use crate::{report, text};
use author::Author;
use client::{Client, Failure, FailureKind};

const SUMMARY: &str = "summary.md";
const LONGEST_COMMENT: usize = 65_536;
const ATTEMPTS: u32 = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const MOST_PAGES: usize = 200;

pub(crate) struct Comment {
    /// The hidden first line by which the comment is found again.
    marker: String,
    pub body: String,
    /// The last build wrote no report, and the comment says that in place of the older result.
    pub is_of_stop: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Posted {
    Created,
    Updated,
}

impl Comment {
    /// Reports share a comment if they have the same `key` or, without one, the same title and datasets.
    pub fn of_report(folder: &Path, key: Option<&str>) -> Result<Self> {
        let results = store::read_metrics(folder)?;
        let path = folder.join(SUMMARY);
        let mut datasets: Vec<&str> = results.datasets.iter().map(|dataset| dataset.name.as_str()).collect();
        datasets.sort_unstable();
        let identity = key.map_or_else(|| format!("{}\n{}", results.title, datasets.join("\n")), Into::into);
        let marker = format!("<!-- clfreport:{} -->", &text::sha256(identity.as_bytes())[..16]);
        let stopped = Stopped::find_beside(folder);
        let summary = match &stopped {
            Some(stopped) => {
                report::summary_of_stop(&results.title, stopped.commit.as_deref(), stopped.error.as_deref())
            }
            None => fs::read_to_string(&path).in_file(&path)?,
        };
        let body = format!("{marker}\n{summary}");
        if body.chars().count() > LONGEST_COMMENT {
            bail!(
                "{}: too long for a comment, which holds 65,536 characters. Shorten it, or its template.",
                path.display()
            );
        }
        Ok(Self { marker, body, is_of_stop: stopped.is_some() })
    }

    /// Every attempt looks for the comment first, so one that arrived although its answer was lost is not sent again.
    pub fn post(&self, target: &Target, warn: &dyn Fn(&str)) -> Result<Posted> {
        let mut session = Session { client: Client::new(target)?, target, comment: self, may_create: true, warn };
        let mut attempt = 1;
        loop {
            let Failure { message, kind } = match session.create_or_update() {
                Ok(posted) => return Ok(posted),
                Err(failure) => failure,
            };
            let (wait, message) = match kind {
                FailureKind::Refused { status } => bail!("{message}{}", advice(target.forge, status)),
                FailureKind::Untrusted => bail!(
                    "{message} If the server or a proxy uses a private certificate authority (CA), set the \
                     environment variable SSL_CERT_FILE to the path of the CA's certificate, in PEM format."
                ),
                FailureKind::RateLimited { wait } if wait > LONGEST_WAIT => {
                    let minutes = text::counted(wait.as_secs().div_ceil(60), "minute");
                    bail!("{message} The server's rate limit was reached. Run the job again in {minutes}.")
                }
                FailureKind::RateLimited { wait } => (wait, format!("{message} The server's rate limit was reached.")),
                FailureKind::Broken | FailureKind::TimedOut => (Duration::from_secs(1 << (attempt - 1)), message),
            };
            if attempt == ATTEMPTS {
                bail!(
                    "{message} clfreport stopped after {ATTEMPTS} attempts. If the comment is not on the pull \
                     request, run the job again later."
                );
            }
            warn(&format!("{message} clfreport tries again in {} s.", wait.as_secs()));
            thread::sleep(wait);
            attempt += 1;
        }
    }
}

struct Session<'a> {
    client: Client,
    target: &'a Target,
    comment: &'a Comment,
    /// False once a request to create the comment has timed out, since it may arrive at any time.
    may_create: bool,
    warn: &'a dyn Fn(&str),
}

impl Session<'_> {
    fn create_or_update(&mut self) -> Result<Posted, Failure> {
        let body = json!({"body": self.comment.body});
        if let Some(id) = self.find()? {
            let method = if self.target.forge == Forge::Github { Method::PATCH } else { Method::PUT };
            return self.client.send(method, &self.target.comment_url(id), Some(&body)).map(|_| Posted::Updated);
        }
        if !self.may_create {
            let message = "the comment was sent once, but the server did not confirm it, and it has not appeared yet. \
                 clfreport only looks for it again. It is not sent again, to avoid a duplicate."
                .into();
            return Err(Failure { message, kind: FailureKind::TimedOut });
        }
        let sent = self.client.send(Method::POST, &self.target.comments_url(), Some(&body));
        self.may_create = !sent.as_ref().is_err_and(|failure| failure.kind == FailureKind::TimedOut);
        sent.map(|_| Posted::Created)
    }

    fn find(&self) -> Result<Option<u64>, Failure> {
        let url = self.target.comments_url();
        let unusable =
            |why: &str| Failure { message: format!("GET {url}: {why}"), kind: FailureKind::Refused { status: 200 } };
        let (mut query, mut author) = ("per_page=100".to_owned(), None);
        for _ in 0..MOST_PAGES {
            let page = self.client.send(Method::GET, &format!("{url}?{query}"), None)?;
            let comments = page
                .json
                .as_array()
                .ok_or_else(|| unusable("the server's answer is not a list of comments. Check --api-url."))?;
            // A reply that quotes the comment has the marker too, but not at its start.
            let is_marked =
                |comment: &&Value| comment["body"].as_str().is_some_and(|body| body.starts_with(&self.comment.marker));
            for comment in comments.iter().filter(is_marked) {
                // Anyone can paste the marker, and a token may have the right to edit other people's comments.
                let author = match &author {
                    Some(known) => known,
                    None => author.insert(self.own_author()?),
                };
                if author.wrote(comment) {
                    return Ok(comment["id"].as_u64());
                }
            }
            match page.next_page {
                Some(next) => query = next,
                None => return Ok(None),
            }
        }
        Err(unusable(&format!("the list of comments does not end within {MOST_PAGES} pages.")))
    }

    fn own_author(&self) -> Result<Author, Failure> {
        let author = Author::of_token(&self.client, self.target)?;
        if author == Author::Unknown {
            (self.warn)(
                "a new comment is posted instead of updating the earlier one, because the token has no permission \
                 to read its own account (GET /user), so clfreport cannot tell which comment is its own. To keep a \
                 single comment, use a token that has this permission.",
            );
        }
        Ok(author)
    }
}

fn advice(forge: Forge, status: u16) -> &'static str {
    match (forge, status) {
        (_, 300..=399) => {
            " That is a redirect, so the repository may have moved. It is not followed, so that the token cannot \
             reach another host. Pass the new address with --api-url, or the new name with --repository."
        }
        (_, 401) => " The token is wrong or has expired. Put a valid token in GITHUB_TOKEN or GITLAB_TOKEN.",
        (Forge::Github, 403) => {
            " Give the job `permissions: {pull-requests: write}`. That does not help for a pull request from a fork \
             or from Dependabot, whose token is always read-only. In that case, read the same text in the job's \
             step summary."
        }
        (Forge::Gitlab, 403) => {
            " The token needs the `api` scope and a role that may comment. A fork's pipeline has the fork's token."
        }
        (_, 404) => {
            " Check the repository's name and the number of the pull request, and that the token may read both."
        }
        _ => "",
    }
}
