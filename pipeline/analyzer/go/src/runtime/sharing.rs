//! Which slices lie over the same array.
//!
//! Each slice is a list of its own, so that branches can be merged item by item. A write to one is
//! passed on to the others. A list without a window fills its array, and has it to itself.

use std::cell::Cell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::collections::first_maybe;
use super::values;
use crate::Machine;
use crate::engine::{ObjectId, Value};

#[derive(Default)]
pub struct Sharing {
    windows: FxHashMap<ObjectId, Window>,
    families: Vec<Family>,
    /// The family of each slice of bytes that has one. Where in the array it lies is not kept.
    bytes: FxHashMap<ObjectId, usize>,
}

/// Slices that may share cells. Those of one `array` certainly do.
#[derive(Default)]
struct Family {
    members: Vec<ObjectId>,
    /// No member has a cell from here on.
    reach: usize,
}

#[derive(Clone)]
struct Window {
    family: usize,
    array: ObjectId,
    start: usize,
    /// Where the capacity that is certain ends.
    room: usize,
    /// How much `append` allocates is up to the toolchain.
    may_have_more: bool,
    /// Whether more than one variable may hold the slice.
    is_copied: Cell<bool>,
}

fn cells(m: &Machine, id: ObjectId) -> &[Value] {
    m.heap[id].list().map_or(&[], Vec::as_slice)
}

fn enrol(m: &mut Machine, id: ObjectId, window: Window) {
    let end = window.start + cells(m, id).len();
    let family = &mut m.runtime.sharing.families[window.family];
    family.members.push(id);
    family.reach = family.reach.max(end);
    m.runtime.sharing.windows.insert(id, window);
}

/// Notes a slice over a new array, with its capacity if that is known.
pub fn note_made(m: &mut Machine, id: ObjectId, capacity: Option<usize>) {
    let family = m.runtime.sharing.families.len();
    let room = capacity.unwrap_or(0).max(cells(m, id).len());
    m.runtime.sharing.families.push(Family::default());
    let may_have_more = capacity.is_none();
    enrol(
        m,
        id,
        Window { family, array: id, start: 0, room, may_have_more, is_copied: Cell::new(false) },
    );
}

/// Notes that `part` is `whole[from::limit]`.
pub fn note_cut(
    m: &mut Machine,
    whole: ObjectId,
    part: ObjectId,
    from: usize,
    limit: Option<usize>,
) {
    if !is_shared(m, whole) && !cells(m, whole).is_empty() {
        note_made(m, whole, Some(0));
        note_copy(m, &whole.into());
    }
    let Some(mut window) = m.runtime.sharing.windows.get(&whole).cloned() else { return };
    if let Some(limit) = limit {
        window.room = window.start.saturating_add(limit);
        window.may_have_more = false;
    }
    enrol(m, part, Window { start: window.start + from, is_copied: Cell::new(false), ..window });
}

pub fn note_bytes_cut(m: &mut Machine, whole: ObjectId, part: ObjectId) {
    let Sharing { bytes, families, .. } = &mut m.runtime.sharing;
    let family = *bytes.entry(whole).or_insert_with(|| {
        families.push(Family { members: vec![whole], reach: 0 });
        families.len() - 1
    });
    families[family].members.push(part);
    bytes.insert(part, family);
}

/// Changes a slice of bytes in place, which makes those that it may overlap unknown.
pub fn write_bytes(m: &mut Machine, id: ObjectId, text: Value) {
    if let Some(family) = m.runtime.sharing.bytes.get(&id) {
        let members = m.runtime.sharing.families[*family].members.clone();
        let doubt = overlap(m);
        m.spend(members.len()).ok();
        members.into_iter().for_each(|other| values::refill(m, other, doubt.clone()));
    }
    values::refill(m, id, text);
}

fn overlap(m: &Machine) -> Value {
    values::unmodelled(m, "whether two slices share their items")
}

