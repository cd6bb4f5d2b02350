//! What names and type expressions stand for.

use std::rc::Rc;

use super::types::{ANY, BASICS, BYTE, ERROR, Field, RUNE, Shape, TypeId, UNRESOLVED};
use super::{File, Member, Package, Program};
use crate::libraries;
use crate::syntax::{Syntax, unparenthesized};

/// The names in force at one point of a file. Cloning is cheap.
#[derive(Clone)]
pub struct Scope {
    pub file: Rc<File>,
    /// How many type parameters the enclosing declaration has.
    pub type_parameters: usize,
    names: Option<Rc<Binding>>,
}

struct Binding {
    name: Syntax,
    meaning: Meaning,
    earlier: Option<Rc<Binding>>,
}

/// A function may declare more variables than the stack could drop one inside another.
impl Drop for Binding {
    fn drop(&mut self) {
        let mut next = self.earlier.take();
        while let Some(mut binding) = next.and_then(Rc::into_inner) {
            next = binding.earlier.take();
        }
    }
}

#[derive(Clone)]
pub enum Meaning {
    /// How many frames in from the declaration's own, the slot there, and where it is declared.
    Local {
        level: u32,
        index: u32,
        declared_at: u32,
        nature: Nature,
    },
    Type(TypeId),
    Member(Member),
    /// An import path, and its package if there is source or a model.
    Import(String, Option<Rc<Package>>),
    /// An import path and a name that has no model.
    Unmodelled(String, String),
}

/// What a local name's declaration says that its value does not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    Variable,
    Constant,
    /// A variable that is declared with an interface type.
    Interface,
    /// One that is declared with this pointer type.
    Pointer(TypeId),
}

impl Scope {
    pub fn of(file: Rc<File>) -> Self {
        Scope { file, type_parameters: 0, names: None }
    }

    pub fn bind(&mut self, name: &Syntax, meaning: Meaning) {
        self.names =
            Some(Rc::new(Binding { name: name.clone(), meaning, earlier: self.names.take() }));
    }

    pub fn bind_type_parameters<'a>(
        &mut self,
        program: &Program,
        names: impl Iterator<Item = &'a Syntax>,
    ) {
        for name in names {
            self.bind(
                name,
                Meaning::Type(program.types.intern(Shape::Parameter(self.type_parameters))),
            );
            self.type_parameters += 1;
        }
    }

    fn local(&self, name: &str) -> Option<Meaning> {
        let mut bindings =
            std::iter::successors(self.names.as_ref(), |binding| binding.earlier.as_ref());
        bindings.find(|binding| binding.name.text() == name).map(|binding| binding.meaning.clone())
    }
}

/// The likely name of a package whose source is not at hand.
fn guessed_name(path: &str) -> &str {
    let last = path.rsplit('/').find(|part| !libraries::is_major_version(part)).unwrap_or(path);
    let last = last.trim_start_matches("go-").trim_start_matches("go.");
    last.split(['.', '-']).next().unwrap_or(last)
}

/// Each name (if any) and type in a list of parameters or results, and whether it is variadic.
pub fn parameters(list: Option<&Syntax>) -> Vec<(Option<&Syntax>, Option<&Syntax>, bool)> {
    let Some(list) = list else { return Vec::new() };
    if !list.kind.ends_with("parameter_list") {
        return vec![(None, Some(list), false)];
    }
    let mut found = Vec::new();
    for group in &list.children {
        let ty = group.child("type");
        let is_variadic = group.kind == "variadic_parameter_declaration";
        found.extend(group.all("name").map(|name| (Some(name), ty, is_variadic)));
        found.extend(group.child("name").is_none().then_some((None, ty, is_variadic)));
    }
    found
}

/// The operand and arguments of `a[b, c]`, however the grammar has read it.
pub fn instantiation(node: &Syntax) -> Option<(&Syntax, &[Syntax])> {
    match node.kind {
        "generic_type" => Some((node.child("type")?, node.list("type_arguments"))),
        "index_expression" | "type_instantiation_expression" => node.children.split_first(),
        _ => None,
    }
}

