//! A package's classes, read when they are first named and kept between runs.

pub mod build;
mod types;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use mcp_passport_analyzer_engine::front_end::is_test_or_example;
use mcp_passport_analyzer_engine::{Function, Patterns, Sources, limits};
use mcp_passport_analyzer_engine::{Library, Package};
use rustc_hash::{FxHashMap, FxHashSet};

pub use types::{Site, Type};

use crate::lower::Scope;
use crate::prelude::*;
use crate::runtime::Jvm;
use crate::syntax::{self, Dialect, File, TypeName, Unit, qualified};
use build::Build;
use mcp_passport_analyzer_engine::classes::ancestry;

/// Copies of these in a jar are not read: they are modelled, or hold no server.
const BUNDLED: &[&str] = &[
    "java/",
    "javax/",
    "jakarta/",
    "kotlin/",
    "kotlinx/",
    "reactor/",
    "com/fasterxml/",
    "tools/jackson/",
    "com/google/gson/",
    "org/json/",
    "org/slf4j/",
    "ch/qos/",
    "org/apache/commons/",
    "org/apache/logging/",
    "org/springframework/",
    "io/modelcontextprotocol/",
    "io/quarkus/",
    "io/quarkiverse/mcp/server/",
    "io/ktor/",
    "io/netty/",
    "org/eclipse/jetty/",
    "picocli/",
    "META-INF/",
];

pub struct SourceFile {
    pub path: String,
    pub package: String,
    pub contents: Arc<[u8]>,
    /// False in a dependency.
    pub is_own: bool,
    declared: OnceCell<FxHashSet<String>>,
    read: OnceCell<File>,
}

impl SourceFile {
    pub fn mentions(&self, text: &str) -> bool {
        memchr::memmem::find(&self.contents, text.as_bytes()).is_some()
    }

    pub fn is_read(&self) -> bool {
        self.read.get().is_some()
    }

    pub fn stem(&self) -> &str {
        self.path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default()
    }

    /// A quick test that spares parsing: it never misses a declaration.
    fn may_declare(&self, name: &str) -> bool {
        if self.path.ends_with(".class") {
            return self.stem().split('$').next() == Some(name);
        }
        let scan = || {
            let text = String::from_utf8_lossy(&self.contents);
            let is_break = |c: char| !c.is_alphanumeric() && c != '_' && c != '$';
            let mut names =
                FxHashSet::from_iter([self.stem().to_owned(), format!("{}Kt", self.stem())]);
            for line in text.lines() {
                let mut words = line.split(is_break).filter(|word| !word.is_empty());
                let keyword = words.find(|word| {
                    matches!(
                        *word,
                        "class"
                            | "interface"
                            | "enum"
                            | "record"
                            | "object"
                            | "typealias"
                            | "fun"
                            | "val"
                            | "var"
                    )
                });
                let head = keyword
                    .and_then(|keyword| line.split_once(keyword))
                    .and_then(|(_, rest)| rest.split(['=', '{']).next());
                names.extend(head.unwrap_or_default().split(is_break).map(str::to_owned));
            }
            names
        };
        self.declared.get_or_init(scan).contains(name)
    }
}

/// A file, the class in it and a name.
type NameAtSite = (u32, Option<Str>, Str);
type Lineage = Rc<(Vec<Rc<Class>>, Vec<Type>)>;

pub struct Program {
    /// The package, then its dependencies.
    pub packages: Vec<Package>,
    pub build: Build,
    pub files: Vec<SourceFile>,
    pub patterns: Patterns,
    pub sources: Rc<Sources>,
    pub libraries: RefCell<BTreeMap<String, Library>>,
    /// Lowered methods, by address.
    pub functions: RefCell<FxHashMap<usize, Rc<Function<Jvm>>>>,
    /// The variables that each local class can see.
    pub scopes: RefCell<FxHashMap<Str, Scope>>,
    by_package: FxHashMap<String, Vec<usize>>,
    classes: RefCell<FxHashMap<Str, Option<Rc<Class>>>>,
    aliases: RefCell<FxHashMap<Str, (TypeName, Rc<Unit>)>>,
    meanings: RefCell<FxHashMap<NameAtSite, Type>>,
    lineages: RefCell<FxHashMap<Str, Lineage>>,
    units: RefCell<FxHashMap<u32, Rc<Unit>>>,
    parsed_bytes: Cell<usize>,
}

