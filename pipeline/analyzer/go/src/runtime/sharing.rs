//! Which slices lie over the same array.
//!
//! Each slice is a list of its own, so that branches can be merged item by item. A write to one is
//! passed on to the others. A list without a window has its array to itself.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::collections::first_maybe;
use super::values;
use crate::Machine;
use crate::engine::{Cause, ObjectId, Str, Value, cause};

#[derive(Clone, Default)]
pub struct Sharing {
    windows: FxHashMap<ObjectId, Window>,
    families: Vec<Family>,
    /// The family of each slice of bytes that has one. Where in the array it lies is not kept.
    bytes: FxHashMap<ObjectId, usize>,
    /// The two slices that each merged one may be, and the merged ones that each slice went into.
    sources: FxHashMap<ObjectId, [ObjectId; 2]>,
    merges: FxHashMap<ObjectId, Vec<ObjectId>>,
    /// Structs that stand for an item of one array, and for its copy in another.
    doubled: FxHashSet<ObjectId>,
    /// For each struct, the copies that it may be one with, if `append` did not move their array.
    namesakes: FxHashMap<ObjectId, Vec<ObjectId>>,
    /// The slices that are known to have no spare capacity.
    full: FxHashSet<ObjectId>,
}

/// Slices that may share cells. Those of one `array` certainly do.
#[derive(Clone, Default)]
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

/// Notes a slice that fills its array, as that of a literal does.
pub fn note_full(m: &mut Machine, slice: &Value) {
    m.runtime.sharing.full.extend(slice.as_object());
}

