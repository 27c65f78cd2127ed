//! The words in a path that say what a file is, and not which model wrote it.

use itertools::Itertools;
use regex::Regex;
use std::cmp::Ordering;
use std::ops::Range;
use std::sync::LazyLock;

const PREDICTIONS: [&str; 4] = ["prediction", "predictions", "pred", "preds"];
const GENERIC: [&str; 6] = ["output", "outputs", "result", "results", "score", "scores"];
const SPLITS: [&str; 9] = ["train", "val", "valid", "validation", "dev", "test", "eval", "holdout", "oof"];
const SEPARATORS: [char; 4] = ['_', '-', '.', ' '];
/// Marks where a placeholder matched. No file name can contain it.
pub(super) const CAPTURED: &str = "\0";

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// "test" for Spark's folder `split=test`, and any other word as it is.
fn without_split_key(word: &str) -> &str {
    word.split_once('=').filter(|(key, _)| key.eq_ignore_ascii_case("split")).map_or(word, |(_, value)| value)
}

pub(super) fn is_split(word: &str) -> bool {
    is_among(without_split_key(word), &SPLITS)
}

pub(super) fn says_predictions(name: &str) -> bool {
    name.split(SEPARATORS).any(|word| is_among(word, &PREDICTIONS))
}

/// Whether a file's name says that it records a training.
pub(super) fn says_log(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.split(SEPARATORS)
        .any(|word| is_among(word, &["log", "logs", "history", "metrics", "loss", "losses", "progress"]))
}

/// Where the number is in a path such as `forest/fold_3.csv`.
pub(super) fn fold_number(path: &str) -> Option<Range<usize>> {
    static FOLD: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?i-u)(?:^|[/_. -])fold[_ -]?([0-9]+)(?:$|[/_. -])").ok());
    Some(FOLD.as_ref()?.captures_iter(path).exactly_one().ok()?.get(1)?.range())
}

/// The last split word in a name, in lower case.
pub(super) fn split(name: &str) -> Option<String> {
    name.rsplit(SEPARATORS).find(|word| is_split(word)).map(|word| without_split_key(word).to_ascii_lowercase())
}

/// What is left of a file's or folder's name without generic words, split words and captures.
pub(super) fn own_part(name: &str) -> String {
    let holds_capture = name.contains(CAPTURED);
    let (mut kept, mut rest) = (String::new(), name);
    while !rest.is_empty() {
        let (separator, after) = rest.split_at(rest.find(|c| !SEPARATORS.contains(&c)).unwrap_or(rest.len()));
        let (word, after) = after.split_at(after.find(SEPARATORS).unwrap_or(after.len()));
        let word = word.replace(CAPTURED, "");
        let is_generic = is_among(&word, &PREDICTIONS) || is_among(&word, &GENERIC) || is_split(&word);
        if !(word.is_empty() || is_generic || holds_capture && is_among(&word, &["fold", "seed"])) {
            // A word that now comes first loses the separator that joined it to a dropped one.
            let follows_dropped = kept.is_empty() && rest.len() < name.len();
            kept.extend([if follows_dropped { "" } else { separator }, &word]);
        }
        rest = after;
    }
    kept
}

pub(super) fn natural_order(left: &str, right: &str) -> Ordering {
    natord::compare(left, right).then_with(|| left.cmp(right))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_are_dropped() {
        let names = ["rf_test_preds", "Test-Predictions.lr_0.1", "clf__C_10", "_contest_predictor", "oof_scores"];
        assert_eq!(names.map(own_part), ["rf", "lr_0.1", "clf__C_10", "_contest_predictor", ""]);
        assert_eq!(["rf_fold\0", "fold_\0", "fold_net"].map(own_part), ["rf", "", "fold_net"]);
    }
}
