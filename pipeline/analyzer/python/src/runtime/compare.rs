//! Truth, identity, equality, order and membership.

use std::cmp::Ordering;

use super::objects::{self, *};
use super::{Table, attributes, calls, deeper, errors, iteration, unknowns};
use crate::M;
use crate::builtins::{dicts, lists};
use crate::engine::{Flow, Hint, Type, Unknown, Value, cause};

pub fn truth(m: &mut M, value: &Value) -> Flow {
    Ok(Value::Bool(match value {
        Value::Undefined | Value::Null => false,
        Value::Int(number) => *number != 0,
        Value::Float(number) => *number != 0.0,
        Value::Str(text) => !text.is_empty(),
        Value::Object(id) => {
            let class = class_of(m, value);
            let object = &m.heap[*id];
            let first = object
                .list()
                .and_then(|items| items.first())
                .or_else(|| Some(&object.map()?.first()?.1.1));
            let measure =
                if is_core(class) && first.is_some_and(|entry| !matches!(entry, Value::Maybe(_))) {
                    None
                } else if is_core(class) {
                    lists::stored_length(m, value)
                } else if class <= EXCEPTION {
                    None
                } else if let Some(method) = attributes::lookup_named(m, class, "__bool__")
                    .or_else(|| attributes::lookup_named(m, class, "__len__"))
                {
                    let measure = deeper(m, |m| calls::apply(m, method, [value.clone()]))?;
                    let is_length = attributes::lookup_named(m, class, "__bool__").is_none();
                    if !matches!(
                        (&measure, is_length),
                        (Value::Bool(_) | Value::Unknown(_), _) | (Value::Int(0..), true)
                    ) {
                        return Ok(super::unchecked(m, "this object's truth"));
                    }
                    Some(measure)
                } else if let Some(base) = super::classes::unknown_base(m, class) {
                    Some(base.derive(Type::Bool))
                } else {
                    Some(unboxed(m, value.clone()))
                };
            return Ok(match measure {
                Some(measure @ (Value::Bool(_) | Value::Unknown(_))) => measure,
                None | Some(Value::Object(_)) => true.into(),
                Some(measure) => return truth(m, &measure),
            });
        }
        _ => return Ok(value.clone()),
    }))
}

/// False if what is known of the unknown rules the value out.
fn could_equal(unknown: &Unknown, other: &Value) -> bool {
    let is_true = match other {
        Value::Null | Value::Undefined => Some(false),
        Value::Bool(truth) => Some(*truth),
        Value::Int(number) => Some(*number != 0),
        Value::Str(text) => Some(!text.is_empty()),
        _ => None,
    };
    if unknown.truthy.zip(is_true).is_some_and(|(a, b)| a != b) {
        return false;
    }
    match (other, unknown.ty) {
        (Value::Unknown(_), _) => true,
        (_, _) if let Hint::OneOf(values) = &unknown.hint => {
            values.iter().any(|it| !identical(it, other).is(&false.into()))
        }
        (Value::Object(id), _) if matches!(unknown.hint, Hint::Candidate(_)) => {
            matches!(unknown.hint, Hint::Candidate(candidate) if candidate == *id)
        }
        (Value::Null | Value::Undefined, ty) => ty == Type::Any,
        (Value::Str(text), Type::Text) => unknowns::could_be(unknown, text),
        (Value::Bool(_) | Value::Int(_) | Value::Float(_), Type::Bool | Type::Number) => true,
        (_, ty) => matches!(ty, Type::Any | Type::Defined),
    }
}

/// The answer when either side is unknown.
fn in_doubt(a: &Value, b: &Value) -> Option<Value> {
    let (unknown, other) =
        a.as_unknown().map(|a| (a, b)).or_else(|| b.as_unknown().map(|b| (b, a)))?;
    let paths = unknowns::library_object(unknown)
        .zip(other.as_unknown().and_then(|it| unknowns::library_object(it)));
    Some(match paths {
        _ if a.is(b) => true.into(),
        Some((a, b)) if a == b && !a.contains('(') => true.into(),
        _ if could_equal(unknown, other) => unknown.derive(Type::Bool),
        _ => false.into(),
    })
}

