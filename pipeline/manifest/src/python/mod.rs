//! What a wheel, source distribution, source tree or script says of itself.

mod computed;
mod requirements;
mod setup_script;

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::{Dependencies, Files, Folder, Requirement, entries, texts};

pub use requirements::normalize;

const LOCKS: [&str; 5] = ["uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "Pipfile.lock"];

#[derive(Default)]
pub struct Manifest {
    /// The headers of a wheel's or sdist's core metadata.
    pub headers: Vec<(String, String)>,
    pub pyproject: Json,
    /// Why `pyproject.toml` cannot be read.
    pub fault: Option<String>,
    /// The keywords of `setup()` and the keys of `setup.cfg`, as far as they are known.
    setup: Json,
    /// The range of Python versions.
    pub python: String,
    pub dependencies: Dependencies,
    /// Each command and its `module:function`.
    pub scripts: Vec<(String, String)>,
    /// Files that are installed as commands.
    pub script_files: Vec<String>,
    /// Folders that hold top-level modules, besides the usual ones.
    pub source_folders: Vec<String>,
}

pub fn wheel_metadata(files: &Files) -> Option<&str> {
    let is_metadata = |path: &&String| {
        path.strip_suffix(".dist-info/METADATA").is_some_and(|top| !top.contains('/'))
    };
    files.keys().find(is_metadata).map(String::as_str)
}

/// A source file's text, in the encoding that it declares. None if that is unknown or wrong.
pub fn source_text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let comments = bytes.split(|byte| *byte == b'\n').take(2).map(String::from_utf8_lossy);
    let declared = comments.filter(|line| line.trim_start().starts_with('#')).find_map(|line| {
        let rest = line.split_once("coding")?.1.strip_prefix([':', '='])?.trim_start();
        let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).next()?;
        Some(name.to_ascii_lowercase().replace('_', "-"))
    });
    let label = match declared.as_deref().unwrap_or("utf-8") {
        // The web takes this name for Windows-1252, and Python does not.
        "latin-1" | "latin1" | "iso-8859-1" | "l1" => {
            return Some(encoding_rs::mem::decode_latin1(bytes));
        }
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        name if name.starts_with("utf-8") || bytes.is_ascii() => "utf-8",
        name => name,
    };
    let encoding = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())?;
    encoding.decode_without_bom_handling_and_without_replacement(bytes)
}

impl Manifest {
    pub fn read(folder: Folder) -> Self {
        let mut manifest = Manifest::default();
        let core = if folder.path.is_empty() { wheel_metadata(folder.files) } else { None };
        manifest.read_core_metadata(&folder.text(core.unwrap_or("PKG-INFO")).unwrap_or_default());
        match folder.toml("pyproject.toml") {
            Ok(pyproject) => manifest.pyproject = pyproject.unwrap_or_default(),
            Err(fault) => manifest.fault = Some(fault),
        }
        manifest.setup = setup_script::keywords(folder);
        computed::add_setup_config(folder, &mut manifest.setup);
        manifest.read_programs(folder);
        let pyproject = &manifest.pyproject;
        let stated = [&pyproject["project"]["requires-python"], &manifest.setup["python_requires"]];
        let stated = stated.into_iter().find_map(Json::as_str);
        let python = manifest.header("Requires-Python").next().or(stated);
        manifest.python = python.unwrap_or_default().to_owned();
        manifest.read_dependencies(folder);
        manifest
    }

    /// Built for a registry, so that it runs from wherever it is installed.
    pub fn is_published(&self) -> bool {
        !self.headers.is_empty()
    }

    pub fn header(&self, name: &'static str) -> impl Iterator<Item = &str> {
        let named = self.headers.iter().filter(move |(key, _)| key.eq_ignore_ascii_case(name));
        named.map(|(_, value)| value.as_str()).filter(|value| !matches!(*value, "" | "UNKNOWN"))
    }

