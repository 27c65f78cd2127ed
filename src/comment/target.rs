//! Where a comment goes, from flags and the CI's variables.

use std::{env, fs};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ureq::http::Uri;

use super::event;
use crate::error::{Error, Result, bail};

const PATH_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Forge {
    Github,
    Gitlab,
}

/// What flags say. The CI's variables supply the rest.
pub(crate) struct Given {
    pub forge: Option<Forge>,
    pub api_url: Option<String>,
    pub repository: Option<String>,
    pub request: Option<u64>,
}

pub(crate) struct Target {
    pub(super) forge: Forge,
    /// Without a slash at the end.
    pub(super) api: String,
    repository: String,
    request: u64,
}

/// The first of these variables that is set. CI leaves a secret that it withholds empty.
pub(super) fn variable(names: &[&str]) -> Option<String> {
    names.iter().flat_map(env::var).map(|value| value.trim().to_owned()).find(|value| !value.is_empty())
}

impl Target {
    pub fn resolve(given: Given) -> Result<Self> {
        let missing = |what: &str, flag: &str, source: &str| {
            Error::new(format!("{what} is not known. Pass {flag}, or run the command in a CI job that has {source}."))
        };
        let forge = (given.forge)
            .or_else(|| variable(&["GITLAB_CI", "CI_API_V4_URL"]).map(|_| Forge::Gitlab))
            .or_else(|| variable(&["GITHUB_ACTIONS", "GITHUB_API_URL"]).map(|_| Forge::Github))
            .ok_or_else(|| {
                missing("the service to post to", "`--forge github` or `--forge gitlab`", "GITHUB_ACTIONS or GITLAB_CI")
            })?;
        let (api_variable, repository_variables, request_variable): (_, &[_], _) = match forge {
            Forge::Github => {
                ("GITHUB_API_URL", &["GITHUB_REPOSITORY"], "been started by a pull request of this repository")
            }
            Forge::Gitlab => {
                ("CI_API_V4_URL", &["CI_MERGE_REQUEST_PROJECT_ID", "CI_PROJECT_ID"], "CI_MERGE_REQUEST_IID")
            }
        };
        // There is no default address, so that a token for a company's own server cannot go to the public one.
        let api = (given.api_url.or_else(|| variable(&[api_variable])))
            .ok_or_else(|| missing("the API's address", "--api-url", api_variable))?;
        let repository = (given.repository.or_else(|| variable(repository_variables)))
            .ok_or_else(|| missing("the repository", "--repository", repository_variables[0]))?;
        let request = (given.request.or_else(|| request_from_ci(forge, &repository)))
            .ok_or_else(|| missing("the number of the pull request", "--request", request_variable))?;

        let is_plain = |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https")) && !api.contains(['@', '?', '#']);
        if !api.parse().is_ok_and(is_plain) {
            bail!(
                "the API's address must look like https://api.github.com or https://gitlab.com/api/v4, with no \
                 password or query."
            );
        }
        let parts: Vec<&str> = repository.split('/').collect();
        if parts.iter().any(|part| matches!(*part, "" | "." | "..")) || forge == Forge::Github && parts.len() != 2 {
            bail!("the repository must be OWNER/NAME, not {}.", crate::text::name(&repository));
        }
        Ok(Self { forge, api: api.trim_end_matches('/').to_owned(), repository, request })
    }

    pub(super) fn token(&self) -> Result<String> {
        let (names, advice): (&[_], _) = match self.forge {
            Forge::Github => (
                &["GITHUB_TOKEN", "GH_TOKEN"],
                "In a workflow, give the step `env: {GITHUB_TOKEN: \"${{ github.token }}\"}`.",
            ),
            Forge::Gitlab => (
                &["GITLAB_TOKEN"],
                "Set it to an access token with the `api` scope; CI_JOB_TOKEN cannot post \
                    comments.",
            ),
        };
        match variable(names) {
            Some(token) if token.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(token),
            Some(_) => bail!("{} holds a space or another character that no token has.", names[0]),
            None => bail!("{} is not set. {advice}", names[0]),
        }
    }

    /// Where comments are listed and created.
    pub(super) fn comments_url(&self) -> String {
        match self.forge {
            Forge::Github => format!("{}/issues/{}/comments", self.repository_url(), self.request),
            Forge::Gitlab => format!("{}/merge_requests/{}/notes", self.repository_url(), self.request),
        }
    }

    pub(super) fn comment_url(&self, id: u64) -> String {
        match self.forge {
            Forge::Github => format!("{}/issues/comments/{id}", self.repository_url()),
            Forge::Gitlab => format!("{}/{id}", self.comments_url()),
        }
    }

    fn repository_url(&self) -> String {
        let encoded = utf8_percent_encode(&self.repository, PATH_SEGMENT).to_string();
        match self.forge {
            Forge::Github => format!("{}/repos/{}", self.api, encoded.replace("%2F", "/")),
            Forge::Gitlab => format!("{}/projects/{encoded}", self.api),
        }
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.forge {
            Forge::Github => write!(out, "pull request #{} of {}", self.request, self.repository),
            Forge::Gitlab => write!(out, "merge request !{} of project {}", self.request, self.repository),
        }
    }
}

fn request_from_ci(forge: Forge, repository: &str) -> Option<u64> {
    if forge == Forge::Gitlab {
        return variable(&["CI_MERGE_REQUEST_IID"])?.parse().ok();
    }
    // The workflow's number means nothing in another repository.
    if variable(&["GITHUB_REPOSITORY"]).is_some_and(|own| !own.eq_ignore_ascii_case(repository)) {
        return None;
    }
    let payload = variable(&["GITHUB_EVENT_PATH"]).and_then(|path| fs::read(path).ok()).unwrap_or_default();
    let reference = variable(&["GITHUB_REF"]).unwrap_or_default();
    event::pull_request(&serde_json::from_slice(&payload).unwrap_or_default(), &reference, repository)
}
