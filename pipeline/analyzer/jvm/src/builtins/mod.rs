//! Models of the Java and Kotlin standard libraries and of the usual JSON libraries.
//!
//! Each module answers the calls that it knows, and says [`Miss::Absent`] to the rest.

pub mod edits;
mod formats;
pub mod json;
mod kotlin;
pub mod lists;
pub mod maps;
mod misses;
mod optionals;
pub mod order;
mod patterns;
pub mod platform;
pub mod reflection;
mod scalars;
pub mod serialization;
pub mod sorting;
pub mod stdio;
pub mod streams;
pub mod text;
pub mod threads;
pub mod views;

use crate::libraries;
use crate::prelude::*;
use crate::runtime::{Context, classes};

pub use kotlin::{call_universal, is_universal, with_receiver};
pub use misses::{changes, or_unknown};

/// Set on an error whose message is in the analyzer's words.
pub const REWORDED: &str = "<reworded>";
/// Set on a collection that also stands for a wrapper which refuses changes.
const WRAPPED: &str = "<wrapped>";
/// Set on a collection that cannot be changed, so that Kotlin's `+=` must copy it.
pub const READ_ONLY: &str = "<read-only>";
/// Set on a collection whose order differs from run to run.
pub const UNORDERED: &str = "<unordered>";

const MODELLED: &[&str] = &[
    "java.",
    "kotlin.",
    "kotlinx.",
    "jakarta.",
    "javax.",
    "com.fasterxml.jackson.",
    "tools.jackson.",
    "com.google.gson.",
    "com.google.common.collect.",
    "org.json.",
    "io.vertx.core.json.",
    "org.apache.commons.io.",
    "io.modelcontextprotocol.",
    "org.springframework.",
    "org.springaicommunity.",
    "io.quarkus.",
    "io.quarkiverse.mcp.server.",
    "org.koin.",
    "io.github.smiley4.schemakenerator.",
    "picocli.",
    "com.github.benmanes.caffeine.",
];

pub enum Miss {
    /// There is no such member here.
    Absent,
    /// The result cannot be worked out.
    Unknown,
    Signal(Signal),
}

impl From<Signal> for Miss {
    fn from(signal: Signal) -> Self {
        Miss::Signal(signal)
    }
}

pub type Answer<T = Value> = Result<T, Miss>;

/// Asks the next model only if this one does not know the member.
pub trait OrAsk {
    fn or_ask(self, next: impl FnOnce() -> Answer) -> Answer;
}

impl OrAsk for Answer {
    fn or_ask(self, next: impl FnOnce() -> Answer) -> Answer {
        if matches!(self, Err(Miss::Absent)) { next() } else { self }
    }
}

impl Args {
    /// A text or a character.
    pub fn text(&self, position: usize) -> Answer<Str> {
        if let Value::Str(text) | Value::Symbol(text) = self.get(position) {
            Ok(text)
        } else {
            Err(Miss::Unknown)
        }
    }

    pub fn index(&self, position: usize) -> Answer<usize> {
        if let Value::Int(number @ 0..) = self.get(position) {
            Ok(number as usize)
        } else {
            Err(Miss::Unknown)
        }
    }

    /// The values from a position on, or the items of a lone array there.
    pub fn spread(&self, m: &mut Machine, from: usize) -> Flow<Vec<Value>> {
        match self.values.get(from..).unwrap_or_default() {
            [only] if m.tag(only) == "Array" => m.items(only),
            values => Ok(values.to_vec()),
        }
    }
}

/// A modelled library's name without its package: `Map.Entry`, or `listOf`. Empty for other
/// libraries.
pub fn short_name(path: &str) -> &str {
    let mut rest = path;
    while let Some((_, inner)) =
        rest.split_once('.').filter(|_| rest.starts_with(char::is_lowercase))
    {
        rest = inner;
    }
    if rest.len() == path.len() || MODELLED.iter().any(|prefix| path.starts_with(prefix)) {
        rest
    } else {
        ""
    }
}

