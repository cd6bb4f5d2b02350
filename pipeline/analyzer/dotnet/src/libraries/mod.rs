//! The parts of libraries that are native. The SDKs themselves are in `models/`.

pub mod schema;
