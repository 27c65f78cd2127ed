//! The commit that a build was made from.

use std::env;
use std::path::Path;
use std::process::Command;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Git {
    pub commit: String,
    pub branch: Option<String>,
}

impl Git {
    /// None without git, or outside a repository.
    pub fn of(folder: &Path) -> Option<Self> {
        let ask = |arguments: &[&str]| {
            let answer = Command::new("git").arg("-C").arg(folder).args(arguments).output().ok()?;
            answer.status.success().then(|| String::from_utf8_lossy(&answer.stdout).trim().to_owned())
        };
        // CI checks out a commit, and names its branch in a variable.
        let from_ci =
            || ["GITHUB_HEAD_REF", "CI_COMMIT_REF_NAME"].iter().flat_map(env::var).find(|name| !name.is_empty());
        Some(Self {
            commit: ask(&["rev-parse", "--verify", "HEAD"])?,
            branch: ask(&["symbolic-ref", "--short", "HEAD"]).or_else(from_ci),
        })
    }

    pub fn short_commit(&self) -> String {
        self.commit.chars().take(8).collect()
    }
}
