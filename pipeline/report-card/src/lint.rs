//! The scored rules for one tool and for the list as a whole.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use crate::card::Issue;
use crate::rules::*;
use crate::text::{description_of, name_of};
use crate::words::Words;

pub const SHORTEST_DESCRIPTION: usize = 20;
const DEEPEST_PARAMETER: usize = 3;
const TYPE_KEYWORDS: [&str; 8] =
    ["type", "enum", "const", "anyOf", "oneOf", "allOf", "$ref", "not"];
const CHOICE_NAMES: [&str; 18] = [
    "category",
    "direction",
    "format",
    "kind",
    "level",
    "method",
    "mode",
    "order",
    "order_by",
    "priority",
    "severity",
    "sort",
    "sort_by",
    "sortby",
    "status",
    "type",
    "unit",
    "units",
];

pub fn tool(tool: &Value, tokens: usize) -> Vec<Issue> {
    let mut issues = Vec::new();
    name(name_of(tool), &mut issues);
    description(description_of(tool), name_of(tool).unwrap_or_default(), &mut issues);
    input_schema(&tool["inputSchema"], &mut issues);
    let hint = |name| tool["annotations"].get(name).and_then(Value::as_bool);
    match (hint("readOnlyHint"), hint("destructiveHint")) {
        (None, None) => issues.push(A001.issue("Nothing says whether it changes anything.")),
        (Some(true), Some(true)) => {
            issues.push(A002.issue("It claims to be both read-only and destructive."))
        }
        _ => {}
    }
    if tokens > 800 {
        issues.push(T001.issue(format!("The definition takes {tokens} tokens.")));
    }
    issues
}

fn name(name: Option<&str>, issues: &mut Vec<Issue>) {
    let Some(name) = name else { return issues.push(N001.issue("`name` is missing or empty.")) };
    let length = name.chars().count();
    if let Some(odd) = name.chars().find(|&c| !c.is_ascii_alphanumeric() && !"_.-".contains(c)) {
        issues.push(N003.issue(format!("The name holds {odd:?}, which clients may refuse.")));
    } else if length > 128 {
        issues.push(N003.issue("The name is past the protocol's 128 characters."));
    }
    if length > 64 {
        issues.push(N005.issue(format!("The name has {length} characters.")));
    }
}

fn description(description: &str, name: &str, issues: &mut Vec<Issue>) {
    match description.chars().count() {
        0 => return issues.push(D001.issue("`description` is missing or blank.")),
        length @ ..SHORTEST_DESCRIPTION => {
            issues.push(D002.issue(format!("The description has only {length} characters.")))
        }
        length @ 1025.. => {
            issues.push(D003.issue(format!("The description runs to {length} characters.")))
        }
        _ => {}
    }
    let words = Words::of(description);
    if words.count <= 8 {
        let said = words.content();
        let named = Words::of_name(name);
        if !said.is_empty() && said.is_subset(&named.content()) {
            issues.push(D004.issue("Every word of the description is already in the name."));
        }
    }
}

fn input_schema(schema: &Value, issues: &mut Vec<Issue>) {
    if schema["type"] != "object" {
        return issues.push(S001.issue("`inputSchema` is missing, or its `type` is not `object`."));
    }
    for required in schema["required"].as_array().into_iter().flatten() {
        let name = required.as_str().map_or_else(|| required.to_string(), str::to_owned);
        if schema["properties"].get(&name).is_none() {
            issues.push(S004.issue(format!("`{name}` is required but not among the properties.")));
        }
    }
    if let Some(count @ 11..) = schema["properties"].as_object().map(|properties| properties.len())
    {
        issues.push(S008.issue(format!("It takes {count} parameters.")));
    }
    if let Some(path) = parameters(schema, "", 1, issues) {
        issues
            .push(S006.issue(format!("`{path}` lies more than {DEEPEST_PARAMETER} levels down.")));
    }
}

/// Checks each property of `schema`, nested ones too. Returns the first path that lies too deep to
/// be checked.
fn parameters(
    schema: &Value,
    prefix: &str,
    depth: usize,
    issues: &mut Vec<Issue>,
) -> Option<String> {
    let mut too_deep = None;
    for (name, property) in schema["properties"].as_object()? {
        let path = format!("{prefix}{name}");
        if depth > DEEPEST_PARAMETER {
            return Some(path);
        }
        parameter(name, &path, property, issues);
        let in_object = parameters(property, &format!("{path}."), depth + 1, issues);
        let in_items = parameters(&property["items"], &format!("{path}[]."), depth + 1, issues);
        too_deep = too_deep.or(in_object).or(in_items);
    }
    too_deep
}

fn parameter(name: &str, path: &str, schema: &Value, issues: &mut Vec<Issue>) {
    let has = |keyword: &str| schema.get(keyword).is_some();
    let types = declared_types(schema);
    if !TYPE_KEYWORDS.into_iter().any(has) {
        issues.push(S002.issue(format!("`{path}` accepts any value.")));
    }
    if description_of(schema).is_empty() {
        issues.push(S003.issue(format!("`{path}` is not described.")));
    }
    if types.contains(&"object")
        && !has("properties")
        && !has("patternProperties")
        && schema["additionalProperties"] != false
    {
        issues.push(S005.issue(format!("`{path}` is an object with any keys.")));
    }
    if types == ["string"]
        && !has("enum")
        && CHOICE_NAMES.iter().any(|choice| choice.eq_ignore_ascii_case(name))
    {
        issues.push(
            S007.issue(format!("`{path}` takes any string, though its name suggests a fixed set.")),
        );
    }
}

pub fn declared_types(schema: &Value) -> Vec<&str> {
    match &schema["type"] {
        Value::Array(types) => types.iter().filter_map(Value::as_str).collect(),
        single => single.as_str().into_iter().collect(),
    }
}

pub fn server(tools: &[Value], total_tokens: usize) -> Vec<Issue> {
    let names = || tools.iter().filter_map(name_of);
    let mut seen = HashSet::new();
    let mut issues: Vec<Issue> = (names().filter(|name| !seen.insert(*name)))
        .map(|name| N002.issue(format!("`{name}` is listed more than once.")))
        .collect();
    let styles: BTreeSet<_> =
        names().filter(|name| Words::of_name(name).count > 1).map(naming_style).collect();
    if styles.len() > 1 {
        issues.push(N004.issue(format!("The names use {}.", Vec::from_iter(styles).join(" and "))));
    }
    match tools.len() {
        0 => issues.push(X004.issue("The tool list is empty.")),
        count @ 41.. => {
            issues.push(X003.issue(format!("A model must choose among {count} tools.")))
        }
        _ => {}
    }
    if total_tokens > 10_000 {
        issues.push(
            X002.issue(format!("The definitions take {total_tokens} tokens of every request.")),
        );
    }
    issues
}

fn naming_style(name: &str) -> &'static str {
    match name {
        _ if name.contains('-') => "kebab-case",
        _ if name.contains('.') => "dot.case",
        _ if name.contains('_') || !name.contains(char::is_uppercase) => "snake_case",
        _ if name.starts_with(char::is_lowercase) => "camelCase",
        _ if name.starts_with(char::is_uppercase) => "PascalCase",
        _ => "another style",
    }
}
