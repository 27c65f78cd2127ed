//! Detects a file that should be a table but holds something else: a pointer to it, zeros, or a crash's traceback.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::file_names::{is_plain_text, is_table};

/// If the file is such a placeholder: the cause and the fix. `lists_labels` is true if a text file may hold
/// predictions.
pub(in crate::input) fn placeholder_cause(path: &Path, lists_labels: bool) -> Option<&'static str> {
    if !path.is_file() {
        let has_pointer = !path.exists() && Path::new(&format!("{}.dvc", path.display())).is_file();
        return has_pointer.then_some("only its DVC pointer is here. Run `dvc pull`");
    }
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(1 << 16).read_to_end(&mut start)).ok()?;
    let text = String::from_utf8_lossy(&start);
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_log = ["log", "err", "stderr", "stdout", "error", "errors", "traceback"]
        .iter()
        .any(|word| name.split(|c: char| !c.is_alphabetic()).any(|own| own == *word));
    let should_be_table = is_table(path) && (!is_plain_text(path) || lists_labels && !is_log);
    let starts_a_crash = |line: &str| {
        ["Traceback (most recent call last)", "Exception in thread \"", "Execution halted"]
            .iter()
            .any(|mark| line.starts_with(mark))
    };
    if text.starts_with("version https://git-lfs.") {
        Some("it is a Git LFS pointer, not the file itself. Run `git lfs pull`")
    } else if text.starts_with("/annex/objects/") {
        Some("it is a git-annex pointer, not the file itself. Run `git annex get`")
    } else if text.lines().take(3).any(|line| line == "outs:") && text.contains(" path: ") {
        Some("it is a DVC pointer, not the file itself. Run `dvc pull`")
    } else if !start.is_empty() && start.iter().take(512).all(|&byte| byte == 0) {
        Some("it holds only zero bytes, probably because of a crash or a full disk. Write it again")
    } else if should_be_table && text.lines().take(20).any(starts_a_crash) {
        Some("it holds a Python traceback, so the job that wrote it failed. Run that job again")
    } else {
        None
    }
}
