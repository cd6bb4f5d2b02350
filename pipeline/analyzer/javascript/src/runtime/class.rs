//! `new`, classes and private names.

use super::object::proxy;
use super::{Role, Special, call, errors, object, unknowns};
use crate::Machine;
use crate::engine::{Arguments, Flow, Hint, Kind, ObjectId, Str, Value};

/// A built-in constructor is given the new instance as `this`, and a named argument to tell it so.
pub fn is_new(arguments: &Arguments) -> bool {
    !arguments.named.is_empty()
}

pub fn construct(m: &mut Machine, class: &Value, arguments: Arguments, new_target: &Value) -> Flow {
    let retarget =
        |inner: &Value| if new_target.is(class) { inner.clone() } else { new_target.clone() };
    let id = match class {
        Value::Unknown(unknown) if matches!(unknown.hint, Hint::Candidate(_) | Hint::OneOf(_)) => {
            return unknowns::with_object(m, class, &mut |m, class| {
                construct(m, &class, arguments.clone(), &retarget(&class))
            });
        }
        Value::Unknown(unknown) => return unknowns::call(m, unknown, arguments, true),
        Value::Object(id) if call::is_constructor(m, class) => *id,
        _ => return errors::type_error(m, "constructs something that is not a class".to_owned()),
    };
    match &m.heap[id].kind {
        Kind::Special(Special::Bound(bound)) => {
            let target = bound.0.clone();
            let mut all = bound.1.clone();
            all.positional.extend(arguments.positional);
            construct(m, &target, all, &retarget(&target))
        }
        &Kind::Special(Special::Proxy { target, handler }) => {
            let list = object::new_array(m, arguments.positional.to_vec());
            let given = [target.into(), list.into(), new_target.clone()];
            match proxy::trap(m, target, handler, "construct", given)? {
                Some(made @ (Value::Object(_) | Value::Unknown(_))) => Ok(made),
                Some(_) => errors::type_error(m, "a trap constructs no object".to_owned()),
                None => construct(m, &target.into(), arguments, new_target),
            }
        }
        _ => initialize(m, id, arguments, new_target, None),
    }
}

/// Some of our models are classes where the real thing is a function: `Error("…")`, or
/// `EventEmitter.call(this)`.
pub fn call_without_new(m: &mut Machine, class: ObjectId, arguments: Arguments) -> Flow {
    if matches!(&m.heap[class].kind, Kind::Closure(it, _) if it.signature.mode.is_package()) {
        return errors::type_error(m, "calls a class without `new`".to_owned());
    }
    let prototype = object::slot(m, class, &m.runtime.keys.prototype).and_then(|it| it.as_object());
    let is_instance = |this: &ObjectId| object::chain(m, *this).any(|link| Some(link) == prototype);
    let this = arguments.this.as_object().filter(is_instance);
    initialize(m, class, arguments, &class.into(), this)
}

fn new_instance(m: &mut Machine, class: ObjectId, new_target: &Value) -> Flow<ObjectId> {
    let key = m.runtime.keys.prototype.clone();
    let prototype = object::get(m, new_target, &key)?;
    let is_native = matches!(m.heap[class].kind, Kind::Native(_));
    let own = is_native.then(|| object::slot(m, class, &key)?.as_object()).flatten();
    let parent = prototype.as_object().or(own).unwrap_or(m.runtime.prototypes.object);
    let this = m.allocate_record(Some(parent), 4);
    if prototype.doubt().is_some() {
        object::set_parent(m, this, &prototype);
    }
    Ok(this)
}

fn initialize(
    m: &mut Machine,
    class: ObjectId,
    mut arguments: Arguments,
    new_target: &Value,
    this: Option<ObjectId>,
) -> Flow {
    let Kind::Closure(function, scope) = &m.heap[class].kind else {
        let this = Value::from(new_instance(m, class, new_target)?);
        let named = vec![(m.runtime.keys.constructor.clone(), new_target.clone())];
        return call::call(m, &class.into(), Arguments { this, named, ..arguments });
    };
    let function = function.clone();
    let scope = scope.clone();
    let role = function.signature.role;
    arguments.this = match (role, this) {
        (_, Some(this)) => this.into(),
        (Role::DerivedConstructor, _) => errors::uninitialized(m),
        (Role::ImplicitDerivedConstructor, _) => {
            let this = m.deeper(|m| construct_parent(m, &class.into(), arguments, new_target))?;
            return set_fields(m, class.into(), this);
        }
        _ => new_instance(m, class, new_target)?.into(),
    };
    if role == Role::Constructor {
        set_fields(m, class.into(), arguments.this.clone())?;
    }
    let (result, frame) = call::enter(m, class, &function, scope, arguments, new_target.clone())?;
    let this = frame.get(function.signature.parameters + u32::from(function.signature.has_rest));
    m.split(&result, &mut |m, result| match result {
        Value::Object(_) => Ok(result),
        // One instance or none, as when a singleton returns itself.
        Value::Unknown(it) if let Hint::Candidate(id) = it.hint => {
            Ok(m.merge_values(&id.into(), &this, &it.cause))
        }
        Value::Unknown(ref it) if it.truthy == Some(true) => Ok(result),
        Value::Undefined | Value::Unknown(_) => errors::initialized(m, this.clone()),
        _ if role == Role::DerivedConstructor => {
            errors::type_error(m, "a constructor returns no object".to_owned())
        }
        _ => Ok(this.clone()),
    })
}

