//! `isinstance` and `issubclass`, and the unions and aliases that they are asked about.

use super::classes::unknown_base;

use super::objects::*;
use super::{Table, attributes, calls, deeper, errors, imports};
use crate::M;
use crate::engine::{Flow, Hint, ObjectId, Type, Unknown, Value};

/// `isinstance`, or with `of_class` `issubclass`.
pub fn belongs(m: &mut M, value: &Value, wanted: &Value, of_class: bool) -> Flow {
    split!(m, value => belongs(m, &value, wanted, of_class));
    split!(m, wanted => belongs(m, value, &wanted, of_class));
    let options = if class_of(m, wanted) == UNION {
        field(m, wanted, "__args__")
    } else {
        Some(wanted.clone())
    };
    if let Some(options) = options.and_then(|options| sequence(m, &options).cloned()) {
        let mut answer = Value::Bool(false);
        for option in options {
            match deeper(m, |m| belongs(m, value, &option.present(), of_class))? {
                Value::Bool(true) => return Ok(true.into()),
                Value::Bool(false) => {}
                doubt => answer = doubt,
            }
        }
        return Ok(answer);
    }
    if let Value::Unknown(unknown) = value {
        return belongs_unknown(m, unknown, wanted, of_class);
    }
    let Some(class) = (if of_class { as_class(m, value) } else { Some(class_of(m, value)) }) else {
        return Err(errors::fail(m, "TypeError", "issubclass() arg 1 must be a class"));
    };
    let unknown_base = unknown_base(m, class).cloned();
    if let Value::Unknown(wanted) = wanted {
        // Only the standard library has classes that claim strangers.
        let is_closed = unknown_base.is_none()
            && wanted.cause.dependency.is_some()
            && wanted.library_path().is_some();
        return Ok(if is_closed { false.into() } else { wanted.derive(Type::Bool) });
    }
    if wanted.as_object().is_some_and(|wanted| ancestors(m, class).contains(&wanted)) {
        return Ok(true.into());
    }
    let check = if of_class { "__subclasscheck__" } else { "__instancecheck__" };
    if let Some(hook) = attributes::overriding(m, class_of(m, wanted), check) {
        return deeper(m, |m| calls::apply(m, hook, [wanted.clone(), value.clone()]));
    }
    if as_class(m, wanted).is_none() {
        return Ok(super::unchecked(m, "testing for something that is no class"));
    }
    // A library's class may derive from a modelled one, but never from the package's own.
    let may_be_inherited = |class: ObjectId| {
        class <= EXCEPTION && class != TYPE || imports::defines_in_model(m, class)
    };
    Ok(match (unknown_base, as_class(m, wanted)) {
        (Some(base), Some(wanted)) if may_be_inherited(wanted) => base.derive(Type::Bool),
        _ => false.into(),
    })
}

fn belongs_unknown(m: &mut M, unknown: &Unknown, wanted: &Value, of_class: bool) -> Flow {
    let examples = match (&unknown.hint, unknown.ty) {
        _ if wanted.is(&OBJECT.into()) => return Ok(true.into()),
        (Hint::Candidate(object), _) if !of_class => vec![(*object).into(), Value::Null],
        (_, Type::Text) if !of_class => vec!["".into()],
        (_, Type::Bool) if !of_class => vec![true.into()],
        (_, Type::Number) if !of_class => vec![Value::Int(0), Value::Float(0.0)],
        _ => return Ok(unknown.derive(Type::Bool)),
    };
    let answers = examples
        .iter()
        .map(|example| belongs(m, example, wanted, false))
        .collect::<Flow<Vec<_>>>()?;
    Ok(if answers.iter().all(|answer| answer.is(&answers[0])) {
        answers[0].clone()
    } else {
        unknown.derive(Type::Bool)
    })
}

/// `A | B` for types.
pub fn union(m: &mut M, members: [Value; 2]) -> Flow {
    let mut distinct: Vec<Value> = Vec::new();
    for member in members {
        let parts = match (class_of(m, &member), member) {
            (NONE_TYPE, _) => vec![NONE_TYPE.into()],
            (UNION, union) => m.items(&field(m, &union, "__args__").unwrap_or(Value::Null))?,
            (GENERIC_ALIAS, alias) => vec![alias],
            (_, class) if as_class(m, &class).is_some() => vec![class],
            _ => return Ok(NOT_IMPLEMENTED.into()),
        };
        m.spend(parts.len() * distinct.len())?;
        distinct.extend(
            parts
                .into_iter()
                .filter(|part| !distinct.iter().any(|seen| seen.is(part)))
                .collect::<Vec<_>>(),
        );
    }
    if let [only] = &distinct[..] {
        return Ok(only.clone());
    }
    let members = new_sequence(m, TUPLE, distinct);
    Ok(new_instance(m, UNION, [("__args__", members)]))
}

/// `list[int]` and the like.
pub fn generic_alias(m: &mut M, origin: Value, key: Value) -> Value {
    let members = if class_of(m, &key) == TUPLE { key } else { new_sequence(m, TUPLE, vec![key]) };
    new_instance(m, GENERIC_ALIAS, [("__origin__", origin), ("__args__", members)])
}

pub const UNION_METHODS: Table = &[
    ("__or__", |m, a| union(m, [a.this.clone(), a.get(0)])),
    ("__ror__", |m, a| union(m, [a.get(0), a.this])),
];
