//! The items of slices and strings.

use std::rc::Rc;

use super::access::{self, Location};
use super::values::{self, is_bytes, marked, plain, unmodelled};
use super::{SHUFFLED, maps, ranges, sharing};
use crate::Machine;
use crate::engine::{Cause, Flow, Hint, Kind, ObjectId, Type, Unknown, Value, cause};
use crate::project::types::BYTE;

/// A slice's items, which may include some that may be absent.
pub fn elements(m: &mut Machine, value: &Value) -> Vec<Value> {
    match plain(m, value) {
        Value::Object(id) => m.heap[id].list().cloned().unwrap_or_default(),
        Value::Str(text) => {
            text.bytes().map(|byte| values::boxed(m, BYTE, Value::Int(byte.into()))).collect()
        }
        several @ Value::Unknown(_) => m.items(&several).unwrap_or_default(),
        _ => Vec::new(),
    }
}

pub fn first_maybe(items: &[Value]) -> Option<&Rc<Cause>> {
    items.iter().find(|item| matches!(item, Value::Maybe(_))).and_then(Value::doubt)
}

pub fn shuffled_cause(m: &Machine) -> Rc<Cause> {
    m.cause(cause::MACHINE_STATE, "depends on the order of a map, or of items that tie in a sort")
}

pub fn is_shuffled(m: &Machine, value: &Value) -> bool {
    !matches!(marked(m, &plain(m, value), SHUFFLED), Value::Bool(false))
}

pub fn length(m: &mut Machine, value: Value) -> Flow {
    let in_doubt = |cause: &Rc<Cause>, is_filled: bool| {
        Unknown { truthy: is_filled.then_some(true), ..Unknown::new(cause.clone(), Type::Number) }
            .into()
    };
    let count = |items: &[Value], open: Option<&Rc<Cause>>| match first_maybe(items).or(open) {
        Some(cause) => in_doubt(cause, items.iter().any(|item| !matches!(item, Value::Maybe(_)))),
        None => Value::Int(items.len() as i64),
    };
    let length = match plain(m, &value) {
        several if several.has_alternatives() => return m.split(&several, &mut length),
        Value::Object(id) if maps::has_unknown_keys(m, id) => in_doubt(
            &m.cause(cause::UNMODELLED_FEATURE, "a map has keys that are not known"),
            false,
        ),
        Value::Str(text) => Value::Int(text.len() as i64),
        Value::Unknown(unknown) => {
            in_doubt(&unknown.cause, unknown.ty == Type::Text && unknown.truthy == Some(true))
        }
        Value::Object(id) => match &m.heap[id].kind {
            Kind::List(items) => count(items, None),
            Kind::Map(map) => count(
                &map.values().map(|entry| entry.1.clone()).collect::<Vec<_>>(),
                m.heap[id].open.as_ref(),
            ),
            _ => unmodelled(m, "the length of this value"),
        },
        _ => Value::Int(0),
    };
    // `make([]T, len(other))` gives a slice whose items may be absent just as the other's are.
    Ok(match (length, plain(m, &value)) {
        (Value::Unknown(length), list @ Value::Object(id)) if m.heap[id].list().is_some() => {
            Unknown { hint: Hint::Serialized(list), ..(*length).clone() }.into()
        }
        (length, _) => length,
    })
}

pub fn item(m: &mut Machine, id: ObjectId, at: usize) -> Value {
    match (m.heap[id].list().and_then(|items| items.get(at)), plain(m, &id.into())) {
        (Some(Value::Maybe(maybe)), _) => maybe.value.clone(),
        (Some(item), _) => item.clone(),
        (_, Value::Str(text)) if at < text.len() => {
            values::boxed(m, BYTE, Value::Int(text.as_bytes()[at].into()))
        }
        _ => unmodelled(m, "this item"),
    }
}

