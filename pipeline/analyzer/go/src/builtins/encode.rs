//! `json.Marshal`, by way of a tree: `map[string]any`, `[]any` and scalars, any of which may be
//! unknown.

use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value as Json;

use super::decode::parse;
use super::reflect::tag_value;
use crate::Machine;
use crate::engine::{
    Arguments, Flow, Hint, Key, Kind, Language, Map, Native, Str, Type, Unknown, Value, cause,
    limits,
};
use crate::project::Program;
use crate::project::types::{ANY, ANY_MAP, BYTES, FLOAT32, MOST_NESTING, Shape, TypeId};
use crate::runtime::values::{self, plain};
use crate::runtime::{Go, access, call, collections, operators};

pub fn function(name: &str) -> Option<Native<Go>> {
    Some(match name {
        "Tree" => |m, a| tree(m, &a.get(0), 0),
        "Marshal" => |m, a| {
            let tree = tree(m, &a.get(0), 0)?;
            m.note_message(&tree)?;
            let text = match m.export_json(&tree)? {
                (Some(json), holes) if holes.is_empty() && !has_exponent_of_its_own(&json) => {
                    text(&json, a.get(1).as_str().map_or("", Str::as_str)).into()
                }
                (json, holes) => {
                    let cause = match (holes.first(), json) {
                        (Some(hole), _) => hole.cause.clone(),
                        (_, Some(_)) => m.cause(
                            cause::UNMODELLED_FEATURE,
                            "the text of this number is not modelled",
                        ),
                        _ => m.cause(cause::ERROR, "it is not JSON"),
                    };
                    Unknown {
                        cause,
                        ty: Type::Text,
                        truthy: Some(true),
                        hint: Hint::Serialized(tree),
                        origins: Default::default(),
                    }
                    .into()
                }
            };
            Ok(values::boxed(m, BYTES, text))
        },
        _ => return None,
    })
}

/// Whether it holds a number that Go writes out in full and `serde_json` with an exponent.
fn has_exponent_of_its_own(json: &Json) -> bool {
    match json {
        Json::Number(number) if number.is_f64() => number.as_f64().is_some_and(|number| {
            (1e-6..1e-5).contains(&number.abs()) || (1e16..1e21).contains(&number.abs())
        }),
        Json::Array(items) => items.iter().any(has_exponent_of_its_own),
        Json::Object(fields) => fields.values().any(has_exponent_of_its_own),
        _ => false,
    }
}

fn text(json: &Json, indent: &str) -> String {
    let text = if indent.is_empty() {
        json.to_string()
    } else {
        let reindent = |line: &str| {
            indent.repeat((line.len() - line.trim_start().len()) / 2) + line.trim_start()
        };
        format!("{json:#}").lines().map(reindent).collect::<Vec<_>>().join("\n")
    };
    ['<', '>', '&', '\u{2028}', '\u{2029}']
        .into_iter()
        .fold(text, |text, c| text.replace(c, &format!("\\u{:04x}", c as u32)))
}

/// A field as `encoding/json` sees it.
pub struct WireField {
    pub name: Str,
    /// The embedded fields that lead to it, then its own name.
    pub path: Vec<Str>,
    pub ty: TypeId,
    pub options: Vec<String>,
    is_tagged: bool,
}

/// A struct's fields on the wire, and whether it embeds a type without a model, which may add more.
pub type WireFields = Rc<(Vec<WireField>, bool)>;

pub fn wire_fields(m: &mut Machine, ty: TypeId) -> WireFields {
    let program = &m.runtime.program;
    let known = m.runtime.wire_fields.entry(ty).or_insert_with(|| {
        let mut all = Vec::new();
        let is_open = gather(program, ty, &[], &mut vec![ty], &mut all);
        let rank = |field: &WireField| (field.path.len(), !field.is_tagged);
        let wins = |field: &WireField| {
            all.iter()
                .filter(|other| other.name == field.name && rank(other) <= rank(field))
                .count()
                == 1
        };
        let kept: Vec<bool> = all.iter().map(wins).collect();
        Rc::new((
            all.into_iter()
                .zip(kept)
                .filter_map(|(field, is_kept)| is_kept.then_some(field))
                .collect(),
            is_open,
        ))
    });
    known.clone()
}

