//! The native modules: `_host` for library models, and `_runtime` for the standard library's.

use super::{dicts, documents, install, numbers, put, regex};
use crate::M;
use crate::engine::{
    Arguments, Flow, Halt, Hint, ObjectId, Signal, Str, Type, Unknown, Value, cause, host,
};
use crate::libraries::shortcuts;
use crate::project::{Absence, Found, paths};
use crate::runtime::objects::*;
use crate::runtime::{
    Table, attributes, calls, classes, deeper, errors, functions, generators, imports, tasks,
    unfollowed, unknowns, unmodelled,
};

pub fn native_module(m: &mut M, name: &str) -> Option<Value> {
    if !matches!(name, "_host" | "_runtime") {
        return None;
    }
    let module = new_special(m, MODULE, Special::Module(Origin::Model));
    let id = module.as_object()?;
    put(m, id, "__name__", name.into());
    if name == "_host" {
        install(m, &host::functions(), &[id]);
        install(m, HOST, &[id]);
        install(m, shortcuts::HOST, &[id]);
        return Some(module);
    }
    install(m, RUNTIME, &[id]);
    install(m, generators::RUNTIME, &[id]);
    install(m, tasks::RUNTIME, &[id]);
    install(m, shortcuts::RUNTIME, &[id]);
    let classes = new_record(
        m,
        CLASSES.iter().zip(0..).map(|((name, ..), at)| ((*name).into(), ObjectId(at).into())),
    );
    let modules = new_special(m, DICT, Special::Namespace(MODULES));
    let values = [
        ("classes", classes),
        ("modules", modules),
        ("search_path", SEARCH_PATH.into()),
        ("home_folder", paths::HOME.into()),
        ("temporary_folder", paths::TEMPORARY.into()),
    ];
    values.into_iter().for_each(|(name, value)| put(m, id, name, value));
    Some(module)
}

/// Gives `_runtime` what differs between packages.
pub fn describe_project(m: &mut M) {
    let project = m.runtime.project.clone();
    if let Some(Value::Object(module)) = field(m, &MODULES.into(), "_runtime") {
        put(m, module, "python_minor", Value::Int(project.python_minor()));
        put(m, module, "working_folder", project.working_folder().into());
    }
}

/// Runs a function of a text; of anything else the result is unknown.
fn of_text(m: &mut M, arguments: Arguments, run: fn(&mut M, &Str, &Arguments) -> Flow) -> Flow {
    match unboxed(m, arguments.get(0)) {
        Value::Str(text) => m.spend(4 + text.len() / 16).and_then(|()| run(m, &text, &arguments)),
        Value::Unknown(unknown) => Ok(unknown.derive(Type::Any)),
        _ => Err(errors::fail(m, "TypeError", "a string is needed")),
    }
}

/// Importing a module is a common way to register its tools, so one of unknown name may change all.
fn allow_for_any_module(m: &mut M, name: &Value) {
    if let Some(cause) = name.doubt() {
        m.doubt_everything(cause);
        m.note_call("import", &Arguments::new(Value::Undefined, [name.clone()]));
    }
}

/// An unknown at a path into a library, with a cause of its own.
fn in_library(m: &M, path: &Str, kind: &str, reason: String) -> Value {
    let hint = Hint::Member(path.clone());
    Unknown { hint, ..Unknown::new(m.cause(kind, reason), Type::Any) }.into()
}

fn texts(m: &mut M, texts: impl IntoIterator<Item = String>) -> Flow {
    let items: Vec<Value> = texts.into_iter().map(Value::from).collect();
    m.reserve_items(items.len()).map(|()| new_sequence(m, LIST, items))
}

const HOST: Table = &[
    ("serve", |m, a| {
        host::serve(m, a)?;
        // The code that started a task goes on while the task serves.
        Err(if m.runtime.tasks > 0 { Signal::Stuck } else { Signal::Halt(Halt::Listed) })
    }),
    ("run", |m, a| tasks::await_value(m, a.get(0))),
    ("version", |m, a| {
        of_text(m, a, |m, name, _| {
            let release =
                m.runtime.project.model_version(name).map(|version| version.release().to_vec());
            Ok(new_sequence(
                m,
                TUPLE,
                release.into_iter().flatten().map(|part| Value::Int(part as i64)).collect(),
            ))
        })
    }),
    ("declares", |m, a| of_text(m, a, |m, name, _| Ok(m.runtime.project.declares(name).into()))),
    ("note_absent", |m, a| {
        let [distribution, name, specifier] =
            [0, 1, 2].map(|at| a.get(at).as_str().map(ToString::to_string));
        if let (Some(distribution), Some(name), Some(specifier)) = (distribution, name, specifier) {
            m.runtime.absence = Some(Absence { distribution, name, specifier });
        }
        Ok(Value::Null)
    }),
    ("attribute_docstrings", |m, a| {
        Ok(field(m, &a.get(0), classes::ATTRIBUTE_DOCSTRINGS)
            .unwrap_or_else(|| new_dict(m, 0).into()))
    }),
];