pub fn set_item(m: &mut Machine, id: ObjectId, at: usize, value: Value) {
    if let Value::Str(text) = plain(m, &id.into()) {
        let mut bytes = text.as_bytes().to_vec();
        let changed = byte_of(m, &value).zip(bytes.get_mut(at)).map(|(byte, cell)| *cell = byte);
        let text = text_of(m, changed.map(|()| bytes));
        return sharing::write_bytes(m, id, text);
    }
    if let Some(cell) = m.heap.edit(id).list_mut().and_then(|items| items.get_mut(at)) {
        *cell = if let Value::Maybe(old) = cell { value.maybe(&old.guard) } else { value };
        sharing::publish(m, id, at..at + 1, true);
    }
}

pub fn byte_of(m: &Machine, value: &Value) -> Option<u8> {
    if let Value::Int(byte) = plain(m, value) { Some(byte as u8) } else { None }
}

pub fn text_of(m: &Machine, bytes: Option<Vec<u8>>) -> Value {
    let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
    text.map_or_else(|| unmodelled(m, "a text that is not UTF-8"), Value::from)
}

/// The location `container[index]`. An index that is a counter walks the items as they are stored,
/// so it may land on one that may be absent; any other index is in doubt from such an item on.
pub fn locate(m: &mut Machine, container: Value, index: Value, is_counter: bool) -> Flow<Location> {
    let mut inner = values::assumed(plain(m, &container));
    if let Some(location) = access::target(m, &inner) {
        inner = access::read(m, &location);
    }
    if let Some(location) =
        access::either(m, &inner, &mut |m, one| locate(m, one, index.clone(), is_counter))?
    {
        return Ok(location);
    }
    if let Some(id) = inner.as_object().filter(|id| m.heap[*id].map().is_some()) {
        return Ok(Location::Entry(id, index));
    }
    if let Value::Unknown(owner) = &inner {
        m.may_fail(&owner.cause);
        return Ok(Location::Nowhere(owner.part("()").into()));
    }
    let index = plain(m, &index);
    values::may_panic_on(m, &index);
    let is_counter = is_counter || index.doubt().is_some();
    let Some(at) =
        ranges::position(&index).filter(|_| index.doubt().is_none() || has_absences(m, &inner))
    else {
        let item = index.doubt().map_or_else(|| unmodelled(m, "this index"), values::unknown);
        return Ok(match (inner.as_object(), item.doubt()) {
            (Some(id), Some(cause)) => any_item(m, id, 0, cause),
            _ => Location::Nowhere(item),
        });
    };
    match (&inner, inner.as_object().and_then(|id| Some((id, m.heap[id].list()?)))) {
        (Value::Str(text), _) if at < text.len() => Ok(match container {
            Value::Object(id) if is_bytes(m, &container) => Location::Item(id, at),
            _ => Location::Nowhere(values::boxed(m, BYTE, Value::Int(text.as_bytes()[at].into()))),
        }),
        (_, Some((id, items))) => {
            let is_reached = is_counter && at < items.len();
            match first_maybe(&items[..items.len().min(at.saturating_add(1))]) {
                Some(cause) if !is_reached => {
                    let certain =
                        items.iter().take_while(|item| !matches!(item, Value::Maybe(_))).count();
                    let cause = cause.clone();
                    m.may_fail(&cause);
                    Ok(any_item(m, id, certain, &cause))
                }
                _ if at >= items.len() => Err(values::panic(m, "index out of range")),
                _ if !is_counter && is_shuffled(m, &inner) => Ok(Location::ShuffledItem(id, at)),
                _ => Ok(Location::Item(id, at)),
            }
        }
        _ => Err(values::panic(m, "index out of range")),
    }
}

fn has_absences(m: &Machine, slice: &Value) -> bool {
    slice.as_object().and_then(|id| first_maybe(m.heap[id].list()?)).is_some()
}

/// Some item from a position on.
pub fn any_item(m: &Machine, id: ObjectId, from: usize, cause: &Rc<Cause>) -> Location {
    let items = (from..m.heap[id].list().map_or(0, Vec::len)).map(|at| Location::Item(id, at));
    let items: Rc<[Location]> = items.collect();
    if items.is_empty() {
        Location::Nowhere(values::unknown(cause))
    } else {
        Location::Either(items, cause.clone())
    }
}
