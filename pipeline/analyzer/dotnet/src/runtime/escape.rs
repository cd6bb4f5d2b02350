//! Calls into code without a model, and what such code can do with the program's objects.

use std::rc::Rc;
use std::sync::LazyLock;

use super::calls::{call_declared, call_instance, is_called_by_package};
use super::members::field_type;
use super::overloads::methods_named;
use super::{
    Invocation, Machine, Special, call_delegate, delegate, external, get_field, list, special,
    tasks, type_info, type_object, type_of, write_through,
};
use crate::builtins::{collections, host};
use crate::engine::summary::Changes;
use crate::engine::{
    Arguments, Cause, Exposure, Extent, Flow, Hint, Kind, ObjectId, Summaries, Type, Unknown, Value,
};
use crate::project::types::{Form, Ty};

pub static SUMMARIES: LazyLock<Summaries> =
    LazyLock::new(|| Summaries::parse(include_str!("../../models/summaries.toml")));

pub fn exposure(m: &Machine, id: ObjectId) -> Exposure {
    let object = Value::from(id);
    let is_fixed = |name: &str| ["Immutable", "Frozen"].iter().any(|word| name.starts_with(word));
    match (special(m, &object), type_of(m, &object)) {
        (Some(Special::Delegate(_)), _) => Exposure::Callable,
        (Some(_), _) | (_, None) => Exposure::Closed,
        (_, Some(ty)) if is_fixed(ty.library_name()) => Exposure::Immutable,
        (_, Some(ty)) if ty.is_any(&["Anonymous", "ValueTuple", "KeyValuePair"]) => {
            Exposure::Immutable
        }
        (_, Some(ty)) if ty.is_own() || ty.is("StringBuilder") => Exposure::Mutable,
        _ if collections::size(m, &object).is_some() => Exposure::Mutable,
        _ => Exposure::Closed,
    }
}

pub fn references(special: &Special, found: &mut Vec<Value>) {
    match special {
        Special::Delegate(delegate) => {
            found.extend(delegate.earlier.iter().chain([&delegate.this]).cloned());
            found.extend(delegate.frame.iter().flat_map(|frame| frame.values()));
        }
        Special::AwaitingType(_, frame) => found.extend(frame.values()),
        _ => {}
    }
}

/// The library type that the package's own derives from or implements.
fn library_base(m: &Machine, ty: &Ty) -> Option<Ty> {
    let is_telling = |base: &Ty| {
        !base.is_own()
            && !base.is_any(&[
                "Object",
                "ValueType",
                "IEquatable",
                "IDisposable",
                "IAsyncDisposable",
            ])
    };
    m.runtime.program().ancestry(ty).into_iter().find(is_telling)
}

/// The methods that a library can know of: those that may implement one of its types, and those
/// that bear an attribute.
pub fn methods(m: &mut Machine, id: ObjectId) -> Vec<Value> {
    let Some(ty) = type_of(m, &id.into()).filter(Ty::is_own) else { return Vec::new() };
    if let Some(known) = m.runtime.bound_methods.get(&id) {
        return known.clone();
    }
    let program = m.runtime.program();
    let has_library_base = library_base(m, &ty).is_some();
    let mut methods = Vec::new();
    for owner in program.ancestry(&ty).into_iter().filter(Ty::is_own) {
        let declared = owner.id().map(|id| program.members(id).methods.clone());
        for method in declared.into_iter().flatten() {
            let modifiers = method.modifiers;
            let may_implement =
                modifiers.is_public || modifiers.is_override || modifiers.is_explicit;
            let is_known = !method.attributes.is_empty() || has_library_base && may_implement;
            if is_known && method.body.is_some() && !method.name.starts_with('.') {
                methods.push(delegate(m, vec![method], id.into(), program.bindings(&owner), None));
            }
        }
    }
    m.runtime.bound_methods.insert(id, methods.clone());
    methods
}

