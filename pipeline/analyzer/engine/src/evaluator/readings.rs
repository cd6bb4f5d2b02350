//! Code whose meaning hangs on a type that the front end has not worked out.

use super::{Flow, Language, Machine, Value, cause};

impl<L: Language> Machine<L> {
    /// Does something for each reading that the code may have, so that only what they agree on is
    /// known. There must be at least one.
    pub fn for_each_reading<T>(
        &mut self,
        readings: &[T],
        action: &mut dyn FnMut(&mut Self, &T) -> Flow,
    ) -> Flow {
        if let [only] = readings {
            return action(self, only);
        }
        let reason = "depends on a type that the source does not state nearby";
        let guard = self.cause(cause::UNMODELLED_FEATURE, reason);
        let positions: Vec<Value> = (0..readings.len() as i64).map(Value::Int).collect();
        self.for_one_of(&positions, &guard, &mut |m, position| match position {
            Value::Int(at) => action(m, &readings[at as usize]),
            other => Ok(other),
        })
    }
}
