//! The descriptions that the SDK's source generator takes from the XML comments of partial methods.

use super::tree::Syntax;

#[derive(Default)]
pub struct Documentation {
    pub summary: String,
    pub returns: String,
    pub parameters: Vec<(String, String)>,
}

/// None when the comment is not well-formed, which the generator ignores.
pub fn read(method: &Syntax) -> Option<Documentation> {
    /// The XML parser recurses.
    const MOST_TAGS: usize = 5_000;
    let before =
        method.source().get(..method.bytes().start)?.trim_end().lines().rev().map(str::trim);
    let before = before.take_while(|line| line.starts_with("//") || line.is_empty());
    let mut lines: Vec<&str> = before.filter_map(|line| line.strip_prefix("///")).collect();
    lines.reverse();
    let xml = format!("<member>{}</member>", lines.join("\n"));
    let document =
        roxmltree::Document::parse(Some(&xml).filter(|xml| xml.matches('<').count() < MOST_TAGS)?)
            .ok()?;
    let all = |name: &'static str| {
        document.root_element().children().filter(move |node| node.has_tag_name(name))
    };
    let first = |name| all(name).next().map(flattened).unwrap_or_default();
    let summary: Vec<String> =
        [first("summary"), first("remarks")].into_iter().filter(|text| !text.is_empty()).collect();
    let parameters =
        all("param").filter_map(|node| Some((node.attribute("name")?.to_owned(), flattened(node))));
    Some(Documentation {
        summary: summary.join("\n"),
        returns: first("returns"),
        parameters: parameters.collect(),
    })
}

fn flattened(element: roxmltree::Node) -> String {
    // White space between two tags is dropped when the comment is parsed.
    let texts =
        element.descendants().filter(roxmltree::Node::is_text).filter_map(|node| node.text());
    let text: String = texts.filter(|text| !text.trim().is_empty()).collect();
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}
