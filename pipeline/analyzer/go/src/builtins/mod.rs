//! The functions of `models/host`, through which the models reach the evaluator. `host.go`
//! describes each.

mod decode;
mod encode;
pub mod format;
mod lists;
mod reflect;
pub mod system;
mod text;

use crate::engine::{Native, cause};
use crate::runtime::Go;
pub use encode::WireFields;

/// The names of the causes that a model may give for an unknown.
pub fn constant(name: &str) -> Option<&'static str> {
    Some(match name {
        "MachineState" => cause::MACHINE_STATE,
        "Configuration" => cause::CONFIGURATION,
        "RunTimeInput" => cause::RUN_TIME_INPUT,
        "Unmodelled" => cause::UNMODELLED_FEATURE,
        "Failure" => cause::ERROR,
        _ => return None,
    })
}

pub fn function(name: &str) -> Option<Native<Go>> {
    [
        system::function,
        text::function,
        format::function,
        lists::function,
        reflect::function,
        encode::function,
        decode::function,
    ]
    .into_iter()
    .find_map(|find| find(name))
}
