//! The parts of the standard library that are native. The rest is in `models/std`.

pub mod file_paths;
pub mod intrinsics;
pub mod lists;
pub mod maps;
pub mod order;
pub mod strings;
pub mod text;
