//! What a wheel, source distribution, source tree or script says of itself.

use std::collections::BTreeMap;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use serde_json::Value as Json;

use crate::engine::Package;
use crate::syntax::Syntax;

pub struct Requirement {
    pub name: String,
    pub specifier: String,
    /// Installed only with an extra, or on another platform.
    pub is_optional: bool,
}

#[derive(Default)]
pub struct Manifest {
    /// Built for a registry, so that it runs from wherever it is installed.
    pub is_published: bool,
    pub python: String,
    pub requirements: Vec<Requirement>,
    pub locked: BTreeMap<String, String>,
    /// Each command and its `module:function`.
    pub scripts: Vec<(String, String)>,
    /// Folders that hold top-level modules, besides the usual ones.
    pub source_folders: Vec<String>,
}

/// A distribution's name as PEP 503 compares it.
pub fn normalize(name: &str) -> String {
    name.trim().to_lowercase().replace(['_', '.'], "-")
}

impl Manifest {
    pub fn read(package: &Package) -> Manifest {
        let mut manifest = Manifest::default();
        for path in package.files.keys() {
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
            let is_metadata = (folder.ends_with(".dist-info") && !folder.contains('/'))
                || folder.ends_with(".egg-info");
            let text = || package.text(path).unwrap_or_default();
            match (folder, name) {
                (_, "METADATA") if is_metadata => manifest.read_metadata(text()),
                (_, "entry_points.txt") if is_metadata => {
                    manifest.read_scripts(&section(text(), "console_scripts"))
                }
                ("", "PKG-INFO") => manifest.read_metadata(text()),
                ("", "pyproject.toml") => {
                    manifest.read_pyproject(&toml::from_str(text()).unwrap_or_default())
                }
                ("", "setup.cfg") => manifest.read_setup_config(text()),
                ("", "setup.py") => {
                    SetupCall(&mut manifest).visit_body(&Syntax::parse(text()).body)
                }
                ("", _) if name.ends_with(".py") => manifest.read_inline_metadata(text()),
                _ => {}
            }
        }
        if let Some(text) =
            package.text("requirements.txt").filter(|_| manifest.requirements.is_empty())
        {
            text.lines().for_each(|line| manifest.require(line, false));
        }
        // An installer takes no notice of a lock file inside a published archive.
        let lock =
            ["uv.lock", "poetry.lock", "pdm.lock"].iter().find_map(|name| package.text(name));
        lock.filter(|_| !manifest.is_published)
            .into_iter()
            .for_each(|text| manifest.read_lock(text));
        manifest
    }

    fn require(&mut self, line: &str, is_optional: bool) {
        let line = line.split(" #").next().unwrap_or_default().trim();
        let (line, marker) = line.split_once(';').unwrap_or((line, ""));
        let (name, rest) = line.split_at(
            line.find(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).unwrap_or(line.len()),
        );
        if !name.starts_with(char::is_alphanumeric) {
            return;
        }
        let specifier = rest
            .split_once(']')
            .map_or(rest, |(_, after)| after)
            .split(" --")
            .next()
            .unwrap_or_default();
        let specifier = specifier.replace([' ', '(', ')', '\\'], "");
        let marker = marker.replace([' ', '"', '\''], "").to_lowercase();
        let elsewhere = [
            "extra==",
            "==win32",
            "==windows",
            "==darwin",
            "version<3.10",
            "version<3.11",
            "version<3.12",
        ];
        self.requirements.push(Requirement {
            name: normalize(name),
            specifier: if specifier.starts_with(['<', '>', '=', '!', '~']) {
                specifier
            } else {
                String::new()
            },
            is_optional: is_optional
                || elsewhere.iter().any(|condition| marker.contains(condition)),
        });
    }

    fn require_all(&mut self, list: &Json, is_optional: bool) {
        list.as_array()
            .into_iter()
            .flatten()
            .filter_map(Json::as_str)
            .for_each(|line| self.require(line, is_optional));
    }

    fn read_metadata(&mut self, text: &str) {
        self.is_published = true;
        for line in text.lines().take_while(|line| !line.is_empty()) {
            match line.split_once(": ") {
                Some(("Requires-Dist", requirement)) => self.require(requirement, false),
                Some(("Requires-Python", range)) => self.python = range.to_owned(),
                _ => {}
            }
        }
    }

    fn read_scripts(&mut self, lines: &[&str]) {
        for (command, target) in lines.iter().filter_map(|line| line.split_once('=')) {
            self.add_script(command, target);
        }
    }

    fn add_script(&mut self, command: &str, target: &str) {
        if !self.scripts.iter().any(|(known, _)| known == command.trim()) {
            self.scripts.push((command.trim().to_owned(), target.trim().to_owned()));
        }
    }