/// Gives an instance the private methods and the fields of one class, and gives the instance.
pub fn set_fields(m: &mut Machine, class: Value, this: Value) -> Flow {
    let Value::Object(class) = class else { return Ok(this) };
    let keys = &m.runtime.keys;
    let methods = object::slot(m, class, &keys.private_methods).and_then(|it| it.as_object());
    let initializer = object::slot(m, class, &keys.fields);
    if let (Some(methods), Value::Object(this)) = (methods, &this) {
        for method in m.heap[methods].properties.clone().iter() {
            add_private(m, *this, &method.key, method.value.clone(), method.flags)?;
        }
    }
    if let Some(initializer) = initializer {
        call::call(m, &initializer, Arguments::new(this.clone(), []))?;
    }
    Ok(this)
}

/// `super(…)`: builds the instance through the parent class.
pub fn construct_parent(
    m: &mut Machine,
    class: &Value,
    arguments: Arguments,
    new_target: &Value,
) -> Flow {
    let Value::Object(class) = *class else { return Ok(class.clone()) };
    let parent = m.heap[class].parent.map_or(Value::Undefined, Value::from);
    Ok(match parent.as_object().and_then(|id| m.heap[id].unlisted()) {
        Some(Value::Unknown(unknown)) => {
            m.call_unmodelled(&unknown, &arguments)?;
            let this = new_instance(m, class, new_target)?;
            // The library's constructor may have given it any fields.
            let object = m.heap.edit(this);
            object.open = Some(unknown.cause.clone());
            object.strays = Some(std::rc::Rc::new(Value::Unknown(unknown)));
            this.into()
        }
        _ => construct(m, &parent, arguments, new_target)?,
    })
}

/// Links a constructor to its parent class.
pub fn extend(m: &mut Machine, constructor: Value, parent: Value) -> Flow {
    let key = m.runtime.keys.prototype.clone();
    let prototype = object::get(m, &constructor, &key)?;
    let (Value::Object(class), Value::Object(prototype)) = (&constructor, prototype) else {
        return Ok(constructor);
    };
    let parent = match parent {
        Value::Unknown(unknown) if let Hint::Candidate(id) = unknown.hint => id.into(),
        Value::Null | Value::Unknown(_) => parent,
        _ if call::is_constructor(m, &parent) => parent,
        _ => errors::type_error(m, "a class extends something that is not one".to_owned())?,
    };
    if parent.has_alternatives() {
        parent.doubt().into_iter().for_each(|cause| m.doubt_everything(cause));
    }
    let inherited = match &parent {
        Value::Null => Value::Null,
        Value::Unknown(unknown) => unknown.part("()").into(),
        _ => match object::get(m, &parent, &key)? {
            inherited @ (Value::Object(_) | Value::Null | Value::Unknown(_)) => inherited,
            _ => errors::type_error(m, "a class's parent has no prototype".to_owned())?,
        },
    };
    object::set_parent(m, prototype, &inherited);
    if !parent.is_nullish() {
        object::set_parent(m, *class, &parent);
    }
    Ok(constructor)
}

/// The object that holds the private methods which each instance gets.
pub fn private_methods(m: &mut Machine, class: Value) -> Flow {
    let Value::Object(class) = class else { return Ok(class) };
    let key = m.runtime.keys.private_methods.clone();
    Ok(object::slot(m, class, &key).unwrap_or_else(|| {
        let holder = Value::from(m.allocate(None, Kind::Plain));
        object::set_slot(m, class, &key, holder.clone());
        holder
    }))
}

pub fn add_private(
    m: &mut Machine,
    id: ObjectId,
    key: &Str,
    value: Value,
    flags: crate::engine::Flags,
) -> Flow<()> {
    if object::slot(m, id, key).is_some() {
        return errors::type_error(m, "a private name is initialized twice".to_owned()).map(drop);
    }
    object::define(m, id, key, value, flags);
    Ok(())
}

/// Gives the object, which must have the private name as its own.
pub fn holding_private(m: &mut Machine, target: Value, key: Value) -> Flow {
    match has_private(m, key, target.clone()) {
        Ok(Value::Bool(false)) => {
            errors::type_error(m, "an object lacks a private name".to_owned())
        }
        answer => answer.map(|_| target),
    }
}

/// `#name in target`.
pub fn has_private(m: &mut Machine, key: Value, target: Value) -> Flow {
    match (&target, &key) {
        (Value::Object(id), Value::Str(key)) => Ok(object::slot(m, *id, key).is_some().into()),
        (Value::Unknown(unknown), _) => Ok(unknown.derive(crate::engine::Type::Bool)),
        _ => errors::type_error(m, "only an object has private names".to_owned()),
    }
}

/// Each evaluation of a class really has private names of its own, and ours has one set.
pub fn note_evaluation(m: &mut Machine, _: &std::rc::Rc<crate::engine::Frame>) -> Flow {
    let key = format!("{}:{}", m.place.file, m.place.offset).into();
    if object::slot(m, m.runtime.loaded, &key).is_some_and(|it| it.doubt().is_none()) {
        let reason = "a class with private names is evaluated twice".to_owned();
        m.skip(crate::engine::cause::UNMODELLED_FEATURE, reason);
    }
    object::set_slot(m, m.runtime.loaded, &key, true.into());
    Ok(Value::Undefined)
}
