//! The parts of the base class library that are native. The rest is in `models/`.

pub mod collection_methods;
pub mod collections;
pub mod host;
pub mod json;
pub mod ordering;
pub mod reflection;
pub mod sorting;
pub mod strings;
