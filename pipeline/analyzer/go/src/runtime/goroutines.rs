//! Goroutines and channels. A goroutine runs when it is started, as one of the engine's tasks.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::collections::is_shuffled;
use super::values::{self, marked, object_type, plain};
use super::{CLOSED, SILENT, Special, call, packages};
use crate::Machine;
use crate::engine::{Arguments, Flow, Kind, ObjectId, Pause, Signal, Task, Value, cause, host};
use crate::project::Member;
use crate::project::types::NO_ARGUMENTS;

/// A loop that waits is rarely one that counts, so few of its turns are followed one by one.
const CONTACTS_OF_WAIT: u64 = 101;

#[derive(Clone, Default)]
pub struct Goroutines {
    /// The number of the one that runs; that of `main` is 0.
    current: u32,
    started: u32,
    /// For each channel, wait group and the like: who has signalled through it, and in which task.
    signals: FxHashMap<ObjectId, Vec<(u32, Option<Task>)>>,
    /// What an HTTP request would run.
    pub offers: Vec<Value>,
    is_answering: bool,
}

/// How a wait for a channel can end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Readiness {
    Ready,
    /// Code that has not run yet, or has no model, may send.
    Unknown,
    Never,
}

pub fn spawn(m: &mut Machine, callee: &Value, arguments: Arguments) -> Flow {
    let goroutines = &mut m.runtime.goroutines;
    goroutines.started += 1;
    let outer = std::mem::replace(&mut goroutines.current, goroutines.started);
    let function =
        m.allocate(None, Kind::Special(Special::Pending(callee.clone(), Rc::new(arguments))));
    let result = m.spawn_function(function, &mut |m| {
        let first = m.current_task();
        let mut run = |m: &mut Machine| call::with(m, &function.into(), []);
        match m.catching(&mut run, &mut |_, _| Err(Signal::Exit(false))) {
            // After a wait, the end of the program may well come after the lists.
            Err(Signal::Exit(_)) if m.current_task() != first => Err(Signal::Stuck),
            result => result,
        }
    });
    m.runtime.goroutines.current = outer;
    result.map(|_| Value::Undefined)
}

pub fn is_main(m: &Machine) -> bool {
    m.runtime.goroutines.current == 0
}

/// Lets time pass. What a goroutine does next may be too late for the lists.
pub fn sleep(m: &mut Machine) -> Flow {
    m.runtime.outside_contacts += CONTACTS_OF_WAIT;
    if is_main(m) {
        return Ok(Value::Undefined);
    }
    m.sleep("depends on when a goroutine goes on")
}

/// What has been done so far comes before whatever follows an [`acquire`] of the object.
pub fn release(m: &mut Machine, id: ObjectId) {
    let signal = (m.runtime.goroutines.current, m.current_task());
    m.runtime.goroutines.signals.entry(id).or_default().push(signal);
    if !is_main(m) {
        m.pause(Pause::Long);
    }
}

/// Waits for the object's first signals.
pub fn acquire(m: &mut Machine, id: ObjectId, count: usize) {
    let signals = m.runtime.goroutines.signals.get(&id).cloned().unwrap_or_default();
    m.count_search(signals.len());
    signals.into_iter().take(count).filter_map(|(_, task)| task).for_each(|task| m.wait_for(task));
}

/// Whether the order of a channel's items hangs on which goroutine was first.
fn has_rival_senders(m: &Machine, id: ObjectId) -> bool {
    let signals = m.runtime.goroutines.signals.get(&id).map_or(&[][..], Vec::as_slice);
    signals.iter().any(|(sender, _)| *sender != signals[0].0) || is_shuffled(m, &id.into())
}

/// Serves HTTP until the program ends. Without another transport, a request comes to the handlers.
pub fn listen(m: &mut Machine) -> Flow {
    answer_requests(m)?;
    Err(Signal::Stuck)
}

pub fn answer_requests(m: &mut Machine) -> Flow {
    if m.has_started() || std::mem::replace(&mut m.runtime.goroutines.is_answering, true) {
        return Ok(Value::Undefined);
    }
    let result = run_handlers(m);
    m.runtime.goroutines.is_answering = false;
    result
}

fn run_handlers(m: &mut Machine) -> Flow {
    let request = m.unknown(cause::RUN_TIME_INPUT, "depends on the HTTP request");
    let arguments = Arguments::new(Value::Undefined, [request]);
    let uses_sdk = m.runtime.program.libraries.borrow().values().any(|it| it.role == "sdk");
    if !uses_sdk && m.expects_conversation() {
        return ask_handlers(m);
    }
    let mut offered = 0;
    while !m.has_started() {
        if let Some(offer) = m.runtime.goroutines.offers.get(offered).cloned() {
            offered += 1;
            spawn(m, &offer, arguments.clone())?;
        } else if uses_sdk && !m.seen.deferred.is_empty() {
            let handler = m.seen.deferred.remove(0);
            spawn(m, &handler, arguments.clone())?;
        } else {
            break;
        }
    }
    if offered > 0 { host::listen(m, Arguments::default()) } else { Ok(Value::Undefined) }
}

/// Posts a client's requests to the handlers of a server that is written by hand.
fn ask_handlers(m: &mut Machine) -> Flow {
    let program = m.runtime.program.clone();
    let web = program.load((None, "support/web".to_owned())).expect("the model is built in");
    packages::start(m, &web)?;
    let Some(Member::Function(ask)) = web.members.get("Ask") else { return Ok(Value::Undefined) };
    for handler in std::mem::take(&mut m.seen.deferred) {
        if !m.has_started() {
            let arguments = Arguments::new(Value::Undefined, [handler]);
            call::enter(m, ask.function(&program), NO_ARGUMENTS, arguments)?;
        }
    }
    Ok(Value::Undefined)
}

