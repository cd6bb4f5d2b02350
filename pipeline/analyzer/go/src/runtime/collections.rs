//! The items of slices, maps, strings and channels.

use std::rc::Rc;

use super::access::Location;
use super::values::{self, coerce, is_bytes, like, marked, object_type, plain, unmodelled};
use super::{CLOSED, NIL, SHUFFLED, Special, call, operators, sharing};
use crate::Machine;
use crate::engine::{Cause, Flow, Hint, Key, Kind, ObjectId, Signal, Type, Unknown, Value, cause};
use crate::project::types::{ANY_LIST, BYTE, MOST_NESTING, RUNE, Shape, UNRESOLVED};

/// A slice's items, which may include some that may be absent.
pub fn elements(m: &mut Machine, value: &Value) -> Vec<Value> {
    match plain(m, value) {
        Value::Object(id) => m.heap[id].list().cloned().unwrap_or_default(),
        Value::Str(text) => {
            text.bytes().map(|byte| values::boxed(m, BYTE, Value::Int(byte.into()))).collect()
        }
        Value::Unknown(unknown) => vec![Value::any_entries(&unknown.cause)],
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
    if let Some(location) = super::access::target(m, &inner) {
        inner = super::access::read(m, &location);
    }
    if let Some(id) = inner.as_object().filter(|id| m.heap[*id].map().is_some()) {
        return Ok(Location::Entry(id, index));
    }
    let at = match (plain(m, &index), inner.doubt()) {
        (_, Some(cause)) => return Ok(Location::Nowhere(values::unknown(cause))),
        (Value::Int(at), _) => usize::try_from(at).unwrap_or(usize::MAX),
        (other, _) => {
            let item = other.doubt().map_or_else(|| unmodelled(m, "this index"), values::unknown);
            return Ok(match inner.as_object() {
                Some(id) => Location::AnyItem(id, 0, item),
                None => Location::Nowhere(item),
            });
        }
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
                    Ok(Location::AnyItem(id, certain, values::unknown(cause)))
                }
                _ if at >= items.len() => Err(values::panic(m, "index out of range")),
                _ if !is_counter && is_shuffled(m, &inner) => Ok(Location::ShuffledItem(id, at)),
                _ => Ok(Location::Item(id, at)),
            }
        }
        _ => Err(values::panic(m, "index out of range")),
    }
}

/// A key as the map compares it, and why it is unknown if it is.
fn key_of(m: &Machine, value: &Value) -> (Key, Option<Rc<Cause>>) {
    key_within(m, value, 0)
}

fn key_within(m: &Machine, value: &Value, depth: u32) -> (Key, Option<Rc<Cause>>) {
    if depth > MOST_NESTING {
        return (Key::of(value), Some(m.cause(cause::LIMIT, "a map's key nests too deep")));
    }
    let inner = plain(m, value);
    let Some(id) =
        inner.as_object().filter(|id| values::is_struct(m, &inner) || values::is_array(m, *id))
    else {
        let key = Key::of(&inner);
        let key = values::box_type(m, value)
            .map_or(key.clone(), |ty| Key::Tuple([Key::Int(ty.into()), key].into()));
        return (key, inner.doubt().cloned());
    };
    let parts = m.heap[id]
        .properties
        .iter()
        .map(|field| &field.value)
        .chain(m.heap[id].list().into_iter().flatten());
    let (mut keys, doubts): (Vec<_>, Vec<_>) =
        parts.map(|part| key_within(m, part, depth + 1)).unzip();
    keys.push(Key::Int(object_type(m, id).into()));
    (Key::Tuple(keys.into()), doubts.into_iter().flatten().next())
}

fn typed_key(m: &mut Machine, map: ObjectId, key: Value) -> (Value, crate::project::types::TypeId) {
    match *m.runtime.program.structure(object_type(m, map)) {
        Shape::Map(key_type, value_type) => (coerce(m, key, key_type), value_type),
        _ => (key, UNRESOLVED),
    }
}

