//! Reads the declarations of C# source and of assemblies. Bodies are left for `lower`.

pub mod assembly;
mod declarations;
mod documentation;
pub mod literals;
pub mod members;
pub mod names;
mod text;
pub mod tree;

pub use declarations::{Parsed, Part, declare_file, members, top_level};
pub use names::Using;
pub use text::{declared_names, decode};