impl Program {
    fn lookup(&self, scope: &Scope, name: &str) -> Option<Meaning> {
        let member = |package: Rc<Package>| package.members.get(name).cloned().map(Meaning::Member);
        let imports = || scope.file.imports.iter();
        let import = || {
            imports().find_map(|(alias, path)| {
                let package = (alias.is_empty() || alias == name).then(|| self.import(path))?;
                let is_named =
                    package.as_ref().map_or(guessed_name(path), |package| &package.name) == name;
                (is_named || alias == name).then(|| Meaning::Import(path.clone(), package))
            })
        };
        let dotted = || {
            imports()
                .filter(|(alias, _)| alias == ".")
                .find_map(|(_, path)| member(self.import(path)?))
        };
        let predeclared = || match name {
            "byte" => Some(BYTE),
            "rune" => Some(RUNE),
            "error" => Some(ERROR),
            "comparable" => Some(ANY),
            _ => BASICS.iter().position(|basic| *basic == name).map(|at| at as TypeId),
        };
        (scope.local(name).or_else(|| member(self.package(scope.file.package))))
            .or_else(|| predeclared().map(Meaning::Type))
            .or_else(import)
            .or_else(dotted)
    }

    /// What a plain or qualified name stands for.
    pub fn meaning(&self, scope: &Scope, node: &Syntax) -> Option<Meaning> {
        match (node.kind, &node.children[..]) {
            ("identifier" | "type_identifier" | "package_identifier", _) => {
                self.lookup(scope, node.text())
            }
            ("selector_expression" | "qualified_type", [owner, name])
                if owner.kind.ends_with("identifier") =>
            {
                let (path, package) = match self.lookup(scope, owner.text()) {
                    Some(Meaning::Import(path, package)) => (path, package),
                    // A package whose name is not the one that its path suggests.
                    None => (format!(".../{}", owner.text()), None),
                    Some(_) => return None,
                };
                let member = package.and_then(|package| package.members.get(name.text()).cloned());
                Some(member.map_or_else(
                    || Meaning::Unmodelled(path, name.text().to_owned()),
                    Meaning::Member,
                ))
            }
            _ => None,
        }
    }

    /// What a type declaration says after its name.
    pub fn definition(&self, number: usize) -> TypeId {
        let declaration = self.types.declaration(number);
        let mut scope = declaration.scope.clone();
        let spec = &declaration.spec;
        if let Some(name) =
            spec.child("name").filter(|_| declaration.is_local && spec.kind == "type_spec")
        {
            scope.bind(name, Meaning::Type(self.declared_type(number, &[])));
        }
        scope.bind_type_parameters(
            self,
            parameters(spec.child("type_parameters")).into_iter().filter_map(|p| p.0),
        );
        if spec.has_error { UNRESOLVED } else { self.resolve(&scope, spec.child("type")) }
    }

    pub fn declared_type(&self, number: usize, arguments: &[TypeId]) -> TypeId {
        let declaration = self.types.declaration(number);
        // A local type shares the type parameters of its function.
        let inherited = (0..declaration.scope.type_parameters)
            .map(|at| self.types.intern(Shape::Parameter(at)));
        let arguments: Vec<TypeId> = inherited.chain(arguments.iter().copied()).collect();
        if declaration.spec.kind != "type_alias" {
            return self.types.intern(Shape::Named(number, arguments));
        }
        if declaration.is_resolving.replace(true) {
            return UNRESOLVED;
        }
        let definition = self.definition(number);
        declaration.is_resolving.set(false);
        self.types.substitute(definition, self.types.intern(Shape::Tuple(arguments)))
    }

    /// The type that a node in a type's position names.
    pub fn resolve(&self, scope: &Scope, node: Option<&Syntax>) -> TypeId {
        let Some(node) = node.map(unparenthesized) else { return UNRESOLVED };
        self.as_type(scope, node).unwrap_or_else(|| {
            match (node.kind, self.meaning(scope, instantiation(node).map_or(node, |i| i.0))) {
                (_, Some(Meaning::Unmodelled(path, name))) => {
                    self.types.intern(Shape::Unmodelled(path, name))
                }
                ("unary_expression", _) => {
                    self.types.intern(Shape::Pointer(self.resolve(scope, node.child("operand"))))
                }
                _ => UNRESOLVED,
            }
        })
    }

