//! The evaluator that every language shares: values, heap, fuel and branching.
//!
//! A front end lowers source into [`Node`]s and supplies its semantics through [`Language`].

mod alternatives;
pub mod arithmetic;
mod branch;
mod calls;
pub mod classes;
mod contents;
mod conversation;
mod delta;
mod effects;
mod environment;
mod escape;
mod eval;
mod failure;
mod footprint;
mod frame;
mod generator;
mod heap;
mod history;
pub mod host;
mod ir;
mod json;
mod language;
pub mod limits;
mod listing;
mod loops;
mod machine;
mod merge;
mod names;
mod order;
mod properties;
mod query;
mod readings;
mod regex;
mod reordering;
mod resume;
mod set_up;
mod sort;
mod sources;
pub mod summary;
mod text;
mod text_tags;
mod user_setup;
mod value;
pub mod walk;
mod widths;
mod world;

pub use branch::Side;
pub use effects::{
    ALL_VARIABLES, Digest, Occurrence, Origin, Origins, Outline, Resumable, Role, Sink, ToolCall,
    Trace, addresses_in, leaves_source_alone,
};
pub use environment::{Scenario, Setting, is_machine_variable};
pub use escape::Exposure;
pub use failure::{Failures, Handler};
pub use frame::Frame;
pub use generator::{Ahead, End};
pub use heap::{Key, Kind, Map, Native, Object, ObjectId};
pub use ir::{Argument, Call, Callee, Code, Function, Label, Loop, Node, RETURN, Slot, Try};
pub use language::{Arguments, Language, View};
pub use listing::{LIST_KINDS, Listed, Listing};
pub use machine::{Flow, Halt, Machine, Signal};
pub use order::{Pause, Task};
pub use properties::{Flags, Property};
pub use query::{Extent, Work};
pub use regex::{Match, Patterns, Regex};
pub use resume::Waypoints;
pub use sort::Compare;
pub use sources::{INSTALL_ROOT, Place, Sources};
pub use summary::{Summaries, Summary};
pub use text::{Interner, Str, uncounted};
pub use text_tags::TextTags;
pub use user_setup::is_variable_name;
pub use value::{Cause, HOLE, Hint, Maybe, Type, Unknown, Value, cause};
pub use widths::OtherWidths;
pub use world::{Ending, Observations, Run};