pub fn forget(m: &mut Machine, id: ObjectId, cause: &Rc<Cause>) {
    let object = Value::from(id);
    if collections::size(m, &object).is_some() {
        m.forget(id, cause);
    }
    let Some(ty) = type_of(m, &object) else { return };
    let program = m.runtime.program();
    m.runtime.escaped.extend(ty.is_own().then_some(id));
    for owner in program.ancestry(&ty) {
        let fields = owner.id().map(|id| program.members(id).fields.clone());
        for field in fields.into_iter().flatten() {
            if field.modifiers.is_static || !field.can_write || field.getter.is_some() {
                continue;
            }
            let old = get_field(m, object.clone(), &field.name).unwrap_or_default();
            if !old.doubt().is_some_and(|earlier| Rc::ptr_eq(earlier, cause)) {
                let other = of_type(
                    &Unknown::new(cause.clone(), Type::Any),
                    &field_type(m, &field, &owner),
                );
                let new = m.any_of([old, other], cause);
                m.heap.edit(id).properties.set(&field.name, new);
            }
        }
    }
}

/// An unknown takes the summary of the type that it is declared with, unless it has one.
pub fn of_type(unknown: &Unknown, ty: &Ty) -> Value {
    match takes_type(unknown, ty) {
        true => Unknown { hint: Hint::Member(ty.name.clone()), ..unknown.clone() }.into(),
        false => unknown.clone().into(),
    }
}

pub fn takes_type(unknown: &Unknown, ty: &Ty) -> bool {
    let is_bare = match &unknown.hint {
        Hint::None => matches!(unknown.ty, Type::Any | Type::Defined),
        Hint::Member(path) => SUMMARIES.find(path).is_none(),
        _ => false,
    };
    is_bare
        && !ty.is_own()
        && !ty.is_any(&["Object", "Task", "ValueTask", "Collection"])
        && SUMMARIES.find(&ty.name).is_some()
}

/// Calls a delegate with `argument` for each parameter.
pub fn call_with(m: &mut Machine, function: &Value, argument: &Value) -> Flow {
    let Some(Special::Delegate(delegate)) = special(m, function) else { return Ok(Value::Null) };
    let values = delegate.methods[0].parameters.iter().map(|_| argument.another());
    let result = call_delegate(m, function, Arguments::new(Value::Null, values))?;
    tasks::finish(m, result)
}

pub fn call_back(m: &mut Machine, function: &Value, argument: &Value) -> Flow {
    let result = call_with(m, function, argument)?;
    if let Some(library) = argument.as_unknown()
        && m.summary_of(library).changes == Changes::All
    {
        m.escape(&result, library)?;
    }
    Ok(result)
}

/// The delegates that a library which changes nothing can find in an argument.
fn delegates_in(m: &Machine, value: &Value) -> Vec<Value> {
    let items = value.as_object().and_then(|id| m.heap[id].list());
    let objects = items.into_iter().flatten().chain([value]).flat_map(Value::objects);
    objects.filter(|&id| exposure(m, id) == Exposure::Callable).map(Value::from).collect()
}

/// Hands a value to an unknown in some other way than a call, as `owner.Name = value` does.
pub fn store(m: &mut Machine, owner: &Unknown, value: &Value) -> Flow<()> {
    m.let_keep(owner, [value]);
    if m.summary_of(owner).changes != Changes::Nothing {
        return m.escape(value, owner);
    }
    delegates_in(m, value).iter().try_for_each(|delegate| m.escape(delegate, owner))
}

/// What is called, as far as that is known.
fn callee(m: &mut Machine, call: &Invocation, owner: &str) -> Unknown {
    let this = &call.arguments.this;
    let base = type_of(m, this).filter(Ty::is_own).and_then(|ty| library_base(m, &ty));
    let owner = base.as_ref().map_or(owner, |base| &base.name);
    let in_library = match this {
        Value::Unknown(unknown) => match unknown.ty {
            Type::Text | Type::Number | Type::Bool => {
                let hint = Hint::Member(format!("String.{}", call.name).into());
                Unknown { hint, ..unknown.part("") }.into()
            }
            _ => unknown.part(&format!(".{}", call.name)).into(),
        },
        _ if matches!(special(m, this), Some(Special::AwaitingType(..))) => super::abandon(m, this),
        _ => external(m, &format!("{owner}.{}", call.name)),
    };
    Unknown::clone(in_library.as_unknown().expect("each of these is an unknown"))
}

