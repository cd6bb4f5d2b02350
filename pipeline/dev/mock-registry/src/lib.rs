//! Every registry that the pipeline reads, on one loopback port, with each one's paging, caps and
//! quirks.

mod archives;
mod quotas;
mod routes;
mod server;
mod world;

pub use quotas::Quotas;
pub use server::{Fault, Mock, Request, Response};
pub use world::{Package, Release, World};
