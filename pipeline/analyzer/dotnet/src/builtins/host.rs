//! The `extern` methods of the models' class `Analyzer`.

use std::rc::Rc;

use super::{collections, json, ordering, reflection, sorting, strings};
use crate::engine::{
    Arguments, Cause, Flow, Halt, Hint, Place, Signal, Type, Unknown, Value, cause, host,
};
use crate::libraries::schema;
use crate::project::MODELS;
use crate::project::types::Category;
use crate::runtime::{
    Machine, Special, call_delegate, concatenate, construct, default_of, enum_members, escape,
    list, special, tasks, type_of, unknown_from_any,
};

pub fn command_line(m: &mut Machine) -> Value {
    let arguments = m.read_arguments();
    list(m, arguments)
}

fn has_type(m: &Machine, value: &Value, names: &[&str]) -> bool {
    type_of(m, value).is_some_and(|ty| ty.is_any(names))
}

/// Whether code that is handed this could change the server's lists.
pub fn is_server_part(m: &Machine, value: &Value) -> bool {
    has_type(
        m,
        value,
        &[
            "McpServerBuilder",
            "McpServerOptions",
            "McpServerPrimitiveCollection",
            "McpServerResourceCollection",
        ],
    )
}

pub fn is_plumbing(m: &Machine, value: &Value) -> bool {
    is_server_part(m, value) || has_type(m, value, &["ServiceCollection", "HostApplicationBuilder"])
}

/// With no server so far, runs the callbacks that libraries without a model were given, such as a
/// command's action.
pub fn run_deferred(m: &mut Machine) -> Flow<()> {
    const MOST_CALLBACKS: usize = 32;
    for _ in 0..MOST_CALLBACKS {
        if m.seen.deferred.is_empty() || !m.seen.servers.is_empty() {
            break;
        }
        let callback = m.seen.deferred.remove(0);
        let Some(Special::Delegate(delegate)) = special(m, &callback) else { continue };
        m.place = delegate.methods[0].place;
        let guard = m.cause(
            cause::UNMODELLED_LIBRARY,
            "depends on what a library without a model passes to this callback",
        );
        let argument = Unknown::new(guard.clone(), Type::Defined).into();
        let result = m.to_any_end(&mut |m| escape::call_with(m, &callback, &argument));
        m.seen.assumed.extend((!m.seen.servers.is_empty()).then_some(guard));
        result?;
    }
    Ok(())
}

fn note_missing_projects(m: &mut Machine) {
    let program = m.runtime.program();
    for (index, unit) in program.units.iter().enumerate() {
        let is_unread = unit.assembly.is_none() && program.files_of(index).next().is_none();
        let reason = unit.project.unseen_code.clone().filter(|_| is_unread);
        m.seen.escapes.extend(reason.map(|reason| m.cause(cause::SYNTAX, reason)));
    }
    for name in m.runtime.context.missing.clone() {
        let reason = format!("the referenced project {name} was not supplied");
        let kind = cause::UNMODELLED_LIBRARY.into();
        m.seen.escapes.push(Rc::new(Cause {
            kind,
            reason,
            place: Place::NONE,
            dependency: Some(name.into()),
        }));
    }
}

