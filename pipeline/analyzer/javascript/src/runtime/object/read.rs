//! Reading properties.

use super::{array, function, key_value, proxy};
use crate::Machine;
use crate::builtins::{globals, string};
use crate::engine::{Arguments, Flow, Kind, ObjectId, Property, Str, Type, Unknown, Value, cause};
use crate::runtime::{SPECIAL_KEY, Special, call, convert, errors, unknowns};

#[inline]
pub fn get(m: &mut Machine, target: &Value, key: &Str) -> Flow {
    match target {
        Value::Object(id) => get_from(m, *id, key, target),
        _ => get_of_primitive(m, target, key),
    }
}

fn get_of_primitive(m: &mut Machine, target: &Value, key: &Str) -> Flow {
    match target {
        Value::Str(text) if *key == m.runtime.keys.length => {
            return Ok(Value::Float(string::length(text) as f64));
        }
        Value::Str(text) if let Some(index) = array::index(key) => {
            return Ok(string::unit_at(m, text, index));
        }
        Value::Unknown(unknown) => return unknowns::member(m, unknown, key),
        _ => {}
    }
    match convert::prototype_of_primitive(m, target) {
        Some(prototype) => get_from(m, prototype, key, target),
        None => errors::type_error(m, format!("reads `{}` of undefined", convert::key_text(key))),
    }
}

#[inline]
pub fn get_from(m: &mut Machine, id: ObjectId, key: &Str, receiver: &Value) -> Flow {
    let mut link = id;
    let mut open = None;
    loop {
        let object = &m.heap[link];
        match object.properties.get(key) {
            Some(property)
                if !property.flags.accessor && !matches!(property.value, Value::Maybe(_)) =>
            {
                return Ok(property.value.clone());
            }
            Some(property) => return read_property(m, link, &property.clone(), receiver),
            None => {}
        }
        let parent = object.parent;
        if object.open.is_some() {
            open = open.or(Some(link));
        }
        if !matches!(object.kind, Kind::Plain)
            && let Some(value) = get_unstored(m, link, key, receiver)?
        {
            return Ok(value);
        }
        match parent {
            Some(parent) => link = parent,
            None => break,
        }
    }
    if id == m.runtime.global && globals::is_lazy(key) {
        return Ok(globals::find(m, key)?.unwrap_or_default());
    }
    let open = open.filter(|_| !key.starts_with(SPECIAL_KEY));
    Ok(open.map_or(Value::Undefined, |open| unknowns::unlisted_member(m, open, key)))
}

/// Reads an accessor, or a property that may be absent.
fn read_property(m: &mut Machine, holder: ObjectId, property: &Property, receiver: &Value) -> Flow {
    let mut own = |m: &mut Machine| match property.flags.accessor {
        true if lacks_private_getter(m, property) => {
            errors::type_error(m, "reads a private name that has only a setter".to_owned())
        }
        true => m.split(property.value.inner(), &mut |m, it| read_accessor(m, &it, receiver)),
        false => Ok(property.value.inner().clone()),
    };
    let Value::Maybe(maybe) = &property.value else { return own(m) };
    let object = &m.heap[holder];
    if object.open.is_some() && !property.flags.accessor {
        return Ok(property.value.clone().present());
    }
    let parent = object.parent;
    m.fork(&maybe.guard, &mut own, &mut |m| {
        parent.map_or(Ok(Value::Undefined), |parent| get_from(m, parent, &property.key, receiver))
    })
}

fn lacks_private_getter(m: &Machine, property: &Property) -> bool {
    let is_setter = |id| matches!(&m.heap[id].kind, Kind::Special(Special::Accessor { get, .. }) if get.is_nullish());
    super::is_private(&property.key) && property.value.as_object().is_some_and(is_setter)
}

