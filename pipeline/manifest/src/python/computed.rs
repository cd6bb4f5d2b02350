//! Metadata that a build takes from other files, and `setup.cfg`.

use serde_json::{Value as Json, json};

use super::{normalize, setup_script};
use crate::{Folder, texts};

const VERSION: &str = "__version__";
const LIST_KEYS: [&str; 2] = ["install_requires", "scripts"];

/// The version in the file that `pyproject.toml` tells its build to read.
pub fn version(folder: Folder, pyproject: &Json) -> Option<String> {
    let tools = &pyproject["tool"];
    let dynamic = &tools["setuptools"]["dynamic"]["version"];
    let files =
        [&dynamic["file"], &tools["hatch"]["version"]["path"], &tools["pdm"]["version"]["path"]];
    let mut files = files.into_iter().flat_map(|files| texts(files).chain(files.as_str()));
    let by_flit = || {
        let backend = pyproject["build-system"]["build-backend"].as_str()?;
        let name =
            tools["flit"]["module"]["name"].as_str().or(pyproject["project"]["name"].as_str())?;
        let module = normalize(name).replace('-', "_");
        backend.starts_with("flit").then(|| attribute(folder, &format!("{module}.{VERSION}")))?
    };
    let stated = files.find_map(|file| version_in(folder, file));
    stated.or_else(|| attribute(folder, dynamic["attr"].as_str()?)).or_else(by_flit)
}

/// What a module assigns to its version, or all that another file holds.
pub fn version_in(folder: Folder, file: &str) -> Option<String> {
    let text = folder.text(file)?;
    if file.ends_with(".py") {
        let names = [VERSION, "VERSION", "version"];
        return names.iter().find_map(|name| setup_script::constant(&text, name));
    }
    Some(text.trim().to_owned()).filter(|it| it.parse::<pep440_rs::Version>().is_ok())
}

/// The text that `package.module.NAME` holds.
pub fn attribute(folder: Folder, path: &str) -> Option<String> {
    let (module, name) = path.trim().rsplit_once('.')?;
    let module = module.replace('.', "/");
    // A package often takes its version from a module of its own.
    let endings = [".py", "/__init__.py", "/_version.py", "/version.py", "/__about__.py"];
    let files = ["", "src/"].map(|root| endings.map(|ending| format!("{root}{module}{ending}")));
    files.iter().flatten().find_map(|file| setup_script::constant(&folder.text(file)?, name))
}

/// Adds the keys of `setup.cfg` to the keywords of `setup()`.
pub fn add_setup_config(folder: Folder, setup: &mut Json) {
    let Some(text) = folder.text("setup.cfg") else { return };
    let lines = |value: &str| Json::from_iter(value.lines().map(str::trim));
    for (key, value) in ["metadata", "options"].iter().flat_map(|name| options(&text, name)) {
        let file = value.strip_prefix("file:").map(str::trim);
        let value = match (key, file, value.strip_prefix("attr:")) {
            ("version", Some(file), _) => version_in(folder, file).into(),
            ("install_requires", Some(file), _) => lines(&folder.text(file).unwrap_or_default()),
            (_, Some(_), _) => continue,
            (_, _, Some(path)) => attribute(folder, path).into(),
            ("package_dir", ..) => json!({ "": value.strip_prefix('=').map(str::trim) }),
            _ if LIST_KEYS.contains(&key) => lines(&value),
            _ => value.into(),
        };
        if setup[key].is_null() {
            setup[key] = value;
        }
    }
    for keyword in ["entry_points", "extras_require"] {
        let table = options(&text, &format!("options.{keyword}"));
        if setup[keyword].is_null() {
            setup[keyword] = Json::from_iter(table.iter().map(|(key, value)| (*key, lines(value))));
        }
    }
}

/// The keys of a section, each with its value and that value's further lines.
fn options<'t>(text: &'t str, name: &str) -> Vec<(&'t str, String)> {
    let mut found: Vec<(&str, String)> = Vec::new();
    for line in section(text, name).filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        match (found.last_mut(), line.split_once('=')) {
            (Some((_, value)), _) if line.starts_with([' ', '\t']) => {
                *value += &format!("\n{line}")
            }
            (_, Some((key, value))) => found.push((key.trim(), value.to_owned())),
            _ => {}
        }
    }
    found.into_iter().map(|(key, value)| (key, value.trim().to_owned())).collect()
}

/// The lines of one section of an INI file.
pub fn section<'t>(text: &'t str, name: &str) -> impl Iterator<Item = &'t str> {
    let heading = format!("[{name}]");
    let lines = text.lines().skip_while(move |line| line.trim() != heading).skip(1);
    lines.take_while(|line| !line.starts_with('['))
}
