//! What becomes of a call that no model answers: an unknown result, and doubt about whatever it may
//! have changed.

use mcp_passport_analyzer_engine::Summary;
use mcp_passport_analyzer_engine::summary::Changes;

use super::{Answer, Miss};
use crate::prelude::*;
use crate::runtime::unmodelled::{self, SUMMARIES};
use crate::runtime::{calls, escape};

/// Turns a miss into an unknown.
pub fn or_unknown(
    m: &mut Machine,
    answer: Answer,
    receiver: &Value,
    name: &str,
    args: &Args,
) -> Flow {
    let is_absent = match answer {
        Ok(value) => return Ok(value),
        Err(Miss::Signal(signal)) => return Err(signal),
        Err(miss) => matches!(miss, Miss::Absent),
    };
    if let Value::Unknown(unknown) = receiver {
        return unmodelled::call_unknown(m, unknown, name, args);
    }
    let path = m.path_in(receiver);
    let inputs = path.is_none().then_some(receiver).into_iter().chain(args.all());
    let cause = m.cause_from_any(inputs, &format!("this use of `{name}` is not modelled"));
    let is_extension = is_absent && m.runtime.program.imports_at(m.place, name);
    let contents = m.delegate(receiver).unwrap_or(receiver.clone());
    match (path, m.class_of(receiver)) {
        (Some(path), _) if is_absent => {
            unmodelled::call_library(m, &format!("{path}.{name}"), &Value::Null, args)
        }
        _ if is_extension => unmodelled::call_library(m, name, receiver, args),
        _ if let Some(summary) = summary(m, &contents, name) => {
            let values: Vec<Value> = [&contents].into_iter().chain(args.all()).cloned().collect();
            m.call_on_contents(summary, &values, &cause, apply_to_item)
        }
        (_, Some(class)) if !is_of_every_object(name) => {
            match m.runtime.program.lineage(&class).1.first() {
                Some(base) => {
                    unmodelled::call_library(m, &format!("{}.{name}", base.name), receiver, args)
                }
                None => unmodelled::call_at(m, "", cause, receiver, args),
            }
        }
        // A function that is combined with another is called through the result.
        _ if calls::is_callable(m, receiver) || m.tag(receiver) == "Holder" => {
            unmodelled::call_at(m, "", cause, receiver, args)
        }
        _ => {
            // A model gives up on arguments that the real function may refuse.
            if !is_absent {
                m.may_fail(&cause);
            }
            unmodelled::call_at(m, &format!("Model.{name}"), cause, &Value::Null, args)
        }
    }
}

fn is_of_every_object(method: &str) -> bool {
    matches!(method, "toString" | "hashCode" | "equals" | "wait" | "notify" | "notifyAll")
}

/// None for what is no collection and no text.
fn summary(m: &Machine, receiver: &Value, method: &str) -> Option<&'static Summary> {
    let kind = match m.tag(receiver) {
        _ if m.is_list(receiver) || m.is_map(receiver) => "Collection",
        // A string's `replace` gives another, and a builder's changes it.
        "StringBuilder" if matches!(method, "replace" | "repeat") => {
            return SUMMARIES.find("Text.set");
        }
        tag if tag == "StringBuilder" || receiver.as_str().is_some() => "Text",
        _ => return None,
    };
    SUMMARIES.find(&format!("{kind}.{method}"))
}

/// Whether a method changes a collection or string builder.
pub fn changes(m: &Machine, receiver: &Value, method: &str) -> bool {
    summary(m, receiver, method).is_some_and(|summary| summary.changes == Changes::First)
}

fn apply_to_item(m: &mut Machine, function: &Value, item: &Value) -> Flow {
    m.apply(function, &vec![item.clone(); escape::arity(m, function)])
}