fn read_accessor(m: &mut Machine, accessor: &Value, receiver: &Value) -> Flow {
    let Value::Object(id) = accessor else {
        return Ok(accessor.as_unknown().map_or(Value::Undefined, |it| it.derive(Type::Any)));
    };
    match &m.heap[*id].kind {
        Kind::Special(Special::Binding(frame, index, None)) => {
            let value = m.heap.load(frame, *index);
            let value = errors::initialized(m, value)?;
            crate::libraries::lazy::force(m, value)
        }
        Kind::Special(Special::Binding(frame, index, Some(key))) => {
            let module = frame.get(*index);
            let key = key.clone();
            // Modules that re-export each other's names would otherwise go round for ever.
            m.deeper(|m| if module.is_nullish() { Ok(module) } else { get(m, &module, &key) })
        }
        Kind::Special(Special::Accessor { get, .. }) if !get.is_nullish() => {
            call::call(m, &get.clone(), Arguments::new(receiver.clone(), []))
        }
        _ => Ok(Value::Undefined),
    }
}

/// The properties of arrays, functions and proxies that are not stored as such.
#[inline]
fn get_unstored(m: &mut Machine, id: ObjectId, key: &Str, receiver: &Value) -> Flow<Option<Value>> {
    Ok(match &m.heap[id].kind {
        Kind::List(items) if *key == m.runtime.keys.length => Some(array::length_of(items)),
        Kind::List(_) => array::index(key).and_then(|index| array::item(m, id, index)),
        &Kind::Special(Special::Proxy { target, handler }) => {
            let arguments = [target.into(), key_value(key), receiver.clone()];
            Some(match proxy::trap(m, target, handler, "get", arguments)? {
                Some(value) => value,
                None => get_from(m, target, key, receiver)?,
            })
        }
        _ => function::add_lazy_field(m, id, key)?.then(|| super::slot(m, id, key)).flatten(),
    })
}

pub fn get_computed(m: &mut Machine, target: Value, key: Value) -> Flow {
    match (&target, array::number_index(&key)) {
        (Value::Object(id), Some(index)) if let Some(item) = array::item(m, *id, index) => {
            return Ok(item);
        }
        (Value::Undefined | Value::Null, _) => {
            return errors::type_error(m, "reads a property of undefined".to_owned());
        }
        _ => {}
    }
    match convert::to_key(m, &key)? {
        Ok(key) => get(m, &target, &key),
        Err(key) => unknowns::with_object(m, &target, &mut |m, target| get_any(m, &target, &key)),
    }
}

/// `target[key]` where the key is not known.
fn get_any(m: &mut Machine, target: &Value, key: &Unknown) -> Flow {
    let id = match target {
        Value::Object(id) => *id,
        Value::Unknown(target) => return Ok(target.part("()").into()),
        _ => return Ok(key.derive(Type::Any)),
    };
    let id = proxy::parts(m, id).map_or(id, |(target, _)| target);
    // It may also be something inherited, or a length.
    let mut values = vec![key.derive(Type::Any)];
    values.extend(m.heap[id].list().into_iter().flatten().cloned());
    values.extend(m.heap[id].unlisted());
    let links: Vec<ObjectId> = super::chain(m, id).collect();
    for link in
        links.into_iter().filter(|link| !m.runtime.prototypes.has(*link)).collect::<Vec<_>>()
    {
        let mut fields: Vec<Property> = m.heap[link].properties.iter().cloned().collect();
        fields.retain(|field| {
            field.key != m.runtime.keys.constructor && unknowns::may_be_key(key, &field.key)
        });
        m.spend(fields.len())?;
        for field in fields {
            if field.flags.accessor {
                m.perhaps(&key.cause, &mut |m| {
                    values.push(read_property(m, link, &field, target)?);
                    Ok(Value::Undefined)
                })?;
            } else {
                values.push(field.value);
            }
        }
    }
    Ok(m.any_of(values, &key.cause))
}

pub fn get_super(m: &mut Machine, home: &Value, key: &Value, this: &Value) -> Flow {
    let Value::Object(home) = home else {
        return Ok(m.skip(cause::UNMODELLED_FEATURE, "this use of `super` is not modelled".into()));
    };
    match (m.heap[*home].parent, convert::to_key(m, key)?) {
        (Some(parent), Ok(key)) => get_from(m, parent, &key, this),
        (Some(parent), Err(key)) => get_any(m, &parent.into(), &key),
        (None, _) => errors::type_error(m, "there is no `super`".to_owned()),
    }
}
