//! `Object`, and the parts of `Reflect` that are its twins.

use std::rc::Rc;

use super::{class, known, methods, namespace, refuse};
use crate::engine::{Arguments, Flags, Flow, Hint, Kind, ObjectId, Str, Type, Unknown, Value};
use crate::runtime::object::descriptor::{self, Descriptor, Own};
use crate::runtime::object::integrity::{self, Level};
use crate::runtime::object::{self, array, proxy};
use crate::runtime::{SPECIAL_KEY, Special, call, class as classes, convert, operators, unknowns};
use crate::{Machine, Native};

const STATICS: &[(&str, Native)] = &[
    ("keys", |m, a| keys(m, &a, false, &[false])),
    ("getOwnPropertyNames", |m, a| keys(m, &a, true, &[false])),
    ("getOwnPropertySymbols", |m, a| keys(m, &a, true, &[true])),
    ("values", |m, a| list_entries(m, &a, |_, _, value| value)),
    ("entries", |m, a| {
        list_entries(m, &a, |m, key, value| object::new_array(m, vec![key.into(), value]).into())
    }),
    ("assign", assign),
    ("defineProperty", |m, a| or_refuse(m, a, define_property)),
    ("getOwnPropertyDescriptor", describe),
    ("getPrototypeOf", |m, a| prototype_of(m, a.get(0))),
    ("setPrototypeOf", |m, a| match a.get(0) {
        Value::Object(_) | Value::Unknown(_) | Value::Undefined | Value::Null => {
            or_refuse(m, a, set_prototype)
        }
        primitive => check_prototype(m, &a.get(1)).map(|()| primitive),
    }),
    ("hasOwn", |m, a| {
        let target = to_object(m, &a.get(0))?;
        object::has(m, &target, &a.get(1), false)
    }),
    ("is", same_value),
    ("freeze", |m, a| raise(m, &a, Level::Frozen)),
    ("seal", |m, a| raise(m, &a, Level::Sealed)),
    ("preventExtensions", |m, a| raise(m, &a, Level::Closed)),
    ("isFrozen", |m, a| integrity::reaches(m, a.get(0), Level::Frozen)),
    ("isSealed", |m, a| integrity::reaches(m, a.get(0), Level::Sealed)),
    ("isExtensible", |m, a| is_extensible(m, a.get(0))),
];

const METHODS: &[(&str, Native)] = &[
    ("hasOwnProperty", |m, a| object::has(m, &a.this, &a.get(0), false)),
    ("propertyIsEnumerable", |m, a| {
        let key = known!(convert::to_key(m, &a.get(0)), Bool);
        let id = known!(convert::to_object(m, &a.this), Bool);
        Ok(match descriptor::own(m, id, &key)? {
            Own::Present(_, flags) => (!flags.hidden).into(),
            Own::Absent => false.into(),
            Own::Unknown(cause) => Unknown::new(cause, Type::Bool).into(),
        })
    }),
    ("valueOf", |m, a| to_object(m, &a.this)),
    ("toString", tag),
];

