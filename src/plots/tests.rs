use resvg::usvg::roxmltree::Document;
use resvg::usvg::{Group, Node};

use super::fixture::{names, results};
use super::*;
use crate::results::{ComparisonKind, Mass, ModelDetails};

fn binary(models: usize) -> Results {
    results(&names("model_", models), &["No".into(), "Yes".into()])
}

fn colour(results: &Results, dataset: &crate::results::Dataset, model: usize) -> Option<String> {
    Selection::new(results, dataset, &Chosen::default()).colour(model)
}

fn keys(plots: &[Plot]) -> Vec<&'static str> {
    let mut keys: Vec<_> = plots.iter().map(|plot| plot.kind.key()).collect();
    keys.dedup();
    keys
}

fn of_kind(results: &Results, kind: PlotKind) -> Plot {
    draw(results).into_iter().find(|plot| plot.kind == kind).unwrap()
}

fn texts(plot: &Plot) -> Vec<String> {
    let document = Document::parse(&plot.svg).unwrap();
    document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .filter_map(|node| node.text())
        .map(Into::into)
        .collect()
}

fn has_text(plot: &Plot, text: &str) -> bool {
    texts(plot).join(" ").contains(text)
}

/// Lays the chart out as a PNG would be: all text is inside the image, and no upright text covers another.
fn assert_legible(plot: &Plot) {
    fn collect(group: &Group, boxes: &mut Vec<(String, resvg::usvg::Rect, bool)>) {
        for node in group.children() {
            match node {
                Node::Group(group) => collect(group, boxes),
                Node::Text(text) => {
                    let upright = !text.abs_transform().has_skew();
                    let ink = text.flattened().bounding_box().unwrap().transform(text.abs_transform()).unwrap();
                    boxes.push((text.chunks()[0].text().into(), ink, upright));
                }
                _ => {}
            }
        }
    }
    let tree = raster::parse(&plot.svg, &Fonts::load(None).unwrap()).unwrap();
    let mut boxes = Vec::new();
    collect(tree.root(), &mut boxes);
    assert!(!boxes.is_empty(), "{} has no text", plot.stem);
    for (place, (text, ink, upright)) in boxes.iter().enumerate() {
        let inside = ink.left() >= 0.0
            && ink.top() >= 0.0
            && ink.right() <= tree.size().width()
            && ink.bottom() <= tree.size().height();
        assert!(inside, "{}: {text:?} runs off the paper", plot.stem);
        let covered = boxes[..place].iter().find(|other| *upright && other.2 && other.1.intersect(ink).is_some());
        assert!(covered.is_none(), "{}: {text:?} covers {covered:?}", plot.stem);
    }
}

#[test]
fn each_task_gets_its_charts() {
    let shared = ["metrics", "deltas", "roc", "precision_recall"];
    let plots = draw(&binary(4));
    assert_eq!(
        keys(&plots),
        [&shared[..], &["gain", "reliability", "slices", "folds", "confusion", "thresholds"]].concat()
    );
    plots.iter().for_each(assert_legible);
    assert!(plots.iter().map(|plot| plot.svg.len()).sum::<usize>() < 200_000);

    let plots = draw(&results(&names("model_", 2), &names("", 100)));
    assert_eq!(
        keys(&plots),
        [&shared[..], &["reliability", "classes", "slices", "folds", "confusion", "class_curves"]].concat()
    );
    plots.iter().for_each(assert_legible);
}

#[test]
fn labels_alone_give_no_curves_and_nothing_gives_no_charts() {
    let mut results = binary(1);
    results.datasets[0].models[0].details = ModelDetails::default();
    assert_eq!(keys(&draw(&results)), ["metrics", "slices", "folds", "confusion"]);
    results.datasets[0].models = vec![Default::default()];
    assert!(draw(&results).is_empty());
    results.datasets[0].models.clear();
    assert!(draw(&results).is_empty());
}

#[test]
fn a_matrix_shows_counts_and_row_shares() {
    let plot = of_kind(&binary(1), PlotKind::Confusion);
    assert!(has_text(&plot, "No 900 97.8% 20 2.2% Yes 21 2.3% 900 97.7%"), "{:?}", texts(&plot));
    assert_eq!(
        plot.alt,
        "Confusion matrix: model_0. Most common mistakes: \"Yes\" predicted as \"No\" (21), \"No\" predicted as \
         \"Yes\" (20)."
    );
    assert_eq!(plot.stem, "plots/data-confusion-model_0");
}

#[test]
fn legends_give_each_area_and_that_of_chance() {
    assert!(has_text(&of_kind(&binary(2), PlotKind::Roc), "model_0 0.890 model_1 0.740 Chance 0.500"));
    assert!(has_text(&of_kind(&binary(2), PlotKind::PrecisionRecall), "Chance 0.250"));
}

