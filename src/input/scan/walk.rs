//! Lists the files of one entry: a folder, a file or a glob.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::glob::{Glob, root_and_glob};
use super::omissions::Omissions;
use super::{mlflow, own_files, parts, words};
use crate::config::{Entry, Pattern, Plan, has_wildcard};
use crate::error::Result;
use crate::input::formats::is_table;
use crate::paths;

const LOOP: &str = "a link to one of its own parent folders";
const ARCHIVE: &str = "an archive";

pub(super) struct FolderListing {
    /// The entry's folder: for a file the one that holds it, for a glob the part before the wildcards.
    pub root: PathBuf,
    pub files: Vec<Listed>,
    /// The folders that were entered, and the empty ones.
    pub folders: Vec<Listed>,
    /// The entry is one file.
    pub is_file: bool,
    /// The entry's last name is written out, as in `runs/*/predictions.csv`.
    pub ends_in_name: bool,
    exclude: Vec<Pattern>,
}

#[derive(Clone)]
pub(super) struct Listed {
    pub path: PathBuf,
    pub shown: String,
    /// Below the root, with forward slashes.
    pub relative: String,
    /// Where, in `relative`, the part below a folder that the entry's glob matched begins. None if it matched the file.
    pub below_match: Option<usize>,
}

pub(super) fn list(plan: &Plan, entry: &Entry, omissions: &mut Omissions) -> Result<FolderListing> {
    let (root, glob) = root_and_glob(&plan.base, &entry.path);
    let shown = paths::shown(&root, &plan.base);
    let exclude = entry.exclude.iter().map(|glob| Pattern::new(glob)).collect::<Result<_>>()?;
    let ends_in_name = !has_wildcard(parts::parent_and_name(&glob).1);
    let mut listing = FolderListing {
        root: root.clone(),
        files: Vec::new(),
        folders: Vec::new(),
        is_file: false,
        ends_in_name,
        exclude,
    };
    let typed = entry.path.to_string_lossy();
    let scheme = typed
        .split_once(":/")
        .map(|(scheme, _)| scheme)
        .filter(|it| it.len() > 1 && it.chars().all(|it| it.is_ascii_alphanumeric()));
    match root.metadata() {
        Err(_) if scheme.is_some() => omissions.refuse(
            format!("{} is a remote address, and only local files are read", crate::text::name(&typed)),
            "Download the files first, for example with `aws s3 sync` or `gsutil rsync`, and give that folder.",
        ),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => omissions.refuse(
            format!("the path {} does not exist, so it has no usable prediction file", crate::text::quoted(&shown)),
            "Check the path, and that the run finished.",
        ),
        Err(cause) => omissions
            .refuse(format!("{shown} has no usable prediction file: {cause}"), "Make it readable, or check the path."),
        Ok(found) if found.is_dir() => {
            let glob = if glob.is_empty() { None } else { Some(Glob::new(&glob)?) };
            Walk { plan, glob, of_reports: HashSet::new(), listing: &mut listing, omissions }.run();
        }
        Ok(found) if found.is_file() => {
            let relative = root.file_name().unwrap_or_default().to_string_lossy().into();
            (listing.root, listing.is_file) = (paths::folder_of(&root), true);
            listing.files.push(Listed { path: root, shown, relative, below_match: None });
        }
        Ok(_) => omissions
            .refuse(format!("{shown} is a pipe or a device, which can be read only once"), "Save it as a file."),
    }
    Ok(listing)
}

impl FolderListing {
    /// A glob of `exclude` may be written from the entry or from the config, or be a bare name.
    pub fn excludes(&self, relative: &str, shown: &str, is_folder: bool) -> bool {
        let forms = [relative, shown, parts::parent_and_name(relative).1];
        // `tmp/**` matches `tmp/`, so that such a folder is not even entered.
        let matches =
            |glob: &Pattern, form: &str| glob.is_match(form) || is_folder && glob.is_match(&format!("{form}/"));
        self.exclude.iter().any(|glob| forms.iter().any(|form| matches(glob, form)))
    }
}

