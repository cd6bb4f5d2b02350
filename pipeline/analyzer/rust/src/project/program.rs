//! The crates of one package, its supplied dependencies and the models, shared by all runs.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use mcp_passport_analyzer_engine::{Library, Package};
use memchr::memmem;
use rustc_hash::FxHashMap;
use semver::Version;

use super::item::Item;
use mcp_passport_manifest::versions::Choice;

use super::manifest::{Binary, Dependency, Lock, Manifest, is_sdk};
use super::names::{Definition, Namespace};
use crate::engine::{Place, Sources, limits};
use crate::libraries::catalog;
use crate::libraries::catalog::Model;
use crate::syntax::attributes::Configuration;
use crate::syntax::{Snippet, Syntax};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(usize);

pub struct Crate {
    /// None for a model.
    pub manifest: Option<Rc<Manifest>>,
    pub name: String,
    pub root: ModuleId,
    pub configuration: Configuration,
    /// Every `macro_rules!` in it, by name.
    pub macros: RefCell<FxHashMap<String, Syntax>>,
}

/// A module, or a block that declares items.
pub struct Module {
    pub owner: Rc<Crate>,
    pub parent: Option<ModuleId>,
    pub is_block: bool,
    pub file: String,
    /// Where the files of its child modules are.
    pub folder: String,
    pub names: RefCell<FxHashMap<(Namespace, String), Definition>>,
    pub imports: RefCell<Vec<Import>>,
    pub macros: RefCell<FxHashMap<String, Syntax>>,
}

#[derive(Clone)]
pub struct Import {
    /// None for `*`.
    pub name: Option<String>,
    pub path: Vec<String>,
    pub is_public: bool,
}

type Index = RefCell<FxHashMap<String, Vec<Rc<Item>>>>;

pub struct Program {
    /// The package's own comes first.
    pub manifests: Vec<Rc<Manifest>>,
    pub lock: Lock,
    /// A feature that is off by default, and without which there is no SDK.
    pub assumed_feature: Option<String>,
    pub keeps_json_order: bool,
    pub libraries: RefCell<BTreeMap<String, Library>>,
    /// The `impl` blocks and traits that have a member, by its name.
    pub by_member: Index,
    /// The `impl` blocks of a trait, by its name.
    pub by_trait: Index,
    /// The first source that could not be read as items: why, and where.
    pub unread: OnceCell<(&'static str, String, Place)>,
    pub(super) resolved: RefCell<FxHashMap<(ModuleId, Namespace, String), Option<Definition>>>,
    pub(super) crates: RefCell<Vec<(String, Rc<Crate>)>>,
    modules: RefCell<Vec<Rc<Module>>>,
    sources: Rc<Sources>,
    parsed_bytes: Cell<usize>,
}

impl Program {
    pub fn new(package: &Package, dependencies: &[Package], sources: Rc<Sources>) -> Self {
        let manifests: Vec<_> =
            std::iter::once(package).chain(dependencies).map(Manifest::read).map(Rc::new).collect();
        let lock = Lock::read(package.root());
        let mut features = manifests
            .iter()
            .flat_map(|manifest| &manifest.dependencies)
            .flat_map(|one| &one.features);
        Program {
            keeps_json_order: lock.depends_on("serde_json", "indexmap")
                || features.any(|name| name == "preserve_order"),
            assumed_feature: manifests[0].feature_for_sdk(),
            manifests,
            lock,
            libraries: RefCell::default(),
            by_member: RefCell::default(),
            by_trait: RefCell::default(),
            unread: OnceCell::new(),
            resolved: RefCell::default(),
            crates: RefCell::default(),
            modules: RefCell::default(),
            sources,
            parsed_bytes: Cell::new(0),
        }
    }

    pub fn module(&self, id: ModuleId) -> Rc<Module> {
        self.modules.borrow()[id.0].clone()
    }

    pub fn add_module(
        &self,
        owner: Rc<Crate>,
        parent: Option<ModuleId>,
        place: [&str; 2],
        is_block: bool,
    ) -> ModuleId {
        let [file, folder] = place.map(str::to_owned);
        let mut modules = self.modules.borrow_mut();
        modules.push(Rc::new(Module {
            owner,
            parent,
            is_block,
            file,
            folder,
            names: Default::default(),
            imports: Default::default(),
            macros: Default::default(),
        }));
        ModuleId(modules.len() - 1)
    }