    /// The type that a node names, if it is certain to name one.
    pub fn as_type(&self, scope: &Scope, node: &Syntax) -> Option<TypeId> {
        let node = unparenthesized(node);
        let part = |role: &str| self.resolve(scope, node.child(role));
        let shape = match node.kind {
            "pointer_type" => Shape::Pointer(self.resolve(scope, node.children.first())),
            "unary_expression" if node.token == "*" => {
                Shape::Pointer(self.as_type(scope, node.child("operand")?)?)
            }
            "negated_type" | "type_constraint" if node.children.len() == 1 => {
                return Some(self.resolve(scope, node.children.first()));
            }
            "slice_type" | "implicit_length_array_type" => Shape::Slice(part("element")),
            "array_type" => match self.array_length(scope, node.child("length")?) {
                Some(length) => Shape::Array(length, part("element")),
                None => return Some(UNRESOLVED),
            },
            "map_type" => Shape::Map(part("key"), part("value")),
            "channel_type" => Shape::Channel(part("value")),
            "function_type" => return Some(self.function_type(scope, node)),
            "struct_type" => Shape::Struct(self.fields(scope, &node.children.first()?.children)),
            "interface_type" => {
                let (methods, others): (Vec<_>, Vec<_>) =
                    node.children.iter().partition(|n| n.kind == "method_elem");
                Shape::Interface {
                    methods: methods
                        .into_iter()
                        .map(|method| method.text_of("name").to_owned())
                        .collect(),
                    embedded: others
                        .into_iter()
                        .map(|other| self.resolve(scope, Some(other)))
                        .collect(),
                }
            }
            _ => {
                let (name, arguments) = instantiation(node).unwrap_or((node, &[]));
                return match self.meaning(scope, name)? {
                    Meaning::Type(ty) => Some(ty),
                    Meaning::Member(Member::Type(number)) => {
                        let arguments: Vec<_> =
                            arguments.iter().map(|node| self.resolve(scope, Some(node))).collect();
                        Some(self.declared_type(number, &arguments))
                    }
                    _ => None,
                };
            }
        };
        Some(self.types.intern(shape))
    }

    fn array_length(&self, scope: &Scope, node: &Syntax) -> Option<usize> {
        match self.meaning(scope, node) {
            Some(Meaning::Member(Member::Global(globals, _))) => {
                globals.source.text_of("value").parse().ok()
            }
            _ => node.text().parse().ok(),
        }
    }

    fn fields(&self, scope: &Scope, declarations: &[Syntax]) -> Vec<Field> {
        let mut fields = Vec::new();
        for declaration in declarations {
            let ty = self.resolve(scope, declaration.child("type"));
            let tag = declaration.child("tag").and_then(|tag| tag.string()).unwrap_or_default();
            let field = |name: &str, ty, is_embedded| Field {
                name: name.into(),
                ty,
                tag: tag.clone(),
                is_embedded,
            };
            fields.extend(declaration.all("name").map(|name| field(name.text(), ty, false)));
            if declaration.child("name").is_none() {
                let qualified = declaration.text_of("type").split('[').next().unwrap_or_default();
                let ty = if declaration.token == "*" {
                    self.types.intern(Shape::Pointer(ty))
                } else {
                    ty
                };
                fields.push(field(qualified.rsplit('.').next().unwrap_or_default(), ty, true));
            }
        }
        fields
    }

    pub fn function_type(&self, scope: &Scope, node: &Syntax) -> TypeId {
        let types = |role: &str| {
            let each = parameters(node.child(role)).into_iter().map(|(_, ty, is_variadic)| {
                match self.resolve(scope, ty) {
                    ty if is_variadic => self.types.intern(Shape::Slice(ty)),
                    ty => ty,
                }
            });
            each.collect()
        };
        let is_variadic = parameters(node.child("parameters")).last().is_some_and(|last| last.2);
        self.types.intern(Shape::Function {
            parameters: types("parameters"),
            results: types("result"),
            is_variadic,
        })
    }
}
