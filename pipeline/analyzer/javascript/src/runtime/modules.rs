//! Loads ES modules, CommonJS modules and JSON.

use std::rc::Rc;

use super::errors::throw;
use super::{Mode, Special, call, convert, object, promise};
use crate::engine::{
    Arguments, Flags, Flow, Frame, Kind, ObjectId, Pause, Place, Signal, Str, Type, Unknown, Value,
    cause, limits,
};
use crate::lower::MODULE_VARIABLES;
use crate::project::resolve::{Resolved, folder_of, join};
use crate::project::{File, MODELS};
use crate::{Machine, builtins};

/// Marks a module's namespace object.
const NAMESPACE_MARK: &str = "\u{1}#namespace";

/// Marks that of a model.
const MODEL_MARK: &str = "\u{1}#model";

pub fn is_model(m: &Machine, id: ObjectId) -> bool {
    m.heap[id].properties.named(MODEL_MARK).is_some()
}

/// Whether one of the models under `runtime/` has been loaded.
pub fn is_loaded(m: &Machine, file: &str) -> bool {
    m.runtime.modules.contains_key(&format!("{MODELS}runtime/{file}"))
}

/// An export of one of the models under `runtime/`.
pub fn runtime_export(m: &mut Machine, file: &str, name: &str) -> Flow {
    let module = load(m, &format!("{MODELS}runtime/{file}"), false)?;
    object::get(m, &module, &name.into())
}

/// A file's exports. It runs once, and a cycle sees what has been exported so far.
pub fn load(m: &mut Machine, path: &str, is_entry: bool) -> Flow {
    let module = match m.runtime.modules.get(path) {
        Some(module) => Value::from(*module),
        None if path.starts_with(MODELS) => m.on_all_paths(|m| start(m, path, false))?,
        None => match object::slot(m, m.runtime.loaded, &path.into()) {
            Some(Value::Maybe(maybe)) => {
                let mut loaded = |_: &mut Machine| Ok(maybe.value.clone());
                m.fork(&maybe.guard, &mut loaded, &mut |m| start(m, path, is_entry))?
            }
            Some(module) => module,
            None => m.deeper(|m| start(m, path, is_entry))?,
        },
    };
    object::get(m, &module, &m.runtime.program.names.intern("exports"))
}

/// Runs a file, and gives its `module`.
fn start(m: &mut Machine, path: &str, is_entry: bool) -> Flow {
    let exports = object::new_object(m);
    let fields = [("exports", exports.into()), ("filename", path.into()), ("id", path.into())];
    let module = object::record(m, fields).as_object().unwrap_or(exports);
    if path.starts_with(MODELS) {
        m.runtime.modules.insert(path.to_owned(), module);
        object::set_slot(m, exports, &MODEL_MARK.into(), true.into());
    } else {
        object::set_slot(m, m.runtime.loaded, &path.into(), module.into());
    }
    if is_entry {
        m.runtime.modules.insert(String::new(), module);
    }
    let place = m.place;
    run_file(m, path, module, exports)?;
    m.place = place;
    Ok(module.into())
}

/// Runs code that the program has made, and gives what it exports.
pub fn evaluate(m: &mut Machine, source: String) -> Flow {
    m.spend(source.len() / 4)?;
    let Some(file) = m.runtime.program.generated(source) else {
        return Ok(m.skip(cause::LIMIT, "too much code is made from text".to_owned()));
    };
    if let Some((message, _)) = &file.unit.fault {
        return Err(throw(m, "SyntaxError", message.clone()));
    }
    let module = Value::from(object::new_object(m));
    let slot = |name: &&str| if *name == "module" { module.clone() } else { Value::Undefined };
    run(m, &file, MODULE_VARIABLES.iter().map(slot).collect())?;
    object::get(m, &module, &"exports".into())
}

fn run(m: &mut Machine, file: &File, slots: Vec<Value>) -> Flow {
    let frame = m.heap.frame(None, slots, file.code().slots);
    let outer = std::mem::replace(&mut m.runtime.mode, file.unit.mode);
    let result = m.run_body(&file.code().body, &frame);
    m.runtime.mode = outer;
    result
}

/// Files that only a bundler can import.
const ASSET_EXTENSIONS: &[&str] =
    &["css", "scss", "sass", "less", "svg", "png", "jpg", "jpeg", "gif", "webp", "ico", "woff2"];