fn gather(
    program: &Program,
    ty: TypeId,
    path: &[Str],
    seen: &mut Vec<TypeId>,
    all: &mut Vec<WireField>,
) -> bool {
    let mut is_open = path.len() > MOST_NESTING as usize;
    for field in
        program.structure(ty).fields().iter().filter(|_| path.len() <= MOST_NESTING as usize)
    {
        let tag = tag_value(&field.tag, "json").unwrap_or_default();
        let mut words = tag.split(',').map(str::to_owned);
        let name = words.next().filter(|name| !name.is_empty());
        let path = [path, std::slice::from_ref(&field.name)].concat();
        let inner = if let Shape::Pointer(inner) = *program.types.shape(field.ty) {
            inner
        } else {
            field.ty
        };
        match &*program.structure(inner) {
            _ if tag == "-" => {}
            Shape::Struct(_) if field.is_embedded && name.is_none() => {
                let is_new = !seen.contains(&inner);
                seen.push(inner);
                is_open |= is_new && gather(program, inner, &path, seen, all);
            }
            Shape::Unmodelled(..) if field.is_embedded && name.is_none() => is_open = true,
            _ if field.is_exported() => {
                let is_tagged = name.is_some();
                let options = words.collect();
                all.push(WireField {
                    name: name.map_or(field.name.clone(), Str::from),
                    path,
                    ty: field.ty,
                    options,
                    is_tagged,
                });
            }
            _ => {}
        }
    }
    is_open
}

pub fn tree(m: &mut Machine, value: &Value, depth: usize) -> Flow {
    m.spend(1)?;
    let id = match value {
        Value::Object(_) if depth > limits::JSON_DEPTH => {
            return Ok(m.unknown(cause::LIMIT, "the value is circular or too deep"));
        }
        Value::Object(id) => *id,
        Value::Maybe(maybe) => return Ok(tree(m, &maybe.value, depth)?.maybe(&maybe.guard)),
        Value::Float(number) if number.fract() == 0.0 && number.abs() < 9e18 => {
            return Ok(Value::Int(*number as i64));
        }
        Value::Undefined => return Ok(Value::Null),
        _ if value.has_alternatives() => {
            return m.split(value, &mut |m, one| tree(m, &one, depth + 1));
        }
        _ => return Ok(value.clone()),
    };
    let program = m.runtime.program.clone();
    let ty = values::object_type(m, id);
    let inner = plain(m, value);
    let is_nil_pointer = inner.is_nullish() && matches!(*program.structure(ty), Shape::Pointer(_));
    if !is_nil_pointer && let Some(own) = self_encoded(m, value, ty, depth)? {
        return Ok(own);
    }
    match (&m.heap[id].kind, &inner) {
        (_, Value::Str(bytes)) if values::is_bytes(m, value) => {
            Ok(BASE64_STANDARD.encode(bytes.as_bytes()).into())
        }
        (_, Value::Unknown(bytes)) if values::is_bytes(m, value) => {
            Ok(values::unknown(&bytes.cause))
        }
        (_, Value::Float(number)) if program.underlying(ty) == FLOAT32 => {
            tree(m, &(*number as f32).to_string().parse().map_or(Value::Null, Value::Float), depth)
        }
        _ if !inner.is(value) => tree(m, &inner, depth + 1),
        (Kind::List(_) | Kind::Map(_), _) => match operators::is_nil(m, value) {
            Value::Bool(true) => Ok(Value::Null),
            _ if m.heap[id].map().is_some() => map_tree(m, id, depth),
            _ => {
                // A slice's items have addresses, so their pointer methods count.
                let item_type = program.structure(ty).element().filter(|item| {
                    let pointer = || program.types.intern(Shape::Pointer(*item));
                    program.has_methods(*item)
                        && !values::is_array(m, id)
                        && ["MarshalJSON", "MarshalText"]
                            .iter()
                            .any(|name| program.has_method(pointer(), name) == Some(true))
                });
                let mut items = collections::elements(m, value);
                for item in &mut items {
                    if let Some(item_type) = item_type.filter(|_| item.doubt().is_none()) {
                        let own = values::copy(m, item.clone());
                        *item = access::pointer_to(m, own, item_type);
                    }
                    *item = tree(m, item, depth + 1)?;
                }
                // The order of a server's definitions is no part of them, unlike that of texts.
                if items.len() > 1
                    && collections::is_shuffled(m, value)
                    && items.iter().any(|item| item.as_str().is_some())
                {
                    let cause = collections::shuffled_cause(m);
                    items = items.into_iter().map(|item| item.maybe(&cause)).collect();
                }
                Ok(Go::new_list(m, items))
            }
        },
        (Kind::Plain, _) => struct_tree(m, id, depth),
        _ if access::target(m, value).is_some() => {
            access::dereference(m, value.clone()).and_then(|value| tree(m, &value, depth + 1))
        }
        _ => Ok(m.unknown(cause::ERROR, "a function cannot be written as JSON")),
    }
}

/// The tree of a value whose type says how it is written. A model's `Wire` method gives the value
/// to write instead.
fn self_encoded(m: &mut Machine, value: &Value, ty: TypeId, depth: usize) -> Flow<Option<Value>> {
    let program = m.runtime.program.clone();
    let has = |name: &str| program.has_method(ty, name) == Some(true);
    let encoder = *m.runtime.encoders.entry(ty).or_insert_with(|| {
        ["MarshalJSON", "Wire", "MarshalText"].into_iter().find(|name| has(name))
    });
    let Some(mut encoder) = encoder else { return Ok(None) };
    let is_own = |name: &str| {
        program
            .own_method(program.types.shape(ty).element().unwrap_or(ty), name)
            .is_some_and(|(method, _)| method.file.id == 0)
    };
    if is_own("Wire") {
        encoder = "Wire";
    }
    let result = call::method(m, &encoder.into(), Arguments::new(value.clone(), []))?;
    if encoder == "Wire" {
        return tree(m, &result, depth + 1).map(Some);
    }
    let text = plain(m, &values::spread(m, result, 2)[0]);
    Ok(Some(match encoder {
        "MarshalText" => text,
        _ => parse(m, &text)?.unwrap_or_else(|| m.unknown(cause::ERROR, "it is not valid JSON")),
    }))
}

