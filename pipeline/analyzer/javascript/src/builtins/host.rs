//! `passport:host`, the module through which models reach the analyzer.
//! `models/javascript/host.d.ts` describes it.

use super::{constants, methods};
use crate::engine::{self, Arguments, Flags, Flow, Library, Signal, Str, Value};
use crate::runtime::{call, modules, object};
use crate::{Machine, Native};

const CACHE_KEY: &str = "passport:host";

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
        Ok(m.runtime
            .program
            .installed
            .iter()
            .any(|p| p.declared_range(&text(&a, 0)).is_some())
            .into())
    }),
    ("causeOf", |_, a| {
        Ok(a.get(0).doubt().map_or(Value::Undefined, |cause| cause.kind.clone().into()))
    }),
    ("sketchOf", |_, a| {
        Ok(a.get(0).as_unknown().map_or(a.get(0), |unknown| unknown.sketch().into()))
    }),
    ("readVariable", |m, a| Ok(m.read_variable(&text(&a, 0)))),
    ("variableNames", |m, _| {
        let names = m.scenario.environment.keys().map(|name| name.as_str().into()).collect();
        Ok(object::new_array(m, names).into())
    }),
    ("readArguments", |m, _| {
        let arguments = m.read_arguments();
        Ok(object::new_array(m, arguments).into())
    }),
    ("entryPath", |m, _| Ok(m.runtime.entry.clone().into())),
    ("exit", |m, a| Err(Signal::Exit(matches!(m.decide(&a.get(0))?, Ok(false))))),
    ("attempt", attempt),
    ("readFile", read_file),
    ("listFolder", list_folder),
    ("createRequire", |m, a| Ok(modules::create_require(m, a.get(0)))),
    ("parseYaml", parse_yaml),
    ("install", install),
    ("orderedLike", super::sorting::ordered_like),
    ("markHandled", |m, a| {
        m.runtime.unhandled.retain(|id| Some(*id) != a.get(0).as_object());
        Ok(Value::Undefined)
    }),
    ("construct", |m, a| {
        let arguments = Arguments::new(Value::Undefined, m.items(&a.get(1))?);
        call::construct(m, &a.get(0), arguments, &a.get(2))
    }),
    ("getWithReceiver", |m, a| match (a.get(0), a.get(1)) {
        (Value::Object(id), Value::Str(key) | Value::Symbol(key)) => {
            object::get_from(m, id, &key, &a.get(2))
        }
        (target, key) => object::get_computed(m, target, key),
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
            ("promisePrototype", prototypes.promise.into()),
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
    match call::call(m, &a.get(0), Arguments::default()) {
        Err(Signal::Throw(_) | Signal::Exit(_) | Signal::Stuck) => Ok(Value::Undefined),
        result => result,
    }
}

/// Copies methods and accessors onto a built-in, hidden from enumeration as its own are.
fn install(m: &mut Machine, a: Arguments) -> Flow {
    if let (Value::Object(target), Value::Object(source)) = (a.get(0), a.get(1)) {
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

fn read_file(m: &mut Machine, a: Arguments) -> Flow {
    let path = text(&a, 0);
    let Some(bytes) = m.runtime.program.contents(&path).cloned() else {
        return Ok(Value::Undefined);
    };
    m.reserve_text(bytes.len())?;
    Ok(match std::str::from_utf8(&bytes) {
        Ok(text) if crate::engine::needs_content(&path) => text.into(),
        _ => m.unknown(
            engine::cause::UNMODELLED_FEATURE,
            "the contents of a binary file are not modelled",
        ),
    })
}

fn list_folder(m: &mut Machine, a: Arguments) -> Flow {
    let path = text(&a, 0);
    let program = m.runtime.program.clone();
    let Some((installed, folder)) = program.owner(&path) else { return Ok(Value::Undefined) };
    let start = if folder.is_empty() { 0 } else { folder.len() + 1 };
    let names: std::collections::BTreeSet<&str> = installed
        .package
        .paths_under(folder)
        .filter_map(|path| path[start..].split('/').next())
        .collect();
    m.reserve_items(names.len())?;
    Ok(if names.is_empty() {
        Value::Undefined
    } else {
        object::new_array(m, names.into_iter().map(Value::from).collect()).into()
    })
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
