//! All the types of a package, its dependencies and the models. A file is parsed when a name in it
//! is wanted.

pub mod manifest;
mod models;
pub mod types;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::engine::{Place, Sources, Str, limits};
use crate::syntax;
use crate::syntax::assembly::Assembly;
use crate::syntax::tree::Syntax;
use crate::syntax::{Parsed, Using, assembly, tree};
use manifest::Project;
use types::{Category, Form, Members, Method, Origin, Ty, TypeDef, TypeId};

/// The unit that holds the models. The package's own comes next.
pub const MODELS: usize = 0;

/// A project or an assembly.
pub struct Unit {
    pub project: Project,
    pub assembly: Option<Rc<Assembly>>,
    global_usings: OnceCell<Vec<Using>>,
}

pub struct File {
    pub unit: usize,
    pub path: String,
    pub contents: Arc<[u8]>,
    parsed: OnceCell<Option<Rc<Parsed>>>,
}

pub struct Program {
    pub units: Vec<Unit>,
    pub files: Vec<File>,
    pub sources: Rc<Sources>,
    pub this: Weak<Program>,
    types: RefCell<Vec<Rc<TypeDef>>>,
    by_name: RefCell<FxHashMap<String, Vec<TypeId>>>,
    /// Of all files but the models'.
    index: models::Index,
    units_by_file: RefCell<FxHashMap<u32, usize>>,
    ancestors: RefCell<FxHashMap<TypeId, Vec<Ty>>>,
    parsed_bytes: Cell<usize>,
}

/// Top-level statements make a class `Program`, which code may name though no file declares it.
fn declare_implicit_program(project: &mut Project) {
    let has = |text: &str| {
        project
            .sources
            .iter()
            .any(|(_, source)| memchr::memmem::find(source, text.as_bytes()).is_some())
    };
    if project.is_program && (has("(Program)") || has("<Program>")) && !has("class Program") {
        let declaration = b"class Program;".as_slice();
        project.sources.push(("(top-level statements)".to_owned(), declaration.into()));
    }
}

impl Program {
    pub fn new(projects: Vec<Project>, sources: Rc<Sources>) -> Rc<Program> {
        let new_file =
            |unit, (path, contents)| File { unit, path, contents, parsed: OnceCell::new() };
        let mut files: Vec<_> =
            models::SOURCES.iter().map(|it| new_file(MODELS, it.clone())).collect();
        let mut units = Vec::new();
        let mut index = models::Index::default();
        for (unit, mut project) in std::iter::once(Project::default()).chain(projects).enumerate() {
            declare_implicit_program(&mut project);
            for source in std::mem::take(&mut project.sources) {
                index.add(files.len(), &source.1);
                files.push(new_file(unit, source));
            }
            let assembly = project.image.take().map(|(path, image)| {
                let place = Place { file: sources.add(&path, Arc::from([])), offset: 0 };
                Rc::new(Assembly::new(image, unit, place))
            });
            units.push(Unit { project, assembly, global_usings: OnceCell::new() });
        }
        let program = Rc::new_cyclic(|this| Program {
            units,
            files,
            sources,
            this: this.clone(),
            types: RefCell::default(),
            by_name: RefCell::default(),
            index,
            units_by_file: RefCell::default(),
            ancestors: RefCell::default(),
            parsed_bytes: Cell::new(0),
        });
        for assembly in program.units.iter().filter_map(|unit| unit.assembly.as_ref()) {
            program.units_by_file.borrow_mut().insert(assembly.place.file, assembly.unit);
            assembly.declare(&program);
        }
        program
    }

    /// None past the limit on parsed source.
    pub fn parse(&self, index: usize) -> Option<Rc<Parsed>> {
        let file = &self.files[index];
        let declare = || {
            let root = match file.unit {
                MODELS => models::parsed(&file.path),
                _ => self.parse_own(file),
            };
            Some(syntax::declare_file(self, file.unit, &root?))
        };
        file.parsed.get_or_init(declare).clone()
    }

    fn parse_own(&self, file: &File) -> Option<Syntax> {
        let text = syntax::decode(&file.contents);
        self.parsed_bytes.update(|bytes| bytes + text.len());
        if self.parsed_bytes.get() > limits::PARSED_BYTES {
            return None;
        }
        let number = self.sources.add(&file.path, text.as_bytes().into());
        self.units_by_file.borrow_mut().insert(number, file.unit);
        tree::parse(&text, &self.units[file.unit].project.symbols, number)
    }

