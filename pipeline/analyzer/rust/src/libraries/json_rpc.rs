//! Talks to a hand-written server over its standard input.
//!
//! An answer is taken where the server turns it into JSON text, so that framing and buffering need
//! no model.

use crate::Machine;
use crate::builtins::maps;
use crate::engine::{Arguments, Flow, Halt, LIST_KINDS, Signal, Value, host};
use crate::project::names::{Definition, Namespace};
use crate::project::types::Ty;
use crate::runtime::calls;
use crate::runtime::values::Values;

/// The id of the request for tools.
const TOOLS: Value = Value::Int(3);

/// The next line of input, or `None` at its end.
pub fn next_request(m: &mut Machine) -> Flow {
    if let Some(request) = m.next_request()? {
        return Ok(m.some(request.into()));
    }
    conclude(m)?;
    m.runtime.outside_contacts += 1;
    Ok(Value::Null)
}

/// Looks at JSON that is about to become text.
pub fn note_message(m: &mut Machine, message: &Value) -> Flow {
    m.split(message, &mut |m, message| {
        let entry = |key: &str| maps::look_up(m, message.as_object()?, &key.into());
        let (Some(id), Some(result), None) = (entry("id"), entry("result"), entry("method")) else {
            return Ok(Value::Undefined);
        };
        if !matches!(id.inner(), Value::Int(_)) || result.is_nullish() {
            return Ok(Value::Undefined);
        }
        m.note_answer(id.inner(), result.inner().clone());
        // A path on which the server gives an error instead is one on which it does not start.
        if id.inner().is(&TOOLS) {
            host::listen(m, Arguments::default())
        } else {
            Ok(Value::Undefined)
        }
    })
}

/// If `tools/list` was answered, this path is ready to be listed.
pub fn conclude(m: &mut Machine) -> Flow<()> {
    let handle_type = m.program().prelude("AnsweredServer", Namespace::Types);
    let (Some(answers), Some(Definition::Item(item)), true) =
        (m.answers(), handle_type, m.has_started())
    else {
        return Ok(());
    };
    let kinds = LIST_KINDS.iter().map(|(kind, _)| (*kind).into());
    let lists = maps::new(m, maps::json_class(m), kinds.zip(answers.lists));
    let fields = vec![("greeting".into(), answers.greeting), ("lists".into(), lists)];
    let handle = calls::construct(m, &Ty::Named(item, Vec::new()), 0, fields)?;
    host::serve(m, Arguments::new(Value::Undefined, [handle, "stdio".into()]))?;
    Err(Signal::Halt(Halt::Listed))
}
