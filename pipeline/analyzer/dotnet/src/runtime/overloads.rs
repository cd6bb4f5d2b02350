//! Chooses among overloads, by the arguments' values and by the types that the source gives them.

use std::rc::Rc;

use super::conversions::fit;
use super::{Invocation, Machine, Special, list, special, type_of};
use crate::engine::{Arguments, Str, Value, classes};
use crate::project::types::{CONSTRUCTOR, Category, Form, Method, Parameter, Ty};

/// What the source says of a call, beyond its values. A type is None where it is not evident.
pub struct Written {
    pub receiver: Option<Ty>,
    pub arguments: Vec<Option<Ty>>,
    pub is_result_used: bool,
}

/// A default that is used costs one point, so it only breaks ties.
const POINTS_PER_GRADE: i64 = 16;
const EXACT_POINTS: i64 = 5 * POINTS_PER_GRADE;
const PARAMS_PENALTY: i64 = 3 * POINTS_PER_GRADE;
const ERASURE_PENALTY: i64 = 64 * POINTS_PER_GRADE;

/// Each parameter's argument, if it has one.
pub type Bound = Vec<Option<Value>>;

impl classes::Parameter for Parameter {
    fn name(&self) -> &Str {
        &self.name
    }

    fn is_variadic(&self) -> bool {
        self.is_params
    }
}

/// A type's methods of a name with their declaring types, less those that are overridden.
pub fn methods_named(m: &Machine, ty: &Ty, name: &str) -> Vec<(Rc<Method>, Ty)> {
    methods_seen_from(m, ty, name, None)
}

/// Through a variable of a base class, a subclass shows only its overrides.
pub fn methods_seen_from(
    m: &Machine,
    ty: &Ty,
    name: &str,
    written: Option<&Ty>,
) -> Vec<(Rc<Method>, Ty)> {
    let program = m.runtime.program();
    let mut found = Vec::<(Rc<Method>, Ty)>::new();
    let ancestry = program.ancestry(ty);
    let class = written
        .filter(|written| written.is_own() && program.category(written) == Some(Category::Class));
    let subclasses = class
        .and_then(|class| ancestry.iter().position(|base| base.form == class.form))
        .unwrap_or(0);
    for (level, owner) in ancestry.into_iter().enumerate() {
        let Some(id) = owner.id() else { continue };
        let inherited = found.len();
        let is_seen = |method: &&Rc<Method>| {
            *method.name == *name && (level >= subclasses || method.modifiers.is_override)
        };
        let members = program.members(id);
        // Of an explicit implementation and its public twin, an interface shows the first and a
        // class the second.
        let gives_way = |method: &Method| {
            let is_twin = |other: &Rc<Method>| {
                other.modifiers.is_explicit != method.modifiers.is_explicit && other.matches(method)
            };
            owner.is_own()
                && members.methods.iter().any(is_twin)
                && method.modifiers.is_explicit
                    != written.is_some_and(|written| program.is_interface(written))
        };
        for method in members.methods.iter().filter(is_seen).filter(|method| !gives_way(method)) {
            if !found[..inherited].iter().any(|(other, _)| other.matches(method)) {
                found.push((method.clone(), owner.clone()));
            }
        }
        if name == CONSTRUCTOR {
            break;
        }
    }
    found
}

/// Matches arguments to parameters. The score is None when some argument's value does not suit.
fn bind(m: &mut Machine, method: &Method, arguments: &Arguments) -> Option<(Bound, Option<i64>)> {
    let parameters = &method.parameters;
    let is_array = |parameter: &Parameter, value: &Value| {
        value.as_str().is_none() && fit(m, value, &parameter.ty).is_some()
    };
    let given = classes::bind(parameters, &arguments.positional, &arguments.named, is_array)?;
    let value_of = |given| match given {
        classes::Bound::Missing => None,
        classes::Bound::One(value) => Some(value.clone()),
        classes::Bound::Several(values) => Some(list(m, values.to_vec())),
    };
    let bound: Bound = given.into_iter().map(value_of).collect();
    let mut score = Some(0);
    for (parameter, value) in parameters.iter().zip(&bound) {
        let is_reference = value
            .as_ref()
            .is_some_and(|value| matches!(special(m, value), Some(Special::Reference(_))));
        let points = match value {
            Some(_) if parameter.is_reference => is_reference.then_some(EXACT_POINTS),
            Some(value) => fit(m, value, &parameter.ty).map(|points| {
                i64::from(points) * POINTS_PER_GRADE
                    - i64::from(parameter.is_params) * PARAMS_PENALTY
            }),
            None if parameter.default.is_some() || parameter.is_params => Some(-1),
            None => return None,
        };
        score = score.zip(points).map(|(score, points)| score + points);
    }
    Some((bound, score))
}

/// None when an argument's written type rules the method out, whatever its value is.
fn written_points(m: &Machine, method: &Method, call: &Invocation) -> Option<i64> {
    let mut points = 0;
    for (given, parameter) in
        written_types(call).zip(&method.parameters).filter(|(_, parameter)| !parameter.is_params)
    {
        match given {
            Some(given) if given.shares_definition(&parameter.ty) => points += POINTS_PER_GRADE,
            Some(given) if is_narrowing(m, given, &parameter.ty) => return None,
            _ => {}
        }
    }
    Some(points)
}