    pub fn files_of(&self, unit: usize) -> impl Iterator<Item = usize> {
        (0..self.files.len()).filter(move |&index| self.files[index].unit == unit)
    }

    pub fn mentions(&self, index: usize, text: &str) -> bool {
        memchr::memmem::find(&self.files[index].contents, text.as_bytes()).is_some()
    }

    /// Whether any of the package's own source or assemblies holds a text.
    pub fn is_mentioned(&self, text: &str) -> bool {
        let mut assemblies = self.units.iter().filter_map(|unit| unit.assembly.as_ref());
        assemblies.any(|assembly| assembly.image.mentions(text))
            || (0..self.files.len())
                .any(|index| self.files[index].unit != MODELS && self.mentions(index, text))
    }

    pub fn unit_at(&self, place: Place) -> usize {
        self.units_by_file.borrow().get(&place.file).copied().unwrap_or(MODELS + 1)
    }

    pub fn global_usings(&self, unit: usize) -> &[Using] {
        self.units[unit].global_usings.get_or_init(|| {
            let files = self.files_of(unit).filter(|&index| self.mentions(index, "global using"));
            let declared = files
                .filter_map(|index| self.parse(index))
                .flat_map(|parsed| parsed.usings.clone());
            declared
                .filter(|using| using.is_global)
                .chain(self.units[unit].project.usings.clone())
                .collect()
        })
    }

    pub fn add(&self, definition: TypeDef) -> TypeId {
        let mut types = self.types.borrow_mut();
        self.by_name.borrow_mut().entry(definition.name.to_string()).or_default().push(types.len());
        types.push(Rc::new(definition));
        types.len() - 1
    }

    pub fn definition(&self, id: TypeId) -> Rc<TypeDef> {
        self.types.borrow()[id].clone()
    }

    /// The types of a simple name among the files parsed so far.
    pub fn declared(&self, name: &str) -> Vec<TypeId> {
        self.by_name.borrow().get(name).cloned().unwrap_or_default()
    }

    fn declaring(&self, name: &str) -> Vec<Rc<Parsed>> {
        let files = models::INDEX.files(name).iter().chain(self.index.files(name));
        files.filter_map(|&index| self.parse(index)).collect()
    }

    pub fn named(&self, name: &str) -> Vec<TypeId> {
        self.declaring(name);
        self.declared(name)
    }

    pub fn ty(&self, id: TypeId, arguments: Vec<Ty>) -> Ty {
        let definition = self.definition(id);
        Ty::new(
            &definition.name,
            if definition.unit == MODELS { Form::Model(id) } else { Form::Own(id) },
            arguments,
        )
    }

    /// The type as its own members see it.
    pub fn open_type(&self, id: TypeId) -> Ty {
        let parameters = self.definition(id).parameters.clone();
        self.ty(
            id,
            parameters.iter().map(|name| Ty::new(name, Form::Parameter, Vec::new())).collect(),
        )
    }

    /// A library's type, with its model if it has one.
    pub fn library_type(&self, name: &str, arguments: Vec<Ty>) -> Ty {
        if let ("Nullable", [inner]) = (name, &arguments[..]) {
            return inner.with(types::Nullability::Annotated);
        }
        let models: Vec<_> =
            self.named(name).into_iter().filter(|&id| self.definition(id).unit == MODELS).collect();
        let fitting =
            models.iter().find(|&&id| self.definition(id).parameters.len() == arguments.len());
        match fitting.or(models.first()) {
            Some(&id) => self.ty(id, arguments),
            None => Ty::new(name, Form::External, arguments),
        }
    }

    /// Every type of a unit, and why there may be more.
    pub fn types_of(&self, unit: usize) -> (Vec<TypeId>, Option<(String, Place)>) {
        let mut doubt =
            self.units[unit].project.unseen_code.clone().map(|reason| (reason, Place::NONE));
        let mut types = indexmap::IndexSet::new();
        for index in self.files_of(unit) {
            let Some(parsed) = self.parse(index) else {
                doubt =
                    Some(("its source passes the limit on parsed bytes".to_owned(), Place::NONE));
                continue;
            };
            types.extend(parsed.types.iter().copied());
            doubt = doubt
                .or(parsed.damage.map(|place| ("a file has a syntax error".to_owned(), place)));
        }
        types.extend(self.units[unit].assembly.iter().flat_map(|assembly| assembly.types()));
        (types.into_iter().collect(), doubt)
    }

