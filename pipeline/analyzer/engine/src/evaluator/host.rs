//! The functions through which library models talk to the analyzer, in any language.

use super::history::Serving;
use super::world::Server;
use super::{
    Arguments, Flow, Halt, Language, Machine, Native, Origin, Signal, Value, cause, limits,
};

/// The host functions by their snake_case names. A front end adds those that concern its own
/// modules.
pub fn functions<L: Language>() -> Vec<(&'static str, Native<L>)> {
    [&own_functions()[..], &super::conversation::functions()].concat()
}

fn own_functions<L: Language>() -> [(&'static str, Native<L>); 22] {
    [
        ("unknown", |m, a| {
            Ok(m.unknown(&text(&a, 0).unwrap_or(cause::UNMODELLED_FEATURE.into()), reason(&a)))
        }),
        ("unknown_text", |m, a| {
            Ok(m.unknown_text(&text(&a, 0).unwrap_or(cause::MACHINE_STATE.into()), reason(&a)))
        }),
        ("is_unknown", |_, a| Ok(a.get(0).doubt().is_some().into())),
        ("register_server", |m, a| {
            if m.may_start_server()? {
                position_of_server(m, a.get(0))?;
            }
            Ok(Value::Null)
        }),
        ("may_fail", |m, a| {
            let cause = a.get(0).doubt().cloned();
            cause.iter().for_each(|cause| m.may_fail(cause));
            Ok(a.get(0))
        }),
        ("call_any_time", |m, a| m.call_any_time(&a.get(0), &reason(&a)).map(|()| Value::Null)),
        ("call_at_end", |m, a| m.call_at_end(&a.get(0)).map(|()| Value::Null)),
        ("note_call", |m, a| {
            let given = Arguments {
                positional: a.positional.iter().skip(2).cloned().collect(),
                ..a.clone()
            };
            let origins = m.note_call(&text(&a, 0).unwrap_or_default(), &given).to_vec();
            Ok(with_origins(a.get(1), origins))
        }),
        ("derived_from", |m, a| {
            let result = a.get(0).another();
            m.derive_from(&result, a.positional.iter().skip(1));
            Ok(result)
        }),
        ("standing_for", |_, a| {
            Ok(with_origins(a.get(0), a.get(1).as_str().cloned().map(Origin::Text)))
        }),
        ("tamed", |_, a| {
            let value = a.get(0).another();
            value.as_unknown().into_iter().for_each(|it| it.origins.tame());
            Ok(value)
        }),
        ("note_check", |m, a| {
            m.note_check(&a.get(0));
            Ok(Value::Null)
        }),
        ("is_calling", |m, _| Ok(m.is_calling().into())),
        ("may_have_files", |m, _| Ok(m.may_have_files().into())),
        ("has_run_program", |m, _| Ok(m.seen.has_run_program.into())),
        ("any_variable", |m, _| Ok(m.any_variable())),
        ("note_transport", |m, a| {
            m.seen.transports.extend(text(&a, 0));
            Ok(Value::Null)
        }),
        ("note_client", |m, _| {
            m.seen.connects_as_client = true;
            Ok(Value::Null)
        }),
        ("note_process", |m, _| {
            m.seen.starts_process = true;
            Ok(Value::Null)
        }),
        ("defer", |m, a| {
            m.seen.deferred.push(a.get(0));
            Ok(Value::Null)
        }),
        ("suggest_arguments", |m, a| {
            let words = words(m, &a.get(0))?;
            m.seen.suggested_arguments.extend(words);
            Ok(Value::Null)
        }),
        ("offer_flag", |m, a| {
            let words = words(m, &a.get(0))?;
            m.seen.offered_flags.extend(words);
            Ok(Value::Null)
        }),
    ]
}

/// None unless all are known.
fn words<L: Language>(m: &mut Machine<L>, list: &Value) -> Flow<Option<Vec<String>>> {
    Ok(m.items(list)?.iter().map(|word| word.as_str().map(ToString::to_string)).collect())
}

/// `serve(handle, transport)`: this path has started a server.
pub fn serve<L: Language>(m: &mut Machine<L>, arguments: Arguments) -> Flow {
    if !m.may_start_server()? {
        return Ok(Value::Null);
    }
    let transport = text(&arguments, 1);
    m.seen.transports.extend(transport.clone());
    let position = position_of_server(m, arguments.get(0))?;
    m.serving = Serving::Server(position);
    m.order.note_serving();
    let server = &mut m.seen.servers[position];
    server.is_served = true;
    server.transport = server.transport.take().or(transport);
    Ok(Value::Null)
}

/// `listen()`: this path waits for requests, though the server behind it is not known yet.
pub fn listen<L: Language>(m: &mut Machine<L>, _: Arguments) -> Flow {
    if m.may_start_server()? && !m.serving.has_started() {
        m.serving = Serving::Listens;
        m.order.note_serving();
    }
    Ok(Value::Null)
}

fn position_of_server<L: Language>(m: &mut Machine<L>, handle: Value) -> Flow<usize> {
    m.count_search(m.seen.servers.len());
    let servers = &mut m.seen.servers;
    let at = match servers.iter().position(|server| server.handle.is(&handle)) {
        Some(at) => at,
        None if servers.len() == limits::SERVERS => {
            return Err(Signal::Halt(Halt::Limit("servers")));
        }
        None => {
            servers.push(Server { handle, is_served: false, transport: None });
            servers.len() - 1
        }
    };
    Ok(at)
}

fn with_origins(value: Value, origins: impl IntoIterator<Item = Origin>) -> Value {
    let value = value.another();
    if let Value::Unknown(unknown) = &value {
        origins.into_iter().for_each(|origin| unknown.origins.add(origin));
    }
    value
}

fn text(arguments: &Arguments, position: usize) -> Option<String> {
    arguments.get(position).as_str().map(ToString::to_string)
}

fn reason(arguments: &Arguments) -> String {
    text(arguments, 1).unwrap_or_else(|| "a library model cannot work it out".to_owned())
}
