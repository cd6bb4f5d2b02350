//! Reads .NET assemblies (ECMA-335). Every read is checked, so damage gives unknowns.

pub mod attributes;
mod declarations;
pub mod image;
pub mod instructions;
pub mod signatures;

pub use declarations::{Assembly, entry_point, members};
pub use image::Image;