    pub fn members(&self, id: TypeId) -> Rc<Members> {
        let definition = self.definition(id);
        let read = || match (&definition.origin, &self.units[definition.unit].assembly) {
            (Origin::Metadata(row), Some(assembly)) => assembly::members(self, assembly, id, *row),
            (Origin::Source(parts), _) => {
                self.declaring(&definition.name);
                let parts = parts.borrow().clone();
                syntax::members(self, id, &parts)
            }
            _ => Members::default(),
        };
        definition.members.get_or_init(|| Rc::new(read())).clone()
    }

    /// The package's own extension methods come before the models'.
    pub fn extensions(&self, name: &str) -> Vec<Rc<Method>> {
        let types: indexmap::IndexSet<_> =
            self.declaring(name).iter().flat_map(|file| file.types.clone()).collect();
        let methods = types.into_iter().flat_map(|id| self.members(id).methods.clone());
        let mut found: Vec<_> =
            methods.filter(|method| method.is_extension && *method.name == *name).collect();
        found.sort_by_key(|method| !method.place.is_some());
        found
    }

    pub fn category(&self, ty: &Ty) -> Option<Category> {
        ty.id().map(|id| self.definition(id).category)
    }

    pub fn bindings(&self, ty: &Ty) -> Vec<(Str, Ty)> {
        let parameters =
            ty.id().map(|id| self.definition(id).parameters.clone()).unwrap_or_default();
        parameters.into_iter().zip(ty.arguments.iter().cloned()).collect()
    }

    /// A type, then its base classes, then its interfaces.
    pub fn ancestry(&self, ty: &Ty) -> Vec<Ty> {
        let Some(id) = ty.id() else { return vec![ty.clone()] };
        if let Some(known) = self.ancestors.borrow().get(&id).filter(|_| ty.arguments.is_empty()) {
            return [std::slice::from_ref(ty), known].concat();
        }
        let bases = |ty: &Ty| {
            let Some(id) = ty.id() else { return Vec::new() };
            let bindings = self.bindings(ty);
            self.members(id).bases.iter().map(|base| base.substitute(&bindings)).collect()
        };
        let is_same = |a: &Ty, b: &Ty| a.shares_definition(b) && a.key() == b.key();
        let is_interface = |ty: &Ty| self.is_interface(ty);
        let found = crate::engine::classes::ancestry(ty.clone(), bases, is_same, is_interface);
        if ty.arguments.is_empty() {
            self.ancestors.borrow_mut().insert(id, found[1..].to_vec());
        }
        found
    }

    /// A library's interfaces are known by the convention for their names.
    pub fn is_interface(&self, ty: &Ty) -> bool {
        match self.category(ty) {
            Some(category) => category == Category::Interface,
            None => {
                ty.name.strip_prefix('I').is_some_and(|rest| rest.starts_with(char::is_uppercase))
            }
        }
    }

    pub fn base_class(&self, ty: &Ty) -> Option<Ty> {
        self.ancestry(ty).into_iter().nth(1).filter(|base| !self.is_interface(base))
    }

    /// None when a base type from a library without a model leaves it open.
    pub fn is_assignable(&self, from: &Ty, to: &Ty) -> Option<bool> {
        if to.is("Object") {
            return Some(true);
        }
        if from.form == Form::Parameter || to.form == Form::Parameter {
            return None;
        }
        let ancestry = self.ancestry(from);
        let mut related = ancestry.iter().filter(|base| base.shares_definition(to)).peekable();
        if related.peek().is_some() {
            let is_same = |base: &Ty| base.is_open() || to.is_open() || base.key() == to.key();
            return (to.arguments.is_empty() || related.any(is_same)).then_some(true);
        }
        let is_unmodelled = |base: &Ty| base.form == Form::External && !base.is_primitive();
        let is_closed = to.is_own() || to.is_primitive() || matches!(from.form, Form::Model(_));
        (is_closed || !ancestry.iter().any(is_unmodelled)).then_some(false)
    }

    pub fn is_value_type(&self, ty: &Ty) -> bool {
        const STRUCTS: &[&str] = &[
            "Boolean",
            "Char",
            "DateTime",
            "DateTimeOffset",
            "DateOnly",
            "TimeOnly",
            "TimeSpan",
            "Guid",
            "JsonElement",
            "ImmutableArray",
            "KeyValuePair",
            "ValueTuple",
            "CancellationToken",
            "ReadOnlyMemory",
            "Memory",
        ];
        matches!(self.category(ty), Some(Category::Struct | Category::Enum))
            || ty.is_integer()
            || ty.is_real()
            || ty.is_any(STRUCTS)
    }
}
