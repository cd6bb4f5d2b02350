//! A module's packages and their declarations. They are parsed on first import and shared by all
//! runs.

pub mod constraints;
pub mod manifest;
pub mod resolve;
pub mod types;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use mcp_passport_analyzer_engine::{Library, Package as Release};
use mcp_passport_manifest::versions::ChosenBy;
use rustc_hash::FxHashMap;

use crate::engine::{Code, Place, Sources, cause, limits};
use crate::runtime::Go;
use crate::syntax::{self, Syntax};
use crate::{Function, libraries, lower};
use manifest::{Manifest, Version, folder_of, within};
use resolve::Scope;
use types::Types;

pub struct Program {
    /// The package under analysis, then the dependencies that were supplied.
    pub releases: Vec<Release>,
    /// Each module that has source here: its release, its folder there and its manifest. The first
    /// is the main one.
    modules: Vec<(usize, String, Manifest)>,
    pub types: Types,
    pub sources: Rc<Sources>,
    pub libraries: RefCell<BTreeMap<&'static str, Library>>,
    pub packages: RefCell<Vec<Rc<Package>>>,
    by_folder: RefCell<FxHashMap<Home, Option<Rc<Package>>>>,
    by_import: RefCell<FxHashMap<String, Option<Rc<Package>>>>,
    /// The names of the functions and methods that call `recover`.
    pub recoverers: RefCell<BTreeSet<String>>,
    parsed_bytes: Cell<usize>,
}

/// The release (none for a model) and folder of a package.
pub type Home = (Option<usize>, String);

#[derive(Default)]
pub struct Package {
    pub id: usize,
    pub home: Home,
    pub name: String,
    pub files: Vec<Rc<File>>,
    pub members: FxHashMap<String, Member>,
    /// By the receiver's type, then by name.
    pub methods: FxHashMap<String, FxHashMap<String, Rc<Declared>>>,
    pub inits: Vec<Rc<Declared>>,
    pub globals: Vec<Rc<Globals>>,
    pub slots: u32,
    /// Why some of its source was passed over.
    pub fault: Option<(&'static str, String, Place)>,
}

pub struct File {
    /// As `Sources` numbered it; 0 for a model.
    pub id: u32,
    pub package: usize,
    /// The name given, or empty, and the path.
    pub imports: Vec<(String, String)>,
}

#[derive(Clone)]
pub enum Member {
    Global(Rc<Globals>, u32),
    Function(Rc<Declared>),
    /// The number of its declaration.
    Type(usize),
}

/// The package-level variables or constants of one spec.
pub struct Globals {
    pub file: Rc<File>,
    pub first_slot: u32,
    pub spec: Syntax,
    /// The spec that gives type and values: a constant may repeat an earlier one.
    pub source: Syntax,
    pub iota: Option<i64>,
    /// The one name that it stands for, where each has its own value and may depend on another.
    pub only: Option<usize>,
    pub code: OnceCell<Code<Go>>,
}

pub struct Declared {
    pub file: Rc<File>,
    pub syntax: Syntax,
    function: OnceCell<Rc<Function>>,
}

impl Declared {
    pub fn function(&self, program: &Rc<Program>) -> &Rc<Function> {
        self.function
            .get_or_init(|| lower::declared(program, Scope::of(self.file.clone()), &self.syntax))
    }

    pub fn has_pointer_receiver(&self) -> bool {
        self.syntax
            .list("receiver")
            .first()
            .is_some_and(|receiver| receiver.text_of("type").contains('*'))
    }
}

impl File {
    pub fn place(&self, node: &Syntax) -> Place {
        if self.id == 0 { Place::NONE } else { Place { file: self.id, offset: node.start } }
    }
}

impl Package {
    pub fn is_model(&self) -> bool {
        self.home.0.is_none()
    }
}

impl Program {
    pub fn new(release: &Release, dependencies: &[Release], sources: Rc<Sources>) -> Self {
        let releases: Vec<Release> = [release].into_iter().chain(dependencies).cloned().collect();
        let mut modules = Vec::new();
        for (index, release) in releases.iter().enumerate() {
            let mut paths: Vec<_> =
                release.files.keys().filter(|p| p.rsplit('/').next() == Some("go.mod")).collect();
            paths.sort_by_key(|path| path.len());
            for path in &paths {
                let manifest = Manifest::parse(release.text(path).unwrap_or_default());
                modules.push((index, folder_of(path).to_owned(), manifest));
            }
            if paths.is_empty() {
                modules.push((
                    index,
                    String::new(),
                    Manifest::parse(&format!("module {}", release.name)),
                ));
            }
        }
        Program {
            releases,
            modules,
            types: Types::new(),
            sources,
            libraries: RefCell::default(),
            packages: RefCell::default(),
            by_folder: RefCell::default(),
            by_import: RefCell::default(),
            recoverers: RefCell::default(),
            parsed_bytes: Cell::new(0),
        }
    }

