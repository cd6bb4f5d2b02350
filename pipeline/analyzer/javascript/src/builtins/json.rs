//! `JSON`. The text of a value with unknown parts remembers that value, so a round trip loses
//! nothing.

use serde_json::Value as Json;

use super::namespace;
use crate::Machine;
use crate::engine::{
    Arguments, Flags, Flow, Hint, Language, ObjectId, Str, Type, Unknown, Value, View, cause,
    limits,
};
use crate::runtime::errors::throw;
use crate::runtime::object::descriptor::{self, Descriptor};
use crate::runtime::{JavaScript, call, convert, object};

pub fn install(m: &mut Machine) {
    namespace(m, "JSON", &[("parse", parse), ("stringify", stringify)]);
}

pub fn parse_text(m: &mut Machine, text: &str) -> Flow {
    m.spend(text.len() / 16)?;
    match serde_json::from_str(text) {
        Ok(json) => m.import_json(&json),
        // Node takes these: half a surrogate pair, a huge number, deep nesting.
        Err(error)
            if ["surrogate", "hex escape", "out of range", "recursion"]
                .iter()
                .any(|it| error.to_string().contains(it)) =>
        {
            let cause =
                m.cause(cause::UNMODELLED_FEATURE, format!("this JSON is not modelled: {error}"));
            m.may_fail(&cause);
            Ok(Unknown::new(cause, Type::Any).into())
        }
        Err(error) => Err(throw(m, "SyntaxError", format!("the text is not valid JSON: {error}"))),
    }
}

fn parse(m: &mut Machine, a: Arguments) -> Flow {
    let value = match a.get(0) {
        Value::Unknown(ref text) if let Hint::Serialized(value) = &text.hint => value.clone(),
        text => match convert::to_text(m, &text)? {
            Ok(text) => parse_text(m, &text)?,
            Err(unknown) => {
                m.may_fail(&unknown.cause);
                m.call_any_time(&a.get(1), "depends on JSON that is not known")?;
                return Ok(unknown.derive(Type::Any));
            }
        },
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
                Value::Undefined => object::remove(m, id, &field)?,
                revived => descriptor::define_own(
                    m,
                    id,
                    &field,
                    Descriptor::of_field(revived, Flags::PLAIN),
                )?,
            };
        }
    }
    let context = m.unknown(cause::UNMODELLED_FEATURE, "a reviver's context is not modelled");
    call::call(m, reviver, Arguments::new(holder.clone(), [key.into(), value, context]))
}

/// An object as JSON sees it, once its `toJSON` has had its say.
pub fn view(m: &mut Machine, id: ObjectId) -> Flow<View> {
    if let Some(items) = m.heap[id].list().filter(|_| !object::array::is_arguments(m, id)) {
        return Ok(View::List(items.clone()));
    }
    Ok(match convert::unwrapped(m, &id.into()) {
        _ if call::is_callable(m, &id.into()) => View::Other(Value::Undefined),
        _ if object::array::is_array(m, id) => {
            View::List(super::function::list_from(m, &id.into())?)
        }
        Value::Object(_) | Value::Symbol(_) => {
            View::Record(object::entries(m, id, false)?, m.heap[id].open.clone())
        }
        Value::Str(_) => View::Other(convert::concatenate(m, &[id.into()])?),
        Value::Float(_) => View::Other(convert::to_numeric(m, id.into())?),
        primitive => View::Other(primitive),
    })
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
    if value.has_alternatives() {
        return m
            .split(&value, &mut |m, it| plain_copy(m, holder, key.clone(), it, replacer, depth));
    }
    if matches!(value, Value::Object(_) | Value::Int(_)) {
        let to_json = m.runtime.keys.to_json.clone();
        let is_listed = value.as_object().is_none_or(|id| {
            m.heap[id].parent.is_none() || object::lookup(m, id, &to_json).is_some()
        });
        let method = if is_listed { object::get(m, &value, &to_json)? } else { Value::Undefined };
        if call::is_callable(m, &method)
            || method.objects().next().is_some() && method.doubt().is_some()
        {
            value = call::call(m, &method, Arguments::new(value, [key.clone()]))?;
        }
    }
    if call::is_callable(m, replacer) {
        value = call::call(m, replacer, Arguments::new(holder.clone(), [key.clone(), value]))?;
    }
    let id = match value {
        Value::Object(id) => id,
        Value::Int(_) => return Err(throw(m, "TypeError", "JSON has no `BigInt`".to_owned())),
        Value::Symbol(_) => return Ok(Value::Undefined),
        _ => return Ok(value),
    };
    if depth > limits::JSON_DEPTH {
        return Err(throw(m, "TypeError", "the value is circular or too deep for JSON".to_owned()));
    }
    Ok(match view(m, id)? {
        View::Other(other) => plain_copy(m, holder, key, other, &Value::Undefined, depth + 1)?,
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
    let is_text = |it: &Value| matches!(it, Value::Str(_));
    let keys = a.get(1).as_object().filter(|id| object::array::is_array(m, *id));
    let has_odd_keys =
        keys.is_some_and(|id| !m.heap[id].list().is_some_and(|it| it.iter().all(is_text)));
    if has_odd_keys || a.get(2).as_object().is_some() {
        return crate::runtime::unknowns::unmodelled_use(m, "this use of `JSON.stringify`", &a);
    }
    let holder =
        if a.get(1).is_nullish() { Value::Undefined } else { object::record(m, [("", a.get(0))]) };
    let value = plain_copy(m, &holder, "".into(), a.get(0), &a.get(1), 0)?;
    m.note_message(&value)?;
    let (json, holes) = m.export_json(&value)?;
    if let Some(cause) = holes.first().map(|hole| &hole.cause).or(a.get(2).doubt()) {
        return Ok(Unknown {
            cause: cause.clone(),
            ty: Type::Text,
            truthy: Some(true),
            hint: Hint::Serialized(value),
            origins: Default::default(),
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
