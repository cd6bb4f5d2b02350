//! Talks to a hand-written server over its standard input.
//!
//! An answer is taken where the server turns it into JSON text, so that framing and buffering need
//! no model.

use serde_json::json;

use crate::Machine;
use crate::builtins::maps;
use crate::engine::{Arguments, Flow, Halt, Key, LIST_KINDS, Signal, Value, cause, host};
use crate::project::names::{Definition, Namespace};
use crate::project::types::Ty;
use crate::runtime::calls;
use crate::runtime::values::{Values, inner};

const METHODS: [&str; 6] = [
    "initialize",
    "notifications/initialized",
    "tools/list",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
];
const TOOLS: usize = 2;
/// A server that goes on reading after the end of its input is stopped.
const MOST_READS: usize = METHODS.len() + 2;

#[derive(Default)]
pub struct Conversation {
    pub reads: usize,
    /// Each request's `result`, by its position in [`METHODS`]. Null for an error.
    answers: [Option<Value>; METHODS.len()],
}

/// The next line of input, or `None` at its end.
pub fn next_request(m: &mut Machine) -> Flow {
    let position = m.runtime.conversation.reads;
    m.runtime.conversation.reads += 1;
    if position >= METHODS.len() && m.runtime.conversation.answers[TOOLS].is_some()
        || position >= MOST_READS
    {
        conclude(m)?;
    }
    let Some(method) = METHODS.get(position) else {
        return if position < MOST_READS { Ok(Value::Null) } else { Err(Signal::Stuck) };
    };
    let mut request = json!({ "jsonrpc": "2.0", "method": method, "params": {} });
    if position == 0 {
        let client = json!({ "name": "client", "version": "1" });
        request["params"] =
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    }
    if !method.starts_with("notifications") {
        request["id"] = (position + 1).into();
    }
    Ok(m.some(request.to_string().into()))
}

fn entry(m: &Machine, json: &Value, key: &str) -> Option<Value> {
    match json {
        Value::Object(id) => maps::look_up(m, *id, &key.into()),
        Value::Unknown(_) => Some(json.clone()),
        _ => None,
    }
}

/// Looks at JSON that is about to become text.
pub fn note_message(m: &mut Machine, message: &Value) -> Flow<()> {
    let asked = 1..=m.runtime.conversation.reads.min(METHODS.len()) as i64;
    let position = match entry(m, message, "id").as_ref().map(inner).map(Key::of) {
        Some(Key::Int(id)) if asked.contains(&id) => id as usize - 1,
        _ => return Ok(()),
    };
    let result = entry(m, message, "result");
    if entry(m, message, "method").is_some()
        || result.is_none() && entry(m, message, "error").is_none()
    {
        return Ok(());
    }
    // An error is what a path that failed answers, and such a path is assumed not taken.
    let result = result.as_ref().map_or(Value::Null, |result| inner(result).clone());
    let answer = match m.runtime.conversation.answers[position].clone() {
        None | Some(Value::Null) => result,
        Some(earlier) if matches!(result, Value::Null) || is_same(m, &earlier, &result)? => earlier,
        Some(earlier) => m.merge_values(
            &earlier,
            &result,
            &m.cause(cause::RUN_TIME_INPUT, "the request has two answers"),
        ),
    };
    m.runtime.conversation.answers[position] = Some(answer);
    Ok(())
}

fn is_same(m: &mut Machine, a: &Value, b: &Value) -> Flow<bool> {
    let (a, holes) = m.export_json(a)?;
    let (b, other_holes) = m.export_json(b)?;
    Ok(a == b && holes.len() == other_holes.len())
}

/// If `tools/list` was answered, lists the server and ends the run.
pub fn conclude(m: &mut Machine) -> Flow<()> {
    let answers = m.runtime.conversation.answers.clone();
    let Some(Definition::Item(item)) = m.program().prelude("AnsweredServer", Namespace::Types)
    else {
        return Ok(());
    };
    if answers[TOOLS].as_ref().is_none_or(Value::is_nullish) {
        return Ok(());
    }
    let unanswered = m.unknown(cause::UNREACHED, "the server was not seen to answer");
    let answer = |position: usize| answers[position].clone().unwrap_or(unanswered.clone());
    let lists =
        LIST_KINDS.iter().enumerate().map(|(at, (kind, _))| ((*kind).into(), answer(TOOLS + at)));
    let lists = maps::new(m, maps::json_class(m), lists);
    let fields = vec![("greeting".into(), answer(0)), ("lists".into(), lists)];
    let handle = calls::construct(m, &Ty::Named(item, Vec::new()), 0, fields)?;
    host::serve(m, Arguments::new(Value::Undefined, [handle, "stdio".into()]))?;
    Err(Signal::Halt(Halt::Listed))
}