/// `evaluate(text, globals, locals, is_expression)`.
fn evaluate(m: &mut M, arguments: Arguments) -> Flow {
    let is_expression = matches!(arguments.get(3), Value::Bool(true));
    if unboxed(m, arguments.get(0)).doubt().is_some() {
        m.note_call("eval", &Arguments::new(Value::Undefined, [arguments.get(0)]));
    }
    let text = match unboxed(m, arguments.get(0)) {
        // Where `:=` is allowed is not checked.
        Value::Str(text) if arguments.doubt().is_none() && !text.contains(":=") => text,
        _ => {
            return Ok(
                m.skip(cause::UNMODELLED_FEATURE, "code that is not known is run".to_owned())
            );
        }
    };
    m.spend(8 + text.len())?;
    let Some(code) = m.runtime.project.dynamic_code(&text, is_expression) else {
        return Err(errors::fail(m, "SyntaxError", "invalid syntax"));
    };
    let globals = m.heap.frame(None, vec![arguments.get(1)], 1);
    let frame = m.heap.frame(Some(globals), vec![arguments.get(2)], code.slots);
    deeper(m, |m| m.eval(&code.body, &frame))
}

/// `extend(*classes)(source)`: gives built-in classes the members that a model writes for them.
fn extend(m: &mut M, arguments: Arguments) -> Flow {
    let (Some(target), Some(source)) =
        (as_class(m, &arguments.get(0)), as_class(m, &arguments.get(1)))
    else {
        return Ok(Value::Null);
    };
    for member in m.heap[source].properties.iter().cloned().collect::<Vec<_>>() {
        if !matches!(member.key.as_str(), "__doc__" | "__module__" | "__annotations__") {
            attributes::note_class_member(m, &member.key, &member.value);
            m.heap.edit(target).properties.set(&member.key, member.value);
        }
    }
    Ok(Value::Null)
}

fn user_file(m: &mut M, path: &str) -> Option<Value> {
    let shown = m.runtime.project.shown_path(path);
    m.user_file(&shown)
}

fn read_file(m: &mut M, path: &Str, arguments: &Arguments) -> Flow {
    let Some((name, contents)) = m.runtime.project.file(path) else {
        return Ok(user_file(m, path).unwrap_or(Value::Null));
    };
    if !crate::engine::needs_content(&name) {
        return Ok(unmodelled(m, "reading a binary file"));
    }
    m.reserve_text(contents.len())?;
    Ok(match (arguments.get(1), std::str::from_utf8(&contents)) {
        (Value::Bool(true), _) => {
            new_bytes(m, contents.iter().copied().map(char::from).collect::<String>().into())
        }
        (_, Ok(text)) if text.contains('\r') => {
            text.replace("\r\n", "\n").replace('\r', "\n").into()
        }
        (_, Ok(text)) => text.into(),
        (_, Err(_)) => unmodelled(m, "a file that is not UTF-8"),
    })
}