pub fn identical(a: &Value, b: &Value) -> Value {
    let is_unmodelled = |x: &Value, y: &Value| {
        y.as_object().is_some()
            && x.as_unknown().is_some_and(|x| unknowns::library_object(x).is_some())
    };
    if is_unmodelled(a, b) || is_unmodelled(b, a) {
        return false.into();
    }
    in_doubt(a, b).unwrap_or_else(|| (a.is(b) || (a.is_nullish() && b.is_nullish())).into())
}

/// `is`. Whether equal texts or large numbers are one object is up to the interpreter.
pub fn same_object(m: &mut M, a: Value, b: Value) -> Flow {
    if let (Some(Special::Namespace(a)), Some(Special::Namespace(b))) =
        (special(m, &a), special(m, &b))
    {
        return Ok((a == b).into());
    }
    let may_be_copied = match &a {
        Value::Int(number) => !(-5..=256).contains(number),
        Value::Str(text) => text.len() > 1,
        Value::Float(_) => true,
        _ => false,
    };
    // The compiler shares constants that are equal.
    let is_constant = |it: &Value| matches!(class_of(m, it), TUPLE | BYTES | FROZENSET);
    let may_be_shared = !m.runtime.is_in_model
        && !a.is(&b)
        && is_constant(&a)
        && is_constant(&b)
        && !equal(m, a.clone(), b.clone())?.is(&false.into());
    if !m.runtime.is_in_model && (may_be_shared || may_be_copied && a.is(&b)) {
        let cause = m.cause(cause::UNMODELLED_FEATURE, "`is` on equal values is not modelled");
        return Ok(unknowns::of(&cause, Type::Bool));
    }
    Ok(identical(&a, &b))
}

pub fn unequal(m: &mut M, a: Value, b: Value) -> Flow {
    let own = |m: &M, value: &Value, name| attributes::overriding(m, class_of(m, value), name);
    let has_own = |value: &Value| {
        class_of(m, value) > EXCEPTION
            && own(m, value, "__ne__").is_some_and(|it| class_of(m, &it) == FUNCTION)
    };
    if a.doubt().is_some() || b.doubt().is_some() || !has_own(&a) && !has_own(&b) {
        return equal(m, a, b).and_then(|answer| m.negate(answer));
    }
    for (_, receiver, other) in by_priority(m, &a, &b) {
        let is_direct = own(m, receiver, "__ne__").is_some();
        let Some(method) = own(m, receiver, if is_direct { "__ne__" } else { "__eq__" }) else {
            continue;
        };
        let answer = deeper(m, |m| calls::apply(m, method, [receiver.clone(), other.clone()]))?;
        if !answer.is(&NOT_IMPLEMENTED.into()) {
            return if is_direct { Ok(answer) } else { m.negate(answer) };
        }
    }
    Ok((!a.is(&b)).into())
}

/// The two operands in the order in which they are asked: a subclass comes first.
pub fn by_priority<'v>(m: &M, a: &'v Value, b: &'v Value) -> [(usize, &'v Value, &'v Value); 2] {
    let class = class_of(m, b);
    let is_derived =
        class > EXCEPTION && class != class_of(m, a) && is_instance(m, b, class_of(m, a));
    if is_derived { [(1, b, a), (0, a, b)] } else { [(0, a, b), (1, b, a)] }
}

