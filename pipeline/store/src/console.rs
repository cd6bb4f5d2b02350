//! Progress and notes. A reader that has gone, or a full disk, must not end a run.

use std::fmt;
use std::io::{self, Write};

/// Writes a line to standard error. Unlike `eprintln!`, it never panics.
#[macro_export]
macro_rules! say {
    ($($format:tt)*) => { $crate::console::line(format_args!($($format)*)) };
}

/// Tells the user of something that does not end the run.
pub fn note(text: &str) {
    say!("note: {}", mcp_passport_model::text::visible(text));
}

pub fn line(text: fmt::Arguments) {
    _ = writeln!(io::stderr().lock(), "{text}");
}