/// Gives a window to a slice that anything may hold a copy of.
fn ensure_window(m: &mut Machine, id: ObjectId) {
    if !is_shared(m, id) && !cells(m, id).is_empty() {
        let is_full = m.runtime.sharing.full.contains(&id) || values::is_array(m, id);
        note_made(m, id, is_full.then_some(0));
        note_copy(m, &id.into());
    }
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
    ensure_window(m, whole);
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

pub fn overlap_cause(m: &Machine) -> Rc<Cause> {
    m.cause(cause::UNMODELLED_FEATURE, "whether two slices share their items is not modelled")
}

fn overlap(m: &Machine) -> Value {
    values::unknown(&overlap_cause(m))
}

pub fn note_merged(m: &mut Machine, merged: ObjectId, sources: [ObjectId; 2]) {
    if values::is_bytes(m, &merged.into()) {
        sources.into_iter().for_each(|source| note_bytes_cut(m, source, merged));
    } else if !cells(m, merged).is_empty() && !values::is_array(m, merged) {
        m.runtime.sharing.sources.insert(merged, sources);
        for source in sources {
            m.runtime.sharing.merges.entry(source).or_default().push(merged);
        }
    }
}

/// The slices that this one may be, and those that may be one of them.
fn twins(m: &mut Machine, id: ObjectId) -> Vec<ObjectId> {
    let Sharing { sources, merges, .. } = &m.runtime.sharing;
    let mut found = vec![id];
    let mut seen = FxHashSet::from_iter([id]);
    for is_upward in [false, true] {
        let mut at = 0;
        while let Some(next) = found.get(at) {
            let linked = if is_upward {
                merges.get(next).map(Vec::as_slice)
            } else {
                sources.get(next).map(|both| &both[..])
            };
            found.extend(linked.into_iter().flatten().filter(|it| seen.insert(**it)));
            at += 1;
        }
    }
    m.count_search(found.len());
    found.split_off(1)
}

pub fn is_in_two_arrays(m: &Machine, id: ObjectId) -> bool {
    m.runtime.sharing.doubled.contains(&id)
}

fn note_doubled(m: &mut Machine, items: Vec<Value>) {
    for id in items.iter().flat_map(Value::objects) {
        if values::is_struct(m, &id.into()) && m.runtime.sharing.doubled.insert(id) {
            note_doubled(m, m.heap[id].values().cloned().collect());
        }
    }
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

/// Notes that `append` made `result` of `base`. With `replaces_base`, it is stored where `base`
/// was.
pub fn note_append(m: &mut Machine, base: ObjectId, result: ObjectId, replaces_base: bool) {
    let added = cells(m, base).len()..cells(m, result).len();
    ensure_window(m, base);
    let window = m.runtime.sharing.windows.get(&base).cloned();
    let outlives = !replaces_base || window.as_ref().is_some_and(|it| it.is_copied.get());
    let may_fit = |window: &Window| {
        window.may_have_more
            || window.start + added.end <= window.room
            || first_maybe(cells(m, result)).is_some()
    };
    let Some(mut window) = window.filter(may_fit) else {
        if outlives {
            part_structs(m, base, result, false);
        }
        return note_made(m, result, None);
    };
    if replaces_base && !window.is_copied.replace(false) && m.undo_count().is_none() {
        let members = &mut m.runtime.sharing.families[window.family].members;
        members.pop_if(|last| *last == base);
    }
    if window.start + added.end > window.room {
        if outlives {
            part_structs(m, base, result, true);
        }
        window.array = result;
        window.room = window.start + added.end;
    }
    pass_on(m, result, &window, added, true);
    enrol(m, result, window);
}

/// Gives a slice that has moved to a new array, or may have, its own copies of its base's structs.
fn part_structs(m: &mut Machine, base: ObjectId, result: ObjectId, may_stay: bool) {
    let items = cells(m, base).to_vec();
    // Branches are merged by the items that they have in common.
    if !m.is_certain() {
        return note_doubled(m, items);
    }
    m.spend(items.len()).ok();
    for (at, item) in items.into_iter().enumerate() {
        let copy = values::copy(m, item.clone());
        if may_stay {
            note_namesakes(m, item.inner(), copy.inner());
        }
        m.heap.edit(result).list_mut().into_iter().for_each(|cells| cells[at] = copy.clone());
    }
}

fn note_namesakes(m: &mut Machine, original: &Value, copy: &Value) {
    let (&Value::Object(original), &Value::Object(copy)) = (original, copy) else { return };
    if original == copy {
        return;
    }
    let namesakes = &mut m.runtime.sharing.namesakes;
    namesakes.entry(original).or_default().push(copy);
    namesakes.entry(copy).or_default().push(original);
    let parts = m.heap[original].values().cloned().zip(m.heap[copy].values().cloned());
    for (original, copy) in parts.collect::<Vec<_>>() {
        note_namesakes(m, &original, &copy);
    }
}

/// A struct's field is about to be written, and so perhaps is that of its namesakes.
pub fn pass_on_field(m: &mut Machine, id: ObjectId, name: &Str, value: &Value) {
    let namesakes = &m.runtime.sharing.namesakes;
    if !namesakes.contains_key(&id) {
        return;
    }
    let mut found = vec![id];
    let mut seen = FxHashSet::from_iter([id]);
    let mut at = 0;
    while let Some(next) = found.get(at) {
        found.extend(namesakes[next].iter().filter(|it| seen.insert(**it)));
        at += 1;
    }
    m.count_search(found.len() * 8);
    let cause = overlap_cause(m);
    for other in found.split_off(1) {
        let old = m.heap[other].properties.named(name).cloned().unwrap_or_default();
        let either = m.merge_values(&old, value, &cause);
        m.heap.edit(other).properties.set(name, either);
    }
}

/// Passes on what a slice's cells now hold. Unless `is_sure`, the others only learn that they may
/// have changed.
pub fn publish(m: &mut Machine, id: ObjectId, written: Range<usize>, is_sure: bool) {
    if let Some(window) = m.runtime.sharing.windows.get(&id).cloned() {
        pass_on(m, id, &window, written, is_sure);
    }
    for twin in twins(m, id) {
        let cause = overlap_cause(m);
        let count = cells(m, twin).len();
        for cell in m.heap.edit(twin).list_mut().into_iter().flatten() {
            let unknown = values::unknown(&cause);
            *cell = if let Value::Maybe(old) = cell { unknown.maybe(&old.guard) } else { unknown };
        }
        if let Some(window) = m.runtime.sharing.windows.get(&twin).cloned() {
            pass_on(m, twin, &window, 0..count, false);
        }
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
