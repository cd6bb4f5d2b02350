//! The `host::` functions, through which models reach the analyzer.

use crate::Machine;
use crate::engine::{
    Arguments, Flow, Halt, INSTALL_ROOT, Kind, Setting, Signal, Value, cause, host,
};
use crate::libraries::{json_rpc, schemars, serde, web};
use crate::project::types::Ty;
use crate::runtime::iteration::{self, SHUFFLED};
use crate::runtime::values::{Class, Presence, Values};
use crate::runtime::{Special, coerce, places, tasks, text_types};

/// Folders that a fresh machine has files in.
const SYSTEM_FOLDERS: [&str; 7] =
    ["/bin", "/dev", "/etc/os-", "/etc/host", "/proc", "/sys", "/usr"];
/// Worth trying on a program that reads its command line by hand, if its source spells them.
const SERVING_ARGUMENTS: [&str; 8] =
    ["--stdio", "--mcp", "--serve", "serve", "mcp", "stdio", "server", "start"];

pub fn call(m: &mut Machine, name: &str, raw: Vec<Value>, types: &[Ty]) -> Flow {
    let values: Vec<Value> = raw.iter().map(|value| m.read(value.clone())).collect();
    let [first, second] = [0, 1].map(|at| values.get(at).cloned().unwrap_or_default());
    let ty = types.first().unwrap_or(&Ty::Unknown);
    Ok(match name {
        "serve" => {
            host::serve(m, Arguments::new(Value::Undefined, values))?;
            // The lists may be asked for now, or after whatever the program does next.
            let guard = m.cause(cause::ORDER, "depends on when the first request comes");
            m.perhaps(&guard, &mut |_| Err(Signal::Halt(Halt::Listed)))?;
            let running = m.unmodelled_library("host::running", None);
            m.some(running)
        }
        "spawn" => tasks::spawn(m, &first)?,
        "catch_unwind" => tasks::catch_unwind(m, &first)?,
        "endless" => tasks::endless(m),
        "receive_later" => tasks::receive_later(m)?,
        "queue" => {
            let queue = m.list(Vec::new());
            m.runtime.queues.extend(queue.as_object());
            queue
        }
        "exit" => return Err(Signal::Exit(first.is(&Value::Int(0)))),
        "set_variable" => {
            let setting = second
                .as_str()
                .map_or(Setting::UserValue, |text| Setting::Literal(text.to_string()));
            m.scenario.environment.extend(first.as_str().map(|name| (name.to_string(), setting)));
            Value::Undefined
        }
        "is_unset_variable" => m
            .instance(&first)
            .is_some_and(|error| error.item.is_model && error.item.name == "VarError")
            .into(),
        "is_absent" => first.is_nullish().into(),
        "is_integer" => matches!(first, Value::Int(_)).into(),
        "use_up" => {
            let items = m.items(&first)?;
            if !items.is_empty() {
                places::forget(
                    m,
                    &first,
                    &m.cause_from(&Value::Null, "what is left of this iterator"),
                );
            }
            let list = m.list(items);
            if iteration::is_marked(m, &first, SHUFFLED) {
                iteration::mark(m, &list, SHUFFLED);
            }
            list
        }
        "plain_text" => text_types::plain(m, first),
        "is_tuple" => (m.class(&first) == Some(Class::Tuple)).into(),
        "is_function" => first
            .as_object()
            .is_some_and(|id| matches!(m.heap[id].kind, Kind::Closure(..) | Kind::Special(_)))
            .into(),
        "variable" => match first.as_str().map(|name| m.read_variable(name)) {
            Some(Value::Undefined) => Value::Null,
            Some(value) if value.may_be_unset() => value,
            Some(value) => m.some(value),
            None => {
                m.unknown(cause::CONFIGURATION, "depends on a variable whose name is not known")
            }
        },
        "arguments" => {
            let program = m.program();
            let known =
                SERVING_ARGUMENTS.iter().filter(|word| program.mentions(&format!("{word:?}")));
            m.seen.suggested_arguments.extend(known.map(|word| vec![(*word).to_owned()]));
            let words = [format!("{INSTALL_ROOT}/program").into()]
                .into_iter()
                .chain(m.read_arguments())
                .collect();
            m.list(words)
        }
        "note_call" => {
            let path = first.as_str().map_or("", |path| path.as_str());
            let origins =
                m.note_call(path, &Arguments::new(Value::Undefined, values[1..].to_vec()));
            let cause = m.cause(cause::MACHINE_STATE, "is read from a file");
            crate::engine::Unknown {
                origins,
                ..crate::engine::Unknown::new(cause, crate::engine::Type::Any)
            }
            .into()
        }
        "is_missing" => is_missing(m, &first).into(),
        "writes_file" => {
            m.runtime.has_written_file = true;
            m.some(Value::Undefined)
        }
        "failure" => match m.outcome(&first) {
            Presence::Absent(_) => first,
            _ => m.error(m.unknown_from(&first, crate::engine::Type::Any, "this error")),
        },
        "untyped_default" => m.new_special(Special::Default),
        "default_like" => coerce::default_like(m, &first)?,
        "overwrite" => places::assign(m, &first, second).map(|()| Value::Undefined)?,
        "to_json" => serde::serialize(m, &first, super::maps::json_class(m))?,
        "to_text" => serde::to_text(m, &first, second.is(&true.into()))?,
        "from_text" => serde::from_text(m, &first)?,
        "from_json" => match serde::deserialize(m, &first, ty)? {
            Ok(unknown @ Value::Unknown(_)) => unknown,
            Ok(value) if matches!(ty, Ty::Unknown) => m.some(text_types::plain(m, value)),
            Ok(value) => m.some(value),
            Err(message) => m.error(message.into()),
        },
        "note_message" => {
            let message = serde::serialize(m, &first, Class::Map)?;
            json_rpc::note_message(m, &message)?
        }
        "next_request" => json_rpc::next_request(m)?,
        "payload_schema" => web::payload_schema(m, &first, &second)?,
        "new_generator" => schemars::new_generator(m, &first)?,
        "root_schema" | "schema_name" | "subschema" | "own_schema" => {
            schemars::generate(m, &first, ty, name)?
        }
        _ => match host::functions().into_iter().find(|(known, _)| *known == name) {
            Some((_, function)) => function(m, Arguments::new(Value::Undefined, values))?,
            None => m.unmodelled(name),
        },
    })
}

/// Whether a path is a file of the user's that a fresh machine does not have.
fn is_missing(m: &mut Machine, path: &Value) -> bool {
    let known = match path {
        Value::Str(path) => path.as_str(),
        Value::Unknown(unknown) if unknown.cause.kind.as_str() == cause::MACHINE_STATE => {
            unknown.sketch()
        }
        _ => return false,
    };
    let name = known.rsplit('/').next().unwrap_or_default();
    let is_file = name.trim_end_matches('.').contains('.')
        && !SYSTEM_FOLDERS.iter().any(|top| known.starts_with(top));
    is_file && !m.may_have_files() && !m.runtime.has_written_file && m.user_file(known).is_none()
}
