//! Calls into code that has no model, and what they may do to their arguments.

use std::rc::Rc;

use super::Special;
use super::access::{self, Location};
use super::values::{self, is_struct, plain};
use crate::engine::{Arguments, Cause, Flow, Hint, Kind, ObjectId, Signal, Type, Unknown, Value};
use crate::{Machine, builtins, libraries};

/// A function with one of these words in its name is taken to fill the structs, maps and slices
/// that it is given.
const FILLING_WORDS: &[&str] = &[
    "Unmarshal",
    "Decode",
    "Parse",
    "Process",
    "Scan",
    "Load",
    "Read",
    "Bind",
    "Copy",
    "Merge",
    "Fill",
    "Populate",
    "Default",
    "Apply",
    "Update",
    "Sort",
    "Shuffle",
    "Reverse",
    "Inject",
    "Insert",
    "Map",
    "Struct",
];
/// Packages whose functions exist to change what they are given, whatever their names.
const FILLING_PACKAGES: &[&str] = &["sort.", "slices.", "maps.", "container/heap."];
/// Packages whose functions call those that they are given, before they return.
const CALLING_PACKAGES: &[&str] = &[
    "bytes.",
    "strings.",
    "sort.",
    "slices.",
    "maps.",
    "math/rand",
    "io/fs.",
    "path/filepath.",
    "golang.org/x/exp/",
    "github.com/samber/lo.",
];
/// Packages whose types are containers. A method that a model of one lacks may change the contents.
const CONTAINER_PACKAGES: &[&str] = &["bytes", "strings", "sync", "atomic", "json", "orderedmap"];
const LOGGING_WORDS: &[&str] = &["Error", "Warn", "Print", "Fatal", "Panic", "Msg", "Err"];
/// A server, or a struct or list that holds one.
const STEPS_TO_SERVER: u32 = 3;

/// A field or method of an unknown.
pub fn part(owner: &Value, name: &str) -> Value {
    let Some(owner) = owner.as_unknown() else { return owner.clone() };
    let hint = match &owner.hint {
        Hint::Member(path) if path.len() < 200 => Hint::Member(format!("{path}.{name}").into()),
        _ => Hint::None,
    };
    Unknown { hint, ..Unknown::new(owner.cause.clone(), Type::Any) }.into()
}

