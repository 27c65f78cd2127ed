//! Does what a guide says. It needs no shell, so it knows only the few commands that the guides use.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::common::{Scratch, repository};

const LAST_STATUS: &str = "echo $?";

pub struct Reader {
    scratch: Scratch,
    folder: PathBuf,
    /// How many quoted outputs of the program were found.
    pub checked_outputs: usize,
}

impl Reader {
    pub fn new() -> Self {
        let scratch = Scratch::new();
        Self { folder: scratch.root().to_owned(), scratch, checked_outputs: 0 }
    }

    /// Runs a `console` block.
    pub fn type_in(&mut self, block: &str) {
        let block = format!("\n{block}");
        let mut steps = block.split("\n$ ").skip(1).map(|step| step.split_once('\n').unwrap_or((step, ""))).peekable();
        assert!(steps.peek().is_some(), "no command in:{block}");
        while let Some((command, quoted)) = steps.next() {
            let stated = steps.next_if(|(next, _)| *next == LAST_STATUS);
            let expected = stated.map_or(0, |(_, status)| status.trim().parse().unwrap());
            let (status, output) = self.run(command);
            assert_eq!(status, expected, "`{command}` printed:\n{output}");
            if quoted.trim().is_empty() {
                assert_eq!(output, "", "the guide shows no output for `{command}`");
            } else {
                assert!(is_excerpt(quoted, &output), "the guide quotes:\n{quoted}\n`{command}` printed:\n{output}");
                self.checked_outputs += usize::from(command.contains("clfreport "));
            }
        }
    }

    /// Writes a `yaml` block.
    pub fn save(&self, block: &str) {
        let first_line = block.lines().next().unwrap();
        if let Some(name) = first_line.strip_prefix("# Add to ") {
            let path = self.folder.join(name);
            fs::write(&path, fs::read_to_string(&path).unwrap() + block).unwrap();
        } else {
            let name = first_line.strip_prefix("# ").unwrap_or_else(|| panic!("no file is named in:\n{block}"));
            fs::write(self.folder.join(name), block).unwrap();
        }
    }

    pub fn find_in_report(&self, quoted: &str) {
        let read = |name| fs::read_to_string(self.folder.join("report").join(name)).unwrap();
        let report = read("summary.md") + &read("report.md");
        assert!(is_excerpt(quoted, &report), "the guide quotes:\n{quoted}\nThe report says:\n{report}");
    }

    /// Gives the exit status and all that was printed.
    fn run(&mut self, command: &str) -> (i32, String) {
        let words: Vec<&str> = command.split_whitespace().collect();
        let mut output = String::new();
        match words[..] {
            ["clfreport", ref arguments @ ..] => return self.run_program(arguments, None),
            [setting, "clfreport", ref arguments @ ..] if setting.contains('=') => {
                return self.run_program(arguments, setting.split_once('='));
            }
            ["cp", "-r", from, to] if from.starts_with("sample_runs/") => {
                copy_folder(&repository(from), &self.folder.join(to));
            }
            ["cp", from, to] => _ = fs::copy(self.folder.join(from), self.folder.join(to)).unwrap(),
            ["cd", folder] => self.folder = dunce::canonicalize(self.folder.join(folder)).unwrap(),
            ["mkdir", folder] => fs::create_dir(self.folder.join(folder)).unwrap(),
            ["head", "-n", count, file] => {
                let text = fs::read_to_string(self.folder.join(file)).unwrap();
                output = text.split_inclusive('\n').take(count.parse().unwrap()).collect();
            }
            _ => panic!("this test cannot run `{command}`"),
        }
        (0, output)
    }

    fn run_program(&self, arguments: &[&str], variable: Option<(&str, &str)>) -> (i32, String) {
        // One file takes both streams, so that their lines are in the order that a terminal shows.
        let screen = File::create(self.scratch.path("screen")).unwrap();
        let mut command = self.scratch.command(arguments);
        command.current_dir(&self.folder).envs(variable).stdout(screen.try_clone().unwrap()).stderr(screen);
        let status = command.status().unwrap().code().unwrap();
        // Windows prints paths with backslashes.
        (status, self.scratch.read("screen").replace('\\', "/"))
    }
}

fn copy_folder(from: &Path, to: &Path) {
    for entry in walkdir::WalkDir::new(from).into_iter().map(Result::unwrap) {
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(target).unwrap();
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

/// Whether the passages between the `...` of `quoted` are in `text`, in order. Spacing and line breaks may differ.
fn is_excerpt(quoted: &str, text: &str) -> bool {
    let (quoted, text): (Vec<&str>, Vec<&str>) =
        (quoted.split_whitespace().collect(), text.split_whitespace().collect());
    let mut rest = &text[..];
    for passage in quoted.split(|word| *word == "...").filter(|passage| !passage.is_empty()) {
        match rest.windows(passage.len()).position(|words| words == passage) {
            Some(start) => rest = &rest[start + passage.len()..],
            None => return false,
        }
    }
    true
}

#[test]
fn an_excerpt_may_skip_and_wrap_but_not_differ() {
    let text = "forest  0.812\nlinear  0.790\nknn  0.701\n";
    assert!(is_excerpt("forest\n0.812\n...\nknn 0.701", text));
    assert!(!is_excerpt("forest 0.81", text));
    assert!(!is_excerpt("forest 0.812\nknn 0.701", text));
    assert!(!is_excerpt("knn 0.701\n...\nforest 0.812", text));
}
