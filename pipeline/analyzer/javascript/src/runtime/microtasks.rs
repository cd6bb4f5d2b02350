//! Reactions that wait for their turn while the program's modules are loaded.
//!
//! A bundler writes `Promise.resolve().then(init)` for each dynamic import, and the code after it
//! may call the same `init`. Run at once, such a reaction would clash with that code.

use super::object::{new_array, set_slot, slot};
use super::{JavaScript, call, synchronize};
use crate::Machine;
use crate::engine::{Arguments, Flow, Side, Signal, Value};

/// Whether a reaction to a settled promise is kept for later. It is run at the latest when the
/// task that it was deferred in pauses or ends.
pub fn are_deferred(m: &Machine) -> bool {
    m.runtime.is_loading && m.runtime.mode.is_package() && !m.is_calling_back()
}

pub fn defer(m: &mut Machine, reaction: Value) -> Flow {
    let key = m.runtime.keys.reactions.clone();
    match slot(m, m.runtime.loaded, &key) {
        Some(Value::Object(line)) => {
            m.heap.edit(line).list_mut().into_iter().for_each(|it| it.push(reaction.clone()))
        }
        earlier => {
            let mut waiting = earlier.map_or(Ok(Vec::new()), |it| m.items(&it.present()))?;
            waiting.push(reaction);
            let line = new_array(m, waiting);
            synchronize(m, line);
            set_slot(m, m.runtime.loaded, &key, line.into());
        }
    }
    m.runtime.has_deferred = true;
    Ok(Value::Undefined)
}

/// They come before whatever pauses now.
pub fn run_deferred(m: &mut Machine) -> Flow<()> {
    let key = m.runtime.keys.reactions.clone();
    if !m.runtime.has_deferred || m.is_calling_back() || slot(m, m.runtime.loaded, &key).is_none() {
        return Ok(());
    }
    let line = m.heap.edit(m.runtime.loaded).properties.remove(&key).unwrap_or_default();
    let is_loading = std::mem::replace(&mut m.runtime.is_loading, false);
    let result = m.for_each(&line.present(), &mut |m, it| call::call(m, &it, Arguments::default()));
    m.runtime.is_loading = is_loading;
    result
}

/// Runs a call that may pause. If it has, what it has deferred since is its own to run.
pub fn with_own_line(m: &mut Machine, body: Side<JavaScript>) -> Flow {
    let outer = m.current_task();
    let result = body(m);
    if m.current_task() != outer && matches!(result, Ok(_) | Err(Signal::Throw(_))) {
        run_deferred(m)?;
    }
    result
}
