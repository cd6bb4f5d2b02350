//! Tools as they stand in the source, for when evaluation does not reach a server. This is weaker
//! evidence.

use mcp_passport_analyzer_engine::front_end::Registration;
use memchr::memmem;

use super::attributes::{Attributes, Configuration};
use super::{Syntax, literal};

const MARKERS: [&str; 2] = ["tool", "mcp_tool"];

pub fn may_be_in(contents: &[u8]) -> bool {
    ["tool(", "tool]", "inputSchema", "input_schema", "Tool::new"]
        .iter()
        .any(|word| memmem::find(contents, word.as_bytes()).is_some())
}

pub fn find(file: &Syntax) -> Vec<Registration> {
    let mut found = Vec::new();
    visit(file, &mut found);
    found
}

fn visit(parent: &Syntax, found: &mut Vec<Registration>) {
    for (attributes, node) in Configuration::default().members(parent) {
        let entry = match node.kind() {
            "function_item" | "struct_item" => marked(&attributes, &node),
            "struct_expression" => in_struct(&node),
            "call_expression" => in_constructor(&node),
            "token_tree" => in_json(&node),
            _ => None,
        };
        match entry {
            Some((name, description)) => {
                found.push(Registration { name, description, place: node.place() })
            }
            None => visit(&node, found),
        }
    }
}

type Found = Option<(String, Option<String>)>;

fn marked(attributes: &Attributes, item: &Syntax) -> Found {
    let given = &MARKERS.iter().find_map(|marker| attributes.get(marker))?.list;
    Some((
        given.string("name").unwrap_or_else(|| item.field_name("name").to_owned()),
        given.string("description"),
    ))
}

/// The first string literal in an expression such as `Some("text".into())`.
fn first_text(node: &Syntax) -> Option<String> {
    match node.kind() {
        "string_literal" | "raw_string_literal" => literal::string(node.text()),
        "macro_invocation" => None,
        _ => node.named().find_map(first_text),
    }
}

fn in_struct(node: &Syntax) -> Found {
    let field = |name: &str| {
        node.field("body")?.named().find(|field| field.field_name("field") == name)?.field("value")
    };
    field("input_schema")?;
    Some((first_text(field("name")?)?, field("description").and_then(first_text)))
}

fn in_constructor(node: &Syntax) -> Found {
    let mut arguments = node
        .field("arguments")
        .filter(|_| node.field_name("function").ends_with("Tool::new"))?
        .named();
    Some((first_text(arguments.next()?)?, arguments.next().and_then(first_text)))
}

fn in_json(tree: &Syntax) -> Found {
    let parts = tree.arguments();
    let value =
        |key: &str| parts.iter().find(|part| part[0].text().trim_matches('"') == key)?.get(2);
    value("inputSchema")?;
    Some((first_text(value("name")?)?, value("description").and_then(first_text)))
}
