//! Chooses among methods of one name, binds the arguments and runs the one chosen.

use super::declared::Declared;
use super::types::{self, Fit};
use super::{Jvm, classes};
use crate::lower::{self, Scope};
use crate::prelude::*;
use crate::syntax::kotlin::IMPLICIT;
use crate::syntax::{CONSTRUCTOR, FUNCTION, Parameter, TypeName};
use mcp_passport_analyzer_engine::classes::{self as model, Bound};
use mcp_passport_analyzer_engine::{Frame, Function};

/// A method, and the object that it would run on.
#[derive(Clone)]
pub struct Candidate {
    pub class: Rc<Class>,
    pub method: Rc<Method>,
    pub this: Value,
}

impl Candidate {
    pub fn new(class: &Rc<Class>, method: &Rc<Method>, this: &Value) -> Self {
        Candidate { class: class.clone(), method: method.clone(), this: this.clone() }
    }
}

impl model::Parameter for Parameter {
    fn name(&self) -> &Str {
        &self.name
    }

    fn is_variadic(&self) -> bool {
        self.is_variadic
    }
}

/// The argument for each parameter, if the call has the method's shape.
fn bind<'a>(m: &Machine, method: &Method, args: &'a Args) -> Option<Vec<Bound<'a>>> {
    let mut values = &args.values[..];
    let mut parameters = &method.parameters[..];
    let lambda = if args.has_trailing_lambda { values.split_off_last() } else { None };
    if lambda.is_some() {
        parameters.split_off_last()?;
    }
    let is_array = |_: &Parameter, value: &Value| {
        m.tag(value) == "Array" || value.as_unknown().is_some_and(|it| it.ty == Sort::Any)
    };
    let mut bound = model::bind(parameters, values, &args.named, is_array)?;
    bound.extend(lambda.map(Bound::One));
    let is_given = |(parameter, bound): (&Parameter, &Bound)| {
        !matches!(bound, Bound::Missing)
            || parameter.default.is_some()
            || parameter.modifiers.has(IMPLICIT)
            || method.modifiers.has("override")
    };
    parameters.iter().zip(&bound).all(is_given).then_some(bound)
}

/// How well the arguments suit a method; None if it cannot take them.
fn score(
    m: &Machine,
    candidate: &Candidate,
    receiver: Option<&Value>,
    args: &Args,
    is_alone: bool,
) -> Option<i32> {
    let method = &candidate.method;
    let site = Site::of(&candidate.class);
    let rate = |value: &Value, ty: Option<&TypeName>| {
        let Some(ty) = ty.filter(|ty| {
            !method.type_parameters.contains(&ty.name)
                && !candidate.class.type_parameters.contains(&ty.name)
        }) else {
            return Some(4 * Fit::Anything as i32);
        };
        let ty = m.runtime.program.resolve(&site, ty);
        // A subclass is the more specific type.
        let depth =
            ty.class.as_ref().map_or(0, |class| m.runtime.program.lineage(class).0.len().min(3));
        Some(types::fit(m, value, &ty))
            .filter(|fit| *fit != Fit::No)
            .map(|fit| 4 * fit as i32 + depth as i32)
    };
    let mut total = match (receiver, &method.receiver) {
        (Some(value), Some(ty)) => rate(value, Some(ty))?,
        (None, None) => 0,
        _ => return None,
    };
    for (parameter, bound) in
        method.parameters.iter().zip(bind(m, method, args)?).filter(|_| !is_alone)
    {
        total += match bound {
            Bound::Missing => -1,
            Bound::One(_) if parameter.is_variadic => 4 * Fit::Inherits as i32,
            Bound::One(value) => rate(&value.clone().present(), parameter.ty.as_ref())?,
            Bound::Several(values) => {
                values
                    .iter()
                    .map(|value| rate(value, parameter.ty.as_ref()))
                    .sum::<Option<i32>>()?
                    - 21
            }
        };
    }
    Some(total)
}