pub fn constant(m: &mut Machine, path: &str) -> Option<Value> {
    Some(match short_name(path) {
        "System.in" => m.singleton("Stdin"),
        "System.out" => stdio::standard_output(m),
        "System.err" => m.singleton("Stderr"),
        "Boolean.TRUE" => true.into(),
        "Boolean.FALSE" => false.into(),
        "Integer.MAX_VALUE" | "Int.MAX_VALUE" => Value::Int(i32::MAX.into()),
        "Integer.MIN_VALUE" | "Int.MIN_VALUE" => Value::Int(i32::MIN.into()),
        "Long.MAX_VALUE" => Value::Int(i64::MAX),
        "Collections.EMPTY_MAP" => m.map("Map", Vec::new()),
        "Collections.EMPTY_LIST" => m.list("List", Vec::new()),
        "JsonNull" | "JsonNull.INSTANCE" | "NullNode.instance" | "JSONObject.NULL" => {
            m.singleton("JsonNull")
        }
        "EmptyJsonObject" => m.map("JsonObject", Vec::new()),
        "JsonNodeFactory.instance" => m.library_object("Mapper", &[]),
        "Json" | "Json.Default" => m.library_object("Mapper", &[("style", "kotlinx".into())]),
        "McpJson" => m.library_object(
            "Mapper",
            &[
                ("style", "kotlinx".into()),
                ("encodeDefaults", true.into()),
                ("explicitNulls", false.into()),
            ],
        ),
        "MediaType.APPLICATION_JSON_VALUE" | "MediaType.APPLICATION_JSON" => {
            "application/json".into()
        }
        "McpSchema.Role.USER" | "Role.User" => "user".into(),
        "McpSchema.Role.ASSISTANT" | "Role.Assistant" => "assistant".into(),
        _ => return None,
    })
}

pub fn construct(m: &mut Machine, path: &str, a: &Args) -> Answer {
    let name = short_name(path);
    if ["Exception", "Error", "Throwable"].iter().any(|ending| path.ends_with(ending)) {
        let message = a
            .all()
            .find(|value| value.as_object().is_none())
            .cloned()
            .unwrap_or_else(|| m.get(&a.get(0), "message"));
        return Ok(m.library_object("Throwable", &[("class", path.into()), ("message", message)]));
    }
    (lists::construct(m, name, a)
        .or_ask(|| maps::construct(m, name, a))
        .or_ask(|| text::construct(m, name, a)))
    .or_ask(|| json::construct(m, name, a))
    .or_ask(|| stdio::construct(m, name, a))
    .or_ask(|| platform::construct(m, name, a))
    .or_ask(|| libraries::construct(m, path, a))
}

pub fn call_static(m: &mut Machine, context: &Context, path: &str, a: &Args) -> Answer {
    let name = short_name(path);
    (lists::call_static(m, name, a)
        .or_ask(|| maps::call_static(m, name, a))
        .or_ask(|| text::call_static(m, name, a)))
    .or_ask(|| scalars::call_static(m, name, a))
    .or_ask(|| streams::call_static(m, name, a))
    .or_ask(|| sorting::call_static(m, name, a))
    .or_ask(|| threads::call_static(m, name, a))
    .or_ask(|| kotlin::call_static(m, name, a))
    .or_ask(|| json::call_static(m, name, a))
    .or_ask(|| stdio::call_static(m, name, a))
    .or_ask(|| platform::call_static(m, name, a))
    .or_ask(|| reflection::call_static(m, name, a))
    .or_ask(|| libraries::call_static(m, context, path, a))
}