#[test]
fn of_500_models_the_best_ten_and_the_baseline_are_charted_in_colours_of_their_own() {
    let results = binary(500);
    let dataset = &results.datasets[0];
    assert_eq!(dataset.charted(), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 499]);
    let colours: std::collections::BTreeSet<_> =
        (0..500).filter_map(|model| colour(&results, dataset, model)).collect();
    assert_eq!(colours.len(), 11);
    let roc = of_kind(&results, PlotKind::Roc);
    assert!(has_text(&roc, "11 of 500 models"));
    let document = Document::parse(&roc.svg).unwrap();
    let baseline = document.descendants().find(|node| node.attribute("data-model") == Some("499")).unwrap();
    let stroke = baseline.descendants().find_map(|node| node.attribute("stroke"));
    assert_eq!(stroke, colour(&results, dataset, 499).as_deref());
    assert!(!roc.svg.contains(r#"data-model="0"><g stroke-dasharray"#), "the leader's curve is solid");
    draw(&results).iter().filter(|plot| plot.model.is_none()).for_each(assert_legible);
}

#[test]
fn a_name_keeps_its_colour_whatever_its_rank_and_rivals() {
    let mut results = binary(3);
    let mut other = results.datasets[0].clone();
    other.models.remove(0);
    other.models.reverse();
    results.datasets.push(other);
    assert_eq!(colour(&results, &results.datasets[0], 2), colour(&results, &results.datasets[1], 0));
}

#[test]
fn a_model_of_another_test_set_has_a_matrix_but_no_place_beside_the_others() {
    let mut results = binary(3);
    results.datasets[0].models[1].fingerprint = "other".into();
    assert!(!has_text(&of_kind(&results, PlotKind::Roc), "model_1"));
    let own: Vec<_> = draw(&results).into_iter().filter(|plot| plot.model == Some(1)).collect();
    assert_eq!(keys(&own), ["confusion"]);
    assert!(has_text(&own[0], "another test set"));
}

#[test]
fn the_forest_plot_prefers_the_earlier_run_to_the_baseline() {
    let mut results = binary(2);
    assert_eq!(of_kind(&results, PlotKind::Deltas).alt, "Change from model_1. F1: model_0 +0.220 better.");
    let comparisons = &mut results.datasets[0].models[0].measured.comparisons;
    let mut earlier = comparisons[0].clone();
    earlier.kind = ComparisonKind::Against;
    earlier.metrics["f1"] = crate::results::Difference { delta: -0.01, ..Default::default() };
    comparisons.push(earlier);
    assert_eq!(of_kind(&results, PlotKind::Deltas).alt, "Change from the earlier run. F1: model_0 −0.010 untested.");
    results.datasets[0].leaderboard_metrics.clear();
    assert!(has_text(&of_kind(&results, PlotKind::Deltas), "no intervals"));
}

#[test]
fn identical_curves_are_pointed_out() {
    let mut results = binary(3);
    let models = &mut results.datasets[0].models;
    models[2].details = models[0].details.clone();
    assert!(has_text(&of_kind(&results, PlotKind::Roc), "model_0 and model_2 have the same curve."));
}

#[test]
fn odd_names_stay_text_and_get_files_of_their_own() {
    let long = format!("очень_длинное_имя/{}/seed_1", "W".repeat(3000));
    let odd = ["</text><script>alert(1)</script>", "a\u{0}\u{1b}\u{ffff}\nb & \"c\"", "../Модель", "../модель", &long]
        .map(String::from);
    for classes in [&odd[3..], &odd[..]] {
        let mut results = results(&odd, classes);
        results.datasets[0].name = odd[0].clone();
        let plots = draw(&results);
        for plot in &plots {
            assert_legible(plot);
            assert!(!plot.svg.contains("<script") && !plot.alt.contains(char::is_control), "{}", plot.stem);
            assert!(!plot.stem["plots/".len()..].contains(['/', '.', '<']), "{}", plot.stem);
        }
        assert_eq!(plots.iter().map(|plot| &plot.stem).collect::<std::collections::BTreeSet<_>>().len(), plots.len());
        assert!(has_text(&of_kind(&results, PlotKind::Roc), &odd[0]));
    }
}

#[test]
fn undefined_and_extreme_numbers_are_drawn_without_nan() {
    for extreme in [0.0, 1e-300, 1e12, f64::MAX, f64::MIN] {
        let mut results = binary(2);
        let model = &mut results.datasets[0].models[0];
        model.measured.metrics["precision"].value = None;
        model.measured.metrics["log_loss"].value = Some(extreme);
        model.measured.comparisons[0].metrics["f1"].delta = extreme;
        model.confusion[0].count = Mass(extreme.abs());
        model.details.thresholds[0].threshold = extreme;
        model.details.score_bins.iter_mut().for_each(|bin| bin.positives = Mass(0.0));
        model.details.roc.truncate(1);
        for plot in draw(&results) {
            assert!(!plot.svg.contains("NaN") && !plot.svg.contains("inf"), "{} with {extreme}", plot.stem);
            assert_legible(&plot);
        }
    }
}

#[test]
fn a_png_is_twice_the_size_and_shows_the_model_s_colour() {
    let results = binary(1);
    let bytes = of_kind(&results, PlotKind::Roc).png(&Fonts::load(None).unwrap()).unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let picture = reader.next_frame(&mut pixels).unwrap();
    assert_eq!(picture.width, 960);
    let blue = pixels.chunks(picture.color_type.samples()).filter(|pixel| pixel[..3] == [0x00, 0x72, 0xb2]);
    assert!(blue.count() > 1000);
}

#[test]
fn an_extra_font_draws_what_the_built_in_one_lacks() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("extra.ttf");
    // Only the serif face has mathematical italic letters.
    std::fs::write(&path, dejavu::serif::regular()).unwrap();
    let plot = of_kind(&results(&["\u{1D434}".into()], &names("", 2)), PlotKind::Folds);
    assert!(plot.png(&Fonts::load(Some(&path)).unwrap()) != plot.png(&Fonts::load(None).unwrap()));

    std::fs::write(&path, "not a font").unwrap();
    assert!(Fonts::load(Some(&path)).err().unwrap().to_string().contains("extra.ttf: not a font"));
}
