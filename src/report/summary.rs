//! `summary.md`: what a reviewer needs, within the size of a comment.

use serde::Serialize;
use tera::Context;

use super::files::image_path;
use super::markdown;
use super::templates::Templates;
use super::view::{self, Block, Checks, DatasetContext, Figure, Table};
use crate::config::{Image, ReportOptions};
use crate::error::Result;
use crate::plots::{Plot, PlotKind};
use crate::results::Results;
use crate::text::{name, shorten};

/// GitHub's limit, minus room for the marker that `comment` adds. The length is counted in bytes, which is never less
/// than a count of characters.
const LIMIT: usize = 65_536 - 200;

const WEAK_SPOTS: usize = 3;

/// How much of each part a summary holds.
#[derive(Clone, Copy)]
struct Allowance {
    plots: bool,
    matrices: usize,
    examples: bool,
    findings: usize,
    models: usize,
    failed_gates: usize,
    datasets: usize,
}

/// What the summary says was left out, and how.
type ShorteningStep = (&'static str, fn(&mut Allowance));

/// The least important part is removed first.
const STEPS: [ShorteningStep; 9] = [
    ("plots", |allowance| allowance.plots = false),
    ("confusion matrices", |allowance| allowance.matrices = 0),
    ("some findings", |allowance| allowance.findings = 5),
    ("some models", |allowance| allowance.models = 5),
    ("some datasets", |allowance| allowance.datasets = 10),
    ("some datasets", |allowance| allowance.datasets = 1),
    ("examples", |allowance| allowance.examples = false),
    ("some failed gates", |allowance| allowance.failed_gates = 20),
    ("some failed gates", |allowance| allowance.failed_gates = 3),
];

#[derive(Serialize)]
struct CommentView {
    checks: Checks,
    overview: Option<Table>,
    datasets: Vec<CommentDataset>,
    weak_spots: Vec<SpotSummary>,
    other_splits: Option<String>,
}

#[derive(Serialize)]
struct SpotSummary {
    is_loss: bool,
    sentence: String,
    examples: Option<Box<Table>>,
}

#[derive(Serialize)]
struct CommentDataset {
    name: String,
    facts: String,
    conclusion: String,
    table: Table,
    highlights: Vec<String>,
    majority: Option<String>,
    matrices: Vec<Block>,
    figures: Vec<Figure>,
}

pub(super) fn render(
    results: &Results,
    plots: &[Plot],
    options: &ReportOptions,
    templates: &Templates,
    mut context: Context,
) -> Result<String> {
    let all = DatasetContext::all(results, plots);
    let (scopes, others) = all.split_at(all.partition_point(|scope| scope.counts_in_conclusion));
    let mut allowance = Allowance {
        plots: true,
        matrices: 6,
        examples: true,
        findings: 20,
        models: 25,
        failed_gates: 100,
        datasets: usize::MAX,
    };
    let mut write = |allowance: Allowance, left_out: &[&str]| {
        let datasets = scopes.iter().take(allowance.datasets).map(|scope| dataset(scope, allowance, options)).collect();
        let checks = Checks::new(results, allowance.failed_gates, allowance.findings);
        let overview = view::overview(scopes, allowance.models, allowance.datasets.min(10));
        let weak_spots = weak_spots(&all, allowance);
        let other_splits = view::where_other_splits_are(others);
        context.insert("summary", &CommentView { checks, overview, datasets, weak_spots, other_splits });
        context.insert("left_out", &left_out.join(", "));
        templates.render("summary.md", &context)
    };
    let mut left_out = Vec::new();
    let mut text = write(allowance, &left_out)?;
    for (part, shrink) in STEPS {
        if text.len() <= LIMIT {
            break;
        }
        shrink(&mut allowance);
        // A step that removes nothing is not worth a mention.
        if write(allowance, &left_out)? != text && !left_out.contains(&part) {
            left_out.push(part);
        }
        text = write(allowance, &left_out)?;
    }
    Ok(cut(crate::paths::without_absolute_paths(&text)))
}

/// What a comment says when the last build wrote no report.
pub(crate) fn summary_of_stop(title: &str, commit: Option<&str>, error: Option<&str>) -> String {
    let commit = commit.map(|commit| format!(", of commit {},", name(commit))).unwrap_or_default();
    let what = match error {
        Some(error) => format!("stopped with an error, so no gate was checked: {}", shorten(error, 1500)),
        None => "did not finish, so no gate was checked.".into(),
    };
    let [title, sentence] = [name(title), format!("The last build{commit} {what}")].map(|text| markdown::escape(&text));
    format!("## ❌ The build wrote no report · {title}\n\n{sentence}\n")
}

/// Where something broke, a model's older weaknesses would only distract from it.
fn weak_spots(scopes: &[DatasetContext], allowance: Allowance) -> Vec<SpotSummary> {
    let all = DatasetContext::weak_spots(scopes);
    let alike = all.iter().take(WEAK_SPOTS).filter(|reported| reported.is_loss() == all[0].is_loss());
    let summary = alike.map(|reported| SpotSummary {
        is_loss: reported.is_loss(),
        sentence: format!("{} {}", reported.sentence(), reported.further()),
        examples: reported.examples().brief.filter(|_| allowance.examples),
    });
    summary.collect()
}

fn dataset(scope: &DatasetContext, allowance: Allowance, options: &ReportOptions) -> CommentDataset {
    let models = scope.worse_then_best(allowance.models);
    let matrices = models.iter().take(allowance.matrices).filter_map(|&index| view::confusion_table(scope, index));
    CommentDataset {
        name: scope.name.clone(),
        facts: view::facts(scope).join(", "),
        conclusion: view::Conclusion::new(scope).sentence,
        table: view::compact_leaderboard(scope, &models),
        highlights: view::highlights(scope),
        majority: view::majority(scope),
        matrices: matrices.map(Block::Table).collect(),
        figures: if allowance.plots { figures(scope, options) } else { Vec::new() },
    }
}

fn figures(scope: &DatasetContext, options: &ReportOptions) -> Vec<Figure> {
    let image = [Image::Png, Image::Svg].into_iter().find(|&image| options.writes(image, scope.results.datasets.len()));
    let (Some(base), Some(image)) = (&options.image_base_url, image) else { return Vec::new() };
    let base = percent_encoding::utf8_percent_encode(base.trim().trim_end_matches('/'), LINK_BREAKERS);
    let kinds = [PlotKind::Metrics, PlotKind::Deltas, PlotKind::Roc, PlotKind::PrecisionRecall];
    let plots = scope.plots.iter().filter(|plot| kinds.contains(&plot.kind));
    plots.map(|plot| Figure::linked(plot, Some(format!("{base}/{}", image_path(plot, image))))).collect()
}

const LINK_BREAKERS: &percent_encoding::AsciiSet =
    &percent_encoding::CONTROLS.add(b' ').add(b'(').add(b')').add(b'<').add(b'>').add(b'"').add(b'\\').add(b'`');

/// The last resort, for a user's own template. Whole lines are removed, so that no code span is left open.
fn cut(mut text: String) -> String {
    const NOTICE: &str = "\n\n_Cut here to fit a comment. The report has the rest._\n";
    if text.len() > LIMIT {
        let room = &text.as_bytes()[..LIMIT - NOTICE.len()];
        text.truncate(room.iter().rposition(|&byte| byte == b'\n').unwrap_or(0));
        text.push_str(NOTICE);
    }
    text
}
