//! The iteration protocol.

use super::cursor::{self, Cursor, Form};
use super::generator::{self, Step};
use super::object::{array, set_slot, slot};
use super::{JavaScript, Mode, SPECIAL_KEY, call, convert, errors, object, promise};
use crate::Machine;
use crate::engine::walk::{self, Visit};
use crate::engine::{
    Arguments, Flow, Hint, Kind, ObjectId, Signal, Str, Type, Unknown, Value, cause, limits,
};

/// An iterator that has been started.
pub struct Source {
    iterator: Value,
    next: Value,
    /// Whether its steps are promises, and else whether its items are awaited.
    is_async: bool,
    awaits_items: bool,
}

/// What a loop walks.
enum Walk {
    List(ObjectId),
    /// Items that nothing can change.
    Fixed(Vec<Value>),
    Steps(Source),
}

fn is_plain_list(m: &Machine, id: ObjectId) -> bool {
    let is_as_built = || {
        let method = object::lookup(m, id, &m.runtime.keys.iterator);
        method.is_some_and(|it| it.value.is(&m.runtime.array_iterator))
    };
    m.heap[id].list().is_some() && (!m.runtime.mode.is_package() || is_as_built())
}

fn begin(m: &mut Machine, iterable: &Value, awaits: bool) -> Flow<Walk> {
    match iterable {
        Value::Object(id) if is_plain_list(m, *id) => return Ok(Walk::List(*id)),
        Value::Str(text) => {
            m.reserve_items(text.len())?;
            return Ok(Walk::Fixed(text.chars().map(|c| c.to_string().into()).collect()));
        }
        Value::Unknown(unknown) => {
            if awaits {
                promise::wait_for_event(m, &unknown.cause);
            } else if unknown.ty != Type::Text {
                m.may_fail(&unknown.cause);
            }
            return m.items(iterable).map(Walk::Fixed);
        }
        _ => {}
    }
    let keys = m.runtime.keys.clone();
    let mut method = Value::Undefined;
    if awaits && !iterable.is_nullish() {
        method = object::get(m, iterable, &keys.async_iterator)?;
    }
    let is_async = !method.is_nullish();
    if !is_async && !iterable.is_nullish() {
        method = object::get(m, iterable, &keys.iterator)?;
    }
    if method.is_nullish() {
        let id = iterable.as_object();
        let rest = id.and_then(|id| object::chain(m, id).find_map(|link| m.heap[link].unlisted()));
        let rest = match rest {
            Some(rest) => rest.as_unknown().map_or(rest.clone(), |it| it.derive(Type::Any)),
            None => {
                errors::type_error(m, "iterates over something that is not iterable".to_owned())?
            }
        };
        return begin(m, &rest, awaits);
    }
    match call::call(m, &method, Arguments::new(iterable.clone(), []))? {
        iterator @ Value::Object(_) => {
            let next = object::get(m, &iterator, &keys.next)?;
            Ok(Walk::Steps(Source { iterator, next, is_async, awaits_items: awaits && !is_async }))
        }
        unknown @ Value::Unknown(_) => begin(m, &unknown, awaits),
        _ => Err(errors::throw(m, "TypeError", "an iterator is no object".to_owned())),
    }
}

impl Source {
    fn is_built_in(&self, m: &Machine) -> bool {
        self.next.as_object().is_some_and(|id| matches!(m.heap[id].kind, Kind::Native(_)))
    }