    pub fn manifest(&self) -> &Manifest {
        &self.modules[0].2
    }

    /// Whether a folder of the main release belongs to its main module, and not to one nested in
    /// it.
    pub fn is_in_main_module(&self, folder: &str) -> bool {
        !self.modules[1..]
            .iter()
            .any(|(release, root, _)| *release == 0 && within(folder, root).is_some())
    }

    pub fn package(&self, id: usize) -> Rc<Package> {
        self.packages.borrow()[id].clone()
    }

    pub fn import_path(&self, package: &Package) -> String {
        let (release, folder) = &package.home;
        let candidates = self.modules.iter().rev().filter(|module| Some(module.0) == *release);
        let mut paths = candidates.filter_map(|(_, root, manifest)| {
            manifest::join(
                &manifest.module,
                if root.is_empty() { folder } else { within(folder, root)? },
            )
        });
        paths.next().unwrap_or_else(|| folder.trim_start_matches("std/").to_owned())
    }

    /// The version of a modelled library that the build selects, and whether `go.mod` says so.
    fn selected(&self, model: &libraries::Model) -> (String, ChosenBy) {
        let manifest = self.manifest();
        let required = manifest
            .required
            .iter()
            .rev()
            .find(|(module, _)| within(module, model.module).is_some());
        let Some((module, version)) = required else {
            return (model.newest.to_owned(), ChosenBy::Newest);
        };
        match manifest.replaced.get(module) {
            Some((target, Some(other))) if target == module => (other.clone(), ChosenBy::Lock),
            Some(_) => (version.clone(), ChosenBy::Fork),
            None => (version.clone(), ChosenBy::Lock),
        }
    }

    pub fn language_version(&self) -> Option<Version> {
        self.manifest().go.as_deref().map(manifest::version)
    }

    /// The version of the library whose model is in `libraries/<name>`.
    pub fn version_of(&self, name: &str) -> Version {
        let model = libraries::LIBRARIES
            .iter()
            .find(|model| model.folder.strip_prefix("libraries/") == Some(name));
        model.map_or([0; 3], |model| manifest::version(&self.selected(model).0))
    }

    /// Notes that a run has used a model.
    pub fn note_library(&self, folder: &str) {
        for model in
            libraries::LIBRARIES.iter().filter(|model| within(folder, model.folder).is_some())
        {
            let (version, chosen_by) = self.selected(model);
            if chosen_by != ChosenBy::Newest || model.role != "support" {
                let library = Library::modelled(model.module, model.role, Some(version), chosen_by);
                self.libraries.borrow_mut().insert(model.module, library);
            }
        }
    }

    /// The package that an import path names: a model, or source at hand.
    pub fn import(&self, path: &str) -> Option<Rc<Package>> {
        if let Some(known) = self.by_import.borrow().get(path) {
            return known.clone();
        }
        let own = || {
            let holders = self
                .modules
                .iter()
                .filter_map(|module| Some((module, within(path, &module.2.module)?)));
            let ((release, root, _), rest) = holders.min_by_key(|(_, rest)| rest.len())?;
            self.load((Some(*release), manifest::join(root, rest)?))
        };
        let replaced = || {
            let mut folders =
                self.manifest().replaced.iter().filter(|(_, (_, version))| version.is_none());
            let folder = folders.find_map(|(module, (folder, _))| {
                Some(format!("{folder}/{}", within(path, module)?))
            })?;
            self.load((Some(0), manifest::join(&self.modules[0].1, &folder)?))
        };
        let model = || self.load((None, libraries::folder(path)?));
        let is_mine = within(path, &self.manifest().module).is_some();
        let package = match path {
            libraries::HOST => None,
            _ if is_mine => own().or_else(model),
            _ => replaced().or_else(model).or_else(own),
        };
        self.by_import.borrow_mut().insert(path.to_owned(), package.clone());
        package
    }

    pub fn load(&self, home: Home) -> Option<Rc<Package>> {
        if let Some(known) = self.by_folder.borrow().get(&home) {
            return known.clone();
        }
        let id = self.packages.borrow().len();
        let mut package = Package { id, home: home.clone(), ..Package::default() };
        let is_here = |path: &&str| folder_of(path) == home.1 && path.ends_with(".go");
        match home.0.map(|release| &self.releases[release]) {
            None => {
                for root in libraries::parsed(&home.1).iter() {
                    self.declare_file(&mut package, 0, root);
                }
            }
            Some(release) => {
                for path in release.paths_under(&home.1).filter(is_here) {
                    let contents = &release.files[path];
                    if constraints::is_built(path, &String::from_utf8_lossy(contents)) {
                        self.add_file(&mut package, path, contents);
                    }
                }
            }
        }
        let package =
            (!package.files.is_empty() || package.fault.is_some()).then(|| Rc::new(package));
        self.packages.borrow_mut().extend(package.clone());
        self.by_folder.borrow_mut().insert(home, package.clone());
        package
    }