/// Calls an unknown function. One that has no `name` is a function value, such as an option, and
/// may change anything.
pub fn call(m: &mut Machine, callee: &Unknown, name: Option<&str>, arguments: &Arguments) -> Flow {
    let is_vital = std::mem::take(&mut m.runtime.is_vital);
    m.runtime.unmodelled_calls += 1;
    let cause = &callee.cause;
    m.seen.called_dependencies.extend(cause.dependency.iter().map(ToString::to_string));
    let is_named =
        |words: &[&str]| name.is_some_and(|name| words.iter().any(|word| name.contains(word)));
    if is_named(LOGGING_WORDS) {
        builtins::system::note_words(m, &arguments.positional);
    }
    match name.unwrap_or_default().trim_end_matches("ln").trim_end_matches(['f', 'w']) {
        "Fatal" | "Panic" | "FatalContext" => return Err(builtins::system::fail(m)),
        "Error" | "Wrap" | "New" if cause.reason.contains("errors") => {
            return Ok(Unknown {
                truthy: Some(true),
                ..Unknown::new(cause.clone(), Type::Defined)
            }
            .into());
        }
        "Run" | "Listen" | "Start" if m.runtime.goroutines > 0 && !m.seen.deferred.is_empty() => {
            return Err(Signal::Stuck);
        }
        _ => {}
    }
    let is_standard = matches!(&callee.hint, Hint::Member(path) if cause.dependency.is_none()
        && libraries::is_standard(path.rsplit_once('/').map_or("", |(folder, _)| folder)));
    for argument in arguments.positional.iter().chain([&arguments.this]) {
        if !is_standard
            && holds_server(m, argument, STEPS_TO_SERVER)
            && !is_named(&["Session", "Notif", "Send"])
        {
            m.seen.escapes.push(cause.clone());
        }
    }
    for argument in arguments.positional.iter().chain([&arguments.this]) {
        if let Some(Location::Whole(id)) =
            access::target(m, argument).filter(|_| is_buffer(m, argument))
        {
            forget_fields(m, id, cause, true);
        }
    }
    let is_from = |packages: &[&str]| matches!(&callee.hint, Hint::Member(path) if packages.iter().any(|known| path.starts_with(known)));
    if is_from(CALLING_PACKAGES) {
        for function in &arguments.positional {
            if function.as_object().is_some_and(|id| {
                matches!(m.heap[id].kind, Kind::Closure(..) | Kind::Special(Special::Bound(..)))
            }) {
                m.perhaps(cause, &mut |m| {
                    super::call::with(m, function, [values::unknown(cause)])
                })?;
            }
        }
    }
    let is_filling = name.is_none() || is_named(FILLING_WORDS) || is_from(FILLING_PACKAGES);
    for argument in &arguments.positional {
        if let Some(bytes) =
            argument.as_object().filter(|_| is_named(&["Read"]) && values::is_bytes(m, argument))
        {
            super::sharing::write_bytes(m, bytes, values::unknown(cause));
        }
        if !m.seen.servers.is_empty() && !is_standard && registers(m, argument) {
            m.seen.escapes.push(cause.clone());
        }
        if !holds_server(m, argument, 0) {
            forget(m, argument, cause, is_filling);
        }
    }
    let hint = if let Hint::Member(_) = callee.hint { callee.hint.clone() } else { Hint::None };
    let is_made = name.is_some_and(|name| name.starts_with("New") || name.starts_with("Must"));
    let ty = if is_made { Type::Defined } else { Type::Any };
    // A constructor gives nil only with an error, and this one would end the program.
    Ok(Unknown { cause: cause.clone(), ty, truthy: (is_made && is_vital).then_some(true), hint }
        .into())
}

/// Makes the receiver of a method without a model unknown, if it is or embeds a model's container.
pub fn forget_container(m: &mut Machine, receiver: &Value, cause: &Rc<Cause>) {
    let program = m.runtime.program.clone();
    let mut pending = vec![receiver.clone()];
    let mut seen = Vec::new();
    while let Some(value) = pending.pop() {
        let id = match access::target(m, &value) {
            Some(Location::Whole(id)) => Some(id),
            _ => value.as_object().filter(|_| is_struct(m, &value)),
        };
        let Some(id) = id.filter(|id| !seen.contains(id)) else { continue };
        seen.push(id);
        let ty = values::object_type(m, id);
        match program.modelling_package(ty) {
            Some(package) if CONTAINER_PACKAGES.contains(&package.name.as_str()) => {
                forget_fields(m, id, cause, true)
            }
            Some(_) => {}
            None => {
                let structure = program.structure(ty);
                let embedded = structure.fields().iter().filter(|field| field.is_embedded);
                let fields = embedded.filter_map(|field| m.heap[id].properties.get(&field.name));
                let parts: Vec<Value> = fields.map(|field| field.value.clone()).collect();
                // The method may as well belong to an embedded type of another library.
                if parts.iter().all(|part| part.doubt().is_none()) {
                    pending.extend(parts);
                }
            }
        }
    }
}

/// A model's writer, such as `strings.Builder`. Whoever gets one writes to it.
fn is_buffer(m: &Machine, pointer: &Value) -> bool {
    let program = &m.runtime.program;
    values::type_of(m, pointer).is_some_and(|ty| {
        program.structure(ty).element().is_some_and(|target| program.is_modelled(target))
            && program.has_method(ty, "Write") == Some(true)
    })
}

