//! The server that every SDK's model builds, and the handle that the evaluator lists.

use mcp_passport_analyzer_engine::{Arguments, LIST_KINDS, host};

use super::data;
use crate::builtins::{Answer, Miss, streams};
use crate::prelude::*;

pub fn new(m: &mut Machine, info: Value, instructions: Value) -> Value {
    let server =
        m.library_object("Server", &[("serverInfo", info), ("instructions", instructions)]);
    for (kind, _) in LIST_KINDS {
        let list = m.list("List", Vec::new());
        m.set(&server, kind, list);
    }
    server
}

pub fn register(m: &mut Machine, server: &Value) -> Flow {
    let functions = host::functions();
    let register = functions.iter().find(|(name, _)| *name == "register_server");
    register.map_or(Ok(Value::Null), |(_, register)| {
        register(m, Arguments::new(Value::Null, [server.clone()]))
    })
}

pub fn serve(m: &mut Machine, server: &Value, transport: Value) -> Flow {
    host::serve(m, Arguments::new(Value::Null, [server.clone(), transport]))
}

fn remove(m: &mut Machine, server: &Value, kind: &str, identity: &Value) -> Flow {
    let key = LIST_KINDS.iter().find(|(name, _)| *name == kind).map_or("name", |(_, key)| key);
    let list = m.get(server, kind);
    let entries = m.items(&list)?;
    let may_be_named = |entry: &Value| {
        identity.doubt().is_some() || m.get(&entry.clone().present(), key).is(identity)
    };
    if entries.iter().any(may_be_named) {
        let kept = streams::gather(m, &list, |m, entry| {
            streams::keep_if(
                m,
                entry.clone(),
                &crate::runtime::operators::same(m, &m.get(&entry, key), identity),
                false,
            )
        })?;
        if let Some(items) = list.as_object().and_then(|id| m.heap.edit(id).list_mut()) {
            *items = kept;
        }
    }
    Ok(Value::Null)
}

/// Adds a definition, or the one in a specification. It replaces any of the same name.
pub fn add(m: &mut Machine, server: &Value, kind: &str, entry: &Value) -> Flow {
    if entry.has_alternatives() {
        return m.split(entry, &mut |m, entry| add(m, server, kind, &entry));
    }
    let definition =
        if m.tag(entry) == "Specification" { m.get(entry, "definition") } else { entry.clone() };
    if definition.has_alternatives() {
        return add(m, server, kind, &definition);
    }
    if !data::is_data(m.tag(&definition)) {
        let unknown = m.unknown_from_any([&definition], Sort::Any, "a definition is not modelled");
        m.push(&m.get(server, kind), unknown);
        return Ok(Value::Null);
    }
    let kind = if m.tag(&definition) == "ResourceTemplate" { "resourceTemplates" } else { kind };
    let is_template = kind == "resources"
        && m.get(server, "lists templates apart").is(&true.into())
        && m.get(&definition, "uri").as_str().is_some_and(|uri| uri.contains('{'));
    if is_template {
        m.push(&m.get(server, kind), m.unmodelled("a resource whose address is a template"));
        return Ok(Value::Null);
    }
    if let Some(identity @ Value::Str(_)) =
        LIST_KINDS.iter().find(|(name, _)| *name == kind).map(|(_, key)| m.get(&definition, key))
    {
        remove(m, server, kind, &identity)?;
    }
    m.push(&m.get(server, kind), definition);
    Ok(Value::Null)
}

pub fn add_all(m: &mut Machine, server: &Value, kind: &str, entries: &Value) -> Flow {
    m.for_each(entries, &mut |m, entry| add(m, server, kind, &entry)).map(|()| Value::Null)
}

/// `tools`, for a method whose name ends in `Tool` or `Tools`.
pub fn kind_of(method: &str) -> Option<&'static str> {
    let noun = method.trim_start_matches("add").trim_start_matches("remove").trim_end_matches('s');
    LIST_KINDS
        .iter()
        .map(|(kind, _)| *kind)
        .find(|kind| kind.trim_end_matches('s').eq_ignore_ascii_case(noun))
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    let is_definition = a
        .find("name", usize::MAX / 2)
        .or(a.find("uri", usize::MAX / 2))
        .or(a.find("uriTemplate", usize::MAX / 2))
        .is_none()
        && a.len() + a.named.len() <= 2
        && a.get(0).as_str().is_none();
    let first = a
        .values
        .first()
        .filter(|_| !(a.has_trailing_lambda && a.len() == 1))
        .or(a.named.first().map(|(_, value)| value))
        .cloned()
        .unwrap_or(Value::Null);
    Ok(match kind_of(name) {
        Some(kind) if name.starts_with("add") && name.ends_with('s') => {
            add_all(m, this, kind, &first)?
        }
        Some(kind) if name.starts_with("add") && is_definition => add(m, this, kind, &first)?,
        Some(kind) if name.starts_with("remove") && name.ends_with('s') => m
            .for_each(&first, &mut |m, identity| remove(m, this, kind, &identity))
            .map(|()| Value::Null)?,
        Some(kind) if name.starts_with("remove") => remove(m, this, kind, &first)?,
        _ if name == "getAsyncServer" => this.clone(),
        _ if name == "getServerInfo" => m.get(this, "serverInfo"),
        _ => return Err(Miss::Absent),
    })
}

/// The handle's `list(kind)` and `info()`.
pub fn answer(m: &mut Machine, server: &Value, method: &str, kind: &Value) -> Flow {
    let Some(kind) = kind.as_str().filter(|_| method == "list") else {
        let mut instructions = m.get(server, "instructions");
        if crate::runtime::calls::is_callable(m, &instructions) {
            instructions = m.apply(&instructions, &[])?;
        }
        return Ok(m.record(&[
            ("serverInfo", m.get(server, "serverInfo")),
            ("instructions", instructions),
        ]));
    };
    let capabilities = m.get(server, "capabilities");
    let is_withheld = m.tag(&capabilities) == "ServerCapabilities"
        && m.get(&capabilities, if kind.starts_with("resource") { "resources" } else { kind })
            .is_nullish();
    let list = m.get(server, kind);
    match m.items(&list)?.iter().find_map(|entry| name_of(m, entry).doubt().cloned()) {
        _ if is_withheld => Ok(Value::Null),
        Some(cause) if kind.as_str() == "tools" => with_strays(m, &list, &cause),
        _ => Ok(list),
    }
}

fn name_of(m: &Machine, entry: &Value) -> Value {
    m.get(entry.inner(), "name")
}

/// Where part of the list is unknown, any tool that was built may be in it.
fn with_strays(m: &mut Machine, list: &Value, cause: &Rc<Cause>) -> Flow {
    let mut entries = m.items(list)?;
    let mut names: rustc_hash::FxHashSet<Str> =
        entries.iter().filter_map(|entry| name_of(m, entry).as_str().cloned()).collect();
    let built: Vec<Value> = m
        .heap
        .iter()
        .map(|(id, _)| Value::from(id))
        .filter(|object| matches!(m.tag(object), "Tool" | "ToolCallback"))
        .collect();
    for object in built.into_iter().rev() {
        let tool =
            if m.tag(&object) == "Tool" { object } else { super::spring_ai::tool_of(m, &object)? };
        if name_of(m, &tool).as_str().is_some_and(|name| names.insert(name.clone())) {
            entries.push(tool.maybe(cause));
        }
    }
    Ok(m.list("List", entries))
}