/// The value under a key, and whether there is one.
pub fn lookup(m: &mut Machine, id: ObjectId, key: Value) -> (Value, Value) {
    let (key, value_type) = typed_key(m, id, key);
    let (hashed, doubt) = key_of(m, &key);
    let is_user_text = plain(m, &key).as_unknown().is_some_and(|key| operators::is_user_text(key));
    let doubt =
        doubt.filter(|_| !is_user_text && m.heap[id].map().is_some_and(|map| !map.is_empty()));
    let unknown_flag = |cause: &Rc<Cause>| Unknown::new(cause.clone(), Type::Bool).into();
    match (
        m.heap[id].map().and_then(|map| map.get(&hashed)).map(|entry| entry.1.clone()),
        doubt.or(m.heap[id].open.clone()),
    ) {
        (Some(Value::Maybe(maybe)), _) => {
            let zero = values::zero(m, value_type);
            (m.merge_values(&maybe.value, &zero, &maybe.guard), unknown_flag(&maybe.guard))
        }
        (Some(value), _) => (value, true.into()),
        (None, Some(cause)) => (values::unknown(&cause), unknown_flag(&cause)),
        (None, None) => (values::zero(m, value_type), false.into()),
    }
}

pub fn insert(m: &mut Machine, id: ObjectId, key: Value, value: Value) {
    // The nil map of each type is shared. Go would panic here.
    if matches!(marked(m, &id.into(), NIL), Value::Bool(true)) {
        m.skip(cause::ERROR, "an entry is added to a nil map".to_owned());
        return;
    }
    let (key, _) = typed_key(m, id, key);
    let (hashed, doubt) = key_of(m, &key);
    let is_user_text = plain(m, &key).as_unknown().is_some_and(|key| operators::is_user_text(key));
    let object = m.heap.edit(id);
    object.open = object.open.take().or(doubt.filter(|_| !is_user_text));
    object.map_mut().map(|map| map.insert(hashed, (key, value)));
}

pub fn delete(m: &mut Machine, map: &Value, key: Value) {
    let Some(id) = plain(m, map).as_object() else { return };
    let (key, _) = typed_key(m, id, key);
    let (hashed, doubt) = key_of(m, &key);
    let Some(map) = m.heap.edit(id).map_mut() else { return };
    if let (None, Some(cause)) = (map.shift_remove(&hashed), doubt) {
        map.values_mut().for_each(|(_, value)| *value = value.clone().maybe(&cause));
    }
}

/// One turn of a `range` loop: the key, the value, and the guard if the turn may not happen.
pub type Turn = (Value, Value, Option<Rc<Cause>>);