const REFLECT: &[(&str, Native)] = &[
    ("apply", |m, a| {
        let items = super::function::list_from(m, &a.get(2))?;
        call::call(m, &a.get(0), Arguments::new(a.get(1), items))
    }),
    ("construct", |m, a| {
        let new_target = a.positional.get(2).cloned().unwrap_or_else(|| a.get(0));
        new_target.doubt().into_iter().for_each(|cause| m.may_fail(cause));
        if new_target.doubt().is_none() && !call::is_constructor(m, &new_target) {
            return refuse(m, "TypeError", "this is not a class");
        }
        let items = super::function::list_from(m, &a.get(1))?;
        call::construct(m, &a.get(0), Arguments::new(Value::Undefined, items), &new_target)
    }),
    ("get", |m, a| match (target(m, &a)?, convert::to_key(m, &a.get(1))?) {
        (Value::Object(id), Ok(key)) if a.positional.len() > 2 => {
            object::get_from(m, id, &key, &a.get(2))
        }
        (target, key) => {
            object::get_computed(m, target, key.map_or_else(Value::Unknown, Value::from))
        }
    }),
    ("set", |m, a| match (target(m, &a)?, convert::to_key(m, &a.get(1))?) {
        (Value::Object(id), Ok(key)) => {
            let receiver = a.positional.get(3).cloned().unwrap_or(id.into());
            object::assign(m, id, &key, a.get(2), &receiver).map(Value::from)
        }
        (target, _) => object::set_computed(m, &target, &a.get(1), a.get(2)).map(|_| true.into()),
    }),
    ("has", |m, a| target(m, &a).and_then(|it| object::has(m, &it, &a.get(1), true))),
    ("deleteProperty", |m, a| match (target(m, &a)?, convert::to_key(m, &a.get(1))?) {
        (Value::Object(id), Ok(key)) => object::remove(m, id, &key).map(Value::from),
        (target, _) => object::delete(m, target, a.get(1)),
    }),
    ("defineProperty", define_property),
    ("setPrototypeOf", set_prototype),
    ("getOwnPropertyDescriptor", |m, a| target(m, &a).and_then(|_| describe(m, a))),
    ("getPrototypeOf", |m, a| target(m, &a).and_then(|it| prototype_of(m, it))),
    ("ownKeys", |m, a| target(m, &a).and_then(|_| keys(m, &a, true, &[false, true]))),
    ("isExtensible", |m, a| target(m, &a).and_then(|it| is_extensible(m, it))),
    ("preventExtensions", |m, a| {
        target(m, &a)?;
        raise(m, &a, Level::Closed).map(|_| true.into())
    }),
];

pub fn install(m: &mut Machine) {
    let prototype = m.runtime.prototypes.object;
    class(m, "Object", prototype, construct, STATICS);
    methods(m, prototype, METHODS);
    namespace(m, "Reflect", REFLECT);
    let get = super::named_function(m, "get __proto__", |m, a| prototype_of(m, a.this)).into();
    let set = super::named_function(m, "set __proto__", |m, a| match (&a.this, a.get(0)) {
        (Value::Object(_), parent @ (Value::Object(_) | Value::Null | Value::Unknown(_))) => {
            let arguments = Arguments::new(Value::Undefined, [a.this, parent]);
            or_refuse(m, arguments, set_prototype).map(|_| Value::Undefined)
        }
        _ => to_object(m, &a.this).map(|_| Value::Undefined),
    });
    let accessor = Special::Accessor { get, set: set.into() };
    object::define_accessor(m, prototype, &super::key(m, "__proto__"), accessor, Flags::HIDDEN);
}

fn construct(m: &mut Machine, a: Arguments) -> Flow {
    let parent = a.this.as_object().and_then(|id| m.heap[id].parent);
    if classes::is_new(&a) && parent != Some(m.runtime.prototypes.object) {
        return Ok(a.this);
    }
    match a.get(0) {
        Value::Undefined | Value::Null => Ok(object::new_object(m).into()),
        value => to_object(m, &value),
    }
}

fn to_object(m: &mut Machine, value: &Value) -> Flow {
    Ok(convert::to_object(m, value)?.map_or_else(Value::Unknown, Value::from))
}

/// The first argument, which must be an object.
fn target(m: &mut Machine, a: &Arguments) -> Flow {
    match a.get(0) {
        target @ (Value::Object(_) | Value::Unknown(_)) => Ok(target),
        _ => refuse(m, "TypeError", "this is not an object"),
    }
}

/// Gives the first argument, unless the operation is refused.
fn or_refuse(m: &mut Machine, a: Arguments, operation: Native) -> Flow {
    let target = a.get(0);
    match operation(m, a)? {
        Value::Bool(false) => refuse(m, "TypeError", "the object cannot be changed so"),
        _ => Ok(target),
    }
}

/// Changes each object that the first argument may be. An unknown one gets the other arguments.
fn change(m: &mut Machine, a: &Arguments, action: &dyn Fn(&mut Machine, ObjectId) -> Flow) -> Flow {
    let target = target(m, a)?;
    unknowns::with_object(m, &target, &mut |m, target| match &target {
        Value::Object(id) => action(m, *id),
        Value::Unknown(owner) => {
            a.positional[1..].iter().try_for_each(|value| m.escape(value, owner))?;
            Ok(true.into())
        }
        _ => refuse(m, "TypeError", "this is not an object"),
    })
}

