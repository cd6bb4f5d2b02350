//! Asks a hand-written server for its lists, over its standard input or over HTTP.
//!
//! The front end hands each request to the program, and shows each message that the program turns
//! into JSON or sends. How far the conversation has come is kept in the heap, so that each path has
//! its own.

use serde_json::json;

use super::walk::Visit;
use super::{
    Arguments, Flow, Halt, Hint, Key, Kind, LIST_KINDS, Language, Machine, Native, ObjectId,
    Signal, Str, Value, View, cause, host, limits,
};

/// Stands for the client's name in a request's text. Parsed as JSON, it is an unknown.
pub(super) const CLIENT_NAME: &str = "mcp-passport-any-client";
const PROTOCOL_VERSION: &str = "2025-06-18";
/// In the order in which they are asked. A request's id is its number, from 1.
const METHODS: [&str; 6] = [
    "initialize",
    "notifications/initialized",
    "tools/list",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
];
const GREETING: usize = 0;
const TOOLS: usize = 2;
/// Past this, no further page of a list is asked for.
const MOST_REQUESTS: usize = 200;
const ASKED: &str = "asked";
/// Kept only for a conversation over HTTP.
const TRANSPORT: &str = "transport";

/// The host functions for models, by their snake_case names.
pub(super) fn functions<L: Language>() -> [(&'static str, Native<L>); 4] {
    [
        ("expects_conversation", |m, _| Ok(m.expects_conversation().into())),
        ("read_request", |m, _| m.read_request()),
        ("note_message", |m, a| m.note_message(&a.get(0))),
        ("converse", |m, a| {
            let transport = a.get(1).as_str().map(ToString::to_string).unwrap_or_default();
            let mut send = |m: &mut Machine<L>, body| {
                let done = L::call(m, a.get(0), Arguments::new(Value::Undefined, [body]))?;
                L::await_value(m, done)
            };
            m.converse(&transport, &mut send).map(Value::from)
        }),
    ]
}

impl<L: Language> Machine<L> {
    /// Whether the source could answer for tools by hand.
    pub fn expects_conversation(&self) -> bool {
        self.sources.names_tools_request()
    }

    /// The next line of input. When all has been asked, the path waits for ever.
    pub fn read_request(&mut self) -> Flow {
        if let Some(request) = self.next_request()? {
            return Ok(request.into());
        }
        let is_ready = self.serve_answers()? && !self.order.is_in_task();
        Err(if is_ready { Signal::Halt(Halt::Listed) } else { Signal::Stuck })
    }

    /// Posts each request's body with `send`, and gives whether a server now serves. What is done
    /// by a handler that does not greet as a server is undone.
    pub fn converse(&mut self, transport: &str, send: Visit<L>) -> Flow<bool> {
        if !self.expects_conversation() {
            return Ok(false);
        }
        let doubt = self.seen.skipped_code.clone();
        let waiting = self.waiting.len();
        let start = self.mark();
        let state = self.conversation_state();
        self.heap.edit(state).properties = Default::default();
        self.keep(TRANSPORT, transport.into());
        let mut post = |m: &mut Self| {
            let Some(body) = m.next_request()? else { return Ok(false) };
            m.to_any_end(&mut |m| send(m, body.as_str().into())).map(|_| true)
        };
        let greeted = self.try_within(limits::TASK_STEPS, &mut |m| post(m).map(Value::from));
        if self.seen.is_serving() {
            return greeted.transpose().map(|_| true);
        }
        let is_greeted = match greeted {
            Some(Ok(_)) => !self.field(&self.result(1), "protocolVersion")?.is_nullish(),
            Some(Err(limit @ Signal::Halt(Halt::Limit(_)))) => return Err(limit),
            _ => false,
        };
        if !is_greeted {
            self.waiting.truncate(waiting);
            self.restore(&start);
            self.seen.skipped_code = doubt;
            return Ok(false);
        }
        while post(self)? {}
        self.serve_answers()
    }

    /// The next request's text. None once all has been asked.
    pub fn next_request(&mut self) -> Flow<Option<String>> {
        let asked = self.requests_made().ok_or(Signal::Stuck)?;
        let latest = self.method_asked(asked);
        let cursor = self.field(&self.result(asked), "nextCursor")?;
        let cursor = cursor.as_str().filter(|it| !it.is_empty() && asked < MOST_REQUESTS);
        let (method, parameters) = match (latest, cursor) {
            (None, _) if asked > 0 => return Err(Signal::Stuck),
            (None, _) => (GREETING, greeting()),
            (Some(list @ TOOLS..), Some(cursor)) => (list, json!({ "cursor": cursor.as_str() })),
            (Some(latest), _) => (latest + 1, json!({})),
        };
        let Some(name) = METHODS.get(method) else { return Ok(None) };
        let number = asked + 1;
        self.keep(ASKED, Value::Int(number as i64));
        self.keep(&format!("method {number}"), Value::Int(method as i64));
        // Over HTTP a call would miss what the middleware does.
        if method >= TOOLS
            && self.kept(TRANSPORT).is_nullish()
            && let Some(call) = self.scripted_call()
        {
            return Ok((method == TOOLS).then_some(call));
        }
        let mut request = json!({ "jsonrpc": "2.0" });
        if !name.starts_with("notifications/") {
            request["id"] = number.into();
        }
        request["method"] = (*name).into();
        request["params"] = parameters;
        Ok(Some(request.to_string()))
    }

    /// None when paths that have read different numbers of lines have met.
    pub fn requests_made(&self) -> Option<usize> {
        match self.kept(ASKED).present() {
            Value::Null => Some(0),
            Value::Int(count) => Some(count as usize),
            _ => None,
        }
    }

    /// Looks at JSON, or its text, that the program may be about to send. Gives whether it answers
    /// the request for tools.
    pub fn note_message(&mut self, message: &Value) -> Flow {
        let Some(asked @ 1..) = self.requests_made() else { return Ok(false.into()) };
        self.split(message, &mut |m, message| match &message {
            Value::Str(text) => m.note_text(text),
            Value::Unknown(text) if let Hint::Serialized(json) = &text.hint => m.note_message(json),
            Value::Object(id) if m.has_result(*id) => m.note_answer(&message, asked),
            _ => Ok(false.into()),
        })
    }

    /// A web framework is handed the answer through some function of its own.
    pub(super) fn note_unmodelled_call(&mut self, arguments: &Arguments) -> Flow<()> {
        if !self.kept(TRANSPORT).is_nullish() {
            let named = arguments.named.iter().map(|(_, value)| value);
            for value in arguments.positional.iter().chain(named) {
                self.note_message(value)?;
            }
        }
        Ok(())
    }

    fn note_text(&mut self, text: &str) -> Flow {
        self.spend(text.len() / 16)?;
        let message = text.find('{').filter(|_| text.contains("\"result\"")).map(|at| &text[at..]);
        match message.and_then(|message| serde_json::from_str(message).ok()) {
            Some(json) => self.import_json(&json).and_then(|json| self.note_message(&json)),
            None => Ok(false.into()),
        }
    }

    fn has_result(&self, id: ObjectId) -> bool {
        let object = &self.heap[id];
        match object.map() {
            Some(map) => map.contains_key(&Key::Str("result".into())),
            None => object.properties.named("result").is_some(),
        }
    }

    /// An answer whose id is not that of a request belongs to the latest one.
    fn note_answer(&mut self, message: &Value, asked: usize) -> Flow {
        let id = self.field(message, "id")?;
        let result = self.field(message, "result")?;
        if id.is_nullish() || result.is_nullish() || !self.field(message, "method")?.is_nullish() {
            return Ok(false.into());
        }
        let is_its_id = |number: &usize| {
            id.is(&Value::Int(*number as i64)) || id.is(&Value::Float(*number as f64))
        };
        let number = (1..=asked).find(is_its_id).unwrap_or(asked);
        self.keep(&format!("result {number}"), result);
        Ok((self.method_asked(number) == Some(TOOLS)).into())
    }

    /// Makes the answers this path's server, if `initialize` or `tools/list` has one.
    pub fn serve_answers(&mut self) -> Flow<bool> {
        let has_answer = [GREETING, TOOLS].iter().any(|it| !self.pages(*it).is_empty());
        let Some(state) = self.conversation.filter(|_| has_answer) else { return Ok(false) };
        let transport = self.kept(TRANSPORT).inner().as_str().cloned().unwrap_or("stdio".into());
        let arguments = Arguments::new(Value::Undefined, [state.into(), transport.into()]);
        host::serve(self, arguments).map(|_| true)
    }

    /// What a server's handle gives for `list(kind)`, or without a kind for `info()`.
    pub(super) fn answered(&mut self, kind: Option<Value>) -> Flow {
        let greeting = self.result(1);
        let is_kind =
            |(name, _): &(&str, &str)| kind.as_ref().is_some_and(|it| it.is(&(*name).into()));
        let Some(position) = LIST_KINDS.iter().position(is_kind) else {
            let info = ["serverInfo", "instructions"]
                .map(|name| Ok((Str::from(name), self.field(&greeting, name)?)));
            let mut info = info.into_iter().collect::<Flow<Vec<_>>>()?;
            info.retain(|(_, value)| !value.is_nullish());
            return Ok(L::new_record(self, info));
        };
        let method = TOOLS + position;
        let capabilities = self.field(&greeting, "capabilities")?;
        let capability = METHODS[method].split('/').next().unwrap_or_default();
        let is_offered = method == TOOLS || !self.field(&capabilities, capability)?.is_nullish();
        let entries = self.entries(method, LIST_KINDS[position].0, is_offered)?;
        Ok(L::new_list(self, entries))
    }

    fn entries(&mut self, method: usize, kind: &str, is_offered: bool) -> Flow<Vec<Value>> {
        let mut entries = Vec::new();
        let mut is_answered = false;
        let mut cursor = Value::Null;
        for page in self.pages(method) {
            let list = self.field(&page, kind)?;
            if !list.is_nullish() && (is_offered || list.doubt().is_none()) {
                is_answered = true;
                entries.extend(self.items(&list)?);
                cursor = self.field(&page, "nextCursor")?;
            }
        }
        let was_asked = self.requests_for(method).next().is_some();
        let doubt = match cursor.doubt() {
            Some(cause) => Some(cause.clone()),
            None if cursor.as_str().is_some_and(|cursor| !cursor.is_empty()) => {
                Some(self.cause(cause::UNREACHED, "the list has further pages"))
            }
            None if !is_answered && (method == TOOLS || (is_offered && !was_asked)) => {
                let reason = format!("the answer to {} was not seen", METHODS[method]);
                Some(self.cause(cause::UNREACHED, reason))
            }
            None => None,
        };
        entries.extend(doubt.as_ref().map(Value::any_entries));
        Ok(entries)
    }

    /// A field of JSON, or null. One that may be absent counts as there: a path on which the server
    /// fails to answer gives no listing.
    fn field(&mut self, record: &Value, name: &str) -> Flow {
        self.split_defined(record, &mut |m, record| match &record {
            Value::Object(id) => match L::view(m, *id)? {
                View::Record(fields, open) => {
                    let found = fields.into_iter().find(|(key, _)| key.as_str() == name);
                    let unknown = open.map(|cause| Value::any_entries(&cause).present());
                    Ok(found.map(|it| it.1.inner().clone()).or(unknown).unwrap_or(Value::Null))
                }
                View::Other(other) if !other.is(&record) => m.field(&other, name),
                _ => Ok(Value::Null),
            },
            Value::Unknown(unknown) => Ok(unknown.part(&format!(".{name}")).into()),
            _ => Ok(Value::Null),
        })
    }

    fn requests_for(&self, method: usize) -> impl Iterator<Item = usize> {
        let numbers = (1..).take_while(|number| self.method_asked(*number).is_some());
        numbers.filter(move |number| self.method_asked(*number) == Some(method))
    }

    fn pages(&self, method: usize) -> Vec<Value> {
        let results = self.requests_for(method).map(|number| self.result(number));
        results.filter(|result| !result.is_nullish()).collect()
    }

    fn method_asked(&self, number: usize) -> Option<usize> {
        match self.kept(&format!("method {number}")).inner() {
            Value::Int(method) => Some(*method as usize),
            _ => None,
        }
    }

    /// Null stands for an error, or for no answer.
    fn result(&self, number: usize) -> Value {
        self.kept(&format!("result {number}")).inner().clone()
    }

    fn kept(&self, key: &str) -> Value {
        let kept = self.conversation.and_then(|state| self.heap[state].properties.named(key));
        kept.cloned().unwrap_or(Value::Null)
    }

    fn keep(&mut self, key: &str, value: Value) {
        let state = self.conversation_state();
        self.heap.edit(state).properties.set(&Str::from(key), value);
    }

    fn conversation_state(&mut self) -> ObjectId {
        let state = match self.conversation {
            Some(state) => state,
            None => self.allocate_on_all_paths(None, Kind::Plain),
        };
        *self.conversation.insert(state)
    }
}

fn greeting() -> serde_json::Value {
    json!({
        "protocolVersion": PROTOCOL_VERSION,
        "capabilities": {},
        "clientInfo": { "name": CLIENT_NAME, "version": "1" },
    })
}