    fn add_file(&self, package: &mut Package, path: &str, contents: &Arc<[u8]>) {
        let id = self.sources.add(path, contents.clone());
        self.parsed_bytes.set(self.parsed_bytes.get() + contents.len());
        let place = Place { file: id, offset: 0 };
        if self.parsed_bytes.get() > limits::PARSED_BYTES {
            let reason = format!("the source is longer than {} bytes", limits::PARSED_BYTES);
            package.fault = Some((cause::LIMIT, reason, place));
            return;
        }
        let Some(root) = syntax::parse_file(path, contents) else {
            package.fault = Some((cause::SYNTAX, "a file cannot be parsed".to_owned(), place));
            return;
        };
        self.declare_file(package, id, &root);
    }

    fn declare_file(&self, package: &mut Package, id: u32, root: &Syntax) {
        let specs = root
            .children
            .iter()
            .filter(|node| node.kind == "import_declaration")
            .flat_map(|node| node.specs());
        let imports = specs.filter_map(|spec| {
            Some((spec.text_of("name").to_owned(), spec.child("path")?.string()?))
        });
        let file = Rc::new(File { id, package: package.id, imports: imports.collect() });
        for node in if root.kind == syntax::BROKEN {
            std::slice::from_ref(root)
        } else {
            &root.children[..]
        } {
            self.declare(package, &file, node);
        }
        package.files.push(file);
    }

    fn declare(&self, package: &mut Package, file: &Rc<File>, node: &Syntax) {
        let declared = || {
            Rc::new(Declared {
                file: file.clone(),
                syntax: node.clone(),
                function: OnceCell::new(),
            })
        };
        let name = node.text_of("name").to_owned();
        if node.text().contains("recover()") {
            self.recoverers.borrow_mut().insert(name.clone());
        }
        match node.kind {
            "package_clause" => {
                package.name = node.children.first().map_or("", |name| name.text()).to_owned()
            }
            "import_declaration" => {}
            "function_declaration" if name == "init" => package.inits.push(declared()),
            "function_declaration" => {
                package.members.insert(name, Member::Function(declared()));
            }
            "method_declaration" => {
                let receiver =
                    node.list("receiver").first().map_or("", |receiver| receiver.text_of("type"));
                let receiver = receiver
                    .split('[')
                    .next()
                    .unwrap_or_default()
                    .trim_matches(['*', '(', ')', ' ']);
                package.methods.entry(receiver.to_owned()).or_default().insert(name, declared());
            }
            "type_declaration" => {
                for spec in &node.children {
                    let declaration = self.types.declare(Scope::of(file.clone()), spec, false);
                    package
                        .members
                        .insert(spec.text_of("name").to_owned(), Member::Type(declaration));
                }
            }
            "var_declaration" | "const_declaration" => {
                for (spec, source, iota) in value_specs(node) {
                    let is_paired = source.list("value").len() > 1;
                    let mut shared = None;
                    for (at, name) in spec.all("name").enumerate() {
                        let globals = shared.take().filter(|_| !is_paired).unwrap_or_else(|| {
                            let made = Rc::new(Globals {
                                file: file.clone(),
                                first_slot: package.slots,
                                spec: spec.clone(),
                                source: source.clone(),
                                iota,
                                only: is_paired.then_some(at),
                                code: OnceCell::new(),
                            });
                            package.globals.push(Rc::clone(&made));
                            made
                        });
                        let member = Member::Global(globals.clone(), package.slots);
                        package.members.insert(name.text().to_owned(), member);
                        package.slots += 1;
                        shared = Some(globals);
                    }
                }
            }
            _ => {
                package.fault = Some((
                    cause::SYNTAX,
                    "a declaration cannot be parsed".to_owned(),
                    file.place(node),
                ))
            }
        }
    }
}

/// Each spec of a `var` or `const` declaration, the spec that gives its values, and a constant's
/// `iota`.
pub fn value_specs(declaration: &Syntax) -> Vec<(Syntax, Syntax, Option<i64>)> {
    let is_constant = declaration.kind == "const_declaration";
    let mut specs: Vec<(Syntax, Syntax, Option<i64>)> = Vec::new();
    for spec in declaration.specs() {
        let repeated = specs.last().filter(|_| is_constant && spec.child("value").is_none());
        let source = repeated.map_or(spec, |earlier| &earlier.1).clone();
        specs.push((spec.clone(), source, is_constant.then_some(specs.len() as i64)));
    }
    specs
}