/// Java packages are folders, and may well be named `example`.
fn is_shipped(path: &str) -> bool {
    let (module, rest) = path.split_once("src/").unwrap_or(("", path));
    let set = rest.split_once('/').map_or("", |(set, _)| set);
    let is_tooling = path
        .split('/')
        .take(1)
        .chain(module.split('/'))
        .any(|folder| matches!(folder, "buildSrc" | "build-logic" | ".mvn"));
    !is_tooling
        && !is_test_or_example(module)
        && !set.to_lowercase().contains("test")
        && !matches!(set, "it" | "jmh" | "examples")
        && !rest.starts_with("main/resources/")
}

fn package_of(path: &str, contents: &[u8]) -> Option<String> {
    if path.ends_with(".class") {
        let inner = path.split_once("classes/").map_or(path, |(_, inner)| inner);
        let is_bundled =
            inner.len() == path.len() && BUNDLED.iter().any(|prefix| path.starts_with(prefix));
        return (!is_bundled)
            .then(|| inner.rsplit_once('/').map_or("", |(folder, _)| folder).replace('/', "."));
    }
    let text = String::from_utf8_lossy(contents);
    let mut names = text.lines().filter_map(|line| {
        line.trim_start_matches(['\u{feff}', ' ', '\t']).strip_prefix("package ")
    });
    let name = names.find_map(|rest| {
        Some(rest.split([';', '/']).next()?.trim()).filter(|name| !name.contains(' '))
    });
    Some(name.unwrap_or_default().replace('`', ""))
}

impl Program {
    pub fn new(package: &Package, dependencies: &[Package], sources: Rc<Sources>) -> Self {
        let packages: Vec<Package> = [package].into_iter().chain(dependencies).cloned().collect();
        let mut files = Vec::new();
        let mut by_package = FxHashMap::<String, Vec<usize>>::default();
        for (position, package) in packages.iter().enumerate() {
            let is_source = |path: &String| {
                (path.ends_with(".java") || path.ends_with(".kt")) && is_shipped(path)
            };
            let has_sources = package.files.keys().any(is_source);
            for (path, contents) in package.files.iter().filter(|(path, _)| {
                if has_sources { is_source(path) } else { path.ends_with(".class") }
            }) {
                let Some(name) = package_of(path, contents) else { continue };
                by_package.entry(name.clone()).or_default().push(files.len());
                let path =
                    if position == 0 { path.clone() } else { format!("{}/{path}", package.name) };
                files.push(SourceFile {
                    path,
                    package: name,
                    contents: contents.clone(),
                    is_own: position == 0,
                    declared: OnceCell::new(),
                    read: OnceCell::new(),
                });
            }
        }
        Program {
            build: Build::read(&packages),
            packages,
            files,
            patterns: Default::default(),
            sources,
            libraries: Default::default(),
            functions: Default::default(),
            scopes: Default::default(),
            by_package,
            classes: Default::default(),
            aliases: Default::default(),
            meanings: Default::default(),
            lineages: Default::default(),
            units: Default::default(),
            parsed_bytes: Default::default(),
        }
    }

