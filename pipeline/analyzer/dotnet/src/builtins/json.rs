//! JSON values, which are plain lists and maps, and what is sent on the wire.

use crate::engine::{Extent, Flow, Hint, Kind, ObjectId, Str, Type, Value, View, cause};
use crate::runtime::{
    Invocation, Machine, Special, call_static, concatenate, list, map, special, type_of,
    unknown_from_any, unmodelled,
};

/// One of System.Text.Json's naming policies, by the name of its property; empty for none.
pub type Naming<'a> = &'a str;

pub fn apply_naming(policy: Naming, name: &str) -> String {
    let separator = match policy {
        "" => return name.to_owned(),
        "CamelCase" => return camel_case(name),
        _ if policy.starts_with("Snake") => '_',
        _ => '-',
    };
    let chars: Vec<char> = name.chars().collect();
    let mut converted = String::new();
    for (at, c) in chars.iter().enumerate() {
        let before = at.checked_sub(1).map(|before| chars[before]);
        let ends_acronym = before.is_some_and(char::is_uppercase)
            && chars.get(at + 1).is_some_and(|next| next.is_lowercase());
        let follows_word =
            before.is_some_and(|before| before.is_lowercase() || before.is_numeric());
        converted.extend((c.is_uppercase() && (follows_word || ends_acronym)).then_some(separator));
        converted.push(*c);
    }
    if policy.ends_with("Upper") { converted.to_uppercase() } else { converted.to_lowercase() }
}

fn camel_case(name: &str) -> String {
    let capitals = name.chars().take_while(|c| c.is_uppercase()).count();
    let lowered =
        if capitals > 1 && capitals < name.chars().count() { capitals - 1 } else { capitals };
    name.chars()
        .take(lowered)
        .flat_map(char::to_lowercase)
        .chain(name.chars().skip(lowered))
        .collect()
}

pub fn view(m: &mut Machine, id: ObjectId) -> Flow<View> {
    let object = m.heap[id].clone();
    let program = m.runtime.program();
    let is_wire = type_of(m, &id.into())
        .is_some_and(|ty| program.ancestry(&ty).iter().any(|base| base.is("WireObject")));
    Ok(match object.kind {
        // A list of tools may be in any order, but not a list of values in a schema.
        Kind::List(items) => match super::ordering::doubt(m, &id.into()) {
            Some(doubt)
                if items.iter().any(|item| matches!(item, Value::Str(_) | Value::Int(_))) =>
            {
                View::Other(doubt)
            }
            _ => View::List(items),
        },
        Kind::Map(entries) => {
            let open =
                object.open.or_else(|| entries.values().find_map(|(key, _)| key.doubt().cloned()));
            let fields = entries
                .into_values()
                .filter_map(|(key, value)| Some((key.as_str()?.clone(), value)));
            View::Record(fields.collect(), open)
        }
        Kind::Special(Special::Enum(ty, _)) if !ty.is_own() => {
            match concatenate(m, &[id.into()])? {
                Value::Str(name) => View::Other(camel_case(&name).into()),
                other => View::Other(other),
            }
        }
        _ if is_wire => {
            let fields = object.properties.iter().filter(|field| !field.value.is_nullish());
            let key = |name: &str| {
                Str::from(if name == "Meta" { "_meta".to_owned() } else { camel_case(name) })
            };
            View::Record(
                fields.map(|field| (key(&field.key), field.value.clone())).collect(),
                object.open,
            )
        }
        _ => View::Other(unmodelled(m, "the JSON form of this object")),
    })
}

pub fn parse(m: &mut Machine, text: &Value) -> Flow {
    if let Some(Hint::Serialized(value)) = text.as_unknown().map(|unknown| &unknown.hint) {
        return Ok(value.clone());
    }
    match text.as_str().map(|text| serde_json::from_str(text)) {
        Some(Ok(json)) => m.import_json(&json),
        Some(Err(error)) => {
            Ok(m.unknown(cause::UNMODELLED_FEATURE, format!("the text is not plain JSON: {error}")))
        }
        None => Ok(unknown_from_any(m, &[text], Type::Any, "this source of JSON")),
    }
}

pub fn deep_copy(m: &mut Machine, value: &Value) -> Flow {
    serialize(m, value, Some(""), false)
}

/// Calls a method of the models' class `JsonObjects`.
pub fn call_model(m: &mut Machine, name: &str, arguments: impl IntoIterator<Item = Value>) -> Flow {
    let owner = m.runtime.program().library_type("JsonObjects", Vec::new());
    call_static(m, &owner, Invocation::new(name, Value::Null, arguments))
}

/// Of such an entry, only the declared type's properties would be written.
fn holds_derived(m: &Machine, collection: ObjectId) -> bool {
    let declared = super::collections::element_type(m, &collection.into());
    let mut types = m.heap[collection].values().filter_map(|entry| type_of(m, entry.inner()));
    declared.is_own() && types.any(|ty| ty.is_own() && ty.id() != declared.id())
}

/// Objects and collections as JSON values. `naming` is None when it is not known.
pub fn serialize(m: &mut Machine, value: &Value, naming: Option<Naming>, omits_null: bool) -> Flow {
    let id = match value {
        Value::Maybe(maybe) => {
            return Ok(serialize(m, &maybe.value, naming, omits_null)?.maybe(&maybe.guard));
        }
        _ if value.has_alternatives() => {
            return m.split(value, &mut |m, one| serialize(m, &one, naming, omits_null));
        }
        _ if m.is_query(value) => {
            return m.read_query(value, Extent::Whole, &mut |m, items| {
                serialize(m, &items, naming, omits_null)
            });
        }
        Value::Object(id) if special(m, value).is_none() => *id,
        Value::Object(_) => return Ok(unmodelled(m, "the JSON form of this object")),
        _ => return Ok(value.clone()),
    };
    m.deeper(|m| {
        let is_anonymous = type_of(m, value).is_some_and(|ty| ty.is("Anonymous"));
        let inner = |m: &mut Machine, value: &Value| serialize(m, value, naming, omits_null);
        match (super::collections::size(m, value).is_some(), naming) {
            (false, Some(policy)) if is_anonymous => {
                let fields: Vec<_> = m.heap[id]
                    .properties
                    .iter()
                    .filter(|field| !(omits_null && field.value.is_nullish()))
                    .cloned()
                    .collect();
                let fields = fields.iter().map(|field| {
                    Ok((apply_naming(policy, &field.key).into(), inner(m, &field.value)?))
                });
                let fields = fields.collect::<Flow<_>>()?;
                Ok(map(m, fields))
            }
            (false, Some(policy)) if type_of(m, value).is_some_and(|ty| ty.is_own()) => {
                let arguments = [value.clone(), policy.into(), omits_null.into()];
                call_model(m, "Members", arguments).and_then(|members| inner(m, &members))
            }
            (false, _) => Ok(unmodelled(m, "the JSON form of this object")),
            _ if holds_derived(m, id) => Ok(unmodelled(m, "the JSON form of a derived class")),
            _ => match view(m, id)? {
                View::List(items) => items
                    .iter()
                    .map(|item| inner(m, item))
                    .collect::<Flow<_>>()
                    .map(|items| list(m, items)),
                View::Record(fields, open) => {
                    let fields = fields
                        .into_iter()
                        .map(|(key, value)| Ok((key, inner(m, &value)?)))
                        .collect::<Flow<_>>()?;
                    let copy = map(m, fields);
                    copy.as_object().into_iter().for_each(|id| m.heap.edit(id).open = open.clone());
                    Ok(copy)
                }
                View::Other(other) => Ok(other),
            },
        }
    })
}
