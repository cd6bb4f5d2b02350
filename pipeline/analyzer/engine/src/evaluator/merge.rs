//! What is known of a value after two paths meet: whatever both agree on.

use std::rc::Rc;

use super::{Cause, HOLE, Hint, Kind, Language, Machine, Map, Object, Type, Unknown, Value};

/// Data is compared this deep before it counts as different.
const DEPTH: u32 = 6;

impl<L: Language> Machine<L> {
    pub fn merge_values(&mut self, a: &Value, b: &Value, guard: &Rc<Cause>) -> Value {
        self.merge_at(a, b, guard, 0)
    }

    fn merge_at(&mut self, a: &Value, b: &Value, guard: &Rc<Cause>, depth: u32) -> Value {
        self.heap.copied += 1;
        match (a, b) {
            _ if a.is(b) => a.clone(),
            (Value::Maybe(maybe), other) | (other, Value::Maybe(maybe)) => {
                let other = if let Value::Maybe(other) = other { &other.value } else { other };
                self.merge_at(&maybe.value, other, guard, depth).maybe(&maybe.guard)
            }
            (&Value::Object(x), &Value::Object(y))
                if depth < DEPTH
                    && self.heap.len() < super::limits::HEAP_OBJECTS
                    && self.heap[x].parent == self.heap[y].parent
                    && L::is_data(self, x)
                    && L::is_data(self, y) =>
            {
                let x = self.heap[x].clone();
                let y = self.heap[y].clone();
                let merged = self.merge_objects(&x, y, guard, depth + 1);
                let id = self.allocate(None, Kind::Plain);
                self.heap.replace(id, merged);
                id.into()
            }
            _ => self.either(a, b, guard),
        }
    }

    /// An unknown that keeps what two different values have in common.
    fn either(&mut self, a: &Value, b: &Value, guard: &Rc<Cause>) -> Value {
        let ty = match (type_of(a), type_of(b)) {
            (x, y) if x == y => x,
            (Type::Any, _) | (_, Type::Any) => Type::Any,
            _ => Type::Defined,
        };
        let truthy = self.evident_truth(a).filter(|truth| Some(*truth) == self.evident_truth(b));
        let is_nothing = |value: &Value| match value {
            Value::Unknown(unknown) => unknown.truthy == Some(false),
            _ => value.is_nullish() || matches!(value, Value::Bool(false)),
        };
        let hint = match (candidate(a), candidate(b)) {
            (Some(x), Some(y)) if x == y => Hint::Candidate(x),
            (Some(x), None) if is_nothing(b) => Hint::Candidate(x),
            (None, Some(y)) if is_nothing(a) => Hint::Candidate(y),
            _ if ty == Type::Text => Hint::Sketch(common_text(sketch(a), sketch(b)).into()),
            _ => Hint::None,
        };
        // A missing library explains more than the condition does.
        let needing =
            [a, b].into_iter().filter_map(Value::doubt).find(|cause| cause.dependency.is_some());
        Unknown { cause: needing.unwrap_or(guard).clone(), ty, truthy, hint }.into()
    }

    /// The truth that every language agrees on.
    fn evident_truth(&self, value: &Value) -> Option<bool> {
        match value {
            Value::Undefined | Value::Null => Some(false),
            Value::Bool(truth) => Some(*truth),
            Value::Int(number) => Some(*number != 0),
            Value::Float(number) => (!number.is_nan()).then_some(*number != 0.0),
            Value::Str(text) => Some(!text.is_empty()),
            Value::Object(id) => {
                (!matches!(self.heap[*id].kind, Kind::List(_) | Kind::Map(_))).then_some(true)
            }
            Value::Unknown(unknown) => unknown.truthy,
            Value::Symbol(_) | Value::Maybe(_) => None,
        }
    }

