//! Asks a hand-written server for its lists, a request a line.
//!
//! The front end hands each line to the program, and tells what the program answers. How far the
//! conversation has come is kept in the heap, so that each path has its own.

use serde_json::json;

use super::{Flow, Kind, Language, Machine, ObjectId, Signal, Str, Value, cause};

/// Stands for the client's name in a request's text. Parsed as JSON, it is an unknown.
pub(super) const CLIENT_NAME: &str = "mcp-passport-any-client";
const PROTOCOL_VERSION: &str = "2025-06-18";
/// A request's id is its position here, plus one.
const METHODS: [&str; 6] = [
    "initialize",
    "notifications/initialized",
    "tools/list",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
];
const FIRST_LIST: usize = 2;
const ASKED: &str = "asked";

/// The `result` of each request. Null stands for an error, or for no answer.
pub struct Answers {
    pub greeting: Value,
    /// In the order of [`LIST_KINDS`](super::LIST_KINDS).
    pub lists: [Value; 4],
}

impl<L: Language> Machine<L> {
    /// The next line of input. None once all has been asked.
    pub fn next_request(&mut self) -> Flow<Option<String>> {
        let position = self.requests_made().ok_or(Signal::Stuck)?;
        let Some(method) = METHODS.get(position) else { return Ok(None) };
        self.keep_in_conversation(ASKED, Value::Int(position as i64 + 1));
        if position >= FIRST_LIST
            && let Some(call) = self.scripted_call()
        {
            return Ok((position == FIRST_LIST).then_some(call));
        }
        let mut request = json!({ "jsonrpc": "2.0" });
        if !method.starts_with("notifications/") {
            request["id"] = (position + 1).into();
        }
        request["method"] = (*method).into();
        request["params"] = match position {
            0 => json!({
                "protocolVersion": PROTOCOL_VERSION,
                "capabilities": {},
                "clientInfo": { "name": CLIENT_NAME, "version": "1" },
            }),
            _ => json!({}),
        };
        Ok(Some(request.to_string()))
    }

    /// None when paths that have read different numbers of lines have met.
    pub fn requests_made(&self) -> Option<usize> {
        match self.kept_in_conversation(ASKED) {
            Value::Null => Some(0),
            Value::Int(count) => Some(count as usize),
            _ => None,
        }
    }

    /// The program has answered with this `result`. An answer whose id is not that of a request
    /// belongs to the latest one.
    pub fn note_answer(&mut self, id: &Value, result: Value) {
        let Some(asked @ 1..) = self.requests_made() else { return };
        let is_its_id = |number: &usize| {
            id.is(&Value::Int(*number as i64)) || id.is(&Value::Float(*number as f64))
        };
        let number = (1..=asked).find(is_its_id).unwrap_or(asked);
        self.keep_in_conversation(METHODS[number - 1], result);
    }

    /// None until the server has answered `initialize` or `tools/list`.
    pub fn answers(&self) -> Option<Answers> {
        let greeting = self.kept_in_conversation(METHODS[0]);
        let mut lists: [Value; 4] =
            std::array::from_fn(|at| self.kept_in_conversation(METHODS[FIRST_LIST + at]));
        if lists[0].is_nullish() {
            if greeting.is_nullish() {
                return None;
            }
            lists[0] = self.unknown(cause::UNREACHED, "the answer to tools/list was not seen");
        }
        Some(Answers { greeting, lists })
    }

    fn kept_in_conversation(&self, key: &str) -> Value {
        let kept = self.conversation.and_then(|state| self.heap[state].properties.named(key));
        match kept {
            // A path on which the server fails to answer gives no listing.
            Some(answer) if key != ASKED => answer.inner().clone(),
            kept => kept.cloned().map_or(Value::Null, Value::present),
        }
    }

    fn keep_in_conversation(&mut self, key: &str, value: Value) {
        let state: ObjectId = match self.conversation {
            Some(state) => state,
            None => self.allocate_on_all_paths(None, Kind::Plain),
        };
        self.conversation = Some(state);
        self.heap.edit(state).properties.set(&Str::from(key), value);
    }
}
