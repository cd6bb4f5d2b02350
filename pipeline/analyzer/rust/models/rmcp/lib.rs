//! rmcp. Its attribute macros are part of the analyzer, and expand to calls of this model.

/// Declares methods that set a field of `self` to `Some` of their argument.
macro_rules! rmcp_setters {
    ($($method:ident $field:ident),*) => {
        $(fn $method(self, value: _) -> Self { self.$field = Some(value); self })*
    };
}

mod definitions;
mod greeting;
mod router;
mod schemas;
mod server;

pub use definitions::*;
pub use greeting::*;
pub use router::*;
pub use schemas::*;
pub use server::*;
