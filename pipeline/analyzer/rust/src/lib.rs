//! The analyzer's front end for Rust.
//!
//! [`project`] reads crates into items, [`lower`] turns a function into the evaluator's nodes when
//! it is first called, and [`runtime`] gives those their meaning. Libraries are Rust files under
//! `models/`, which are evaluated like any other crate; [`libraries`] stands in for their
//! procedural macros.

mod builtins;
mod front;
mod libraries;
mod lower;
mod project;
mod runtime;
mod syntax;

use mcp_passport_analyzer_engine as engine;
use mcp_passport_analyzer_engine::front_end::Reader;

/// Reads Cargo packages.
pub const READER: Reader =
    Reader { ecosystem: "cargo", endings: &[".rs"], front_end: front::front_end };

type Machine = engine::Machine<runtime::Rust>;
type Node = engine::Node<runtime::Rust>;
