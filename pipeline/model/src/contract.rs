//! The contract form of a tool: what its author declared, without what a schema generator added.
//!
//! It folds whatever varies between SDK versions for the same source, so it is an identity and not
//! a defence.
//! docs/hashes.md states the rules.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use percent_encoding::percent_decode_str;
use serde_json::json;

use crate::json::{is_truthy, python_str, rfc8785};
use crate::{HINTS, Json, Object};

const MAX_NODES: usize = 20_000;
const MAX_DEPTH: usize = 200;
const MAX_BYTES: usize = 16 << 20;
const SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// With its references followed, the schema passes 20,000 subschemas, 200 levels or 16 MiB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the input schema expands past {MAX_NODES} subschemas, {MAX_DEPTH} levels or {} MiB",
            MAX_BYTES >> 20
        )
    }
}

impl std::error::Error for TooLarge {}

/// The contract form of a tool definition: `name`, `title`, `description`, `hints` and `input`.
pub fn contract_form(tool: &Json) -> Result<Json, TooLarge> {
    let annotations = &tool["annotations"];
    let title = if is_truthy(&tool["title"]) { &tool["title"] } else { &annotations["title"] };
    let hints: Object = HINTS
        .iter()
        .map(|&(hint, default)| {
            (
                hint.to_owned(),
                if annotations[hint].is_null() {
                    default.into()
                } else {
                    annotations[hint].clone()
                },
            )
        })
        .collect();
    let schema =
        Some(&tool["inputSchema"]).filter(|schema| is_truthy(schema)).unwrap_or(&Json::Null);
    let mut input = Expansion { root: schema, enclosing: Vec::new(), nodes: 0, bytes: 0 }
        .normal(schema, "", true)?;
    input.entry("type").or_insert_with(|| "object".into());
    Ok(Json::Object(Object::from_iter([
        ("name".to_owned(), tool["name"].clone()),
        ("title".to_owned(), title_of(title, &as_text(&tool["name"])).into()),
        ("description".to_owned(), prose(&tool["description"]).into()),
        ("hints".to_owned(), hints.into()),
        ("input".to_owned(), input.into()),
    ])))
}

/// The normal form of a schema within `root`, where it describes the property `key`.
pub(crate) fn normal_form(root: &Json, schema: &Json, key: &str) -> Result<Json, TooLarge> {
    Expansion { root, enclosing: vec![root], nodes: 0, bytes: 0 }
        .normal(schema, key, false)
        .map(Json::Object)
}

/// Whether a gap at this JSON pointer leaves the contract form in doubt.
pub fn depends_on(pointer: &str) -> bool {
    !matches!(pointer.split('/').nth(1), Some("outputSchema" | "_meta" | "icons" | "execution"))
}

/// What stands where a text belongs, spelt so that the order of its keys does not show.
fn as_text(value: &Json) -> Cow<'_, str> {
    if let Json::String(text) = value {
        return text.into();
    }
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    python_str(&sorted).into_owned().into()
}

/// Text with each run of ASCII white space as one space.
fn prose(value: &Json) -> String {
    if !is_truthy(value) {
        return String::new();
    }
    let text = as_text(value);
    let mut out = String::with_capacity(text.len());
    for word in text.split([' ', '\t', '\r', '\n', '\x0c', '\x0b']).filter(|word| !word.is_empty())
    {
        if !out.is_empty() {
            out.push(' ');
        }
        out.push_str(word);
    }
    out
}

/// A title, unless it only respells the name.
fn title_of(value: &Json, name: &str) -> String {
    let letters = |text: &str| text.replace([' ', '_', '.', '-'], "").to_lowercase();
    Some(prose(value)).filter(|title| letters(title) != letters(name)).unwrap_or_default()
}

fn is_type_name(title: &Json) -> bool {
    let title = python_str(title);
    (1..=80).contains(&title.len())
        && title.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

struct Expansion<'a> {
    root: &'a Json,
    enclosing: Vec<&'a Json>,
    nodes: usize,
    bytes: usize,
}

