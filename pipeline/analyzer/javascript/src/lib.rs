//! The analyzer's front end for JavaScript and TypeScript, as Node runs them.

mod builtins;
mod front;
mod libraries;
mod lower;
mod project;
mod runtime;
mod syntax;

use engine::front_end::Reader;
use mcp_passport_analyzer_engine as engine;

pub const READER: Reader = Reader {
    ecosystem: "npm",
    endings: &[".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"],
    front_end: front::front_end,
};

type Machine = engine::Machine<runtime::JavaScript>;
type Node = engine::Node<runtime::JavaScript>;
type Native = engine::Native<runtime::JavaScript>;
