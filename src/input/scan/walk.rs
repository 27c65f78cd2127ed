//! Lists the files of one entry: a folder, a file or a glob.

use std::cmp::Ordering;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Omissions, parts, words};
use crate::config::{Entry, Pattern, Plan, has_wildcard};
use crate::error::Result;
use crate::input::is_table;
use crate::paths;

pub(super) struct Listing {
    /// The entry's folder: for a file the one that holds it, for a glob the part before the wildcards.
    pub root: PathBuf,
    pub files: Vec<Listed>,
    /// The entry is one file.
    pub is_file: bool,
    /// The entry's last name is written out, as in `runs/*/predictions.csv`.
    pub ends_in_name: bool,
    exclude: Vec<Pattern>,
}

pub(super) struct Listed {
    pub path: PathBuf,
    pub shown: String,
    /// Below the root, with forward slashes.
    pub relative: String,
    /// Where, in `relative`, the part below a folder that the entry's glob matched begins. None if it matched the file.
    pub below_match: Option<usize>,
}

pub(super) fn natural_order(left: &str, right: &str) -> Ordering {
    natord::compare(left, right).then_with(|| left.cmp(right))
}

pub(super) fn list(plan: &Plan, entry: &Entry, omissions: &mut Omissions) -> Result<Listing> {
    let (root, glob) = root_and_glob(&plan.base, &entry.path);
    let shown = paths::shown(&root, &plan.base);
    let exclude = entry.exclude.iter().map(|glob| Pattern::new(glob)).collect::<Result<_>>()?;
    let ends_in_name = !has_wildcard(parts::parent_and_name(&glob).1);
    let mut listing = Listing { root: root.clone(), files: Vec::new(), is_file: false, ends_in_name, exclude };
    match root.metadata() {
        Err(cause) => omissions
            .refused
            .push(format!("{shown} gave no model: {cause}. Check the path, and that the run finished.")),
        Ok(found) if found.is_dir() => {
            let glob = if glob.is_empty() { None } else { Some(Glob::new(&glob)?) };
            Walk { plan, glob, listing: &mut listing, omissions }.run();
        }
        Ok(found) if found.is_file() => {
            let relative = root.file_name().unwrap_or_default().to_string_lossy().into();
            (listing.root, listing.is_file) = (paths::folder_of(&root), true);
            listing.files.push(Listed { path: root, shown, relative, below_match: None });
        }
        Ok(_) => omissions
            .refused
            .push(format!("{shown} is a pipe or a device, which can be read only once. Save it as a file.")),
    }
    Ok(listing)
}

impl Listing {
    /// A glob of `exclude` may be written from the entry or from the config, or be a bare name.
    pub fn excludes(&self, relative: &str, shown: &str, is_folder: bool) -> bool {
        let forms = [relative, shown, parts::parent_and_name(relative).1];
        // `tmp/**` matches `tmp/`, so that such a folder is not even entered.
        let matches =
            |glob: &Pattern, form: &str| glob.is_match(form) || is_folder && glob.is_match(&format!("{form}/"));
        self.exclude.iter().any(|glob| forms.iter().any(|form| matches(glob, form)))
    }
}

/// A name that exists is never taken for a pattern.
fn root_and_glob(base: &Path, written: &Path) -> (PathBuf, String) {
    let (mut root, mut rest) = (base.to_owned(), written.components().peekable());
    while let Some(name) =
        rest.next_if(|name| !has_wildcard(&name.as_os_str().to_string_lossy()) || root.join(name).exists())
    {
        root.push(name);
    }
    (paths::tidy(&root), paths::slashed(&rest.collect::<PathBuf>()))
}

struct Glob {
    whole: Pattern,
    /// One for each leading name, so that the walk stays out of folders that cannot match.
    leading: Vec<Pattern>,
}

impl Glob {
    fn new(glob: &str) -> Result<Self> {
        let leading = glob.split('/').take_while(|name| *name != "**").map_while(|name| Pattern::new(name).ok());
        Ok(Self { whole: Pattern::new(glob)?, leading: leading.collect() })
    }

    /// The length of the shortest start of `path` that matches.
    fn matched(&self, path: &str) -> Option<usize> {
        path.match_indices('/').map(|(end, _)| end).chain([path.len()]).find(|&end| self.whole.is_match(&path[..end]))
    }

    fn may_match_below(&self, folder: &str) -> bool {
        folder.split('/').zip(&self.leading).all(|(name, pattern)| pattern.is_match(name))
    }
}

struct Walk<'a> {
    plan: &'a Plan,
    glob: Option<Glob>,
    listing: &'a mut Listing,
    omissions: &'a mut Omissions,
}