    /// Pays for source that is about to be parsed.
    pub fn may_parse(&self, bytes: usize) -> bool {
        self.parsed_bytes.set(self.parsed_bytes.get() + bytes);
        self.parsed_bytes.get() <= limits::PARSED_BYTES
    }

    pub fn is_own(&self, manifest: &Rc<Manifest>) -> bool {
        Rc::ptr_eq(manifest, &self.manifests[0])
    }

    /// Parses a file of a package or, without one, of the models.
    pub fn parse_file(&self, manifest: Option<&Rc<Manifest>>, path: &str) -> Option<Syntax> {
        let Some(manifest) = manifest else {
            return Some(Snippet::generated(catalog::file(path)?, Place::NONE).as_file());
        };
        let text = manifest.package.text(path).filter(|text| self.may_parse(text.len()))?;
        let label = if self.is_own(manifest) {
            path.to_owned()
        } else {
            format!("{}/{path}", manifest.name())
        };
        let contents = &manifest.package.files[path];
        let file = self.sources.add(&label, contents.clone());
        Some(crate::syntax::parse_file(path, contents, text, file))
    }

    fn loaded(&self, key: &str) -> Option<Rc<Crate>> {
        self.crates.borrow().iter().find(|(known, _)| known == key).map(|(_, found)| found.clone())
    }

    fn load(
        &self,
        name: &str,
        manifest: Option<&Rc<Manifest>>,
        file: &str,
        configuration: Configuration,
    ) -> Rc<Crate> {
        let key = format!("{}:{file}", manifest.map_or("", |manifest| manifest.name()));
        if let Some(found) = self.loaded(&key) {
            return found;
        }
        let root = ModuleId(self.modules.borrow().len());
        let macros = RefCell::default();
        let owner = Rc::new(Crate {
            manifest: manifest.cloned(),
            name: name.to_owned(),
            root,
            configuration,
            macros,
        });
        self.crates.borrow_mut().push((key, owner.clone()));
        self.add_module(
            owner.clone(),
            None,
            [file, file.rsplit_once('/').map_or("", |(folder, _)| folder)],
            false,
        );
        // A dependency's methods and macros are used without naming it.
        for dependency in manifest.iter().flat_map(|manifest| &manifest.dependencies) {
            self.dependency(&owner, dependency);
        }
        self.collect_crate(root);
        if manifest.is_none() && name == "rmcp" {
            self.model("schemars");
        }
        owner
    }

    pub fn binary(&self, binary: &Binary) -> Rc<Crate> {
        let manifest = &self.manifests[0];
        let mut wanted = binary.required_features.clone();
        wanted.extend(["default".to_owned()].into_iter().chain(self.assumed_feature.clone()));
        let configuration = Configuration { features: manifest.features(wanted), version: None };
        self.model("std");
        self.model("serde_json");
        if let Some(file) = manifest.library_file() {
            self.load(&manifest.library_name(), Some(manifest), &file, configuration.clone());
        }
        self.load(&binary.name.replace('-', "_"), Some(manifest), &binary.file, configuration)
    }

    fn dependency(&self, user: &Crate, dependency: &Dependency) -> Option<Rc<Crate>> {
        if let Some(model) = catalog::model(&dependency.package).filter(|_| !dependency.is_local) {
            return self.load_model(model, dependency);
        }
        let manifest =
            self.manifests[1..].iter().find(|manifest| manifest.name() == dependency.package)?;
        let forwarded =
            user.configuration.features.iter().filter_map(|feature| feature.split_once('/'));
        let forwarded = forwarded.filter(|(key, _)| key.trim_end_matches('?') == dependency.key);
        let wanted = dependency
            .features
            .iter()
            .cloned()
            .chain(forwarded.map(|(_, feature)| feature.to_owned()));
        let configuration =
            Configuration { features: manifest.features(wanted.collect()), version: None };
        Some(self.load(
            &manifest.library_name(),
            Some(manifest),
            &manifest.library_file()?,
            configuration,
        ))
    }

