//! The global scope. Most of it is loaded from the runtime's models on first use.

use crate::Machine;
use crate::engine::{Flags, Flow, Hint, Place, Str, Type, Unknown, Value, cause};
use crate::runtime::{errors, modules, object};

/// Each model under `runtime/`, and the globals that it exports.
const MODELLED: &[(&str, &[&str])] = &[
    (
        "language/errors.ts",
        &[
            "Error",
            "TypeError",
            "RangeError",
            "SyntaxError",
            "ReferenceError",
            "EvalError",
            "URIError",
            "AggregateError",
        ],
    ),
    (
        "timers.ts",
        &[
            "setTimeout",
            "setImmediate",
            "setInterval",
            "clearTimeout",
            "clearImmediate",
            "clearInterval",
            "queueMicrotask",
        ],
    ),
    (
        "web.ts",
        &[
            "console",
            "structuredClone",
            "AbortController",
            "ArrayBuffer",
            "WeakRef",
            "TextEncoder",
            "TextDecoder",
            "fetch",
        ],
    ),
    ("language/collections.ts", &["Iterator"]),
    ("date.ts", &["Date"]),
    ("process.ts", &["process"]),
    ("node/buffer.ts", &["Buffer"]),
    ("node/url.ts", &["URL", "URLSearchParams"]),
];

/// Globals whose every use gives something that differs between machines or runs.
const MACHINE_STATE: &[&str] = &["performance", "crypto", "Intl"];

/// Globals that some supported versions of Node have, and others lack.
const BY_VERSION: &[&str] = &[
    "AsyncDisposableStack",
    "CloseEvent",
    "DisposableStack",
    "Float16Array",
    "Navigator",
    "SuppressedError",
    "URLPattern",
    "WebSocket",
    "navigator",
];

/// Globals of the runtimes that some servers are written for.
const OTHER_RUNTIMES: &[&str] = &["Bun", "Deno"];

/// Those of [`UNMODELLED`] that are no functions.
const NAMESPACES: &[&str] = &["Atomics", "WebAssembly"];

const UNMODELLED: &[&str] = &[
    "AbortSignal",
    "Atomics",
    "BigInt64Array",
    "BigUint64Array",
    "Blob",
    "CustomEvent",
    "DOMException",
    "DataView",
    "Event",
    "EventTarget",
    "File",
    "FinalizationRegistry",
    "Float32Array",
    "Float64Array",
    "FormData",
    "Headers",
    "Int16Array",
    "Int32Array",
    "Int8Array",
    "MessageChannel",
    "MessageEvent",
    "MessagePort",
    "ReadableStream",
    "Request",
    "Response",
    "SharedArrayBuffer",
    "TransformStream",
    "Uint16Array",
    "Uint32Array",
    "Uint8Array",
    "Uint8ClampedArray",
    "WebAssembly",
    "WritableStream",
    "BroadcastChannel",
    "ByteLengthQueuingStrategy",
    "CompressionStream",
    "CountQueuingStrategy",
    "Crypto",
    "CryptoKey",
    "DecompressionStream",
    "Performance",
    "PerformanceEntry",
    "PerformanceMark",
    "PerformanceMeasure",
    "PerformanceObserver",
    "ReadableByteStreamController",
    "ReadableStreamBYOBReader",
    "ReadableStreamDefaultController",
    "ReadableStreamDefaultReader",
    "SubtleCrypto",
    "TextDecoderStream",
    "TextEncoderStream",
    "TransformStreamDefaultController",
    "WritableStreamDefaultController",
    "WritableStreamDefaultWriter",
    "atob",
    "btoa",
    "escape",
    "unescape",
];

