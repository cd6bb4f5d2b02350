//! Values whose type is left to inference. Once one has met a written type, every variable that
//! holds it sees what it became.

use super::values::{Class, Presence, Values};
use super::{Special, coerce, places};
use crate::Machine;
use crate::builtins::strings;
use crate::engine::{Flow, Kind, Str, Value, cause};
use crate::project::types::Ty;

const BECAME: &str = "\0became";
/// The largest number of each integer type below 64 bits, in order.
const LARGEST: [i64; 6] = [0x7f, 0xff, 0x7fff, 0xffff, 0x7fff_ffff, 0xffff_ffff];

pub fn is_pending(m: &Machine, value: &Value) -> bool {
    let Some(object) = value.as_object().map(|id| &m.heap[id]) else { return false };
    object.parent == Class::Collected.parent()
        || matches!(
            object.kind,
            Kind::Special(Special::Default | Special::Converting(_) | Special::Parsed(_))
        )
}

/// What the value has become, or else the value.
pub fn settled(m: &Machine, value: Value) -> Value {
    let pending = value.as_object().filter(|_| is_pending(m, &value));
    // A type holds on every path, whichever of them wrote it down.
    let became = pending.and_then(|id| m.heap[id].properties.named(BECAME));
    became.map_or(value, |became| became.inner().clone())
}

pub fn note_typed(m: &mut Machine, pending: &Value, typed: &Value, ty: &Ty) {
    // The default of a built-in type is empty, as an untyped one is taken to be.
    let is_telling = !m.is_untyped_default(pending) || ty.declared().is_some();
    if let Some(id) = pending.as_object().filter(|_| is_telling && !typed.is(pending)) {
        m.heap.edit(id).properties.set(&BECAME.into(), typed.clone());
    }
}

/// Gives a type to what a `&mut` parameter leads to.
pub fn settle_lent(m: &mut Machine, place: &Value, ty: &Ty) -> Flow<()> {
    let held = m.read(place.clone());
    if !is_pending(m, &held) || !places::is_lent(m, place) {
        return Ok(());
    }
    let typed = coerce::coerce(m, held, ty)?;
    places::assign(m, place, typed)
}

/// The result of an `into`, for a variable that is read again after its type is known.
pub fn converting(m: &mut Machine, value: Value) -> Flow {
    let is_scalar =
        matches!(value, Value::Str(_) | Value::Int(_) | Value::Float(_) | Value::Bool(_));
    Ok(if is_scalar { m.new_special(Special::Converting(value)) } else { value })
}

/// The result of a `parse` without a type, which decides whether it succeeds.
pub fn parsing(m: &mut Machine, text: &Str) -> Value {
    let unknown = m.unmodelled("`parse` to an inferred type");
    let is_scalar = text.parse::<bool>().is_ok() || text.parse::<i64>().is_ok();
    let Some(cause) = unknown.doubt().filter(|_| is_scalar) else { return unknown };
    let parsed = m.new_special(Special::Parsed(text.clone()));
    m.option(Some(parsed.maybe(cause)))
}

/// What a `parse` gives at its type, on the path where it has succeeded.
pub fn parsed_as(m: &mut Machine, text: Str, ty: &Ty) -> Flow {
    let result = strings::parse(m, &text.into(), ty)?;
    Ok(match m.outcome(&result) {
        Presence::Present(value) | Presence::Unknown(value, _) => value,
        Presence::Absent(_) => {
            let reason = "a `parse` that fails for its inferred type is not modelled";
            m.skip(cause::UNMODELLED_FEATURE, reason.to_owned())
        }
    })
}

/// `text.parse().unwrap_or(default)`, where the default shows the type.
pub fn parsed_or(m: &Machine, outcome: &Value, default: &Value) -> Option<Value> {
    let Presence::Unknown(parsed, _) = m.outcome(outcome) else { return None };
    let Some(Special::Parsed(text)) = m.special(&parsed) else { return None };
    match (default, text.parse::<i64>()) {
        (Value::Bool(default), _) => Some(text.parse().unwrap_or(*default).into()),
        (Value::Int(_), Err(_)) => Some(default.clone()),
        (Value::Int(default), Ok(number)) => {
            let largest =
                LARGEST.into_iter().find(|largest| default <= largest).unwrap_or(i64::MAX);
            (0..=largest).contains(&number).then_some(Value::Int(number))
        }
        _ => None,
    }
}
