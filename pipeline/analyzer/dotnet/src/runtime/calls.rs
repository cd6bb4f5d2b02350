//! Calls methods and constructors.

use std::rc::Rc;

use super::conversions::fit;
use super::escape::call_unknown;
use super::overloads::{Bound, Written, choices, infer, methods_seen_from};
use super::{
    Bindings, Machine, Special, View, convert, default_of, get_member, get_static, hiding, list,
    make, members, narrow, operators, record, set_field, special, statics, tasks, type_object,
    type_of,
};
use crate::builtins::{collection_methods, collections, host, reflection, strings};
use crate::engine::{Arguments, Extent, Flow, Frame, Kind, Str, Value, cause};
use crate::project::types::{CONSTRUCTOR, Category, Code, Method, Ty};

/// The queries that do no work until they are read.
const STAGES: &[&str] = &[
    "Append",
    "Cast",
    "Concat",
    "Distinct",
    "Except",
    "OfType",
    "Order",
    "OrderBy",
    "OrderByDescending",
    "OrderDescending",
    "Prepend",
    "Select",
    "SelectMany",
    "Skip",
    "Take",
    "ThenBy",
    "ThenByDescending",
    "Union",
    "Where",
];
/// The methods that may leave the rest of a query unread.
const STOP_EARLY: &[&str] = &[
    "All",
    "Any",
    "Contains",
    "ElementAt",
    "First",
    "FirstOrDefault",
    "GetEnumerator",
    "Take",
    "TakeWhile",
];

pub struct Invocation {
    pub name: Str,
    pub types: Vec<Ty>,
    pub arguments: Arguments,
    pub written: Option<Rc<Written>>,
}

impl Invocation {
    pub fn new(name: &str, this: Value, positional: impl IntoIterator<Item = Value>) -> Self {
        Invocation::of(name.into(), Vec::new(), Arguments::new(this, positional))
    }

    pub fn of(name: Str, types: Vec<Ty>, arguments: Arguments) -> Self {
        Invocation { name, types, arguments, written: None }
    }

    /// The same call on another receiver.
    pub fn on(&self, this: Value) -> Self {
        Invocation {
            name: self.name.clone(),
            types: self.types.clone(),
            arguments: Arguments { this, ..self.arguments.clone() },
            written: self.written.clone(),
        }
    }
}

fn enter(
    m: &mut Machine,
    code: &Code,
    mut slots: Vec<Value>,
    bindings: Bindings,
    outer: Option<Rc<Frame>>,
) -> Flow {
    slots.insert(
        1,
        if bindings.is_empty() {
            Value::Null
        } else {
            make(m, Special::Bindings(Rc::new(bindings)))
        },
    );
    let frame = m.heap.frame(outer, slots, code.code().slots);
    m.invoke(code, &frame)
}

/// Runs an accessor or initializer. Where there is none, the result is `default`.
pub fn run<const N: usize>(
    m: &mut Machine,
    code: Option<&Code>,
    this: Value,
    owner: &Ty,
    values: [Value; N],
) -> Flow {
    let bindings = m.runtime.program().bindings(owner);
    let Some(code) = code else {
        return Ok(Value::Undefined);
    };
    enter(m, code, std::iter::once(this).chain(values).collect(), bindings, None)
}

fn invoke_bound(
    m: &mut Machine,
    method: &Rc<Method>,
    call: &Invocation,
    bound: &Bound,
    outer: Bindings,
    frame: Option<Rc<Frame>>,
) -> Flow {
    let types = if call.types.is_empty() { infer(m, method, bound) } else { call.types.clone() };
    let bindings: Bindings =
        method.type_parameters.iter().cloned().zip(types).chain(outer).collect();
    let mut slots = vec![call.arguments.this.clone()];
    for (parameter, value) in method.parameters.iter().zip(bound) {
        let value = match (value, &parameter.default) {
            (Some(value), _) => value.clone().present(),
            (None, Some(default)) => enter(m, default, vec![Value::Null], Vec::new(), None)?,
            (None, None) => list(m, Vec::new()),
        };
        slots.push(convert(m, value, &parameter.ty.substitute(&bindings))?);
    }
    let Some(body) = &method.body else {
        if method.place.is_some() {
            return Ok(call_without_body(m, method));
        }
        return host::call(m, &method.name, Arguments::new(Value::Null, slots.into_iter().skip(1)));
    };
    m.runtime.active.push(method.clone());
    let result = enter(m, body, slots, bindings, frame);
    m.runtime.active.pop();
    // A model waits for every task that it is given.
    if is_called_by_package(m) { result } else { tasks::finish(m, result?) }
}

pub fn is_called_by_package(m: &Machine) -> bool {
    m.runtime.active.last().is_some_and(|method| method.place.is_some())
}

