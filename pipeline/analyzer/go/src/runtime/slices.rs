//! Cutting, appending to and copying slices.

use std::rc::Rc;

use super::collections::{
    byte_of, elements, first_maybe, is_shuffled, length, set_item, shuffled_cause, text_of,
};
use super::values::{self, coerce, is_bytes, like, object_type, plain, unmodelled};
use super::{SHUFFLED, operators, sharing};
use crate::Machine;
use crate::engine::{Cause, Flow, Kind, ObjectId, Value, cause};
use crate::project::types::{ANY_LIST, Shape, UNRESOLVED};

/// `container[low:high:limit]`, where an absent bound is undefined.
pub fn slice(m: &mut Machine, container: Value, [low, high, limit]: [Value; 3]) -> Flow {
    let inner = plain(m, &container);
    let low = plain(m, &low);
    let high = plain(m, &high);
    let items = inner.as_object().and_then(|id| m.heap[id].list()).map_or(&[][..], Vec::as_slice);
    let is_whole = matches!(low, Value::Undefined | Value::Int(0)) && high.is_nullish();
    let is_emptied = matches!(high, Value::Int(0));
    let doubt = inner
        .doubt()
        .or(low.doubt())
        .or(high.doubt())
        .or(first_maybe(items).filter(|_| !is_whole && !is_emptied));
    if let Some(cause) = doubt.cloned() {
        if is_whole {
            return Ok(like(m, &container, inner));
        }
        m.may_fail(&cause);
        return Ok(like(m, &container, values::unknown(&cause)));
    }
    let length = inner.as_str().map_or(items.len(), |text| text.len());
    let bound =
        |value: &Value, absent| if let Value::Int(at) = value { *at as usize } else { absent };
    let range = bound(&low, 0)..bound(&high, length);
    let result = match &inner {
        Value::Str(text) if range.start <= range.end && range.end <= length => {
            text_of(m, Some(text.as_bytes()[range].to_vec()))
        }
        Value::Object(id)
            if range.start <= range.end && range.end <= length && m.heap[*id].list().is_some() =>
        {
            let items = items[range.clone()].to_vec();
            let program = &m.runtime.program;
            let ty = program.types.intern(Shape::Slice(
                program.structure(object_type(m, *id)).element().unwrap_or(UNRESOLVED),
            ));
            let limit = if let Value::Int(limit) = plain(m, &limit) {
                usize::try_from(limit).ok()
            } else {
                None
            };
            let is_all = items.len() == length;
            if is_all && limit.is_none() && ty == object_type(m, *id) {
                return Ok(container);
            }
            m.reserve_items(items.len())?;
            match is_shuffled(m, &inner) && !is_emptied {
                true if !is_all => values::unknown(&shuffled_cause(m)),
                _ if ty == crate::project::types::BYTES => unmodelled(m, "an array of bytes"),
                is_shuffled => {
                    let part = values::allocate(m, ty, Kind::List(items));
                    sharing::note_cut(m, *id, part, range.start, limit);
                    if is_shuffled {
                        values::mark(m, &part.into(), SHUFFLED);
                    }
                    part.into()
                }
            }
        }
        Value::Null => inner,
        Value::Object(_) if range.start <= range.end => unmodelled(m, "a slice's spare capacity"),
        _ => return Err(values::panic(m, "slice bounds out of range")),
    };
    let result = like(m, &container, result);
    if let (Value::Object(whole), Value::Object(part)) = (&container, &result)
        && is_bytes(m, &container)
    {
        sharing::note_bytes_cut(m, *whole, *part);
    }
    Ok(result)
}

/// `append(base, items...)`, on a new array.
pub fn extend(m: &mut Machine, base: Value, items: Vec<Value>) -> Flow {
    if items.is_empty() {
        return Ok(base);
    }
    let inner = plain(m, &base);
    if is_bytes(m, &base) {
        let added = text_of(m, items.iter().map(|item| byte_of(m, item)).collect());
        return operators::concatenate(m, &[inner, added]).map(|text| like(m, &base, text));
    }
    let ty = inner.objects().next().map_or(ANY_LIST, |id| object_type(m, id));
    let item_type = m.runtime.program.structure(ty).element().unwrap_or(UNRESOLVED);
    let mut all = elements(m, &inner);
    m.reserve_items(all.len() / 8 + items.len())?;
    items.into_iter().for_each(|item| all.push(coerce(m, item, item_type)));
    let result = values::list(m, ty, all);
    if is_shuffled(m, &inner) {
        values::mark(m, &result, SHUFFLED);
    }
    Ok(like(m, &base, result))
}

