//! Finds the methods and functions that a call may mean.

use super::overloads::{Candidate, call_best, enter};
use super::types::{self, Fit};
use super::unmodelled::{self, call_library};
use super::{Context, classes, names};
use crate::builtins;
use crate::builtins::{Answer, Miss};
use crate::prelude::*;
use crate::syntax::kotlin::{IMPLICIT, PROPERTY};
use crate::syntax::{CONSTRUCTOR, qualified};

pub fn is_callable(m: &Machine, value: &Value) -> bool {
    value.as_object().is_some_and(|id| {
        matches!(
            m.heap[id].kind,
            Kind::Closure(..) | Kind::Special(Special::Reference(..) | Special::Receiving(..))
        )
    }) || m.tag(value) == "Partial"
}

pub fn may_be_callable(m: &Machine, value: &Value) -> bool {
    value.objects().any(|id| is_callable(m, &id.into()))
}

pub fn takes_receiver(m: &Machine, function: &Value) -> bool {
    function.as_object().is_some_and(|id| match &m.heap[id].kind {
        Kind::Closure(function, _) => function.signature.0.receiver.is_some(),
        kind => matches!(kind, Kind::Special(Special::Receiving(..))),
    })
}

pub fn call_value(
    m: &mut Machine,
    function: &Value,
    mut receiver: Option<Value>,
    mut args: Args,
) -> Flow {
    // The function's own types decide which overload a reference means, and its arguments may
    // shift.
    args.declared = None;
    if function.doubt().is_some() && function.objects().next().is_some() {
        return m.split_defined(function, &mut |m, function| {
            call_value(m, &function, receiver.clone(), args.clone())
        });
    }
    if let Some(several) = receiver.take_if(|receiver| receiver.has_alternatives()) {
        return m.split(&several, &mut |m, one| call_value(m, function, Some(one), args.clone()));
    }
    let Some(id) = function.as_object() else {
        return call_method(m, &Context::outside(), function, &"invoke".into(), args);
    };
    match &m.heap[id].kind {
        Kind::Closure(function, frame) => {
            let function = function.clone();
            let frame = frame.clone();
            let method = &function.signature.0;
            let declared = method
                .parameters
                .iter()
                .filter(|parameter| {
                    !parameter.modifiers.has(IMPLICIT) && parameter.default.is_none()
                })
                .count();
            if declared > args.len() + args.named.len() {
                args.values.splice(..0, receiver.take());
            }
            enter(m, &function, Some(frame), Value::Undefined, receiver, &args)
        }
        Kind::Special(Special::Receiving(inner, ty)) => {
            let inner = inner.clone();
            if args.len() + 1 == ty.arguments.len() {
                receiver = Some(args.values.remove(0));
            }
            call_value(m, &inner, receiver, args)
        }
        Kind::Special(Special::Reference(context, target, name)) => {
            let context = context.clone();
            let target = target.clone();
            let name = name.clone();
            args.values.splice(..0, receiver);
            m.deeper(|m| call_reference(m, &context, target, &name, args))
        }
        _ if m.tag(function) == "Partial" => {
            let given = m.items(&m.get(function, "values"))?;
            args.values.splice(..0, given);
            call_value(m, &m.get(function, "function"), None, args)
        }
        _ => {
            // An object of a functional interface has one method of these.
            let lineage = m.class_of(function).map(|class| m.runtime.program.lineage(&class));
            let mut methods =
                lineage.iter().flat_map(|lineage| &lineage.0).flat_map(|class| &class.methods);
            let name = methods
                .find(|method| {
                    ["invoke", "apply", "accept", "get", "test", "run", "call", "compare"]
                        .contains(&method.name.as_str())
                })
                .map(|method| method.name.clone());
            call_method(m, &Context::outside(), function, &name.unwrap_or("invoke".into()), args)
        }
    }
}

fn call_reference(
    m: &mut Machine,
    context: &Context,
    target: Option<Value>,
    name: &Str,
    mut args: Args,
) -> Flow {
    let Some(target) = target else { return call_name(m, context, name, args) };
    let named = match m.special_in(&target) {
        Some(Special::Statics(class)) => Some(Type::of(class)),
        Some(Special::Path(path)) => Some(Type::library(path)),
        _ => None,
    };
    let mut receiver = target.clone();
    if let Some(ty) = named {
        if name.as_str() == CONSTRUCTOR {
            return classes::new(m, context, &ty, args);
        }
        match call_member(m, context, &target, name, &args, false) {
            Err(Miss::Absent) if args.len() > 0 && types::fit(m, &args.get(0), &ty) != Fit::No => {
                receiver = args.values.remove(0)
            }
            answer => return builtins::or_unknown(m, answer, &target, name, &args),
        }
    }
    let property = if context.site.is_kotlin() && args.len() == 0 {
        names::declared_member(m, context, &receiver, name)?
    } else {
        None
    };
    property.map_or_else(|| call_method(m, context, &receiver, name, args), Ok)
}