impl<'a> Expansion<'a> {
    /// `key` is the nearest property name; `is_type` marks the root and the targets of references.
    fn normal(&mut self, node: &'a Json, key: &str, is_type: bool) -> Result<Object, TooLarge> {
        self.nodes += 1;
        if self.nodes > MAX_NODES || self.enclosing.len() > MAX_DEPTH || self.bytes > MAX_BYTES {
            return Err(TooLarge);
        }
        let Some(words) = node.as_object() else {
            return Ok(if *node == false {
                Object::from_iter([("not".into(), json!({}))])
            } else {
                Object::new()
            });
        };
        let names_a_type =
            is_type || words.contains_key("properties") || words.contains_key("enum");
        self.enclosing.push(node);
        let mut out = Object::new();
        for (word, value) in words {
            let word = match word.as_str() {
                "$schema" | "$id" | "$defs" | "definitions" | "nullable" | "discriminator"
                | "$ref" => continue,
                word if value.is_null() && word != "const" => continue,
                "oneOf" if !words.contains_key("anyOf") => "anyOf",
                // Where two spellings meet, the order of the keys must not choose between them.
                "enum" if words.contains_key("const") => continue,
                "items"
                    if value.is_array()
                        && words.get("prefixItems").is_some_and(|own| !own.is_null()) =>
                {
                    continue;
                }
                "items" if value.is_array() => "prefixItems",
                word => word,
            };
            let normal = match word {
                "title" if names_a_type && is_type_name(value) => "".into(),
                _ => self.keyword(word, value, key)?,
            };
            self.bytes += word.len();
            out.insert(if word == "const" { "enum" } else { word }.to_owned(), normal);
        }
        if let Some(reference) = words.get("$ref").and_then(Json::as_str) {
            let beside = std::mem::replace(&mut out, self.follow(reference, key)?);
            out.extend(beside);
        }
        self.enclosing.pop();
        Ok(tidy(merge_branches(out)))
    }

    fn keyword(&mut self, word: &str, value: &'a Json, key: &str) -> Result<Json, TooLarge> {
        Ok(match (word, value) {
            ("properties" | "patternProperties" | "dependentSchemas", Json::Object(children)) => {
                let mut named = Object::with_capacity(children.len());
                for (name, child) in children {
                    self.bytes += name.len();
                    named.insert(name.clone(), self.normal(child, name, false)?.into());
                }
                named.into()
            }
            ("anyOf" | "oneOf" | "allOf" | "prefixItems", Json::Array(children)) => children
                .iter()
                .map(|child| self.normal(child, key, false))
                .collect::<Result<Json, _>>()?,
            ("not", _) => self.normal(value, key, false)?.into(),
            (
                "items"
                | "additionalProperties"
                | "additionalItems"
                | "unevaluatedProperties"
                | "propertyNames"
                | "contains"
                | "if"
                | "then"
                | "else",
                _,
            ) => if value.is_boolean() { Object::new() } else { self.normal(value, key, false)? }
                .into(),
            ("const", _) => vec![self.plain(value)].into(),
            ("description", _) => self.counted(prose(value)),
            ("title", _) => self.counted(title_of(value, key)),
            _ => self.plain(value),
        })
    }

    fn follow(&mut self, reference: &str, key: &str) -> Result<Object, TooLarge> {
        let target = reference
            .strip_prefix('#')
            .and_then(|pointer| self.root.pointer(&percent_decode_str(pointer).decode_utf8_lossy()))
            .filter(|target| !target.is_null());
        let kept = match target {
            Some(target) if self.enclosing.iter().any(|outer| std::ptr::eq(*outer, target)) => {
                "recursive"
            }
            Some(target) => return self.normal(target, key, true),
            None => reference,
        };
        Ok(Object::from_iter([("$ref".into(), self.counted(kept.to_owned()))]))
    }

    fn counted(&mut self, text: String) -> Json {
        self.bytes += text.len();
        text.into()
    }

    /// A copy in which equal doubles are equal values.
    fn plain(&mut self, value: &Json) -> Json {
        self.bytes += size_of::<Json>();
        match value {
            Json::Number(number) => match number.as_f64().unwrap_or_default() {
                double if double.fract() == 0.0 && double.abs() <= SAFE_INTEGER => {
                    (double as i64).into()
                }
                double => double.into(),
            },
            Json::String(text) => self.counted(text.clone()),
            Json::Array(items) => items.iter().map(|item| self.plain(item)).collect(),
            Json::Object(object) => {
                self.bytes += object.keys().map(String::len).sum::<usize>();
                object.iter().map(|(key, item)| (key.clone(), self.plain(item))).collect()
            }
            _ => value.clone(),
        }
    }
}

