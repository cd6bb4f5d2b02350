//! Streams: resources on the class path, and the standard ones, over which a hand-written server is
//! asked for its lists.

use mcp_passport_analyzer_engine::{Halt, LIST_KINDS};
use serde_json::json;

use super::{Answer, Miss, json, maps, text};
use crate::libraries::server;
use crate::prelude::*;

/// A request's id is its position here.
const REQUESTS: [&str; 6] = [
    "initialize",
    "notifications/initialized",
    "tools/list",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
];
const FIRST_LIST: usize = 2;

pub fn standard_output(m: &mut Machine) -> Value {
    let console = m.singleton("Console");
    let replaced = m.get(&console, "out");
    if replaced.is_nullish() { m.singleton("Stdout") } else { replaced }
}

/// A stream on a file of the class path. A file that the package lacks may yet be made by its
/// build.
pub fn resource(m: &mut Machine, path: &str) -> Value {
    match m
        .runtime
        .program
        .clone()
        .resource(path.trim_start_matches("classpath:").trim_start_matches('/'))
    {
        Some(text) => m.library_object("Resource", &[("text", text.into())]),
        None => {
            m.unknown(cause::RUN_TIME_INPUT, format!("the resource {path} is not in the package"))
        }
    }
}

fn read_line(m: &mut Machine, stdin: &Value) -> Answer {
    let position = match m.get(stdin, "position") {
        Value::Null => 0,
        Value::Int(position) => position as usize,
        _ => return Err(Signal::Stuck.into()),
    };
    if position > 0 && !m.seen.is_serving() {
        // A request may have been handed to another thread.
        crate::front::run_deferred(m)?;
    }
    let Some(method) = REQUESTS.get(position) else { return Err(finish(m)?.into()) };
    m.set(stdin, "position", Value::Int(position as i64 + 1));
    let mut request = json!({ "jsonrpc": "2.0", "id": position, "method": method, "params": {} });
    match position {
        0 => {
            request["params"] = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "mcp-passport", "version": "1" } })
        }
        1 => {
            request.as_object_mut().map(|fields| fields.shift_remove("id"));
        }
        _ => {}
    }
    Ok(request.to_string().into())
}

/// Lists what has been answered, and gives the signal that ends the run.
pub fn finish(m: &mut Machine) -> Flow<Signal> {
    let stdout = m.singleton("Stdout");
    let results: Vec<Value> =
        (0..REQUESTS.len()).map(|id| m.get(&stdout, &id.to_string())).collect();
    if results[0].is_nullish() && results[FIRST_LIST].is_nullish() {
        return Ok(Signal::Stuck);
    }
    let field = |m: &mut Machine, result: &Value, name: &str| {
        if result.is_nullish() {
            Ok(Value::Null)
        } else {
            maps::get_or(m, result, &name.into(), &mut |_| Ok(Value::Null))
        }
    };
    let info = field(m, &results[0], "serverInfo")?;
    let instructions = field(m, &results[0], "instructions")?;
    let handle = server::new(m, info, instructions);
    for ((kind, _), result) in LIST_KINDS.iter().zip(&results[FIRST_LIST..]) {
        let mut entries = field(m, result, kind)?;
        if entries.is_nullish() && *kind == "tools" {
            entries = m.unknown(cause::UNREACHED, "the answer to tools/list was not seen");
        }
        if !entries.is_nullish() {
            m.items(&entries)?.into_iter().for_each(|entry| m.push(&m.get(&handle, kind), entry));
        }
        if let Value::Str(_) = field(m, result, "nextCursor")? {
            m.push(
                &m.get(&handle, kind),
                Value::any_entries(
                    &m.cause(cause::UNMODELLED_FEATURE, "further pages are not asked for"),
                ),
            );
        }
    }
    server::serve(m, &handle, "stdio".into())?;
    Ok(Signal::Halt(Halt::Listed))
}

fn write(m: &mut Machine, stdout: &Value, value: &Value) -> Flow {
    let stdin = m.singleton("Stdin");
    let Value::Int(next) = m.get(&stdin, "position") else { return Ok(Value::Null) };
    let text = text::to_text(m, value)?;
    let Ok(message) = json::parse(m, &text, false) else { return Ok(Value::Null) };
    // An answer belongs to the latest request, whatever has become of its id.
    if let Some(result) = m.entry(&message, "result") {
        m.set(stdout, &(next - 1).to_string(), result.present());
    }
    Ok(Value::Null)
}

pub fn construct(m: &mut Machine, class: &str, a: &Args) -> Answer {
    let is_wrapper = [
        "BufferedReader",
        "InputStreamReader",
        "BufferedInputStream",
        "Scanner",
        "PrintWriter",
        "PrintStream",
        "BufferedWriter",
        "OutputStreamWriter",
        "BufferedOutputStream",
    ]
    .contains(&class);
    match m.tag(&a.get(0)) {
        "Stdin" | "Stdout" | "Stderr" | "Resource" if is_wrapper => Ok(a.get(0)),
        _ if class == "FileOutputStream"
            && m.path_in(&a.get(0)).is_some_and(|path| path.ends_with("FileDescriptor.out")) =>
        {
            Ok(m.singleton("Stdout"))
        }
        _ if class == "ClassPathResource" && a.len() == 1 => Ok(resource(m, &a.text(0)?)),
        _ => Err(Miss::Absent),
    }
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    Ok(match name {
        "System.setOut" => {
            let console = m.singleton("Console");
            m.set(&console, "out", a.get(0));
            Value::Null
        }
        "println" | "print" => {
            let out = standard_output(m);
            m.send(&out, name, &a.values)?
        }
        "readLine" | "readlnOrNull" | "readln" => {
            let stdin = m.singleton("Stdin");
            read_line(m, &stdin)?
        }
        "IOUtils.toString" | "StreamUtils.copyToString" if m.tag(&a.get(0)) == "Resource" => {
            m.get(&a.get(0), "text")
        }
        _ => return Err(Miss::Absent),
    })
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    Ok(match (m.tag(this), name) {
        (
            _,
            "bufferedReader" | "reader" | "bufferedWriter" | "writer" | "buffered" | "asSource"
            | "asSink" | "asInput" | "openStream" | "getInputStream",
        ) => this.clone(),
        (_, "flush" | "close" | "newLine") => Value::Null,
        ("Stdin", "readLine" | "nextLine") => read_line(m, this)?,
        ("Stdin", "hasNextLine" | "hasNext" | "ready") | ("Resource", "exists") => true.into(),
        ("Stdin", "lines" | "lineSequence") => this.clone(),
        ("Stdin", "forEachLine" | "forEach") => loop {
            let line = read_line(m, this)?;
            m.apply(&a.last(), &[line])?;
        },
        ("Stdout", "println" | "print" | "write" | "append") if a.len() == 1 => {
            write(m, this, &a.get(0))?
        }
        ("Resource", "readAllBytes" | "readBytes" | "readText" | "getContentAsString") => {
            m.get(this, "text")
        }
        ("Resource", "lines") => m.send(&m.get(this, "text"), "lines", &[])?,
        _ => return Err(Miss::Absent),
    })
}
