//! The package's files, as the model of `fs` asks for them.

use std::collections::BTreeSet;

use crate::Machine;
use crate::engine::{Flow, Value, cause, needs_content};
use crate::runtime::object;

/// An unknown, if the installation may have changed what is at this path.
pub fn changed_by_installation(m: &Machine, path: &str) -> Option<Value> {
    let program = &m.runtime.program;
    let (installed, inner) = program.owner(path)?;
    let has_dependencies =
        installed.manifest["dependencies"].as_object().is_some_and(|it| !it.is_empty());
    if has_dependencies && inner.split('/').next() == Some("node_modules") {
        return Some(
            m.unknown(cause::MACHINE_STATE, "depends on where dependencies are installed"),
        );
    }
    let scripts = &installed.install_scripts;
    let is_shipped =
        program.contents(path).is_some() || installed.package.paths_under(inner).next().is_some();
    let is_changed = if is_shipped {
        program.contents(path).is_some() && scripts.may_change(inner)
    } else {
        scripts.may_add_files()
    };
    is_changed.then(|| {
        m.unknown(cause::MACHINE_STATE, format!("an install script may have written `{inner}`"))
    })
}

pub fn read(m: &mut Machine, path: &str) -> Flow {
    if let Some(unknown) = changed_by_installation(m, path) {
        return Ok(unknown);
    }
    let Some(bytes) = m.runtime.program.contents(path).cloned() else {
        return Ok(Value::Undefined);
    };
    m.reserve_text(bytes.len())?;
    Ok(match std::str::from_utf8(&bytes) {
        Ok(text) if needs_content(path) => text.into(),
        _ => m.unknown(cause::UNMODELLED_FEATURE, "the file is binary, or has been withheld"),
    })
}

/// The contents of a file that is not in the package, if the user is taken to have written it.
pub fn of_user(m: &mut Machine, path: &str) -> Option<Value> {
    let inner = m.runtime.program.owner(path).map_or(path, |(_, inner)| inner);
    m.user_file(inner)
}

pub fn list(m: &mut Machine, path: &str) -> Flow {
    let program = m.runtime.program.clone();
    let Some((installed, folder)) = program.owner(path) else { return Ok(Value::Undefined) };
    let start = if folder.is_empty() { 0 } else { folder.len() + 1 };
    let paths = installed.package.paths_under(folder);
    let names: BTreeSet<&str> = paths.filter_map(|path| path[start..].split('/').next()).collect();
    if names.is_empty() {
        return Ok(Value::Undefined);
    }
    m.reserve_items(names.len())?;
    let mut names: Vec<Value> = names.into_iter().map(Value::from).collect();
    if installed.install_scripts.may_change(folder) {
        let cause = m.cause(cause::MACHINE_STATE, "an install script may have added files");
        names.push(Value::any_entries(&cause));
    }
    Ok(object::new_array(m, names).into())
}
