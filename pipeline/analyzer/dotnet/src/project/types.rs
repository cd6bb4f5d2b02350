//! Types and their members, as both source and metadata describe them.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use crate::engine::{self, Function, Place, Str, Value};
use crate::runtime::Net;
use crate::syntax::Part;

pub type TypeId = usize;
pub type Node = engine::Node<Net>;
/// Runs in a frame that starts with `this`, the type arguments and the parameters.
pub type Code = Rc<Function<Net>>;

pub const FIRST_PARAMETER: u32 = 2;
pub const CONSTRUCTOR: &str = ".ctor";
pub const STATIC_CONSTRUCTOR: &str = ".cctor";

/// The name of an interface's property, in a class that has one of its own by that name too.
pub fn explicit_name(property: &str) -> Str {
    format!("<explicit>{property}").into()
}

pub fn constant(value: Value) -> Code {
    lazy(move || Node::Constant(value.clone()))
}

pub fn lazy(lower: impl Fn() -> Node + 'static) -> Code {
    Function::new((), move || engine::Code { slots: FIRST_PARAMETER, body: lower() })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Declared by the package, or by a dependency that was supplied.
    Own(TypeId),
    Model(TypeId),
    /// Known only by its simple name.
    External,
    Parameter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nullability {
    Oblivious,
    NotNull,
    /// `T?`, for value and reference types alike.
    Annotated,
}

/// A use of a type.
#[derive(Clone, Debug)]
pub struct Ty {
    pub name: Str,
    pub form: Form,
    pub arguments: Rc<[Ty]>,
    pub nullability: Nullability,
}

const INTEGERS: &[&str] =
    &["Int32", "Int64", "Int16", "Byte", "SByte", "UInt16", "UInt32", "UInt64"];
const SETS: &[&str] =
    &["HashSet", "ISet", "IReadOnlySet", "ImmutableHashSet", "IImmutableSet", "FrozenSet"];
const LISTS: &[&str] = &[
    "Array",
    "List",
    "IList",
    "IReadOnlyList",
    "ICollection",
    "IReadOnlyCollection",
    "IEnumerable",
    "ImmutableArray",
    "ImmutableList",
    "IImmutableList",
    "Collection",
    "ReadOnlyCollection",
    "ObservableCollection",
    "Span",
    "ReadOnlySpan",
    "JsonArray",
    "ConcurrentBag",
];
const MAPS: &[&str] = &[
    "Dictionary",
    "IDictionary",
    "IReadOnlyDictionary",
    "ConcurrentDictionary",
    "ImmutableDictionary",
    "IImmutableDictionary",
    "FrozenDictionary",
    "ReadOnlyDictionary",
    "JsonObject",
];

impl Ty {
    pub fn new(name: &str, form: Form, arguments: Vec<Ty>) -> Ty {
        Ty {
            name: name.into(),
            form,
            arguments: arguments.into(),
            nullability: Nullability::Oblivious,
        }
    }

    pub fn external(name: &str) -> Ty {
        Ty::new(name, Form::External, Vec::new())
    }

    /// Stands for a type that is not written down.
    pub fn inferred() -> Ty {
        Ty::new("?", Form::Parameter, Vec::new())
    }

    pub fn array(element: Ty) -> Ty {
        Ty::new("Array", Form::External, vec![element])
    }

    pub fn with(&self, nullability: Nullability) -> Ty {
        Ty { nullability, ..self.clone() }
    }

    pub fn id(&self) -> Option<TypeId> {
        if let Form::Own(id) | Form::Model(id) = self.form { Some(id) } else { None }
    }

    pub fn is_own(&self) -> bool {
        matches!(self.form, Form::Own(_))
    }

    /// The name of a library's type; empty for any other.
    pub fn library_name(&self) -> &str {
        if matches!(self.form, Form::Model(_) | Form::External) { &self.name } else { "" }
    }

    pub fn is(&self, library_name: &str) -> bool {
        self.is_any(&[library_name])
    }

    pub fn is_any(&self, library_names: &[&str]) -> bool {
        library_names.contains(&self.library_name())
    }

    pub fn is_annotated(&self) -> bool {
        self.nullability == Nullability::Annotated
    }

    pub fn is_integer(&self) -> bool {
        self.is_any(INTEGERS)
    }

    pub fn is_real(&self) -> bool {
        self.is_any(&["Double", "Single", "Decimal"])
    }

    /// Whether it is a number that is held as an `int` or a `double`, and is neither.
    pub fn has_other_width(&self) -> bool {
        (self.is_integer() || self.is_real()) && !self.is_any(&["Int32", "Double"])
    }

    pub fn is_primitive(&self) -> bool {
        self.is_integer() || self.is_real() || self.is_any(&["String", "Boolean", "Char"])
    }

    pub fn is_set(&self) -> bool {
        self.is_any(SETS)
    }

    pub fn is_list(&self) -> bool {
        self.is_any(LISTS) || self.is_set()
    }

    pub fn is_map(&self) -> bool {
        self.is_any(MAPS)
    }

    pub fn is_open(&self) -> bool {
        self.form == Form::Parameter || self.arguments.iter().any(Ty::is_open)
    }

    /// Whether both are made from the same declaration.
    pub fn shares_definition(&self, other: &Ty) -> bool {
        self.name == other.name && (self.form == other.form || !(self.is_own() || other.is_own()))
    }

    /// Equal for equal types.
    pub fn key(&self) -> String {
        let arguments: Vec<String> = self.arguments.iter().map(Ty::key).collect();
        let id = if let Form::Own(id) = self.form { id + 1 } else { 0 };
        format!("{}#{id}<{}>", self.name, arguments.join(","))
    }

    fn size(&self) -> usize {
        1 + self.arguments.iter().map(Ty::size).sum::<usize>()
    }

    pub fn substitute(&self, bindings: &[(Str, Ty)]) -> Ty {
        /// A generic that wraps its own argument would otherwise grow without end.
        const LARGEST: usize = 64;
        if self.form == Form::Parameter {
            return match bindings.iter().find(|(name, _)| *name == self.name) {
                Some((_, bound)) if bound.size() > LARGEST => Ty::inferred(),
                Some((_, bound)) if self.is_annotated() => bound.with(Nullability::Annotated),
                Some((_, bound)) => bound.clone(),
                None => self.clone(),
            };
        }
        if self.arguments.is_empty() || bindings.is_empty() {
            return self.clone();
        }
        Ty {
            arguments: self
                .arguments
                .iter()
                .map(|argument| argument.substitute(bindings))
                .collect(),
            ..self.clone()
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Class,
    Struct,
    Interface,
    Enum,
    Delegate,
}

pub enum Origin {
    /// Each declaration of a type that may be partial.
    Source(RefCell<Vec<Part>>),
    /// A row of its assembly's table of types.
    Metadata(u32),
}

pub struct TypeDef {
    pub name: Str,
    pub namespace: String,
    /// With its namespace and the types around it.
    pub full_name: String,
    pub outer: Option<TypeId>,
    pub unit: usize,
    pub category: Category,
    pub parameters: Vec<Str>,
    pub origin: Origin,
    pub members: OnceCell<Rc<Members>>,
}

#[derive(Default)]
pub struct Members {
    /// The base class and interfaces, in terms of the type's parameters.
    pub bases: Vec<Ty>,
    pub attributes: Vec<Attribute>,
    pub fields: Vec<Rc<Field>>,
    pub methods: Vec<Rc<Method>>,
    pub is_public: bool,
    pub is_abstract: bool,
    pub is_sealed: bool,
    pub is_record: bool,
    /// Only with `where T : struct` does `T?` make a value type nullable.
    pub has_struct_constraint: bool,
    /// Metadata has one for field initializers too, which need not run before a field is read.
    pub has_written_static_constructor: bool,
    /// Set when some members could not be read.
    pub damage: Option<Place>,
}

#[derive(Clone)]
pub struct Attribute {
    pub ty: Ty,
    /// Constructor arguments, with their names if they have any.
    pub arguments: Vec<(Option<Str>, Code)>,
    pub properties: Vec<(Str, Code)>,
}

/// What every member and parameter has.
#[derive(Clone, Copy, Default)]
pub struct Modifiers {
    pub is_public: bool,
    pub is_private: bool,
    pub is_static: bool,
    pub is_constant: bool,
    pub is_required: bool,
    pub is_override: bool,
    /// Named with the interface that it implements.
    pub is_explicit: bool,
}

/// A field or a property.
pub struct Field {
    pub name: Str,
    pub ty: Ty,
    pub modifiers: Modifiers,
    pub is_property: bool,
    pub can_write: bool,
    pub attributes: Vec<Attribute>,
    pub initial: Option<Code>,
    pub getter: Option<Code>,
    pub setter: Option<Code>,
}

impl Field {
    pub fn new(name: &str, ty: Ty, modifiers: Modifiers, attributes: Vec<Attribute>) -> Field {
        let initial = None;
        let getter = None;
        let setter = None;
        Field {
            name: name.into(),
            ty,
            modifiers,
            is_property: false,
            can_write: true,
            attributes,
            initial,
            getter,
            setter,
        }
    }
}

#[derive(Clone)]
pub struct Parameter {
    pub name: Str,
    pub ty: Ty,
    pub attributes: Vec<Attribute>,
    pub default: Option<Code>,
    pub is_params: bool,
    pub is_reference: bool,
}

impl Parameter {
    pub fn new(name: &str, ty: Ty) -> Parameter {
        Parameter {
            name: name.into(),
            ty,
            attributes: Vec::new(),
            default: None,
            is_params: false,
            is_reference: false,
        }
    }
}

pub struct Method {
    pub name: Str,
    pub owner: Option<TypeId>,
    pub modifiers: Modifiers,
    pub is_extension: bool,
    pub type_parameters: Vec<Str>,
    pub parameters: Vec<Parameter>,
    pub returns: Ty,
    pub attributes: Vec<Attribute>,
    pub return_attributes: Vec<Attribute>,
    /// A model's method without one is native.
    pub body: Option<Code>,
    pub place: Place,
    /// Its signature could not be read in full.
    pub is_damaged: bool,
}

impl Method {
    pub fn new(name: &str, owner: Option<TypeId>, place: Place) -> Method {
        Method {
            name: name.into(),
            owner,
            modifiers: Modifiers::default(),
            is_extension: false,
            type_parameters: Vec::new(),
            parameters: Vec::new(),
            returns: Ty::inferred(),
            attributes: Vec::new(),
            return_attributes: Vec::new(),
            body: None,
            place,
            is_damaged: false,
        }
    }

    /// Whether one could override or hide the other.
    pub fn matches(&self, other: &Method) -> bool {
        let agree = |(a, b): (&Parameter, &Parameter)| {
            a.ty.is_open() || b.ty.is_open() || a.ty.name == b.ty.name
        };
        self.name == other.name
            && self.parameters.len() == other.parameters.len()
            && self.parameters.iter().zip(&other.parameters).all(agree)
    }
}
