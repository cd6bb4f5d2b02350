//! Reads and writes fields and properties, of objects and of types.

use std::rc::Rc;

use super::overloads::methods_named;
use super::{
    Invocation, Machine, Reference, Special, call_instance, convert, default_of, delegate,
    external, get_item, get_static, narrow, run, set_item, set_static, special, tasks, type_of,
    unknown_from_any,
};
use crate::builtins::{collections, json, reflection, strings};
use crate::engine::{self, Extent, Flow, Function, Kind, Place, Str, Type, Value};
use crate::project::types::{FIRST_PARAMETER, Field, Form, Method, Node, Parameter, Ty};

/// The field, and the type that declares it.
pub fn find_field(m: &Machine, ty: &Ty, name: &str) -> Option<(Rc<Field>, Ty)> {
    let program = m.runtime.program();
    let (name, class) = super::hiding::split(name);
    program
        .ancestry(ty)
        .into_iter()
        .filter(|owner| class.is_none() || owner.id() == class)
        .find_map(|owner| {
            let field = program
                .members(owner.id()?)
                .fields
                .iter()
                .find(|field| *field.name == *name)?
                .clone();
            Some((field, owner))
        })
}

pub fn field_type(m: &Machine, field: &Field, owner: &Ty) -> Ty {
    field.ty.substitute(&m.runtime.program().bindings(owner))
}

/// What an object holds under a name. A tuple's own name for an element holds the element's name,
/// as a symbol.
pub fn stored(m: &Machine, object: &Value, name: &Str) -> Option<Value> {
    let properties = &m.heap[object.as_object()?].properties;
    match &properties.get(name)?.value {
        Value::Symbol(element) => properties.get(element).map(|field| field.value.clone()),
        value => Some(value.clone()),
    }
}

pub fn get_member(m: &mut Machine, object: Value, name: &Str) -> Flow {
    match name.as_str() {
        "HasValue" if object.doubt().is_some() => {
            return super::binary(m, "!=", object, Value::Null);
        }
        "Result" if tasks::is_pending(m, &object) => return tasks::finish(m, object),
        _ if m.is_query(&object) => {
            return m
                .read_query(&object, Extent::Whole, &mut |m, items| get_member(m, items, name));
        }
        _ if object.has_alternatives() => {
            return m.split_defined(&object, &mut |m, one| get_member(m, one, name));
        }
        _ => {}
    }
    let object = narrow(m, object);
    let ty = type_of(m, &object);
    if let (Value::Object(_), Some(ty)) = (&object, &ty) {
        match find_field(m, ty, name) {
            Some((field, owner)) if field.modifiers.is_static => {
                return get_static(m, &owner, name);
            }
            Some((field, owner)) if field.getter.is_some() => {
                return run(m, field.getter.as_ref(), object, &owner, []);
            }
            Some(_) => return get_field(m, object, name),
            None => {}
        }
        if let Some(stored) = stored(m, &object, name) {
            return Ok(stored.present());
        }
        if let Some(group) = method_group(m, ty, name, &object) {
            return Ok(group);
        }
    }
    let is_model = ty.as_ref().is_some_and(|ty| matches!(ty.form, Form::Model(_)));
    if let Some(found) = reflection::member(m, &object, name)? {
        return Ok(found);
    }
    if let Some(found) = collections::member(m, &object, name)? {
        return Ok(found);
    }
    Ok(match (name.as_str(), &object) {
        ("Length", Value::Str(text)) => Value::Int(strings::length(text)),
        ("HasValue", _) => return super::binary(m, "!=", object, Value::Null),
        ("ValueKind", _) => return json::call_model(m, "KindOf", [object]),
        // No signal comes before a hand-written server has been asked.
        ("IsCancellationRequested", _) if m.expects_conversation() => false.into(),
        (_, Value::Unknown(unknown)) => unknown.part(&format!(".{name}")).into(),
        (_, Value::Null)
            if m.has_handler()
                && super::calls::is_called_by_package(m)
                && !matches!(&**name, "Result" | "Value") =>
        {
            return Err(super::throw(m, "NullReferenceException", "a member of null is read"));
        }
        // Tasks, nullable values and JSON documents stand for what they hold.
        (name, _) if matches!(name, "Result" | "Value" | "RootElement") && !is_model => object,
        (name, _)
            if ["Contains", "ContainsKey", "Add", "Equals", "StartsWith", "EndsWith"]
                .contains(&name) =>
        {
            built_in_group(m, object, name)
        }
        _ => external(m, &format!("{}.{name}", ty.map_or("null".into(), |ty| ty.name))),
    })
}

