//! The syntax tree that Java, Kotlin and class files are all read into.

mod bytecode;
pub mod class_file;
mod code;
pub mod java;
mod java_code;
pub mod kotlin;
pub mod literals;
pub mod registrations;
mod tree;

use std::rc::Rc;

pub use code::{Argument, Call, Catch, Expr, Loop, NEAREST, Target};
use mcp_passport_analyzer_engine::{Place, Str, Value, cause};

/// The name of an array's type; its one argument is the element's type.
pub const ARRAY: &str = "[]";
/// The name of a function's type; its arguments are the receiver, the parameters and the result.
pub const FUNCTION: &str = "->";
pub const CONSTRUCTOR: &str = "<init>";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Java,
    Kotlin,
    Compiled,
}

/// What a file says before its declarations.
#[derive(Default)]
pub struct Unit {
    pub file: u32,
    pub dialect: Dialect,
    pub package: String,
    /// Each local name and what it stands for.
    pub imports: Vec<(String, String)>,
    pub wildcards: Vec<String>,
}

#[derive(Default)]
pub struct File {
    /// Nested, local and anonymous classes too.
    pub classes: Vec<Rc<Class>>,
    pub aliases: Vec<(Str, TypeName, Rc<Unit>)>,
    /// Where declarations could not be read.
    pub damage: Option<Place>,
}

/// A type as it is written.
#[derive(Clone)]
pub struct TypeName {
    pub name: Str,
    pub arguments: Vec<TypeName>,
    pub is_nullable: bool,
    pub has_receiver: bool,
}

impl TypeName {
    pub fn new(name: &str, arguments: Vec<TypeName>) -> Self {
        TypeName { name: name.into(), arguments, is_nullable: false, has_receiver: false }
    }

    pub fn plain(name: &str) -> Self {
        Self::new(name, Vec::new())
    }

    pub fn array(self) -> Self {
        Self::new(ARRAY, vec![self])
    }
}

#[derive(Clone)]
pub struct Annotation {
    pub name: Str,
    pub arguments: Vec<Argument>,
    /// Whether Kotlin source says `@field:` or `@get:`.
    pub is_on_member: bool,
}

#[derive(Clone, Default)]
pub struct Modifiers {
    /// Keywords, such as `static` or `override`.
    pub words: Vec<String>,
    pub annotations: Vec<Annotation>,
}

