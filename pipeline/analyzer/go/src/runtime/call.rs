//! Calls: type inference and parameters.

use std::rc::Rc;

use super::access::{self, Location, Selected};
use super::values::{self, coerce, plain};
use super::{Deferring, Special, errors, slices, unmodelled};
use crate::engine::{Arguments, Flow, Frame, Hint, Kind, RETURN, Str, Value};
use crate::project::types::{ANY, NO_ARGUMENTS, Shape, TypeId, UNRESOLVED};
use crate::syntax::Tree;
use crate::{Function, Machine};

/// The slots at the start of every function's frame. Parameters follow, then results.
pub const TYPE_ARGUMENTS: u32 = 0;
/// The label that a return with an error jumps to, if it has one of its own.
pub const ON_ERROR: u32 = 1;
pub const DEFERRED: u32 = 2;
pub const RECEIVER: u32 = 3;
pub const FIRST_PARAMETER: u32 = 4;

const SPREAD: &str = "...";
const PARTING: &str = "on error";

/// Marks a call that ends in `...`, whose last argument is the whole slice.
pub fn mark_spread(arguments: &mut Arguments) {
    arguments.named.push((SPREAD.into(), Value::Null));
}

/// Marks the call of an [`errors::apart`].
pub fn mark_parting(m: &Machine, arguments: &mut Arguments) {
    arguments.named.push((PARTING.into(), Value::Int(errors::failure_label(m).into())));
}

fn mark_of(arguments: &Arguments, mark: &str) -> Option<Value> {
    arguments.named.iter().find(|(name, _)| &**name == mark).map(|(_, value)| value.clone())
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
                Hint::OneOf(_) => m.call(Value::Unknown(unknown), arguments),
                _ => unmodelled::call(m, &unknown, arguments),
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
            m.call_method(&name, arguments)
        }
        Kind::Special(Special::Collector(list)) => {
            let list = *list;
            let pair = values::tuple(m, vec![arguments.get(0), arguments.get(1)]);
            m.spend(8)?;
            m.heap.edit(list).list_mut().into_iter().for_each(|items| items.push(pair.clone()));
            m.yielded().map(|()| true.into())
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
            // The package's own method may well ask whether its receiver is nil.
            let may_be_nil = declared.has_pointer_receiver()
                && declared.file.id != 0
                && access::target(m, &found).is_some()
                && values::assumed(arguments.this.clone()).is(&found);
            if !may_be_nil {
                arguments.this = access::receiver(m, &declared, found)?;
            }
            let function = declared.function(&m.runtime.program).clone();
            enter(m, &function, given, arguments)
        }
        Some(Selected::Field(id)) => {
            let callee = access::read(m, &Location::Field(id, name.clone()));
            call(m, &callee, arguments)
        }
        Some(Selected::Unknown(owner)) if owner.has_alternatives() => {
            m.call_method(name, Arguments { this: owner, ..arguments })
        }
        Some(Selected::Unknown(owner)) => {
            call(m, &unmodelled::part(&owner, name), Arguments { this: owner, ..arguments })
        }
        None => call(m, &unmodelled::missing_member(m, &arguments.this, name), arguments),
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
            if *is_variadic && at + 1 >= parameters.len() && mark_of(arguments, SPREAD).is_none() {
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
    let on_error = mark_of(&arguments, PARTING).unwrap_or(Value::Null);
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
        on_error.clone(),
        Value::Null,
        arguments.this.clone(),
    ]);
    for (at, ty) in parameters.iter().enumerate() {
        let value = if *is_variadic
            && at + 1 == parameters.len()
            && mark_of(&arguments, SPREAD).is_none()
        {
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
    let deferring =
        *function.signature.deferring.get_or_init(|| deferring(m, &function.signature.syntax));
    if deferring == Deferring::No {
        return m.invoke(function, &frame);
    }
    let mut finish = |m: &mut Machine, given: Value| {
        let finals = match given {
            _ if function.signature.has_named_results => {
                (first_result..).take(results.len()).map(|slot| frame.get(slot)).collect()
            }
            Value::Undefined => results.iter().map(|ty| values::zero(m, *ty)).collect(),
            given => values::spread(m, given, results.len()),
        };
        let last_type = results.last().copied().unwrap_or(ANY);
        m.labeled(RETURN, |m| errors::leave(m, &on_error, finals, last_type))
    };
    let may_recover = deferring == Deferring::MayRecover;
    errors::with_deferred(m, &frame, may_recover, &mut |m| m.invoke(function, &frame), &mut finish)
}

fn deferring(m: &Machine, function: &Tree) -> Deferring {
    let recoverers = m.runtime.program.recoverers.borrow();
    let is_defer = |node: &Tree| node.kind == "defer_statement";
    let names_recoverer =
        |node: &Tree| node.kind.ends_with("identifier") && recoverers.contains(node.text());
    if !function.text().contains("defer") || !function.contains(&is_defer) {
        Deferring::No
    } else if function.text().contains("recover()")
        || function.contains(&|node| is_defer(node) && node.contains(&names_recoverer))
    {
        Deferring::MayRecover
    } else {
        Deferring::Yes
    }
}

pub fn pack(m: &mut Machine, mut results: Vec<Value>) -> Value {
    if results.len() > 1 { values::tuple(m, results) } else { results.pop().unwrap_or_default() }
}