fn run_file(m: &mut Machine, path: &str, module: ObjectId, exports: ObjectId) -> Flow {
    let program = m.runtime.program.clone();
    let exports_key = Str::from("exports");
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    let installed = builtins::files::changed_by_installation(m, path);
    if let Some(unknown) = installed.as_ref().and_then(Value::as_unknown) {
        if extension == "json" {
            return object::set(m, &module.into(), &exports_key, unknown.derive(Type::Defined));
        }
        m.doubt_everything(&unknown.cause);
    }
    if matches!(extension, "json" | "node" | "wasm" | "md" | "txt" | "html" | "yaml" | "yml") {
        let text =
            program.contents(path).map(|bytes| String::from_utf8_lossy(bytes)).unwrap_or_default();
        let value = match extension {
            "json" if text.starts_with('\u{fffd}') => builtins::files::read(m, path)?,
            "json" => builtins::json::parse_text(m, text.trim_start_matches('\u{feff}'))?,
            "node" | "wasm" => m.unmodelled_library("a native module", None),
            _ => text.as_ref().into(),
        };
        return object::set(m, &module.into(), &exports_key, value);
    }
    if ASSET_EXTENSIONS.contains(&extension) {
        let reason = "a bundler says what this file stands for";
        m.heap.edit(exports).open = Some(m.cause(cause::UNMODELLED_FEATURE, reason));
        return Ok(Value::Undefined);
    }
    let Some(file) = program.file(path) else {
        let skipped =
            m.skip(cause::LIMIT, format!("its source is over {} MiB", limits::PARSED_BYTES >> 20));
        return object::set(m, &module.into(), &exports_key, skipped);
    };
    if let Some((message, offset)) = &file.unit.fault {
        m.place = Place { file: file.unit.file, offset: *offset };
        m.skip(cause::SYNTAX, format!("a statement cannot be parsed: {message}"));
    }
    if file.unit.is_module {
        mark_namespace(m, exports);
    }
    let mut slots = vec![exports.into()];
    if file.unit.file != 0 {
        slots.extend(node_variables(m, path, module, exports));
    } else {
        slots.push(path.into());
    }
    debug_assert!(slots.len() <= MODULE_VARIABLES.len());
    run(m, &file, slots)
}

/// `__filename` to `import.meta`, in the order of [`MODULE_VARIABLES`].
fn node_variables(m: &mut Machine, path: &str, module: ObjectId, exports: ObjectId) -> [Value; 7] {
    let file = Value::from(path);
    let folder = Value::from(folder_of(path));
    let is_main = m.runtime.modules.get("") == Some(&module);
    let require = create_require(m, file.clone());
    let resolve = bind(m, resolve_path, &file);
    let url = format!("file://{path}").into();
    let fields = [
        ("url", url),
        ("filename", file.clone()),
        ("dirname", folder.clone()),
        ("main", is_main.into()),
        ("resolve", resolve),
    ];
    let meta = object::record(m, fields);
    let parent = if is_main {
        Value::Null
    } else {
        m.runtime.modules.get("").map_or(Value::Null, |main| (*main).into())
    };
    object::define(m, module, &"parent".into(), parent, Flags::HIDDEN);
    [file, folder, module.into(), exports.into(), require, exports.into(), meta]
}

fn bind(m: &mut Machine, native: crate::Native, importer: &Value) -> Value {
    let target = builtins::function(m, native);
    call::bind(m, target, Arguments::new(importer.clone(), []))
}

pub fn create_require(m: &mut Machine, importer: Value) -> Value {
    let require = bind(m, require, &importer);
    let resolve = bind(m, resolve_path, &importer);
    let main = m.runtime.modules.get("").map_or(Value::Undefined, |main| (*main).into());
    for (key, value) in [("resolve", resolve), ("main", main)] {
        require
            .as_object()
            .into_iter()
            .for_each(|id| object::define(m, id, &key.into(), value.clone(), Flags::PLAIN));
    }
    require
}

pub fn mark_namespace(m: &mut Machine, id: ObjectId) {
    for key in [NAMESPACE_MARK, "__esModule"] {
        let key = m.runtime.program.names.intern(key);
        object::define(m, id, &key, true.into(), Flags::HIDDEN);
    }
}

fn is_namespace(m: &Machine, value: &Value) -> bool {
    value.as_object().is_some_and(|id| m.heap[id].properties.named(NAMESPACE_MARK).is_some())
}

fn resolve_path(m: &mut Machine, arguments: Arguments) -> Flow {
    let (Value::Str(importer), Value::Str(specifier)) = (&arguments.this, arguments.get(0)) else {
        return Ok(m.unknown_text(cause::MACHINE_STATE, "depends on where a module is installed"));
    };
    match m.runtime.program.resolve(importer, &specifier) {
        Resolved::File(path) if !path.starts_with(MODELS) => Ok(path.into()),
        Resolved::Missing if !may_be_made(m) => Err(not_found(m, &specifier)),
        resolved => {
            let reason = format!("depends on where `{specifier}` is installed");
            let path = m.unknown_text(cause::MACHINE_STATE, reason);
            if !matches!(resolved, Resolved::File(_)) {
                path.doubt().into_iter().for_each(|cause| m.may_fail(cause));
            }
            Ok(path)
        }
    }
}

