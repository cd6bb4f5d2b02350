//! Streams and queries, which do their work only when they are read, and anew for each reader.
//!
//! A query is worked out where it is written, as a task that its first reader waits for. So code
//! that could tell the difference puts everything in doubt.

use std::rc::Rc;

use super::walk::Visit;
use super::{Flow, Language, Machine, Pause, Side, Task, Value};

/// Works a query out, and gives a new list of its items.
pub type Work<L> = Rc<dyn Fn(&mut Machine<L>) -> Flow>;

#[derive(Clone)]
pub(super) struct Query<L: Language> {
    task: Task,
    work: Work<L>,
}

/// How much of a query a reader asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// It may stop early, and then the rest of the work is never done.
    Part,
}

impl<L: Language> Machine<L> {
    /// Does work now that is really done when its result is read. Gives the task to take turns with.
    pub fn work_ahead(&mut self, work: Side<L>) -> (Flow, Option<Task>) {
        self.heap.epoch += 1;
        let start = self.heap.now();
        let (result, task) = self.pausable(&mut |m| {
            m.pause(Pause::Long);
            work(m)
        });
        if let Some(task) = task {
            self.disregard_own(task, start);
        }
        (result, task)
    }

    /// Makes a query.
    pub fn query(&mut self, work: Work<L>) -> Flow {
        let start = self.heap.now();
        let (result, task) = self.work_ahead(&mut |m| work(m));
        let list = result.as_ref().ok().and_then(Value::as_object);
        match (list.filter(|list| !self.heap.predates(*list, start)), task) {
            (Some(list), Some(task)) => {
                self.queries.insert(list, Query { task, work });
            }
            (None, Some(task)) => self.take_turn_if_idle(task),
            _ => {}
        }
        result
    }

    pub fn is_query(&self, value: &Value) -> bool {
        value.as_object().is_some_and(|id| self.queries.contains_key(&id))
    }

    /// All its items, for a reader that does nothing between them.
    pub fn items_of_query(&mut self, query: &Value) -> Flow<Vec<Value>> {
        let list = self.read_query(query, Extent::Whole, &mut |m, list| {
            let items = m.items(&list)?;
            Ok(L::new_list(m, items))
        })?;
        self.items(&list)
    }

    /// Hands a reader the items of a query as they now are, or any other value as it is. The
    /// reader's work and the query's may take turns.
    pub fn read_query(&mut self, source: &Value, extent: Extent, reader: Visit<L>) -> Flow {
        let mut source = source.clone();
        let known = source.as_object().and_then(|id| self.queries.get(&id));
        if let Some(spent) = known.filter(|query| !self.order.unordered.contains(&query.task)) {
            let work = spent.work.clone();
            source = self.deeper(|m| m.query(work))?;
        }
        let Some((id, query)) = source.as_object().and_then(|id| self.queries.remove_entry(&id))
        else {
            return reader(self, source);
        };
        let waiting = self.waiting.len();
        let result = reader(self, source);
        if extent == Extent::Whole && result.is_ok() && self.waiting.len() == waiting {
            self.take_turn(query.task);
        } else {
            self.take_turn_if_idle(query.task);
        }
        self.queries.insert(id, query);
        result
    }
}
