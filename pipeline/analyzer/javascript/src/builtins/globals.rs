//! The global scope. Most of it is loaded from the runtime's models on first use.

use crate::Machine;
use crate::engine::{Flags, Flow, Place, Str, Value, cause};
use crate::runtime::{modules, object};

/// Each model under `runtime/`, and the globals that it exports.
const MODELLED: &[(&str, &[&str])] = &[
    (
        "errors.ts",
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
    ("reflect.ts", &["Reflect"]),
    ("date.ts", &["Date"]),
    ("process.ts", &["process"]),
    ("node/buffer.ts", &["Buffer"]),
    ("node/url.ts", &["URL", "URLSearchParams"]),
];

/// Globals whose every use gives something that differs between machines or runs.
const MACHINE_STATE: &[&str] = &["performance", "crypto", "Intl", "navigator"];

/// Globals of other runtimes, and of module systems, that programs test for.
const ABSENT: &[&str] = &[
    "window",
    "document",
    "self",
    "Deno",
    "Bun",
    "define",
    "importScripts",
    "EdgeRuntime",
    "XMLHttpRequest",
    "location",
    "localStorage",
    "WorkerGlobalScope",
    "SuppressedError",
    "chrome",
    "HTMLElement",
];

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
    "WebSocket",
    "WritableStream",
    "atob",
    "btoa",
    "escape",
    "eval",
    "unescape",
];

pub fn object(m: &Machine) -> Value {
    m.runtime.global.into()
}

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
        return Ok(state.as_unknown().map(|state| state.assuming(true)));
    } else if UNMODELLED.contains(&name.as_str()) {
        return Ok(Some(m.unmodelled_library(name, None)));
    } else {
        return Ok(None);
    };
    if !value.is_nullish() {
        m.heap.edit_on_all_paths(global, |global| {
            global.properties.define(name, value.clone(), Flags::HIDDEN)
        });
    }
    Ok(Some(value))
}

pub fn read(m: &mut Machine, name: &Str, place: Place) -> Flow {
    if let Some(property) =
        m.heap[m.runtime.global].properties.get(name).filter(|property| !property.flags.accessor)
    {
        return Ok(property.value.clone().present());
    }
    if place.is_some() {
        m.place = place;
    }
    match find(m, name)? {
        Some(value) => Ok(value),
        None if ABSENT.contains(&name.as_str()) && m.is_closely_guarded() => {
            Err(crate::runtime::throw(m, "ReferenceError", format!("{name} is not defined")))
        }
        None => Ok(m.unknown(cause::UNMODELLED_FEATURE, format!("`{name}` is not defined"))),
    }
}