/// A native method of one argument, as a delegate.
fn built_in_group(m: &mut Machine, this: Value, name: &str) -> Value {
    let mut method = Method::new(name, None, Place::NONE);
    let name = method.name.clone();
    let forward = move || {
        let name = name.clone();
        let body = Node::custom(move |m, frame| {
            call_instance(m, Invocation::new(&name, frame.get(0), [frame.get(FIRST_PARAMETER)]))
        });
        engine::Code { slots: FIRST_PARAMETER + 1, body }
    };
    method.parameters = vec![Parameter::new("value", Ty::inferred())];
    method.body = Some(Function::new((), forward));
    delegate(m, vec![Rc::new(method)], this, Vec::new(), None)
}

pub fn method_group(m: &mut Machine, ty: &Ty, name: &str, this: &Value) -> Option<Value> {
    let (methods, owners): (Vec<_>, Vec<_>) = methods_named(m, ty, name).into_iter().unzip();
    let bindings = m.runtime.program().bindings(owners.first()?);
    Some(delegate(m, methods, this.clone(), bindings, None))
}

/// An object's stored value, whatever accessors there are.
pub fn get_field(m: &mut Machine, object: Value, name: &Str) -> Flow {
    if object.has_alternatives() {
        return m.split_defined(&object, &mut |m, one| get_field(m, one, name));
    }
    let object = narrow(m, object);
    let stored = object
        .as_object()
        .and_then(|id| m.heap[id].properties.get(name))
        .map(|field| field.value.clone());
    if let Some(value) = stored.as_ref().filter(|value| !matches!(value, Value::Maybe(_))) {
        return Ok(value.clone());
    }
    let Some((field, owner)) = type_of(m, &object).and_then(|ty| find_field(m, &ty, name)) else {
        return get_member(m, object, name);
    };
    let default = default_of(m, &field_type(m, &field, &owner));
    Ok(match stored {
        Some(Value::Maybe(maybe)) => m.merge_values(&maybe.value, &default, &maybe.guard),
        _ if default.as_object().is_some() => set_field(m, object, name, default)?,
        _ => default,
    })
}

pub fn set_member(m: &mut Machine, object: Value, name: &Str, value: Value) -> Flow {
    if object.has_alternatives() {
        return m.split_defined(&object, &mut |m, one| set_member(m, one, name, value.clone()));
    }
    let object = narrow(m, object);
    match type_of(m, &object).and_then(|ty| find_field(m, &ty, name)) {
        Some((field, owner)) if field.modifiers.is_static => set_static(m, &owner, name, value),
        Some((field, owner)) if field.setter.is_some() => {
            let value = convert(m, value, &field_type(m, &field, &owner))?;
            run(m, field.setter.as_ref(), object, &owner, [value.clone()]).map(|_| value)
        }
        _ => set_field(m, object, name, value),
    }
}

pub fn set_field(m: &mut Machine, object: Value, name: &Str, value: Value) -> Flow {
    if object.has_alternatives() {
        return m.split_defined(&object, &mut |m, one| set_field(m, one, name, value.clone()));
    }
    let object = narrow(m, object);
    let value = match type_of(m, &object).and_then(|ty| find_field(m, &ty, name)) {
        Some((field, owner)) => convert(m, value, &field_type(m, &field, &owner))?,
        None => value,
    };
    if let Value::Unknown(owner) = &object {
        super::escape::store(m, &owner.part(&format!(".{name}")), &value)?;
    }
    if let Value::Object(id) = object {
        if matches!(m.heap[id].kind, Kind::Special(Special::AwaitingType(..))) {
            super::abandon(m, &object);
        }
        let name = match m.heap[id].properties.get(name).map(|field| &field.value) {
            Some(Value::Symbol(element)) => element.clone(),
            _ => name.clone(),
        };
        m.heap.edit(id).properties.set(&name, value.clone());
    }
    Ok(value)
}