impl Modifiers {
    pub fn of(words: &[&str]) -> Self {
        Modifiers {
            words: words.iter().map(|word| (*word).to_owned()).collect(),
            annotations: Vec::new(),
        }
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|known| known == word)
    }

    /// Goes by the annotation's simple name alone.
    pub fn is_marked(&self, name: &str) -> bool {
        self.annotations.iter().any(|annotation| last_segment(&annotation.name) == name)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ClassKind {
    Class,
    Interface,
    Enum,
    Record,
    Annotation,
    /// A Kotlin `object`.
    Singleton,
    /// Holds the top-level functions and properties of a Kotlin file.
    Facade,
}

pub struct Class {
    /// With its package and outer classes, joined by dots.
    pub name: Str,
    pub outer: Option<Str>,
    pub unit: Rc<Unit>,
    pub kind: ClassKind,
    pub modifiers: Modifiers,
    pub type_parameters: Vec<Str>,
    pub supertypes: Vec<TypeName>,
    pub fields: Vec<Rc<Field>>,
    /// Constructors too.
    pub methods: Vec<Rc<Method>>,
    /// An enum's constants.
    pub constants: Vec<(Str, Modifiers)>,
    pub companion: Option<Str>,
    pub initializer: Option<Rc<Method>>,
    pub place: Place,
}

impl Class {
    pub fn new(
        name: Str,
        outer: Option<Str>,
        unit: &Rc<Unit>,
        kind: ClassKind,
        place: Place,
    ) -> Self {
        Class {
            name,
            outer,
            unit: unit.clone(),
            kind,
            modifiers: Modifiers::default(),
            type_parameters: Vec::new(),
            supertypes: Vec::new(),
            fields: Vec::new(),
            methods: Vec::new(),
            constants: Vec::new(),
            companion: None,
            initializer: None,
            place,
        }
    }

    pub fn simple_name(&self) -> &str {
        last_segment(&self.name)
    }

    pub fn field(&self, name: &str) -> Option<&Rc<Field>> {
        self.fields.iter().find(|field| field.name.as_str() == name)
    }

    pub fn methods_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Rc<Method>> {
        self.methods.iter().filter(move |method| method.name.as_str() == name)
    }

    pub fn uses_lombok(&self) -> bool {
        let mut imported =
            self.unit.imports.iter().map(|(_, path)| path).chain(&self.unit.wildcards);
        imported.any(|path| path.starts_with("lombok"))
    }

    fn add_constructor(&mut self, parameters: Vec<Parameter>, body: Vec<Expr>) {
        self.methods.push(Rc::new(Method::new(
            CONSTRUCTOR,
            parameters,
            Some(Expr::Block(body)),
            self.place,
        )));
    }

    fn set_initializer(&mut self, body: Vec<Expr>) {
        let method = Method::new("<clinit>", Vec::new(), Some(Expr::Block(body)), self.place);
        self.initializer =
            Some(Rc::new(Method { modifiers: Modifiers::of(&["static"]), ..method }));
    }
}

pub struct Field {
    pub name: Str,
    /// Where an object keeps it: a subclass may have a field of the same name.
    pub key: Str,
    pub ty: Option<TypeName>,
    pub modifiers: Modifiers,
    pub has_initializer: bool,
    pub is_delegated: bool,
    pub getter: Option<Rc<Method>>,
    pub setter: Option<Rc<Method>>,
}

impl Field {
    pub fn new(owner: &str, name: Str, ty: Option<TypeName>, modifiers: Modifiers) -> Self {
        let key = format!("{owner}#{name}").into();
        Field {
            name,
            key,
            ty,
            modifiers,
            has_initializer: false,
            is_delegated: false,
            getter: None,
            setter: None,
        }
    }
}

#[derive(Clone)]
pub struct Parameter {
    pub name: Str,
    /// For a variable number of arguments, the type of one.
    pub ty: Option<TypeName>,
    pub modifiers: Modifiers,
    pub default: Option<Expr>,
    pub is_variadic: bool,
}

impl Parameter {
    pub fn new(name: Str, ty: Option<TypeName>) -> Self {
        Parameter { name, ty, modifiers: Modifiers::default(), default: None, is_variadic: false }
    }
}

/// A method, constructor, accessor or lambda.
pub struct Method {
    /// A Kotlin lambda has the name of its label.
    pub name: Str,
    pub modifiers: Modifiers,
    pub type_parameters: Vec<Str>,
    pub receiver: Option<TypeName>,
    pub parameters: Vec<Parameter>,
    pub result: Option<TypeName>,
    pub body: Option<Expr>,
    pub place: Place,
}

impl Method {
    pub fn new(name: &str, parameters: Vec<Parameter>, body: Option<Expr>, place: Place) -> Self {
        Method {
            name: name.into(),
            modifiers: Default::default(),
            type_parameters: Default::default(),
            receiver: None,
            parameters,
            result: None,
            body,
            place,
        }
    }

    fn lambda(label: &str, parameters: Vec<Parameter>, body: Expr, place: Place) -> Expr {
        let method = Method::new(label, parameters, Some(body), place);
        Expr::Function(Rc::new(Method { modifiers: Modifiers::of(&["lambda"]), ..method }))
    }
}

pub fn last_segment(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

pub fn qualified(outer: &str, name: &str) -> Str {
    if outer.is_empty() { name.into() } else { format!("{outer}.{name}").into() }
}
