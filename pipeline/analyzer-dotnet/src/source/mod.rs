//! Reads C# source: declarations at once, bodies when they are first called.

mod assignments;
mod calls;
mod creation;
mod declarations;
mod documentation;
mod expressions;
mod literals;
mod lowerer;
mod members;
mod names;
mod patterns;
mod statements;
mod syntax;
mod text;
mod typing;

pub use declarations::{Parsed, Part, declare_file, members, top_level};
pub use names::Using;
pub use text::{declared_names, decode};
