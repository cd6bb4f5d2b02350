//! Calls: type inference, parameters, `defer` and `go`.

use std::rc::Rc;

use super::access::{self, Location, Selected};
use super::values::{self, coerce, plain, special};
use super::{Special, collections, slices, unmodelled};
use crate::engine::{Arguments, Flow, Frame, Hint, Kind, Signal, Str, Value};
use crate::project::types::{ANY_LIST, ERROR, NO_ARGUMENTS, Shape, TypeId, UNRESOLVED};
use crate::{Function, Machine};

/// The slots at the start of every function's frame. Parameters follow, then results.
pub const TYPE_ARGUMENTS: u32 = 0;
/// Whether an error from this call would end the program.
pub const IS_VITAL: u32 = 1;
pub const DEFERRED: u32 = 2;
pub const RECEIVER: u32 = 3;
pub const FIRST_PARAMETER: u32 = 4;

/// Marks a call that ends in `...`, whose last argument is the whole slice.
pub fn mark_spread(arguments: &mut Arguments) {
    arguments.named.push(("...".into(), Value::Null));
}

pub fn with(m: &mut Machine, callee: &Value, arguments: impl IntoIterator<Item = Value>) -> Flow {
    call(m, callee, Arguments::new(Value::Undefined, arguments))
}

pub fn call(m: &mut Machine, callee: &Value, mut arguments: Arguments) -> Flow {
    let id = match plain(m, callee) {
        Value::Object(id) => id,
        Value::Unknown(unknown) => {
            return match unknown.hint {
                Hint::Candidate(function) => call(m, &function.into(), arguments),
                _ => unmodelled::call(m, &unknown, None, &arguments),
            };
        }
        _ => return Err(values::panic(m, "call of a nil function")),
    };
    let ty = values::object_type(m, id);
    match &m.heap[id].kind {
        Kind::Native(native) => native(m, arguments),
        Kind::Closure(function, frame) => {
            let function = function.clone();
            let frame = frame.clone();
            run(m, &function, Some(frame), ty, NO_ARGUMENTS, arguments)
        }
        Kind::Special(Special::Bound(function, given, this)) => {
            let function = function.clone();
            let given = *given;
            arguments.this = this.clone();
            enter(m, &function, given, arguments)
        }
        Kind::Special(Special::Unbound(name)) if !arguments.positional.is_empty() => {
            let name = name.clone();
            arguments.this = arguments.positional.remove(0);
            method(m, &name, arguments)
        }
        Kind::Special(Special::Collector(list)) => {
            let list = *list;
            let pair = values::tuple(m, vec![arguments.get(0), arguments.get(1)]);
            m.spend(8)?;
            m.heap.edit(list).list_mut().into_iter().for_each(|items| items.push(pair.clone()));
            Ok(true.into())
        }
        Kind::Special(Special::Pending(callee, arguments)) => {
            let callee = callee.clone();
            let arguments = (**arguments).clone();
            call(m, &callee, arguments)
        }
        _ => Ok(values::unmodelled(m, "a call of this value")),
    }
}

pub fn method(m: &mut Machine, name: &Str, mut arguments: Arguments) -> Flow {
    match access::select(m, &arguments.this, name) {
        Some(Selected::Method(declared, given, found)) => {
            arguments.this = access::receiver(m, &declared, found)?;
            let function = declared.function(&m.runtime.program).clone();
            enter(m, &function, given, arguments)
        }
        Some(Selected::Field(id)) => {
            let callee = access::read(m, &Location::Field(id, name.clone()));
            call(m, &callee, arguments)
        }
        _ => match access::member(m, arguments.this.clone(), name)? {
            Value::Unknown(unknown) => {
                unmodelled::forget_container(m, &arguments.this, &unknown.cause);
                unmodelled::call(m, &unknown, Some(name), &arguments)
            }
            callee => call(m, &callee, arguments),
        },
    }
}

