//! Comparators, and sorting by them.

use std::cmp::Ordering;

use super::{Answer, Miss, order, short_name};
use crate::prelude::*;
use crate::runtime::{Context, calls, operators};

/// One criterion of a comparator. A null key is the item itself, and a null order the natural one.
#[derive(Clone)]
struct Step {
    key: Value,
    order: Value,
    is_descending: bool,
}

impl Step {
    fn by(key: Value, is_descending: bool) -> Self {
        Step { key, order: Value::Null, is_descending }
    }
}

fn steps(m: &mut Machine, comparator: &Value) -> Flow<Vec<Step>> {
    if m.tag(comparator) != "Comparator" {
        return Ok(vec![Step {
            key: Value::Null,
            order: comparator.clone(),
            is_descending: false,
        }]);
    }
    let stored = m.items(&m.get(comparator, "steps"))?;
    let step = |step: &Value| Step {
        key: m.get(step, "key"),
        order: m.get(step, "order"),
        is_descending: m.get(step, "descending").is(&true.into()),
    };
    Ok(stored.iter().map(step).collect())
}

fn comparator(m: &mut Machine, steps: Vec<Step>) -> Value {
    let store = |Step { key, order, is_descending }| {
        m.library_object(
            "Step",
            &[("key", key), ("order", order), ("descending", is_descending.into())],
        )
    };
    let steps = steps.into_iter().map(store).collect();
    let steps = m.list("List", steps);
    m.library_object("Comparator", &[("steps", steps)])
}

fn reversed(mut steps: Vec<Step>) -> Vec<Step> {
    steps.iter_mut().for_each(|step| step.is_descending ^= true);
    steps
}

fn reference(m: &mut Machine, class: &str, method: &str) -> Value {
    let class = m.special(Special::Path(class.into()));
    m.special(Special::Reference(Rc::new(Context::outside()), Some(class), method.into()))
}

pub fn ignores_case(m: &Machine, order: &Value) -> bool {
    m.path_in(order).is_some_and(|path| short_name(&path) == "String.CASE_INSENSITIVE_ORDER")
}

fn compare(m: &mut Machine, order: &Value, a: &Value, b: &Value) -> Answer<Ordering> {
    let result = match order {
        Value::Null if a.is_nullish() || b.is_nullish() => {
            return Ok(b.is_nullish().cmp(&a.is_nullish()));
        }
        Value::Null => match operators::compare(m, a, b) {
            Some(order) => return Ok(order),
            None if m.class_of(a).is_some() => m.send(a, "compareTo", std::slice::from_ref(b))?,
            None => Value::Null,
        },
        _ if ignores_case(m, order) => m.send(a, "compareToIgnoreCase", std::slice::from_ref(b))?,
        _ if m.doubt(order).is_some() => Value::Null,
        _ if m.tag(order) == "Comparator" => {
            m.deeper(|m| m.send(order, "compare", &[a.clone(), b.clone()]))?
        }
        _ => m.apply(order, &[a.clone(), b.clone()])?,
    };
    if let Value::Int(sign) = result { Ok(sign.cmp(&0)) } else { Err(Miss::Unknown) }
}

struct Sorter<'a> {
    items: &'a [Value],
    steps: Vec<Step>,
    /// Each item's keys, as far as they have been needed.
    keys: Vec<Vec<Value>>,
    has_ties: bool,
}

impl<'a> Sorter<'a> {
    fn new(items: &'a [Value], steps: Vec<Step>) -> Self {
        Sorter { items, steps, keys: vec![Vec::new(); items.len()], has_ties: false }
    }

    fn key(&mut self, m: &mut Machine, at: usize, step: usize) -> Flow {
        let item = self.items[at].inner();
        let key = &self.steps[step].key;
        if self.keys[at].len() == step {
            self.keys[at].push(if key.is_nullish() {
                item.clone()
            } else {
                m.apply(key, std::slice::from_ref(item))?
            });
        }
        Ok(self.keys[at][step].clone())
    }

    fn compare(&mut self, m: &mut Machine, left: usize, right: usize) -> Answer<Ordering> {
        for at in 0..self.steps.len() {
            m.spend(1)?;
            let a = self.key(m, left, at)?;
            let b = self.key(m, right, at)?;
            let order = compare(m, &self.steps[at].order, &a, &b)?;
            if order.is_ne() {
                return Ok(if self.steps[at].is_descending { order.reverse() } else { order });
            }
        }
        self.has_ties |= !self.items[left].is(&self.items[right]);
        Ok(Ordering::Equal)
    }

