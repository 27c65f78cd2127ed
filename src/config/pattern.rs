//! Globs over paths with forward slashes, in which `{model}`, `{dataset}`, `{fold}` and `{seed}` capture a name.

use std::ops::Range;

use globset::GlobBuilder;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;

use crate::error::{Error, Result, bail};
use crate::text::name;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Capture {
    Model,
    Dataset,
    Fold,
    Seed,
}

const PLACEHOLDERS: [(&str, Capture); 4] = [
    ("{model}", Capture::Model),
    ("{dataset}", Capture::Dataset),
    ("{fold}", Capture::Fold),
    ("{seed}", Capture::Seed),
];
/// Plain letters, which pass through globset into its regular expression unchanged.
const MARK: &str = "clfreportcapture";

/// Where in a path each placeholder matched.
pub(crate) type Captured = Vec<(Capture, Range<usize>)>;

#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    regex: Regex,
    captures: Vec<Capture>,
}

pub(crate) fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

impl Pattern {
    pub fn new(typed: &str) -> Result<Self> {
        let invalid =
            |cause: &dyn ToString| Error::new(format!("`{}` is not a glob: {}", name(typed), cause.to_string()));
        let (mut glob, mut captures) = (typed.trim_start_matches("./").trim_end_matches('/').to_owned(), Vec::new());
        for (start, _) in typed.match_indices('{') {
            let Some(length) = typed[start..].find('}') else { continue };
            let braced = &typed[start..=start + length];
            match PLACEHOLDERS.iter().find(|(placeholder, _)| *placeholder == braced) {
                Some(&(_, capture)) => captures.push(capture),
                None if braced.contains(',') => continue,
                None => bail!(
                    "`{}` is not a known placeholder; use {{model}}, {{dataset}}, {{fold}} or {{seed}}, or `*` to \
                     match any name",
                    name(braced)
                ),
            }
            glob = glob.replacen(braced, MARK, 1);
        }
        let glob = GlobBuilder::new(&glob).literal_separator(true).empty_alternates(true).build();
        let mut expression = glob.map_err(|cause| invalid(cause.kind()))?.regex().to_owned();
        for capture in &captures {
            // Model names often contain the separator, so in `{dataset}_{model}` only `{model}` matches greedily.
            let group = if *capture == Capture::Model { "([^/]+)" } else { "([^/]+?)" };
            expression = expression.replacen(MARK, group, 1);
        }
        let bytes = syntax::Config::new().utf8(false).dot_matches_new_line(true);
        let regex = Regex::builder().syntax(bytes).build(&expression).map_err(|cause| invalid(&cause))?;
        Ok(Self { regex, captures })
    }

    pub fn captures(&self, capture: Capture) -> bool {
        self.captures.contains(&capture)
    }

    pub fn is_plain_glob(&self) -> bool {
        self.captures.is_empty()
    }

    pub fn is_match(&self, path: &str) -> bool {
        self.regex.is_match(path)
    }

    /// A placeholder that appears twice must match the same name both times.
    pub fn find(&self, path: &str) -> Option<Captured> {
        let mut groups = self.regex.create_captures();
        self.regex.captures(path, &mut groups);
        groups.get_match()?;
        let spans = groups.iter().skip(1).zip(&self.captures);
        let found: Captured = spans.filter_map(|(span, &capture)| Some((capture, span?.range()))).collect();
        let agrees = |(capture, span): &(Capture, Range<usize>)| {
            let own = path.get(span.clone());
            own.is_some() && found.iter().all(|other| other.0 != *capture || path.get(other.1.clone()) == own)
        };
        found.iter().all(agrees).then_some(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names<'a>(pattern: &str, path: &'a str) -> Option<Vec<&'a str>> {
        Some(Pattern::new(pattern).unwrap().find(path)?.into_iter().map(|(_, span)| &path[span]).collect())
    }

    #[test]
    fn the_model_takes_the_separators() {
        assert_eq!(names("{model}_{fold}.csv", "random_forest_3.csv").unwrap(), ["random_forest", "3"]);
        assert_eq!(names("{dataset}_{model}.{csv,tsv}", "ирис_random_forest.tsv").unwrap(), ["ирис", "random_forest"]);
    }

    #[test]
    fn a_capture_stays_within_one_name_and_agrees_with_itself() {
        assert_eq!(names("{model}.csv", "a/b.csv"), None);
        assert_eq!(names("**/{model}/{model}.csv", "x/a/a.csv").unwrap(), ["a", "a"]);
        assert_eq!(names("{model}/{model}.csv", "a/b.csv"), None);
    }
}