/// Calls a declared function or method, inferring the type arguments that are not given.
pub fn enter(
    m: &mut Machine,
    function: &Rc<Function>,
    given: TypeId,
    arguments: Arguments,
) -> Flow {
    let type_arguments = if function.signature.constraints.is_empty() {
        given
    } else {
        infer(m, function, given, &arguments)
    };
    let ty = m.runtime.program.types.substitute(function.signature.ty, type_arguments);
    run(m, function, None, ty, type_arguments, arguments)
}

fn infer(m: &Machine, function: &Function, given: TypeId, arguments: &Arguments) -> TypeId {
    let program = &m.runtime.program;
    let constraints = &function.signature.constraints;
    let given = program.types.shape(given).parts();
    let mut bound: Vec<Option<TypeId>> = vec![None; constraints.len()];
    if let Shape::Function { parameters, is_variadic, .. } =
        &*program.types.shape(function.signature.ty)
    {
        for (at, argument) in arguments.positional.iter().enumerate() {
            let Some(mut pattern) = parameters.get(at).or(parameters.last()).copied() else {
                break;
            };
            if *is_variadic && at + 1 >= parameters.len() && arguments.named.is_empty() {
                pattern = program.types.shape(pattern).element().unwrap_or(pattern);
            }
            if let Some(actual) = values::type_of(m, &values::assumed(argument.clone())) {
                program.unify(pattern, actual, &mut bound, 0);
            }
        }
    }
    bound.iter_mut().zip(&given).for_each(|(slot, ty)| *slot = Some(*ty));
    // `S ~[]E` gives E from S, and `P interface{ *T }` gives P from T.
    for (at, constraint) in
        constraints.iter().enumerate().filter(|(_, ty)| program.types.is_generic(**ty))
    {
        let core = match &*program.structure(*constraint) {
            Shape::Interface { embedded, .. } => {
                embedded.iter().copied().find(|ty| program.types.is_generic(*ty))
            }
            _ => Some(*constraint),
        };
        let mut inferred = vec![None; bound.len()];
        match (core, bound[at]) {
            (Some(core), Some(actual)) => program.unify(core, actual, &mut inferred, 0),
            (Some(core), None) => {
                let known = bound.iter().map(|ty| ty.unwrap_or(UNRESOLVED)).collect();
                inferred[at] =
                    Some(program.types.substitute(core, program.types.intern(Shape::Tuple(known))));
            }
            _ => {}
        }
        bound.iter_mut().zip(inferred).for_each(|(slot, ty)| *slot = slot.or(ty));
    }
    program
        .types
        .intern(Shape::Tuple(bound.into_iter().map(|ty| ty.unwrap_or(UNRESOLVED)).collect()))
}

