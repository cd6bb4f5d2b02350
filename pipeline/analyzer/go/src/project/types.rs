//! Go's types, interned: two types are identical exactly when their numbers are equal.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::resolve::Scope;
use super::{Declared, Package, Program};
use crate::engine::Str;
use crate::syntax::Syntax;

pub type TypeId = u32;

/// The predeclared types that come first in the table. From `bool` to `complex128` each one's
/// number is its `reflect.Kind`.
pub const BASICS: [&str; 18] = [
    "any",
    "bool",
    "int",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "uintptr",
    "float32",
    "float64",
    "complex64",
    "complex128",
    "string",
];
pub const ANY: TypeId = 0;
pub const BOOL: TypeId = 1;
pub const INT: TypeId = 2;
pub const RUNE: TypeId = 5;
pub const UINT: TypeId = 7;
pub const BYTE: TypeId = 8;
pub const UINT64: TypeId = 11;
pub const UINTPTR: TypeId = 12;
pub const FLOAT32: TypeId = 13;
pub const FLOAT64: TypeId = 14;
pub const STRING: TypeId = 17;
pub const ERROR: TypeId = 18;
pub const BYTES: TypeId = 19;
pub const ANY_LIST: TypeId = 20;
pub const ANY_MAP: TypeId = 21;
pub const STRINGS: TypeId = 22;
pub const NO_ARGUMENTS: TypeId = 23;
/// A type that could not be worked out.
pub const UNRESOLVED: TypeId = 24;

