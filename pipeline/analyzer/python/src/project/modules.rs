//! From module names to source.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use indexmap::IndexSet;
use mcp_passport_manifest::python::source_text;
use rustc_hash::FxHashMap;

use super::{Project, distributions, paths};
use crate::Code;
use crate::engine::{Models, Package, Str, limits, shared_tree, uncounted};
use crate::libraries::ModelFiles;
use crate::lower::{Author, Unit};
use crate::syntax::{Syntax, docstring};

pub struct Module {
    pub unit: Rc<Unit>,
    /// Its `__file__`; a model has none.
    pub path: Option<String>,
    code: OnceCell<Code>,
}

impl Module {
    pub fn code(&self) -> &Code {
        self.code.get_or_init(|| uncounted(|| self.unit.module_code()))
    }

    pub fn docstring(&self) -> Option<&str> {
        docstring(&self.unit.syntax.body)
    }
}

/// What an import has found.
#[derive(Clone)]
pub struct Found {
    pub module: Option<Rc<Module>>,
    /// A package's `__path__`.
    pub folders: Option<Vec<String>>,
}

/// How a file is run.
pub struct Launch {
    pub search_path: Vec<String>,
    pub module: String,
    pub package: String,
    pub found: Found,
}

/// A text, and whether it is read as an expression.
type Snippet = (Str, bool);

thread_local! {
    /// Models are parsed and lowered once for all packages.
    static MODELS: RefCell<FxHashMap<String, Found>> = RefCell::default();
}

#[derive(Default)]
pub struct Cache {
    files: RefCell<FxHashMap<String, Rc<Module>>>,

    snippets: RefCell<FxHashMap<Snippet, Option<Rc<Code>>>>,
    parsed_bytes: Cell<usize>,
}

impl Cache {
    /// `parse` is called unless so many more bytes would pass the limit on parsed source.
    fn within_limit(&self, bytes: usize, parse: impl FnOnce() -> Rc<Syntax>) -> Rc<Syntax> {
        self.parsed_bytes.update(|parsed| parsed + bytes);
        if self.parsed_bytes.get() <= limits::PARSED_BYTES {
            parse()
        } else {
            Syntax::refused("the package has too much source").into()
        }
    }
}

fn parse_file(contents: &[u8]) -> Syntax {
    match source_text(contents) {
        Some(text) => Syntax::parse(&text),
        None => {
            let error = Some((0, "it is not in the encoding that it declares".to_owned()));
            Syntax { error, ..Syntax::parse(&String::from_utf8_lossy(contents)) }
        }
    }
}

impl Project {
    pub fn module_at(&self, path: &str) -> Option<Rc<Module>> {
        let (at, inner) = self.resolve(path)?;
        let (root, package) = &self.installed[at];
        let contents = package.files.get(&inner)?;
        let path = paths::join(root, &inner);
        let mut files = self.cache.files.borrow_mut();
        let module = files.entry(path.clone()).or_insert_with(|| {
            let parse = || shared_tree(&inner, contents, || parse_file(contents));
            let syntax = self.cache.within_limit(contents.len(), parse);
            let shown = if at == 0 { inner } else { paths::join(&package.name, &inner) };
            // Places count bytes of the text as it was parsed.
            let text = if syntax.text.as_bytes() == &contents[..] {
                contents.clone()
            } else {
                syntax.text.as_bytes().into()
            };
            let unit = Unit::new(
                syntax,
                self.sources.add(&shown, text),
                Author::Package,
                self.names.clone(),
            );
            Rc::new(Module { unit, path: Some(path), code: OnceCell::new() })
        });
        Some(module.clone())
    }

    pub fn own_module(&self, path: &str) -> Option<Rc<Module>> {
        self.module_at(&paths::join(&self.installed[0].0, path))
    }

