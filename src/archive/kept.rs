//! A folder of kept predictions, each named by the SHA-256 of its uncompressed bytes.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::codec;
use crate::data::{Predictions, PredictionsRef};
use crate::digest::Hashing;
use crate::error::{InFile, Result, bail};
use crate::publish::is_digest;

const EXTENSION: &str = ".zst";
const BUFFER: usize = 1 << 17;

#[derive(Clone)]
pub(super) struct Kept {
    pub folder: PathBuf,
}

impl Kept {
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}{EXTENSION}"))
    }

    /// Files of any other name are not the tool's.
    pub fn names(&self) -> Result<Vec<String>> {
        let files = super::layout::file_names(&self.folder)?;
        Ok(files
            .iter()
            .filter_map(|file| file.strip_suffix(EXTENSION))
            .filter(|name| is_digest(name))
            .map(Into::into)
            .collect())
    }

    /// An error that names the file, unless the file exists and is intact.
    pub fn check(&self, name: &str) -> Result<()> {
        self.read(name, |_| Ok(()))
    }

    pub fn load(&self, name: &str) -> Result<Predictions> {
        self.read(name, |bytes| codec::decode(bytes))
    }

    /// The result of `parse` is returned only if the digest of the whole file equals its name.
    fn read<T>(&self, name: &str, parse: impl FnOnce(&mut dyn BufRead) -> io::Result<T>) -> Result<T> {
        let path = self.path(name);
        if !is_digest(name) || !path.is_file() {
            bail!("{}: this file is missing. Restore it from a backup.", path.display());
        }
        let decoder = File::open(&path).and_then(zstd::Decoder::new).in_file(&path)?;
        let mut bytes = BufReader::with_capacity(BUFFER, Hashing::new(decoder));
        let parsed = parse(&mut bytes);
        if io::copy(&mut bytes, &mut io::sink()).is_err() || bytes.into_inner().finish() != name {
            bail!("{}: this file was changed after clfreport wrote it. Restore it from a backup.", path.display());
        }
        parsed.in_file(&path)
    }

    /// An error unless the file of this name holds `data`. Comparing is quicker than hashing again.
    fn holds(&self, name: &str, data: &PredictionsRef) -> io::Result<()> {
        let mut stored = Matching(BufReader::with_capacity(BUFFER, zstd::Decoder::new(File::open(self.path(name))?)?));
        codec::encode(data, &mut stored)?;
        if stored.0.fill_buf()?.is_empty() { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
    }

    /// Writes and syncs `data` here, unless `already` has an intact copy. A damaged copy there is thus replaced.
    pub fn stage(&self, data: &PredictionsRef, already: &Self) -> Result<String> {
        let name = name_of(data).in_file(&self.folder)?;
        let path = self.path(&name);
        if already.holds(&name, data).is_err() {
            match File::create_new(&path) {
                // Another model of this build has the same rows.
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
                created => created.and_then(|file| compress(data, file)).in_file(&path)?,
            }
        }
        Ok(name)
    }

    /// Moves the `wanted` files that are in this folder to `folder`.
    pub fn move_to(&self, folder: &Path, wanted: &[String]) -> Result<()> {
        let target = Self { folder: folder.to_owned() };
        self.names()?
            .iter()
            .filter(|name| wanted.contains(name))
            .try_for_each(|name| fs::rename(self.path(name), target.path(name)).in_file(folder))
    }
}

/// A writer that accepts only the same bytes as its reader gives.
struct Matching<R>(R);

impl<R: BufRead> Write for Matching<R> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let stored = self.0.fill_buf()?;
        let length = stored.len().min(bytes.len());
        if stored[..length] != bytes[..length] {
            return Err(io::ErrorKind::InvalidData.into());
        }
        self.0.consume(length);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn compress(data: &PredictionsRef, file: File) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER, zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?);
    codec::encode(data, &mut out)?;
    crate::publish::disk::sync(&out.into_inner()?.finish()?)
}

fn name_of(data: &PredictionsRef) -> io::Result<String> {
    let mut hasher = Hashing::new(io::sink());
    codec::encode(data, &mut hasher)?;
    Ok(hasher.finish())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Numbers, ScoreLayout};

    #[test]
    fn a_flipped_bit_never_gives_other_numbers() {
        let root = tempfile::tempdir().unwrap();
        let kept = Kept { folder: root.path().into() };
        let data = codec::tests::with_every_column(ScoreLayout::Confidence(Numbers::Double(vec![0.1, 0.2, 0.3])));
        let name = kept.stage(&data.borrowed(), &kept).unwrap();
        assert_eq!(kept.load(&name).unwrap(), data);

        let whole = fs::read(kept.path(&name)).unwrap();
        for at in 0..whole.len() {
            let mut damaged = whole.clone();
            damaged[at] ^= 1 << (at % 8);
            fs::write(kept.path(&name), damaged).unwrap();
            assert!(kept.load(&name).ok().is_none_or(|loaded| loaded == data), "byte {at}");
            assert_eq!(kept.holds(&name, &data.borrowed()).is_ok(), kept.check(&name).is_ok(), "byte {at}");
        }
    }
}
