//! Assigning and deleting properties.

use super::descriptor::{self, Descriptor, Own};
use super::{array, function, integrity, key_value, proxy};
use crate::Machine;
use crate::engine::{Arguments, Flags, Flow, Kind, ObjectId, Str, Type, Unknown, Value, cause};
use crate::runtime::{Mode, Special, call, convert, errors, unknowns};

/// An assignment, which gives its value.
#[inline]
pub fn set(m: &mut Machine, target: &Value, key: &Str, value: Value) -> Flow {
    let holder = match target {
        Value::Object(id) => *id,
        Value::Unknown(_) => return set_of_unknown(m, target, &key_value(key), value),
        _ => match convert::prototype_of_primitive(m, target) {
            Some(prototype) => prototype,
            None => return errors::type_error(m, format!("sets `{key}` of undefined")),
        },
    };
    if !assign(m, holder, key, value.clone(), target)? {
        errors::refuse(m, "changes a property that cannot be changed")?;
    }
    Ok(value)
}

fn set_of_unknown(m: &mut Machine, target: &Value, key: &Value, value: Value) -> Flow {
    unknowns::with_object(m, target, &mut |m, target| match &target {
        Value::Unknown(owner) => m.escape(&value, owner).map(|()| Value::Undefined),
        _ => set_computed(m, &target, key, value.clone()),
    })?;
    Ok(value)
}

/// Assigns through the setters and limits of `id` and its prototypes. Gives whether it was allowed.
pub fn assign(
    m: &mut Machine,
    id: ObjectId,
    key: &Str,
    value: Value,
    receiver: &Value,
) -> Flow<bool> {
    let mut next = Some(id);
    while let Some(link) = next {
        let object = &m.heap[link];
        next = object.parent;
        let found = match (object.properties.get(key), &object.kind) {
            (Some(property), _) => Some((property.value.clone(), property.flags)),
            (None, Kind::Plain) => None,
            (None, &Kind::Special(Special::Proxy { target, handler })) => {
                let arguments = [target.into(), key_value(key), value.clone(), receiver.clone()];
                return match proxy::trap(m, target, handler, "set", arguments)? {
                    Some(answer) => proxy::agrees(m, &answer),
                    None if receiver.as_object() == Some(link) => {
                        proxy::doubt_trap(m, handler, "getOwnPropertyDescriptor");
                        proxy::doubt_trap(m, handler, "defineProperty");
                        let has_setter =
                            super::lookup(m, target, key).is_some_and(|it| it.flags.accessor);
                        let receiver = if has_setter { link } else { target };
                        assign(m, target, key, value, &receiver.into())
                    }
                    None => assign(m, target, key, value, receiver),
                };
            }
            (None, _) => match descriptor::own(m, link, key)? {
                Own::Present(value, flags) => Some((value, flags)),
                _ => None,
            },
        };
        match found {
            Some((accessor, flags)) if flags.accessor => {
                return call_setter(m, &accessor, receiver, value);
            }
            Some((_, flags)) if flags.read_only && m.runtime.mode != Mode::Library => {
                return Ok(false);
            }
            Some(_) if receiver.as_object() == Some(link) && is_ordinary(m, link) => {
                m.heap.edit(link).properties.set(key, value);
                return Ok(true);
            }
            Some(_) => break,
            None => {}
        }
    }
    let Value::Object(receiver) = *receiver else { return Ok(false) };
    if array::index(key).is_some() && m.runtime.prototypes.has(receiver) {
        m.skip(
            cause::UNMODELLED_FEATURE,
            "an item of a built-in prototype is not modelled".to_owned(),
        );
    }
    if receiver == id && is_ordinary(m, id) && integrity::level(m, id).is_none() {
        m.heap.edit(id).properties.set(key, value);
        return Ok(true);
    }
    if starts_module_queue(m, receiver, key, &value) {
        crate::runtime::synchronize(m, receiver);
    }
    let wanted = match descriptor::own(m, receiver, key)? {
        Own::Present(_, flags) if flags.accessor || flags.read_only && receiver != id => {
            return Ok(false);
        }
        Own::Present(..) => Descriptor { value: Some(value), ..Descriptor::default() },
        _ => Descriptor::of_field(value, Flags::PLAIN),
    };
    descriptor::define_own(m, receiver, key, wanted)
}

/// Webpack writes `(queue = []).d = -1` for a module that awaits. The queue does a promise's job,
/// and ends the same whether the module finishes early or late.
fn starts_module_queue(m: &Machine, id: ObjectId, key: &Str, value: &Value) -> bool {
    key.as_str() == "d"
        && value.is(&Value::Float(-1.0))
        && m.heap[id].list().is_some_and(Vec::is_empty)
}

/// Whether all its properties are stored as such, and none depends on another.
#[inline]
fn is_ordinary(m: &Machine, id: ObjectId) -> bool {
    !matches!(
        m.heap[id].kind,
        Kind::List(_) | Kind::Special(Special::Sparse | Special::Proxy { .. })
    )
}

