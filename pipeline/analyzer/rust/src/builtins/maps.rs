//! Maps and sets. An entry under an unknown key may be that of any other key.

use std::rc::Rc;

use super::order;
use crate::Machine;
use crate::engine::{Cause, Flow, Key, Kind, ObjectId, Type, Value, View};
use crate::runtime::methods::Call;
use crate::runtime::places::Location;
use crate::runtime::values::{Class, Values, beside, from_truth, inner};
use crate::runtime::{call_method, coerce, iteration, operators, places, text_types};

/// A longer list inside a key is told by its identity, so that making a key stays cheap.
const SHORT_LIST: usize = 32;

const UNKNOWN_KEYS: &str = "\0unknown keys";

/// A JSON object keeps its order only if some crate asks `serde_json` for that.
pub fn json_class(m: &Machine) -> Class {
    if m.runtime.program.keeps_json_order { Class::JsonObject } else { Class::SortedJsonObject }
}

fn key_of(m: &Machine, value: &Value, depth: u32) -> Key {
    if let Some(items) =
        m.as_list(value).filter(|items| depth == 0 || depth == 1 && items.len() <= SHORT_LIST)
    {
        return Key::Tuple(items.iter().map(|item| key_of(m, item, depth + 1)).collect());
    }
    match value.as_object().filter(|id| depth < 8 && matches!(m.heap[*id].kind, Kind::Plain)) {
        Some(id) => {
            let variant = Key::Int(m.instance(value).map_or(0, |own| own.position as i64));
            let fields =
                m.heap[id].properties.iter().map(|field| key_of(m, &field.value, depth + 1));
            Key::Tuple(std::iter::once(variant).chain(fields).collect())
        }
        None => Key::of(value),
    }
}

fn stored(m: &mut Machine, class: Option<Class>, key: Value, value: Value) -> (Value, Value) {
    match class.is_some_and(Class::is_json) {
        true => (text_types::plain(m, key), coerce::json_leaf(m, value)),
        false => (key, value),
    }
}

/// The map that the model's `Entry` is of.
pub fn of_entry(m: &Machine, value: &Value) -> Option<Value> {
    m.instance(value)
        .filter(|own| own.item.is_model && own.item.name == "Entry")
        .map(|_| m.get(value, "map"))
}

pub fn new(
    m: &mut Machine,
    class: Class,
    entries: impl IntoIterator<Item = (Value, Value)>,
) -> Value {
    let map = entries
        .into_iter()
        .map(|(key, value)| (key_of(m, &key, 0), stored(m, Some(class), key, value)))
        .collect();
    m.allocate(class.parent(), Kind::Map(Box::new(map))).into()
}

/// The entry that is stored under a key.
pub fn get(m: &Machine, id: ObjectId, key: &Value) -> Option<Value> {
    m.heap[id].map()?.get(&key_of(m, key, 0)).map(|(_, value)| value.clone())
}

pub fn insert(m: &mut Machine, id: ObjectId, key: Value, value: Value) -> Option<Value> {
    let hashed = key_of(m, &key, 0);
    if !m.class(&id.into()).is_some_and(Class::is_set) {
        doubt_rivals(m, id, &key);
    }
    let entry = stored(m, m.class(&id.into()), key, value);
    m.heap.edit(id).map_mut()?.insert(hashed, entry).map(|(_, old)| old)
}

/// Puts the other entries in doubt that may have this key.
fn doubt_rivals(m: &mut Machine, id: ObjectId, key: &Value) {
    let hashed = key_of(m, key, 0);
    if key.doubt().is_none() && !iteration::is_marked(m, &id.into(), UNKNOWN_KEYS) {
        return;
    }
    iteration::mark(m, &id.into(), UNKNOWN_KEYS);
    for (other, (original, value)) in m.heap[id].map().cloned().unwrap_or_default() {
        if other != hashed
            && let Ok(Value::Unknown(answer)) = operators::equals(m, key.clone(), original.clone())
        {
            m.heap
                .edit(id)
                .map_mut()
                .map(|map| map.insert(other, (original, value.maybe(&answer.cause))));
        }
    }
}

/// Why there may be keys beyond those that are known.
fn doubt(m: &Machine, id: ObjectId) -> Option<Rc<Cause>> {
    let unknown_key = m.heap[id].map()?.values().find_map(|(key, _)| key.doubt());
    m.heap[id].open.as_ref().or(unknown_key).cloned()
}

/// The entry that a look-up finds, which may be an unknown one.
pub fn look_up(m: &Machine, id: ObjectId, key: &Value) -> Option<Value> {
    let may_be_replaced =
        |entry: &Value| matches!(entry, Value::Maybe(_)) && doubt(m, id).is_some();
    get(m, id, key).filter(|entry| !may_be_replaced(entry)).or_else(|| {
        let is_empty = m.heap[id].map().is_none_or(|map| map.is_empty());
        doubt(m, id).or(key.doubt().filter(|_| !is_empty).cloned()).as_ref().map(Value::any_entries)
    })
}

pub fn entries(m: &Machine, id: ObjectId) -> Entries {
    in_order(m, id).unwrap_or_else(|as_filled| as_filled)
}

type Entries = Vec<(Value, Value)>;