/// Calls a function that a variable holds.
pub fn call_local(
    m: &mut Machine,
    context: &Context,
    function: &Value,
    receiver: Option<Value>,
    args: Args,
) -> Flow {
    let wanted = if let Some(Special::Receiving(_, ty)) = m.special_in(function) {
        ty.argument(0)
    } else {
        Type::library("Any")
    };
    let implicit = context
        .receivers
        .iter()
        .map(|(_, value)| value)
        .find(|value| types::fit(m, value, &wanted) != Fit::No);
    call_value(
        m,
        function,
        receiver.or_else(|| implicit.filter(|_| takes_receiver(m, function)).cloned()),
        args,
    )
}

fn candidates(
    m: &Machine,
    class: &Rc<Class>,
    this: &Value,
    name: &str,
    wanted: impl Fn(&Method) -> bool,
) -> Vec<Candidate> {
    let lineage = m.runtime.program.lineage(class);
    let methods = lineage
        .0
        .iter()
        .flat_map(|class| class.methods_named(name).map(move |method| (class, method)));
    methods
        .filter(|(_, method)| method.body.is_some() && wanted(method))
        .map(|(class, method)| Candidate::new(class, method, this))
        .collect()
}

/// What can be called through a class's name: static methods, and those of its companion or its one
/// object.
fn static_candidates(
    m: &mut Machine,
    class: &Rc<Class>,
    name: &str,
    wanted: &dyn Fn(&Method) -> bool,
) -> Flow<Vec<Candidate>> {
    let program = m.runtime.program.clone();
    let mut found = candidates(m, class, &Value::Null, name, |method| {
        method.modifiers.has("static") && wanted(method)
    });
    let companions: Vec<_> = program
        .lineage(class)
        .0
        .iter()
        .filter_map(|class| program.class(class.companion.as_ref()?))
        .collect();
    for object in
        companions.iter().chain([class]).filter(|class| class.kind == ClassKind::Singleton)
    {
        if !candidates(m, object, &Value::Null, name, wanted).is_empty() {
            let this = classes::singleton(m, object)?;
            found.extend(candidates(m, object, &this, name, wanted));
        }
    }
    Ok(found)
}

fn visible(
    m: &mut Machine,
    context: &Context,
    name: &str,
    receiver: Option<&Value>,
    args: &Args,
    wanted: &dyn Fn(&Method) -> bool,
) -> Flow<Option<Value>> {
    let mut found = Vec::new();
    for (class, name) in names::static_homes(m, &context.site, name) {
        found.extend(static_candidates(m, &class, &name, wanted)?);
    }
    found.dedup_by(|first, second| Rc::ptr_eq(&first.method, &second.method));
    call_best(m, found, receiver, args)
}

/// `kind` is [`PROPERTY`] for an extension property, and empty for a function.
pub fn call_extension(
    m: &mut Machine,
    context: &Context,
    receiver: &Value,
    name: &Str,
    args: &Args,
    kind: &str,
) -> Flow<Option<Value>> {
    if !context.site.is_kotlin() {
        return Ok(None);
    }
    let wanted = |method: &Method| {
        method.receiver.is_some() && method.modifiers.has(PROPERTY) == (kind == PROPERTY)
    };
    for (_, this) in &context.receivers {
        let members = m
            .class_of(this)
            .map(|class| candidates(m, &class, this, name, wanted))
            .unwrap_or_default();
        if let Some(value) = call_best(m, members, Some(receiver), args)? {
            return Ok(Some(value));
        }
    }
    visible(m, context, name, Some(receiver), args, &wanted)
}