/// A global's value, or None if Node has no such global.
pub fn find(m: &mut Machine, name: &Str) -> Flow<Option<Value>> {
    let global = m.runtime.global;
    if m.heap[global].properties.get(name).is_some() {
        return object::get(m, &global.into(), name).map(Some);
    }
    let value = if let Some((file, _)) =
        MODELLED.iter().find(|(_, names)| names.contains(&name.as_str()))
    {
        modules::runtime_export(m, file, name)?
    } else if MACHINE_STATE.contains(&name.as_str()) {
        let state = m.unknown(cause::MACHINE_STATE, format!("depends on `{name}`"));
        let named = |it: &std::rc::Rc<Unknown>| Unknown {
            hint: Hint::Member(name.clone()),
            ..Unknown::clone(it)
        };
        return Ok(state.as_unknown().map(|state| named(state).assuming(true)));
    } else if BY_VERSION.contains(&name.as_str()) {
        let cause = m.cause(cause::MACHINE_STATE, format!("depends on whether Node has `{name}`"));
        return Ok(Some(
            Unknown { hint: Hint::Member(name.clone()), ..Unknown::new(cause, Type::Any) }.into(),
        ));
    } else if name.as_str() == "eval" {
        super::function(m, |m, a| {
            m.note_call("eval", &a);
            let result = m.skip(cause::UNMODELLED_FEATURE, "`eval` is not modelled".to_owned());
            result.doubt().into_iter().for_each(|cause| m.may_fail(cause));
            Ok(result)
        })
    } else if UNMODELLED.contains(&name.as_str()) {
        return Ok(Some(m.unmodelled_library(name, None)));
    } else {
        let inherited = object::lookup(m, global, name).map(|it| it.value.clone());
        return Ok(inherited.or_else(|| m.heap[global].unlisted()));
    };
    if !value.is_nullish() {
        m.heap.edit_on_all_paths(global, |global| {
            global.properties.define(name, value.clone(), Flags::HIDDEN)
        });
    }
    Ok(Some(value))
}

/// Whether the unknown is a global class without a model, and so a function.
pub fn is_class(unknown: &Unknown) -> bool {
    let is_class = |name: &str| UNMODELLED.contains(&name) && !NAMESPACES.contains(&name);
    unknown.truthy == Some(true) && unknown.library_path().is_some_and(|path| is_class(path))
}

/// A built-in class, whatever the program has put under its name.
pub fn built_in(m: &mut Machine, name: &Str) -> Flow {
    modules::runtime_export(m, "language/errors.ts", name)
}

/// `globalThis.name`, for a name that the global object does not hold yet.
pub fn is_lazy(name: &str) -> bool {
    let modelled = MODELLED.iter().map(|(_, names)| *names);
    let mut groups = modelled.chain([MACHINE_STATE, BY_VERSION, UNMODELLED, &["eval"]]);
    groups.any(|names| names.contains(&name))
}

/// Reads a name that no scope declares. A build step may define it in TypeScript source.
pub fn read(m: &mut Machine, name: &Str, place: Place, is_typescript: bool) -> Flow {
    let own = m.heap[m.runtime.global].properties.get(name);
    if let Some(property) = own.filter(|property| !property.flags.accessor) {
        return Ok(property.value.clone().present());
    }
    if place.is_some() {
        m.place = place;
    }
    let what = format!("`{name}` is not defined");
    match find(m, name)? {
        Some(value) => Ok(value),
        None if !m.runtime.mode.is_package() => Ok(m.model_fault(&what)),
        None if is_typescript || OTHER_RUNTIMES.contains(&name.as_str()) => {
            let cause = m.cause(cause::UNMODELLED_FEATURE, what);
            m.may_fail(&cause);
            Ok(Unknown { hint: Hint::Member(name.clone()), ..Unknown::new(cause, Type::Any) }
                .into())
        }
        None => Err(errors::throw(m, "ReferenceError", what)),
    }
}

/// Assigns a name that no scope declares.
pub fn write(m: &mut Machine, name: &Str, value: Value) -> Flow {
    if m.runtime.mode == crate::runtime::Mode::Strict && find(m, name)?.is_none() {
        return Err(errors::throw(m, "ReferenceError", format!("`{name}` is not defined")));
    }
    object::set(m, &m.runtime.global.into(), name, value)
}