/// `append(base, other...)`, on a new array.
pub fn append_all(m: &mut Machine, base: Value, other: &Value) -> Flow {
    if is_bytes(m, &base) {
        return operators::concatenate(m, &[plain(m, &base), plain(m, other)])
            .map(|text| like(m, &base, text));
    }
    let items: Vec<Value> =
        elements(m, other).into_iter().map(|item| values::copy(m, item)).collect();
    let is_mixed = !items.is_empty() && is_shuffled(m, other);
    let result = extend(m, base, items)?;
    if is_mixed {
        values::mark(m, &plain(m, &result), SHUFFLED);
    }
    Ok(result)
}

/// `copy(target[offset:], source)`.
pub fn copy_into(m: &mut Machine, target: &Value, offset: &Value, source: &Value) -> Flow {
    if plain(m, target).has_alternatives() {
        return values::each(m, target, &mut |m, target| copy_into(m, &target, offset, source));
    }
    let items = elements(m, source);
    m.reserve_items(items.len())?;
    let Some(id) =
        (if is_bytes(m, target) { target.clone() } else { plain(m, target) }).as_object()
    else {
        return Ok(unmodelled(m, "a copy into an unknown slice"));
    };
    let guards = |items: &[Value]| {
        items.iter().map(|item| matches!(item, Value::Maybe(_))).collect::<Vec<_>>()
    };
    let is_parallel = m.heap[id].list().is_some_and(|cells| guards(cells) == guards(&items));
    let (room, doubt) = if is_parallel && matches!(offset, Value::Int(0)) {
        (Value::Int(items.len() as i64), None)
    } else {
        (length(m, target.clone())?, first_maybe(&items))
    };
    let (Value::Int(offset @ 0..), Value::Int(room), None) = (plain(m, offset), room, doubt) else {
        let cause = first_maybe(&items)
            .cloned()
            .unwrap_or_else(|| m.cause(cause::UNMODELLED_FEATURE, "a copy has unknown bounds"));
        forget_from(m, id, 0, &cause);
        m.heap
            .edit(id)
            .list_mut()
            .into_iter()
            .for_each(|cells| *cells = vec![Value::any_entries(&cause)]);
        return Ok(values::unknown(&cause));
    };
    let count = items.len().min((room - offset).max(0) as usize);
    if let Value::Str(old) = plain(m, target) {
        let mut bytes = old.as_bytes().to_vec();
        let added = items.iter().filter_map(|item| byte_of(m, item));
        bytes.iter_mut().skip(offset as usize).zip(added).for_each(|(cell, byte)| *cell = byte);
        let text = text_of(m, Some(bytes));
        sharing::write_bytes(m, id, text);
    } else {
        for (at, item) in items.into_iter().take(count).enumerate() {
            let item = values::copy(m, item);
            set_item(m, id, offset as usize + at, item);
        }
    }
    if is_shuffled(m, source) {
        values::mark(m, &id.into(), SHUFFLED);
    }
    Ok(Value::Int(count as i64))
}

pub fn list_of(m: &Machine, slice: &Value) -> Option<ObjectId> {
    plain(m, slice).as_object().filter(|id| m.heap[*id].list().is_some())
}

/// Puts what the package's own `append` gave on its base's array, where there is room.
pub fn share_appended(m: &mut Machine, base: &Value, result: &Value, replaces_base: bool) {
    if let Some(id) = base.as_object().filter(|_| is_bytes(m, base) && !base.is(result)) {
        return sharing::write_bytes(m, id, plain(m, base));
    }
    let Some((base, result)) = list_of(m, base).zip(list_of(m, result)).filter(|(a, b)| a != b)
    else {
        return;
    };
    sharing::note_append(m, base, result, replaces_base);
}

/// Zeroes a slice's cells from a position on.
pub fn clear_from(m: &mut Machine, id: ObjectId, from: usize) {
    let item_type = m.runtime.program.structure(object_type(m, id)).element().unwrap_or(UNRESOLVED);
    for at in from..m.heap[id].list().map_or(0, Vec::len) {
        let zero = values::zero(m, item_type);
        set_item(m, id, at, zero);
    }
}

/// Makes a slice's cells unknown from a position on.
pub fn forget_from(m: &mut Machine, id: ObjectId, from: usize, cause: &Rc<Cause>) {
    let unknown = values::unknown(cause);
    let Some(cells) = m.heap.edit(id).list_mut() else { return };
    for cell in cells.iter_mut().skip(from) {
        *cell = if let Value::Maybe(old) = cell {
            unknown.clone().maybe(&old.guard)
        } else {
            unknown.clone()
        };
    }
    let end = cells.len();
    m.spend(end / 8).ok();
    sharing::publish(m, id, from..end, false);
}
