//! `SHA256SUMS`: what a report folder holds, and the record of which files are the tool's.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Component, Path};

use rayon::prelude::*;

use crate::digest::digest_of;
use crate::error::{InFile, Result, bail};
use crate::text;

pub(crate) const SUMS: &str = "SHA256SUMS";
const RESTORE: &str = "Restore it from a backup. A report outside an archive can also be built again.";

/// Each file's digest, by its path in the folder.
#[derive(Debug, Default)]
pub(crate) struct Checksums(BTreeMap<String, String>);

impl Checksums {
    pub fn of(files: &[(String, Vec<u8>)]) -> Result<Self> {
        let sums: BTreeMap<_, _> = files.par_iter().map(|(name, bytes)| (name.clone(), text::sha256(bytes))).collect();
        if let Some(name) = sums.keys().find(|name| *name == SUMS || !stays_inside(name)) {
            bail!("a file of the report cannot be named {}. Rename the template that makes it.", text::name(name));
        }
        if sums.len() < files.len() {
            let repeated = files.iter().enumerate().filter(|(at, file)| files[..*at].iter().any(|it| it.0 == file.0));
            let names = text::list(repeated.map(|(_, (name, _))| name), 3);
            bail!("the report would have two files named {names}. Rename the template that makes one.");
        }
        Ok(Self(sums))
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(SUMS);
        let mut sums = BTreeMap::new();
        for (index, line) in fs::read_to_string(&path).in_file(&path)?.lines().enumerate() {
            match line.split_once("  ").filter(|(digest, name)| is_digest(digest) && stays_inside(name)) {
                Some((digest, name)) => sums.insert(name.to_owned(), digest.to_owned()),
                None => bail!("{}: line {} is not the checksum of a file in this folder", path.display(), index + 1),
            };
        }
        Ok(Self(sums))
    }

    /// These, with `more` added.
    pub fn and(&self, more: Self) -> Self {
        Self(self.0.clone().into_iter().chain(more.0).collect())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().map(|(name, digest)| format!("{digest}  {name}\n")).collect::<String>().into_bytes()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn digest(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Whether this file is the list itself or on it.
    pub fn covers(&self, name: &str) -> bool {
        name == SUMS || self.0.contains_key(name)
    }

    /// An error that names the file, unless it is as it was written.
    pub fn check(&self, folder: &Path, name: &str) -> Result<()> {
        let path = folder.join(name);
        match File::open(&path).and_then(digest_of) {
            Ok(digest) => self.check_digest(folder, name, &digest),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                bail!("{}: this file is missing. {RESTORE}", path.display())
            }
            Err(cause) => Err(cause).in_file(&path),
        }
    }

    pub fn check_digest(&self, folder: &Path, name: &str, digest: &str) -> Result<()> {
        match self.digest(name) {
            Some(listed) if listed == digest => Ok(()),
            Some(_) => {
                bail!("{}: this file was changed after clfreport wrote it. {RESTORE}", folder.join(name).display())
            }
            None => bail!("{}: not listed in {SUMS}", folder.join(name).display()),
        }
    }
}

pub(crate) fn is_digest(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// `sha256sum` would need a backslash or a line break to be escaped, so neither is allowed.
fn stays_inside(name: &str) -> bool {
    !name.is_empty()
        && !name.contains(|c: char| c == '\\' || c.is_control())
        && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}
