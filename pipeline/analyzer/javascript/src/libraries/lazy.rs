//! Schemas that are built when first read.
//!
//! A bundle declares hundreds of zod schemas for the protocol, and building them is most of its
//! start-up.
//! Few are ever used. Building one has no effect but its value, so it can wait.

use std::rc::Rc;

use crate::engine::{Flow, Frame, Function, Kind, Str, Value};
use crate::runtime::{JavaScript, Special, object};
use crate::{Machine, Node};

/// The declaration of a variable whose value may be a schema.
pub struct Declaration {
    /// The start of the chain of calls: the function that is called first, or the receiver of the
    /// first method.
    pub origin: Node,
    /// The first method, if the chain starts with one, and whether on a schema it gives another.
    pub method: Option<(Str, bool)>,
    /// The chain is a single call.
    pub is_direct: bool,
    pub value: Rc<Function<JavaScript>>,
}

fn is_schema(m: &Machine, value: &Value) -> bool {
    value.as_object().is_some_and(|id| {
        let object = &m.heap[id];
        matches!(object.kind, Kind::Special(Special::Lazy(..)))
            || ["_zod", "_def"].iter().any(|key| object.properties.named(key).is_some())
    })
}

impl Declaration {
    /// The value, or a stand-in for it if the chain starts from a schema or from a function that
    /// has made one.
    pub fn evaluate(&self, m: &mut Machine, frame: &Rc<Frame>) -> Flow {
        let origin = m.eval(&self.origin, frame)?;
        let (maker, builds_on_schema) = match &self.method {
            Some((_, is_builder)) if is_schema(m, &origin) => (None, *is_builder),
            Some((method, _)) if origin.as_object().is_some() => {
                (object::get(m, &origin, method)?.as_object(), false)
            }
            _ => (origin.as_object(), false),
        };
        if builds_on_schema || maker.is_some_and(|maker| m.runtime.schema_makers.contains(&maker)) {
            return Ok(m
                .allocate(None, Kind::Special(Special::Lazy(self.value.clone(), frame.clone())))
                .into());
        }
        let value = run(m, &self.value, frame)?;
        if self.is_direct && is_schema(m, &value) {
            m.runtime.schema_makers.extend(maker);
        }
        Ok(value)
    }
}

fn run(m: &mut Machine, value: &Rc<Function<JavaScript>>, scope: &Rc<Frame>) -> Flow {
    let frame = m.heap.frame(Some(scope.clone()), Vec::new(), value.code().slots);
    m.invoke(value, &frame)
}

/// The value that a variable's contents stand for.
#[inline]
pub fn force(m: &mut Machine, value: Value) -> Flow {
    let Value::Object(id) = value else { return Ok(value) };
    let Kind::Special(Special::Lazy(function, scope)) = &m.heap[id].kind else { return Ok(value) };
    // What was built inside a branch may have been undone with it.
    match m.runtime.forced.get(&id) {
        Some((value, built_at)) if built_at.is_none() || *built_at == m.undo_count() => {
            Ok(value.clone())
        }
        _ => {
            let built_at = m.undo_count();
            let value = run(m, &function.clone(), &scope.clone())?;
            m.runtime.forced.insert(id, (value.clone(), built_at.and(m.undo_count())));
            Ok(value)
        }
    }
}