pub fn equal(m: &mut M, a: Value, b: Value) -> Flow {
    if let (Value::Str(a), Value::Str(b)) = (&a, &b) {
        return Ok((a == b).into());
    }
    split!(m, a => equal(m, a, b.clone()));
    split!(m, b => equal(m, a.clone(), b));
    if a.doubt().is_some() || b.doubt().is_some() {
        let a = unboxed(m, a.present());
        let b = unboxed(m, b.present());
        let is_data = |value: &Value| {
            value.objects().any(|id| {
                let class = class_of(m, &id.into());
                is_core(class)
                    || !m.runtime.is_in_model
                        && attributes::overriding(m, class, "__eq__").is_some()
            })
        };
        let has_none = a.is_nullish() || b.is_nullish();
        return Ok(match a.doubt().or(b.doubt()) {
            Some(cause) if !has_none && (is_data(&a) || is_data(&b)) => {
                unknowns::of(cause, Type::Bool)
            }
            _ => identical(&a, &b),
        });
    }
    for (_, receiver, other) in by_priority(m, &a, &b) {
        let class = class_of(m, receiver);
        if !is_core(class)
            && class != TYPE
            && let Some(method) = attributes::overriding(m, class, "__eq__")
        {
            let answer = deeper(m, |m| calls::apply(m, method, [receiver.clone(), other.clone()]))?;
            if !answer.is(&NOT_IMPLEMENTED.into()) {
                return Ok(answer);
            }
        }
    }
    equal_contents(m, a, b)
}

fn equal_contents(m: &mut M, a: Value, b: Value) -> Flow {
    let a = unboxed(m, a);
    let b = unboxed(m, b);
    if let Some(order) = primitive_order(m, &a, &b) {
        return Ok((order == Some(Ordering::Equal)).into());
    }
    if a.is(&b) || a.as_object().is_none() || b.as_object().is_none() {
        return Ok(identical(&a, &b));
    }
    let is_view = |value: &Value| class_of(m, value) == DICT_VIEW;
    if is_view(&a) || is_view(&b) {
        let is_set = |value: &Value| {
            is_view(value) || is_instance(m, value, SET) || is_instance(m, value, FROZENSET)
        };
        if !is_set(&a) || !is_set(&b) {
            return Ok(false.into());
        }
        let a = m.items(&a)?;
        let b = m.items(&b)?;
        let a = dicts::new_set(m, SET, a)?;
        let b = dicts::new_set(m, SET, b)?;
        return equal_contents(m, a, b);
    }
    let pairs: Vec<(Value, Value)> = if let (Some(x), Some(y)) = (sequence(m, &a), sequence(m, &b))
    {
        if [TUPLE, LIST].iter().any(|it| is_instance(m, &a, *it) != is_instance(m, &b, *it)) {
            return Ok(false.into());
        }
        if let Some(cause) = lists::gap(x).or(lists::gap(y)) {
            return Ok(unknowns::of(cause, Type::Bool));
        }
        if x.len() != y.len() {
            return Ok(false.into());
        }
        // Two lists in no known order are taken to have it from the same set.
        if let (Some(order), None) | (None, Some(order)) =
            (lists::order_doubt(m, &a), lists::order_doubt(m, &b))
        {
            return Ok(unknowns::of(&order, Type::Bool));
        }
        x.iter().cloned().zip(y.iter().cloned()).collect()
    } else if let (Some(x), Some(y)) = (as_map(m, &a), as_map(m, &b)) {
        match (dicts::length(m, x), dicts::length(m, y)) {
            (Value::Unknown(doubt), _) | (_, Value::Unknown(doubt)) => {
                return Ok(doubt.derive(Type::Bool));
            }
            (x, y) if !x.is(&y) || is_instance(m, &a, DICT) != is_instance(m, &b, DICT) => {
                return Ok(false.into());
            }
            _ => {}
        }
        let mut pairs = Vec::new();
        for (key, value) in dicts::entries(m, x) {
            let Some(other) = dicts::lookup(m, y, &key)? else { return Ok(false.into()) };
            pairs.push((value, other));
        }
        pairs
    } else {
        let methods = special(m, &a).zip(special(m, &b));
        let Some((Special::Method(x), Special::Method(y))) = methods else {
            return Ok(false.into());
        };
        return Ok((x.0.is(&y.0) && x.1.is(&y.1)).into());
    };
    let mut answer = Value::Bool(true);
    for (x, y) in pairs {
        let same = if x.is(&y) { true.into() } else { deeper(m, |m| equal(m, x, y))? };
        match m.decide(&same)? {
            Ok(true) => m.spend(1)?,
            Ok(false) => return Ok(false.into()),
            Err(doubt) => answer = doubt.derive(Type::Bool),
        }
    }
    Ok(answer)
}

