//! What the report's files say, checked through the command line.

#[path = "../common/mod.rs"]
mod common;

mod conclusions;
mod detail;
mod first_screen;
mod markdown;
mod privacy;
mod snapshots;
mod summary;
mod templates;
mod text_stays_text;

use common::Scratch;

/// PNGs take most of a small build's time.
const NO_PNG: &str = "report: {images: [svg]}\n";

/// 200 rows, every fourth positive, of which `is_wrong` picks the mistakes.
fn predictions(is_wrong: impl Fn(u32) -> bool) -> String {
    let row = |id: u32| {
        format!("{id},{},{}\n", u8::from(id.is_multiple_of(4)), u8::from((id.is_multiple_of(4)) != is_wrong(id)))
    };
    format!("id,y_true,y_pred\n{}", (0..200).map(row).collect::<String>())
}

/// A project whose models are each wrong on the ids below their number.
fn project(models: &[(&str, u32)], config: &str) -> Scratch {
    let scratch = Scratch::new();
    for (name, mistakes) in models {
        scratch.write(format!("runs/{name}.csv"), predictions(|id| id < *mistakes));
    }
    scratch.write("clfreport.yaml", format!("experiments: [runs]\n{config}"));
    scratch
}
