//! Finds the type that a name in the source stands for.

use std::rc::Rc;

use super::tree::Syntax;
use crate::engine::Str;
use crate::project::types::{Form, Nullability, Ty, TypeId};
use crate::project::{MODELS, Program};

const DEEPEST_TYPE: u32 = 32;
const KEYWORDS: [(&str, &str); 17] = [
    ("string", "String"),
    ("bool", "Boolean"),
    ("int", "Int32"),
    ("long", "Int64"),
    ("short", "Int16"),
    ("byte", "Byte"),
    ("sbyte", "SByte"),
    ("uint", "UInt32"),
    ("ulong", "UInt64"),
    ("ushort", "UInt16"),
    ("double", "Double"),
    ("float", "Single"),
    ("decimal", "Decimal"),
    ("char", "Char"),
    ("object", "Object"),
    ("dynamic", "Object"),
    ("void", "Void"),
];

#[derive(Clone, Default)]
pub struct Using {
    pub path: String,
    pub alias: Option<String>,
    pub is_static: bool,
    pub is_global: bool,
}

/// Where a piece of source stands.
#[derive(Clone)]
pub struct Scope {
    pub unit: usize,
    pub usings: Rc<[Using]>,
    pub namespace: Rc<str>,
    pub owner: Option<TypeId>,
    pub type_parameters: Vec<Str>,
}

/// A dotted name, and the type arguments of its last part.
pub struct Path {
    pub names: Vec<String>,
    pub arguments: Vec<Syntax>,
}

impl Path {
    pub fn of(node: &Syntax) -> Option<Path> {
        let mut names = Vec::new();
        let mut arguments = Vec::new();
        let mut next = Some(node.clone());
        while let Some(node) = next {
            let (last, before) = match node.kind() {
                "identifier" | "generic_name" | "predefined_type" => (node, None),
                "qualified_name" => (node.field("name")?, node.field("qualifier")),
                "member_access_expression" => {
                    (node.field("name")?, Some(node.field("expression")?))
                }
                "alias_qualified_name" => (node.field("name")?, None),
                _ => return None,
            };
            if names.is_empty() {
                arguments
                    .extend(last.child("type_argument_list").iter().flat_map(Syntax::children));
            }
            names.push(simple_name(&last));
            next = before;
        }
        names.reverse();
        Some(Path { names, arguments })
    }

    fn dotted(text: &str) -> Path {
        Path { names: text.split('.').map(str::to_owned).collect(), arguments: Vec::new() }
    }
}

/// An identifier, or a generic name without its arguments.
pub fn simple_name(node: &Syntax) -> String {
    node.child("identifier").as_ref().unwrap_or(node).word().to_owned()
}

impl Scope {
    pub fn with_parameters(&self, names: &[Str]) -> Scope {
        Scope { type_parameters: [&self.type_parameters, names].concat(), ..self.clone() }
    }