const RUNTIME: Table = &[
    ("extend", extend),
    ("is_user_value", |_, a| {
        Ok(a.get(0).as_unknown().is_some_and(|it| unknowns::is_user_value(it)).into())
    }),
    ("user_host", |m, a| {
        if let Some(address) = a.get(0).doubt() {
            let reason =
                format!("{}, whose host is taken to be none that the source names", address.reason);
            unknowns::assume(m, &address.kind, reason);
        }
        Ok(paths::USER_HOST.into())
    }),
    ("evaluate", evaluate),
    ("is_caught", |m, a| errors::matches(m, a.get(0), a.get(1))),
    ("of_machine", |m, a| {
        of_text(m, a, |m, path, _| {
            Ok(in_library(m, path, cause::MACHINE_STATE, format!("depends on `{path}`")))
        })
    }),
    ("result_of", |m, a| {
        of_text(m, a, |m, path, a| {
            Ok(in_library(
                m,
                path,
                cause::RUN_TIME_INPUT,
                super::format::sketch(&a.get(1)).to_owned(),
            ))
        })
    }),
    ("is_system_path", |m, a| {
        of_text(m, a, |_, path, _| Ok((!paths::mentions_folder(path)).into()))
    }),
    ("parameters", functions::parameters),
    ("unfollowed", |m, a| Ok(unfollowed(m, super::format::sketch(&a.get(0))))),
    ("escape", |m, a| {
        let owner = Unknown::new(m.cause(cause::ORDER, "is handed to another task"), Type::Any);
        m.escape(&a.get(0), &owner).map(|()| Value::Null)
    }),
    ("handled_error", |m, _| Ok(m.runtime.handled.last().cloned().unwrap_or(Value::Null))),
    ("float_digits", numbers::digits),
    ("regex_groups", regex::groups),
    ("regex_matches", regex::matches),
    ("parse", documents::parse),
    ("exit", |_, a| Err(errors::exit(&a.get(0)))),
    ("read_variable", |m, a| {
        if a.get(0).doubt().is_some() {
            return Ok(m.any_variable());
        }
        of_text(m, a, |m, name, _| {
            Ok(Some(m.read_variable(name)).filter(|it| !it.is_nullish()).unwrap_or(Value::Null))
        })
    }),
    ("set_variables", |m, _| {
        let names = m.variable_names();
        Ok(new_sequence(m, LIST, names))
    }),
    ("read_arguments", |m, _| {
        let arguments = m.read_arguments();
        Ok(new_sequence(m, LIST, arguments))
    }),
    ("opaque", |m, a| of_text(m, a, |m, path, _| Ok(m.unmodelled_library(path, None)))),
    ("derived", |_, a| {
        let ty = match a.get(1).as_object() {
            Some(STR) => Type::Text,
            Some(BOOL) => Type::Bool,
            Some(INT | FLOAT) => Type::Number,
            Some(_) => Type::Defined,
            None => Type::Any,
        };
        Ok(a.get(0).doubt().map_or(Value::Null, |cause| unknowns::of(cause, ty)))
    }),
    ("transform_text", |m, a| {
        let Value::Unknown(unknown) = a.get(0) else {
            return calls::apply(m, a.get(1), [a.get(0)]);
        };
        let result = calls::apply(m, a.get(1), [unknown.sketch().into()])?;
        Ok(Unknown::sketched(unknown.cause.clone(), super::format::sketch(&result)))
    }),
    ("names", |m, a| {
        let names = attributes::names(m, &a.get(0));
        dicts::new_set(m, SET, names)
    }),
    ("new_bytes", |m, a| of_text(m, a, |m, text, _| Ok(new_bytes(m, text.clone())))),
    ("new_module", |m, a| {
        of_text(m, a, |m, name, _| {
            Ok(imports::new_module(m, name, "", &Found { module: None, folders: None }))
        })
    }),
    ("function_kind", |m, a| {
        let definition =
            functions::closure(m, &a.get(0)).map(|closure| closure.function.signature.clone());
        Ok(definition.map_or(Value::Null, |it| {
            Value::Int(i64::from(it.is_async) + 2 * i64::from(it.shape().is_generator))
        }))
    }),
    ("function_source", |m, a| {
        let closure = functions::closure(m, &a.get(0));
        Ok(closure.map_or_else(
            || unmodelled(m, "this object's source"),
            |it| it.function.signature.source().into(),
        ))
    }),
    ("copy_function", |m, a| {
        let Some(closure) = functions::closure(m, &a.get(0)) else { return Ok(a.get(0)) };
        Ok(functions::new_function(
            m,
            closure.function.clone(),
            closure.frame.clone(),
            closure.defaults.clone(),
        ))
    }),
    ("import_module", |m, a| {
        allow_for_any_module(m, &a.get(0));
        of_text(m, a, |m, name, _| imports::import(m, name, m.runtime.catches.import))
    }),
    ("has_module", |m, a| {
        of_text(m, a, |m, name, _| {
            let mut locate =
                |m: &mut M| Ok((!matches!(imports::locate(m, name, true)?, Err(None))).into());
            errors::replacing(m, "ModuleNotFoundError", &mut locate, false.into())
        })
    }),
    ("run_file", |m, a| {
        allow_for_any_module(m, &a.get(0));
        of_text(m, a, |m, path, a| match m.runtime.project.module_at(path) {
            Some(source) => imports::run(m, &a.get(1), &source),
            None => Err(errors::fail(m, "FileNotFoundError", path.as_str())),
        })
    }),
    ("read_file", |m, a| of_text(m, a, read_file)),
    ("is_file", |m, a| {
        of_text(m, a, |m, path, _| Ok(m.runtime.project.file(path).is_some().into()))
    }),
    ("is_user_file", |m, a| of_text(m, a, |m, path, _| Ok(user_file(m, path).is_some().into()))),
    ("list_folder", |m, a| {
        of_text(m, a, |m, path, _| {
            m.runtime.project.folder(path).map_or(Ok(Value::Null), |names| texts(m, names))
        })
    }),
    ("distribution", |m, a| {
        of_text(m, a, |m, name, _| {
            let Some(version) = m.runtime.project.installed_version(name) else {
                return Ok(Value::Null);
            };
            let reason = format!("depends on the version of {name} that is installed");
            Ok(version.map_or_else(|| m.unknown_text(cause::MACHINE_STATE, reason), Value::from))
        })
    }),
];