/// Types that nest deeper, through instantiation or embedding, are not followed.
pub const MOST_NESTING: u32 = 40;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Shape {
    Basic(TypeId),
    /// Its declaration's number, and its type arguments.
    Named(usize, Vec<TypeId>),
    Pointer(TypeId),
    Slice(TypeId),
    Array(usize, TypeId),
    Map(TypeId, TypeId),
    Channel(TypeId),
    Function {
        parameters: Vec<TypeId>,
        results: Vec<TypeId>,
        is_variadic: bool,
    },
    Struct(Vec<Field>),
    Interface {
        methods: Vec<String>,
        embedded: Vec<TypeId>,
    },
    /// A type of a package that has no model: its import path and name.
    Unmodelled(String, String),
    Parameter(usize),
    /// A list of type arguments.
    Tuple(Vec<TypeId>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: Str,
    pub ty: TypeId,
    pub tag: String,
    pub is_embedded: bool,
}

pub struct Declaration {
    pub scope: Scope,
    pub spec: Syntax,
    pub is_local: bool,
    /// Set while its definition is resolved, to catch one that is circular.
    pub is_resolving: Cell<bool>,
}

struct Entry {
    shape: Rc<Shape>,
    is_generic: bool,
    depth: u32,
    underlying: Option<TypeId>,
}

#[derive(Default)]
pub struct Types {
    entries: RefCell<Vec<Entry>>,
    numbers: RefCell<FxHashMap<Rc<Shape>, TypeId>>,
    declarations: RefCell<Vec<Rc<Declaration>>>,
    substituted: RefCell<FxHashMap<(TypeId, TypeId), TypeId>>,
}

impl Field {
    pub fn is_exported(&self) -> bool {
        self.name.starts_with(char::is_uppercase)
    }
}

impl Shape {
    /// The same shape with each type directly inside it replaced.
    fn map(&self, change: &mut dyn FnMut(TypeId) -> TypeId) -> Shape {
        let mut shape = self.clone();
        let parts: Vec<&mut TypeId> = match &mut shape {
            Shape::Basic(_) | Shape::Unmodelled(..) | Shape::Parameter(_) => Vec::new(),
            Shape::Pointer(part)
            | Shape::Slice(part)
            | Shape::Array(_, part)
            | Shape::Channel(part) => vec![part],
            Shape::Map(key, value) => vec![key, value],
            Shape::Named(_, parts)
            | Shape::Tuple(parts)
            | Shape::Interface { embedded: parts, .. } => parts.iter_mut().collect(),
            Shape::Function { parameters, results, .. } => {
                parameters.iter_mut().chain(results).collect()
            }
            Shape::Struct(fields) => fields.iter_mut().map(|field| &mut field.ty).collect(),
        };
        parts.into_iter().for_each(|part| *part = change(*part));
        shape
    }

    pub fn parts(&self) -> Vec<TypeId> {
        let mut parts = Vec::new();
        self.map(&mut |part| {
            parts.push(part);
            part
        });
        parts
    }

    pub fn fields(&self) -> &[Field] {
        if let Shape::Struct(fields) = self { fields } else { &[] }
    }

    pub fn element(&self) -> Option<TypeId> {
        match self {
            Shape::Pointer(ty)
            | Shape::Slice(ty)
            | Shape::Array(_, ty)
            | Shape::Map(_, ty)
            | Shape::Channel(ty) => Some(*ty),
            _ => None,
        }
    }
}

impl Types {
    pub fn new() -> Self {
        let types = Types::default();
        types.intern(Shape::Interface { methods: Vec::new(), embedded: Vec::new() });
        let others = [
            Shape::Interface { methods: vec!["Error".to_owned()], embedded: Vec::new() },
            Shape::Slice(BYTE),
            Shape::Slice(ANY),
            Shape::Map(STRING, ANY),
            Shape::Slice(STRING),
            Shape::Tuple(Vec::new()),
            Shape::Unmodelled(String::new(), "an unresolved type".to_owned()),
        ];
        for shape in (BOOL..=STRING).map(Shape::Basic).chain(others) {
            types.intern(shape);
        }
        types
    }

    pub fn intern(&self, shape: Shape) -> TypeId {
        if let Some(known) = self.numbers.borrow().get(&shape) {
            return *known;
        }
        let mut entries = self.entries.borrow_mut();
        let parts = shape.parts();
        let is_generic = matches!(shape, Shape::Parameter(_))
            || parts.iter().any(|part| entries[*part as usize].is_generic);
        let depth = parts.iter().map(|part| entries[*part as usize].depth + 1).max().unwrap_or(0);
        if depth > MOST_NESTING {
            return UNRESOLVED;
        }
        let id = entries.len() as TypeId;
        let shape = Rc::new(shape);
        let underlying = (!matches!(*shape, Shape::Named(..))).then_some(id);
        entries.push(Entry { shape: shape.clone(), is_generic, depth, underlying });
        self.numbers.borrow_mut().insert(shape, id);
        id
    }

    pub fn shape(&self, ty: TypeId) -> Rc<Shape> {
        let entries = self.entries.borrow();
        entries.get(ty as usize).unwrap_or(&entries[UNRESOLVED as usize]).shape.clone()
    }

    pub fn exists(&self, ty: i64) -> bool {
        (0..self.entries.borrow().len() as i64).contains(&ty)
    }

    /// Whether it mentions a type parameter.
    pub fn is_generic(&self, ty: TypeId) -> bool {
        self.entries.borrow()[ty as usize].is_generic
    }

    pub fn declare(&self, scope: Scope, spec: &Syntax, is_local: bool) -> usize {
        let mut declarations = self.declarations.borrow_mut();
        declarations.push(Rc::new(Declaration {
            scope,
            spec: spec.clone(),
            is_local,
            is_resolving: Cell::new(false),
        }));
        declarations.len() - 1
    }

    pub fn declaration(&self, number: usize) -> Rc<Declaration> {
        self.declarations.borrow()[number].clone()
    }

    /// The type with each parameter replaced by its entry in a tuple.
    pub fn substitute(&self, ty: TypeId, arguments: TypeId) -> TypeId {
        if !self.is_generic(ty) {
            return ty;
        }
        if let Some(known) = self.substituted.borrow().get(&(ty, arguments)) {
            return *known;
        }
        let result = match &*self.shape(ty) {
            Shape::Parameter(position) => {
                self.shape(arguments).parts().get(*position).copied().unwrap_or(UNRESOLVED)
            }
            shape => self.intern(shape.map(&mut |part| self.substitute(part, arguments))),
        };
        self.substituted.borrow_mut().insert((ty, arguments), result);
        result
    }
}

impl Program {
    pub fn underlying(&self, ty: TypeId) -> TypeId {
        if let Some(known) = self.types.entries.borrow()[ty as usize].underlying {
            return known;
        }
        let Shape::Named(number, arguments) = &*self.types.shape(ty) else { return ty };
        let declaration = self.types.declaration(*number);
        if declaration.is_resolving.replace(true) {
            return UNRESOLVED;
        }
        let arguments = self.types.intern(Shape::Tuple(arguments.clone()));
        let underlying =
            self.underlying(self.types.substitute(self.definition(*number), arguments));
        declaration.is_resolving.set(false);
        self.types.entries.borrow_mut()[ty as usize].underlying = Some(underlying);
        underlying
    }

    /// The shape of a type's underlying type.
    pub fn structure(&self, ty: TypeId) -> Rc<Shape> {
        self.types.shape(self.underlying(ty))
    }

    pub fn is_interface(&self, ty: TypeId) -> bool {
        matches!(*self.structure(ty), Shape::Interface { .. })
    }

    /// Whether a model declares the type, so that it may have more fields and methods than are
    /// listed.
    pub fn is_modelled(&self, ty: TypeId) -> bool {
        matches!(&*self.types.shape(ty), Shape::Named(number, _) if self.types.declaration(*number).scope.file.id == 0)
    }

    /// The model that declares a type, if one does.
    pub fn modelling_package(&self, ty: TypeId) -> Option<Rc<Package>> {
        let Shape::Named(number, _) = &*self.types.shape(ty) else { return None };
        self.is_modelled(ty)
            .then(|| self.package(self.types.declaration(*number).scope.file.package))
    }

    pub fn has_methods(&self, ty: TypeId) -> bool {
        let Shape::Named(number, _) = &*self.types.shape(ty) else { return false };
        let declaration = self.types.declaration(*number);
        self.package(declaration.scope.file.package)
            .methods
            .contains_key(declaration.spec.text_of("name"))
    }

    pub fn method_names(&self, ty: TypeId) -> Vec<String> {
        let Shape::Named(number, _) = &*self.types.shape(ty) else { return Vec::new() };
        let declaration = self.types.declaration(*number);
        let package = self.package(declaration.scope.file.package);
        let methods = package.methods.get(declaration.spec.text_of("name"));
        let mut names: Vec<String> =
            methods.into_iter().flat_map(|it| it.keys().cloned()).collect();
        names.sort();
        names
    }

    /// A method declared on a named type, with that type's arguments.
    pub fn own_method(&self, ty: TypeId, name: &str) -> Option<(Rc<Declared>, TypeId)> {
        let Shape::Named(number, arguments) = &*self.types.shape(ty) else { return None };
        let declaration =
            Some(self.types.declaration(*number)).filter(|declaration| !declaration.is_local)?;
        let package = self.package(declaration.scope.file.package);
        let method = package.methods.get(declaration.spec.text_of("name"))?.get(name)?.clone();
        Some((
            method,
            if arguments.is_empty() {
                NO_ARGUMENTS
            } else {
                self.types.intern(Shape::Tuple(arguments.clone()))
            },
        ))
    }

    /// Whether a type's method set has a name. None if that hangs on a type without a model.
    pub fn has_method(&self, ty: TypeId, name: &str) -> Option<bool> {
        let mut pending = vec![(ty, false)];
        let mut seen = Vec::new();
        let mut answer = Some(false);
        while let Some((ty, is_addressable)) = pending.pop() {
            if seen.contains(&ty) {
                continue;
            }
            seen.push(ty);
            if let Some((method, _)) = self.own_method(ty, name) {
                return Some(is_addressable || !method.has_pointer_receiver());
            }
            match &*self.structure(ty) {
                Shape::Pointer(target) => pending.push((*target, true)),
                Shape::Unmodelled(..) => answer = None,
                Shape::Interface { methods, .. } if methods.iter().any(|method| method == name) => {
                    return Some(true);
                }
                Shape::Interface { embedded, .. } => {
                    pending.extend(embedded.iter().map(|ty| (*ty, false)))
                }
                shape => pending.extend(
                    shape.fields().iter().filter(|f| f.is_embedded).map(|f| (f.ty, is_addressable)),
                ),
            }
        }
        answer
    }

    /// Whether a type has every method of an interface. Methods are matched by name.
    pub fn implements(&self, ty: TypeId, interface: TypeId) -> Option<bool> {
        let mut interfaces = vec![interface];
        let mut at = 0;
        let mut answer = Some(true);
        while let Some(interface) = interfaces.get(at) {
            at += 1;
            let Shape::Interface { methods, embedded } = &*self.structure(*interface) else {
                answer = None;
                continue;
            };
            for method in methods {
                match self.has_method(ty, method) {
                    Some(false) => return Some(false),
                    found => answer = answer.and(found),
                }
            }
            let unseen: Vec<_> =
                embedded.iter().filter(|inner| !interfaces.contains(inner)).copied().collect();
            interfaces.extend(unseen);
        }
        answer
    }

    /// Binds the type parameters in a pattern to the matching parts of a type.
    pub fn unify(&self, pattern: TypeId, actual: TypeId, bound: &mut [Option<TypeId>], depth: u32) {
        if !self.types.is_generic(pattern) || depth > MOST_NESTING {
            return;
        }
        let (wanted, found) = match (&*self.types.shape(pattern), &*self.types.shape(actual)) {
            (Shape::Parameter(position), _) => {
                // An untyped constant arrives as its default type, and yields to any other.
                let is_weak =
                    |ty: TypeId| matches!(ty, INT | STRING | UNRESOLVED) && actual != UNRESOLVED;
                if let Some(slot) = bound.get_mut(*position).filter(|slot| slot.is_none_or(is_weak))
                {
                    *slot = Some(actual);
                }
                return;
            }
            (Shape::Named(a, wanted), Shape::Named(b, found)) if a == b => {
                (wanted.clone(), found.clone())
            }
            _ => match (self.structure(pattern), self.structure(actual)) {
                (a, _) if matches!(*a, Shape::Struct(_)) => return,
                (a, b) if std::mem::discriminant(&*a) == std::mem::discriminant(&*b) => {
                    (a.parts(), b.parts())
                }
                _ => return,
            },
        };
        wanted
            .into_iter()
            .zip(found)
            .for_each(|(pattern, actual)| self.unify(pattern, actual, bound, depth + 1));
    }

    /// The type as `reflect` prints it. None for the kinds whose text is not modelled.
    pub fn type_text(&self, ty: TypeId) -> Option<String> {
        Some(match &*self.types.shape(ty) {
            _ if ty == ANY => "interface {}".to_owned(),
            _ if ty == ERROR => "error".to_owned(),
            Shape::Basic(basic) => BASICS[*basic as usize].to_owned(),
            Shape::Named(number, arguments) if arguments.is_empty() => {
                let declaration = self.types.declaration(*number);
                format!(
                    "{}.{}",
                    self.package(declaration.scope.file.package).name,
                    declaration.spec.text_of("name")
                )
            }
            Shape::Pointer(target) => format!("*{}", self.type_text(*target)?),
            Shape::Slice(item) => format!("[]{}", self.type_text(*item)?),
            Shape::Array(length, item) => format!("[{length}]{}", self.type_text(*item)?),
            Shape::Map(key, value) => {
                format!("map[{}]{}", self.type_text(*key)?, self.type_text(*value)?)
            }
            _ => return None,
        })
    }
}