pub fn call(m: &mut Machine, name: &str, arguments: Arguments) -> Flow {
    // These ask which object they are given.
    if arguments.get(0).has_alternatives()
        && matches!(name, "Sort" | "Refill" | "OrderDoubt" | "DoubtWhole")
    {
        return m.split(&arguments.get(0), &mut |m, one| {
            let mut arguments = arguments.clone();
            arguments.positional[0] = one;
            call(m, name, arguments)
        });
    }
    let first = arguments.get(0);
    let second = arguments.get(1);
    let context = m.runtime.context.clone();
    let text = first.as_str().map(|text| text.as_str());
    let ty = if let Some(Special::Type(ty)) = special(m, &first) { Some(ty) } else { None };
    let method =
        if let Some(Special::Method(method)) = special(m, &first) { Some(method) } else { None };
    let host_name = json::apply_naming("SnakeCaseLower", name);
    if let Some((_, function)) =
        host::functions().into_iter().find(|(known, _)| *known == host_name)
    {
        return function(m, arguments);
    }
    Ok(match (name, text, &ty, &method) {
        ("Serve", ..) => host::serve(m, arguments)?,
        ("NoteMissingProjects", ..) => {
            note_missing_projects(m);
            Value::Null
        }
        ("Spawn", ..) => tasks::spawn(m, &first)?,
        ("RunAsync", ..) => {
            tasks::run_async(m, &mut |m| call_delegate(m, &first, Arguments::default()))?
        }
        ("FirstArgumentType", ..) => m
            .runtime
            .first_argument_type
            .clone()
            .map_or(Value::Null, |ty| crate::runtime::type_info(m, &ty)),
        ("Await", ..) => tasks::wait(m, first)?,
        ("Sleep", ..) => {
            const REASON: &str = "depends on whether the lists are asked for during a delay";
            m.may_be_late(REASON).map(|_| m.unknown(cause::ORDER, REASON))?
        }
        ("UnlessFailing", ..) => {
            match m.holding_failures(&mut |m| call_delegate(m, &first, Arguments::default())).0 {
                Err(Signal::Throw(_)) => second,
                result => result?,
            }
        }
        ("Block", ..) => {
            return Err(Signal::Halt(Halt::Listed));
        }
        ("NoteWords", ..) => {
            m.note_message(&first)?;
            text.into_iter().for_each(|_| m.note_caught(&first));
            Value::Null
        }
        ("Mentions", Some(text), ..) => context.program.is_mentioned(text).into(),
        ("Escape", ..) => {
            m.seen.escapes.extend(first.doubt().cloned());
            Value::Null
        }
        ("Exit", ..) => return Err(Signal::Exit(matches!(first, Value::Int(0)))),
        ("Variable", Some(name), ..) => m.read_variable(name),
        ("Arguments", ..) => command_line(m),
        ("SdkIsAtLeast", Some(version), ..) => context.sdk.is_at_least(version).into(),
        ("SchemaLibraryIsAtLeast", Some(version), ..) => {
            context.schema_library.is_at_least(version).into()
        }
        ("Settings", Some(name), ..) => {
            match context.program.units[MODELS + 1].project.settings.get(name) {
                Some(settings) => json::parse(m, &without_comments(settings).into())?,
                None => Value::Null,
            }
        }
        ("CallingAssembly", ..) => reflection::assembly_info(m, context.program.unit_at(m.place)),
        ("CallersAssembly", ..) => {
            let caller = m
                .runtime
                .active
                .iter()
                .rev()
                .map(|method| method.place)
                .filter(|place| place.is_some())
                .nth(1);
            reflection::assembly_info(m, context.program.unit_at(caller.unwrap_or_default()))
        }
        ("EntryAssembly", ..) => reflection::assembly_info(m, MODELS + 1),
        ("NamedAssembly", Some(name), ..) => {
            match context.program.units.iter().position(|unit| unit.project.assembly_name == name) {
                Some(unit) => reflection::assembly_info(m, unit),
                None => crate::runtime::external(m, name),
            }
        }
        ("Apply", ..) => {
            let values = m.items(&second)?;
            call_delegate(m, &first, Arguments::new(Value::Null, values))?
        }
        ("Concatenate", ..) => {
            let parts = m.items(&first)?;
            ordering::doubt(m, &first).map_or_else(|| concatenate(m, &parts), Ok)?
        }
        ("Sort", ..) => {
            let [is_descending, breaks_ties, is_stable] =
                [3, 4, 5].map(|at| matches!(arguments.get(at), Value::Bool(true)));
            sorting::Sort {
                key: second,
                comparer: arguments.get(2),
                is_descending,
                breaks_ties,
                is_stable,
            }
            .run(m, &first)?
        }
        ("Compare", ..) => match sorting::compare(m, &first, &second, &arguments.get(2))? {
            Some(order) => Value::Int(order as i64),
            None => unknown_from_any(m, &[&first, &second], Type::Number, "this comparison"),
        },
        ("Refill", ..) => sorting::refill(m, &first, &second)?,
        ("OrderDoubt", ..) => ordering::doubt(m, &first).unwrap_or(Value::Null),
        ("DefaultElement", ..) => collections::default_element(m, &first),
        ("ParseInteger", Some(digits), ..) => digits.trim().parse().map_or(Value::Null, Value::Int),
        ("Format", ..) => {
            let values = m.items(&second)?;
            strings::format(m, &first, &values)?
        }
        ("ConvertName", Some(policy), ..) if second.doubt().is_none() => {
            json::apply_naming(policy, second.as_str().map_or("", |name| name)).into()
        }
        ("IsIn", Some(letter), ..) => {
            letter.chars().all(|c| is_in_class(c, second.as_str().map_or("", |class| class))).into()
        }
        ("ParseNumber", Some(digits), ..) => match (digits.trim().parse(), digits.trim().parse()) {
            (Ok(integer), _) => Value::Int(integer),
            (_, real) => real.map_or(Value::Null, Value::Float),
        },
        ("ParseJson", ..) => json::parse(m, &first)?,
        ("ToJson", ..) => json::serialize(
            m,
            &first,
            second.as_str().map(|policy| policy.as_str()),
            matches!(arguments.get(2), Value::Bool(true)),
        )?,
        ("AsJsonText", ..) => {
            m.note_message(&first)?;
            let cause =
                m.cause(cause::UNMODELLED_FEATURE, "the layout of JSON text is not modelled");
            Unknown {
                hint: Hint::Serialized(first),
                truthy: Some(true),
                ..Unknown::new(cause, Type::Text)
            }
            .into()
        }
        ("DoubtWhole", ..) => {
            first
                .as_object()
                .into_iter()
                .for_each(|id| m.heap.edit(id).open = second.doubt().cloned());
            first
        }
        ("Copy", ..) => crate::runtime::copy(m, first)?,
        ("IsFromLibrary", ..) => {
            first.doubt().is_some_and(|cause| *cause.kind == *cause::UNMODELLED_LIBRARY).into()
        }
        ("Create", _, Some(ty), _) => {
            let values = m.items(&second)?;
            construct(m, ty, Arguments::new(Value::Null, values))?
        }
        ("DefaultOf", _, Some(ty), _) => default_of(m, ty),
        ("NameOf", _, Some(ty), _) => ty.library_name().into(),
        ("IsOwn", _, Some(ty), _) => ty.is_own().into(),
        ("IsExposed", _, Some(ty), _) => m.runtime.exposed.contains(&ty.key()).into(),
        ("IsConstructed", _, Some(ty), _) => {
            ty.id().is_some_and(|id| m.runtime.constructed.contains(&id)).into()
        }
        ("IsData", _, Some(ty), _) => (context.program.is_value_type(ty)
            || ty.is_primitive()
            || ty.is_list()
            || ty.is_map()
            || ty.is_any(&["Object", "Uri", "JsonNode"]))
        .into(),
        ("EnumValues", _, Some(ty), _) if context.program.category(ty) == Some(Category::Enum) => {
            let values = enum_members(m, ty)?.into_iter().map(|(_, value)| value).collect();
            list(m, values)
        }
        ("Locate", _, _, Some(method)) => {
            m.place = method.place;
            Value::Null
        }
        ("InputSchema", _, _, Some(method)) => {
            schema::of_parameters(m, method, &second, &arguments.get(2))?
        }
        ("ResultSchema", _, _, Some(method)) => schema::of_result(m, method, &second)?,
        ("TypeSchema", _, Some(ty), _) => schema::of_type(m, ty, &second)?,
        _ => unknown_from_any(m, &[&first, &second], Type::Any, &format!("this use of {name}")),
    })
}

fn is_in_class(c: char, class: &str) -> bool {
    match class {
        "upper" => c.is_uppercase(),
        "lower" => c.is_lowercase(),
        "digit" => c.is_numeric(),
        "letter" => c.is_alphabetic(),
        "space" => c.is_whitespace(),
        _ => c.is_ascii_alphanumeric(),
    }
}

/// Settings files often have lines of comment, which JSON does not allow.
fn without_comments(json: &str) -> String {
    json.lines().filter(|line| !line.trim_start().starts_with("//")).collect()
}
