//! Loops. One whose bound is not known repeats until nothing changes, and forgets what keeps
//! changing.

use std::rc::Rc;

use super::alternatives::{Parts, type_of};
use super::branch::{LEAVE, Side};
use super::heap::Undo;
use super::walk::Visit;
use super::{
    Cause, Flow, Frame, Hint, Kind, Language, Loop, Machine, Node, Object, ObjectId, Origins,
    Signal, Type, Unknown, Value, cause, limits,
};

/// Turns that might each have been the last are followed one by one until they weigh this much.
const MOST_DOUBT: u32 = 64;
/// A loop without a condition of its own is rarely one that counts.
const DOUBT_OF_ENDLESS_TURN: u32 = 32;
/// From this round on, what still changes is forgotten.
const FIRST_WIDENING_ROUND: u32 = 1;
/// From this round on, the objects that the loop has made stand for those it would yet make.
const FIRST_REPEATING_ROUND: u32 = 2;
const MOST_ROUNDS: u32 = 16;

impl<L: Language> Machine<L> {
    #[inline(never)]
    pub(super) fn eval_loop(&mut self, parts: &Loop<L>, frame: &Rc<Frame>) -> Flow {
        let is_endless = matches!(parts.test, Node::Constant(_));
        let base = self.waiting.len();
        let mut doubt = 0;
        for _ in 0..limits::LOOP_TURNS {
            self.spend(1)?;
            let waiting = self.waiting.len();
            let failing = self.failing.len();
            let cut_forks = self.cut_forks;
            let condition = self.eval(&parts.test, frame)?;
            match self.decide(&condition)? {
                Ok(false) => return Ok(Value::Undefined),
                Ok(true) => self.eval(&parts.body, frame)?,
                Err(unknown) => {
                    return self.repeat(&unknown.cause, &mut |m| {
                        m.eval(&parts.body, frame)?;
                        m.eval(&parts.test, frame)
                    });
                }
            };
            // The way out may have been in such a branch, and everything is in doubt now.
            if self.cut_forks > cut_forks {
                return Ok(Value::Undefined);
            }
            if self.waiting.len() > waiting {
                doubt += if is_endless { DOUBT_OF_ENDLESS_TURN } else { 1 };
            } else if is_endless && self.failing.len() > failing {
                doubt += 1;
            }
            if doubt >= MOST_DOUBT {
                break;
            }
        }
        self.finish_loop(parts, frame, base)
    }

    /// Runs the rest of a loop whose turns cannot be followed one by one.
    #[cold]
    fn finish_loop(&mut self, parts: &Loop<L>, frame: &Rc<Frame>, base: usize) -> Flow {
        let guard = match self.waiting[base..].last() {
            Some((_, path)) => path.guard.clone(),
            None => self.cause(cause::LIMIT, "a loop has too many turns"),
        };
        let mut leave = |_: &mut Self| Err(Signal::Jump(LEAVE, Value::Undefined));
        self.repeat(&guard, &mut |m| {
            let condition = m.eval(&parts.test, frame)?;
            match m.decide(&condition)? {
                Ok(false) => leave(m),
                Ok(true) => m.eval(&parts.body, frame),
                Err(test) => m.fork(&test.cause, &mut leave, &mut |m| m.eval(&parts.body, frame)),
            }
        })?;
        let has_way_out = self.waiting.len() > base;
        self.arrive(LEAVE, base, Err(if has_way_out { Signal::Dropped } else { Signal::Stuck }))
    }

    /// Visits an entry of a collection. One that may be absent is perhaps visited, and an unknown
    /// one stands for any number.
    #[inline]
    pub fn visit_entry(&mut self, entry: Value, visit: Visit<L>) -> Flow {
        let Value::Maybe(maybe) = entry else { return visit(self, entry) };
        if maybe.value.doubt().is_none() {
            return self.perhaps(&maybe.guard, &mut |m| visit(m, maybe.value.clone()));
        }
        self.repeat(&maybe.guard, &mut |m| visit(m, maybe.value.another()))
    }

    /// Runs code any number of times, none included.
    pub fn repeat(&mut self, guard: &Rc<Cause>, turn: Side<L>) -> Flow {
        let first_own = self.heap.len() as u32;
        for round in 0..MOST_ROUNDS {
            let start = self.mark();
            self.perhaps(guard, turn)?;
            if self.serving.has_started() && !start.serving.has_started() {
                return Ok(Value::Undefined);
            }
            let is_repeating = round + u32::from(self.is_calling()) >= FIRST_REPEATING_ROUND;
            let round = Round {
                guard,
                // A call needs only to reach its effects.
                widens: round >= FIRST_WIDENING_ROUND || self.is_calling(),
                first_repeated: if is_repeating { first_own } else { u32::MAX },
            };
            let changes = self.changes_since(&start);
            if self.unwatched(|m| round.is_last(m, changes)) {
                return Ok(Value::Undefined);
            }
        }
        self.doubt_everything(guard);
        Ok(Value::Undefined)
    }
}

/// Judges what one round of a loop has changed.
struct Round<'a> {
    guard: &'a Rc<Cause>,
    widens: bool,
    /// Objects from here on are like earlier ones that the loop has made.
    first_repeated: u32,
}

