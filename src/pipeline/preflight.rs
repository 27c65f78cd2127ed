//! Before the slow work starts, refuses anything that would fail after it or would damage a folder.

use std::path::Path;

use super::clock;
use crate::archive::{self, Archive};
use crate::config::{Format, Plan, ReportOptions, has_wildcard};
use crate::error::{Result, bail};
use crate::plots::Fonts;
use crate::publish::{self, disk};
use crate::report::templates::Templates;

/// Returns whether `against` is the archive that this build adds to.
pub(super) fn check(plan: &Plan, accept: bool) -> Result<bool> {
    clock::now()?;
    let archive = plan.archive.as_ref().map(|archive| archive.path.as_path());
    if accept && archive.is_none() {
        bail!(
            "--accept marks this build as the one that later builds are compared with, so it needs an archive. Add \
             --archive DIR, or set `archive` in the config"
        );
    }
    archive.map(|archive| keep_apart_from_runs(archive, plan)).transpose()?;
    check_output(&plan.output, archive, &plan.report)?;
    plan.report.templates.as_deref().map(|folder| Templates::load(Some(folder))).transpose()?;
    plan.report.font.as_deref().map(|font| Fonts::load(Some(font))).transpose()?;

    let Some(against) = plan.against.as_ref().filter(|_| plan.against_commit().is_none()) else { return Ok(false) };
    let place = disk::resolve(against)?;
    if !plan.gates.is_empty() && place == disk::resolve(&plan.output)? {
        bail!(
            "`against` and the output folder are both \"{}\". Each build would overwrite the earlier run, so a \
             failed build would become what the next one is compared with. Use an archive, which keeps the last \
             good build: --archive DIR --against DIR.",
            against.display()
        );
    }
    if against.is_file() && against.extension().is_some_and(|extension| extension == "html") {
        bail!("{}: this is a page of a report. Give `against` the folder that contains it.", against.display());
    }
    let is_own = archive.map(disk::resolve).transpose()? == Some(place);
    if !is_own && !against.exists() {
        bail!(
            "`against` is \"{}\", but that path does not exist, so there is nothing to compare with. `against` \
             takes a folder of runs, a report, a snapshot, an archive, or a commit such as git:main. To start \
             an archive here, give the same path to --archive.",
            against.display()
        );
    }
    Ok(is_own)
}

pub(super) fn check_output(output: &Path, archive: Option<&Path>, options: &ReportOptions) -> Result<()> {
    archive::check_output(output, archive)?;
    // The names that a user's own files are most likely to have.
    let pages = [(Format::Html, "index.html"), (Format::Markdown, "report.md"), (Format::Csv, "metrics.csv")];
    let pages = pages.into_iter().filter(|(format, _)| options.formats.contains(format)).map(|(_, name)| name);
    publish::check(output, &pages.chain(["summary.md"]).collect::<Vec<_>>())
}

/// The scanner skips an archive, so models in its folder would silently be missing from every later build.
fn keep_apart_from_runs(archive: &Path, plan: &Plan) -> Result<()> {
    let place = disk::resolve(archive)?;
    let is_visible = |entry: std::fs::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    // In this order, since another build may be starting the archive: its marker is its first visible file.
    let holds_other_files = place.read_dir().is_ok_and(|it| it.flatten().any(is_visible)) && !Archive::is_at(&place);
    for entry in &plan.entries {
        let plain = entry.path.ancestors().find(|path| !has_wildcard(&path.to_string_lossy())).unwrap_or("".as_ref());
        let runs = disk::resolve(&plan.base.join(plain))?;
        if runs == place && plain == entry.path || place.starts_with(&runs) && holds_other_files {
            bail!(
                "{}: predictions are read from here, so it cannot be the archive too. Give the archive a folder of its \
                 own, for example --archive archive.",
                archive.display()
            );
        }
    }
    Ok(())
}
