//! Writing results and errors.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use mcp_passport_model::text::{is_invisible, visible};
use mcp_passport_store::say;
use mcp_passport_workstation::rewrite::rewrite;
use serde::Serialize;

/// Prints a result. Unlike `println!`, a closed pipe is an error and no panic.
pub fn text(text: &str) -> anyhow::Result<()> {
    Ok(writeln!(io::stdout().lock(), "{}", text.trim_end_matches('\n'))?)
}

/// Prints a result as JSON.
pub fn json(value: &impl Serialize) -> anyhow::Result<()> {
    text(&json_text(value)?)
}

/// A result as JSON. Invisible characters are written as `\u` escapes, which read back the same.
pub fn json_text(value: &impl Serialize) -> anyhow::Result<String> {
    let mut shown = String::new();
    for c in serde_json::to_string_pretty(value)?.chars() {
        if is_invisible(c) {
            shown.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            shown.push(c);
        }
    }
    Ok(shown)
}

/// Writes a result to a file, or prints it.
pub fn write(path: Option<&Path>, result: &str) -> anyhow::Result<()> {
    let Some(path) = path else { return text(result) };
    rewrite(path, format!("{}\n", result.trim_end()).as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))
}

/// As `fail`, for a command whose failures have a status of their own.
pub fn fail_with(status: u8, error: &anyhow::Error) -> ExitCode {
    fail(error);
    status.into()
}

/// Reports an error with its causes. A reader that stopped early, as `head` does, needs no message.
pub fn fail(error: &anyhow::Error) -> ExitCode {
    if error
        .downcast_ref::<io::Error>()
        .is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe)
    {
        for line in format!("error: {error:#}").lines() {
            say!("{}", visible(line));
        }
    }
    ExitCode::FAILURE
}