/// Waits for ever.
pub fn block(m: &mut Machine) -> Flow {
    if is_main(m) { listen(m) } else { Err(Signal::Stuck) }
}

/// Waits for something that is not known to come, and gives an unknown if it does.
pub fn wait(m: &mut Machine) -> Flow {
    sleep(m)?;
    let answer = m.unknown(cause::RUN_TIME_INPUT, "comes from a channel");
    let has_server = m.has_started() || !m.runtime.goroutines.offers.is_empty();
    match answer.doubt() {
        Some(cause) if has_server && is_main(m) => {
            m.perhaps(cause, &mut block).map(|_| answer.clone())
        }
        _ => Ok(answer),
    }
}

pub fn send(m: &mut Machine, channel: Value, value: Value) -> Flow {
    m.split(&plain(m, &channel), &mut |m, channel| {
        match values::assumed(channel) {
            Value::Object(id) => {
                m.heap.edit(id).list_mut().into_iter().for_each(|items| items.push(value.clone()));
                release(m, id);
            }
            Value::Unknown(channel) => m.escape(&value, &channel)?,
            _ => return block(m),
        }
        Ok(Value::Undefined)
    })
}

pub fn close(m: &mut Machine, channel: &Value) -> Flow {
    m.split(&plain(m, channel), &mut |m, channel| {
        let channel = values::assumed(channel);
        values::mark(m, &channel, CLOSED);
        channel.as_object().into_iter().for_each(|id| release(m, id));
        Ok(Value::Undefined)
    })
}

pub fn readiness(m: &Machine, channel: &Value) -> Readiness {
    let channel = plain(m, channel);
    let Some(id) = channel.as_object() else {
        return if channel.is_nullish() { Readiness::Never } else { Readiness::Unknown };
    };
    match (m.heap[id].list().and_then(|items| items.first()), marked(m, &channel, CLOSED)) {
        (Some(Value::Maybe(_)), _) | (None, Value::Unknown(_)) => Readiness::Unknown,
        (Some(_), _) | (None, Value::Bool(true)) => Readiness::Ready,
        _ if marked(m, &channel, SILENT).is(&true.into()) => Readiness::Never,
        // Every goroutine has run, so beside a server nothing is left that could wake `main`.
        _ if is_main(m) && m.has_started() => Readiness::Never,
        _ => Readiness::Unknown,
    }
}

/// Whether a poll of the channel may come too early or too late for what it holds.
pub fn is_raced(m: &Machine, channel: &Value) -> bool {
    let channel = plain(m, channel);
    let goroutines = &m.runtime.goroutines;
    let signals = channel.as_object().and_then(|id| goroutines.signals.get(&id));
    let is_foreign = |(sender, _): &(u32, _)| *sender != goroutines.current;
    channel.doubt().is_some()
        || signals.into_iter().flatten().any(is_foreign)
        || (!is_main(m) && readiness(m, &channel) != Readiness::Never)
}

/// The pair of `value, ok := <-channel`.
pub fn receive(m: &mut Machine, channel: Value) -> Flow {
    let pair = match (readiness(m, &channel), plain(m, &channel)) {
        (Readiness::Ready, Value::Object(id)) => take(m, id),
        (Readiness::Never, _) => return block(m),
        (_, channel) => {
            let answer = wait(m)?;
            let mut candidates = vec![answer.clone()];
            for id in channel.objects() {
                let items = m.heap.edit(id).list_mut().into_iter().flatten();
                let cause = answer.doubt();
                for (item, cause) in items.zip(cause.into_iter().cycle()) {
                    candidates.push(item.inner().clone());
                    *item = item.clone().maybe(cause);
                }
            }
            let value = answer.doubt().map(|cause| m.any_of(candidates, cause));
            vec![value.unwrap_or_default(), answer.another()]
        }
    };
    Ok(values::tuple(m, pair))
}

fn take(m: &mut Machine, id: ObjectId) -> Vec<Value> {
    let mut items = m.heap[id].list().cloned().unwrap_or_default();
    if items.is_empty() {
        acquire(m, id, usize::MAX);
        let item_type = m.runtime.program.structure(object_type(m, id)).element();
        return vec![item_type.map_or(Value::Null, |ty| values::zero(m, ty)), false.into()];
    }
    if has_rival_senders(m, id) && items.iter().any(|item| !item.is(&items[0])) {
        let cause = m.cause(cause::ORDER, "depends on which goroutine sends first");
        let any = m.any_of(items.clone(), &cause);
        items
            .iter_mut()
            .filter(|item| item.inner().is(item))
            .for_each(|item| *item = any.another());
    }
    let first = items.remove(0);
    let signals = m.runtime.goroutines.signals.get(&id).map_or(0, Vec::len);
    let is_closed = !marked(m, &id.into(), CLOSED).is(&false.into());
    if items.is_empty() || !has_rival_senders(m, id) {
        acquire(m, id, signals.saturating_sub(items.len() + usize::from(is_closed)));
    }
    m.heap.edit(id).kind = Kind::List(items);
    vec![first, true.into()]
}

/// All that a loop over the channel receives, and whether in an order that is not known.
pub fn drain(m: &mut Machine, id: ObjectId) -> (Vec<Value>, bool) {
    let items = m.heap.edit(id).list_mut().map(std::mem::take).unwrap_or_default();
    acquire(m, id, usize::MAX);
    let is_shuffled = items.len() > 1 && has_rival_senders(m, id);
    (items, is_shuffled)
}