impl Walk<'_> {
    fn run(mut self) {
        let root = self.listing.root.clone();
        let (real_root, whole_root) = (root.canonicalize().unwrap_or_default(), paths::absolute(&root));
        let archive = self.plan.archive.as_ref().map(|archive| &archive.path);
        let own: Vec<PathBuf> =
            archive.into_iter().chain([&self.plan.output]).map(|path| paths::absolute(path)).collect();
        let against = self.plan.against.as_deref().map(paths::absolute);
        let shown_root = paths::shown(&root, &self.plan.base);
        if let Some(reason) = made_by_this_tool(&root) {
            return self.omissions.skip(&shown_root, reason);
        }
        let by_name = |left: &walkdir::DirEntry, right: &walkdir::DirEntry| {
            let (left, right) = (left.file_name(), right.file_name());
            natural_order(&left.to_string_lossy(), &right.to_string_lossy()).then_with(|| left.cmp(right))
        };
        let mut walk = WalkDir::new(&root).min_depth(1).follow_links(true).sort_by(by_name).into_iter();
        while let Some(step) = walk.next() {
            let path = step.as_ref().map_or_else(|error| error.path().unwrap_or(&root), walkdir::DirEntry::path);
            let below = path.strip_prefix(&root).unwrap_or(path);
            let (whole, relative) = (whole_root.join(below), paths::slashed(below));
            let shown = paths::slashed(&paths::tidy(&Path::new(&shown_root).join(below)));
            let file = Listed { path: paths::tidy(path), shown, relative, below_match: None };
            let is_folder = step.as_ref().map_or_else(|_| path.is_dir(), |found| found.file_type().is_dir());
            // This run's own output is not listed, so that a second run gives the same report as the first.
            let is_wanted = !own.iter().any(|own| is_or_stages(&whole, own)) && self.admits(&file, is_folder);
            match &step {
                Ok(found) if is_folder => {
                    let leads_back = found.path_is_symlink()
                        && path.canonicalize().is_ok_and(|target| real_root.starts_with(target));
                    if !is_wanted || !self.enters(&file, leads_back, against.as_ref() == Some(&whole)) {
                        walk.skip_current_dir();
                    }
                }
                _ if !is_wanted => {}
                Ok(found) if found.file_type().is_file() => self.keep(file),
                Ok(_) => self.omissions.skip(&file.shown, "not a regular file"),
                Err(error) => self.unreadable(&file, error, is_folder),
            }
        }
    }

    fn admits(&mut self, file: &Listed, is_folder: bool) -> bool {
        let Listed { relative, shown, .. } = file;
        let name = parts::parent_and_name(relative).1;
        let matches = |glob: &Glob| glob.matched(relative).is_some() || is_folder && glob.may_match_below(relative);
        if !self.glob.as_ref().is_none_or(matches) || parts::is_bookkeeping(name) {
            return false;
        }
        let reason = if name.starts_with('.') || name.starts_with("~$") {
            "hidden"
        } else if self.listing.excludes(relative, shown, is_folder) {
            "matches `exclude`"
        } else {
            return true;
        };
        self.omissions.skip(shown, reason);
        false
    }

    fn enters(&mut self, folder: &Listed, leads_back: bool, is_against: bool) -> bool {
        let reason = if leads_back {
            LOOP
        } else if let Some(reason) = made_by_this_tool(&folder.path) {
            reason
        } else if is_against {
            "the runs that `against` names"
        } else if folder.path.ends_with(parts::UNFINISHED) {
            let cause =
                "the job that writes here failed or is still running. Run it again, or list the folder in `exclude`.";
            self.omissions.refused.push(format!("{}: {cause}", folder.shown));
            return false;
        } else if folder.path.read_dir().is_ok_and(|mut names| names.next().is_none()) {
            "an empty folder"
        } else {
            return true;
        };
        self.omissions.skip(&folder.shown, reason);
        false
    }

    fn keep(&mut self, file: Listed) {
        let below_match = match self.glob.as_ref().and_then(|glob| glob.matched(&file.relative)) {
            Some(end) => (end < file.relative.len()).then_some(end + 1),
            None => Some(0),
        };
        self.listing.files.push(Listed { below_match, ..file });
    }

    /// What cannot be opened may hold a run, unless it is a link to nothing whose name does not say so.
    fn unreadable(&mut self, file: &Listed, error: &walkdir::Error, is_folder: bool) {
        let name = parts::parent_and_name(&file.relative).1;
        match error.io_error() {
            None => self.omissions.skip(&file.shown, LOOP),
            Some(cause) if is_folder || is_table(&file.path) || words::says_predictions(name) => {
                self.omissions
                    .refused
                    .push(format!("{}: {cause}. Make it readable, or list it in `exclude`.", file.shown));
            }
            Some(cause) => self.omissions.skip(&file.shown, format!("cannot be opened: {cause}")),
        }
    }
}

const LOOP: &str = "a link to a folder that holds it";

/// Whether `path` is `folder`, or a hidden neighbour in which that is staged or locked.
fn is_or_stages(path: &Path, folder: &Path) -> bool {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    path == folder || path.parent() == folder.parent() && name(path).starts_with(&format!(".{}", name(folder)))
}

fn made_by_this_tool(folder: &Path) -> Option<&'static str> {
    // Training runs write a metrics.json and checksums too.
    let starts_as_results = || {
        let mut start = Vec::new();
        let _ = File::open(folder.join("metrics.json")).and_then(|file| file.take(200).read_to_end(&mut start));
        String::from_utf8_lossy(&start).contains("\"tool_version\"")
    };
    if folder.join("metrics.json").is_file() && folder.join("SHA256SUMS").is_file() && starts_as_results() {
        Some("a report")
    } else if folder.join("archive.json").is_file() && folder.join("snapshots").is_dir() {
        Some("an archive")
    } else {
        None
    }
}