    pub(super) fn merge_objects(
        &mut self,
        a: &Object<L>,
        mut b: Object<L>,
        guard: &Rc<Cause>,
        depth: u32,
    ) -> Object<L> {
        let b_fields = std::mem::take(&mut b.properties);
        for field in a.properties.iter() {
            let value = match b_fields.get(&field.key) {
                Some(other) if other.flags.accessor == field.flags.accessor => {
                    self.merge_at(&field.value, &other.value, guard, depth)
                }
                // A lazy field that one path has filled in.
                Some(other) => {
                    let filled = if field.flags.accessor { other } else { field };
                    b.properties.define(&field.key, filled.value.clone(), filled.flags);
                    continue;
                }
                None => field.value.clone().maybe(guard),
            };
            b.properties.define(&field.key, value, field.flags);
        }
        for field in b_fields.iter().filter(|field| a.properties.get(&field.key).is_none()) {
            b.properties.define(&field.key, field.value.clone().maybe(guard), field.flags);
        }
        b.open = b.open.or_else(|| a.open.clone());
        match (&a.kind, &mut b.kind) {
            (Kind::List(x), Kind::List(y)) => *y = self.merge_lists(x, y, guard),
            (Kind::Map(x), Kind::Map(y)) => **y = self.merge_maps(x, y, guard, depth),
            _ => {}
        }
        b
    }

    fn merge_lists(&mut self, a: &[Value], b: &[Value], guard: &Rc<Cause>) -> Vec<Value> {
        let is_scalar = |value: &Value| !matches!(value, Value::Object(_) | Value::Maybe(_));
        if a.len() == b.len()
            && a.iter().zip(b).all(|(x, y)| x.is(y) || (is_scalar(x) && is_scalar(y)))
        {
            return a.iter().zip(b).map(|(x, y)| self.merge_values(x, y, guard)).collect();
        }
        // Usually one list is the other with entries added or filtered out.
        let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        let mut rest = short.iter().peekable();
        let mut merged = Vec::with_capacity(long.len());
        for item in long {
            merged.push(match rest.next_if(|other| inner(other).is(inner(item))) {
                Some(other @ Value::Maybe(_)) => other.clone(),
                Some(_) => item.clone(),
                None => item.clone().maybe(guard),
            });
        }
        merged.extend(rest.map(|item| item.clone().maybe(guard)));
        merged
    }

    fn merge_maps(&mut self, a: &Map, b: &Map, guard: &Rc<Cause>, depth: u32) -> Map {
        let mut merged = Map::default();
        for (key, (original, value)) in a {
            let value = match b.get(key) {
                Some((_, other)) => self.merge_at(value, other, guard, depth),
                None => value.clone().maybe(guard),
            };
            merged.insert(key.clone(), (original.clone(), value));
        }
        for (key, (original, value)) in b {
            merged
                .entry(key.clone())
                .or_insert_with(|| (original.clone(), value.clone().maybe(guard)));
        }
        merged
    }
}

fn inner(entry: &Value) -> &Value {
    if let Value::Maybe(maybe) = entry { &maybe.value } else { entry }
}

fn type_of(value: &Value) -> Type {
    match value {
        Value::Undefined | Value::Null | Value::Maybe(_) => Type::Any,
        Value::Bool(_) => Type::Bool,
        Value::Int(_) | Value::Float(_) => Type::Number,
        Value::Str(_) => Type::Text,
        Value::Symbol(_) | Value::Object(_) => Type::Defined,
        Value::Unknown(unknown) => unknown.ty,
    }
}

fn candidate(value: &Value) -> Option<super::ObjectId> {
    match value.as_unknown().map(|unknown| &unknown.hint) {
        Some(Hint::Candidate(id)) => Some(*id),
        _ => value.as_object(),
    }
}

fn sketch(value: &Value) -> &str {
    match value {
        Value::Str(text) => text,
        Value::Unknown(unknown) => unknown.sketch(),
        _ => HOLE,
    }
}

/// The start and end that two texts share, around a hole.
fn common_text(a: &str, b: &str) -> String {
    fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
        pairs.take_while(|(x, y)| x == y).map(|(x, _)| x.len_utf8()).sum()
    }
    let start = shared(a.chars().zip(b.chars()));
    let end = shared(a[start..].chars().rev().zip(b[start..].chars().rev()));
    format!(
        "{}{HOLE}{}",
        a[..start].trim_end_matches(HOLE),
        a[a.len() - end..].trim_start_matches(HOLE)
    )
}