/// Whether a file that the package lacks may be there once it is built and installed.
fn may_be_made(m: &Machine) -> bool {
    m.runtime.program.main().install_scripts.may_add_files() || m.runtime.entry.ends_with("ts")
}

fn not_found(m: &mut Machine, specifier: &str) -> Signal {
    let signal = throw(m, "Error", format!("Cannot find module '{specifier}'"));
    if let Signal::Throw(Value::Object(error)) = signal {
        object::define(m, error, &"code".into(), "MODULE_NOT_FOUND".into(), Flags::PLAIN);
    }
    signal
}

/// What a specifier exports, and whether a model stands in for it.
fn exports_of(
    m: &mut Machine,
    importer: &Value,
    specifier: &Value,
    may_fail: bool,
) -> Flow<(Value, bool)> {
    let (importer, specifier) =
        match (convert::to_text(m, importer)?, convert::to_text(m, specifier)?) {
            (Ok(importer), Ok(specifier)) => (importer, specifier),
            (Err(unknown), _) | (_, Err(unknown)) => {
                // It may be any of the package's own files, or of its dependencies'.
                m.note_call("import", &Arguments::new(Value::Undefined, [specifier.clone()]));
                m.may_fail(&unknown.cause);
                expose_globals(m, &unknown, true)?;
                return Ok((unknown.derive(Type::Defined), false));
            }
        };
    let importer = importer.strip_prefix("file://").unwrap_or(&importer);
    let value = match m.runtime.program.resolve(importer, &specifier) {
        Resolved::Host => builtins::host::module(m),
        Resolved::File(path) if path.starts_with(MODELS) && !importer.starts_with(MODELS) => {
            let is_new = !m.runtime.modules.contains_key(&format!("{path}#public"));
            let exports = load(m, &path, false)?;
            if let (Value::Object(id), true) = (&exports, is_new) {
                m.runtime.modules.insert(format!("{path}#public"), *id);
                m.on_all_paths(|m| publish_model(m, *id, &specifier))?;
            }
            return Ok((exports, true));
        }
        Resolved::File(path) => load(m, &path, false)?,
        Resolved::Missing if may_fail && !may_be_made(m) => {
            let path = join(folder_of(importer), &specifier);
            let written = builtins::files::of_user(m, &path);
            match written.as_ref().and_then(Value::as_unknown) {
                Some(contents) => contents.derive(Type::Defined),
                None => return Err(not_found(m, &specifier)),
            }
        }
        Resolved::Missing => {
            let reason = format!("the imported file `{specifier}` is not in the package");
            let missing = m.unknown(cause::UNMODELLED_FEATURE, reason);
            missing.doubt().into_iter().for_each(|cause| m.may_fail(cause));
            missing
        }
        Resolved::Unmodelled(None) => {
            m.unmodelled_library(specifier.trim_start_matches("node:"), None)
        }
        Resolved::Unmodelled(Some(name)) | Resolved::Undeclared(name) => {
            m.note_import(&specifier, &name);
            let library = m.unmodelled_library(&specifier, Some(&name));
            let manifest = &m.runtime.program.main().manifest;
            let is_sure = manifest["dependencies"][&name].is_string();
            if let Value::Unknown(library) = &library {
                expose_globals(m, library, false)?;
                if !is_sure {
                    m.may_fail(&library.cause);
                }
            }
            library
        }
    };
    Ok((value, false))
}

/// A library that is loaded can reach the globals that the package has made. One that is loaded
/// for its effects alone is also taken to make some, and to set variables.
fn expose_globals(m: &mut Machine, library: &Unknown, is_for_effects: bool) -> Flow<()> {
    if m.summary_of(library).changes != crate::engine::summary::Changes::All {
        return Ok(());
    }
    let global = m.runtime.global;
    let own = m.heap[global].properties.iter().filter(|property| property.flags.is_plain());
    for value in own.map(|property| property.value.clone()).collect::<Vec<_>>() {
        m.escape(&value, library)?;
    }
    if is_for_effects {
        m.forget(global, &library.cause);
        let variables = runtime_export(m, "process.ts", "assigned")?;
        m.escape(&variables, library)?;
    }
    Ok(())
}

