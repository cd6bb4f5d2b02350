//! Posts a client's requests to the controllers of a server that speaks the protocol by hand.

use super::container::{Bean, Container};
use crate::builtins::{Answer, Miss, or_unknown, serialization};
use crate::prelude::*;
use crate::runtime::overloads::{self, Candidate};
use crate::syntax::Parameter;

const RESPONSE: &str = "ResponseEntity";

pub fn ask_controllers(m: &mut Machine, container: &Container) -> Flow<()> {
    let is_handler = |method: &&Rc<Method>| {
        ["PostMapping", "RequestMapping"].iter().any(|name| method.modifiers.is_marked(name))
            && method.parameters.iter().any(is_body)
    };
    for bean in container.beans.iter().filter(|bean| bean.factory.is_none()) {
        for method in bean.class.methods.iter().filter(is_handler) {
            let mut send = |m: &mut Machine, body| post(m, container, bean, method, &body);
            if m.seen.is_serving() || m.converse("streamable-http", &mut send)? {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn is_body(parameter: &Parameter) -> bool {
    parameter.modifiers.is_marked("RequestBody")
}

fn post(
    m: &mut Machine,
    container: &Container,
    bean: &Bean,
    method: &Rc<Method>,
    body: &Value,
) -> Flow {
    let program = m.runtime.program.clone();
    let mut values = Vec::new();
    for parameter in &method.parameters {
        let ty = parameter.ty.as_ref().map(|ty| program.resolve(&Site::of(&bean.class), ty));
        values.push(match ty.filter(|_| is_body(parameter)) {
            Some(ty) if ty.simple() == "String" => body.clone(),
            Some(ty) => {
                let args = Args { types: vec![ty], ..Args::of(std::slice::from_ref(body)) };
                let read = serialization::read(m, &Value::Null, "readValue", &args);
                or_unknown(m, read, &Value::Null, "@RequestBody", &Args::default())?
            }
            None => m.unknown(cause::RUN_TIME_INPUT, "depends on the HTTP request"),
        });
    }
    let controller = container.value(m, bean)?;
    let handler = Candidate::new(&bean.class, method, &controller);
    let answer = overloads::run(m, &handler, None, Args::of(&values))?;
    let mapper = own_mapper(m, container)?;
    m.split(&answer, &mut |m, answer| {
        let answer = if m.tag(&answer) == RESPONSE { m.get(&answer, "body") } else { answer };
        m.split(&answer, &mut |m, answer| match answer {
            Value::Object(_) => serialization::write(m, &answer, &mapper),
            text => m.note_message(&text),
        })
    })?;
    if container.configuration.has_prefix("spring.jackson") {
        m.skip(cause::UNMODELLED_FEATURE, "Spring's settings for JSON are not modelled".to_owned());
    }
    Ok(Value::Null)
}

/// A bean of this type takes the place of Spring's.
fn own_mapper(m: &mut Machine, container: &Container) -> Flow {
    let own = container.beans.iter().find(|bean| bean.ty.simple() == "ObjectMapper");
    own.map_or(Ok(Value::Null), |bean| container.value(m, bean))
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    match name.strip_prefix("ResponseEntity.").ok_or(Miss::Absent)? {
        "ok" => Ok(response(m, a.get(0))),
        _ => Ok(response(m, Value::Null)),
    }
}

pub fn construct(m: &mut Machine, class: &str, a: &Args) -> Answer {
    (class == RESPONSE).then(|| response(m, a.get(0))).ok_or(Miss::Absent)
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    match name {
        "body" => Ok(response(m, a.get(0))),
        "build" | "contentType" | "header" | "headers" | "cacheControl" => Ok(this.clone()),
        _ => Err(Miss::Absent),
    }
}

fn response(m: &mut Machine, body: Value) -> Value {
    m.library_object(RESPONSE, &[("body", body)])
}