    /// A field of the project's metadata, from whichever of its source manifests has it.
    pub fn field(&self, key: &str) -> &Json {
        let homes = [&self.pyproject["project"], &self.pyproject["tool"]["poetry"], &self.setup];
        homes.into_iter().map(|home| &home[key]).find(|it| !it.is_null()).unwrap_or(&Json::Null)
    }

    /// The version of a source tree, also where its build reads that from a file.
    pub fn version(&self, folder: Folder) -> Option<String> {
        let stated = self.field("version").as_str().map(str::to_owned);
        stated.or_else(|| computed::version(folder, &self.pyproject))
    }

    fn read_core_metadata(&mut self, text: &str) {
        let lines = text.lines().take_while(|line| !line.is_empty());
        let headers = lines.filter_map(|line| line.split_once(':'));
        self.headers = headers.map(|(key, value)| (key.into(), value.trim().into())).collect();
    }

    fn read_programs(&mut self, folder: Folder) {
        let Manifest { pyproject, setup, .. } = &*self;
        let setuptools = &pyproject["tool"]["setuptools"];
        let mut lines: Vec<String> = Vec::new();
        for path in folder.paths().filter(|path| is_metadata(path, "entry_points.txt")) {
            let text = folder.text(path).unwrap_or_default();
            lines.extend(computed::section(&text, "console_scripts").map(str::to_owned));
        }
        let tables = [
            &pyproject["project"]["scripts"],
            &pyproject["project"]["entry-points"]["console_scripts"],
            &pyproject["tool"]["poetry"]["scripts"],
        ];
        for (command, target) in tables.into_iter().flat_map(entries) {
            lines.push(format!("{command}={}", target.as_str().unwrap_or_default()));
        }
        lines.extend(texts(&setup["entry_points"]["console_scripts"]).map(str::to_owned));
        let mut scripts: Vec<(String, String)> = Vec::new();
        for (command, target) in lines.iter().filter_map(|line| line.split_once('=')) {
            if scripts.iter().all(|(known, _)| known != command.trim()) {
                scripts.push((command.trim().to_owned(), target.trim().to_owned()));
            }
        }

        let in_wheel = folder.paths().filter(|path| in_data_folder(path, "scripts").is_some());
        let listed = texts(&setup["scripts"]).chain(texts(&setuptools["script-files"]));
        let script_files = in_wheel.chain(listed.filter(|path| folder.has(path)));
        let script_files = script_files.map(|it| it.trim_start_matches("./").to_owned()).collect();

        let stated = [
            &setuptools["package-dir"][""],
            &setuptools["packages"]["find"]["where"][0],
            &pyproject["tool"]["poetry"]["packages"][0]["from"],
            &setup["package_dir"][""],
        ];
        let built = texts(&pyproject["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]);
        let built = built.map(|path| crate::parent(path).trim_end_matches('/'));
        let installed = folder.paths().find_map(|path| in_data_folder(path, "purelib"));
        let folders = stated.into_iter().filter_map(Json::as_str).chain(built).chain(installed);
        self.source_folders = folders.map(str::to_owned).collect();
        self.script_files = script_files;
        self.scripts = scripts;
    }

    fn read_dependencies(&mut self, folder: Folder) {
        let mut found = Dependencies::default();
        found.requirements.extend(self.header("Requires-Dist").filter_map(requirements::parse));
        if found.requirements.is_empty() && self.is_published() {
            let path = folder.paths().find(|path| is_metadata(path, "requires.txt"));
            let text = path.and_then(|path| folder.text(path)).unwrap_or_default();
            found.requirements = requirements::of_egg(&text);
        }
        if found.requirements.is_empty() {
            self.read_declared(folder, &mut found);
        }
        // An installer takes no notice of the other files of a published archive.
        if !self.is_published() {
            self.read_inline_metadata(folder, &mut found);
            requirements::add_beside(folder, &mut found);
            let locks = folder.outwards().flat_map(|outer| LOCKS.map(|name| outer.text(name)));
            found.locked = locks.flatten().next().map(|text| locked(&text)).unwrap_or_default();
            found = Dependencies::resolved(folder).unwrap_or(found);
        }
        self.dependencies = found;
    }

    fn read_declared(&self, folder: Folder, found: &mut Dependencies) {
        let Manifest { pyproject, setup, .. } = self;
        let project = &pyproject["project"];
        let required = texts(&project["dependencies"]).chain(texts(&setup["install_requires"]));
        found.requirements.extend(required.filter_map(requirements::parse));
        let tools = &pyproject["tool"];
        let files = [
            &tools["setuptools"]["dynamic"]["dependencies"]["file"],
            &tools["hatch"]["metadata"]["hooks"]["requirements_txt"]["files"],
        ];
        for file in files.into_iter().flat_map(|files| texts(files).chain(files.as_str())) {
            requirements::add_file(folder, file, found);
        }
        found.requirements.extend(requirements::of_table(&tools["poetry"]["dependencies"]));
        let extras = [
            &project["optional-dependencies"],
            &pyproject["dependency-groups"],
            &setup["extras_require"],
        ];
        for (extra, list) in extras.into_iter().flat_map(entries) {
            let listed = texts(list).filter_map(requirements::parse);
            let group = || Some(extra.clone());
            found.requirements.extend(listed.map(|it| Requirement { group: group(), ..it }));
        }
        if !self.is_published() {
            requirements::apply_uv_settings(&tools["uv"], found);
        }
    }

    /// The PEP 723 blocks of the scripts at the top.
    fn read_inline_metadata(&mut self, folder: Folder, found: &mut Dependencies) {
        for path in folder.paths().filter(|path| path.ends_with(".py") && !path.contains('/')) {
            let text = folder.text(path).unwrap_or_default();
            let Some((_, block)) = text.split_once("# /// script") else { continue };
            let lines = block.lines().skip(1).take_while(|line| line.trim_end() != "# ///");
            let lines: Vec<&str> = lines.map_while(|line| line.strip_prefix('#')).collect();
            let block: Json = toml::from_str(&lines.join("\n")).unwrap_or_default();
            found
                .requirements
                .extend(texts(&block["dependencies"]).filter_map(requirements::parse));
            requirements::apply_uv_settings(&block["tool"]["uv"], found);
            if let Some(range) = block["requires-python"].as_str() {
                self.python = range.to_owned();
            }
        }
    }
}

/// Whether a path is that of a file in the distribution's own `.dist-info` or `.egg-info`.
fn is_metadata(path: &str, file: &str) -> bool {
    let Some((folder, name)) = path.rsplit_once('/') else { return false };
    name == file
        && (folder.ends_with(".dist-info") && !folder.contains('/')
            || folder.ends_with(".egg-info"))
}

/// For a path in a wheel's `.data/KIND/`, that folder.
fn in_data_folder<'a>(path: &'a str, kind: &str) -> Option<&'a str> {
    let (top, rest) = path.split_once('/')?;
    let is_inside = top.ends_with(".data") && rest.split_once('/')?.0 == kind;
    is_inside.then(|| &path[..top.len() + 1 + kind.len()])
}

/// Locks run to megabytes, and their writers put each package's version just after its name.
fn locked(text: &str) -> BTreeMap<String, String> {
    if text.starts_with('{') {
        let lock: Json = serde_json::from_str(text).unwrap_or_default();
        let version =
            |entry: &Json| Some(entry["version"].as_str()?.trim_start_matches('=').into());
        let releases = entries(&lock["default"]);
        return releases.filter_map(|(name, it)| Some((normalize(name), version(it)?))).collect();
    }
    let release = |entry: &str| {
        let value = |key: &str| {
            entry.lines().take(4).find_map(|line| line.strip_prefix(key)?.split('"').nth(1))
        };
        Some((normalize(value("name =")?), value("version =")?.to_owned()))
    };
    text.split("[[package").skip(1).filter_map(release).collect()
}