    fn step(&self, m: &mut Machine, reads_value: bool) -> Flow<Step> {
        m.spend(2)?;
        match cursor::as_cursor(m, &self.iterator) {
            Some((id, cursor)) if self.is_built_in(m) => return cursor::step(m, id, cursor),
            None if !self.is_async
                && self.is_built_in(m)
                && generator::is_generator(m, &self.iterator) =>
            {
                return generator::step(m, &self.iterator);
            }
            _ => {}
        }
        let keys = m.runtime.keys.clone();
        let mut step = call::call(m, &self.next, Arguments::new(self.iterator.clone(), []))?;
        if self.is_async {
            step = promise::await_value(m, step)?;
        }
        if step.as_object().is_none() && step.doubt().is_none() {
            return Err(errors::throw(
                m,
                "TypeError",
                "an iterator's step is no object".to_owned(),
            ));
        }
        let done = object::get(m, &step, &keys.done)?;
        Ok(match m.decide(&done)? {
            Ok(true) => Step::Done(step),
            Ok(false) if !reads_value => Step::Item(Value::Undefined),
            Ok(false) => Step::Item(object::get(m, &step, &keys.value)?),
            Err(unknown) => {
                let value = object::get(m, &step, &keys.value)?;
                let anything = unknown.derive(Type::Any);
                Step::Item(m.any_of([value, anything], &unknown.cause).maybe(&unknown.cause))
            }
        })
    }

    /// Whether stepping on after an entry in doubt would lead anywhere.
    fn ends_with(&self, m: &Machine, entry: &Value) -> bool {
        let position = |id| slot(m, id, &m.runtime.keys.position);
        let holder = self.iterator.as_object().map(|id| {
            let run = slot(m, id, &m.runtime.keys.run).and_then(|run| run.as_object());
            run.filter(|_| generator::is_generator(m, &self.iterator)).unwrap_or(id)
        });
        let knows_position = holder.and_then(position).is_some_and(|it| it.doubt().is_none());
        matches!(entry, Value::Maybe(_)) && (self.is_async || !knows_position)
    }

    /// Tells the iterator that it is left early. An error on the way out outranks one from this.
    fn close(&self, m: &mut Machine, result: Flow) -> Flow {
        if !matches!(result, Ok(_) | Err(Signal::Throw(_) | Signal::Jump(..))) {
            return result;
        }
        let mut tell = |m: &mut Machine| {
            let method = object::get(m, &self.iterator, &m.runtime.keys.close.clone())?;
            if method.is_nullish() {
                return Ok(method);
            }
            let answer = call::call(m, &method, Arguments::new(self.iterator.clone(), []))?;
            let answer = if self.is_async { promise::await_value(m, answer)? } else { answer };
            if answer.as_object().is_none() && answer.doubt().is_none() {
                return Err(errors::throw(
                    m,
                    "TypeError",
                    "an iterator's step is no object".to_owned(),
                ));
            }
            Ok(answer)
        };
        match result {
            Err(Signal::Throw(_)) => m.catching(&mut tell, &mut |_, error| Ok(error))?,
            _ => tell(m)?,
        };
        result
    }

    /// Visits each entry, and gives the value that the iterator ends with.
    fn walk(&self, m: &mut Machine, wants_end: bool, visit: Visit<JavaScript>) -> Flow {
        for _ in 0..limits::LOOP_TURNS {
            let entry = match self.step(m, true)? {
                Step::Item(entry) => entry,
                Step::Done(end) if self.is_built_in(m) && !self.is_async || !wants_end => {
                    return Ok(end);
                }
                Step::Done(step) => return object::get(m, &step, &m.runtime.keys.value.clone()),
            };
            let is_last = self.ends_with(m, &entry);
            let end = entry.doubt().map(|cause| Unknown::new(cause.clone(), Type::Any).into());
            if let Err(signal) = visit(m, entry) {
                return self.close(m, Err(signal));
            }
            if is_last {
                return Ok(end.unwrap_or_default());
            }
        }
        Ok(m.skip(cause::LIMIT, "an iterator does not end".to_owned()))
    }
}

/// `for…of` and `for await`. It sees what its body does to the collection.
pub fn each(m: &mut Machine, iterable: &Value, awaits: bool, visit: Visit<JavaScript>) -> Flow {
    visit_all(m, iterable, awaits, false, visit)
}