/// Whether the value is a function of the package that would add to a server if it were called.
fn registers(m: &Machine, value: &Value) -> bool {
    let function = match value.as_object().map(|id| &m.heap[id].kind) {
        Some(Kind::Closure(function, _) | Kind::Special(Special::Bound(function, ..))) => function,
        _ => return false,
    };
    let adds = |name: &str| {
        ["AddTool", "AddPrompt", "AddResource"].contains(&name.trim_end_matches('s'))
            || (name.to_lowercase().starts_with("register") && name.contains("Tool"))
    };
    function
        .signature
        .syntax
        .contains(&|node| node.kind.ends_with("identifier") && adds(node.text()))
}

fn holds_server(m: &mut Machine, value: &Value, steps: u32) -> bool {
    let mut compared = 0;
    let is_found = leads_to_server(m, value, steps, &mut compared);
    m.count_search(compared);
    is_found
}

fn leads_to_server(m: &Machine, value: &Value, steps: u32, compared: &mut usize) -> bool {
    const MOST_PARTS: usize = 40;
    let value = values::assumed(plain(m, value));
    let Some(mut id) = value.as_object().filter(|_| !m.seen.servers.is_empty()) else {
        return false;
    };
    *compared += m.seen.servers.len();
    if m.seen.servers.iter().any(|server| server.handle.is(&value)) {
        return true;
    }
    if let Some(Location::Whole(target)) = access::target(m, &value) {
        id = target;
    }
    let object = &m.heap[id];
    let parts = object
        .properties
        .iter()
        .map(|field| &field.value)
        .chain(object.list().into_iter().flatten());
    // A model's wrapper, such as an HTTP handler, offers no way to register anything.
    steps > 0
        && !m.runtime.program.is_modelled(values::object_type(m, id))
        && parts.take(MOST_PARTS).any(|part| leads_to_server(m, part, steps - 1, compared))
}

/// Makes unknown what a callee may write through a value. A pointer to a plain variable is always
/// written.
pub fn forget(m: &mut Machine, value: &Value, cause: &Rc<Cause>, is_filled: bool) {
    let inner = values::assumed(plain(m, value));
    match (access::target(m, &inner), inner.as_object()) {
        (Some(Location::Whole(id)), _) if is_filled => forget_fields(m, id, cause, false),
        (Some(Location::Whole(_)), _) => {}
        (Some(location), _) => {
            let held = access::read(m, &location);
            if matches!(access::target(m, &held), Some(Location::Whole(_))) {
                forget(m, &held, cause, is_filled);
            }
            access::write(m, &location, values::unknown(cause));
        }
        _ if !is_filled || is_struct(m, &inner) => {}
        (_, Some(id)) if !matches!(values::marked(m, &inner, super::NIL), Value::Bool(true)) => {
            let object = m.heap.edit(id);
            object
                .list_mut()
                .into_iter()
                .flatten()
                .for_each(|item| *item = item.clone().maybe(cause));
            if let Some(map) = object.map_mut() {
                map.values_mut().for_each(|(_, value)| *value = value.clone().maybe(cause));
                object.open = Some(cause.clone());
            }
            let count = object.list().map_or(0, Vec::len);
            super::sharing::publish(m, id, 0..count, false);
        }
        _ => {}
    }
}

/// Makes a struct's exported fields, or all of them, unknown.
pub fn forget_fields(m: &mut Machine, id: ObjectId, cause: &Rc<Cause>, all: bool) {
    let fields: Vec<_> = m.heap[id]
        .properties
        .iter()
        .map(|field| (field.key.clone(), field.value.clone()))
        .collect();
    for (name, old) in fields {
        match old.as_object() {
            Some(inner) if is_struct(m, &old) => forget_fields(m, inner, cause, all),
            _ if all || name.starts_with(char::is_uppercase) => {
                access::write(m, &Location::Field(id, name), values::unknown(cause));
            }
            _ => {}
        }
    }
}
