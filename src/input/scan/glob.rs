//! An entry that is a glob.

use std::path::{Path, PathBuf};

use crate::config::{Pattern, has_wildcard};
use crate::error::Result;
use crate::paths;

/// A name that exists is never taken for a pattern.
pub(super) fn root_and_glob(base: &Path, written: &Path) -> (PathBuf, String) {
    let (mut root, mut rest) = (base.to_owned(), written.components().peekable());
    while let Some(name) =
        rest.next_if(|name| !has_wildcard(&name.as_os_str().to_string_lossy()) || root.join(name).exists())
    {
        root.push(name);
    }
    (paths::tidy(&root), paths::slashed(&rest.collect::<PathBuf>()))
}

pub(super) struct Glob {
    whole: Pattern,
    /// One for each leading name, so that the walk stays out of folders that cannot match.
    leading: Vec<Pattern>,
}

impl Glob {
    pub fn new(glob: &str) -> Result<Self> {
        let leading = glob.split('/').take_while(|name| *name != "**").map_while(|name| Pattern::new(name).ok());
        Ok(Self { whole: Pattern::new(glob)?, leading: leading.collect() })
    }

    /// The length of the shortest start of `path` that matches.
    pub fn matched(&self, path: &str) -> Option<usize> {
        path.match_indices('/').map(|(end, _)| end).chain([path.len()]).find(|&end| self.whole.is_match(&path[..end]))
    }

    pub fn may_match_below(&self, folder: &str) -> bool {
        folder.split('/').zip(&self.leading).all(|(name, pattern)| pattern.is_match(name))
    }
}
