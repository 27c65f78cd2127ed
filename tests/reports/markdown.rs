//! Reads Markdown as a forge would, to see what a name could do there.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const OWN_TAGS: [&str; 7] =
    ["<sub>", "</sub>", "<sup>", "</sup>", "<br>", "<details><summary>Confusion matrices</summary>", "</details>"];

/// Outside code, there is no mention, reference, foreign tag or foreign link; no line is a command; no row is ragged.
#[track_caller]
pub fn assert_inert(markdown: &str) {
    let mut in_code = false;
    for event in
        Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_MATH | Options::ENABLE_STRIKETHROUGH)
    {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(text) if !in_code => {
                assert!(!text.contains(['@', '#', '*', '~']) && !text.contains("://"), "{text}")
            }
            Event::Html(tag) | Event::InlineHtml(tag) => assert!(OWN_TAGS.contains(&tag.trim()), "{tag}"),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                assert!(["plots/", "details/", "metrics."].iter().any(|own| dest_url.starts_with(own)), "{dest_url}");
            }
            Event::InlineMath(text) | Event::DisplayMath(text) => panic!("a formula: {text}"),
            _ => {}
        }
    }
    let mut width = None;
    for line in markdown.lines() {
        assert!(!line.trim_start().starts_with('/'), "{line}");
        let cells = line.starts_with('|').then(|| line.replace("\\|", "").matches('|').count());
        assert!(width.is_none() || cells.is_none() || cells == width, "{line}");
        width = cells;
    }
}
