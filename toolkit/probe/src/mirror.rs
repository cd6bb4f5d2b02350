//! The parts of a request that revision 2026-07-28 repeats in HTTP headers.

use base64::{Engine, engine::general_purpose::STANDARD};
use reqwest::header::HeaderName;
use serde_json::Value;

use crate::handshake::STATELESS;
use crate::transport::Headers;

const MARK: &str = "x-mcp-header";

pub fn standard_headers(method: &str, params: &Value) -> Headers {
    let mut headers = vec![
        ("mcp-protocol-version".into(), STATELESS.into()),
        ("mcp-method".into(), method.into()),
    ];
    let name = match method {
        "tools/call" | "prompts/get" => params["name"].as_str(),
        "resources/read" => params["uri"].as_str(),
        _ => None,
    };
    headers.extend(name.map(|name| ("mcp-name".into(), encode(name))));
    headers
}

/// The `Mcp-Param-` headers of a call, or why the tool's marking is invalid.
pub fn parameter_headers(tool: &Value, arguments: &Value) -> Result<Headers, String> {
    let mut marked = Vec::new();
    collect(&tool["inputSchema"], Some(arguments), &mut marked)?;
    let header = |(name, value): (String, &Value)| match value {
        Value::String(text) => Some((name, encode(text))),
        Value::Number(_) | Value::Bool(_) => Some((name, value.to_string())),
        _ => None,
    };
    Ok(marked.into_iter().filter_map(header).collect())
}

/// `argument` is `None` once the path has left the chain of `properties`.
fn collect<'a>(
    schema: &Value,
    argument: Option<&'a Value>,
    marked: &mut Vec<(String, &'a Value)>,
) -> Result<(), String> {
    if let Value::Array(branches) = schema {
        return branches.iter().try_for_each(|branch| collect(branch, None, marked));
    }
    for (keyword, content) in schema.as_object().into_iter().flatten() {
        match keyword.as_str() {
            MARK => {
                let argument = argument
                    .ok_or(format!("{MARK} {content} is not reached through `properties` alone"))?;
                let name = content.as_str().and_then(|name| HeaderName::try_from(name).ok());
                let name = format!(
                    "mcp-param-{}",
                    name.ok_or(format!("{MARK} {content} is no header name"))?
                );
                if !is_primitive(&schema["type"]) {
                    return Err(format!("{MARK} {content} is not on a string, integer or boolean"));
                }
                if marked.iter().any(|(earlier, _)| *earlier == name) {
                    return Err(format!("{MARK} {content} is used twice"));
                }
                marked.push((name, argument));
            }
            "properties" => {
                for (name, property) in content.as_object().into_iter().flatten() {
                    collect(property, argument.map(|argument| &argument[name]), marked)?;
                }
            }
            "const" | "default" | "enum" | "examples" => {}
            _ => collect(content, None, marked)?,
        }
    }
    Ok(())
}

fn is_primitive(kind: &Value) -> bool {
    match kind {
        Value::Array(kinds) => kinds.iter().all(|kind| kind == "null" || is_primitive(kind)),
        _ => matches!(kind.as_str(), Some("string" | "integer" | "boolean")),
    }
}

fn encode(value: &str) -> String {
    let is_plain = value.bytes().all(|byte| matches!(byte, b' '..=b'~')) && value.trim() == value;
    if is_plain && !(value.starts_with("=?base64?") && value.ends_with("?=")) {
        value.to_owned()
    } else {
        format!("=?base64?{}?=", STANDARD.encode(value))
    }
}
