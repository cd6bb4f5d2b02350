//! The built-ins that Node has and that have no model. They are unknown, not absent.

use crate::Machine;
use crate::engine::{Flags, Flow, Value};
use crate::runtime::object;

const MISSING: &[(&str, &[&str])] = &[
    ("Object.prototype", &["__defineSetter__", "__lookupGetter__", "__lookupSetter__"]),
    ("Array", &["fromAsync"]),
    ("Array.prototype", &["toLocaleString", "@unscopables"]),
    (
        "String.prototype",
        &[
            "anchor",
            "big",
            "blink",
            "bold",
            "fixed",
            "fontcolor",
            "fontsize",
            "isWellFormed",
            "italics",
            "link",
            "small",
            "strike",
            "sub",
            "sup",
            "toWellFormed",
        ],
    ),
    ("Number.prototype", &["toExponential", "toPrecision"]),
    ("BigInt", &["asIntN", "asUintN"]),
    ("BigInt.prototype", &["toLocaleString"]),
    (
        "RegExp",
        &[
            "input",
            "lastMatch",
            "lastParen",
            "leftContext",
            "rightContext",
            "$1",
            "$2",
            "$3",
            "$4",
            "$5",
            "$6",
            "$7",
            "$8",
            "$9",
            "escape",
        ],
    ),
    ("RegExp.prototype", &["compile"]),
    ("Promise", &["try"]),
    ("Map", &["groupBy"]),
    ("Set.prototype", &["symmetricDifference", "isSubsetOf", "isSupersetOf", "isDisjointFrom"]),
    ("Proxy", &["revocable"]),
    ("Iterator.prototype", &["take", "drop", "flatMap", "reduce"]),
    ("JSON", &["rawJSON", "isRawJSON"]),
    (
        "Math",
        &[
            "acos", "acosh", "asin", "asinh", "atan", "atanh", "atan2", "cbrt", "expm1", "cos",
            "cosh", "exp", "hypot", "log1p", "sin", "sinh", "tan", "tanh",
        ],
    ),
];

pub fn declare(m: &mut Machine) -> Flow<()> {
    for (path, names) in MISSING {
        let holder = match *path {
            "Iterator.prototype" => m.runtime.prototypes.iterator.into(),
            _ => path.split('.').try_fold(Value::from(m.runtime.global), |owner, name| {
                object::get(m, &owner, &super::key(m, name))
            })?,
        };
        let Value::Object(holder) = holder else { continue };
        let unknown = m.unmodelled_library(path, None);
        for name in *names {
            // A match's groups may be empty.
            let value =
                unknown.as_unknown().filter(|_| *path == "RegExp").map(|it| it.part("").into());
            super::member(
                m,
                holder,
                name,
                value.unwrap_or_else(|| unknown.another()),
                Flags::HIDDEN,
            );
        }
    }
    Ok(())
}
