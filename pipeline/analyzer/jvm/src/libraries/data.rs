//! The SDKs' records of the protocol, and their builders.

use super::handlers::{self, Handler};
use crate::builtins::{Answer, Miss, maps};
use crate::prelude::*;
use crate::runtime::names::capitalized;

const TYPES: [&str; 15] = [
    "Tool",
    "JsonSchema",
    "ToolSchema",
    "ToolAnnotations",
    "ToolExecution",
    "Prompt",
    "PromptArgument",
    "Resource",
    "ResourceTemplate",
    "Annotations",
    "Implementation",
    "ServerCapabilities",
    "ServerOptions",
    "Specification",
    "ToolDefinition",
];
/// What the Java SDK keeps of an input schema before its version 2.
pub const SCHEMA_FIELDS: &[&str] =
    &["type", "properties", "required", "additionalProperties", "defs", "definitions"];

/// The fields of all the records.
const FIELDS: &[&str] = &[
    "name",
    "title",
    "description",
    "inputSchema",
    "outputSchema",
    "annotations",
    "meta",
    "type",
    "properties",
    "required",
    "additionalProperties",
    "defs",
    "definitions",
    "arguments",
    "uri",
    "uriTemplate",
    "mimeType",
    "version",
    "readOnlyHint",
    "destructiveHint",
    "idempotentHint",
    "openWorldHint",
];

pub fn tag_of(name: &str) -> Option<&'static str> {
    TYPES.into_iter().find(|known| *known == name)
}

pub fn is_data(name: &str) -> bool {
    tag_of(name).is_some()
}

pub fn is_kotlin_type(name: &str) -> bool {
    is_data(name) || matches!(name, "Role" | "EmptyJsonObject" | "McpJson" | "CallToolResult")
}

/// Makes a record from arguments that come by position or by name.
pub fn from_arguments(m: &mut Machine, tag: &'static str, fields: &[&str], a: &Args) -> Answer {
    if a.len() - usize::from(a.has_trailing_lambda) > fields.len() + 1 {
        return Err(Miss::Unknown);
    }
    let positional =
        fields.iter().copied().enumerate().filter_map(|(at, name)| Some((name, a.find(name, at)?)));
    let named = a.named.iter().map(|(name, value)| (name.trim_start_matches('_'), value.clone()));
    let values: Vec<(&str, Value)> = positional
        .chain(named)
        .filter(|(_, value)| !crate::runtime::calls::is_callable(m, value))
        .collect();
    Ok(m.library_object(tag, &values))
}

/// The record as a map with the protocol's names.
pub fn wire_form(m: &mut Machine, value: &Value) -> Option<Value> {
    tag_of(m.tag(value))?;
    let fields =
        m.heap[value.as_object()?].properties.iter().filter(|field| !field.value.is_nullish());
    let entries = fields.map(|field| {
        let key = match field.key.as_str() {
            "meta" => "_meta",
            "defs" => "$defs",
            "schema" => "$schema",
            other => other,
        };
        (key.into(), field.value.clone())
    });
    Some(m.map("Map", entries.collect()))
}

/// What Jackson makes of parsed JSON for one of the Java SDK's records.
pub fn from_json(m: &mut Machine, class: &str, json: &Value) -> Answer {
    if json.doubt().is_some() {
        return Ok(json.clone());
    }
    let (tag, fields): (_, &[&str]) = match class {
        "McpSchema.JsonSchema" if m.is_map(json) => ("JsonSchema", SCHEMA_FIELDS),
        "McpSchema.Tool" if m.is_map(json) => (
            "Tool",
            &["name", "title", "description", "inputSchema", "outputSchema", "annotations"],
        ),
        _ => return Err(Miss::Unknown),
    };
    let record = m.library_object(tag, &[]);
    for &name in fields {
        let key = Value::from(if name == "defs" { "$defs" } else { name });
        let value = m.entry(json, key.clone()).unwrap_or_else(|| maps::lookup(m, json, &key).0);
        let value =
            if name == "inputSchema" { super::java_sdk::input_schema(m, &value)? } else { value };
        m.set(&record, name, value);
    }
    Ok(record)
}

pub fn builder(m: &mut Machine, tag: &'static str, fields: &[&str], a: &Args) -> Answer {
    let product = from_arguments(m, tag, fields, a)?;
    Ok(m.library_object("Builder", &[("product", product)]))
}

fn copy(m: &mut Machine, record: &Value, changes: &[(Str, Value)]) -> Value {
    let fields = record.as_object().map(|id| m.heap[id].properties.clone()).unwrap_or_default();
    let fields = fields
        .iter()
        .map(|field| (field.key.as_str(), field.value.clone()))
        .chain(changes.iter().map(|(name, value)| (name.as_str(), value.clone())));
    m.library_object(m.tag(record), &fields.collect::<Vec<_>>())
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    let tag = m.tag(this);
    let product = m.get(this, "product");
    Ok(match (tag, name) {
        ("Builder", "build") => {
            let handler = m.get(&product, "callHandler");
            if !handler.is_nullish() {
                handlers::keep(m, &m.get(&product, "definition"), Handler::OfRequest(handler));
            }
            copy(m, &product, &[])
        }
        ("Builder", _) if a.len() > 0 || m.tag(&product) == "ServerCapabilities" => {
            let (name, value) = super::java_sdk::builder_field(m, m.tag(&product), name, a)?;
            m.set(&product, name, value);
            this.clone()
        }
        ("Specification", "tool" | "prompt" | "resource" | "resourceTemplate") if a.len() == 0 => {
            m.get(this, "definition")
        }
        (_, "copy") if is_data(tag) && a.len() == 0 => copy(m, this, &a.named),
        _ if is_data(tag) && a.len() == 0 => {
            let field = FIELDS
                .iter()
                .copied()
                .find(|field| {
                    *field == name || name.strip_prefix("get") == Some(&capitalized(field))
                })
                .ok_or(Miss::Absent)?;
            // A name is in scope only where the record has that field.
            let has_field =
                this.as_object().is_some_and(|id| m.heap[id].properties.named(field).is_some());
            if has_field || tag == "Tool" || !name.starts_with("get") {
                m.get(this, field)
            } else {
                return Err(Miss::Absent);
            }
        }
        _ => return Err(Miss::Absent),
    })
}