/// Each class is taken by itself, because an overriding method may narrow a generic parameter.
fn keep_nearest(m: &Machine, rated: &mut Vec<(i32, Candidate)>, declared: &Declared) {
    let mut nearest = Vec::new();
    for overloads in rated.chunk_by(|(_, a), (_, b)| Rc::ptr_eq(&a.class, &b.class)) {
        let distance = |(_, candidate): &(i32, Candidate)| match overloads.len() {
            1 => 0,
            _ => declared.distance(m, &candidate.class, &candidate.method),
        };
        let least = overloads.iter().map(distance).min();
        nearest
            .extend(overloads.iter().filter(|overload| Some(distance(overload)) == least).cloned());
    }
    *rated = nearest;
}

/// Candidates come in order of precedence: overriding methods first.
pub fn call_best(
    m: &mut Machine,
    mut candidates: Vec<Candidate>,
    receiver: Option<&Value>,
    args: &Args,
) -> Flow<Option<Value>> {
    m.spend(candidates.len())?;
    candidates.retain(|candidate| bind(m, &candidate.method, args).is_some());
    // Java compiled, so its only candidate fits. In Kotlin, the call may mean a library's function.
    let is_alone = candidates.len() == 1
        && (candidates[0].method.name.as_str() == CONSTRUCTOR
            || !Site::of(&candidates[0].class).is_kotlin());
    let mut rated: Vec<(i32, Candidate)> = candidates
        .into_iter()
        .filter_map(|candidate| Some((score(m, &candidate, receiver, args, is_alone)?, candidate)))
        .collect();
    if let Some(declared) = args.declared.as_ref().filter(|_| rated.len() > 1) {
        keep_nearest(m, &mut rated, declared);
    }
    rated.sort_by_key(|(score, _)| -score);
    let Some(((top, best), others)) = rated.split_first() else { return Ok(None) };
    let doubt = receiver.into_iter().chain(args.all()).find_map(|value| m.doubt(value));
    let is_rival = |(score, other): &&(i32, Candidate)| {
        Rc::ptr_eq(&other.class, &best.class)
            && (score == top && doubt.is_some()
                || goes_by_unstated_type(m, best, other, receiver, args))
    };
    let rivals: Vec<&Candidate> = others.iter().filter(is_rival).map(|(_, rival)| rival).collect();
    if rivals.is_empty() {
        return run(m, best, receiver, args.clone()).map(Some);
    }
    let reason = "which overload is meant depends on a type that the source does not state";
    let guard = doubt.unwrap_or_else(|| m.cause(cause::UNMODELLED_FEATURE, reason));
    let choices: Vec<Value> =
        rivals.into_iter().chain([best]).map(|it| m.special(Special::Bound(it.clone()))).collect();
    m.for_one_of(&choices, &guard, &mut |m, choice| match m.special_in(&choice).cloned() {
        Some(Special::Bound(chosen)) => run(m, &chosen, receiver, args.clone()),
        _ => Ok(Value::Null),
    })
    .map(Some)
}

/// Whether the compiler may have chosen `other`, which takes supertypes of what `best` takes,
/// because an argument is declared with such a type.
fn goes_by_unstated_type(
    m: &Machine,
    best: &Candidate,
    other: &Candidate,
    receiver: Option<&Value>,
    args: &Args,
) -> bool {
    let site = Site::of(&other.class);
    let declared = args.declared.as_deref();
    let may_be_declared_so =
        |value: &Value, stated: Option<&TypeName>, [narrow, wide]: [&Option<TypeName>; 2]| {
            let (Some(narrow), Some(wide)) = (narrow, wide) else { return true };
            let fit = types::fit(m, value, &m.runtime.program.resolve(&site, wide));
            let is_open = stated.is_none_or(|stated| site.is_kotlin() && stated.name == wide.name);
            narrow.name == wide.name || is_open && matches!(fit, Fit::Anything | Fit::Inherits)
        };
    let receivers = [&best.method.receiver, &other.method.receiver];
    let stated_receiver = declared.and_then(|declared| declared.receiver.as_ref());
    let pairs = best.method.parameters.iter().zip(&other.method.parameters);
    declared.is_some()
        && best.method.parameters.len() == args.len()
        && other.method.parameters.len() == args.len()
        && receiver.is_none_or(|value| may_be_declared_so(value, stated_receiver, receivers))
        && pairs.enumerate().all(|(at, (narrow, wide))| {
            let stated = declared.and_then(|declared| declared.types.get(at)?.as_ref());
            narrow.is_variadic == wide.is_variadic
                && may_be_declared_so(&args.get(at), stated, [&narrow.ty, &wide.ty])
        })
}

