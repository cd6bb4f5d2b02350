//! The analyzer's front end for Go: it evaluates a module from `func main` until a server would
//! answer.

mod builtins;
mod front;
mod libraries;
mod lower;
mod project;
mod runtime;
mod syntax;

use mcp_passport_analyzer_engine as engine;
use mcp_passport_analyzer_engine::front_end::Reader;

pub const READER: Reader =
    Reader { ecosystem: "golang", endings: &[".go"], front_end: front::front_end };

type Machine = engine::Machine<runtime::Go>;
type Node = engine::Node<runtime::Go>;
type Function = engine::Function<runtime::Go>;