/// What a reference points to. Any other value is itself.
pub fn dereference(m: &mut Machine, value: Value) -> Flow {
    match special(m, &value) {
        Some(Special::Reference(Reference::Slot(frame, index))) => Ok(m.heap.load(&frame, index)),
        Some(Special::Reference(Reference::Field(object, name))) => get_field(m, object, &name),
        Some(Special::Reference(Reference::Static(ty, name))) => get_static(m, &ty, &name),
        Some(Special::Reference(Reference::Item(list, index))) => get_item(m, list, index),
        _ => Ok(value),
    }
}

pub fn write_through(m: &mut Machine, reference: Value, value: Value) -> Flow {
    match special(m, &reference) {
        Some(Special::Reference(Reference::Slot(frame, index))) => {
            m.heap.store(&frame, index, value.clone())
        }
        Some(Special::Reference(Reference::Field(object, name))) => {
            return set_field(m, object, &name, value);
        }
        Some(Special::Reference(Reference::Static(ty, name))) => {
            return set_static(m, &ty, &name, value);
        }
        Some(Special::Reference(Reference::Item(list, index))) => {
            return set_item(m, list, index, value);
        }
        _ => {}
    }
    Ok(value)
}

/// One part of a tuple, pair or positional record.
pub fn component(m: &mut Machine, whole: Value, position: Value) -> Flow {
    if whole.has_alternatives() {
        return m.split_defined(&whole, &mut |m, one| component(m, one, position.clone()));
    }
    let (Some(ty), &Value::Int(at)) = (type_of(m, &whole), &position) else {
        return Ok(unknown_from_any(m, &[&whole], Type::Any, "this deconstruction"));
    };
    let members =
        ty.id().map(|id| m.runtime.program().members(id)).filter(|members| members.is_record);
    let name = match members {
        Some(members) => members
            .methods
            .first()
            .and_then(|primary| Some(primary.parameters.get(at as usize)?.name.clone())),
        None if ty.is("KeyValuePair") => Some(if at == 0 { "Key" } else { "Value" }.into()),
        None => None,
    };
    get_member(m, whole, &name.unwrap_or_else(|| format!("Item{}", at + 1).into()))
}

/// A shallow copy, as `with` makes.
pub fn copy(m: &mut Machine, value: Value) -> Flow {
    if value.has_alternatives() {
        return m.split(&value, &mut copy);
    }
    let Value::Object(id) = narrow(m, value.clone()) else { return Ok(value) };
    let original = m.heap[id].clone();
    let copy = m.allocate(original.parent, original.kind);
    let object = m.heap.edit(copy);
    object.properties = original.properties;
    object.open = original.open;
    Ok(copy.into())
}

/// A tuple is shared until it is written to, and copied then.
pub fn is_tuple(m: &Machine, value: &Value) -> bool {
    type_of(m, value).is_some_and(|ty| ty.is("ValueTuple"))
}

/// The end of a `using`. Only the package's own types do anything there.
pub fn dispose(m: &mut Machine, value: Value) -> Flow {
    if value.has_alternatives() {
        return m.split(&value, &mut dispose);
    }
    let Some(ty) = type_of(m, &value).filter(Ty::is_own) else { return Ok(Value::Null) };
    let name = ["Dispose", "DisposeAsync"]
        .into_iter()
        .find(|name| !methods_named(m, &ty, name).is_empty());
    name.map_or(Ok(Value::Null), |name| call_instance(m, Invocation::new(name, value, [])))
}
