//! `Object`.

use super::{class, known, methods};
use crate::Machine;
use crate::engine::{Arguments, Flags, Flow, Hint, Kind, ObjectId, Str, Type, Value};
use crate::runtime::integrity::Level;
use crate::runtime::{SPECIAL_KEY, Special, call, convert, integrity, object, well_known_symbol};

pub fn install(m: &mut Machine) {
    let prototype = m.runtime.prototypes.object;
    let construct = |m: &mut Machine, a: Arguments| {
        Ok(if a.get(0).is_nullish() { object::new_object(m).into() } else { a.get(0) })
    };
    class(
        m,
        "Object",
        prototype,
        construct,
        &[
            ("keys", |m, a| keys(m, &a, false, false)),
            ("getOwnPropertyNames", |m, a| keys(m, &a, true, false)),
            ("getOwnPropertySymbols", |m, a| keys(m, &a, true, true)),
            ("values", |m, a| list_entries(m, &a, |_, _, value| value)),
            ("entries", |m, a| {
                list_entries(m, &a, |m, key, value| {
                    object::new_array(m, vec![key.into(), value]).into()
                })
            }),
            ("assign", assign),
            ("defineProperty", define_property),
            ("getOwnPropertyDescriptor", |m, a| object::describe(m, a.get(0), a.get(1))),
            ("getPrototypeOf", prototype_of),
            ("setPrototypeOf", |m, a| {
                a.get(0)
                    .as_object()
                    .into_iter()
                    .for_each(|id| object::set_parent(m, id, &a.get(1)));
                Ok(a.get(0))
            }),
            ("hasOwn", |m, a| object::has(m, &a.get(0), &a.get(1), false)),
            ("freeze", |m, a| integrity::raise(m, a.get(0), Level::Frozen)),
            ("seal", |m, a| integrity::raise(m, a.get(0), Level::Sealed)),
            ("preventExtensions", |m, a| integrity::raise(m, a.get(0), Level::Closed)),
            ("isFrozen", |m, a| integrity::reaches(m, a.get(0), Level::Frozen)),
            ("isSealed", |m, a| integrity::reaches(m, a.get(0), Level::Sealed)),
            ("isExtensible", |m, a| {
                integrity::reaches(m, a.get(0), Level::Closed).and_then(|it| m.negate(it))
            }),
        ],
    );
    methods(
        m,
        prototype,
        &[
            ("hasOwnProperty", |m, a| object::has(m, &a.this, &a.get(0), false)),
            ("propertyIsEnumerable", |m, a| {
                let descriptor = object::describe(m, a.this.clone(), a.get(0))?;
                if descriptor.is_nullish() {
                    Ok(false.into())
                } else {
                    object::get(m, &descriptor, &"enumerable".into())
                }
            }),
            ("valueOf", |_, a| Ok(a.this)),
            ("toString", tag),
        ],
    );
}

/// A list made from an object, or from one that may be there, followed by whatever else it may
/// hold.
fn listing(
    m: &mut Machine,
    subject: Value,
    list: &dyn Fn(&mut Machine, ObjectId) -> Flow<Vec<Value>>,
) -> Flow {
    let items = match &subject {
        Value::Object(id) => list(m, *id)?,
        Value::Str(text) => {
            m.spend(text.len())?;
            let array = object::new_array(
                m,
                text.chars().map(|character| character.to_string().into()).collect(),
            );
            list(m, array)?
        }
        Value::Unknown(unknown) => match unknown.hint {
            Hint::Candidate(id) => {
                list(m, id)?.into_iter().map(|item| item.maybe(&unknown.cause)).collect()
            }
            _ => vec![Value::any_entries(&unknown.cause)],
        },
        _ => Vec::new(),
    };
    Ok(object::new_array(m, items).into())
}

fn keys(m: &mut Machine, a: &Arguments, hidden_too: bool, symbols: bool) -> Flow {
    listing(m, a.get(0), &|m, id| {
        let keys = object::own_keys(m, id, hidden_too)?.into_iter();
        let keys = keys.filter(|(key, _)| {
            key.starts_with(SPECIAL_KEY) == symbols && !(symbols && key[1..].starts_with('#'))
        });
        let more = m.heap[id].open.iter().filter(|_| !symbols).map(Value::any_entries);
        Ok(keys
            .map(|(key, guard)| guard.iter().fold(object::key_value(&key), Value::maybe))
            .chain(more)
            .collect())
    })
}

