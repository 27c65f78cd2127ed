//! `--against git:REF`: the files that the config names, as that commit has them, in a temporary folder.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::own_config::{self, EarlierPlan};
use crate::config::{Entry, Plan, has_wildcard};
use crate::error::{Error, InFile, Result, bail};
use crate::paths;
use crate::publish::disk;

use crate::text::{name, one_line};

pub(in crate::pipeline) struct Checkout {
    pub commit: String,
    /// The root of the working tree, and of its copy.
    repository: PathBuf,
    copy: PathBuf,
    folder: TempDir,
}

impl Checkout {
    /// Finds the commit, and copies nothing yet.
    pub fn of(reference: &str, base: &Path) -> Result<Self> {
        let about = |cause: &dyn std::fmt::Display| {
            Error::new(format!("`against` is \"git:{}\", but {cause}", name(reference)))
        };
        if reference.is_empty() || reference.starts_with('-') {
            return Err(about(&"a branch, tag or commit must follow the colon, for example git:main"));
        }
        let repository = run(git(base).args(["rev-parse", "--show-toplevel"])).map_err(|cause| {
            about(&format!("{cause}. Run the build inside the repository, or give `against` a folder."))
        })?;
        let repository = disk::resolve(String::from_utf8_lossy(&repository).trim_end_matches(['\n', '\r']).as_ref())?;
        let asked = format!("{reference}^{{commit}}");
        let commit = run(git(&repository).args(["rev-parse", "--verify", "--quiet", "--end-of-options", &asked]));
        let commit = commit.ok().map(|commit| String::from_utf8_lossy(&commit).trim().to_owned());
        let Some(commit) = commit.filter(|it| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_hexdigit())) else {
            return Err(about(
                &"the repository has no branch, tag or commit of that name. Check its spelling. In CI, run `git \
                    fetch` first, and use a name such as git:origin/main",
            ));
        };
        let folder = tempfile::tempdir().in_file(&std::env::temp_dir())?;
        // Under the repository's own name, since a model or a dataset may be named after that folder.
        let copy = disk::resolve(folder.path())?.join("tree").join(repository.file_name().unwrap_or_default());
        let checkout = Self { commit, repository, copy, folder };
        run(checkout.with_own_index().args(["read-tree", &checkout.commit])).map_err(|cause| about(&cause))?;
        Ok(checkout)
    }

    /// The commit's own config if it has one, or else today's, with the files that it needs in place.
    pub fn plan(&self, today: &Plan) -> Result<EarlierPlan> {
        let Some(base) = self.counterpart(&today.base) else {
            bail!("{}: the folder is outside its git repository", today.base.display());
        };
        std::fs::create_dir_all(&base).in_file(&base)?;
        let config = today.config.as_deref().and_then(|config| self.counterpart(config));
        let mut as_today = Plan { base, against: None, entries: Vec::new(), ..today.clone() };
        for entry in &today.entries {
            let Some(path) = self.counterpart(&today.base.join(&entry.path)) else { continue };
            let mut entry = Entry { path, ..entry.clone() };
            if let Some(truth) = &mut entry.reading.truth {
                self.copy_paths(self.counterpart(&truth.path))?;
                truth.path = self.counterpart(&truth.path).filter(|path| path.exists()).unwrap_or(truth.path.clone());
            }
            as_today.entries.push(entry);
        }
        self.copy_paths(config.clone())?;
        let earlier = match config.filter(|config| config.is_file()).map(|config| own_config::load(&config, today)) {
            Some(Ok(own)) => EarlierPlan::own(self.within_copy(own)),
            Some(Err(fault)) => EarlierPlan::todays(as_today, Some(fault)),
            None => EarlierPlan::todays(as_today, None),
        };
        self.copy_paths(earlier.plan.entries.iter().flat_map(|entry| inputs(entry, &earlier.plan.base)))?;
        Ok(earlier)
    }

    /// An absolute path in the commit's config leads to today's files, which would then be compared with themselves.
    fn within_copy(&self, mut plan: Plan) -> Plan {
        plan.entries.retain_mut(|entry| {
            let path = plan.base.join(&entry.path);
            if paths::absolute(&path).starts_with(&self.copy) {
                return true;
            }
            let Some(counterpart) = self.counterpart(&path) else { return false };
            entry.path = counterpart;
            true
        });
        plan
    }

    /// Where a path of the working tree is in the copy.
    fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        Some(self.copy.join(disk::resolve(path).ok()?.strip_prefix(&self.repository).ok()?))
    }

    /// Git writes the files itself, so that its filters run and Git LFS gives their content.
    fn copy_paths(&self, wanted: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let inside = |path: PathBuf| Some(paths::tidy(paths::absolute(&path).strip_prefix(&self.copy).ok()?));
        let mut wanted: Vec<PathBuf> = wanted.into_iter().filter_map(inside).collect();
        let is_link = |path: &&Path| self.repository.join(path).is_symlink();
        wanted.extend(
            wanted
                .iter()
                .flat_map(|path| path.ancestors().skip(1).filter(is_link))
                .map(PathBuf::from)
                .collect::<Vec<_>>(),
        );
        if wanted.is_empty() {
            return Ok(());
        }
        let list = self.folder.path().join("files");
        let names = run(self.with_own_index().args(["--literal-pathspecs", "ls-files", "-z", "--"]).args(wanted))?;
        std::fs::write(&list, &names).in_file(&list)?;
        let mut prefix = OsString::from("--prefix=");
        prefix.extend([self.copy.as_os_str(), "/".as_ref()]);
        let mut command = self.with_own_index();
        command.args(["checkout-index", "--force", "-z", "--stdin"]).arg(prefix);
        run(command.stdin(File::open(&list).in_file(&list)?))?;
        // What a link leads to is needed too. A target that is there already ends a cycle of links.
        let written = String::from_utf8_lossy(&names).split('\0').map(|name| self.copy.join(name)).collect::<Vec<_>>();
        let targets = written.iter().filter_map(|link| Some(link.parent()?.join(link.read_link().ok()?)));
        self.copy_paths(
            targets.filter(|target| paths::absolute(target).symlink_metadata().is_err()).collect::<Vec<_>>(),
        )
    }

    /// The user's index and working tree are never touched.
    fn with_own_index(&self) -> Command {
        let mut command = git(&self.repository);
        command.args(["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"]);
        command.env("GIT_INDEX_FILE", self.folder.path().join("index"));
        command
    }
}

/// An entry's folder or file up to any wildcard, the `model.yaml` beside that, and its truth file.
fn inputs(entry: &Entry, base: &Path) -> Vec<PathBuf> {
    let path = base.join(&entry.path);
    let is_plain = |path: &&Path| !has_wildcard(&path.strip_prefix(base).unwrap_or(path).to_string_lossy());
    let plain = path.ancestors().find(is_plain).unwrap_or(base);
    let truth = entry.reading.truth.iter().map(|truth| truth.path.clone());
    [plain.into(), plain.with_file_name("model.yaml")].into_iter().chain(truth).collect()
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).stdin(Stdio::null());
    command
}

fn run(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().map_err(|cause| Error::new(format!("git cannot be run: {cause}")))?;
    if !output.status.success() {
        bail!("git failed: {}", one_line(String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(output.stdout)
}
