//! Random identifiers. Their text is unknown, but no two of them are equal.

use std::rc::Rc;

use crate::Machine;
use crate::engine::{Cause, Type, Unknown, Value, cause};

const REASON: &str = "depends on a random identifier";
const MAKERS: &[&str] = &["crypto.randomUUID", "crypto.randomBytes().toString"];

/// A new identifier, if the function makes one.
pub fn made_by(m: &Machine, function: &Unknown) -> Option<Value> {
    function.library_path().filter(|path| MAKERS.contains(&path.as_str()))?;
    Some(Unknown::new(m.cause(cause::MACHINE_STATE, REASON), Type::Text).assuming(true))
}

/// Stands for the identifier that a text holds.
pub fn origin(value: &Value) -> Option<&Rc<Cause>> {
    let text = value.as_unknown().filter(|it| it.ty == Type::Text)?;
    (text.cause.reason == REASON).then_some(&text.cause)
}

/// Whether one is a random identifier, and the other cannot be the same.
pub fn are_distinct(one: &Value, other: &Value) -> bool {
    match (origin(one), origin(other)) {
        (Some(one), Some(other)) => !Rc::ptr_eq(one, other),
        (Some(_), None) => other.doubt().is_none(),
        (None, Some(_)) => one.doubt().is_none(),
        (None, None) => false,
    }
}
