//! Talks to a hand-written server over its standard input.
//!
//! An answer is taken where the server turns it into JSON text, so that framing and buffering need
//! no model.

use crate::Machine;
use crate::engine::{Arguments, Flow, Halt, Signal, Value, host};
use crate::runtime::values::Values;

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
    m.split(message, &mut |m, message| match m.note_message(&message)? {
        // A path on which the server gives an error instead is one on which it does not start.
        Value::Bool(true) => host::listen(m, Arguments::default()),
        _ => Ok(Value::Undefined),
    })
}

/// If `tools/list` was answered, this path is ready to be listed.
pub fn conclude(m: &mut Machine) -> Flow<()> {
    if m.has_started() && m.serve_answers()? {
        return Err(Signal::Halt(Halt::Listed));
    }
    Ok(())
}