/// The turns of a `range` loop, and whether their order differs from run to run.
pub fn turns(m: &mut Machine, value: &Value) -> Flow<(Vec<Turn>, bool)> {
    let turn = |key: Value, entry: Value| match entry {
        Value::Maybe(maybe) => (key, maybe.value.clone(), Some(maybe.guard.clone())),
        value => (key, value, None),
    };
    let any = |cause: &Rc<Cause>| turn(values::unknown(cause), Value::any_entries(cause));
    let counted = |items: Vec<Value>| {
        (0..).map(Value::Int).zip(items).map(|(at, item)| turn(at, item)).collect::<Vec<_>>()
    };
    let inner = plain(m, value);
    let mut shuffled = is_shuffled(m, &inner);
    let turns: Vec<Turn> = match &inner {
        Value::Int(count) => {
            m.reserve_items((*count).max(0) as usize)?;
            (0..*count).map(|at| (like(m, value, Value::Int(at)), Value::Null, None)).collect()
        }
        Value::Str(_) if is_bytes(m, value) => counted(elements(m, value)),
        Value::Str(text) => {
            m.reserve_items(text.len())?;
            let mut rune = |rune: char| values::boxed(m, RUNE, Value::Int(rune as i64));
            text.char_indices()
                .map(|(at, character)| (Value::Int(at as i64), rune(character), None))
                .collect()
        }
        Value::Unknown(unknown) => vec![any(&unknown.cause)],
        Value::Object(id) => match &m.heap[*id].kind {
            Kind::List(items)
                if matches!(
                    *m.runtime.program.structure(object_type(m, *id)),
                    Shape::Channel(_)
                ) =>
            {
                let mut turns: Vec<Turn> =
                    counted(items.clone()).into_iter().map(|t| (t.1, Value::Null, t.2)).collect();
                m.heap.edit(*id).kind = Kind::List(Vec::new());
                if !matches!(marked(m, &inner, CLOSED), Value::Bool(true)) {
                    turns.extend(wait(m)?.doubt().map(any));
                }
                turns
            }
            Kind::List(items) => counted(items.clone()),
            Kind::Map(map) => {
                shuffled = map.len() > 1;
                let has_unknown_key = map.values().any(|(key, _)| plain(m, key).doubt().is_some());
                let more = m.heap[*id].open.iter().filter(|_| !has_unknown_key).map(any);
                map.values()
                    .map(|(key, entry)| turn(key.clone(), entry.clone()))
                    .chain(more)
                    .collect()
            }
            _ => {
                let pairs = values::allocate(m, ANY_LIST, Kind::List(Vec::new()));
                let collector = m.allocate(None, Kind::Special(Special::Collector(pairs)));
                call::with(m, &inner, [collector.into()])?;
                shuffled = is_shuffled(m, &pairs.into());
                let split = |(_, pair, guard): Turn| {
                    let parts = values::spread(m, pair, 2);
                    (parts[0].clone(), parts[1].clone(), guard)
                };
                counted(m.heap[pairs].list().cloned().unwrap_or_default())
                    .into_iter()
                    .map(split)
                    .collect()
            }
        },
        _ => Vec::new(),
    };
    m.reserve_items(turns.len())?;
    Ok((turns, shuffled))
}

/// What a slice holds by the time that a loop over its `count` items reaches one.
pub fn item_now(m: &Machine, id: ObjectId, index: &Value, count: usize) -> Option<Value> {
    let (Value::Int(at), Some(items)) = (index, m.heap[id].list()) else { return None };
    // Merging branches may have moved the items.
    match items.get(*at as usize).filter(|_| items.len() == count)? {
        Value::Maybe(maybe) => Some(maybe.value.clone()),
        item => Some(item.clone()),
    }
}

pub fn send(m: &mut Machine, channel: Value, value: Value) -> Flow {
    if let Some(items) = plain(m, &channel).as_object().and_then(|id| m.heap.edit(id).list_mut()) {
        items.push(value);
    }
    Ok(Value::Undefined)
}

/// What a channel has ready, and whether it is open.
pub fn poll(m: &mut Machine, channel: &Value) -> Option<(Value, Value)> {
    let id = plain(m, channel).as_object()?;
    if m.heap[id].list().is_some_and(|items| !items.is_empty()) {
        return m.heap.edit(id).list_mut().map(|items| (items.remove(0).present(), true.into()));
    }
    let item_type = m.runtime.program.structure(object_type(m, id)).element()?;
    matches!(marked(m, &id.into(), CLOSED), Value::Bool(true))
        .then(|| (values::zero(m, item_type), false.into()))
}

/// Waits for a channel that has nothing ready. Start-up is taken to get some answer.
pub fn wait(m: &mut Machine) -> Flow {
    if call::waits_for_ever(m) {
        return Err(crate::builtins::system::park(m));
    }
    Ok::<_, Signal>(m.unknown(cause::RUN_TIME_INPUT, "comes from a channel"))
}

pub fn receive(m: &mut Machine, channel: &Value) -> Flow<(Value, Value)> {
    poll(m, channel).map_or_else(|| wait(m).map(|answer| (answer.clone(), answer)), Ok)
}