/// The order of two numbers, texts or byte strings; the inner None is for NaN.
pub fn primitive_order(m: &M, a: &Value, b: &Value) -> Option<Option<Ordering>> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => Some(Some(a.cmp(b))),
        (Value::Str(a), Value::Str(b)) => Some(Some(a.as_str().cmp(b))),
        (Value::Object(_), Value::Object(_)) => match (special(m, a)?, special(m, b)?) {
            (Special::Bytes(a), Special::Bytes(b)) => Some(Some(a.as_str().cmp(b))),
            _ => None,
        },
        _ => Some(
            crate::builtins::numbers::float(a)?.partial_cmp(&crate::builtins::numbers::float(b)?),
        ),
    }
}

#[derive(Clone, Copy)]
pub enum Order {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Order {
    fn holds(self, order: Ordering) -> bool {
        match self {
            Order::Less => order.is_lt(),
            Order::LessOrEqual => order.is_le(),
            Order::Greater => order.is_gt(),
            Order::GreaterOrEqual => order.is_ge(),
        }
    }

    /// The method, and its mirror image.
    fn methods(self) -> [&'static str; 2] {
        match self {
            Order::Less => ["__lt__", "__gt__"],
            Order::LessOrEqual => ["__le__", "__ge__"],
            Order::Greater => ["__gt__", "__lt__"],
            Order::GreaterOrEqual => ["__ge__", "__le__"],
        }
    }
}

pub fn order(m: &mut M, wanted: Order, a: Value, b: Value) -> Flow {
    if let Some(order) = primitive_order(m, &a, &b) {
        return Ok(order.is_some_and(|order| wanted.holds(order)).into());
    }
    if let Some(cause) = a.doubt().or(b.doubt()) {
        return Ok(unknowns::of(cause, Type::Bool));
    }
    for (side, receiver, other) in by_priority(m, &a, &b) {
        if let Some(answer) = calls::special(m, receiver, wanted.methods()[side], [other.clone()])?
            && !answer.is(&NOT_IMPLEMENTED.into())
        {
            return Ok(answer);
        }
    }
    if let Some(order) = primitive_order(m, &unboxed(m, a.clone()), &unboxed(m, b.clone())) {
        return Ok(order.is_some_and(|order| wanted.holds(order)).into());
    }
    let are_alike =
        [LIST, TUPLE].iter().any(|it| is_instance(m, &a, *it) && is_instance(m, &b, *it));
    let (Some(x), Some(y), true) = (sequence(m, &a).cloned(), sequence(m, &b).cloned(), are_alike)
    else {
        if [&a, &b]
            .iter()
            .any(|it| class_info(m, class_of(m, it)).is_some_and(|it| it.model.is_some()))
        {
            return Ok(super::unchecked(m, "the order of these objects"));
        }
        let a = class_name(m, &a);
        let b = class_name(m, &b);
        return Err(errors::fail(
            m,
            "TypeError",
            format!("instances of '{a}' and '{b}' have no order"),
        ));
    };
    m.spend(x.len() + y.len())?;
    for (x, y) in x.iter().zip(&y) {
        let same = deeper(m, |m| equal(m, x.clone(), y.clone()))?;
        match m.decide(&same)? {
            Ok(true) => {}
            Ok(false) => return deeper(m, |m| order(m, wanted, x.clone(), y.clone())),
            Err(doubt) => return Ok(doubt.derive(Type::Bool)),
        }
    }
    Ok(lists::gap(&x)
        .or(lists::gap(&y))
        .map_or(wanted.holds(x.len().cmp(&y.len())).into(), |gap| unknowns::of(gap, Type::Bool)))
}

pub fn contains(m: &mut M, container: Value, item: Value) -> Flow {
    split!(m, container => contains(m, container, item.clone()));
    if !m.runtime.is_in_model {
        m.note_check(&item);
        m.note_check(&container);
    }
    let container = unknowns::used(m, container);
    let class = class_of(m, &container);
    if !is_core(class)
        && let Some(method) = attributes::lookup_named(m, class, "__contains__")
    {
        let answer = deeper(m, |m| calls::apply(m, method, [container, item]))?;
        return m.negate(answer).and_then(|opposite| m.negate(opposite));
    }
    contains_stored(m, container, item)
}

fn contains_stored(m: &mut M, container: Value, item: Value) -> Flow {
    let container = unboxed(m, container);
    if let Some(map) = as_map(m, &container) {
        return Ok(match dicts::lookup(m, map, &item)? {
            Some(Value::Maybe(maybe)) => unknowns::of(&maybe.guard, Type::Bool),
            found => found.is_some().into(),
        });
    }
    match (&container, unboxed(m, item.clone())) {
        (Value::Str(text), Value::Str(part)) => {
            return m.spend(text.len() / 64).map(|()| text.contains(&*part).into());
        }
        (Value::Unknown(text), Value::Str(part))
            if text.sketch().contains(&*part) && text.cause.reason != errors::WORDING =>
        {
            return Ok(true.into());
        }
        (Value::Unknown(unknown), _) => {
            if unknown.ty != Type::Text {
                unknowns::may_fail(m, unknown);
            }
            return Ok(unknown.derive(Type::Bool));
        }
        (Value::Str(_), Value::Unknown(unknown)) => return Ok(unknown.derive(Type::Bool)),
        (Value::Str(_), _) => return Err(errors::fail(m, "TypeError", "a string is needed")),
        _ => {}
    }
    if let (Some(Special::Bytes(whole)), Some(Special::Bytes(part))) =
        (objects::special(m, &container), special(m, &item))
    {
        return Ok(whole.contains(part.as_str()).into());
    }
    if class_of(m, &container) == BYTES && !matches!(item, Value::Int(0..=255)) {
        return Ok(super::unchecked(m, "this search in bytes"));
    }
    if !is_core(class_of(m, &container)) {
        let search = super::imports::helper(m, "_iterators", "has_item")?;
        return calls::apply(m, search, [container, item]);
    }
    let entries = iteration::items(m, &container)?;
    is_among(m, &item, entries)
}

pub fn is_among(m: &mut M, item: &Value, entries: Vec<Value>) -> Flow {
    m.spend(entries.len() / 16)?;
    let mut answer = Value::Bool(false);
    for entry in entries {
        m.spend(1)?;
        let same = if entry.inner().is(item) {
            true.into()
        } else {
            equal(m, certain(entry.clone()), item.clone())?
        };
        match (m.decide(&same)?, &entry) {
            (Ok(false), _) => {}
            (Ok(true), Value::Maybe(maybe)) => answer = unknowns::of(&maybe.guard, Type::Bool),
            (Ok(true), _) => return Ok(true.into()),
            (Err(doubt), _) => answer = doubt.derive(Type::Bool),
        }
    }
    Ok(answer)
}

/// For `object` and each class of bare data.
pub const EQUALITY: Table = &[
    ("__eq__", |m, a| match in_doubt(&a.this, &a.get(0)) {
        Some(answer) => Ok(answer),
        None if m.runtime.is_in_model || a.this.is(&a.get(0)) => {
            equal_contents(m, a.this.clone(), a.get(0))
        }
        None if let Some(base) =
            ancestors(m, class_of(m, &a.this)).iter().rfind(|it| is_core(**it)) =>
        {
            match is_instance(m, &a.get(0), *base) {
                true => equal_contents(m, a.this.clone(), a.get(0)),
                false => Ok(super::unmodelled(m, "this call of `__eq__`")),
            }
        }
        None => Ok(NOT_IMPLEMENTED.into()),
    }),
    ("__hash__", |m, a| dicts::stored_hash(m, &a.this)),
];

pub const MEMBERSHIP: Table = &[("__contains__", |m, a| {
    let container = match sequence(m, &a.this).cloned() {
        Some(items) => new_sequence(m, TUPLE, items),
        None => a.this.clone(),
    };
    contains_stored(m, container, a.get(0))
})];