fn raise(m: &mut Machine, a: &Arguments, level: Level) -> Flow {
    m.split(&a.get(0), &mut |m, target| integrity::raise(m, target, level))?;
    Ok(a.get(0))
}

fn is_extensible(m: &mut Machine, target: Value) -> Flow {
    integrity::reaches(m, target, Level::Closed).and_then(|it| m.negate(it))
}

fn same_value(m: &mut Machine, a: Arguments) -> Flow {
    match a.doubt() {
        Some(_) => operators::strict_equal(m, a.get(0), a.get(1)),
        None => Ok(operators::same_value(&a.get(0), &a.get(1)).into()),
    }
}

/// A list made from an object, or from one that may be there, followed by whatever else it may
/// hold.
fn listing(
    m: &mut Machine,
    subject: Value,
    list: &dyn Fn(&mut Machine, ObjectId) -> Flow<Vec<Value>>,
) -> Flow {
    if subject.has_alternatives() {
        return m.split(&subject, &mut |m, subject| listing(m, subject, list));
    }
    let items = match convert::to_object(m, &subject)? {
        Ok(id) => list(m, id)?,
        Err(unknown) => match unknown.hint {
            Hint::Candidate(id) => {
                m.may_fail(&unknown.cause);
                list(m, id)?.into_iter().map(|item| item.maybe(&unknown.cause)).collect()
            }
            _ => vec![Value::any_entries(&unknown.cause)],
        },
    };
    Ok(object::new_array(m, items).into())
}