/// The result of an import of which nothing is used.
pub fn for_effects(m: &mut Machine, module: Value) -> Flow {
    match &module {
        // A file of the package's own could change anything of it.
        Value::Unknown(file) if file.library_path().is_none() => m.doubt_everything(&file.cause),
        Value::Unknown(library) if !library.library_path().is_some_and(|it| it.contains('(')) => {
            expose_globals(m, library, true)?;
        }
        _ => {}
    }
    Ok(module)
}

/// A model stands for a whole library: what it leaves out is unknown, not missing.
fn publish_model(m: &mut Machine, namespace: ObjectId, specifier: &str) -> Flow {
    let rest = m.unmodelled_library(specifier.trim_start_matches("node:"), None);
    object::set_parent(m, namespace, &rest);
    let default = Str::from("default");
    let has_default = m.heap[namespace].properties.get(&default).is_some();
    match has_default.then(|| object::get(m, &namespace.into(), &default)).transpose()? {
        None => object::define(m, namespace, &default, namespace.into(), Flags::HIDDEN),
        // `require` gives the default function itself, with the named exports on it.
        Some(Value::Object(function)) if call::is_callable(m, &function.into()) => {
            for property in m.heap[namespace]
                .properties
                .clone()
                .iter()
                .filter(|property| !property.flags.hidden)
            {
                if m.heap[function].properties.get(&property.key).is_none() {
                    object::define(
                        m,
                        function,
                        &property.key,
                        property.value.clone(),
                        property.flags,
                    );
                }
            }
        }
        Some(_) => {}
    }
    Ok(Value::Undefined)
}

fn require(m: &mut Machine, arguments: Arguments) -> Flow {
    let (exports, is_model) = exports_of(m, &arguments.this, &arguments.get(0), true)?;
    if is_model {
        let default = object::get(m, &exports, &"default".into())?;
        let is_process = arguments
            .get(0)
            .as_str()
            .is_some_and(|name| name.ends_with("process") && !name.contains('_'));
        if call::is_callable(m, &default) || is_process {
            return Ok(default);
        }
    }
    Ok(exports)
}

/// A static `import`: the namespace of any kind of module.
pub fn import(m: &mut Machine, importer: Value, specifier: Value) -> Flow {
    let (exports, _) = exports_of(m, &importer, &specifier, false)?;
    namespace_of(m, exports, &importer)
}

pub fn import_later(m: &mut Machine, importer: Value, specifier: Value) -> Flow {
    promise::run_async(m, &mut |m| {
        if m.runtime.mode != Mode::Library {
            m.pause(Pause::Brief);
        }
        let (exports, _) = exports_of(m, &importer, &specifier, true)?;
        namespace_of(m, exports, &importer)
    })
}

fn namespace_of(m: &mut Machine, exports: Value, importer: &Value) -> Flow {
    if exports.doubt().is_some() || is_namespace(m, &exports) {
        return Ok(exports);
    }
    let namespace = m.allocate(exports.as_object(), Kind::Plain);
    if let Value::Object(id) = exports {
        m.heap.edit(namespace).properties = m.heap[id].properties.clone();
    }
    // Node's default is the whole of `module.exports`; TypeScript honours `__esModule`.
    let is_typescript = importer.as_str().is_some_and(|path| path.ends_with("ts"));
    if !(is_typescript && m.heap[namespace].properties.named("__esModule").is_some()) {
        object::define(m, namespace, &"default".into(), exports, Flags::PLAIN);
    }
    Ok(namespace.into())
}

pub fn export_binding(
    m: &mut Machine,
    namespace: &Value,
    name: &Str,
    frame: &Rc<Frame>,
    index: u32,
    export: Option<Str>,
) {
    if let Value::Object(id) = namespace {
        object::define_accessor(
            m,
            *id,
            name,
            Special::Binding(frame.clone(), index, export),
            Flags::PLAIN,
        );
    }
}

/// `export * from source`.
pub fn export_all(m: &mut Machine, namespace: Value, source: Value) -> Flow {
    let Value::Object(id) = namespace else { return Ok(Value::Undefined) };
    match &source {
        Value::Object(other) => {
            let properties = m.heap[*other].properties.clone();
            m.spend(properties.len())?;
            for property in properties
                .iter()
                .filter(|property| !property.flags.hidden && property.key.as_str() != "default")
            {
                if m.heap[id].properties.get(&property.key).is_none() {
                    object::define(m, id, &property.key, property.value.clone(), property.flags);
                }
            }
            if let Some(rest) =
                m.heap[*other].parent.filter(|parent| m.heap[*parent].open.is_some())
            {
                object::set_parent(m, id, &rest.into());
            }
        }
        unknown => object::set_parent(m, id, unknown),
    }
    Ok(Value::Undefined)
}
