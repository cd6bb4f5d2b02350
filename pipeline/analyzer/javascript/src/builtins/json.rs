//! `JSON`. The text of a value with unknown parts remembers that value, so a round trip loses
//! nothing.

use serde_json::Value as Json;

use super::{known, namespace};
use crate::Machine;
use crate::engine::{Arguments, Flow, Hint, Language, Str, Type, Unknown, Value, View, limits};
use crate::runtime::{JavaScript, call, convert, object, throw};

pub fn install(m: &mut Machine) {
    namespace(m, "JSON", &[("parse", parse), ("stringify", stringify)]);
}

pub fn parse_text(m: &mut Machine, text: &str) -> Flow {
    m.spend(text.len() / 16)?;
    match serde_json::from_str(text) {
        Ok(json) => m.import_json(&json),
        Err(error) => Err(throw(m, "SyntaxError", format!("the text is not valid JSON: {error}"))),
    }
}

fn parse(m: &mut Machine, a: Arguments) -> Flow {
    let value = match a.get(0) {
        Value::Unknown(ref text) if let Hint::Serialized(value) = &text.hint => value.clone(),
        text => {
            let text = known!(convert::to_text(m, &text), Any);
            parse_text(m, &text)?
        }
    };
    let value = if a.get(0).doubt().is_some() {
        plain_copy(m, &Value::Undefined, "".into(), value, &Value::Undefined, 0)?
    } else {
        value
    };
    if !call::is_callable(m, &a.get(1)) {
        return Ok(value);
    }
    let holder = object::record(m, [("", value)]);
    revive(m, &holder, "".into(), &a.get(1))
}

/// Passes a field through a reviver, after the fields inside it.
fn revive(m: &mut Machine, holder: &Value, key: Str, reviver: &Value) -> Flow {
    let value = object::get(m, holder, &key)?;
    if let Value::Object(id) = value {
        for (field, _) in object::own_keys(m, id, false)? {
            match m.deeper(|m| revive(m, &value, field.clone(), reviver))? {
                Value::Undefined => object::delete(m, value.clone(), field.into())?,
                revived => object::set(m, &value, &field, revived)?,
            };
        }
    }
    call::call(m, reviver, Arguments::new(holder.clone(), [key.into(), value]))
}

/// A copy that holds only what JSON can, with each field passed through a replacer or picked by a
/// list of keys.
fn plain_copy(
    m: &mut Machine,
    holder: &Value,
    key: Value,
    mut value: Value,
    replacer: &Value,
    depth: usize,
) -> Flow {
    m.spend(1)?;
    if let Value::Maybe(maybe) = value {
        return Ok(
            plain_copy(m, holder, key, maybe.value.clone(), replacer, depth)?.maybe(&maybe.guard)
        );
    }
    if call::is_callable(m, replacer) {
        let to_json = m.runtime.keys.to_json.clone();
        if value.as_object().is_some_and(|id| object::lookup(m, id, &to_json).is_some()) {
            value = call::method(m, &to_json, Arguments::new(value, [key.clone()]))?;
        }
        value = call::call(m, replacer, Arguments::new(holder.clone(), [key.clone(), value]))?;
    }
    let Value::Object(id) = value else { return Ok(value) };
    if depth > limits::JSON_DEPTH {
        return Err(throw(m, "TypeError", "the value is circular or too deep for JSON".to_owned()));
    }
    Ok(match JavaScript::view(m, id)? {
        View::Other(other) => {
            let keys = if call::is_callable(m, replacer) { &Value::Undefined } else { replacer };
            plain_copy(m, holder, key, other, keys, depth + 1)?
        }
        View::List(items) => {
            let copy = |(at, item): (usize, _)| {
                plain_copy(m, &value, at.to_string().into(), item, replacer, depth + 1)
            };
            let items = items.into_iter().enumerate().map(copy).collect::<Flow<_>>()?;
            JavaScript::new_list(m, items)
        }
        View::Record(mut fields, mut open) => {
            if let Some(keys) = replacer.as_object().and_then(|id| m.heap[id].list()).cloned() {
                m.spend(keys.len() * fields.len() / 16)?;
                open = open.or_else(|| keys.iter().find_map(Value::doubt).cloned());
                let picked = keys
                    .iter()
                    .filter_map(|key| fields.iter().find(|(name, _)| key.as_str() == Some(name)));
                fields = picked.cloned().collect();
            }
            let mut copied = Vec::with_capacity(fields.len());
            for (key, field) in fields {
                let field = plain_copy(m, &value, key.clone().into(), field, replacer, depth + 1)?;
                copied.extend((!matches!(field, Value::Undefined)).then_some((key, field)));
            }
            let copy = JavaScript::new_record(m, copied);
            copy.as_object().into_iter().for_each(|id| m.heap.edit(id).open = open.clone());
            copy
        }
    })
}

fn stringify(m: &mut Machine, a: Arguments) -> Flow {
    let holder =
        if a.get(1).is_nullish() { Value::Undefined } else { object::record(m, [("", a.get(0))]) };
    let value = plain_copy(m, &holder, "".into(), a.get(0), &a.get(1), 0)?;
    let (json, holes) = m.export_json(&value)?;
    if let Some(cause) = holes.first().map(|hole| &hole.cause).or(a.get(2).doubt()) {
        return Ok(Unknown {
            cause: cause.clone(),
            ty: Type::Text,
            truthy: Some(true),
            hint: Hint::Serialized(value),
        }
        .into());
    }
    let Some(json) = json else { return Ok(Value::Undefined) };
    let indent = match a.get(2) {
        Value::Float(width) => " ".repeat(width.min(10.0) as usize),
        Value::Str(text) => text.chars().take(10).collect(),
        _ => String::new(),
    };
    let mut text = String::new();
    write(&json, &indent, if indent.is_empty() { "" } else { "\n" }, &mut text);
    Ok(text.into())
}

/// serde_json spells very large and very small numbers in another way than JavaScript.
fn write(json: &Json, indent: &str, margin: &str, text: &mut String) {
    let (brackets, entries): ([char; 2], Vec<(Option<&String>, &Json)>) = match json {
        Json::Array(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
        Json::Object(fields) => {
            (['{', '}'], fields.iter().map(|(key, field)| (Some(key), field)).collect())
        }
        Json::Number(number) => {
            return text.push_str(&convert::number_text(number.as_f64().unwrap_or_default()));
        }
        _ => return text.push_str(&json.to_string()),
    };
    let inner = format!("{margin}{indent}");
    text.push(brackets[0]);
    for (position, (key, entry)) in entries.iter().enumerate() {
        text.extend([if position > 0 { "," } else { "" }, &inner]);
        if let Some(key) = key {
            text.extend([
                Json::from(key.as_str()).to_string().as_str(),
                if indent.is_empty() { ":" } else { ": " },
            ]);
        }
        write(entry, indent, &inner, text);
    }
    text.push_str(if entries.is_empty() { "" } else { margin });
    text.push(brackets[1]);
}