fn list_entries(
    m: &mut Machine,
    a: &Arguments,
    make: fn(&mut Machine, Str, Value) -> Value,
) -> Flow {
    listing(m, a.get(0), &|m, id| {
        let entries = object::entries(m, id, false)?.into_iter().map(|(key, value)| match value {
            Value::Maybe(maybe) => make(m, key, maybe.value.clone()).maybe(&maybe.guard),
            value => make(m, key, value),
        });
        let mut items: Vec<Value> = entries.collect();
        items.extend(m.heap[id].open.iter().map(Value::any_entries));
        Ok(items)
    })
}

fn assign(m: &mut Machine, a: Arguments) -> Flow {
    if let Value::Object(target) = a.get(0) {
        for source in &a.positional[1..] {
            object::copy_fields(m, target, &source.clone().present(), true)?;
        }
    }
    Ok(a.get(0))
}

fn define_property(m: &mut Machine, a: Arguments) -> Flow {
    let Value::Object(id) = a.get(0) else { return Ok(a.get(0)) };
    let (key, descriptor) = match (convert::to_key(m, &a.get(1))?, a.get(2)) {
        (Ok(key), Value::Object(descriptor)) => (key, descriptor),
        (Ok(key), other) => return object::set(m, &id.into(), &key, other).map(|_| id.into()),
        (Err(unknown), _) => {
            m.heap.edit(id).open = Some(unknown.cause.clone());
            return Ok(id.into());
        }
    };
    let fields = &m.heap[descriptor].properties;
    let [get, set, value, enumerable] = ["get", "set", "value", "enumerable"]
        .map(|name| fields.named(name).cloned().map(Value::present));
    let existing =
        m.heap[id].properties.get(&key).map(|property| (property.value.clone(), property.flags));
    let hidden = match enumerable {
        Some(flag) => matches!(m.decide(&flag)?, Ok(false)),
        None => existing.as_ref().is_none_or(|(_, flags)| flags.hidden),
    };
    if [&get, &set].into_iter().flatten().any(|function| !function.is_nullish()) {
        let (old_get, old_set) = object::accessor_pair(m, id, &key).unwrap_or_default();
        object::define_accessor(
            m,
            id,
            &key,
            Special::Accessor { get: get.unwrap_or(old_get), set: set.unwrap_or(old_set) },
            hidden,
        );
        return Ok(id.into());
    }
    match (value, existing) {
        (Some(value), _) if m.heap[id].list().is_some() && object::array_index(&key).is_some() => {
            object::set(m, &id.into(), &key, value)?;
        }
        (Some(value), _) => {
            object::define(m, id, &key, value, Flags { hidden, accessor: false, ..Flags::PLAIN })
        }
        (None, Some((value, flags))) => {
            object::define(m, id, &key, value, Flags { hidden, ..flags })
        }
        (None, None) if key == m.runtime.keys.prototype => {}
        (None, None) => object::define(
            m,
            id,
            &key,
            Value::Undefined,
            Flags { hidden, accessor: false, ..Flags::PLAIN },
        ),
    }
    Ok(id.into())
}

fn prototype_of(m: &mut Machine, a: Arguments) -> Flow {
    let prototypes = m.runtime.prototypes;
    Ok(match a.get(0) {
        Value::Object(id) => {
            let id = object::proxy(m, id).map_or(id, |(target, _)| target);
            m.heap[id].parent.map_or(Value::Null, Value::from)
        }
        Value::Unknown(unknown) => unknown.assuming(true),
        Value::Str(_) => prototypes.string.into(),
        Value::Float(_) => prototypes.number.into(),
        Value::Bool(_) => prototypes.boolean.into(),
        Value::Symbol(_) => prototypes.symbol.into(),
        _ => prototypes.object.into(),
    })
}

/// `Object.prototype.toString`.
fn tag(m: &mut Machine, a: Arguments) -> Flow {
    let name = match &a.this {
        Value::Undefined => "Undefined",
        Value::Null => "Null",
        Value::Bool(_) => "Boolean",
        Value::Symbol(_) => "Symbol",
        Value::Int(_) => "BigInt",
        Value::Str(_) => "String",
        Value::Unknown(unknown) => return Ok(unknown.derive(Type::Text)),
        Value::Object(_) if call::is_callable(m, &a.this) => "Function",
        Value::Object(id) if matches!(m.heap[*id].kind, Kind::List(_)) => "Array",
        Value::Object(_) => match object::get(m, &a.this, &well_known_symbol("toStringTag"))? {
            Value::Undefined => "Object",
            custom => {
                return Ok(
                    format!("[object {}]", known!(convert::to_text(m, &custom), Text)).into()
                );
            }
        },
        _ => "Number",
    };
    Ok(format!("[object {name}]").into())
}