pub fn run(
    m: &mut Machine,
    Candidate { class, method, this }: &Candidate,
    receiver: Option<&Value>,
    args: Args,
) -> Flow {
    let program = m.runtime.program.clone();
    let is_static = method.modifiers.has("static");
    if is_static {
        classes::initialized(m, class)?;
    }
    let scope = program.scopes.borrow().get(&class.name).cloned();
    let kept = || {
        if let Some(Special::Frame(frame)) = m.special_in(&m.get(this, &class.name)) {
            Some(frame.clone())
        } else {
            None
        }
    };
    let captured = scope
        .as_ref()
        .and_then(|_| kept().or_else(|| m.runtime.captured.get(&class.name).cloned()));
    let lower = || lower::function(method, scope.clone().unwrap_or_else(|| Scope::of(class)));
    let function = program
        .functions
        .borrow_mut()
        .entry(Rc::as_ptr(method) as usize)
        .or_insert_with(lower)
        .clone();
    if scope.is_some() && captured.is_none() {
        return Ok(m.unmodelled("a local class outside its method"));
    }
    enter(
        m,
        &function,
        captured,
        if is_static { Value::Undefined } else { this.clone() },
        receiver.cloned(),
        &args,
    )
}

pub fn enter(
    m: &mut Machine,
    function: &Rc<Function<Jvm>>,
    outer: Option<Rc<Frame>>,
    this: Value,
    receiver: Option<Value>,
    args: &Args,
) -> Flow {
    let (method, site) = &function.signature;
    let Some(bound) = bind(m, method, args) else {
        return Ok(m.skip(cause::UNMODELLED_FEATURE, "a call does not fit its function".to_owned()));
    };
    let mut slots = vec![this, receiver.unwrap_or_default()];
    for (parameter, bound) in method.parameters.iter().zip(bound) {
        slots.push(match (bound, &parameter.ty) {
            (Bound::Missing, _)
                if parameter.default.is_none() && !parameter.modifiers.has(IMPLICIT) =>
            {
                m.unmodelled("an inherited default value")
            }
            (Bound::Missing, _) => Value::Undefined,
            (Bound::One(value), Some(ty)) => types::coerce(m, value.clone().present(), ty, site)?,
            (Bound::One(value), None) => value.clone().present(),
            (Bound::Several(values), _) => m.list("Array", values.to_vec()),
        });
    }
    for (at, name) in method.type_parameters.iter().enumerate() {
        let ty = args.types.get(at).cloned().or_else(|| {
            method
                .parameters
                .iter()
                .zip(&slots[2..])
                .find_map(|(parameter, value)| inferred(m, name, parameter.ty.as_ref()?, value))
        });
        slots.push(m.special(Special::Type(ty.unwrap_or_else(|| Type::library("?")))));
    }
    let frame = m.heap.frame(outer, slots, function.code().slots);
    let result = lower::defined(m.invoke(function, &frame)?);
    match &method.result {
        Some(ty) => types::coerce(m, result, ty, site),
        None => Ok(result),
    }
}

/// What one argument says of a type parameter.
fn inferred(m: &Machine, name: &Str, declared: &TypeName, value: &Value) -> Option<Type> {
    if declared.name == *name {
        return m.class_of(value).as_ref().map(Type::of);
    }
    let position = declared.arguments.iter().position(|argument| argument.name == *name)?;
    let value =
        if let Some(Special::Receiving(inner, _)) = m.special_in(value) { inner } else { value };
    match &m.heap[value.as_object()?].kind {
        Kind::Closure(function, _) if declared.name.as_str() == FUNCTION => {
            let (lambda, site) = &function.signature;
            let parameter =
                lambda.parameters.get(position.checked_sub(declared.has_receiver.into())?)?;
            Some(m.runtime.program.resolve(site, parameter.ty.as_ref()?))
        }
        _ => m.type_in(value).or_else(|| m.type_in(&m.get(value, "type"))),
    }
}