fn run(
    m: &mut Machine,
    function: &Rc<Function>,
    parent: Option<Rc<Frame>>,
    ty: TypeId,
    type_arguments: TypeId,
    arguments: Arguments,
) -> Flow {
    let is_vital = std::mem::take(&mut m.runtime.is_vital);
    let Shape::Function { parameters, results, is_variadic } = &*m.runtime.program.types.shape(ty)
    else {
        return Ok(
            m.skip(crate::engine::cause::LIMIT, "a function's type nests too deep".to_owned())
        );
    };
    let code = function.code();
    let mut slots = Vec::with_capacity(code.slots as usize);
    slots.extend([
        Value::Int(type_arguments.into()),
        is_vital.into(),
        Value::Null,
        arguments.this.clone(),
    ]);
    for (at, ty) in parameters.iter().enumerate() {
        let value = if *is_variadic && at + 1 == parameters.len() && arguments.named.is_empty() {
            let nil = values::zero(m, *ty);
            slices::extend(m, nil, arguments.positional.get(at..).unwrap_or_default().to_vec())?
        } else {
            // One unknown result of a call may stand for several.
            arguments
                .positional
                .get(at)
                .or(arguments.positional.last())
                .cloned()
                .unwrap_or(Value::Null)
        };
        slots.push(coerce(m, value, *ty));
    }
    let first_result = slots.len() as u32;
    if function.signature.has_named_results {
        results.iter().for_each(|ty| slots.push(values::zero(m, *ty)));
    }
    let frame = m.heap.frame(parent.filter(|_| function.signature.is_literal), slots, code.slots);
    let result = match m.invoke(function, &frame) {
        Err(Signal::Throw(thrown)) => match special(m, &thrown) {
            Some(Special::Failure(results)) => Ok(results.clone()),
            _ => Err(Signal::Throw(thrown)),
        },
        result => result,
    };
    let deferred = frame.get(DEFERRED);
    if deferred.is_nullish() || !matches!(result, Ok(_) | Err(Signal::Throw(_))) {
        return result;
    }
    let panic = if let Err(Signal::Throw(panic)) = &result { Some(panic.clone()) } else { None };
    let outer = std::mem::replace(&mut m.runtime.panic, panic);
    let ran = m.for_each(&deferred, &mut |m, pending| with(m, &pending, []));
    let is_panicking = std::mem::replace(&mut m.runtime.panic, outer).is_some();
    ran?;
    if is_panicking || (result.is_ok() && !function.signature.has_named_results) {
        return result;
    }
    let mut finals = Vec::new();
    for (slot, ty) in (first_result..).zip(results) {
        finals.push(if function.signature.has_named_results {
            frame.get(slot)
        } else {
            values::zero(m, *ty)
        });
    }
    Ok(pack(m, finals))
}

pub fn pack(m: &mut Machine, mut results: Vec<Value>) -> Value {
    if results.len() > 1 { values::tuple(m, results) } else { results.pop().unwrap_or_default() }
}

/// Leaves a function. An error that will end the program is thrown as far as the function's caller,
/// so that a branch on an unknown drops this side, as it drops one that exits.
pub fn leave(m: &mut Machine, own: &Frame, results: Vec<Value>, last_type: TypeId) -> Signal {
    let is_error = |last: &Value| match last {
        Value::Unknown(unknown) => unknown.truthy == Some(true),
        other => !other.is_nullish(),
    };
    let has_failed = last_type == ERROR && results.last().is_some_and(is_error);
    let results = pack(m, results);
    if has_failed && matches!(own.get(IS_VITAL), Value::Bool(true)) {
        return Signal::Throw(m.allocate(None, Kind::Special(Special::Failure(results))).into());
    }
    Signal::Jump(crate::engine::RETURN, results)
}

pub fn defer(m: &mut Machine, own: &Rc<Frame>, callee: Value, arguments: Arguments) {
    let pending = m.allocate(None, Kind::Special(Special::Pending(callee, Rc::new(arguments))));
    let calls =
        [pending.into()].into_iter().chain(collections::elements(m, &own.get(DEFERRED))).collect();
    let calls = values::list(m, ANY_LIST, calls);
    m.heap.store(own, DEFERRED, calls);
}

/// Runs a goroutine at once, until it ends or has to wait.
pub fn spawn(m: &mut Machine, callee: &Value, arguments: Arguments) -> Flow {
    // Once there is a server, a goroutine that gives up leaves it running.
    m.runtime.is_vital &= m.seen.servers.is_empty();
    m.runtime.goroutines += 1;
    let result = call(m, callee, arguments);
    m.runtime.goroutines -= 1;
    match result {
        Ok(_) | Err(Signal::Stuck) => Ok(Value::Undefined),
        other => other,
    }
}

/// Whether a wait that nothing has satisfied yet lasts for ever: in a goroutine, or beside a
/// running server.
pub fn waits_for_ever(m: &Machine) -> bool {
    m.runtime.goroutines > 0 || m.seen.is_serving() || !m.seen.deferred.is_empty()
}