/// `yield*`, which gives the value that the iterator ends with.
pub fn delegate(m: &mut Machine, iterable: &Value, awaits: bool) -> Flow {
    visit_all(m, iterable, awaits, true, &mut generator::yield_one)
}

fn visit_all(
    m: &mut Machine,
    iterable: &Value,
    awaits: bool,
    wants_end: bool,
    visit: Visit<JavaScript>,
) -> Flow {
    if let Some((_, Cursor { source, form: Form::Elements(length) })) =
        cursor::as_cursor(m, iterable)
    {
        for position in 0..length {
            let element = cursor::element(m, source, position)?;
            walk::entry(m, element, visit)?;
        }
        return Ok(Value::Undefined);
    }
    let walk = begin(m, iterable, awaits)?;
    let awaits_items = awaits && !matches!(&walk, Walk::Steps(source) if !source.awaits_items);
    let mut visit = |m: &mut Machine, item: Value| {
        let item = if awaits_items { promise::await_value(m, item)? } else { item };
        visit(m, item)
    };
    match walk {
        Walk::List(id) => walk::list(m, id, &mut visit)?,
        Walk::Fixed(items) => {
            items.into_iter().try_for_each(|it| walk::entry(m, it, &mut visit))?
        }
        Walk::Steps(source) => {
            return source.walk(m, wants_end, &mut |m, entry| m.visit_entry(entry, &mut visit));
        }
    }
    Ok(iterable.as_unknown().map_or(Value::Undefined, |it| it.derive(Type::Any)))
}

pub fn items(m: &mut Machine, iterable: &Value) -> Flow<Vec<Value>> {
    match begin(m, iterable, false)? {
        Walk::List(id) => Ok(m.heap[id].list().cloned().unwrap_or_default()),
        Walk::Fixed(items) => Ok(items),
        Walk::Steps(source) => rest_of(m, &source),
    }
}

fn rest_of(m: &mut Machine, source: &Source) -> Flow<Vec<Value>> {
    let mut items = Vec::new();
    source.walk(m, false, &mut |_, entry| {
        items.push(entry);
        Ok(Value::Undefined)
    })?;
    Ok(items)
}

pub fn result(m: &mut Machine, value: Value, done: Value) -> Value {
    object::record(m, [("value", value), ("done", done)])
}

/// What `next()` gives. After an entry in doubt, the position that `holder` keeps is not known.
pub fn result_of_step(m: &mut Machine, step: Step, holder: ObjectId, position: &Str) -> Value {
    match step {
        Step::Done(value) => result(m, value, true.into()),
        Step::Item(Value::Maybe(maybe)) => {
            let unknown = |ty| Value::from(Unknown::new(maybe.guard.clone(), ty));
            set_slot(m, holder, position, unknown(Type::Number));
            let source = cursor::as_cursor(m, &holder.into()).map_or(holder, |it| it.1.source);
            let later = m.read_anywhere(source, Some(unknown(Type::Any)), &maybe.guard);
            let value = m.merge_values(&maybe.value, &later, &maybe.guard);
            result(m, value, unknown(Type::Bool))
        }
        Step::Item(value) => result(m, value, false.into()),
    }
}

/// The source of an array pattern.
pub struct Unpacked {
    walk: Walk,
    /// What has been taken from an iterator.
    taken: Vec<Value>,
    is_done: bool,
}

impl Unpacked {
    /// `count` is how many items the pattern takes, if it has no rest.
    pub fn new(m: &mut Machine, iterable: &Value, count: Option<usize>) -> Flow<Unpacked> {
        let walk = match iterable {
            Value::Unknown(unknown) if let Hint::Candidate(id) = unknown.hint => {
                m.may_fail(&unknown.cause);
                begin(m, &id.into(), false)?
            }
            _ => begin(m, iterable, false)?,
        };
        let walk = match (walk, count) {
            (Walk::Fixed(items), _) => Walk::List(object::new_array(m, items)),
            (Walk::Steps(source), Some(count)) => {
                generator::start_for(m, &source.iterator, count)?;
                Walk::Steps(source)
            }
            (walk, _) => walk,
        };
        Ok(Unpacked { walk, taken: Vec::new(), is_done: false })
    }

