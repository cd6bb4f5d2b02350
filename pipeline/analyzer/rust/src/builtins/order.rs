//! The order of values, and sorting.

use std::cmp::Ordering;

use super::lists;
use crate::Machine;
use crate::engine::{Flow, Value};
use crate::project::names::{Definition, Namespace};
use crate::project::types::Ty;
use crate::runtime::methods::Call;
use crate::runtime::values::{Class, Instance, Values, inner};
use crate::runtime::{call_method, calls, iteration, operators};

/// Values that take more comparisons of their parts than this have no known order.
const MOST_PARTS: u32 = 256;
/// The variants of the model's `Ordering`.
const ORDERINGS: [Ordering; 3] = [Ordering::Less, Ordering::Equal, Ordering::Greater];

/// The built-in or derived order of two values, where it is known.
pub fn compare(m: &Machine, a: &Value, b: &Value) -> Option<Ordering> {
    compare_within(m, a, b, &mut { MOST_PARTS })
}

fn compare_within(m: &Machine, a: &Value, b: &Value, parts: &mut u32) -> Option<Ordering> {
    *parts = parts.checked_sub(1)?;
    let a = m.read(a.clone());
    let b = m.read(b.clone());
    match (&a, &b) {
        (Value::Int(a), Value::Int(b)) => return Some(a.cmp(b)),
        (Value::Float(a), Value::Float(b)) => return a.partial_cmp(b),
        (Value::Str(a), Value::Str(b)) => return Some(a.as_str().cmp(b)),
        (Value::Bool(a), Value::Bool(b)) => return Some(a.cmp(b)),
        (Value::Null, Value::Null) => return Some(Ordering::Equal),
        (Value::Null, other) if m.class(other) == Some(Class::Present) => {
            return Some(Ordering::Less);
        }
        (other, Value::Null) if m.class(other) == Some(Class::Present) => {
            return Some(Ordering::Greater);
        }
        _ => {}
    }
    if let (Some(a), Some(b)) = (m.as_list(&a), m.as_list(&b)) {
        let order = first_difference(m, a.iter().cloned().zip(b.iter().cloned()), parts)?;
        let next = a.get(b.len()).or(b.get(a.len()));
        return (order.is_ne() || !matches!(next, Some(Value::Maybe(_))))
            .then(|| order.then(a.len().cmp(&b.len())));
    }
    let names: Vec<String> = match (m.instance(&a), m.instance(&b)) {
        (Some(own), _) if !own.item.attributes.derives("PartialOrd") => return None,
        (Some(own), Some(other)) if own.position != other.position => {
            return Some(rank(&own)?.cmp(&rank(&other)?));
        }
        (Some(own), Some(_)) if own.item.is_model && own.item.name == "Reverse" => {
            return compare_within(m, &m.get(&b, "0"), &m.get(&a, "0"), parts);
        }
        (Some(own), Some(_)) => {
            own.variant().fields.iter().map(|field| field.name.clone()).collect()
        }
        _ if matches!(m.class(&a), Some(Class::Tuple | Class::Present))
            && m.class(&a) == m.class(&b) =>
        {
            m.heap[a.as_object()?].properties.iter().map(|part| part.key.to_string()).collect()
        }
        _ => return None,
    };
    first_difference(m, names.iter().map(|name| (m.get(&a, name), m.get(&b, name))), parts)
}

fn rank(own: &Instance) -> Option<i64> {
    operators::discriminant(&own.item, own.position)
}

fn first_difference(
    m: &Machine,
    pairs: impl Iterator<Item = (Value, Value)>,
    parts: &mut u32,
) -> Option<Ordering> {
    let mut orders = pairs.map(|(a, b)| compare_within(m, &a, &b, parts));
    orders.find(|order| *order != Some(Ordering::Equal)).unwrap_or(Some(Ordering::Equal))
}

/// `cmp`, `min` and their kin.
pub fn call(m: &mut Machine, call: &Call) -> Option<Value> {
    let [other] = &call.values[..] else { return None };
    let is_meant = matches!(call.name, "min" | "max" | "cmp" | "partial_cmp" | "total_cmp");
    let order = is_meant.then(|| compare(m, &call.this, other))??;
    Some(match call.name {
        "min" => if order.is_le() { &call.this } else { other }.clone(),
        "max" => if order.is_gt() { &call.this } else { other }.clone(),
        name => {
            let position = ORDERINGS.iter().position(|known| *known == order)?;
            let program = m.program();
            let declared = program.resolve(
                program.model("std")?.root,
                &["cmp", "Ordering"],
                Namespace::Types,
            )?;
            let (Definition::Item(item), _) = declared else { return None };
            let ordering = m.construct(&Ty::Named(item, Vec::new()), position, Vec::new());
            if name == "partial_cmp" { m.some(ordering) } else { ordering }
        }
    })
}

/// Where the order is not known, a list of definitions stays as it is: their order is no part of an
/// answer.
pub fn sort(m: &mut Machine, call: &Call, items: Vec<Value>) -> Flow<Option<Value>> {
    let mut keyed = Vec::new();
    for entry in &items {
        let key = match call.name.ends_with("key") {
            true => calls::call(m, &call.get(0), vec![inner(entry).clone()])?,
            false => inner(entry).clone(),
        };
        keyed.push((key, entry.clone()));
    }
    let mut has_ties = false;
    let order = m.sort(keyed.len(), &mut |m, a, b| {
        let order = compare_by(m, call, &keyed[a].0, &keyed[b].0)?;
        has_ties |= order == Some(Ordering::Equal) && !call.values.is_empty();
        Ok(order)
    })?;
    let Some(order) = order else {
        let are_definitions = items.iter().all(|item| is_definition(m, inner(item)));
        if are_definitions {
            iteration::mark(m, &call.this, iteration::SHUFFLED);
        }
        return Ok(are_definitions.then_some(Value::Undefined));
    };
    if !has_ties {
        iteration::unmark(m, &call.this, iteration::SHUFFLED);
    }
    Ok(Some(lists::store(m, &call.this, order.into_iter().map(|at| items[at].clone()).collect())))
}

fn compare_by(m: &mut Machine, call: &Call, a: &Value, b: &Value) -> Flow<Option<Ordering>> {
    let ordering = match call.name.ends_with("by") {
        true => calls::call(m, &call.get(0), vec![a.clone(), b.clone()])?,
        false if let Some(order) = compare(m, a, b) => return Ok(Some(order)),
        false if m.instance(a).is_some() => call_method(m, a.clone(), "cmp", vec![b.clone()], &[])?,
        false => return Ok(None),
    };
    Ok(m.instance(&ordering).and_then(|own| ORDERINGS.get(own.position).copied()))
}

fn is_definition(m: &Machine, value: &Value) -> bool {
    m.instance(value).is_some_and(|own| own.item.is_model && own.item.attributes.has("wire"))
        || m.is_map(value)
            && value.as_object().is_some_and(|id| super::maps::get(m, id, &"name".into()).is_some())
}