pub fn note_copy(m: &Machine, value: &Value) {
    if let Some(id) = value.as_object().filter(|id| !cells(m, *id).is_empty())
        && let Some(window) = m.runtime.sharing.windows.get(&id)
    {
        window.is_copied.set(true);
    }
}

pub fn is_shared(m: &Machine, id: ObjectId) -> bool {
    m.runtime.sharing.windows.contains_key(&id)
}

/// Whether no branch on an unknown is open. What one side left behind in a slice that it has done
/// with would be merged into the other side's, which is still in use.
pub fn is_outside_branches(m: &Machine) -> bool {
    m.undo_count().is_none()
}

/// Notes that `append` made `result` of `base`. With `replaces_base`, it is stored where `base`
/// was.
pub fn note_append(m: &mut Machine, base: ObjectId, result: ObjectId, replaces_base: bool) {
    let added = cells(m, base).len()..cells(m, result).len();
    let window = m.runtime.sharing.windows.get(&base).cloned();
    let may_fit = |window: &Window| {
        window.may_have_more
            || window.start + added.end <= window.room
            || first_maybe(cells(m, result)).is_some()
    };
    let Some(mut window) = window.filter(may_fit) else {
        if !replaces_base && is_outside_branches(m) {
            own_structs(m, result, added.start);
        }
        return note_made(m, result, None);
    };
    if replaces_base && !window.is_copied.replace(false) {
        let members = &mut m.runtime.sharing.families[window.family].members;
        members.pop_if(|last| *last == base);
    }
    if window.start + added.end > window.room {
        window.array = result;
        window.room = window.start + added.end;
    }
    if is_outside_branches(m) {
        pass_on(m, result, &window, added, true);
    }
    enrol(m, result, window);
}

/// Gives a slice that has moved to a new array its own copies of its first items.
fn own_structs(m: &mut Machine, id: ObjectId, count: usize) {
    for at in 0..count {
        let item = values::copy(m, cells(m, id)[at].clone());
        m.heap.edit(id).list_mut().into_iter().for_each(|cells| cells[at] = item.clone());
    }
}

/// Passes on what a slice's cells now hold. Unless `is_sure`, the others only learn that they may
/// have changed.
pub fn publish(m: &mut Machine, id: ObjectId, written: Range<usize>, is_sure: bool) {
    if let Some(window) = m.runtime.sharing.windows.get(&id).cloned() {
        pass_on(m, id, &window, written, is_sure);
    }
}

fn pass_on(m: &mut Machine, id: ObjectId, own: &Window, written: Range<usize>, is_sure: bool) {
    let family = &m.runtime.sharing.families[own.family];
    if own.start + written.start >= family.reach || family.members == [id] {
        return;
    }
    let is_aligned =
        |cells: &[Value], end: usize| first_maybe(&cells[..end.min(cells.len())]).is_none();
    let is_sure = is_sure && is_aligned(cells(m, id), written.end);
    let members = family.members.clone();
    let doubt = overlap(m);
    for other in members.into_iter().filter(|other| *other != id) {
        let window = &m.runtime.sharing.windows[&other];
        let start = window.start;
        let is_same_array = window.array == own.array;
        let shared = (own.start + written.start).max(start)
            ..(own.start + written.end).min(start + cells(m, other).len());
        if m.spend(1 + shared.len() / 8 + written.end / 64).is_err() {
            return;
        }
        let is_sure = is_sure
            && is_same_array
            && is_aligned(cells(m, other), shared.end.saturating_sub(start));
        for at in shared {
            let new = cells(m, id).get(at - own.start);
            let old = &cells(m, other)[at - start];
            let value = match (new, old) {
                (Some(new), _) if new.is(old) => continue,
                (Some(new), _) if is_sure => new.clone(),
                (_, Value::Maybe(maybe)) => doubt.clone().maybe(&maybe.guard),
                _ => doubt.clone(),
            };
            m.heap
                .edit(other)
                .list_mut()
                .into_iter()
                .for_each(|cells| cells[at - start] = value.clone());
        }
    }
}