/// A method that the receiver's own class, or the model of its library, has.
pub fn call_member(
    m: &mut Machine,
    context: &Context,
    receiver: &Value,
    name: &Str,
    args: &Args,
    is_property: bool,
) -> Answer {
    match m.special_in(receiver).cloned() {
        Some(Special::Instance(class)) => {
            let own = context.site.owner.as_ref().and_then(|owner| m.runtime.program.class(owner));
            let private = own.filter(|own| {
                own.methods_named(name).any(|method| method.modifiers.has("private"))
                    && m.runtime.program.inherits(&class, own)
            });
            for start in private.iter().chain([&class]) {
                if let Some(value) =
                    call_best(m, candidates(m, start, receiver, name, |_| true), None, args)?
                {
                    return Ok(value);
                }
            }
            if context.site.is_kotlin()
                && !is_property
                && let Some(function) = names::declared_member(m, context, receiver, name)?
                    .filter(|value| may_be_callable(m, value))
            {
                return Ok(call_local(m, context, &function, None, args.clone())?);
            }
            if let Some(nested) = m
                .runtime
                .program
                .nested(&class, name)
                .filter(|_| context.site.is_kotlin() && !is_property)
            {
                let inside = Context {
                    receivers: vec![("".into(), receiver.clone())],
                    ..Context::at(context.site.clone())
                };
                return Ok(classes::new(m, &inside, &Type::of(&nested), args.clone())?);
            }
            match (
                classes::generated(m, context, receiver, &class, name, args),
                m.delegate(receiver),
            ) {
                (Err(Miss::Absent), Some(inner))
                    if !(builtins::is_universal(name) || is_property && is_callable(m, &inner)) =>
                {
                    call_member(m, context, &inner, name, args, is_property)
                }
                (Err(Miss::Absent), _) if is_property => {
                    builtins::reflection::of_any(m, receiver, name)
                }
                (answer, _) => answer,
            }
        }
        Some(Special::Statics(class)) => {
            let found = static_candidates(m, &class, name, &|_| true)?;
            match (call_best(m, found, None, args)?, m.runtime.program.nested(&class, name)) {
                (Some(value), _) => Ok(value),
                (None, Some(nested)) => {
                    Ok(classes::new(m, context, &Type::of(&nested), args.clone())?)
                }
                _ => classes::generated_static(m, &class, name, args),
            }
        }
        Some(Special::Path(path)) => call_path(m, context, &qualified(&path, name), args),
        _ if is_callable(m, receiver) && !is_property && !builtins::is_universal(name) => {
            match name.as_str() {
                "andThen" | "compose" | "negate" => Err(Miss::Unknown),
                _ if name.as_str() == "reversed"
                    || name.starts_with("thenComparing")
                    || name.starts_with("thenBy") =>
                {
                    builtins::sorting::call(m, receiver, name, args)
                }
                _ => Ok(call_value(m, receiver, None, args.clone())?),
            }
        }
        _ => builtins::call(m, receiver, name, args, is_property),
    }
}

/// A function or class that is named with its package.
fn call_path(m: &mut Machine, context: &Context, path: &str, args: &Args) -> Answer {
    let program = m.runtime.program.clone();
    let (package, name) = path.rsplit_once('.').unwrap_or(("", path));
    if let Some(class) = program.class(path) {
        return Ok(classes::new(m, context, &Type::of(&class), args.clone())?);
    }
    let found = program
        .facades(package, name)
        .iter()
        .flat_map(|class| candidates(m, class, &Value::Null, name, |_| true))
        .collect();
    match call_best(m, found, None, args)? {
        Some(value) => Ok(value),
        None if name.starts_with(char::is_uppercase) => builtins::construct(m, path, args),
        None => builtins::call_static(m, context, path, args),
    }
}

fn try_method(
    m: &mut Machine,
    context: &Context,
    receiver: &Value,
    name: &Str,
    args: &Args,
) -> Answer {
    // A library's model cannot tell its members from its extensions, which the program's own
    // extensions hide.
    let is_own =
        m.class_of(receiver).is_some() || is_callable(m, receiver) && name.as_str() == "invoke";
    if !is_own && let Some(value) = call_extension(m, context, receiver, name, args, "")? {
        return Ok(value);
    }
    let answer = call_member(m, context, receiver, name, args, false);
    if !matches!(answer, Err(Miss::Absent)) {
        return answer;
    }
    if is_own && let Some(value) = call_extension(m, context, receiver, name, args, "")? {
        return Ok(value);
    }
    builtins::call_universal(m, context, receiver, name, args)
}

pub fn call_method(
    m: &mut Machine,
    context: &Context,
    receiver: &Value,
    name: &Str,
    args: Args,
) -> Flow {
    let call = &mut |m: &mut Machine, one: Value| call_method(m, context, &one, name, args.clone());
    // These few of Kotlin's functions take null.
    let takes_null = context.site.is_kotlin()
        && (name.contains("Null")
            || name.ends_with("orEmpty")
            || matches!(&**name, "toString" | "to"));
    match receiver.as_unknown().map(|unknown| &unknown.hint) {
        Some(Hint::OneOf(_)) if takes_null => return m.split(receiver, call),
        Some(Hint::OneOf(_) | Hint::Candidate(_)) if !takes_null => {
            return m.split_defined(receiver, call);
        }
        _ => {}
    }
    // A model reads and changes its arguments directly. A collection may just keep them.
    let is_model = m.path_in(receiver).is_some()
        || !m.tag(receiver).is_empty() && !m.is_list(receiver) && !m.is_map(receiver);
    if let Some(at) = args.values.iter().position(Value::has_alternatives).filter(|_| is_model) {
        return m.split(&args.values[at], &mut |m, one| {
            let mut args = args.clone();
            args.values[at] = one;
            call_method(m, context, receiver, name, args)
        });
    }
    let answer = try_method(m, context, receiver, name, &args);
    if matches!(answer, Err(Miss::Absent)) {
        if receiver.is_nullish() && !context.site.is_kotlin() {
            return Err(
                m.fail("NullPointerException", format!("`{name}` is called on null").into())
            );
        }
        // A property whose type is a function with a receiver.
        if context.site.is_kotlin() {
            let function = names::lookup(m, context, name)?;
            if takes_receiver(m, &function) {
                return call_value(m, &function, Some(receiver.clone()), args);
            }
        }
    }
    builtins::or_unknown(m, answer, receiver, name, &args)
}

