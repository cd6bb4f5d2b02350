//! Starts packages: their imports, then their variables, then their `init` functions.

use std::rc::Rc;

use super::access::Location;
use super::{call, values};
use crate::engine::{Arguments, Flow, Frame, Value};
use crate::project::types::NO_ARGUMENTS;
use crate::project::{Globals, Package};
use crate::{Machine, libraries, lower};

pub fn start(m: &mut Machine, package: &Rc<Package>) -> Flow<()> {
    if m.runtime.globals.contains_key(&package.id) {
        return Ok(());
    }
    let program = m.runtime.program.clone();
    variables(m, package.id);
    if package.is_model() {
        program.note_library(&package.home.1);
    }
    if let Some((kind, reason, place)) = &package.fault {
        m.place = *place;
        m.skip(kind, reason.clone());
    }
    let mut imports: Vec<&(String, String)> =
        package.files.iter().flat_map(|file| &file.imports).collect();
    imports.sort_by_key(|(_, path)| path);
    for (_, path) in imports {
        match program.import(path) {
            Some(imported) => {
                m.deeper(|m| start(m, &imported).map(|()| Value::Undefined))?;
            }
            None if libraries::is_standard(path) => {}
            None => {
                if let Some(module) = program.manifest().owner(path) {
                    m.note_import(path, module);
                }
            }
        }
    }
    for globals in package.globals.iter().filter(|globals| globals.iota.is_none()) {
        locate(m, globals, globals.first_slot)?;
    }
    // Errors made so far are sentinels, and explain nothing.
    m.runtime.last_words.clear();
    for init in &package.inits {
        call::enter(m, init.function(&program), NO_ARGUMENTS, Arguments::default())?;
    }
    Ok(())
}

fn variables(m: &mut Machine, package: usize) -> Rc<Frame> {
    let slots = || m.runtime.program.package(package).slots;
    let frame = m
        .runtime
        .globals
        .get(&package)
        .cloned()
        .unwrap_or_else(|| m.heap.frame(None, Vec::new(), slots()));
    m.runtime.globals.insert(package, frame.clone());
    frame
}

/// A package-level variable or constant. It is initialised on first use, which gives Go's order of
/// dependence.
pub fn locate(m: &mut Machine, globals: &Rc<Globals>, slot: u32) -> Flow<Location> {
    let frame = variables(m, globals.file.package);
    let count = globals.only.map_or_else(|| globals.spec.all("name").count(), |_| 1);
    if count > 0 && matches!(frame.get(slot), Value::Undefined) {
        let program = m.runtime.program.clone();
        let code = globals.code.get_or_init(|| lower::globals(&program, globals));
        let place = m.place;

        m.on_all_paths(|m| {
            let own = m.heap.frame(None, Vec::new(), code.slots);
            let result = m.deeper(|m| m.eval(&code.body, &own))?;
            for (slot, value) in (globals.first_slot..).zip(values::spread(m, result, count)) {
                m.heap.store(&frame, slot, if value.is_nullish() { Value::Null } else { value });
            }
            Ok(Value::Undefined)
        })?;
        m.place = place;
    }
    Ok(Location::Slot(frame, slot))
}