    fn load_model(&self, model: &Model, dependency: &Dependency) -> Option<Rc<Crate>> {
        let file = format!("{}/lib.rs", model.folder);
        if let Some(found) = self.loaded(&format!(":{file}")) {
            return Some(found);
        }
        // A schema crate shares its SDK's model, whose version decides.
        if let Some(sdk) =
            self.declared(model.folder).filter(|sdk| is_sdk(sdk) && sdk.package != model.package)
        {
            return self.model(&sdk.package);
        }
        let requirement = self
            .implied_requirement(model.package, &dependency.requirement)
            .unwrap_or(&dependency.requirement);
        let wanted = self.lock.wanted(model.package, requirement, dependency);
        let Choice { version, chosen_by } = model.choose(&wanted)?;
        if model.role != "support" {
            let shown = Some(version.to_string());
            let library = Library::modelled(model.package, model.role, shown, chosen_by);
            self.libraries.borrow_mut().insert(model.package.to_owned(), library);
        }
        let features =
            dependency.repository.is_some().then(|| "unreleased".to_owned()).into_iter().collect();
        Some(self.load(
            model.folder,
            None,
            &file,
            Configuration { features, version: Some(version) },
        ))
    }

    /// Whether a text stands anywhere in the source of the package or its supplied dependencies.
    pub fn mentions(&self, text: &str) -> bool {
        let mut files = self.manifests.iter().flat_map(|manifest| &manifest.package.files);
        files.any(|(path, contents)| {
            path.ends_with(".rs") && memmem::find(contents, text.as_bytes()).is_some()
        })
    }

    /// The series that the source shows it needs, where that is not what the manifest says.
    fn implied_requirement(&self, package: &str, declared: &str) -> Option<&'static str> {
        match package {
            "rmcp" if declared.is_empty() && self.lock.version(package, "").is_none() => {
                self.mentions("tool_box").then_some("0.1")
            }
            "schemars" if self.declared("rmcp").is_some() => {
                let is_old =
                    self.model("rmcp")?.configuration.version < Some(catalog::version("0.3"));
                let differs = declared.is_empty()
                    || declared.trim_start_matches(['=', '^', '~']).starts_with('0') != is_old;
                // rmcp's macros use the schemars that it brings.
                (differs && (declared.is_empty() || self.mentions("Parameters<")))
                    .then_some(if is_old { "0.8" } else { "1" })
            }
            _ => None,
        }
    }

    /// How the package, or a supplied dependency, declares a crate.
    pub fn declared(&self, package: &str) -> Option<&Dependency> {
        let mut all = self.manifests.iter().flat_map(|manifest| &manifest.dependencies);
        all.find(|dependency| dependency.package.replace('-', "_") == package.replace('-', "_"))
    }

    /// A model by its crate's name, whether or not the package declares it.
    pub fn model(&self, name: &str) -> Option<Rc<Crate>> {
        self.load_model(
            catalog::model(name)?,
            self.declared(name).unwrap_or(&Dependency::default()),
        )
    }

    /// The version that a loaded model stands for.
    pub fn version_of(&self, folder: &str) -> Option<Version> {
        self.loaded(&format!(":{folder}/lib.rs"))?.configuration.version.clone()
    }

    /// The crate that a name means in another, if it is modelled or was supplied.
    pub fn external(&self, user: &Crate, name: &str) -> Option<Rc<Crate>> {
        let Some(manifest) = &user.manifest else { return self.model(name) };
        let is_named = |dependency: &&Dependency| {
            let supplied =
                self.manifests[1..].iter().find(|supplied| supplied.name() == dependency.package);
            dependency.key.replace('-', "_") == name
                || supplied.is_some_and(|found| found.library_name() == name)
        };
        match manifest.dependencies.iter().find(is_named) {
            Some(dependency) => self.dependency(user, dependency),
            None if name == manifest.library_name() => {
                self.loaded(&format!("{}:{}", manifest.name(), manifest.library_file()?))
            }
            None => self.model(name),
        }
    }

    /// Whether a dependency may be the package's own other half, and so worth asking for.
    pub fn is_related(&self, dependency: &Dependency) -> bool {
        let family = |name: &str| name.split(['-', '_']).next().map(str::to_owned);
        let is_namesake = family(&dependency.package) == family(self.manifests[0].name());
        dependency.is_local || is_namesake || dependency.package.contains("mcp")
    }
}
