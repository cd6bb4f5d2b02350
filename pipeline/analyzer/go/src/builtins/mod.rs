//! The functions of `models/host`, through which the models reach the evaluator. `host.go`
//! describes each.

mod decode;
mod encode;
pub mod format;
mod lists;
mod reflect;
pub mod system;
mod text;

use crate::Machine;
use crate::engine::{Arguments, Flow, Native, cause};
use crate::runtime::{Go, values};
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

/// Calls a function of `host` with each object that one of its arguments may be.
pub fn call(m: &mut Machine, native: Native<Go>, name: &str, arguments: Arguments) -> Flow {
    let keeps_doubt = matches!(name, "IsUnknown" | "Like" | "As" | "Store" | "TypeOf" | "Sprintf");
    let mut inner = arguments.positional.iter().map(|argument| values::plain(m, argument));
    let Some(at) = inner.position(|it| it.has_alternatives()).filter(|_| !keeps_doubt) else {
        return native(m, arguments);
    };
    m.split(&values::plain(m, &arguments.get(at)), &mut |m, one| {
        let mut arguments = arguments.clone();
        arguments.positional[at] = one;
        call(m, native, name, arguments)
    })
}
