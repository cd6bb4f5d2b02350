//! `passport:host`, the module through which models reach the analyzer.
//! `models/javascript/host.d.ts` describes it.

use super::{constants, files, methods};
use crate::engine::{self, Arguments, Flags, Flow, Library, Signal, Str, Task, Value};
use crate::runtime::{self, call, modules, object, promise};
use crate::{Machine, Native};

const CACHE_KEY: &str = "passport:host";

const MOST_CAPTURED: usize = 16;

const FUNCTIONS: &[(&str, Native)] = &[
    ("serve", engine::host::serve),
    ("listen", engine::host::listen),
    ("isServing", |m, _| Ok(m.seen.is_serving().into())),
    ("hasServer", |m, _| Ok((!m.seen.servers.is_empty()).into())),
    ("takeDeferred", |m, _| {
        let deferred = std::mem::take(&mut m.seen.deferred);
        Ok(object::new_array(m, deferred).into())
    }),
    ("noteBundled", note_bundled),
    ("version", |m, a| {
        Ok(m.runtime
            .program
            .library(&text(&a, 0))
            .and_then(|l| l.version)
            .map_or(Value::Undefined, Value::from))
    }),
    ("declares", |m, a| {
        Ok(m.runtime.program.installed.iter().any(|p| p.declared(&text(&a, 0)).is_some()).into())
    }),
    ("causeOf", |_, a| {
        Ok(a.get(0).doubt().map_or(Value::Undefined, |cause| cause.kind.clone().into()))
    }),
    ("sketchOf", |_, a| {
        Ok(a.get(0).as_unknown().map_or(a.get(0), |unknown| unknown.sketch().into()))
    }),
    ("readVariable", |m, a| {
        Ok(if a.get(0).doubt().is_some() {
            m.any_variable()
        } else {
            m.read_variable(&text(&a, 0))
        })
    }),
    ("variableNames", |m, _| {
        let names = m.variable_names();
        Ok(object::new_array(m, names).into())
    }),
    ("scriptedCall", |m, _| Ok(m.scripted_call().map_or(Value::Undefined, Value::from))),
    ("readArguments", |m, _| {
        let arguments = m.read_arguments();
        Ok(object::new_array(m, arguments).into())
    }),
    ("entryPath", |m, _| Ok(m.runtime.entry.clone().into())),
    ("exit", |m, a| Err(Signal::Exit(matches!(m.decide(&a.get(0))?, Ok(false))))),
    ("attempt", attempt),
    ("readFile", |m, a| files::read(m, &text(&a, 0))),
    ("userFile", |m, a| Ok(files::of_user(m, &text(&a, 0)).unwrap_or(Value::Undefined))),
    ("listFolder", |m, a| files::list(m, &text(&a, 0))),
    ("createRequire", |m, a| Ok(modules::create_require(m, a.get(0)))),
    ("parseYaml", parse_yaml),
    ("install", install),
    ("orderedLike", super::sorting::ordered_like),
    ("elements", super::array::elements),
    ("checkSpecies", super::array::check_species),
    ("withHoles", |m, a| {
        let items = m.items(&a.get(0))?;
        Ok(super::array::with_holes(m, items))
    }),
    ("brand", |m, a| {
        let key = m.runtime.keys.brand.clone();
        a.get(0).objects().for_each(|id| object::set_slot(m, id, &key, a.get(1)));
        Ok(Value::Undefined)
    }),
    ("refuse", |m, a| Err(runtime::errors::throw(m, &text(&a, 0), text(&a, 1).to_string()))),
    ("unknownOf", |m, a| {
        let cause = m.cause(&text(&a, 1), text(&a, 2).as_str());
        let unknown = engine::Unknown::new(cause, engine::Type::Any);
        Ok(engine::Unknown { hint: engine::Hint::Member(text(&a, 0)), ..unknown }.into())
    }),
    ("partOf", |m, a| {
        let rest = m.unmodelled_library(&text(&a, 1), None);
        let Value::Object(id) = a.get(0) else { return Ok(Value::Undefined) };
        let object = m.heap.edit(id);
        object.open = rest.doubt().cloned();
        object.strays = Some(rest.into());
        Ok(id.into())
    }),
    ("unmodelledUse", |m, a| {
        let given = Arguments::new(Value::Undefined, m.items(&a.get(1))?);
        runtime::unknowns::unmodelled_use(m, &text(&a, 0), &given)
    }),
    ("isCallingBack", |m, _| Ok(m.is_calling_back().into())),
    ("unfollowed", |m, a| Ok(runtime::unknowns::unfollowed(m, &text(&a, 0)))),
    ("synchronized", |m, a| {
        a.get(0).objects().for_each(|id| runtime::synchronize(m, id));
        Ok(a.get(0))
    }),
    ("idle", |m, _| {
        m.wait_for_brief_tasks();
        Ok(Value::Undefined)
    }),
    ("outOfTurn", |m, a| {
        promise::run_async(m, &mut |m| {
            m.pause(engine::Pause::Brief);
            call::call(m, &a.get(0), Arguments::default())
        })
    }),
    ("currentTask", |m, _| {
        Ok(m.current_task().map_or(Value::Undefined, |it| Value::Int(it.0.into())))
    }),
    ("after", |m, a| {
        if let Value::Int(task) = a.get(0) {
            m.take_turn(Task(task as u32));
        }
        Ok(Value::Undefined)
    }),
    ("isTimely", |m, a| {
        Ok(promise::as_promise(m, &a.get(0)).is_some_and(|id| promise::is_timely(m, id)).into())
    }),
    ("isBuiltInPromise", |m, a| Ok(super::promise::is_built_in(m, &a.get(0)).into())),
    ("onUnhandledRejection", |m, a| {
        m.runtime.rejection_listener = Some(a.get(0));
        Ok(Value::Undefined)
    }),
    ("objectsWith", |m, a| {
        m.count_search(m.heap.len());
        let key = text(&a, 0);
        let found = m
            .heap
            .iter()
            .filter(|(_, object)| object.properties.get(&key).is_some())
            .map(|(id, _)| id.into())
            .collect();
        Ok(object::new_array(m, found).into())
    }),
    ("captured", |m, a| {
        let values = match a.get(0).as_object().map(|id| m.heap.sort_of(id)) {
            Some(engine::Kind::Closure(_, frame)) => frame.values().take(MOST_CAPTURED).collect(),
            _ => Vec::new(),
        };
        Ok(object::new_array(m, values).into())
    }),
    ("likely", |_, a| {
        Ok(match a.get(0) {
            Value::Unknown(unknown) if let engine::Hint::Candidate(id) = unknown.hint => id.into(),
            value => value,
        })
    }),
];