/// `kinds` says whether names, with false, and symbols, with true, are wanted.
fn keys(m: &mut Machine, a: &Arguments, hidden_too: bool, kinds: &[bool]) -> Flow {
    listing(m, a.get(0), &|m, id| {
        let keys = object::own_keys(m, id, hidden_too)?.into_iter();
        let keys = keys.filter(|(key, _)| kinds.contains(&key.starts_with(SPECIAL_KEY)));
        let keys =
            keys.map(|(key, guard)| guard.iter().fold(object::key_value(&key), Value::maybe));
        let more = m.heap[id].open.iter().filter(|_| kinds.contains(&false));
        Ok(keys.chain(more.map(Value::any_entries)).collect())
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

fn assign(m: &mut Machine, mut a: Arguments) -> Flow {
    let target = to_object(m, &a.get(0))?;
    a.positional.iter_mut().take(1).for_each(|first| *first = target.clone());
    change(m, &a, &|m, id| {
        let mut copy = |m: &mut Machine, source: Value| {
            object::copy_fields(m, id, &source, true).map(|()| Value::Undefined)
        };
        a.positional[1..]
            .iter()
            .try_fold(Value::Undefined, |_, it| m.visit_entry(it.clone(), &mut copy))
    })?;
    Ok(target)
}

/// A bundler's wrapper of a library inherits from it, and then forwards each of its members too.
fn forwards_inherited(m: &Machine, wrapper: ObjectId, key: &Unknown) -> bool {
    let inherited = m.heap[wrapper].parent.and_then(|parent| m.heap[parent].unlisted());
    let library = inherited.as_ref().and_then(Value::as_unknown);
    library.is_some_and(|it| it.library_path().is_some() && Rc::ptr_eq(&it.cause, &key.cause))
}

fn define_property(m: &mut Machine, a: Arguments) -> Flow {
    change(m, &a, &|m, id| {
        let key = convert::to_key_value(m, a.get(1))?;
        unknowns::with_object(m, &a.get(2), &mut |m, source| {
            let wanted = Descriptor::read(m, &source)?;
            match convert::to_key(m, &key)? {
                Ok(key) => descriptor::define_own(m, id, &key, wanted).map(Value::from),
                Err(unknown) if forwards_inherited(m, id, &unknown) => Ok(true.into()),
                Err(_) => object::define_computed(m, id, &key, wanted).map(|()| true.into()),
            }
        })
    })
}

fn describe(m: &mut Machine, a: Arguments) -> Flow {
    m.split(&a.get(0), &mut |m, target| {
        let id = known!(convert::to_object(m, &target), Any);
        let key = known!(convert::to_key(m, &a.get(1)), Any);
        descriptor::describe(m, id, &key)
    })
}

fn check_prototype(m: &mut Machine, parent: &Value) -> Flow<()> {
    match parent {
        Value::Object(_) | Value::Null | Value::Unknown(_) => Ok(()),
        _ => refuse(m, "TypeError", "a prototype is no object"),
    }
}

fn set_prototype(m: &mut Machine, a: Arguments) -> Flow {
    change(m, &a, &|m, mut id| {
        let parent = a.get(1);
        check_prototype(m, &parent)?;
        while let Some((target, handler)) = proxy::parts(m, id) {
            proxy::doubt_trap(m, handler, "setPrototypeOf");
            id = target;
        }
        if parent.doubt().is_none() && parent.as_object() == m.heap[id].parent {
            return Ok(true.into());
        }
        let is_cycle =
            parent.as_object().is_some_and(|it| object::chain(m, it).any(|link| link == id));
        if is_cycle || integrity::level(m, id).is_some() || id == m.runtime.prototypes.object {
            return Ok(false.into());
        }
        object::function::add_lazy_fields(m, id)?;
        object::set_parent(m, id, &parent);
        Ok(true.into())
    })
}

fn prototype_of(m: &mut Machine, value: Value) -> Flow {
    if value.has_alternatives() {
        return m.split(&value, &mut prototype_of);
    }
    let id = match convert::to_object(m, &value)? {
        Ok(id) => id,
        Err(unknown) if has_prototype(&unknown) => return Ok(unknown.assuming(true)),
        Err(unknown) => return Ok(unknown.derive(Type::Any)),
    };
    if let Some((target, handler)) = proxy::parts(m, id) {
        proxy::doubt_trap(m, handler, "getPrototypeOf");
        return prototype_of(m, target.into());
    }
    if matches!(&m.heap[id].kind, Kind::Closure(it, _) if it.signature.is_async || it.signature.is_generator)
    {
        return Ok(m.unmodelled_library("AsyncFunction.prototype", None));
    }
    Ok(m.heap[id].parent.map_or(Value::Null, Value::from))
}

/// A library's module, class or instance is taken to have one. What a built-in gives may not.
fn has_prototype(unknown: &Unknown) -> bool {
    let is_built_in = |path: &str| path.starts_with("JSON") || path.ends_with(".prototype");
    unknown.library_path().is_some_and(|path| !is_built_in(path))
}

/// `Object.prototype.toString`.
fn tag(m: &mut Machine, a: Arguments) -> Flow {
    let id = match &a.this {
        Value::Undefined => return Ok("[object Undefined]".into()),
        Value::Null => return Ok("[object Null]".into()),
        Value::Unknown(it) if super::globals::is_class(it) => return Ok("[object Function]".into()),
        this if this.has_alternatives() => {
            return m.split(this, &mut |m, this| tag(m, Arguments::new(this, [])));
        }
        this => known!(convert::to_object(m, this), Text),
    };
    let brand = object::slot(m, id, &m.runtime.keys.brand);
    let name = match (&m.heap[id].kind, &brand) {
        _ if array::is_array(m, id) => "Array",
        _ if array::is_arguments(m, id) => "Arguments",
        (Kind::Closure(it, _), _) if it.signature.is_async && it.signature.is_generator => {
            "AsyncGeneratorFunction"
        }
        (Kind::Closure(it, _), _) if it.signature.is_async => "AsyncFunction",
        (Kind::Closure(it, _), _) if it.signature.is_generator => "GeneratorFunction",
        _ if call::is_callable(m, &a.this) => "Function",
        (Kind::Special(Special::Primitive(Value::Str(_))), _) => "String",
        (Kind::Special(Special::Primitive(Value::Float(_))), _) => "Number",
        (Kind::Special(Special::Primitive(Value::Bool(_))), _) => "Boolean",
        (_, Some(Value::Str(brand))) => brand,
        _ => "Object",
    };
    let name = Value::from(name);
    let name = match object::get(m, &id.into(), &super::key(m, "@toStringTag"))? {
        custom @ (Value::Str(_) | Value::Unknown(_)) => custom,
        _ => name,
    };
    convert::concatenate(m, &["[object ".into(), name, "]".into()])
}
