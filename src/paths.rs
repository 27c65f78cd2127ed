//! Paths as they are compared and shown. Nothing here follows a link.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Without `.` parts or a final slash.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let tidied: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    if tidied.as_os_str().is_empty() { ".".into() } else { tidied }
}

pub(crate) fn folder_of(file: &Path) -> PathBuf {
    tidy(file.parent().unwrap_or(file))
}

/// From the root, without `..` parts.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(tidy(path)).unwrap_or_else(|_| path.into()).components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
        }
    }
    resolved
}

/// For reports and messages: relative to `base`, with forward slashes.
/// A path that shares no folder with `base` stays absolute, since a relative one would change with the working folder.
pub(crate) fn shown(path: &Path, base: &Path) -> String {
    let (whole, base) = (absolute(path), absolute(base));
    let shared = whole.components().zip(base.components()).take_while(|(own, other)| own == other).count();
    let climb = base.components().count() - shared;
    if path.is_absolute() && climb > 0 && shared <= 1 {
        return slashed(&whole);
    }
    slashed(&tidy(
        &std::iter::repeat_n(Component::ParentDir, climb).chain(whole.components().skip(shared)).collect::<PathBuf>(),
    ))
}

pub(crate) fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// For text that is published: each absolute path keeps only its end, since its start may name a user or a machine.
/// A word counts as a path if it starts in a folder that exists, so a class called `/m/09x0r` stays.
pub(crate) fn without_absolute_paths(text: &str) -> String {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(^|[\s("'`])((?:[A-Za-z]:)?[/\\][^\s/\\`]+)((?:[/\\][^\s/\\`]+)+)"#).expect("it is valid")
    });
    let shortened = PATH.replace_all(text, |found: &Captures| {
        if !Path::new(&found[2]).is_dir() {
            return found[0].to_owned();
        }
        let parts: Vec<&str> = found[3].split(['/', '\\']).skip(1).collect();
        let kept = parts.len().saturating_sub(2).clamp(1, 2);
        format!("{}…/{}", &found[1], parts[parts.len() - kept..].join("/"))
    });
    shortened.into_owned()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn published_text_keeps_only_the_end_of_an_absolute_path() {
        let text = "/usr/someone/project/runs/a.csv: not in `/usr/someone/old`, nor https://x.org/usr/a, nor /m/09x0r";
        assert_eq!(without_absolute_paths(text), "…/runs/a.csv: not in `…/old`, nor https://x.org/usr/a, nor /m/09x0r");
    }

    #[test]
    fn paths_are_shown_from_the_base() {
        let from = |path: &str, base: &str| shown(Path::new(path), Path::new(base));
        assert_eq!(from("configs/../runs/./a.csv", "configs"), "../runs/a.csv");
        assert_eq!(from("/data/project/runs/", "/data/project"), "runs");
        assert_eq!(from("/data/project", "/data/project"), ".");
        assert_eq!(from("/mnt/runs", "/data/project"), "/mnt/runs");
    }
}
