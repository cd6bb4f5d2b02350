//! A method of a standard collection that has no model. It changes no item itself, but the items
//! can be reached through what it gives.

use std::rc::Rc;

use super::summary::{Changes, Gives};
use super::{Arguments, Cause, Exposure, Flow, Language, Machine, Summary, Type, Unknown, Value};

/// Calls a function with this value for each of its parameters.
pub type Apply<L> = fn(&mut Machine<L>, &Value, &Value) -> Flow;

impl<L: Language> Machine<L> {
    /// The receiver is the first of the values, also for the summary.
    pub fn call_on_contents(
        &mut self,
        summary: &Summary,
        values: &[Value],
        cause: &Rc<Cause>,
        apply: Apply<L>,
    ) -> Flow {
        let unknown = Unknown::new(cause.clone(), Type::Any);
        let mut functions = Vec::new();
        let mut held = Vec::new();
        for id in values.iter().flat_map(Value::objects) {
            let object = &self.heap[id];
            let contents = match (object.map(), object.list()) {
                _ if L::exposure(self, id) == Exposure::Callable => {
                    functions.push(Value::from(id));
                    continue;
                }
                (Some(_), _) => object.values().cloned().collect(),
                (_, Some(_)) => self.items(&id.into())?,
                _ => vec![id.into()],
            };
            held.extend(contents.iter().flat_map(Value::objects).map(Value::from));
        }
        if summary.fails {
            self.may_fail(cause);
        }
        for function in &functions {
            let item = self.any_of(held.iter().cloned().chain([unknown.clone().into()]), cause);
            self.repeat(cause, &mut |m| {
                held.extend(apply(m, function, &item)?.objects().map(Value::from));
                Ok(Value::Undefined)
            })?;
        }
        let changed = match summary.changes {
            Changes::Nothing => &[],
            Changes::First => &values[..1],
            Changes::Second => values.get(1..2).unwrap_or_default(),
            Changes::Last | Changes::All => values,
        };
        for id in changed.iter().flat_map(Value::objects) {
            L::forget(self, id, cause);
        }
        Ok(match summary.gives {
            Gives::Truth => unknown.derive(Type::Bool),
            Gives::Number => unknown.derive(Type::Number),
            Gives::Text => unknown.derive(Type::Text),
            Gives::Object => unknown.derive(Type::Defined),
            Gives::Anything | Gives::Argument => {
                let is_open = |id| L::exposure(self, id) != Exposure::Closed;
                held.retain(|item| item.as_object().is_some_and(is_open));
                if !held.is_empty() {
                    self.call_unmodelled(&unknown, &Arguments::new(Value::Undefined, held))?;
                }
                unknown.into()
            }
        })
    }
}