/// A call into code without a model. A model can say what it means for its own object, in
/// `Unmodelled`.
pub fn call_unknown(m: &mut Machine, call: &Invocation, owner: &str) -> Flow {
    let this = &call.arguments.this;
    let callee = callee(m, call, owner);
    let named = call.arguments.named.iter().map(|(_, value)| value);
    let values: Vec<Value> = call.arguments.positional.iter().chain(named).cloned().collect();
    m.runtime.exposed.extend(call.types.iter().map(Ty::key));
    for value in &values {
        m.read_query(value, Extent::Part, &mut |_, items| Ok(items))?;
        if let Some(Special::Type(ty)) = special(m, value) {
            m.runtime.exposed.insert(ty.key());
        }
    }
    let result = match SUMMARIES.find(&format!("Collection.{}", call.name)) {
        Some(summary) if collections::size(m, this).is_some() => {
            let all = [std::slice::from_ref(this), &values].concat();
            m.call_on_contents(summary, &all, &callee.cause, call_with)?
        }
        _ => call_library(m, call, &callee, &values)?,
    };
    for value in &values {
        write_through(m, value.clone(), result.another())?;
    }
    if let Some(ty) = type_of(m, this).filter(|ty| matches!(ty.form, Form::Model(_))) {
        let types = call.types.iter().map(|ty| type_info(m, ty)).collect();
        m.runtime.first_argument_type =
            call.written.as_ref().and_then(|it| it.arguments.first()?.clone());
        let details = [call.name.clone().into(), list(m, types), list(m, values), result.clone()];
        let notice = Invocation::new("Unmodelled", this.clone(), details);
        if let Ok(answer) = call_declared(m, &ty, notice, true) {
            return answer;
        }
    }
    Ok(result)
}

fn call_library(m: &mut Machine, call: &Invocation, callee: &Unknown, values: &[Value]) -> Flow {
    let this = &call.arguments.this;
    let is_of_every_object = matches!(&*call.name, "ToString" | "GetHashCode" | "Equals");
    if m.summary_of(callee).changes == Changes::Nothing || is_of_every_object {
        let delegates = values.iter().flat_map(|value| delegates_in(m, value)).collect::<Vec<_>>();
        let sent = Arguments::new(Value::Null, values.to_vec());
        let reached = Arguments::new(Value::Null, delegates);
        return m.call_reaching(callee, m.summary_of(callee), &sent, &reached);
    }
    if values.iter().any(|value| host::is_server_part(m, value)) {
        m.seen.escapes.push(callee.cause.clone());
    }
    // A library that is told of a class may hand out an object of it, as an injector does.
    for ty in call.types.iter().filter(|ty| ty.is_own()) {
        let is_of_it =
            |id: &ObjectId| type_of(m, &(*id).into()).is_some_and(|own| own.shares_definition(ty));
        if !m.runtime.escaped.iter().any(is_of_it) {
            let parent = type_object(m, ty);
            let object = m.allocate_on_all_paths(Some(parent), Kind::Plain);
            forget(m, object, &callee.cause);
        }
    }
    if this.doubt().is_some() {
        call_escaped(m, call, &callee.cause)?;
    }
    let mut given = Arguments::default();
    for value in values {
        given.positional.push(super::dereference(m, value.clone())?);
    }
    given.positional.extend(type_of(m, this).filter(Ty::is_own).map(|_| this.clone()));
    // A model hands its own objects only to those of other models.
    if !is_called_by_package(m) {
        given
            .positional
            .retain(|value| value.as_object().is_none_or(|id| exposure(m, id) != Exposure::Closed));
    }
    m.call_unmodelled(callee, &given)
}

/// A method is called on an unknown, which may be one of the objects that have escaped.
fn call_escaped(m: &mut Machine, call: &Invocation, cause: &Rc<Cause>) -> Flow<()> {
    let has_method = |object: &Value| {
        type_of(m, object).is_some_and(|ty| !methods_named(m, &ty, &call.name).is_empty())
    };
    let objects: Vec<Value> =
        m.runtime.escaped.iter().map(|&id| id.into()).filter(has_method).collect();
    m.count_search(m.runtime.escaped.len());
    for this in objects {
        m.perhaps(cause, &mut |m| call_instance(m, call.on(this.clone())))?;
    }
    Ok(())
}