/// Calls a method that is already chosen, with an argument for each parameter.
pub fn invoke(m: &mut Machine, method: &Rc<Method>, owner: &Ty, call: Invocation) -> Flow {
    let bound = call.arguments.positional.iter().cloned().map(Some).collect();
    let bindings = m.runtime.program().bindings(owner);
    invoke_bound(m, method, &call, &bound, bindings, None)
}

/// Gives the call back when the type has no such method.
pub fn call_declared(
    m: &mut Machine,
    ty: &Ty,
    call: Invocation,
    is_meant: bool,
) -> Result<Flow, Box<Invocation>> {
    let views = match call.written.as_ref().map(|written| &written.receiver) {
        Some(None) if *call.name != *CONSTRUCTOR && !call.arguments.this.is_nullish() => {
            hiding::possible_views(m, ty)
        }
        written => written.cloned().flatten().into_iter().collect(),
    };
    let mut meant: Vec<(Rc<Method>, Ty, Bound)> = Vec::new();
    for view in [views.first()].into_iter().chain(views.iter().skip(1).map(Some)) {
        let (methods, owners): (Vec<_>, Vec<_>) =
            methods_seen_from(m, ty, &call.name, view).into_iter().unzip();
        for (at, bound) in choices(m, &methods, &call, is_meant && meant.is_empty()) {
            if !meant.iter().any(|(known, ..)| Rc::ptr_eq(known, &methods[at])) {
                meant.push((methods[at].clone(), owners[at].clone(), bound));
            }
        }
    }
    if meant.is_empty() {
        return Err(Box::new(call));
    }
    Ok(m.for_each_reading(&meant, &mut |m, (method, owner, bound)| {
        let bindings = m.runtime.program().bindings(owner);
        invoke_bound(m, method, &call, bound, bindings, None)
    }))
}

fn has_field(m: &Machine, ty: &Ty, name: &str) -> bool {
    let program = m.runtime.program();
    program
        .ancestry(ty)
        .iter()
        .filter_map(Ty::id)
        .any(|id| program.members(id).fields.iter().any(|field| *field.name == *name))
}

/// Calls a static method or, with `this`, a base class's.
pub fn call_static(m: &mut Machine, ty: &Ty, call: Invocation) -> Flow {
    statics::run_written_constructor(m, ty)?;
    // The models declare their results loosely.
    let may_give_other_width =
        ty.has_other_width() || ty.is("Convert") && !call.name.ends_with("Int32");
    let call = match call_declared(m, ty, call, ty.is_own()) {
        Ok(result) if may_give_other_width => return super::with_other_width(m, result?),
        Ok(result) => return result,
        Err(call) => *call,
    };
    if has_field(m, ty, &call.name) {
        let callee = get_static(m, ty, &call.name)?;
        return call_delegate(m, &callee, call.arguments);
    }
    if !call.arguments.this.is_nullish() {
        return call_built_in(m, &call)?.map_or_else(|| call_unknown(m, &call, &ty.name), Ok);
    }
    // A library's extension method, called as the static method that it is.
    let holds_extensions = ty.library_name().ends_with("Extensions")
        || ty.is_any(&[
            "Enumerable",
            "ConfigurationBinder",
            "ImmutableArray",
            "FrozenSet",
            "FrozenDictionary",
        ]);
    if holds_extensions && !call.arguments.positional.is_empty() && !call.name.starts_with("Create")
    {
        let Invocation { name, types, mut arguments, .. } = call;
        arguments.this = arguments.positional.remove(0);
        return call_instance(m, Invocation::of(name, types, arguments));
    }
    call_unknown(m, &call, &ty.name)
}

fn call_built_in(m: &mut Machine, call: &Invocation) -> Flow<Option<Value>> {
    for family in [strings::call, collection_methods::call, reflection::call, operators::call] {
        if let Some(result) = family(m, call)? {
            return Ok(Some(result));
        }
    }
    Ok(None)
}

pub fn call_instance(m: &mut Machine, call: Invocation) -> Flow {
    let this = call.arguments.this.clone();
    let name = call.name.as_str();
    // An extension method may take null.
    if this.has_alternatives()
        && m.runtime.program().extensions(&call.name).iter().any(|it| it.place.is_some())
    {
        return m.split(&this, &mut |m, one| call_instance(m, call.on(one)));
    }
    if this.has_alternatives() {
        return m.split_defined(&this, &mut |m, one| call_instance(m, call.on(one)));
    }
    if tasks::is_pending(m, &this) && operators::WAITS.contains(&name) {
        return tasks::finish(m, this);
    }
    let is_stage = STAGES.contains(&name)
        && is_called_by_package(m)
        && collections::size(m, &this).is_some()
        && !type_of(m, &this).is_some_and(|ty| ty.is_own());
    if !is_stage && !m.is_query(&this) {
        return call_now(m, call);
    }
    let extent = if STOP_EARLY.contains(&name) { Extent::Part } else { Extent::Whole };
    let work = move |m: &mut Machine| {
        m.read_query(&this, extent, &mut |m, items| call_now(m, call.on(items)))
    };
    if is_stage { m.query(Rc::new(work)) } else { work(m) }
}

