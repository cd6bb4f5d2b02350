//! A server's lists as people save them: an array of tools, an object with `tools`, or a
//! `tools/list` reply, alone or among the other messages of a session or an event stream.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use crate::hash::{ToolHashes, ToolsetHashes};
use crate::json::without_lone_surrogates;
use crate::{Json, events};

const LISTS: [&str; 4] = ["tools", "prompts", "resources", "resourceTemplates"];

/// The Python SDK's names for the protocol's fields, which a dump of its objects has.
const SNAKE_CASE_FIELDS: [(&str, &str); 11] = [
    ("input_schema", "inputSchema"),
    ("output_schema", "outputSchema"),
    ("mime_type", "mimeType"),
    ("uri_template", "uriTemplate"),
    ("resource_templates", "resourceTemplates"),
    ("next_cursor", "nextCursor"),
    ("task_support", "taskSupport"),
    ("read_only_hint", "readOnlyHint"),
    ("destructive_hint", "destructiveHint"),
    ("idempotent_hint", "idempotentHint"),
    ("open_world_hint", "openWorldHint"),
];

/// The lists in a saved text, as an object with the protocol's field names. The error names what
/// is wrong.
pub fn parse(text: &str) -> Result<Json, String> {
    from_json(parse_json(&document(text)?)?)
}

/// As [`parse`], from parsed JSON.
pub fn from_json(mut whole: Json) -> Result<Json, String> {
    let mut listing = match whole {
        Json::Array(_) => Json::from_iter([("tools", whole)]),
        _ if whole["result"].is_object() => whole["result"].take(),
        _ => whole,
    };
    if !listing["tools"].is_array() {
        return Err(
            "expected a list of tools, an object with \"tools\", or a tools/list reply".into()
        );
    }
    restore_names(&mut listing);
    if listing["nextCursor"].as_str().is_some_and(|cursor| !cursor.is_empty()) {
        return Err(
            "it has a nextCursor, so it is one page of a longer list; join the pages first".into(),
        );
    }
    for key in LISTS {
        let items = match listing.get_mut(key) {
            None | Some(Json::Null) => continue,
            Some(Json::Array(items)) => items,
            Some(_) => return Err(format!("\"{key}\" must be a list of objects")),
        };
        if let Some(index) = items.iter().position(|item| !item.is_object()) {
            return Err(format!("{} {} is not an object", key.trim_end_matches('s'), index + 1));
        }
        items.iter_mut().for_each(restore_item);
    }
    Ok(listing)
}

/// The hashes of the tools in a saved text. They are taken from each tool's source text, which
/// keeps integers of any width.
pub fn hashes(text: &str) -> Result<ToolsetHashes, String> {
    let document = document(text)?;
    let listing = from_json(parse_json(&document)?)?;
    let list = field(&document, "result").filter(|result| result.starts_with('{'));
    let list = list.unwrap_or(&document);
    let hash = |(source, tool): (&RawValue, &Json)| {
        let is_as_written = serde_json::from_str::<Json>(source.get())? == *tool;
        let restored = (!is_as_written).then(|| tool.to_string());
        ToolHashes::of_source(restored.as_deref().unwrap_or(source.get()))
    };
    let tools = listing["tools"].as_array().into_iter().flatten();
    serde_json::from_str::<Vec<&RawValue>>(field(list, "tools").unwrap_or(list))
        .and_then(|sources| sources.into_iter().zip(tools).map(hash).collect())
        .map_err(|error| error.to_string())
}

/// Whether the start of a file is that of a saved list, and not of a program.
pub fn opens_as_one(head: &str) -> bool {
    let head = head.trim_start();
    let opens_a_stream = ["event:", "data:", "id:", "retry:", ":"].map(|it| head.starts_with(it));
    head.starts_with(['{', '['])
        || head.starts_with("HTTP/")
        || opens_a_stream.contains(&true) && head.lines().any(|line| line.starts_with("data:"))
}

fn field<'a>(object: &'a str, key: &str) -> Option<&'a str> {
    Some(serde_json::from_str::<BTreeMap<String, &RawValue>>(object).ok()?.get(key)?.get())
}

fn parse_json(text: &str) -> Result<Json, String> {
    serde_json::from_str(text).map_err(|error| format!("it is not JSON: {error}"))
}

/// The JSON text that holds the lists.
fn document(text: &str) -> Result<String, String> {
    let text = without_lone_surrogates(text.trim_start_matches('\u{feff}'));
    let mut messages = messages(&text);
    if messages.len() > 1 {
        messages.retain(|message| {
            parse_json(message).map_or(true, |reply| reply["result"]["tools"].is_array())
        });
        if messages.is_empty() {
            return Err("none of its messages is a tools/list reply".into());
        }
    }
    messages.iter().try_for_each(|message| parse_json(message).map(drop))?;
    if messages.len() > 1 {
        return Err("it has several tools/list replies; join the pages, or keep one".into());
    }
    Ok(messages.pop().unwrap_or_else(|| text.into_owned()))
}

/// The data of an event stream, or the JSON values that follow each other in a text. A text that
/// is neither has none.
fn messages(text: &str) -> Vec<String> {
    let mut stream = events::Parser::default();
    stream.feed(text.as_bytes());
    stream.finish();
    if !stream.ready.is_empty() {
        let messages = stream.ready.iter().filter(|event| event.is_message());
        return messages.map(|event| String::from_utf8_lossy(&event.data).into_owned()).collect();
    }
    // `curl -i` keeps the head of the reply.
    let body = text.find("\n{").filter(|_| text.starts_with("HTTP/")).unwrap_or(0);
    let values = serde_json::Deserializer::from_str(&text[body..]).into_iter::<&RawValue>();
    values
        .map(|value| Ok(value?.get().to_owned()))
        .collect::<serde_json::Result<_>>()
        .unwrap_or_default()
}

fn restore_item(item: &mut Json) {
    if restore_names(item) {
        rename(item, "meta", "_meta");
    }
    for part in ["annotations", "execution"] {
        item.get_mut(part).map(restore_names);
    }
}

/// Says whether the object was a dump. Its nulls then stand for fields that were never sent.
fn restore_names(object: &mut Json) -> bool {
    let renamed = SNAKE_CASE_FIELDS.map(|(snake, camel)| rename(object, snake, camel));
    let is_dump = renamed.contains(&true);
    if let Some(fields) = object.as_object_mut().filter(|_| is_dump) {
        fields.retain(|key, value| !value.is_null() || key == "instructions");
    }
    is_dump
}

fn rename(object: &mut Json, from: &str, to: &str) -> bool {
    let fields = object.as_object_mut().filter(|fields| !fields.contains_key(to));
    let Some(fields) = fields else { return false };
    fields.shift_remove(from).map(|value| fields.insert(to.into(), value)).is_some()
}