pub fn module(m: &mut Machine) -> Value {
    if let Some(module) = m.runtime.modules.get(CACHE_KEY) {
        return (*module).into();
    }
    let module = object::new_object(m);
    modules::mark_namespace(m, module);
    for (name, native) in engine::host::functions() {
        let mut words = name.split('_');
        let first = words.next().unwrap_or_default().to_owned();
        methods(
            m,
            module,
            &[(
                &words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..]),
                native,
            )],
        );
    }
    methods(m, module, FUNCTIONS);
    let prototypes = m.runtime.prototypes;
    constants(
        m,
        module,
        [
            ("hole", Value::Symbol(m.runtime.keys.hole.clone())),
            ("iteratorPrototype", prototypes.iterator.into()),
        ],
    );
    m.runtime.modules.insert(CACHE_KEY.to_owned(), module);
    module.into()
}

fn text(a: &Arguments, position: usize) -> Str {
    a.get(position).as_str().cloned().unwrap_or_else(|| "".into())
}

fn note_bundled(m: &mut Machine, a: Arguments) -> Flow {
    let name = text(&a, 0).to_string();
    let library = Library {
        name: name.clone(),
        version: None,
        role: "sdk".to_owned(),
        chosen_by: "bundled".to_owned(),
    };
    m.runtime.program.bundled.borrow_mut().insert(name, library);
    Ok(Value::Undefined)
}

/// Calls a function and goes on whatever becomes of it.
fn attempt(m: &mut Machine, a: Arguments) -> Flow {
    match m.to_any_end(&mut |m| call::call(m, &a.get(0), Arguments::default())) {
        Err(Signal::Exit(_) | Signal::Dropped) => Ok(Value::Undefined),
        result => result,
    }
}

/// Copies methods and accessors onto a built-in, hidden from enumeration as its own are.
fn install(m: &mut Machine, a: Arguments) -> Flow {
    if let (Value::Object(target), Value::Object(source)) = (a.get(0), a.get(1)) {
        object::function::add_lazy_fields(m, target)?;
        for property in m.heap[source].properties.clone().iter() {
            object::define(
                m,
                target,
                &property.key,
                property.value.clone(),
                Flags { hidden: true, ..property.flags },
            );
        }
    }
    Ok(Value::Undefined)
}

fn parse_yaml(m: &mut Machine, a: Arguments) -> Flow {
    let Value::Str(source) = a.get(0) else { return Ok(a.get(0)) };
    m.spend(source.len())?;
    let parsed =
        serde_yaml_ng::from_str::<serde_yaml_ng::Value>(&source).ok().and_then(|mut yaml| {
            yaml.apply_merge().ok()?;
            serde_json::to_value(yaml).ok()
        });
    match parsed {
        Some(json) => m.import_json(&json),
        None => Ok(m.unknown(engine::cause::SYNTAX, "a YAML text cannot be read")),
    }
}
