//! The collections' own methods.

use super::collections::{
    add, contains, element_type, entry_key, folded, is_set, look_up, pay_for_scan, presence, size,
    typed_key,
};
use super::ordering;
use crate::engine::{Flow, Kind, ObjectId, Value};
use crate::runtime::{
    Invocation, Machine, binary, convert, default_of, get_item, set_item, throw, type_of,
    write_through,
};

pub fn call(m: &mut Machine, call: &Invocation) -> Flow<Option<Value>> {
    let name = call.name.as_str();
    let mut this = call.arguments.this.clone();
    if size(m, &this).is_none() {
        return Ok(None);
    }
    let is_immutable = type_of(m, &this).is_some_and(|ty| ty.library_name().contains("Immutable"));
    if is_immutable
        && ["Add", "AddRange", "Remove", "Clear", "Insert", "SetItem", "Reverse"].contains(&name)
    {
        this = crate::runtime::copy(m, this)?;
    }
    let Value::Object(id) = this else { return Ok(None) };
    let is_map = m.heap[id].map().is_some();
    let first = call.arguments.get(0);
    let second = call.arguments.get(1);
    let first = if name == "Remove" { typed_key(m, id, &first)? } else { first };
    let result = match (name, call.arguments.positional.len(), is_map) {
        ("Add", 1, _) => add(m, id, first)?,
        ("Add", 2, true)
            if m.has_handler()
                && let Some(entry) = look_up(m, id, &first)? =>
        {
            match entry.doubt() {
                None => {
                    return Err(throw(
                        m,
                        "ArgumentException",
                        "a key is already in the dictionary",
                    ));
                }
                Some(cause) => {
                    m.may_fail(cause);
                    set_item(m, this.clone(), first, second)?
                }
            }
        }
        ("Add" | "set_Item" | "SetItem", 2, _) => set_item(m, this.clone(), first, second)?,
        ("get_Item", 1, _) if is_map || first.as_str().is_none() => {
            return get_item(m, this, first).map(Some);
        }
        ("AddRange" | "UnionWith", 1, _) => {
            ordering::inherit(m, &this, &first);
            m.for_each(&first, &mut |m, item| add(m, id, item)).map(|()| Value::Null)?
        }
        ("Contains", 1, false) => return contains(m, id, &first).map(Some),
        ("ContainsKey", 1, true) => return Ok(Some(presence(look_up(m, id, &first)?.as_ref()))),
        ("TryGetValue" | "TryGetProperty" | "TryGetPropertyValue", 2, true) => {
            let entry = look_up(m, id, &first)?;
            let default = default_of(m, &element_type(m, &this));
            let value = match &entry {
                Some(Value::Maybe(maybe)) => m.any_of([maybe.value.clone(), default], &maybe.guard),
                entry => entry.clone().unwrap_or(default),
            };
            write_through(m, second, value)?;
            return Ok(Some(presence(entry.as_ref())));
        }
        ("Remove", 1, true) if first.doubt().is_none() => {
            pay_for_scan(m, id, &first)?;
            let Some(key) = entry_key(m, id, &first) else { return Ok(None) };
            ordering::note_removal(m, id);
            presence(
                m.heap
                    .edit(id)
                    .map_mut()
                    .and_then(|entries| entries.shift_remove(&key))
                    .map(|(_, value)| value)
                    .as_ref(),
            )
        }
        ("Remove", 1, false) => remove(m, id, &first)?,
        ("Insert", 2, false) if matches!(first, Value::Int(0)) => {
            let item = convert(m, second, &element_type(m, &this))?;
            m.heap.edit(id).list_mut().into_iter().for_each(|items| items.insert(0, item.clone()));
            Value::Null
        }
        ("Clear", 0, _) => {
            let object = m.heap.edit(id);
            object.kind = if is_map { Kind::Map(Box::default()) } else { Kind::List(Vec::new()) };
            object.open = None;
            Value::Null
        }
        // A list's own method gives nothing back. The query of the same name leaves its source
        // alone.
        ("Reverse", 0, false)
            if is_immutable
                || !call.written.as_ref().is_some_and(|written| written.is_result_used) =>
        {
            m.heap.edit(id).list_mut().into_iter().for_each(|items| items.reverse());
            Value::Null
        }
        ("Clone", 0, false) => return crate::runtime::copy(m, this).map(Some),
        ("Clone" | "DeepClone", 0, _) => return super::json::deep_copy(m, &this).map(Some),
        (
            "AsObject" | "AsArray" | "AsReadOnly" | "AsSpan" | "AsEnumerable" | "EnumerateArray",
            0,
            _,
        ) => {
            return Ok(Some(this));
        }
        _ => return Ok(None),
    };
    Ok(Some(if is_immutable { this } else { result }))
}

fn remove(m: &mut Machine, id: ObjectId, unwanted: &Value) -> Flow {
    let was_present = contains(m, id, unwanted)?;
    let unwanted = folded(m, id, unwanted);
    let mut items = m.items(&id.into())?;
    for at in 0..items.len() {
        let inner = items[at].inner();
        match binary(m, "==", folded(m, id, inner), unwanted.clone())? {
            Value::Bool(true) if let Some(cause) = was_present.doubt() => {
                items[at] = items[at].clone().maybe(cause)
            }
            Value::Bool(true) => {
                items.remove(at);
                break;
            }
            Value::Unknown(unknown) => items[at] = items[at].clone().maybe(&unknown.cause),
            _ => {}
        }
    }
    if is_set(m, id) {
        ordering::note_removal(m, id);
    }
    m.heap.edit(id).kind = Kind::List(items);
    Ok(was_present)
}