fn call_now(m: &mut Machine, mut call: Invocation) -> Flow {
    let receiver = call.arguments.this.clone();
    let this = narrow(m, receiver.clone());
    call.arguments.this = this.clone();
    if *call.name == *"Invoke" && matches!(special(m, &this), Some(Special::Delegate(_))) {
        return call_generic_delegate(m, &this, call.types, call.arguments);
    }
    let ty = type_of(m, &this);
    let declaring = ty.as_ref().filter(|ty| ty.id().is_some());
    if let Some(ty) = declaring {
        call = match call_declared(m, ty, call, false) {
            Ok(result) => return result,
            Err(call) => *call,
        };
        if has_field(m, ty, &call.name) && m.runtime.program().extensions(&call.name).is_empty() {
            let callee = get_member(m, this, &call.name)?;
            return call_delegate(m, &callee, call.arguments);
        }
    }
    let stored = members::stored(m, &this, &call.name);
    if let Some(callee) =
        stored.filter(|value| matches!(special(m, value), Some(Special::Delegate(_))))
    {
        return call_delegate(m, &callee, call.arguments);
    }
    if let Some(result) = call_built_in(m, &call)? {
        return Ok(result);
    }
    let extensions = m.runtime.program().extensions(&call.name);
    let mut extended = call.on(Value::Null);
    extended.arguments.positional.insert(0, receiver);

    let meant = choices(m, &extensions, &extended, false);
    if !meant.is_empty() {
        return m.for_each_reading(&meant, &mut |m, (at, bound)| {
            invoke_bound(m, &extensions[*at], &extended, bound, Vec::new(), None)
        });
    }
    if let Some(ty) = declaring.filter(|ty| ty.is_own()) {
        call = match call_declared(m, ty, call, true) {
            Ok(result) => return result,
            Err(call) => *call,
        };
    }
    if let Some(own) = extensions.iter().find(|method| {
        method.place.is_some()
            && method.parameters.first().is_some_and(|first| fit(m, &this, &first.ty) > Some(1))
    }) {
        m.seen.escapes.extend(host::is_plumbing(m, &this).then(|| {
            m.cause(
                cause::UNMODELLED_FEATURE,
                format!("no overload of `{}` was found to fit", own.name),
            )
        }));
    }
    call_unknown(m, &call, &ty.map_or_else(|| "Object".into(), |ty| ty.name))
}

pub fn call_delegate(m: &mut Machine, callee: &Value, arguments: Arguments) -> Flow {
    call_generic_delegate(m, callee, Vec::new(), arguments)
}

/// A local function may have type parameters.
fn call_generic_delegate(
    m: &mut Machine,
    callee: &Value,
    types: Vec<Ty>,
    arguments: Arguments,
) -> Flow {
    if callee.has_alternatives() {
        return m.split_defined(callee, &mut |m, one| {
            call_generic_delegate(m, &one, types.clone(), arguments.clone())
        });
    }
    let Some(Special::Delegate(delegate)) = special(m, &narrow(m, callee.clone())) else {
        return call_unknown(
            m,
            &Invocation::new("Invoke", callee.clone(), arguments.positional),
            "Delegate",
        );
    };
    for earlier in &delegate.earlier {
        m.deeper(|m| call_delegate(m, earlier, arguments.clone()))?;
    }
    let mut call = Invocation::of(
        "Invoke".into(),
        types,
        Arguments { this: delegate.this.clone(), ..arguments },
    );
    // A model passes all that any overload of a callback could take.
    let most = delegate.methods.iter().map(|method| method.parameters.len()).max().unwrap_or(0);
    if !delegate
        .methods
        .iter()
        .any(|method| method.parameters.last().is_some_and(|last| last.is_params))
    {
        call.arguments.positional.truncate(most);
    }
    let meant = choices(m, &delegate.methods, &call, true);
    if meant.is_empty() {
        let reason = "a delegate's parameters do not match its arguments";
        return Ok(m.skip(cause::UNMODELLED_FEATURE, reason.to_owned()));
    }
    m.for_each_reading(&meant, &mut |m, (at, bound)| {
        let bindings = delegate.bindings.clone();
        invoke_bound(m, &delegate.methods[*at], &call, bound, bindings, delegate.frame.clone())
    })
}