    fn sort(&mut self, m: &mut Machine) -> Flow<Option<Vec<usize>>> {
        m.sort(self.items.len(), &mut |m, left, right| match self.compare(m, left, right) {
            Err(Miss::Signal(signal)) => Err(signal),
            order => Ok(order.ok()),
        })
    }
}

/// The items as a method such as `sortedByDescending` leaves them, and whether their order is
/// known.
pub fn sorted(
    m: &mut Machine,
    this: &Value,
    method: &str,
    argument: &Value,
) -> Flow<(Vec<Value>, bool)> {
    let steps = if method.contains("By") {
        vec![Step::by(argument.clone(), false)]
    } else {
        steps(m, argument)?
    };
    let is_descending = method.ends_with("Descending") || method.starts_with("max");
    let items = m.items(this)?;
    let mut sorter = Sorter::new(&items, if is_descending { reversed(steps) } else { steps });
    Ok(match sorter.sort(m)? {
        Some(order) => {
            let keeps_doubt = sorter.has_ties && order::is_unordered(m, this);
            (order.into_iter().map(|at| items[at].clone()).collect(), !keeps_doubt)
        }
        None => (items, false),
    })
}

/// Whether the argument of `thenComparing` compares two items, or gives the key of one.
fn is_comparator(m: &Machine, value: &Value) -> bool {
    match value.as_object().map(|id| &m.heap[id].kind) {
        Some(Kind::Closure(function, _)) => function.signature.0.parameters.len() == 2,
        Some(Kind::Special(Special::Reference(.., name))) => name.starts_with("compare"),
        _ => m.class_of(value).is_none_or(|class| class.methods_named("apply").next().is_none()),
    }
}

/// The steps for a key after an order in Kotlin, or before one in Java.
fn keyed(m: &Machine, a: &Args, is_descending: bool) -> Vec<Step> {
    match a.len() {
        2 if !m.runtime.program.is_kotlin_at(m.place) => {
            vec![Step { key: a.get(0), order: a.get(1), is_descending }]
        }
        2 if !calls::is_callable(m, &a.get(0)) => {
            vec![Step { key: a.get(1), order: a.get(0), is_descending }]
        }
        _ => (0..a.len()).map(|at| Step::by(a.get(at), is_descending)).collect(),
    }
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    let steps = match (name.strip_prefix("Comparator.").unwrap_or(name), a.len()) {
        ("comparing" | "comparingInt" | "comparingLong" | "comparingDouble" | "compareBy", 1..) => {
            keyed(m, a, false)
        }
        ("compareByDescending", 1..) => keyed(m, a, true),
        ("naturalOrder", 0) => vec![Step::by(Value::Null, false)],
        ("reverseOrder" | "Collections.reverseOrder", _) => reversed(steps(m, &a.get(0))?),
        ("Map.Entry.comparingByKey" | "Map.Entry.comparingByValue", _) => {
            let key =
                reference(m, "Object", if name.ends_with("Key") { "getKey" } else { "getValue" });
            vec![Step { key, order: a.get(0), is_descending: false }]
        }
        ("Function.identity", 0) => return Ok(reference(m, "Objects", "requireNonNull")),
        _ => return Err(Miss::Absent),
    };
    Ok(comparator(m, steps))
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    let own = steps(m, this)?;
    let steps = match (name, a.len()) {
        ("compare", 2) => {
            return Ok(
                Value::Int(Sorter::new(&[a.get(0), a.get(1)], own).compare(m, 0, 1)? as i64),
            );
        }
        ("reversed", 0) => reversed(own),
        ("then" | "thenComparing" | "thenComparator", 1) if is_comparator(m, &a.get(0)) => {
            [own, steps(m, &a.get(0))?].concat()
        }
        (_, 1..) if name.starts_with("thenComparing") || name.starts_with("thenBy") => {
            [own, keyed(m, a, name.ends_with("Descending"))].concat()
        }
        _ => return Err(Miss::Absent),
    };
    Ok(comparator(m, steps))
}