/// Fails, with the entries as they were filled in, where a sorted map's order is not known.
fn in_order(m: &Machine, id: ObjectId) -> Result<Entries, Entries> {
    let entries: Entries =
        m.heap[id].map().into_iter().flat_map(|map| map.values().cloned()).collect();
    if !m.class(&id.into()).is_some_and(Class::is_sorted) {
        return Ok(entries);
    }
    // Keys that each compare with the next have an order among them all.
    let is_ordered =
        entries.windows(2).all(|pair| order::compare(m, &pair[0].0, &pair[1].0).is_some());
    if !is_ordered {
        return Err(entries);
    }
    let mut positions: Vec<usize> = Vec::new();
    for (at, (key, _)) in entries.iter().enumerate() {
        let is_before =
            |other: &usize| order::compare(m, &entries[*other].0, key).is_none_or(|it| it.is_le());
        positions.insert(positions.partition_point(is_before), at);
    }
    Ok(positions.into_iter().map(|at| entries[at].clone()).collect())
}

pub fn view(m: &Machine, id: ObjectId) -> View {
    let mut fields = Vec::new();
    let mut open = m.heap[id].open.clone();
    for (key, value) in entries(m, id) {
        match key {
            Value::Str(name) => fields.push((name, value)),
            Value::Int(number) => fields.push((number.to_string().into(), value)),
            _ => open = Some(m.cause_from(&key, "a key of this type")),
        }
    }
    View::Record(fields, open)
}

fn listed(
    m: &mut Machine,
    id: ObjectId,
    is_lent: bool,
    part: fn(&mut Machine, Value, Value) -> Value,
) -> Vec<Value> {
    let mut items = Vec::new();
    let entries = in_order(m, id).unwrap_or_else(|entries| {
        // An unknown name is a gap of its own, which need not put the other definitions in doubt.
        if entries.iter().any(|(key, _)| key.doubt().is_some()) {
            return entries;
        }
        let cause = m.cause_from(&Value::Null, "the order of these keys");
        entries.into_iter().map(|(key, entry)| (key, entry.maybe(&cause))).collect()
    });
    for (key, entry) in entries {
        let value = if is_lent {
            Location::Entry(id, key.clone()).into_value(m)
        } else {
            inner(&entry).clone()
        };
        items.push(beside(&entry, part(m, key, value)));
    }
    items.extend(m.heap[id].open.as_ref().map(Value::any_entries));
    items
}

pub fn items(m: &mut Machine, id: ObjectId, is_lent: bool) -> Vec<Value> {
    match m.class(&id.into()).is_some_and(Class::is_set) {
        true => listed(m, id, false, |_, key, _| key),
        false => listed(m, id, is_lent, |m, key, value| m.tuple(vec![key, value])),
    }
}

pub fn extend(m: &mut Machine, map: &Value, more: &Value) -> Flow<()> {
    let is_set = m.class(map).is_some_and(Class::is_set);
    m.for_each(more, &mut |m, item| {
        let values = if is_set { vec![item] } else { vec![m.get(&item, "0"), m.get(&item, "1")] };
        call_method(m, map.clone(), "insert", values, &[])
    })
}

pub fn call(m: &mut Machine, call: &Call) -> Flow<Option<Value>> {
    let Some(id) = call.this.as_object() else { return Ok(None) };
    let key = call.get(0);
    let is_set = m.class(&call.this).is_some_and(Class::is_set);
    let presence = |entry: &Option<Value>| match entry {
        Some(Value::Maybe(maybe)) => from_truth(Err(maybe.guard.clone())),
        entry => entry.is_some().into(),
    };
    let items = match call.name {
        "keys" | "into_keys" => listed(m, id, false, |_, key, _| key),
        "values" | "into_values" | "values_mut" => {
            listed(m, id, call.name == "values_mut", |_, _, value| value)
        }
        "iter_mut" => items(m, id, true),
        "insert" | "contains" | "contains_key" | "get" | "get_mut" | "remove" | "shift_remove"
        | "swap_remove" => {
            let found = look_up(m, id, &key);
            if call.name == "insert" {
                insert(m, id, key.clone(), call.get(1));
            } else if call.name.ends_with("remove") {
                remove(m, id, &key);
            }
            return Ok(Some(match (call.name, &found) {
                ("insert", _) if is_set => m.negate(presence(&found))?,
                ("contains" | "contains_key", _) => presence(&found),
                ("remove", _) if is_set => presence(&found),
                ("get_mut", Some(entry)) if entry.is_any_entries() => {
                    places::forget(m, &call.this, &m.cause_from(entry, ""));
                    m.option(found)
                }
                ("get_mut", Some(entry)) => {
                    let reference = Location::Entry(id, key).into_value(m);
                    m.option(Some(beside(entry, reference)))
                }
                _ => m.option(found),
            }));
        }
        "extend" => return extend(m, &call.this, &key).map(|()| Some(Value::Undefined)),
        "append" => {
            extend(m, &call.this, &key)?;
            return call_method(m, key, "clear", Vec::new(), &[]).map(Some);
        }
        "len" | "is_empty" => {
            let keys = listed(m, id, false, |_, key, _| key);
            let is_filled = keys.iter().any(|key| !matches!(key, Value::Maybe(_)));
            return Ok(Some(match keys.iter().find(|key| key.doubt().is_some()) {
                _ if call.name == "is_empty" && (is_filled || keys.is_empty()) => {
                    keys.is_empty().into()
                }
                Some(key) => m.unknown_from(key, Type::Any, ""),
                None => Value::Int(keys.len() as i64),
            }));
        }
        "clear" => {
            let object = m.heap.edit(id);
            object.kind = Kind::Map(Box::default());
            object.open = None;
            return Ok(Some(Value::Undefined));
        }
        _ => return Ok(None),
    };
    m.spend(items.len())?;
    Ok(Some(m.list(items)))
}

fn remove(m: &mut Machine, id: ObjectId, key: &Value) {
    doubt_rivals(m, id, key);
    let hashed = key_of(m, key, 0);
    m.heap.edit(id).map_mut().map(|map| map.shift_remove(&hashed));
}
