//! Puts a complete report in its folder, and does not touch any file that the tool did not write.

mod checksums;
pub(crate) mod disk;
mod in_place;
mod lock;
mod stopped;
mod swap;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::{env, fs};

pub(crate) use checksums::{Checksums, SUMS, is_digest};
pub(crate) use lock::Lock;
pub(crate) use stopped::Stopped;

use crate::error::{Error, InFile, Result, bail};
use crate::results::store;

/// Every file of a report folder.
pub(crate) struct ReportFiles {
    pub files: Vec<(String, Vec<u8>)>,
    pub sums: Checksums,
}

impl ReportFiles {
    pub fn new(files: Vec<(String, Vec<u8>)>) -> Result<Self> {
        Ok(Self { sums: Checksums::of(&files)?, files })
    }

    fn write_to(&self, stage: &Path) -> Result<()> {
        disk::write_folder(stage, &self.files.iter().collect::<Vec<_>>(), &self.sums, disk::Durability::Cached)
    }
}

/// Before the slow work starts, refuses what [`publish`] would refuse after it. `names` are files that the report will
/// have.
pub(crate) fn check(output: &Path, names: &[&str]) -> Result<()> {
    let folder = disk::resolve(output)?;
    let existing = folder.ancestors().find(|path| fs::symlink_metadata(path).is_ok()).unwrap_or(&folder);
    if !existing.is_dir() {
        bail!("{}: not a folder, so the report cannot go there. Choose another with --output.", existing.display());
    }
    if let Err(cause) = tempfile::tempfile_in(existing) {
        bail!(
            "{}: the report cannot be written: {}. Choose another folder with --output.",
            output.display(),
            cause.kind()
        );
    }
    let _lock = if existing == folder { Some(lock(&folder)?) } else { None };
    if in_place::is_unfinished(&folder) {
        return Ok(());
    }
    refuse_clashes(output, &own_files(&folder), [store::METRICS, store::CHARTS].iter().chain(names).copied())
}

pub(crate) fn publish(output: &Path, report: &ReportFiles) -> Result<()> {
    stage(output, report)?.show()
}

/// Publishes the report in `source` again. Returns what has changed there since it was written.
pub(crate) fn copy(source: &Path, output: &Path) -> Result<Vec<Error>> {
    let sums = Checksums::read(source)?;
    let read = |name: &str| Some((name.to_owned(), fs::read(source.join(name)).ok()?));
    let files: Vec<_> = sums.names().filter_map(read).collect();
    let report = ReportFiles::new(files)?;
    publish(output, &report)?;
    let changed = sums.names().filter(|name| report.sums.digest(name) != sums.digest(name));
    Ok(changed.filter_map(|name| sums.check(source, name).err()).collect())
}

/// A report that is written in full but is not yet visible. Dropping it keeps the previous report.
pub(crate) struct Staged<'a> {
    folder: PathBuf,
    report: &'a ReportFiles,
    /// The user's files, if the report is staged beside its folder. None if it is staged inside.
    others: Option<Vec<PathBuf>>,
    _lock: Lock,
}

pub(crate) fn stage<'a>(output: &Path, report: &'a ReportFiles) -> Result<Staged<'a>> {
    let folder = disk::resolve(output)?;
    fs::create_dir_all(folder.parent().unwrap_or(&folder)).in_file(output)?;
    let mut staged = Staged { _lock: lock(&folder)?, folder, report, others: None };
    let (folder, sibling) = (&staged.folder, beside(&staged.folder, "stage"));
    swap::clear(&sibling, folder)?;
    in_place::recover(folder)?;
    if !folder.exists() {
        report.write_to(&sibling)?;
        staged.others = Some(Vec::new());
        return Ok(staged);
    }

    let own = own_files(folder);
    refuse_clashes(folder, &own, report.sums.names())?;
    let mut others = disk::unlisted(folder, &own)?;
    // A file that the user edited counts as the user's, once the report no longer has a file of that name.
    let edited =
        |name: &&str| !report.sums.covers(name) && folder.join(name).is_file() && own.check(folder, name).is_err();
    others.extend(own.names().filter(edited).map(PathBuf::from));

    // A process may be working in a folder, so neither the user's folders nor our working one are moved.
    let holds_folders = others.iter().any(|name| folder.join(name).is_dir());
    let is_working_folder = env::current_dir().is_ok_and(|current| current.starts_with(folder));
    if holds_folders || is_working_folder || report.write_to(&sibling).is_err() {
        in_place::stage(folder, report)?;
    } else {
        staged.others = Some(others);
    }
    Ok(staged)
}

impl Staged<'_> {
    pub fn show(self) -> Result<()> {
        self.put_in_place()?;
        stopped::clear(&self.folder);
        Ok(())
    }

    fn put_in_place(&self) -> Result<()> {
        let Some(others) = &self.others else { return in_place::show(&self.folder) };
        match swap::show(&beside(&self.folder, "stage"), &self.folder, others) {
            // The exchange fails for a mount point, and on file systems that lack it.
            Err(_) if self.folder.is_dir() => {
                in_place::stage(&self.folder, self.report).and_then(|()| in_place::show(&self.folder))
            }
            outcome => outcome,
        }
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        // If these fail the next run tries again.
        let _ = swap::clear(&beside(&self.folder, "stage"), &self.folder);
        let _ = in_place::recover(&self.folder);
    }
}

pub(crate) fn holds_report(folder: &Path) -> bool {
    is_report(&own_files(folder))
}

/// The files of the report in `folder`: none, unless its list of checksums is a report's.
fn own_files(folder: &Path) -> Checksums {
    Checksums::read(folder).ok().filter(is_report).unwrap_or_default()
}

fn is_report(sums: &Checksums) -> bool {
    sums.covers(store::METRICS) && sums.covers(store::CHARTS)
}

fn refuse_clashes<'a>(folder: &Path, own: &Checksums, names: impl Iterator<Item = &'a str>) -> Result<()> {
    let names: Vec<&str> = names.chain([SUMS]).collect();
    let kind = |name: &str| fs::symlink_metadata(folder.join(name)).ok().map(|found| found.file_type());
    let is_own = |name: &str| is_report(own) && own.covers(name);
    let taken_file = names.iter().find(|name| kind(name).is_some_and(|kind| !kind.is_file() || !is_own(name)));
    let taken_folder =
        disk::folders_of(names.iter().copied()).into_iter().find(|name| kind(name).is_some_and(|kind| !kind.is_dir()));
    match taken_folder.or(taken_file.copied()) {
        None => Ok(()),
        Some(name) => Err(Error::in_file(
            &folder.join(name),
            "the report would overwrite this, and it does not seem to come from clfreport. Move it, or choose \
             another folder with --output.",
        )),
    }
}

/// The lock is beside the folder, which may be exchanged, unless only the folder itself can be written.
fn lock(folder: &Path) -> Result<Lock> {
    Lock::acquire(beside(folder, "lock"), || {})
        .or_else(
            |cause| if folder.is_dir() { Lock::acquire(folder.join(".clfreport-lock"), || {}) } else { Err(cause) },
        )
        .in_file(folder)
}

fn beside(folder: &Path, purpose: &str) -> PathBuf {
    folder.with_file_name(format!(".{}.clfreport-{purpose}", folder.file_name().unwrap_or_default().display()))
}
