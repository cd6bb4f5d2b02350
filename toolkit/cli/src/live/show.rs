//! Definitions and replies for people to read.

use std::io::Write;

use anstyle::{AnsiColor, Style};
use mcp_passport_model::Json;
use mcp_passport_model::text::{excerpt, visible};
use mcp_passport_probe::Kind;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
const NAME: Style = AnsiColor::Cyan.on_default().bold();

/// Prints text with colours, which are dropped off a terminal and under `NO_COLOR`.
pub fn print(text: &str) -> anyhow::Result<()> {
    Ok(writeln!(anstream::stdout().lock(), "{}", text.trim_end_matches('\n'))?)
}

/// A server's value on one line.
pub fn plain(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => visible(text).into_owned(),
        other => visible(&other.to_string()).into_owned(),
    }
}

/// A server's text with its line ends kept, each line indented.
pub fn paragraph(text: &Json, indent: &str) -> String {
    let lines = text.as_str().unwrap_or_default().trim_matches('\n').lines();
    lines.map(|line| format!("{indent}{}\n", visible(&line.replace('\t', "    ")))).collect()
}

/// From `transport`, `protocol_version` and `server_info`.
pub fn identity(server: &Json) -> String {
    let info = &server["server_info"];
    let name =
        if info["name"].is_null() { "An unnamed server".to_owned() } else { plain(&info["name"]) };
    let transport = plain(&server["transport"]);
    let revision = plain(&server["protocol_version"]);
    format!(
        "{BOLD}{name} {}{BOLD:#} {DIM}({transport}, revision {revision}){DIM:#}\n",
        plain(&info["version"])
    )
}

pub fn list(kind: Kind, items: &[Json]) -> String {
    let heading = ["Tools", "Prompts", "Resources", "Resource templates"][kind as usize];
    let mut shown = format!("{BOLD}{heading} ({}){BOLD:#}\n", items.len());
    for item in items {
        let tag =
            match (&item["annotations"]["readOnlyHint"], &item["annotations"]["destructiveHint"]) {
                (Json::Bool(true), _) => format!("  {GOOD}read-only{GOOD:#}"),
                (_, Json::Bool(true)) => format!("  {BAD}destructive{BAD:#}"),
                _ if item["mimeType"].is_string() => {
                    format!("  {DIM}{}{DIM:#}", plain(&item["mimeType"]))
                }
                _ => String::new(),
            };
        shown += &format!("\n  {NAME}{}{NAME:#}{tag}\n", plain(&item[kind.identifier()]));
        shown += &paragraph(&item["description"], "    ");
        let schema = &item["inputSchema"];
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            let is_required =
                schema["required"].as_array().is_some_and(|all| all.iter().any(|one| one == name));
            shown += &parameter(name, &type_name(property), is_required, property);
        }
        for argument in item["arguments"].as_array().into_iter().flatten() {
            shown += &parameter(
                argument["name"].as_str().unwrap_or_default(),
                "string",
                argument["required"] == true,
                argument,
            );
        }
    }
    shown
}

fn parameter(name: &str, kind: &str, is_required: bool, schema: &Json) -> String {
    let need = if is_required { ", required" } else { "" };
    let description = excerpt(schema["description"].as_str().unwrap_or_default(), 200);
    format!(
        "      {BOLD}{}{BOLD:#} {DIM}({}{need}){DIM:#} {description}",
        visible(name),
        excerpt(kind, 60)
    )
    .trim_end()
    .to_owned()
        + "\n"
}

fn type_name(schema: &Json) -> String {
    let either = |names: Vec<String>| names.join(" | ");
    match (&schema["enum"], schema.get("anyOf").unwrap_or(&schema["oneOf"]), &schema["type"]) {
        (Json::Array(choices), ..) | (_, _, Json::Array(choices)) => {
            either(choices.iter().map(plain).collect())
        }
        (_, Json::Array(branches), _) => either(branches.iter().map(type_name).collect()),
        (_, _, kind) if kind == "array" => format!("array of {}", type_name(&schema["items"])),
        (_, _, Json::String(kind)) => kind.clone(),
        _ => schema["$ref"]
            .as_str()
            .and_then(|reference| reference.rsplit('/').next())
            .unwrap_or("any")
            .to_owned(),
    }
}
