//! What evaluated code does to the world outside it: at start-up, and in a call of a tool.

mod address;
mod arguments;
mod braces;
mod calling;
mod commands;
mod flow;
mod origins;
mod outline;
mod record;
mod scripted;
mod sinks;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use address::{addresses_in, host_of};
pub use arguments::ToolCall;
pub(super) use braces::outline_by_braces;
pub use calling::Resumable;
pub use commands::leaves_source_alone;
pub use origins::{Origin, Origins, Role};
pub use outline::{Digest, Outline};
pub(super) use scripted::ARGUMENTS;
pub use sinks::Sink;

use super::{Cause, Place, Str, Value};
use crate::EffectKind;

/// Stands for the whole environment among the variables.
pub const ALL_VARIABLES: &str = "*";
/// Stands for one variable whose name is not known.
pub(super) const SOME_VARIABLE: &str = "?";
const MOST_GAPS: usize = 8;

/// One effect, as it was met on one path of calls.
#[derive(Clone, Debug, PartialEq)]
pub struct Occurrence {
    pub kind: EffectKind,
    pub target: Option<String>,
    pub operation: Option<String>,
    /// Everything that reaches it.
    pub origins: Vec<Origin>,
    /// The parameters that are a part of the command, query, path or host, and that nothing has
    /// looked at on the way.
    pub unchecked: Vec<Str>,
    /// Whether such a parameter is the whole of it.
    pub is_wholly_given: bool,
    /// Whether it is a process that is known to change no source file.
    pub is_harmless: bool,
    /// From the outermost call to the effect.
    pub calls: Vec<Place>,
}

/// What a start-up, or the calls of one tool, have been seen to do. It is never undone.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub occurrences: Vec<Occurrence>,
    /// Why more may happen, each with the library that it is put down to.
    pub gaps: Vec<(Rc<Cause>, Option<Str>)>,
    /// The places in the package that a call has passed.
    pub reached: FxHashSet<Place>,
    /// The parameters that a test has been applied to.
    checked: Vec<Str>,
}

impl Trace {
    pub fn add_gap(&mut self, cause: Rc<Cause>, library: Option<Str>) {
        let is_same = |(earlier, known): &(Rc<Cause>, Option<Str>)| {
            earlier.reason == cause.reason || library.is_some() && *known == library
        };
        // Counted by kind, so that many libraries leave room for a graver cause.
        let alike = self.gaps.iter().filter(|(earlier, _)| earlier.kind == cause.kind);
        if alike.count() < MOST_GAPS && !self.gaps.iter().any(is_same) {
            self.gaps.push((cause, library));
        }
    }
}

/// What a machine keeps in order to fill its traces.
#[derive(Clone, Default)]
pub(super) struct Tracing {
    /// The number of the tool that is being called.
    pub tool: Option<u32>,
    /// How many places in the package have been passed.
    pub visits: u64,
    /// Functions that start-up has left for a signal or the program's end.
    pub end_hooks: Vec<Value>,
    /// The step at which the call last reached new code.
    advanced_at: u64,
    /// The step at which it began, or last met a new effect.
    found_at: u64,
    /// Whether it now passes over the functions that it has been through.
    pub is_idle: bool,
    rows: RefCell<FxHashMap<Str, sinks::Rows>>,
    /// By the address of its cause: what a call into a library gave. Data that is taken out of that
    /// keeps the cause, but not always the path.
    results: FxHashMap<*const Cause, (Rc<Cause>, Str)>,
}