fn map_tree(m: &mut Machine, id: crate::engine::ObjectId, depth: usize) -> Flow {
    let entries = m.heap[id].map().cloned().unwrap_or_default();
    let mut open = m.heap[id].open.clone();
    let mut fields = Vec::with_capacity(entries.len());
    for (key, value) in entries.into_values() {
        let writes_itself = values::type_of(m, &key)
            .is_some_and(|ty| m.runtime.program.own_method(ty, "MarshalText").is_some());
        let mut name = plain(m, &key);
        if writes_itself && name.as_str().is_none() {
            let written = call::method(m, &"MarshalText".into(), Arguments::new(key, []))?;
            name = plain(m, &values::spread(m, written, 2)[0]);
        }
        match name {
            Value::Str(name) => fields.push((name, tree(m, &value, depth + 1)?)),
            Value::Int(number) => {
                fields.push((number.to_string().into(), tree(m, &value, depth + 1)?))
            }
            other => open = other.doubt().or(values::unmodelled(m, "such a key").doubt()).cloned(),
        }
    }
    fields.sort_by(|a, b| a.0.as_str().cmp(&b.0));
    Ok(record(m, id, fields, open))
}

fn record(
    m: &mut Machine,
    source: crate::engine::ObjectId,
    fields: Vec<(Str, Value)>,
    open: Option<Rc<crate::engine::Cause>>,
) -> Value {
    let map: Map = fields
        .into_iter()
        .map(|(key, value)| (Key::Str(key.clone()), (key.into(), value)))
        .collect();
    let id = values::allocate(m, ANY_MAP, Kind::Map(Box::new(map)));
    let place = m.heap[source].place;
    let object = m.heap.edit(id);
    object.open = open;
    object.place = place;
    id.into()
}

fn struct_tree(m: &mut Machine, id: crate::engine::ObjectId, depth: usize) -> Flow {
    let wire = wire_fields(m, values::object_type(m, id));
    let mut open = m.heap[id].open.clone();
    if wire.1 {
        open = values::unmodelled(m, "an embedded type of another library").doubt().cloned();
    }
    let mut fields = Vec::new();
    'fields: for field in &wire.0 {
        let mut value = Value::from(id);
        for name in &field.path {
            if value.is_nullish() {
                continue 'fields;
            }
            value = match value.as_object().and_then(|id| m.heap[id].properties.get(name)) {
                Some(held) => held.value.clone().present(),
                None => access::member(m, value, name, access::read)?,
            };
        }
        let has = |option: &str| field.options.iter().any(|known| known == option);
        if (has("omitempty") && is_empty(m, &value, field.ty)?)
            || (has("omitzero") && is_zero(m, &value, field.ty)?)
        {
            continue;
        }
        // A struct is nearly always reached through a pointer, and then its fields' pointer methods
        // count.
        let is_addressed =
            values::is_struct(m, &value) && field.ty != ANY && m.runtime.addressed.contains(&id);
        let value = if is_addressed { access::pointer_to(m, value, field.ty) } else { value };
        let written = if has("string") {
            values::unmodelled(m, "the option `string`")
        } else {
            tree(m, &value, depth + 1)?
        };
        fields.push((field.name.clone(), written));
    }
    Ok(record(m, id, fields, open))
}

fn is_zero(m: &mut Machine, value: &Value, ty: TypeId) -> Flow<bool> {
    let zero = values::zero(m, ty);
    let is_nil = matches!(operators::is_nil(m, value), Value::Bool(true))
        == matches!(operators::is_nil(m, &zero), Value::Bool(true));
    Ok(is_nil && matches!(operators::equal(m, value, &zero, true, 0)?, Value::Bool(true)))
}

/// A value that may be empty is written, and its doubt with it.
fn is_empty(m: &mut Machine, value: &Value, ty: TypeId) -> Flow<bool> {
    Ok(match plain(m, value) {
        Value::Null | Value::Undefined => true,
        _ if matches!(
            *m.runtime.program.structure(ty),
            Shape::Interface { .. } | Shape::Pointer(_) | Shape::Struct(_)
        ) =>
        {
            false
        }
        Value::Bool(truth) => !truth,
        Value::Int(number) => number == 0,
        Value::Float(number) => number == 0.0,
        other => matches!(collections::length(m, other)?, Value::Int(0)),
    })
}
