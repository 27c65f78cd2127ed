//! The built-in templates, and a user's folder that overrides them.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tera::{Context, Kwargs, State, Tera, TeraResult};
use walkdir::WalkDir;

use super::markdown;
use crate::error::{Error, InFile, Result, bail};
use crate::number::Decimals;
use crate::text::one_line;

/// A built-in template can always be reached under this prefix, so that its override can extend it.
const PREFIX: &str = "builtin/";

macro_rules! embed {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("../../templates/", $name)))),*] };
}

const BUILT_IN: &[(&str, &str)] = &embed![
    "base.html",
    "brief.html",
    "charts.js",
    "components.html",
    "components.md",
    "index.html",
    "report.md",
    "rows.css",
    "rows.html",
    "rows.js",
    "rows.md",
    "script.js",
    "style.css",
    "summary.md",
    "trend.html",
];

/// The report folder's other files in lower case, and the archive's page, which takes no override.
const RESERVED: [&str; 7] =
    ["trend.html", "metrics.json", "metrics.csv", "junit.xml", "sha256sums", "plots", "details"];

pub(crate) struct Templates {
    /// Tera takes one escape function, so Markdown has its own copy.
    html: Tera,
    markdown: Tera,
    folder: PathBuf,
    /// The user's templates: name, then text.
    own: Vec<(String, String)>,
}

impl Templates {
    pub fn load(folder: Option<&Path>) -> Result<Self> {
        let own = folder.map(read_folder).transpose()?.unwrap_or_default();
        let folder = folder.map(Path::to_path_buf).unwrap_or_default();
        let mut html = Tera::new();
        html.register_filter("number", number);
        html.register_filter("breakable", breakable);
        let built_in = BUILT_IN.iter().map(|(name, text)| (format!("{PREFIX}{name}"), *text));
        let all = built_in.chain(own.iter().map(|(name, text)| (name.clone(), text.as_str())));
        html.set_fallback_prefixes([PREFIX])
            .and_then(|()| html.add_raw_templates(all))
            .map_err(|error| explain(&error, &folder))?;

        let mut markdown = html.clone();
        markdown.autoescape_on([".md"]);
        markdown.set_escape_fn(|text, out| out.write_all(markdown::escape(text).as_bytes()));
        html.autoescape_on([".html", ".htm", ".xml", ".svg"]);
        html.set_escape_fn(escape_html);
        Ok(Self { html, markdown, folder, own })
    }

    pub fn render(&self, name: &str, context: &Context) -> Result<String> {
        let tera = if name.ends_with(".md") { &self.markdown } else { &self.html };
        tera.render(name, context).map_err(|error| explain(&error, &self.folder))
    }

    /// The user's templates that become files of their own. A name that starts with `_` is only for including.
    pub(super) fn additions(&self) -> impl Iterator<Item = &str> {
        let names = self.own.iter().map(|(name, _)| name.as_str());
        names.filter(|name| {
            !BUILT_IN.iter().any(|(built_in, _)| built_in == name) && !name.split('/').any(|part| part.starts_with('_'))
        })
    }

    /// Lets a caller skip a costly variable that no built-in template reads.
    pub(super) fn may_use(&self, variable: &str) -> bool {
        self.own.iter().any(|(_, text)| text.contains(variable))
    }
}

/// Each field of the view becomes a variable.
pub(crate) fn context(view: &impl Serialize) -> Result<Context> {
    Context::from_serialize(view).map_err(|error| Error::new(error.to_string()))
}

fn read_folder(folder: &Path) -> Result<Vec<(String, String)>> {
    if !folder.is_dir() {
        bail!(
            "`report.templates` is \"{}\", but no folder has that path. Set it to the folder of your templates",
            folder.display()
        );
    }
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    let mut templates = Vec::new();
    for entry in walk.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        let entry = entry.in_file(folder)?;
        if !entry.file_type().is_file() {
            continue;
        }
        let path = entry.path();
        let parts: Vec<_> =
            path.strip_prefix(folder).in_file(path)?.iter().map(|part| part.to_string_lossy()).collect();
        let name = parts.join("/");
        let first = parts[0].to_lowercase();
        let shadows_built_in = BUILT_IN.iter().any(|(built_in, _)| *built_in == first && *built_in != name);
        if RESERVED.contains(&first.as_str()) || name.starts_with(PREFIX) || shadows_built_in {
            bail!(
                "{}: this template cannot be used, because the report needs the name \"{first}\" for a file or \
                 folder of its own. Rename \"{first}\" in the templates folder",
                path.display()
            );
        }
        let text = std::fs::read_to_string(path)
            .map_err(|cause| Error::in_file(path, format!("{cause}. The templates folder may hold only UTF-8 text")))?;
        templates.push((name, text.trim_start_matches('\u{FEFF}').to_owned()));
    }
    Ok(templates)
}

/// Tera points at `name:line:column`; the folder makes that a path which an editor can open.
fn explain(error: &tera::Error, folder: &Path) -> Error {
    let place = format!("--> {}", folder.join("").display());
    let report =
        error.to_string().replace("--> ", &place).replace(&format!("{place}{PREFIX}"), &format!("--> {PREFIX}"));
    Error::new(format!(
        "a template in the folder \"{}\" cannot be used: {}",
        folder.display(),
        report.trim_start_matches("error: ")
    ))
}

fn escape_html(text: &str, out: &mut dyn Write) -> std::io::Result<()> {
    tera::escape_html(&one_line(text), out)
}

/// A name as HTML in which a long word may be broken between its parts, as in Random·Forest and learning_·rate.
fn breakable(text: &str, _: Kwargs, _: &State) -> TeraResult<String> {
    const LONG_WORD: usize = 12;
    let letters: Vec<char> = text.chars().collect();
    let is_long = text.split(' ').any(|word| word.len() > LONG_WORD);
    let may_break =
        |before: char, after: char| matches!(before, '_' | '/') || before.is_lowercase() && after.is_uppercase();
    let mut parts = Vec::new();
    let words = letters
        .chunk_by(|&before, &after| !may_break(before, after))
        .flat_map(|part| part.split_inclusive(|&letter| letter == ' '));
    for part in words.flat_map(|word| word.chunks(2 * LONG_WORD)) {
        let mut html = Vec::new();
        escape_html(&String::from_iter(part), &mut html).map_err(tera::Error::message)?;
        parts.push(String::from_utf8_lossy(&html).into_owned());
    }
    Ok(if is_long { format!("<span>{}</span>", parts.join("<wbr>").replace(" <wbr>", " ")) } else { parts.concat() })
}

/// Pads to `decimals`, which Tera's `round` does not, and shows an undefined value as a dash.
fn number(value: &tera::Value, arguments: Kwargs, _: &State) -> TeraResult<String> {
    let decimals = Decimals(arguments.get::<usize>("decimals")?.unwrap_or(3).min(7));
    match value.as_number() {
        Some(number) => Ok(decimals.as_asked(number.as_float())),
        None if value.is_none() || value.is_undefined() => Ok(decimals.optional(None)),
        None => Err(tera::Error::message(format!("`number` needs a number, not {}", value.name()))),
    }
}