fn is_narrowing(m: &Machine, from: &Ty, to: &Ty) -> bool {
    match from.library_name() {
        _ if to.form == Form::Parameter || to.is("Object") => false,
        "Object" => true,
        "Char" => to.is("String"),
        "String" => to.is("Char"),
        "Int64" => to.is_integer(),
        "Double" | "Decimal" => to.is_real(),
        "IEnumerable" => to.is_list() || to.is_map(),
        _ => {
            from.is_own()
                && to.is_own()
                && m.runtime.program().is_assignable(from, to) == Some(false)
        }
    }
}

/// The best candidate, and after it those that the compiler may have chosen instead, because an
/// argument's type is not evident. Each has its position.
pub fn choices(
    m: &mut Machine,
    candidates: &[Rc<Method>],
    call: &Invocation,
    is_meant: bool,
) -> Vec<(usize, Bound)> {
    let mut choices = Vec::from_iter(choose(m, candidates, call, is_meant));
    let Some(&(best, _)) = choices.first().filter(|(at, _)| candidates[*at].place.is_some()) else {
        return choices;
    };
    for (at, other) in candidates.iter().enumerate() {
        // A method that wraps another of its name seldom calls itself.
        let is_active = m.runtime.active.last().is_some_and(|active| Rc::ptr_eq(active, other));
        if at != best
            && !is_active
            && other.place.is_some()
            && may_be_meant(m, other, &candidates[best], call)
        {
            let rival = choose(m, std::slice::from_ref(other), call, false);
            choices.extend(rival.map(|(_, bound)| (at, bound)));
        }
    }
    choices
}

/// Whether `other` differs from the best method for an argument whose type is not evident, and
/// could take each such argument.
fn may_be_meant(m: &Machine, other: &Method, best: &Method, call: &Invocation) -> bool {
    let values = &call.arguments.positional;
    let written: Vec<_> = written_types(call).collect();
    let pairs = other.parameters.iter().zip(&best.parameters).zip(values).enumerate();
    let mut open = pairs
        .filter(|(at, ((own, rival), _))| {
            own.ty.key() != rival.ty.key() && written.get(*at).is_none_or(|ty| ty.is_none())
        })
        .peekable();
    open.peek().is_some()
        && written_points(m, other, call).is_some()
        && open.all(|(_, ((own, _), value))| {
            // A lambda has no type but the one that it is given.
            let is_function = matches!(special(m, value), Some(Special::Delegate(_)));
            let least = if m.runtime.program().is_interface(&own.ty) { 0 } else { 1 };
            !is_function && (own.is_params || fit(m, value, &own.ty) >= Some(least))
        })
}

/// For each positional argument, an extension method's receiver included.
fn written_types(call: &Invocation) -> impl Iterator<Item = &Option<Ty>> {
    call.written.iter().flat_map(|written| {
        let is_extended = call.arguments.positional.len() > written.arguments.len();
        is_extended.then_some(&written.receiver).into_iter().chain(&written.arguments)
    })
}

/// The best candidate's position. Values that suit none still pick one where the program must mean
/// it.
fn choose(
    m: &mut Machine,
    candidates: &[Rc<Method>],
    call: &Invocation,
    is_meant: bool,
) -> Option<(usize, Bound)> {
    let mut best: Option<((Option<i64>, bool), usize, Bound)> = None;
    for (at, method) in candidates.iter().enumerate() {
        // A model leaves out the type parameters that it has no use for.
        let is_erased = !call.types.is_empty() && method.type_parameters.len() != call.types.len();
        if is_erased && (method.place.is_some() || !method.type_parameters.is_empty()) {
            continue;
        }
        let Some((bound, score)) = bind(m, method, &call.arguments) else { continue };
        let score = score.map(|score| if is_erased { score - ERASURE_PENALTY } else { score });
        let is_overloaded = candidates.len() > 1 && method.place.is_some();
        let score = if is_overloaded {
            score.and_then(|score| Some(score + written_points(m, method, call)?))
        } else {
            score
        };
        let mentions = |name: &Str| {
            method
                .parameters
                .iter()
                .any(|parameter| parameter.ty.key().contains(&format!("{name}#")))
        };
        if call.types.is_empty() && !method.type_parameters.iter().all(mentions) {
            continue;
        }
        // A method that wraps another of its name seldom calls itself.
        let rank =
            (score, !m.runtime.active.last().is_some_and(|active| Rc::ptr_eq(active, method)));
        if (score.is_some() || is_meant) && best.as_ref().is_none_or(|(best, ..)| rank > *best) {
            best = Some((rank, at, bound));
        }
    }
    best.map(|(_, at, bound)| (at, bound))
}

pub fn infer(m: &Machine, method: &Method, bound: &Bound) -> Vec<Ty> {
    let infer_one = |name: &Str| {
        method.parameters.iter().zip(bound).find_map(|(parameter, value)| {
            let value = value.as_ref()?;
            let is_it = |ty: &Ty| ty.form == Form::Parameter && ty.name == *name;
            match special(m, value) {
                _ if is_it(&parameter.ty) => type_of(m, value),
                Some(Special::Delegate(delegate))
                    if parameter.ty.is("Func")
                        && parameter.ty.arguments.last().is_some_and(is_it) =>
                {
                    Some(delegate.methods[0].returns.substitute(&delegate.bindings))
                }
                _ => type_of(m, value)?
                    .arguments
                    .get(parameter.ty.arguments.iter().position(is_it)?)
                    .cloned(),
            }
        })
    };
    method.type_parameters.iter().map(|name| infer_one(name).unwrap_or_else(Ty::inferred)).collect()
}
