//! Property descriptors: what an object has of its own, and how that may be redefined.

use std::rc::Rc;

use super::integrity::{self, Level};
use super::{array, define, define_accessor, function, get, has, key_value, proxy, record};
use crate::Machine;
use crate::engine::{Cause, Flags, Flow, Kind, ObjectId, Str, Type, Unknown, Value};
use crate::runtime::{Mode, SPECIAL_KEY, Special, call, errors, operators};

pub enum Own {
    Absent,
    /// The value of an accessor is the object that holds its functions.
    Present(Value, Flags),
    Unknown(Rc<Cause>),
}

#[derive(Clone, Default)]
pub struct Descriptor {
    pub value: Option<Value>,
    pub get: Option<Value>,
    pub set: Option<Value>,
    pub writable: Option<bool>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl Descriptor {
    pub fn of_field(value: Value, flags: Flags) -> Self {
        Descriptor {
            value: Some(value),
            writable: Some(!flags.read_only),
            enumerable: Some(!flags.hidden),
            configurable: Some(!flags.fixed),
            ..Descriptor::default()
        }
    }

    fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// Reads one from an object of the program. An attribute that is not known allows the most.
    pub fn read(m: &mut Machine, source: &Value) -> Flow<Descriptor> {
        if let Some(unknown) = source.as_unknown() {
            m.escape(source, unknown)?;
            return Ok(Descriptor::of_field(unknown.derive(Type::Any), Flags::PLAIN));
        }
        if source.as_object().is_none() {
            return Err(errors::throw(m, "TypeError", "a descriptor is no object".to_owned()));
        }
        let field = |m: &mut Machine, name: &str| -> Flow<Option<Value>> {
            let key = m.runtime.program.names.intern(name);
            match has(m, source, &key.clone().into(), true)? {
                Value::Bool(false) => Ok(None),
                _ => get(m, source, &key).map(Some),
            }
        };
        let flag = |m: &mut Machine, name: &str| -> Flow<Option<bool>> {
            let Some(value) = field(m, name)? else { return Ok(None) };
            Ok(Some(m.decide(&value)?.unwrap_or(true)))
        };
        let mut wanted = Descriptor {
            enumerable: flag(m, "enumerable")?,
            configurable: flag(m, "configurable")?,
            value: field(m, "value")?,
            writable: flag(m, "writable")?,
            get: field(m, "get")?,
            set: field(m, "set")?,
        };
        let is_function = |it: &Value| {
            matches!(it, Value::Undefined | Value::Unknown(_)) || call::is_callable(m, it)
        };
        let are_functions = [&wanted.get, &wanted.set].into_iter().flatten().all(is_function);
        if let Some(unknown) =
            wanted.get.clone().filter(|it| it.doubt().is_some() && wanted.is_data())
        {
            let value = unknown.as_unknown().map(|it| it.derive(Type::Any));
            wanted = Descriptor { value, get: None, set: None, ..wanted };
        }
        if !are_functions || wanted.is_accessor() && wanted.is_data() {
            return Err(errors::throw(m, "TypeError", "a descriptor is not valid".to_owned()));
        }
        // Library models keep their bookkeeping in hidden fields, which they go on changing.
        if m.runtime.mode == Mode::Library {
            wanted.configurable = Some(true);
            wanted.writable = wanted.is_data().then_some(true);
        }
        Ok(wanted)
    }
}

pub fn own(m: &mut Machine, id: ObjectId, key: &Str) -> Flow<Own> {
    if let Some((target, handler)) = proxy::parts(m, id) {
        let arguments = [target.into(), key_value(key)];
        return Ok(match proxy::trap(m, target, handler, "getOwnPropertyDescriptor", arguments)? {
            None => own(m, target, key)?,
            Some(Value::Undefined) => Own::Absent,
            Some(Value::Unknown(unknown)) => Own::Unknown(unknown.cause.clone()),
            Some(answer) => {
                let holder = super::new_object(m);
                let wanted = Descriptor::read(m, &answer)?;
                if wanted.configurable != Some(true) {
                    proxy::may_break_invariant(m);
                }
                define_own(m, holder, key, wanted)?;
                own(m, holder, key)?
            }
        });
    }
    function::add_lazy_field(m, id, key)?;
    if id == m.runtime.global
        && super::slot(m, id, key).is_none()
        && crate::builtins::globals::is_lazy(key)
        && let Some(Value::Unknown(unknown)) = crate::builtins::globals::find(m, key)?
    {
        return Ok(Own::Unknown(unknown.cause.clone()));
    }
    let object = &m.heap[id];
    let level = || integrity::level(m, id);
    let of_item = || Flags {
        read_only: level() == Some(Level::Frozen),
        fixed: level() >= Some(Level::Sealed),
        ..Flags::PLAIN
    };
    Ok(match (object.properties.get(key), object.list()) {
        (Some(property), _) => match &property.value {
            Value::Maybe(maybe) => Own::Unknown(maybe.guard.clone()),
            value => Own::Present(value.clone(), property.flags),
        },
        (_, Some(items)) if *key == m.runtime.keys.length => {
            let fixed = !array::is_arguments(m, id) || of_item().fixed;
            Own::Present(array::length_of(items), Flags { hidden: true, fixed, ..of_item() })
        }
        (_, Some(items)) if let Some(index) = array::index(key) => {
            match (array::gap_in(&items[..items.len().min(index + 1)]), items.get(index)) {
                (Some(cause), _) => Own::Unknown(cause.clone()),
                (_, Some(item)) => Own::Present(item.clone(), of_item()),
                _ => Own::Absent,
            }
        }
        _ => match object.open.clone().filter(|_| !key.starts_with(SPECIAL_KEY)) {
            Some(cause) => Own::Unknown(cause),
            None => Own::Absent,
        },
    })
}

/// The getter and setter in the value of an accessor.
pub fn functions_of(m: &Machine, accessor: &Value) -> Option<(Value, Value)> {
    match &m.heap[accessor.as_object()?].kind {
        Kind::Special(Special::Accessor { get, set }) => Some((get.clone(), set.clone())),
        _ => None,
    }
}

/// `Object.getOwnPropertyDescriptor`.
pub fn describe(m: &mut Machine, id: ObjectId, key: &Str) -> Flow {
    let (value, flags) = match own(m, id, key)? {
        Own::Absent => return Ok(Value::Undefined),
        Own::Present(value, flags) => (value, flags),
        Own::Unknown(cause) => {
            let value = get(m, &id.into(), key)?;
            let flag = || Unknown::new(cause.clone(), Type::Bool).into();
            let fields = [
                ("value", value),
                ("writable", flag()),
                ("enumerable", flag()),
                ("configurable", flag()),
            ];
            return Ok(record(m, fields).maybe(&cause).present());
        }
    };
    let enumerable = ("enumerable", (!flags.hidden).into());
    let configurable = ("configurable", (!flags.fixed).into());
    if let Some((get, set)) = functions_of(m, &value).filter(|_| flags.accessor) {
        return Ok(record(m, [("get", get), ("set", set), enumerable, configurable]));
    }
    // A module's export is live, yet looks like data.
    let value = if flags.accessor { get(m, &id.into(), key)? } else { value };
    Ok(record(
        m,
        [("value", value), ("writable", (!flags.read_only).into()), enumerable, configurable],
    ))
}

pub fn define_or_throw(m: &mut Machine, id: ObjectId, key: &Str, wanted: Descriptor) -> Flow<()> {
    if define_own(m, id, key, wanted)? {
        return Ok(());
    }
    Err(errors::throw(m, "TypeError", "a property cannot be defined so".to_owned()))
}

/// Makes or changes a property. Gives whether that was allowed.
pub fn define_own(m: &mut Machine, id: ObjectId, key: &Str, wanted: Descriptor) -> Flow<bool> {
    if let Some((target, handler)) = proxy::parts(m, id) {
        proxy::doubt_trap(m, handler, "defineProperty");
        return define_own(m, target, key, wanted);
    }
    match array::is_special_key(m, id, key) {
        true => array::define_own(m, id, key, wanted),
        false => define_ordinary(m, id, key, wanted),
    }
}

pub(super) fn define_ordinary(
    m: &mut Machine,
    id: ObjectId,
    key: &Str,
    wanted: Descriptor,
) -> Flow<bool> {
    const ABSENT: Flags = Flags { hidden: true, accessor: false, read_only: true, fixed: true };
    let is_checked = m.runtime.mode != Mode::Library;
    let (value, flags) = match own(m, id, key)? {
        Own::Present(value, flags) if is_checked && !allows(m, &value, flags, &wanted) => {
            return Ok(false);
        }
        Own::Present(value, flags) => (value, flags),
        Own::Absent if is_checked && integrity::level(m, id).is_some() => return Ok(false),
        Own::Absent => (Value::Undefined, ABSENT),
        Own::Unknown(cause) => (Unknown::new(cause, Type::Any).into(), Flags::PLAIN),
    };
    let accessor = wanted.is_accessor() || flags.accessor && !wanted.is_data();
    let new_flags = Flags {
        hidden: wanted.enumerable.map_or(flags.hidden, |it| !it),
        fixed: wanted.configurable.map_or(flags.fixed, |it| !it),
        read_only: !accessor && wanted.writable.map_or(flags.read_only || flags.accessor, |it| !it),
        accessor,
    };
    if wanted.is_accessor() {
        let (get, set) = functions_of(m, &value).filter(|_| flags.accessor).unwrap_or_default();
        let get = wanted.get.unwrap_or(get);
        let set = wanted.set.unwrap_or(set);
        define_accessor(m, id, key, Special::Accessor { get, set }, new_flags);
    } else {
        let kept = if flags.accessor == accessor { value } else { Value::Undefined };
        define(m, id, key, wanted.value.unwrap_or(kept), new_flags);
    }
    Ok(true)
}

/// Whether a property may be redefined so.
fn allows(m: &Machine, value: &Value, flags: Flags, wanted: &Descriptor) -> bool {
    if !flags.fixed {
        return true;
    }
    let keeps = |new: &Option<Value>, old: &Value| {
        new.as_ref().is_none_or(|new| operators::same_value(new, old))
    };
    if wanted.configurable == Some(true) || wanted.enumerable == Some(flags.hidden) {
        return false;
    }
    match functions_of(m, value).filter(|_| flags.accessor) {
        Some((get, set)) => {
            !wanted.is_data() && keeps(&wanted.get, &get) && keeps(&wanted.set, &set)
        }
        None if wanted.is_accessor() => false,
        None => !flags.read_only || wanted.writable != Some(true) && keeps(&wanted.value, value),
    }
}
