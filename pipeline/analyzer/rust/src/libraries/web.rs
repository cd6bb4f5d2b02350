//! Posts a client's requests to the handlers of axum or actix-web.
//!
//! Their extractors, such as `Json<T>` and `State<T>`, stand for what they hold.

use super::{schemars, serde};
use crate::Machine;
use crate::engine::{Flow, Unknown, Value, cause};
use crate::project::types::Ty;
use crate::runtime::values::Values;
use crate::runtime::{calls, tasks};

const EXTRACTORS: &[&str] = &["Json", "State", "Extension", "Data"];
/// How the paths end of the functions that give handlers their state.
const STATE_SETTERS: &[&str] = &[".with_state", "::Extension", "::Data::new"];

/// Keeps what a framework is given for its handlers.
pub fn note_call(m: &mut Machine, callee: &Unknown, values: &[Value]) {
    let path = callee.library_path().map_or("", |path| path.as_str());
    if STATE_SETTERS.iter().any(|ending| path.ends_with(ending)) {
        let state = values.last().map(|value| m.read(value.clone()));
        m.runtime.web_state.extend(state);
    }
}

pub fn ask_handlers(m: &mut Machine) -> Flow<()> {
    for handler in m.seen.deferred.clone() {
        let types = calls::parameter_types(m, &handler);
        let mut send = |m: &mut Machine, body| post(m, &handler, &types, &body);
        if !m.seen.is_serving() && types.iter().any(is_body) {
            m.converse("streamable-http", &mut send)?;
        }
    }
    Ok(())
}

/// The schema of what a handler takes as a modelled `Json<T>`, if it takes any.
pub fn payload_schema(m: &mut Machine, generator: &Value, handler: &Value) -> Flow {
    let types = calls::parameter_types(m, handler);
    let is_modelled = |ty: &Ty| ty.declared().is_some_and(|item| item.is_model);
    if types.is_empty() || !types.iter().all(is_modelled) {
        return Ok(m.unmodelled("a parameter of this handler"));
    }
    let is_payload = |ty: &&Ty| ty.declared().is_some_and(|item| item.name == "Json");
    let Some(payload) = types.iter().rfind(is_payload) else { return Ok(Value::Null) };
    let schema = schemars::generate(m, generator, payload.argument(0), "root_schema")?;
    Ok(m.some(schema))
}

fn extractor(ty: &Ty) -> Option<(&str, Option<&Ty>)> {
    let Ty::Unmodelled(path, arguments) = ty else { return None };
    Some((path.rsplit("::").next()?, arguments.first()))
}

pub fn is_extractor(ty: &Ty) -> bool {
    extractor(ty).is_some_and(|(name, _)| EXTRACTORS.contains(&name))
}

fn is_body(ty: &Ty) -> bool {
    ty.builtin() == "String" || matches!(extractor(ty), Some(("Json" | "Bytes", _)))
}

fn post(m: &mut Machine, handler: &Value, types: &[Ty], body: &Value) -> Flow {
    let values = types.iter().map(|ty| argument(m, ty, body)).collect::<Flow<_>>()?;
    let future = calls::call(m, handler, values)?;
    tasks::finish(m, future)
}

fn argument(m: &mut Machine, ty: &Ty, body: &Value) -> Flow {
    let unknown = m.unknown(cause::RUN_TIME_INPUT, "depends on the request");
    Ok(match extractor(ty) {
        Some(("Json", Some(inner))) => {
            let json = body.as_str().and_then(|text| serde_json::from_str(text).ok());
            let json = m.import_json(&json.unwrap_or_default())?;
            serde::deserialize(m, &json, inner)?.unwrap_or(unknown)
        }
        _ if is_extractor(ty) => match &m.runtime.web_state[..] {
            [only] => only.clone(),
            _ => unknown,
        },
        _ if is_body(ty) => body.clone(),
        _ => unknown,
    })
}