struct Walk<'a> {
    plan: &'a Plan,
    glob: Option<Glob>,
    /// The files and folders of the reports found so far.
    of_reports: HashSet<PathBuf>,
    listing: &'a mut FolderListing,
    omissions: &'a mut Omissions,
}

impl Walk<'_> {
    fn run(mut self) {
        let root = self.listing.root.clone();
        let shown_root = paths::shown(&root, &self.plan.base);
        if own_files::is_archive(&root) {
            return self.omissions.skip(&shown_root, ARCHIVE);
        }
        // An entry may point at a table's data, or at one of its partitions.
        let whole = paths::absolute(&root);
        let is_within =
            |folder: &&Path| folder.file_name().is_some_and(|it| it == "data" || it.to_string_lossy().contains('='));
        let depth = whole.ancestors().take_while(is_within).count();
        if let Some(kind) = whole.ancestors().take(depth + 1).find_map(parts::versioned_table) {
            return self.refuse_table(&shown_root, kind);
        }
        self.skip_report(&root, &shown_root);
        let by_name = |left: &DirEntry, right: &DirEntry| {
            let (left, right) = (left.file_name(), right.file_name());
            words::natural_order(&left.to_string_lossy(), &right.to_string_lossy()).then_with(|| left.cmp(right))
        };
        let mut walk = WalkDir::new(&root).min_depth(1).follow_links(true).sort_by(by_name).into_iter();
        while let Some(step) = walk.next() {
            let path = step.as_ref().map_or_else(|error| error.path().unwrap_or(&root), DirEntry::path);
            let below = path.strip_prefix(&root).unwrap_or(path);
            let shown = paths::slashed(&paths::tidy(&Path::new(&shown_root).join(below)));
            let file = Listed { path: paths::tidy(path), shown, relative: paths::slashed(below), below_match: None };
            let is_folder = step.as_ref().map_or_else(|_| path.is_dir(), |found| found.file_type().is_dir());
            let file = if is_folder { file } else { behind_pointer(file) };
            let is_wanted = self.admits(&file, is_folder);
            match &step {
                Ok(found) if is_folder => {
                    if !is_wanted || !self.enters(&file, found.path_is_symlink()) {
                        walk.skip_current_dir();
                    }
                }
                _ if !is_wanted => {}
                Ok(_) if is_pointer_to_folder(&file.path) => self
                    .omissions
                    .refuse_part(format!("{}: it points to a folder that is not here", file.shown), "Run `dvc pull`."),
                Ok(found) if found.file_type().is_file() => self.listing.files.push(self.with_match(file)),
                Ok(_) => self.omissions.skip(&file.shown, "not a regular file"),
                Err(error) => self.unreadable(&file, error, is_folder),
            }
        }
    }

    fn admits(&mut self, file: &Listed, is_folder: bool) -> bool {
        let Listed { relative, shown, .. } = file;
        let name = parts::parent_and_name(relative).1;
        let matches = |glob: &Glob| glob.matched(relative).is_some() || is_folder && glob.may_match_below(relative);
        let is_noise = parts::is_bookkeeping(name)
            || own_files::is_working_file(name)
            || mlflow::is_bookkeeping(&file.path)
            || self.of_reports.contains(&file.path);
        if is_noise || !self.glob.as_ref().is_none_or(matches) {
            return false;
        }
        let reason = if name.starts_with('.') || name.starts_with("~$") {
            "hidden"
        } else if self.listing.excludes(relative, shown, is_folder) {
            "matches `exclude`"
        } else {
            return true;
        };
        self.skip(&file.path, shown, reason);
        false
    }

    fn enters(&mut self, folder: &Listed, is_link: bool) -> bool {
        // The walker detects link cycles within the entry, but not a link to a folder above it.
        let holds_root = |target: PathBuf| self.listing.root.canonicalize().is_ok_and(|root| root.starts_with(target));
        let reason = if is_link && folder.path.canonicalize().is_ok_and(holds_root) {
            LOOP
        } else if own_files::is_archive(&folder.path) {
            ARCHIVE
        } else if self.plan.against.as_ref().is_some_and(|against| is_same(against, &folder.path)) {
            "the runs that `against` names"
        } else if folder.path.ends_with(parts::UNFINISHED) {
            let fact = format!("{}: the job that writes here failed or is still running", folder.shown);
            self.omissions.refuse_part(fact, "Run the job again.");
            return false;
        } else if let Some(kind) = parts::versioned_table(&folder.path) {
            self.refuse_table(&folder.shown, kind);
            return false;
        } else if folder.path.read_dir().is_ok_and(|mut names| names.next().is_none()) {
            self.listing.folders.push(self.with_match(folder.clone()));
            // A run that failed may have left it, so the build mentions it.
            if !self.is_own(&folder.path) {
                self.omissions.skip(&folder.shown, "an empty folder");
            }
            return false;
        } else {
            self.listing.folders.push(self.with_match(folder.clone()));
            self.skip_report(&folder.path, &folder.shown);
            return true;
        };
        self.skip(&folder.path, &folder.shown, reason);
        false
    }

    fn refuse_table(&mut self, shown: &str, kind: &str) {
        self.omissions.refuse(
            format!(
                "{shown}: it is {kind} table, which is not read because its files may include rows of old versions"
            ),
            "Export the current version to plain Parquet, for example \
             spark.read.format(FORMAT).load(TABLE).write.parquet(FOLDER).",
        );
    }

    fn skip_report(&mut self, folder: &Path, shown: &str) {
        if let Some(contents) = own_files::report_contents(folder) {
            self.of_reports.extend(contents.iter().map(|path| paths::tidy(path)));
            self.skip(folder, shown, "a report. Any prediction files beside it are still read");
        }
    }

    /// This run's own output and archive are not listed, so that a second run gives the same report as the first.
    fn is_own(&self, path: &Path) -> bool {
        let archive = self.plan.archive.as_ref().map(|archive| &archive.path);
        archive.into_iter().chain([&self.plan.output]).any(|own| is_same(own, path))
    }

    fn skip(&mut self, path: &Path, shown: &str, reason: &str) {
        if !self.is_own(path) {
            self.omissions.skip_expected(shown, reason);
        }
    }

    fn with_match(&self, file: Listed) -> Listed {
        let below_match = match self.glob.as_ref().and_then(|glob| glob.matched(&file.relative)) {
            Some(end) => (end < file.relative.len()).then_some(end + 1),
            None => Some(0),
        };
        Listed { below_match, ..file }
    }

    /// A path that cannot be opened is refused if it may hold predictions, judging by its kind and name. Others are
    /// skipped.
    fn unreadable(&mut self, file: &Listed, error: &walkdir::Error, is_folder: bool) {
        let name = parts::parent_and_name(&file.relative).1;
        match error.io_error() {
            None => self.omissions.skip(&file.shown, LOOP),
            Some(cause) if is_folder || is_table(&file.path) || words::says_predictions(name) => {
                self.omissions.refuse_part(format!("{}: {cause}", file.shown), "Restore it, or make it readable.");
            }
            Some(cause) => self.omissions.skip(&file.shown, format!("cannot be opened: {cause}")),
        }
    }
}

/// The table that a DVC pointer stands for, if it is absent. It is then refused under its own name.
fn behind_pointer(file: Listed) -> Listed {
    let path = file.path.with_extension("");
    match (file.shown.strip_suffix(".dvc"), file.relative.strip_suffix(".dvc")) {
        (Some(shown), Some(relative)) if is_table(&path) && !path.exists() => {
            Listed { path, shown: shown.to_owned(), relative: relative.to_owned(), below_match: None }
        }
        _ => file,
    }
}

fn is_pointer_to_folder(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "dvc")
        && !path.with_extension("").exists()
        && path.metadata().is_ok_and(|found| found.is_file() && found.len() < 1 << 20)
        && std::fs::read_to_string(path).is_ok_and(|text| text.lines().any(|line| line.trim_end().ends_with(".dir")))
}

fn is_same(one: &Path, other: &Path) -> bool {
    paths::absolute(one) == paths::absolute(other)
}