/// The list under `word`, if the schema says nothing else.
fn only<'a>(schema: &'a Json, word: &str) -> Option<&'a Vec<Json>> {
    schema.as_object().filter(|words| words.len() == 1)?.get(word)?.as_array()
}

/// One spelling for unions: no null branch, no nesting, literals gathered, a lone branch inlined.
fn merge_branches(mut out: Object) -> Object {
    if let Some(Json::Array(kinds)) = out.get("type") {
        let mut kinds: Vec<Json> = kinds.iter().filter(|kind| *kind != "null").cloned().collect();
        if out.contains_key("anyOf") {
            out["type"] = if kinds.len() == 1 { kinds.remove(0) } else { as_set(kinds).into() };
        } else {
            out.remove("type");
            out.insert(
                "anyOf".into(),
                kinds.into_iter().map(|kind| json!({ "type": kind })).collect(),
            );
        }
    }
    if let Some(Json::Array(branches)) = out.get_mut("anyOf") {
        *branches = union_of(std::mem::take(branches));
    }
    for word in ["anyOf", "allOf"] {
        let branch = match out.get(word).and_then(Json::as_array).map(Vec::as_slice) {
            Some([]) => Object::new(),
            Some([Json::Object(branch)]) => branch.clone(),
            _ => continue,
        };
        let agrees = |(name, inner): (&String, &Json)| {
            matches!(name.as_str(), "description" | "title" | "default")
                || out.get(name).is_none_or(|outer| outer == inner)
        };
        if branch.iter().all(agrees) {
            out.remove(word);
            let outer = std::mem::replace(&mut out, branch);
            out.extend(outer);
        }
    }
    out
}

fn union_of(branches: Vec<Json>) -> Vec<Json> {
    let mut literals = Vec::new();
    let mut rest = Vec::new();
    for branch in branches
        .into_iter()
        .flat_map(|branch| only(&branch, "anyOf").cloned().unwrap_or(vec![branch]))
    {
        match only(&branch, "enum") {
            Some(values) => literals.extend_from_slice(values),
            None if branch["type"] == "null" || branch == json!({ "not": {} }) => {}
            None => rest.push(branch),
        }
    }
    if !literals.is_empty() {
        rest.push(json!({ "enum": as_set(literals) }));
    }
    as_set(rest)
}

fn tidy(mut out: Object) -> Object {
    if let Some(Json::Array(values)) = out.get_mut("enum") {
        *values = as_set(values.drain(..).filter(|value| !value.is_null()));
        out.remove("type");
    }
    if let Some(Json::Array(names)) = out.get_mut("required") {
        *names = as_set(names.drain(..));
    }
    match out.get("format").and_then(Json::as_str) {
        Some("email" | "uuid" | "date" | "time" | "date-time" | "duration" | "ipv4" | "ipv6") => {
            out.remove("pattern");
        }
        Some(format) if is_width(format) => _ = out.remove("format"),
        _ => {}
    }
    out.retain(|word, value| !is_noise(word, value));
    out
}

fn is_width(format: &str) -> bool {
    let bits = format.strip_prefix("int").or_else(|| format.strip_prefix("uint"));
    matches!(format, "float" | "double")
        || matches!(bits, Some("" | "8" | "16" | "32" | "64" | "128"))
}

fn is_noise(word: &str, value: &Json) -> bool {
    match word {
        "minimum" => value.as_f64() == Some(-SAFE_INTEGER),
        "maximum" => value.as_f64() == Some(SAFE_INTEGER),
        "propertyNames" => *value == json!({ "type": "string" }),
        "description" | "title" => *value == "",
        "required" => value.as_array().is_some_and(Vec::is_empty),
        "properties"
        | "items"
        | "additionalProperties"
        | "additionalItems"
        | "unevaluatedProperties" => value.as_object().is_some_and(Object::is_empty),
        _ => false,
    }
}

fn as_set(values: impl IntoIterator<Item = Json>) -> Vec<Json> {
    values
        .into_iter()
        .map(|value| (rfc8785(&value), value))
        .collect::<BTreeMap<_, _>>()
        .into_values()
        .collect()
}