    fn read_pyproject(&mut self, document: &Json) {
        let project = &document["project"];
        let tools = &document["tool"];
        self.require_all(&project["dependencies"], false);
        for (_, list) in
            fields(&project["optional-dependencies"]).chain(fields(&document["dependency-groups"]))
        {
            self.require_all(list, true);
        }
        project["requires-python"]
            .as_str()
            .into_iter()
            .for_each(|range| self.python = range.to_owned());
        let tables = [
            &project["scripts"],
            &project["entry-points"]["console_scripts"],
            &tools["poetry"]["scripts"],
        ];
        for (command, target) in tables.into_iter().flat_map(fields) {
            self.add_script(command, target.as_str().unwrap_or_default());
        }
        for (name, wanted) in
            fields(&tools["poetry"]["dependencies"]).filter(|(name, _)| *name != "python")
        {
            let range = wanted.as_str().or(wanted["version"].as_str()).unwrap_or_default();
            self.require(&format!("{name}{}", poetry_specifier(range)), wanted["optional"] == true);
        }
        let setuptools = &tools["setuptools"];
        let folders = [
            &setuptools["package-dir"][""],
            &setuptools["packages"]["find"]["where"][0],
            &tools["poetry"]["packages"][0]["from"],
        ];
        self.source_folders.extend(folders.into_iter().filter_map(Json::as_str).map(str::to_owned));
        let built = tools["hatch"]["build"]["targets"]["wheel"]["packages"]
            .as_array()
            .into_iter()
            .flatten();
        self.source_folders.extend(
            built.filter_map(Json::as_str).map(|path| super::paths::parent(path).to_owned()),
        );
    }

    fn read_setup_config(&mut self, text: &str) {
        let indented = |name: &str, key: &str| -> Vec<&str> {
            let lines =
                section(text, name).into_iter().skip_while(|line| !line.starts_with(key)).skip(1);
            lines.take_while(|line| line.starts_with([' ', '\t'])).collect()
        };
        indented("options", "install_requires").iter().for_each(|line| self.require(line, false));
        self.read_scripts(&indented("options.entry_points", "console_scripts"));
    }

    /// PEP 723.
    fn read_inline_metadata(&mut self, text: &str) {
        let Some((_, block)) = text.split_once("# /// script") else { return };
        let lines = block
            .lines()
            .skip(1)
            .take_while(|line| line.trim_end() != "# ///")
            .map_while(|line| line.strip_prefix('#'));
        let document: Json =
            toml::from_str(&lines.collect::<Vec<_>>().join("\n")).unwrap_or_default();
        self.require_all(&document["dependencies"], false);
        document["requires-python"]
            .as_str()
            .into_iter()
            .for_each(|range| self.python = range.to_owned());
    }

    /// Lock files run to megabytes, and their writers put each package's version on the line after
    /// its name.
    fn read_lock(&mut self, text: &str) {
        for entry in text.split("[[package]]").skip(1) {
            let value = |key: &str| {
                entry.lines().take(4).find_map(|line| line.strip_prefix(key)?.split('"').nth(1))
            };
            if let Some((name, version)) = value("name =").zip(value("version =")) {
                self.locked.insert(normalize(name), version.to_owned());
            }
        }
    }
}

fn fields(table: &Json) -> impl Iterator<Item = (&String, &Json)> {
    table.as_object().into_iter().flatten()
}

/// The lines of one section of an INI file.
fn section<'t>(text: &'t str, name: &str) -> Vec<&'t str> {
    let lines =
        text.lines().skip_while(|line| line.trim().trim_matches(['[', ']']) != name).skip(1);
    lines.take_while(|line| !line.starts_with('[')).collect()
}

fn poetry_specifier(range: &str) -> String {
    let mut parts = range
        .trim_start_matches(['^', '~'])
        .split('.')
        .map(|part| part.parse::<u32>().unwrap_or(0));
    let major = parts.next().unwrap_or(0);
    let minor = parts.next().unwrap_or(0);
    match range.chars().next() {
        Some('^') if major > 0 => format!(">={},=={major}.*", &range[1..]),
        Some('^' | '~') if !range.starts_with("~=") => {
            format!(">={},=={major}.{minor}.*", &range[1..])
        }
        Some('0'..='9') => format!("=={range}"),
        Some('*') => String::new(),
        _ => range.to_owned(),
    }
}

/// Reads the literal arguments of `setup(...)`.
struct SetupCall<'m>(&'m mut Manifest);

fn strings(list: &Expr) -> impl Iterator<Item = &str> {
    let items = list.as_list_expr().into_iter().flatten();
    items.filter_map(|item| Some(item.as_string_literal_expr()?.value.to_str()))
}

impl Visitor<'_> for SetupCall<'_> {
    fn visit_stmt(&mut self, statement: &Stmt) {
        if let Stmt::Assign(assign) = statement
            && assign
                .targets
                .iter()
                .filter_map(Expr::as_name_expr)
                .any(|name| name.id.to_lowercase().contains("require"))
        {
            strings(&assign.value).for_each(|line| self.0.require(line, false));
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_keyword(&mut self, keyword: &ast::Keyword) {
        let tables = keyword.value.as_dict_expr().into_iter().flat_map(ast::ExprDict::iter_values);
        match keyword.arg.as_deref() {
            Some("install_requires") => {
                strings(&keyword.value).for_each(|line| self.0.require(line, false))
            }
            Some("extras_require") => {
                tables.flat_map(strings).for_each(|line| self.0.require(line, true))
            }
            Some("entry_points") => {
                self.0.read_scripts(&tables.flat_map(strings).collect::<Vec<_>>())
            }
            _ => {}
        }
    }
}