    fn usings<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = &'a Using> {
        self.usings.iter().chain(program.global_usings(self.unit))
    }

    pub fn static_imports(&self, program: &Program) -> Vec<Ty> {
        let imports = self.usings(program).filter(|using| using.is_static);
        imports.map(|using| self.resolve(program, &Path::dotted(&using.path))).collect()
    }

    pub fn ty(&self, program: &Program, node: Option<&Syntax>) -> Ty {
        node.map_or_else(Ty::inferred, |node| self.type_at(program, node, 0))
    }

    fn type_at(&self, program: &Program, node: &Syntax, depth: u32) -> Ty {
        let inner = |node: Option<Syntax>| {
            node.map_or_else(Ty::inferred, |node| self.type_at(program, &node, depth + 1))
        };
        let ty = match node.kind() {
            _ if depth > DEEPEST_TYPE || node.text() == "var" => return Ty::inferred(),
            "nullable_type" => return inner(node.field("type")).with(Nullability::Annotated),
            "ref_type" | "scoped_type" => inner(node.field("type")),
            "array_type" if node.field("rank").is_some_and(|rank| rank.has(",")) => {
                Ty::external("MultiArray")
            }
            "array_type" => Ty::array(inner(node.field("type"))),
            "tuple_type" => {
                // An element's name rides on a wrapper, so that it can be read by that name.
                let element = |element: Syntax| {
                    Ty::new(&element.name(), Form::External, vec![inner(element.field("type"))])
                };
                Ty::new("ValueTuple", Form::External, node.children().map(element).collect())
            }
            _ => Path::of(node)
                .map_or_else(Ty::inferred, |path| self.resolve_at(program, &path, depth)),
        };
        let is_annotating =
            node.nullable_context().unwrap_or(program.units[self.unit].project.is_nullable);
        if is_annotating && !ty.is_annotated() { ty.with(Nullability::NotNull) } else { ty }
    }

    pub fn resolve(&self, program: &Program, path: &Path) -> Ty {
        self.resolve_at(program, path, 0)
    }

    pub fn attribute_type(&self, program: &Program, node: &Syntax) -> Ty {
        let Some(mut path) = Path::of(node) else { return Ty::inferred() };
        let plain = self.resolve(program, &path);
        if plain.name.ends_with("Attribute") {
            return plain;
        }
        path.names.last_mut().into_iter().for_each(|name| name.push_str("Attribute"));
        let suffixed = self.resolve(program, &path);
        if suffixed.form == Form::External && plain.is_own() { plain } else { suffixed }
    }

    fn resolve_at(&self, program: &Program, path: &Path, depth: u32) -> Ty {
        let arguments: Vec<Ty> =
            path.arguments.iter().map(|node| self.type_at(program, node, depth + 1)).collect();
        let mut names = path.names.clone();
        if let [name] = &names[..] {
            if self.type_parameters.iter().any(|parameter| **parameter == **name) {
                return Ty::new(name, Form::Parameter, Vec::new());
            }
            if let Some((_, name)) = KEYWORDS.iter().find(|(keyword, _)| keyword == name) {
                return program.library_type(name, Vec::new());
            }
        }
        if let Some(using) =
            self.usings(program).find(|using| using.alias.as_ref() == names.first())
        {
            names.splice(..1, Path::dotted(&using.path).names);
        }
        let name = names.last().map_or("", String::as_str);
        let written = names.join(".");
        let is_visible =
            |id: &TypeId| (program.definition(*id).unit == MODELS) == (self.unit == MODELS);
        let mut candidates: Vec<_> = program.named(name).into_iter().filter(is_visible).collect();
        candidates.retain(|&id| {
            arguments.is_empty() || program.definition(id).parameters.len() == arguments.len()
        });
        candidates.sort_by_key(|&id| {
            (program.definition(id).parameters.len(), program.definition(id).unit != self.unit)
        });
        if !candidates.is_empty() {
            for prefix in self.prefixes(program) {
                let wanted =
                    if prefix.is_empty() { written.clone() } else { format!("{prefix}.{written}") };
                if let Some(&id) =
                    candidates.iter().find(|&&id| program.definition(id).full_name == wanted)
                {
                    return program.ty(id, arguments);
                }
            }
        }
        // Newtonsoft's attributes have the same names as System.Text.Json's, which ignores them.
        let imports = |namespace: &str| self.usings(program).any(|using| using.path == namespace);
        let is_json_attribute =
            names.len() == 1 && name.starts_with("Json") && name.ends_with("Attribute");
        if is_json_attribute
            && imports("Newtonsoft.Json")
            && !imports("System.Text.Json.Serialization")
        {
            Ty::external(&format!("Newtonsoft.Json.{name}"))
        } else if names.len() == 1
            || matches!(names[0].as_str(), "System" | "Microsoft" | "ModelContextProtocol")
        {
            program.library_type(name, arguments)
        } else if name.ends_with("Attribute")
            || program.library_type(name, Vec::new()).id().is_some()
        {
            Ty::new(&written, Form::External, arguments)
        } else {
            Ty::new(name, Form::External, arguments)
        }
    }

    /// What may stand before a name, the nearest first.
    fn prefixes(&self, program: &Program) -> Vec<String> {
        let innermost = self.owner.map_or_else(
            || self.namespace.to_string(),
            |id| program.definition(id).full_name.clone(),
        );
        let outward = |name: &String| {
            (!name.is_empty())
                .then(|| name.rsplit_once('.').map_or("", |(outer, _)| outer).to_owned())
        };
        let mut prefixes: Vec<String> = std::iter::successors(Some(innermost), outward).collect();
        let imported =
            self.usings(program).filter(|using| using.alias.is_none()).flat_map(|using| {
                let path = &using.path;
                prefixes.iter().rev().map(move |outer| {
                    if outer.is_empty() { path.clone() } else { format!("{outer}.{path}") }
                })
            });
        prefixes.extend(imported.collect::<Vec<_>>());
        prefixes
    }
}