fn call_setter(m: &mut Machine, accessor: &Value, receiver: &Value, value: Value) -> Flow<bool> {
    let mut is_allowed = false;
    m.visit_entry(accessor.clone(), &mut |m, accessor| {
        m.split(&accessor, &mut |m, accessor| {
            let Some((_, setter)) = descriptor::functions_of(m, &accessor) else {
                return Ok(Value::Undefined);
            };
            if setter.is_nullish() {
                return Ok(setter);
            }
            is_allowed = true;
            call::call(m, &setter, Arguments::new(receiver.clone(), [value.clone()]))
        })
    })?;
    Ok(is_allowed)
}

pub fn set_computed(m: &mut Machine, target: &Value, key: &Value, value: Value) -> Flow {
    match (target, array::number_index(key)) {
        (Value::Object(id), Some(index)) if array::set_item(m, *id, index, &value) => {
            return Ok(value);
        }
        (Value::Unknown(_), _) => return set_of_unknown(m, target, key, value),
        _ => {}
    }
    match (convert::to_key(m, key)?, target) {
        (Ok(key), _) => return set(m, target, &key, value),
        (Err(key), Value::Object(id)) => set_any(m, *id, &key, &value),
        _ => {}
    }
    Ok(value)
}

/// Stores a value under a key that is not known.
pub(super) fn set_any(m: &mut Machine, id: ObjectId, key: &Unknown, value: &Value) {
    let id = proxy::parts(m, id).map_or(id, |(target, _)| target);
    // The SDKs refuse a name that is taken, which their models cannot tell of an unknown one.
    let is_new = m.runtime.mode == Mode::Library;
    let fields = m.heap[id].properties.iter();
    let others = fields.filter(|field| is_new || !unknowns::may_be_key(key, &field.key));
    let others: Vec<_> = others.cloned().collect();
    m.write_anywhere(id, value, &key.cause);
    let object = m.heap.edit(id);
    others.into_iter().for_each(|field| object.properties.set(&field.key, field.value));
    if let Some(items) = object.list_mut() {
        items.extend([value.clone().maybe(&key.cause), Value::any_entries(&key.cause)]);
    }
    array::forget_sparse_length(m, id, &key.cause);
}

/// Makes a property of a literal, a class or an instance.
pub fn define_computed(m: &mut Machine, id: ObjectId, key: &Value, wanted: Descriptor) -> Flow<()> {
    match convert::to_key(m, key)? {
        Ok(key) => descriptor::define_or_throw(m, id, &key, wanted)?,
        // An unknown name of a method is a symbol that has no model.
        Err(_) if wanted.enumerable == Some(false) => {}
        Err(key) => set_any(m, id, &key, &wanted.value.unwrap_or_else(|| key.derive(Type::Any))),
    }
    Ok(())
}

/// The `delete` operator.
pub fn delete(m: &mut Machine, target: Value, key: Value) -> Flow {
    unknowns::with_object(m, &target, &mut |m, target| {
        let id = match convert::to_object(m, &target)? {
            Ok(id) => id,
            Err(unknown) => return Ok(unknown.derive(Type::Bool)),
        };
        let is_gone = match convert::to_key(m, &key)? {
            Ok(key) => remove(m, id, &key)?,
            Err(key) => return Ok(remove_any(m, id, &key)),
        };
        if !is_gone {
            errors::refuse(m, "deletes a property that cannot be deleted")?;
        }
        Ok(is_gone.into())
    })
}

fn remove_any(m: &mut Machine, id: ObjectId, key: &Unknown) -> Value {
    let id = proxy::parts(m, id).map_or(id, |(target, _)| target);
    let object = m.heap.edit(id);
    let fields = object.properties.iter_mut().filter(|field| unknowns::may_be_key(key, &field.key));
    fields.for_each(|field| field.value = field.value.clone().maybe(&key.cause));
    if object.list().is_some() {
        m.forget(id, &key.cause);
    }
    key.derive(Type::Bool)
}

/// Gives whether the property is gone.
pub fn remove(m: &mut Machine, id: ObjectId, key: &Str) -> Flow<bool> {
    if let Some((target, handler)) = proxy::parts(m, id) {
        let arguments = [target.into(), key_value(key)];
        return match proxy::trap(m, target, handler, "deleteProperty", arguments)? {
            Some(answer) => proxy::agrees(m, &answer),
            None => remove(m, target, key),
        };
    }
    function::add_lazy_field(m, id, key)?;
    match descriptor::own(m, id, key)? {
        Own::Absent => return Ok(true),
        Own::Present(_, flags) if flags.fixed => return Ok(false),
        _ if array::index(key).is_some() => array::make_sparse(m, id),
        _ => {}
    }
    m.spend(m.heap[id].properties.len() / 4)?;
    m.heap.edit(id).properties.remove(key);
    Ok(true)
}