pub fn allocate(m: &mut Machine, ty: &Ty) -> Value {
    m.runtime.constructed.extend(ty.id());
    let parent = type_object(m, ty);
    let kind = collections::storage(m, ty).unwrap_or(Kind::Plain);
    m.allocate(Some(parent), kind).into()
}

pub fn construct(m: &mut Machine, ty: &Ty, arguments: Arguments) -> Flow {
    construct_as_written(m, ty, arguments, None)
}

pub fn construct_as_written(
    m: &mut Machine,
    ty: &Ty,
    mut arguments: Arguments,
    written: Option<Rc<Written>>,
) -> Flow {
    let storage = collections::storage(m, ty);
    let category = m.runtime.program().category(ty);
    match category {
        Some(Category::Delegate) => return Ok(arguments.get(0)),
        Some(Category::Enum) => return Ok(default_of(m, ty)),
        _ if ty.is_any(&["ValueTask", "Func", "Action"]) => {
            return convert(
                m,
                arguments.get(0),
                &ty.arguments
                    .first()
                    .filter(|_| ty.is("ValueTask"))
                    .cloned()
                    .unwrap_or_else(Ty::inferred),
            );
        }
        None if ty.is_any(&["ReadOnlyCollection", "ReadOnlyDictionary"])
            && arguments.positional.len() == 1 =>
        {
            return Ok(arguments.get(0));
        }
        None if ty.is_any(&["StreamReader", "StreamWriter"])
            && type_of(m, &arguments.get(0)).is_some_and(|inner| {
                inner.is_any(&["StandardInput", "Console", "HttpExchange"])
            }) =>
        {
            return Ok(arguments.get(0));
        }
        None if ty.is("KeyValuePair") => {
            return Ok(collections::pair(m, arguments.get(0), arguments.get(1)));
        }
        None if ty.is_any(&["ValueTuple", "Tuple"]) => {
            let items = arguments
                .positional
                .into_iter()
                .enumerate()
                .map(|(at, item)| (format!("Item{}", at + 1).into(), item));
            return Ok(record(m, "ValueTuple", items.collect()));
        }
        _ if ty.is_any(&["String", "Thread", "Task"])
            || (category.is_none() && storage.is_none() && !ty.name.ends_with("Exception")) =>
        {
            let result = call_unknown(
                m,
                &Invocation::of("new".into(), ty.arguments.to_vec(), arguments),
                &ty.name,
            )?;
            return Ok(result.as_unknown().map_or(result.clone(), |unknown| unknown.defined()));
        }
        _ => {}
    }
    statics::run_written_constructor(m, ty)?;
    let object = allocate(m, ty);
    arguments.this = object.clone();
    m.deeper(|m| run_constructor(m, ty, arguments, written)).map(|_| object)
}

pub fn run_constructor(
    m: &mut Machine,
    ty: &Ty,
    arguments: Arguments,
    written: Option<Rc<Written>>,
) -> Flow {
    let call = Invocation { written, ..Invocation::of(CONSTRUCTOR.into(), Vec::new(), arguments) };
    let arguments = match call_declared(m, ty, call, true) {
        Ok(result) => return result,
        Err(call) => call.arguments,
    };
    if ty.id().is_some() {
        return initialize(m, ty, arguments, None);
    }
    if ty.name.ends_with("Exception") {
        return set_field(
            m,
            arguments.this.clone(),
            &"Message".into(),
            arguments.positional.first().cloned().unwrap_or("".into()),
        );
    }
    collections::fill(m, &arguments)
}

/// Runs a type's field initializers, then its base class's constructor.
pub fn initialize(
    m: &mut Machine,
    ty: &Ty,
    arguments: Arguments,
    written: Option<Rc<Written>>,
) -> Flow {
    let program = m.runtime.program();
    let fields = ty.id().map(|id| program.members(id).fields.clone()).unwrap_or_default();
    for field in fields.iter().filter(|field| !field.modifiers.is_static && field.initial.is_some())
    {
        let value = run(m, field.initial.as_ref(), arguments.this.clone(), ty, [])?;
        let name = View { class: ty.clone(), is_base: true }.name(m, &arguments.this, &field.name);
        set_field(m, arguments.this.clone(), &name, value)?;
    }
    program
        .base_class(ty)
        .map_or(Ok(Value::Null), |base| m.deeper(|m| run_constructor(m, &base, arguments, written)))
}

/// Native or generated code stands behind such a method.
fn call_without_body(m: &mut Machine, method: &Method) -> Value {
    let reason = format!("`{}` has no body in the package", method.name);
    let result = m.unknown(cause::UNMODELLED_FEATURE, reason.clone());
    m.note_unfollowed(&m.cause(cause::UNMODELLED_LIBRARY, reason), None);
    result
}
