//! JSON, YAML and TOML texts as Python values.

use serde_json::Value as Json;
use serde_yaml_ng::Value as Yaml;

use super::dicts;
use crate::M;
use crate::engine::{Arguments, Flow, Type, Value};
use crate::runtime::objects::{LIST, new_dict, new_record, new_sequence, unboxed};
use crate::runtime::operators::large_integer;
use crate::runtime::{errors, unknowns, unmodelled};

/// `parse(format, text)`. A text that is not valid raises ValueError.
pub fn parse(m: &mut M, arguments: Arguments) -> Flow {
    let (format, text) = match (arguments.get(0), unboxed(m, arguments.get(1))) {
        (_, Value::Unknown(unknown)) => {
            m.may_fail(&unknown.cause);
            return Ok(unknowns::of(&unknown.cause, Type::Any));
        }
        (Value::Str(format), Value::Str(text)) => (format, text),
        _ => return Err(errors::fail(m, "TypeError", "the document must be a string")),
    };
    m.spend(text.len() / 8)?;
    let parsed = match format.as_str() {
        "json" => serde_json::from_str(&text).map_err(|error| error.to_string()),
        "toml" => toml::from_str(&text).map_err(|error| error.message().to_owned()),
        _ => {
            // This parser is stricter than Python's, so its refusal proves nothing.
            let document = serde_yaml_ng::from_str::<Yaml>(&text)
                .and_then(|mut it| it.apply_merge().map(|()| it));
            return document
                .map_or_else(|_| Ok(None), |it| from_yaml(m, &it, &text).map(Some))
                .map(|value| value.unwrap_or_else(|| unmodelled(m, "this YAML document")));
        }
    };
    match parsed {
        Ok(json) if has_long_integer(&text) => without_large_numbers(m, &json),
        Ok(json) => m.import_json(&json),
        Err(problem)
            if ["recursion", "surrogate", "out of range"].iter().any(|it| problem.contains(it))
                || ["NaN", "Infinity"].iter().any(|it| text.contains(it)) =>
        {
            Ok(unmodelled(m, "this document"))
        }
        Err(problem) => Err(errors::fail(m, "ValueError", problem)),
    }
}

fn has_long_integer(text: &str) -> bool {
    let mut numbers = text.as_bytes().split(|byte| !byte.is_ascii_digit() && *byte != b'.');
    numbers.any(|number| number.len() >= 19 && !number.contains(&b'.'))
}

/// The parser turns an integer beyond 64 bits into a float.
fn without_large_numbers(m: &mut M, json: &Json) -> Flow {
    Ok(match json {
        Json::Number(number)
            if !number.is_i64() && number.as_f64().is_some_and(|it| it.abs() > 9e18) =>
        {
            large_integer(m)
        }
        Json::Array(items) => {
            let items =
                items.iter().map(|item| without_large_numbers(m, item)).collect::<Flow<_>>()?;
            new_sequence(m, LIST, items)
        }
        Json::Object(fields) => {
            let fields = fields
                .iter()
                .map(|(key, field)| Ok((key.as_str().into(), without_large_numbers(m, field)?)));
            let fields = fields.collect::<Flow<Vec<_>>>()?;
            new_record(m, fields)
        }
        _ => m.import_json(json)?,
    })
}

fn from_yaml(m: &mut M, node: &Yaml, source: &str) -> Flow {
    m.spend(1)?;
    Ok(match node {
        Yaml::Null => Value::Null,
        Yaml::Bool(truth) => (*truth).into(),
        Yaml::Number(number) if number.is_u64() && !number.is_i64() => large_integer(m),
        Yaml::Number(number) => {
            number.as_i64().map_or(Value::Float(number.as_f64().unwrap_or(f64::NAN)), Value::Int)
        }
        Yaml::String(text) => yaml_text(m, text, source)?,
        Yaml::Sequence(items) => {
            let items = items.iter().map(|item| from_yaml(m, item, source)).collect::<Flow<_>>()?;
            new_sequence(m, LIST, items)
        }
        Yaml::Mapping(entries) => {
            let dict = new_dict(m, entries.len());
            for (key, value) in entries {
                let key = from_yaml(m, key, source)?;
                let value = from_yaml(m, value, source)?;
                dicts::store(m, dict, key, value)?;
            }
            dict.into()
        }
        Yaml::Tagged(_) => unmodelled(m, "a YAML tag"),
    })
}

/// Python reads YAML 1.1, where these words are booleans unless they are quoted.
fn yaml_text(m: &mut M, text: &str, source: &str) -> Flow {
    let truth = match text {
        "yes" | "Yes" | "YES" | "on" | "On" | "ON" => true,
        "no" | "No" | "NO" | "off" | "Off" | "OFF" => false,
        _ => return Ok(text.into()),
    };
    m.spend(source.len() / 64)?;
    let is_quoted =
        source.contains(&format!("\"{text}\"")) || source.contains(&format!("'{text}'"));
    let is_bare = [format!(": {text}\n"), format!("- {text}\n"), format!(" {text}:")]
        .iter()
        .any(|it| source.contains(it));
    Ok(match (is_quoted, is_bare) {
        (false, _) => truth.into(),
        (true, false) => text.into(),
        (true, true) => unmodelled(m, "a YAML word that may be a boolean"),
    })
}