    /// The item at the next position.
    pub fn item(&mut self, m: &mut Machine, position: usize, is_used: bool) -> Flow {
        if let (Walk::Steps(source), false) = (&self.walk, self.is_done) {
            self.is_done = true;
            if let Step::Item(entry) = source.step(m, is_used)? {
                if !matches!(entry, Value::Maybe(_)) {
                    self.is_done = false;
                    self.taken.push(entry.clone());
                    return Ok(entry);
                }
                let is_last = source.ends_with(m, &entry);
                self.taken.push(entry);
                self.taken.extend(if is_last { Vec::new() } else { rest_of(m, source)? });
                self.walk = Walk::List(object::new_array(m, std::mem::take(&mut self.taken)));
            }
        }
        Ok(match self.walk {
            Walk::List(id) => array::item(m, id, position).unwrap_or_default(),
            _ => Value::Undefined,
        })
    }

    pub fn rest(&mut self, m: &mut Machine, position: usize) -> Flow {
        let was_done = std::mem::replace(&mut self.is_done, true);
        let items = match &self.walk {
            Walk::Steps(source) if !was_done => rest_of(m, source)?,
            Walk::List(id) => {
                let items = m.heap[*id].list().map_or(&[][..], Vec::as_slice);
                let (before, after) = items.split_at(position.min(items.len()));
                match array::gap_in(before) {
                    Some(cause) => items.iter().map(|item| item.clone().maybe(cause)).collect(),
                    None => after.to_vec(),
                }
            }
            _ => Vec::new(),
        };
        Ok(object::new_array(m, items).into())
    }

    pub fn close(&self, m: &mut Machine, result: Flow) -> Flow {
        match &self.walk {
            Walk::Steps(source) if !self.is_done => source.close(m, result),
            _ => result,
        }
    }
}

/// `for…in`. It passes over the keys that its body deletes.
pub fn each_key(m: &mut Machine, target: &Value, visit: Visit<JavaScript>) -> Flow {
    if target.is_nullish() {
        return Ok(Value::Undefined);
    }
    let id = match (convert::to_object(m, target)?, target.as_unknown().map(|it| &it.hint)) {
        (Ok(id), _) => id,
        (Err(unknown), Some(&Hint::Candidate(id))) => {
            return m.perhaps(&unknown.cause, &mut |m| each_key(m, &id.into(), visit));
        }
        (Err(_), Some(Hint::OneOf(_))) => {
            return m.split(target, &mut |m, it| each_key(m, &it, visit));
        }
        (Err(unknown), _) => return m.visit_entry(Value::any_entries(&unknown.cause), visit),
    };
    let mut keys: Vec<Value> = Vec::new();
    let links: Vec<ObjectId> = object::chain(m, id).collect();
    for (depth, link) in links.iter().enumerate() {
        for (key, guard) in object::own_keys(m, *link, false)? {
            let is_shadowed = links[..depth].iter().any(|nearer| slot(m, *nearer, &key).is_some());
            if !is_shadowed && !key.starts_with(SPECIAL_KEY) {
                keys.push(guard.iter().fold(key.into(), Value::maybe));
            }
        }
    }
    keys.extend(m.heap[id].open.iter().map(Value::any_entries));
    for key in keys {
        let is_kept = m.runtime.mode == Mode::Library
            || key.as_str().is_none()
            || !matches!(object::has(m, &id.into(), &key, true)?, Value::Bool(false));
        if is_kept {
            walk::entry(m, key, visit)?;
        }
    }
    Ok(Value::Undefined)
}
