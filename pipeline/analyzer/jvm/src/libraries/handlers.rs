//! What answers the calls of each tool.

use mcp_passport_analyzer_engine::Arguments;

use crate::builtins::{Answer, Miss};
use crate::prelude::*;

#[derive(Clone)]
pub enum Handler {
    /// It takes the exchange, and the arguments as a map.
    OfArguments(Value),
    /// It takes the exchange and the request.
    OfRequest(Value),
    /// Kotlin's, which takes only the request.
    Block(Value),
    /// An annotated method: its object, its name, and its parameters' names.
    Method(Value, Str, Vec<Str>),
}

impl Handler {
    pub fn method(object: &Value, method: &Method) -> Self {
        let parameters = method.parameters.iter().map(|parameter| parameter.name.clone());
        Handler::Method(object.clone(), method.name.clone(), parameters.collect())
    }
}

/// Handlers are kept by the tool's name, on whichever path they were registered.
pub fn keep(m: &mut Machine, definition: &Value, handler: Handler) {
    if let Value::Str(name) = m.get(definition, "name") {
        m.runtime.handlers.push((name, handler));
    }
}

pub fn call_tool(m: &mut Machine, call: Arguments) -> Flow {
    let arguments = call.get(1);
    let kept = m.runtime.handlers.iter().filter(|(name, _)| call.get(0).as_str() == Some(name));
    let handlers: Vec<Handler> = kept.map(|(_, handler)| handler.clone()).collect();
    let fields = [("name", call.get(0)), ("arguments", arguments.clone())];
    let request = m.library_object("CallToolRequest", &fields);
    let exchange = m.unknown(cause::RUN_TIME_INPUT, "comes with the client's request");
    for handler in handlers {
        match handler {
            Handler::OfArguments(it) => m.apply(&it, &[exchange.clone(), arguments.clone()]),
            Handler::OfRequest(it) => m.apply(&it, &[exchange.clone(), request.clone()]),
            Handler::Block(it) => m.apply(&it, std::slice::from_ref(&request)),
            Handler::Method(object, name, parameters) => {
                let mut values = Vec::new();
                for parameter in parameters {
                    // An annotation may give it another name, or the server may fill it in.
                    let value = m.send(&arguments, "get", &[parameter.into()])?;
                    values.push(if value.is_nullish() { exchange.another() } else { value });
                }
                m.send(&object, &name, &values)
            }
        }?;
    }
    Ok(Value::Null)
}

/// The members of a request.
pub fn call(m: &mut Machine, this: &Value, name: &str) -> Answer {
    match name {
        "arguments" | "getArguments" => Ok(m.get(this, "arguments")),
        "name" | "getName" => Ok(m.get(this, "name")),
        "params" | "getParams" => Ok(this.clone()),
        _ => Err(Miss::Absent),
    }
}