pub fn call(m: &mut Machine, receiver: &Value, name: &str, a: &Args, is_property: bool) -> Answer {
    let tag = m.tag(receiver);
    if is_property && name == "getValue" && tag.is_empty() {
        return Err(Miss::Absent);
    }
    // Kotlin's property is a view, and the methods of that name give iterators.
    let name = if is_property && name == "keys" && m.is_map(receiver) { "keySet" } else { name };
    let may_refuse =
        |m: &Machine| [READ_ONLY, WRAPPED].iter().any(|mark| !m.get(receiver, mark).is_nullish());
    if m.has_handler()
        && receiver.as_object().is_some()
        && may_refuse(m)
        && changes(m, receiver, name)
    {
        m.may_fail(&m.cause(cause::UNMODELLED_FEATURE, "a collection may refuse a change"));
    }
    let answer = match receiver {
        Value::Unknown(unknown) => call_unknown(m, unknown, receiver, name, a),
        Value::Str(string) => {
            text::call(m, string, name, a).or_ask(|| json::call_leaf(m, receiver, name, a))
        }
        Value::Object(_) if streams::is_lazy(m, receiver, name) => {
            Ok(streams::call_lazily(m, receiver, name, a)?)
        }
        Value::Object(_) if m.is_list(receiver) => call_on_list(m, receiver, name, a),
        Value::Object(_) if m.is_map(receiver) => {
            json::call(m, receiver, name, a).or_ask(|| maps::call(m, receiver, name, a))
        }
        Value::Object(_) => match tag {
            "" => reflection::call(m, receiver, name, a),
            "Annotation" | "Variable" => reflection::call(m, receiver, name, a),
            "StringBuilder" | "Regex" => text::call_object(m, receiver, name, a),
            "Thread" | "Executor" | "Job" => threads::call(m, receiver, name, a),
            "Comparator" => sorting::call(m, receiver, name, a),
            "Mapper" => json::call_mapper(m, receiver, name, a),
            "JsonNull" | "JsonMissing" => json::call_leaf(m, receiver, name, a),
            "Stdin" | "Stdout" | "Stderr" | "Resource" => stdio::call(m, receiver, name, a),
            "LombokBuilder" => classes::lombok_builder(m, receiver, name, a),
            _ => platform::call(m, receiver, name, a)
                .or_ask(|| libraries::call(m, receiver, name, a, is_property)),
        },
        _ => scalars::call(m, receiver, name, a).or_ask(|| json::call_leaf(m, receiver, name, a)),
    };
    let is_basic = receiver.as_str().is_some() || m.is_list(receiver) || m.is_map(receiver);
    if answer.is_ok()
        && is_basic
        && !a.named.iter().all(|(argument, _)| reads_named(name, argument))
    {
        return Err(Miss::Unknown);
    }
    answer.or_ask(|| reflection::of_any(m, receiver, name))
}

fn call_on_list(m: &mut Machine, list: &Value, name: &str, a: &Args) -> Answer {
    json::call(m, list, name, a)
        .or_ask(|| lists::call(m, list, name, a))
        .or_ask(|| edits::call(m, list, name, a))
        .or_ask(|| streams::call(m, list, name, a))
}

/// The named arguments that the models of texts and collections read. Any other would be ignored.
fn reads_named(method: &str, argument: &str) -> bool {
    match method {
        "contains" | "equals" | "contentEquals" | "startsWith" | "endsWith" => {
            argument == "ignoreCase"
        }
        "split" => argument == "limit",
        "joinToString" => matches!(argument, "separator" | "prefix" | "postfix" | "transform"),
        _ => method.starts_with("substring") && argument == "missingDelimiterValue",
    }
}

fn call_unknown(
    m: &mut Machine,
    unknown: &Unknown,
    receiver: &Value,
    name: &str,
    a: &Args,
) -> Answer {
    let is_filled = unknown.ty == Sort::Text && unknown.truthy == Some(true);
    Ok(match name {
        "isEmpty" | "isBlank" | "isNullOrEmpty" | "isNullOrBlank" if is_filled => false.into(),
        "isNotEmpty" | "isNotBlank" if is_filled => true.into(),
        "ifEmpty" | "ifBlank" if is_filled => receiver.clone(),
        "equals" | "equalsIgnoreCase" => crate::runtime::operators::same(m, receiver, &a.get(0)),
        "toString" | "orEmpty" | "getBytes" | "toByteArray" if unknown.ty == Sort::Text => {
            receiver.clone()
        }
        _ if is_filled
            && [
                "trim",
                "strip",
                "trimIndent",
                "trimMargin",
                "toLowerCase",
                "toUpperCase",
                "lowercase",
                "uppercase",
            ]
            .contains(&name) =>
        {
            Unknown { hint: Hint::None, ..unknown.clone() }.into()
        }
        _ => return libraries::kotlin_sdk::route(m, name, a),
    })
}
