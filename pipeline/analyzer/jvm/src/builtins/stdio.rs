//! Streams: resources on the class path, and the standard ones, over which a hand-written server is
//! asked for its lists.

use mcp_passport_analyzer_engine::{Arguments, host};

use super::{Answer, Miss, text};
use crate::prelude::*;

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

fn read_line(m: &mut Machine) -> Answer {
    host::listen(m, Arguments::default())?;
    Ok(m.read_request()?)
}

fn write(m: &mut Machine, value: &Value) -> Flow {
    if m.requests_made() != Some(0) {
        let text = text::to_text(m, value)?;
        m.note_message(&text)?;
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
        "readLine" | "readlnOrNull" | "readln" => read_line(m)?,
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
        ("Stdin", "readLine" | "nextLine") => read_line(m)?,
        ("Stdin", "hasNextLine" | "hasNext" | "ready") | ("Resource", "exists") => true.into(),
        ("Stdin", "lines" | "lineSequence") => this.clone(),
        ("Stdin", "forEachLine" | "forEach") => loop {
            let line = read_line(m)?;
            m.apply(&a.last(), &[line])?;
        },
        ("Stdout", "println" | "print" | "write" | "append") if a.len() == 1 => {
            write(m, &a.get(0))?
        }
        ("Resource", "readAllBytes" | "readBytes" | "readText" | "getContentAsString") => {
            m.get(this, "text")
        }
        ("Resource", "lines") => m.send(&m.get(this, "text"), "lines", &[])?,
        _ => return Err(Miss::Absent),
    })
}
