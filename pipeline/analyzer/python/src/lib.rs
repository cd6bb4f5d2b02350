//! The analyzer's front end for Python, as CPython runs it.

mod builtins;
mod front;
mod libraries;
mod lower;
mod project;
mod runtime;
mod syntax;

use engine::front_end::Reader;
use mcp_passport_analyzer_engine as engine;

pub const READER: Reader =
    Reader { ecosystem: "pypi", endings: &[".py"], front_end: front::front_end };

type M = engine::Machine<runtime::Python>;
type Node = engine::Node<runtime::Python>;
type Code = engine::Code<runtime::Python>;