    pub fn read<'a>(&self, source: &'a SourceFile) -> &'a File {
        source.read.get_or_init(|| {
            let is_compiled = source.path.ends_with(".class");
            let text = if is_compiled {
                String::new()
            } else {
                String::from_utf8_lossy(&source.contents)
                    .trim_start_matches('\u{feff}')
                    .replace("\r\n", "\n")
            };
            let number = self.sources.add(&source.path, text.as_bytes().into());

            self.parsed_bytes.set(self.parsed_bytes.get() + source.contents.len());
            let file = match source.path.rsplit('.').next() {
                _ if self.parsed_bytes.get() > limits::PARSED_BYTES => {
                    File { damage: Some(Place { file: number, offset: 0 }), ..File::default() }
                }
                Some("java") => syntax::java::read(&text, number),
                Some("kt") => syntax::kotlin::read(&text, number, source.stem()),
                _ => syntax::class_file::read(&source.contents, number),
            };
            self.units
                .borrow_mut()
                .extend(file.classes.first().map(|it| (number, it.unit.clone())));
            self.classes
                .borrow_mut()
                .extend(file.classes.iter().map(|class| (class.name.clone(), Some(class.clone()))));
            self.aliases.borrow_mut().extend(
                file.aliases
                    .iter()
                    .map(|(name, ty, unit)| (name.clone(), (ty.clone(), unit.clone()))),
            );
            file
        })
    }

    /// Where the file that holds a class could not be read in full.
    pub fn damage(&self, class: &Class) -> Option<Place> {
        let files = self
            .by_package
            .get(&class.unit.package)?
            .iter()
            .filter_map(|&at| self.files[at].read.get());
        files.filter_map(|file| file.damage).find(|place| place.file == class.unit.file)
    }

    fn files_declaring(&self, package: &str, name: &str) -> Vec<&File> {
        let files =
            || self.by_package.get(package).into_iter().flatten().map(|&at| &self.files[at]);
        let named = files().find(|file| file.path.ends_with(".java") && file.stem() == name);
        named.map_or_else(
            || files().filter(|file| file.may_declare(name)).map(|file| self.read(file)).collect(),
            |file| vec![self.read(file)],
        )
    }

    /// The holders of a package's top-level functions and properties that may have this name.
    pub fn facades(&self, package: &str, name: &str) -> Vec<Rc<Class>> {
        let classes =
            self.files_declaring(package, name).into_iter().flat_map(|file| &file.classes);
        classes.filter(|class| class.kind == ClassKind::Facade).cloned().collect()
    }

    pub fn class(&self, name: &str) -> Option<Rc<Class>> {
        let key = Str::from(name);
        if let Some(known) = self.classes.borrow().get(&key) {
            return known.clone();
        }
        self.files_declaring("", name.split('.').next()?);
        for (at, _) in name.match_indices('.') {
            self.files_declaring(&name[..at], name[at + 1..].split('.').next()?);
        }
        self.classes.borrow_mut().entry(key).or_default().clone()
    }

    /// The class that holds the code, then each one around it.
    pub fn enclosing(&self, site: &Site) -> Vec<Rc<Class>> {
        let first = site.owner.as_ref().and_then(|name| self.class(name));
        std::iter::successors(first, |class| self.class(class.outer.as_ref()?)).collect()
    }

    /// The class and its supertypes, classes before interfaces; and the library types among them.
    pub fn lineage(&self, class: &Rc<Class>) -> Lineage {
        if let Some(known) = self.lineages.borrow().get(&class.name) {
            return known.clone();
        }
        // Looking a supertype up asks for this lineage again.
        self.lineages
            .borrow_mut()
            .insert(class.name.clone(), Rc::new((vec![class.clone()], Vec::new())));
        let mut external = Vec::new();
        let bases = |class: &Rc<Class>| {
            let supertypes = self.supertypes(class).into_iter();
            let (own, others): (Vec<_>, Vec<_>) = supertypes.partition(|ty| ty.class.is_some());
            let is_telling =
                |ty: &Type| !matches!(ty.short(), "Object" | "Any" | "Record" | "Enum");
            external.extend(others.into_iter().filter(is_telling));
            own.into_iter().filter_map(|ty| ty.class)
        };
        let is_interface = |class: &Rc<Class>| class.kind == ClassKind::Interface;
        let classes = ancestry(class.clone(), bases, Rc::ptr_eq, is_interface);
        let lineage = Rc::new((classes, external));
        self.lineages.borrow_mut().insert(class.name.clone(), lineage.clone());
        lineage
    }

    pub fn supertypes(&self, class: &Class) -> Vec<Type> {
        let site = Site { unit: class.unit.clone(), owner: class.outer.clone() };
        class.supertypes.iter().map(|ty| self.resolve(&site, ty)).collect()
    }

    pub fn inherits(&self, class: &Rc<Class>, ancestor: &Class) -> bool {
        self.lineage(class).0.iter().any(|known| known.name == ancestor.name)
    }

    pub fn nested(&self, class: &Rc<Class>, name: &str) -> Option<Rc<Class>> {
        self.lineage(class).0.iter().find_map(|class| self.class(&qualified(&class.name, name)))
    }

    pub fn resolve(&self, site: &Site, ty: &TypeName) -> Type {
        let meaning = self.meaning(site, &ty.name);
        let is_nullable = ty.is_nullable || meaning.is_nullable;
        if !meaning.arguments.is_empty() {
            return Type { is_nullable, ..meaning };
        }
        let arguments = ty.arguments.iter().map(|argument| self.resolve(site, argument)).collect();
        Type { arguments, is_nullable, has_receiver: ty.has_receiver, ..meaning }
    }

    /// What a dotted name stands for at a site.
    pub fn meaning(&self, site: &Site, name: &Str) -> Type {
        let key = (site.unit.file, site.owner.clone(), name.clone());
        if let Some(known) = self.meanings.borrow().get(&key) {
            return known.clone();
        }
        self.meanings.borrow_mut().insert(key.clone(), Type::library(name));
        let meaning = match name.rsplit_once('.') {
            _ if site.unit.dialect == Dialect::Compiled || name.len() > 500 => {
                self.at_path(name).unwrap_or_else(|| Type::library(name))
            }
            Some((outer, last)) => {
                let outer = self.meaning(site, &outer.into());
                let path = qualified(&outer.name, last);
                let nested = outer.class.and_then(|class| self.nested(&class, last));
                nested
                    .as_ref()
                    .map(Type::of)
                    .or_else(|| self.at_path(&path))
                    .unwrap_or_else(|| Type::library(&path))
            }
            None => self.simple_meaning(site, name),
        };
        self.meanings.borrow_mut().insert(key, meaning.clone());
        meaning
    }

    fn at_path(&self, path: &str) -> Option<Type> {
        self.class(path).as_ref().map(Type::of).or_else(|| {
            let (ty, unit) = self.aliases.borrow().get(&Str::from(path))?.clone();
            Some(self.resolve(&Site { unit, owner: None }, &ty).bounded())
        })
    }

    fn simple_meaning(&self, site: &Site, name: &str) -> Type {
        let around = self.enclosing(site).into_iter().find_map(|class| {
            self.nested(&class, name).or_else(|| (class.simple_name() == name).then_some(class))
        });
        if let Some(class) = around {
            return Type::of(&class);
        }
        if let Some(path) = site.import(name) {
            return self.at_path(path).unwrap_or_else(|| Type::library(path));
        }
        let mut packages = [&site.unit.package].into_iter().chain(&site.unit.wildcards);
        let own = packages.find_map(|package| self.at_path(&qualified(package, name)));
        let offered =
            || site.unit.wildcards.iter().find(|package| crate::libraries::offers(package, name));
        own.unwrap_or_else(|| Type::library(&qualified(offered().map_or("", String::as_str), name)))
    }

    /// A few methods of `String` and `Map` mean one thing in Kotlin and another in Java.
    pub fn is_kotlin_at(&self, place: Place) -> bool {
        self.units.borrow().get(&place.file).is_some_and(|unit| unit.dialect == Dialect::Kotlin)
    }

    pub fn unit_at(&self, place: Place) -> Option<Rc<Unit>> {
        self.units.borrow().get(&place.file).cloned()
    }

    /// Whether Kotlin code imports a function by this name.
    pub fn imports_at(&self, place: Place, name: &str) -> bool {
        let unit = self.unit_at(place).filter(|unit| unit.dialect == Dialect::Kotlin);
        unit.is_some_and(|unit| unit.imports.iter().any(|(local, _)| local == name))
    }

    pub fn has_package(&self, name: &str) -> bool {
        self.by_package.contains_key(name)
    }

    /// A file on the class path.
    pub fn resource(&self, path: &str) -> Option<&str> {
        let is_root = |root: &str| {
            root.is_empty()
                || root.ends_with("classes/")
                || (root.ends_with("resources/") && !root.to_lowercase().contains("test"))
        };
        self.packages.iter().find_map(|package| {
            package
                .text(package.files.keys().find(|key| key.strip_suffix(path).is_some_and(is_root))?)
        })
    }
}