impl Round<'_> {
    fn is_last<L: Language>(&self, m: &mut Machine<L>, changes: Vec<Undo<L>>) -> bool {
        let mut is_last = true;
        for change in changes {
            match change {
                Undo::Slot(frame, index, old) => {
                    let mut value = frame.get(index);
                    if !self.settle(m, &old, &mut value) {
                        m.heap.store(&frame, index, value);
                        is_last = false;
                    }
                }
                Undo::Object(id, old) => {
                    let mut object = m.heap[id].clone();
                    if !self.settle_object(m, &old, &mut object) {
                        m.heap.replace(id, object);
                        is_last &= id.0 >= self.first_repeated;
                    }
                }
            }
        }
        is_last
    }

    /// Whether the old value allowed for the new one. If not, the new one may be widened.
    fn settle<L: Language>(&self, m: &mut Machine<L>, old: &Value, new: &mut Value) -> bool {
        if self.covers(old, new) {
            return true;
        }
        // Merging has made a copy of a value without identity, so only its contents can differ.
        if let (&Value::Object(earlier), &Value::Object(copy)) = (old, &*new)
            && copy > earlier
            && m.are_alike(earlier, copy)
            && L::is_value(m, earlier)
            && L::is_value(m, copy)
        {
            let earlier = m.heap[earlier].clone();
            let mut object = m.heap[copy].clone();
            let is_settled = self.settle_object(m, &earlier, &mut object);
            m.heap.replace(copy, object);
            return is_settled;
        }
        if self.widens && !old.inner().is(new.inner()) {
            let widened = self.widened(m, new.inner());
            *new =
                if let Value::Maybe(maybe) = new { widened.maybe(&maybe.guard) } else { widened };
        }
        false
    }

    fn settle_object<L: Language>(
        &self,
        m: &mut Machine<L>,
        old: &Object<L>,
        new: &mut Object<L>,
    ) -> bool {
        let mut is_settled = old.open.is_some() == new.open.is_some();
        let mut has_grown = false;
        for field in new.properties.iter_mut() {
            match old.properties.get(&field.key) {
                Some(earlier) => is_settled &= self.settle(m, &earlier.value, &mut field.value),
                None => has_grown = true,
            }
        }
        match (&old.kind, &mut new.kind) {
            (Kind::List(earlier), Kind::List(items)) => {
                is_settled &= self.settle_list(m, earlier, items);
            }
            (Kind::Map(earlier), Kind::Map(map)) => {
                for (key, (_, value)) in map.iter_mut() {
                    match earlier.get(key) {
                        Some((_, earlier)) => is_settled &= self.settle(m, earlier, value),
                        None => has_grown = true,
                    }
                }
            }
            _ => {}
        }
        if has_grown && self.widens {
            new.open.get_or_insert_with(|| self.guard.clone());
        }
        is_settled && (!has_grown || old.open.is_some() && self.widens)
    }

    fn settle_list<L: Language>(
        &self,
        m: &mut Machine<L>,
        old: &[Value],
        new: &mut Vec<Value>,
    ) -> bool {
        if old.len() == new.len() {
            let pairs = old.iter().zip(new);
            return pairs.fold(true, |all, (old, new)| self.settle(m, old, new) && all);
        }
        let certain = |items: &[Value]| items.iter().filter(|it| it.inner().is(it)).count();
        let has_any = |items: &[Value]| items.iter().any(Value::is_any_entries);
        if self.widens && !has_any(new) {
            new.push(Value::any_entries(self.guard));
        }
        self.widens && has_any(old) && certain(old) == certain(new)
    }

    fn covers(&self, old: &Value, new: &Value) -> bool {
        let (old, new) = match (old, new) {
            _ if old.is(new) => return true,
            (Value::Maybe(old), new) => (&old.value, new.inner()),
            (_, Value::Maybe(_)) => return false,
            pair => pair,
        };
        let old = Parts::of(old);
        let new = Parts::of(new);
        let is_anything = |rest: &Value| {
            rest.as_unknown().is_some_and(|it| it.ty == Type::Any && it.truthy.is_none())
        };
        let is_allowed = |id: &ObjectId| {
            old.objects.contains(id)
                || id.0 >= self.first_repeated && old.rest.as_ref().is_some_and(is_anything)
        };
        let covers_rest = match (&old.rest, &new.rest) {
            (_, None) => true,
            (Some(Value::Unknown(old)), Some(Value::Unknown(new))) => covers_unknown(old, new),
            (Some(old), Some(new)) => old.is(new),
            (None, Some(_)) => false,
        };
        covers_rest && new.objects.iter().all(is_allowed)
    }

    fn widened<L: Language>(&self, m: &mut Machine<L>, value: &Value) -> Value {
        let Parts { objects, rest } = Parts::of(value);
        let cause = value.doubt().unwrap_or(self.guard);
        let ty = rest.as_ref().filter(|_| objects.is_empty()).map_or(Type::Any, type_of);
        let path = rest.as_ref().and_then(|rest| rest.as_unknown()?.library_path());
        let hint = path.cloned().map_or(Hint::None, Hint::Member);
        let origins = Origins::of_either(&rest);
        let rest = Unknown { hint, origins, ..Unknown::new(cause.clone(), ty) };
        m.combine(Parts { objects, rest: Some(rest.into()) }, cause)
    }
}

fn covers_unknown(old: &Unknown, new: &Unknown) -> bool {
    let covers_hint = match (&old.hint, &new.hint) {
        (Hint::None, _) => true,
        (Hint::Sketch(_), _) => old.sketch() == new.sketch(),
        (Hint::Member(old), Hint::Member(new)) => old == new,
        _ => false,
    };
    covers_hint
        && (old.ty == new.ty || old.ty == Type::Any)
        && old.truthy.is_none_or(|truth| new.truthy == Some(truth))
}