    /// The code of a text handed to `eval` or `exec`; None if it is not valid.
    pub fn dynamic_code(&self, text: &Str, is_expression: bool) -> Option<Rc<Code>> {
        let mut snippets = self.cache.snippets.borrow_mut();
        let code = snippets.entry((text.clone(), is_expression)).or_insert_with(|| {
            let source = if is_expression { &format!("({}\n)", text.trim()) } else { &**text };
            let syntax = self.cache.within_limit(source.len(), || Syntax::parse(source).into());
            syntax.error.is_none().then(|| {
                Rc::new(Unit::new(syntax, 0, Author::Package, self.names.clone()).dynamic_code())
            })
        });
        code.clone()
    }

    pub fn find_model(&self, name: &str) -> Option<Found> {
        if let Some(found) = MODELS.with_borrow(|models| models.get(name).cloned()) {
            return Some(found);
        }
        let stem = name.replace('.', "/");
        let files = ["stdlib", "libraries"].into_iter().flat_map(|folder| {
            [
                (format!("{folder}/{stem}.py"), None),
                (format!("{folder}/{stem}/__init__.py"), Some(Vec::new())),
            ]
        });
        let is_plain = name
            .split('.')
            .all(|part| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || c == '_'));
        let found = files.filter(|_| is_plain).find_map(|(path, folders)| {
            let author = if path.starts_with("stdlib") {
                Author::StandardModel
            } else {
                Author::LibraryModel
            };
            let syntax = Syntax::parse(&ModelFiles::source(&path)?);
            let unit = Unit::new(syntax.into(), 0, author, self.names.clone());
            Some(Found {
                module: Some(Rc::new(Module { unit, path: None, code: OnceCell::new() })),
                folders,
            })
        })?;
        MODELS.with_borrow_mut(|models| models.insert(name.to_owned(), found.clone()));
        Some(found)
    }

    pub fn find_top_module(&self, name: &str, search_path: &[String]) -> Option<Found> {
        let at = self.models.iter().position(|model| model.modules.iter().any(|it| it == name));
        let is_barred = |at: usize| {
            self.models[at].must_be_declared && !self.declares(&self.models[at].package)
        };
        let is_meant = |_: &Found| !at.is_some_and(is_barred) && !self.has_own_copy(name);
        if let Some(model) = self.find_model(name).filter(is_meant) {
            self.imported_models.borrow_mut().extend(at);
            return Some(model);
        }
        // A folder that happens to share a dependency's name does not hide it.
        let found = self.find_in(name, search_path).filter(|_| !distributions::is_standard(name));
        found.filter(|found| found.module.is_some() || self.need(name).is_none())
    }

    /// Whether the package installs code of its own under the name of a modelled library, or was
    /// given the source of its fork.
    fn has_own_copy(&self, module: &str) -> bool {
        let mut models = self.models.iter();
        let Some(model) = models.find(|it| it.modules.iter().any(|name| name == module)) else {
            return false;
        };
        let is_shipped = |(_, package): &(String, Package)| {
            ["", "src/"]
                .iter()
                .any(|root| package.root().has(&format!("{root}{module}/__init__.py")))
        };
        let wanted = self.manifest.dependencies.wanted(&model.package, &model.package);
        let is_bundled = self.manifest.is_published()
            && is_shipped(&self.installed[0])
            && self.package().name != model.package
            && !self.declares_sdk();
        is_bundled || wanted.is_fork && self.installed[1..].iter().any(is_shipped)
    }

    pub fn find_in(&self, name: &str, folders: &[String]) -> Option<Found> {
        let candidates = || {
            folders
                .iter()
                .map(|folder| paths::join(&paths::normalize(folder, self.working_folder()), name))
        };
        let mut portions = Vec::new();
        for folder in candidates() {
            if let Some(module) = self.module_at(&format!("{folder}/__init__.py")) {
                // A namespace that is declared the old way goes on in other distributions.
                let is_shared = module.unit.syntax.text.contains("extend_path");
                let folders = if is_shared { candidates().collect() } else { vec![folder] };
                return Some(Found { module: Some(module), folders: Some(folders) });
            }
            if let Some(module) = self.module_at(&format!("{folder}.py")) {
                return Some(Found { module: Some(module), folders: None });
            }
            // At the top, a folder of data is more likely to share a library's name than to be
            // imported.
            let is_importable = |path: &str| folders.len() == 1 || path.ends_with(".py");
            if self.resolve(&folder).is_some_and(|(at, inner)| {
                self.installed[at].1.paths_under(&inner).any(is_importable)
            }) {
                portions.push(folder);
            }
        }
        (!portions.is_empty()).then_some(Found { module: None, folders: Some(portions) })
    }

    /// Whether a module without source is still there when installed: compiled, written by the
    /// build, or part of another distribution in the same namespace.
    pub fn is_generated(&self, name: &str, folders: &[String]) -> bool {
        let is_compiled = |file: &String| {
            file.split('.').next() == Some(name)
                && [".so", ".pyd", ".pyi", ".pyc"].iter().any(|it| file.ends_with(it))
        };
        let is_shared = |folder: &String| {
            self.module_at(&format!("{folder}/__init__.py"))
                .is_some_and(|it| it.unit.syntax.text.contains("extend_path"))
        };
        (!self.manifest.is_published() && name.contains("version"))
            || folders.iter().any(is_shared)
            || folders
                .iter()
                .filter_map(|folder| self.folder(folder))
                .any(|files| files.iter().any(is_compiled))
    }

    /// The package's folders that hold top-level modules.
    fn source_folders(&self) -> Vec<&str> {
        let declared =
            self.manifest.source_folders.iter().map(|folder| folder.trim_matches(['.', '/']));
        let mut folders: Vec<&str> = declared.chain(["", "src"]).collect();
        folders.retain(|folder| self.package().paths_under(folder).next().is_some());
        folders
    }

    pub fn file_of_module(&self, module: &str) -> Option<String> {
        let stems = self
            .source_folders()
            .into_iter()
            .map(|folder| paths::join(folder, &module.replace('.', "/")));
        let mut files =
            stems.flat_map(|stem| [format!("{stem}/__init__.py"), format!("{stem}.py")]);
        files.find(|file| self.package().files.contains_key(file))
    }

    pub fn launch(&self, file: &str) -> Launch {
        let stem = file.strip_suffix("/__init__.py").or(file.strip_suffix(".py")).unwrap_or(file);
        let declared =
            self.manifest.scripts.iter().filter_map(|(_, target)| target.split(':').next());
        let module = match declared
            .map(str::trim)
            .find(|module| self.file_of_module(module).as_deref() == Some(file))
        {
            Some(module) => module.to_owned(),
            None => stem
                .get(self.top_folder(file).len()..)
                .unwrap_or_default()
                .trim_start_matches('/')
                .replace('/', "."),
        };
        let top = stem
            .get(..stem.len().saturating_sub(module.len()))
            .unwrap_or_default()
            .trim_end_matches('/');
        let package = if file.ends_with("/__init__.py") {
            &module
        } else {
            module.rsplit_once('.').map_or("", |it| it.0)
        };
        // The file's own folder comes last: it is there for a script that imports its neighbours.
        let own = [top].into_iter().chain(self.source_folders()).chain([paths::parent(file)]);
        let own = own.map(|folder| paths::join(&self.installed[0].0, folder));
        let others = self.installed[1..]
            .iter()
            .flat_map(|(root, _)| [root.clone(), paths::join(root, "src")]);
        let search_path = own.chain(others).collect::<IndexSet<_>>().into_iter().collect();
        Launch {
            search_path,
            package: package.to_owned(),
            module,
            found: Found { module: self.own_module(file), folders: None },
        }
    }

    /// The folder above the outermost package that holds a file.
    fn top_folder<'f>(&self, file: &'f str) -> &'f str {
        let is_package =
            |folder: &str| self.package().files.contains_key(&paths::join(folder, "__init__.py"));
        let mut folder = paths::parent(file);
        let is_relative = self
            .package()
            .text(file)
            .is_some_and(|text| text.contains("\nfrom .") || text.starts_with("from ."));
        if is_relative && !is_package(folder) {
            folder = paths::parent(folder);
        }
        while !folder.is_empty() && is_package(folder) && (is_relative || folder != "src") {
            folder = paths::parent(folder);
        }
        folder
    }
}
