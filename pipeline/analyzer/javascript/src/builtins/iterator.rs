//! The prototypes of the built-in iterators and of generators.

use super::{methods, refuse, tag};
use crate::Machine;
use crate::engine::{Arguments, Flow, Value};
use crate::runtime::generator::{self, asynchronously};
use crate::runtime::{cursor, iterate};

pub fn install(m: &mut Machine) {
    let prototypes = m.runtime.prototypes;
    methods(m, prototypes.iterator, &[("@iterator", |_, a| Ok(a.this))]);
    methods(m, prototypes.cursor, &[("next", next)]);
    methods(
        m,
        prototypes.generator,
        &[("next", generator::next), ("return", leave), ("throw", fail)],
    );
    methods(
        m,
        prototypes.async_generator,
        &[
            ("@asyncIterator", |_, a| Ok(a.this)),
            ("next", |m, a| asynchronously(m, a, generator::next)),
            ("return", |m, a| asynchronously(m, a, leave)),
            ("throw", |m, a| asynchronously(m, a, fail)),
        ],
    );
    for id in [prototypes.cursor, prototypes.generator] {
        m.heap.edit(id).parent = Some(prototypes.iterator);
    }
    tag(m, prototypes.generator, "Generator");
    tag(m, prototypes.async_generator, "AsyncGenerator");
    let name = m.unknown_text(
        crate::engine::cause::UNMODELLED_FEATURE,
        "an iterator's name is not modelled",
    );
    super::member(m, prototypes.cursor, "@toStringTag", name, super::READ_ONLY);
}

fn next(m: &mut Machine, a: Arguments) -> Flow {
    let Some((id, cursor)) = cursor::as_cursor(m, &a.this) else {
        return refuse(m, "TypeError", "this is not an iterator");
    };
    let step = cursor::step(m, id, cursor)?;
    Ok(iterate::result_of_step(m, step, id, &m.runtime.keys.position.clone()))
}

fn leave(m: &mut Machine, a: Arguments) -> Flow {
    generator::close(m, &a.this)?;
    Ok(iterate::result(m, a.get(0), Value::Bool(true)))
}

fn fail(m: &mut Machine, a: Arguments) -> Flow {
    generator::close(m, &a.this)?;
    Err(m.throw(a.get(0)))
}