pub fn call_super(m: &mut Machine, context: &Context, name: &Str, args: Args) -> Flow {
    let Some(own) = m.runtime.program.enclosing(&context.site).into_iter().next() else {
        return Ok(Value::Null);
    };
    let mut found = candidates(m, &own, &context.this, name, |_| true);
    found.retain(|candidate| candidate.class.name != own.name);
    match (call_best(m, found, None, &args)?, m.delegate(&context.this)) {
        (Some(value), _) => Ok(value),
        (None, Some(inner)) => call_method(m, context, &inner, name, args),
        _ => match m.runtime.program.lineage(&own).1.first() {
            Some(base) => call_library(m, &format!("{}.{name}", base.name), &Value::Null, &args),
            None => Ok(m.unmodelled(&format!("`super.{name}`"))),
        },
    }
}

/// A call with no receiver before its name.
pub fn call_name(m: &mut Machine, context: &Context, name: &Str, args: Args) -> Flow {
    let is_kotlin = context.site.is_kotlin();
    let (known, unknown): (Vec<&Value>, Vec<&Value>) = context
        .receivers
        .iter()
        .map(|(_, receiver)| receiver)
        .partition(|receiver| receiver.doubt().is_none());
    let is_class = is_kotlin && name.starts_with(char::is_uppercase);
    for receiver in known.into_iter().filter(|receiver| !receiver.is_nullish()) {
        if is_class && m.class_of(receiver).is_none() {
            continue;
        }
        match try_method(m, context, receiver, name, &args) {
            Err(Miss::Absent) => {}
            answer => return builtins::or_unknown(m, answer, receiver, name, &args),
        }
    }
    if let Some(value) = visible(m, context, name, None, &args, &|_| true)? {
        return Ok(value);
    }
    let program = m.runtime.program.clone();
    if let Some(class) =
        program.enclosing(&context.site).into_iter().find(|class| class.kind == ClassKind::Enum)
    {
        match classes::generated_static(m, &class, name, &args) {
            Err(Miss::Absent) => {}
            answer => return builtins::or_unknown(m, answer, &Value::Null, name, &args),
        }
    }
    let ty = program.meaning(&context.site, name);
    if let Some(class) = &ty.class {
        let found = static_candidates(m, class, "invoke", &|_| true)?;
        return call_best(m, found, None, &args)?
            .map_or_else(|| classes::new(m, context, &ty, args), Ok);
    }
    if is_kotlin && !is_class {
        let function = names::lookup(m, context, name)?;
        if may_be_callable(m, &function) {
            return call_local(m, context, &function, None, args);
        }
        if let Some(receiver) = unknown.first()
            && let Some(value) = call_extension(m, context, receiver, name, &args, "")?
        {
            return Ok(value);
        }
    }
    if is_class {
        return classes::new(m, context, &ty, args);
    }
    let starred = context
        .site
        .unit
        .wildcards
        .iter()
        .filter(|_| !is_kotlin)
        .map(|class| qualified(class, name));
    for path in [ty.name.clone()].into_iter().chain(starred) {
        match builtins::call_static(m, context, &path, &args) {
            Err(Miss::Absent) => {}
            answer => return builtins::or_unknown(m, answer, &Value::Null, name, &args),
        }
    }
    // It may be a method of a receiver, unless it is imported.
    let is_imported = context.site.import(name).is_some();
    let is_base = |value: &Value| match m.class_of(value) {
        Some(_) => classes::has_library_type(m, value),
        None => value.doubt().is_some() || builtins::changes(m, value, name),
    };
    match context
        .receivers
        .iter()
        .map(|(_, value)| value)
        .find(|value| !is_imported && !value.is_nullish() && is_base(value))
    {
        Some(Value::Unknown(receiver)) if !unmodelled::has_summary(m, name) => {
            unmodelled::call_unknown(m, receiver, name, &args)
        }
        Some(receiver @ Value::Object(_)) if !unmodelled::has_summary(m, name) => {
            builtins::or_unknown(m, Err(Miss::Absent), receiver, name, &args)
        }
        _ => call_library(m, &ty.name, &Value::Null, &args),
    }
}
