//! The packages under analysis, with everything that stays the same from run to run.

pub mod conventions;
pub mod install;
pub mod manifest;
pub mod resolve;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::engine::{
    Code, Interner, Library, Models, Package, Patterns, Sources, limits, shared_tree, uncounted,
};
use crate::libraries::ModelFiles;
use crate::runtime::JavaScript;
use crate::syntax::{Tree, Unit};
use crate::{libraries, lower};
use manifest::Installed;
use resolve::Resolved;

/// Models are files too, under this folder.
pub const MODELS: &str = "/mcp-passport-models/";

thread_local! {
    /// Models are parsed and lowered once for all packages.
    static MODEL_FILES: RefCell<FxHashMap<String, Rc<File>>> = RefCell::default();
}

pub struct Program {
    /// The package itself, then the dependencies that were supplied.
    pub installed: Vec<Installed>,
    pub sources: Rc<Sources>,
    pub names: Rc<Interner>,
    pub patterns: Patterns,
    pub files: RefCell<BTreeMap<String, Rc<File>>>,
    pub resolved: RefCell<FxHashMap<(String, String), Resolved>>,
    pub libraries: RefCell<BTreeMap<String, Library>>,
    /// SDKs that were found inside the package's own code.
    pub bundled: RefCell<BTreeMap<String, Library>>,
    generated: RefCell<FxHashMap<String, Rc<File>>>,
    parsed_bytes: Cell<usize>,
}

pub struct File {
    pub unit: Rc<Unit>,
    code: OnceCell<Code<JavaScript>>,
}

impl File {
    fn new(path: &str, tree: Rc<Tree>, number: u32, names: &Rc<Interner>) -> Rc<File> {
        Rc::new(File { unit: Unit::new(path, tree, number, names.clone()), code: OnceCell::new() })
    }

    pub fn code(&self) -> &Code<JavaScript> {
        self.code.get_or_init(|| uncounted(|| lower::lower_module(&self.unit)))
    }
}

impl Program {
    pub fn new(package: &Package, dependencies: &[Package], sources: Rc<Sources>) -> Self {
        Program {
            installed: [package]
                .into_iter()
                .chain(dependencies)
                .cloned()
                .map(Installed::new)
                .collect(),
            sources,
            names: Interner::of_thread(),
            patterns: Patterns::default(),
            files: RefCell::default(),
            resolved: RefCell::default(),
            libraries: RefCell::default(),
            bundled: RefCell::default(),
            generated: RefCell::default(),
            parsed_bytes: Cell::new(0),
        }
    }

    pub fn main(&self) -> &Installed {
        &self.installed[0]
    }

    /// The package that an absolute path lies in, and the path within it.
    pub fn owner<'p>(&self, path: &'p str) -> Option<(&Installed, &'p str)> {
        self.installed.iter().find_map(|installed| {
            let rest = path.strip_prefix(&installed.root)?;
            Some((installed, if rest.is_empty() { rest } else { rest.strip_prefix('/')? }))
        })
    }

    pub fn contents(&self, path: &str) -> Option<&Arc<[u8]>> {
        let (installed, inner) = self.owner(path)?;
        installed.package.files.get(inner)
    }

    /// A script or model, parsed. None if it is missing or would pass the limit on parsed source.
    pub fn file(&self, path: &str) -> Option<Rc<File>> {
        if let Some(file) = self.files.borrow().get(path) {
            return Some(file.clone());
        }
        let file = match path.strip_prefix(MODELS) {
            Some(model) => self.model_file(path, model)?,
            None => self.package_file(path)?,
        };
        self.files.borrow_mut().insert(path.to_owned(), file.clone());
        Some(file)
    }

    /// The parsed file with this number among the sources.
    pub fn unit(&self, number: u32) -> Option<Rc<Unit>> {
        let files = self.files.borrow();
        let generated = self.generated.borrow();
        let mut units = files.values().chain(generated.values()).map(|file| &file.unit);
        units.find(|unit| unit.file == number).cloned()
    }

    fn model_file(&self, path: &str, model: &str) -> Option<Rc<File>> {
        MODEL_FILES.with_borrow_mut(|files| {
            if !files.contains_key(path) {
                let text = ModelFiles::source(model)?.into_owned();
                files.insert(
                    path.to_owned(),
                    File::new(path, Tree::parse(path, text).into(), 0, &self.names),
                );
            }
            files.get(path).cloned()
        })
    }

    fn package_file(&self, path: &str) -> Option<Rc<File>> {
        let (installed, inner) = self.owner(path)?;
        let contents = self.contents(path)?;
        self.count_parsed(contents.len())?;
        let shown = if std::ptr::eq(installed, self.main()) {
            inner.to_owned()
        } else {
            format!("node_modules/{}/{inner}", installed.package.name)
        };
        // A `#!` line counts only at the very start.
        let source = match contents.strip_prefix("\u{feff}".as_bytes()) {
            Some(rest) => rest.into(),
            None => contents.clone(),
        };
        let parse = || Tree::parse(inner, String::from_utf8_lossy(&source).into_owned());
        let tree = shared_tree(inner, contents, parse);
        Some(File::new(path, tree, self.sources.add(&shown, source), &self.names))
    }

    /// None if so many more bytes would pass the limit on parsed source.
    fn count_parsed(&self, bytes: usize) -> Option<()> {
        let parsed = self.parsed_bytes.get() + bytes;
        (parsed <= limits::PARSED_BYTES).then(|| self.parsed_bytes.set(parsed))
    }

    /// Code that the program has made from text. None past the limit on parsed source.
    pub fn generated(&self, text: String) -> Option<Rc<File>> {
        if let Some(file) = self.generated.borrow().get(&text) {
            return Some(file.clone());
        }
        self.count_parsed(text.len())?;
        let number = self.sources.add("(made from text)", text.as_bytes().into());
        let path = "generated.js";
        let file = File::new(path, Tree::parse(path, text.clone()).into(), number, &self.names);
        self.generated.borrow_mut().insert(text, file.clone());
        Some(file)
    }

    /// The version of a modelled library. One is chosen for the whole program, by the first package
    /// that declares it.
    pub fn library(&self, name: &str) -> Option<Library> {
        if let Some(library) = self.libraries.borrow().get(name) {
            return Some(library.clone());
        }
        let user = self.installed.iter().find(|installed| installed.declared(name).is_some());
        Some(libraries::find(name)?.choose(user.unwrap_or(self.main())))
    }
}
