//! Turns the declarations of types into the type model.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::members::Reader;
use super::names::{Path, Scope, Using};
use super::tree::Syntax;
use crate::engine::{Place, Str};
use crate::lower::defer;
use crate::project::Program;
use crate::project::types::{Category, Members, Method, Origin, Parameter, Ty, TypeDef, TypeId};

const DEEPEST_NESTING: u32 = 64;

pub struct Parsed {
    pub usings: Vec<Using>,
    pub types: Vec<TypeId>,
    /// A syntax error that may hide a declaration.
    pub damage: Option<Place>,
    root: Syntax,
    unit: usize,
}

/// One declaration of a type.
#[derive(Clone)]
pub struct Part {
    node: Syntax,
    scope: Scope,
}

pub fn declare_file(program: &Program, unit: usize, root: &Syntax) -> Rc<Parsed> {
    let damage = (root.kind() == "ERROR").then(|| root.place());
    let mut parsed =
        Parsed { usings: Vec::new(), types: Vec::new(), damage, root: root.clone(), unit };
    let scope = Scope {
        unit,
        usings: Rc::from([]),
        namespace: "".into(),
        owner: None,
        type_parameters: Vec::new(),
    };
    declare_all(program, root, scope, &mut parsed, 0);
    Rc::new(parsed)
}

fn declare_all(
    program: &Program,
    parent: &Syntax,
    mut scope: Scope,
    parsed: &mut Parsed,
    depth: u32,
) {
    let inside = |scope: &Scope, node: &Syntax| {
        let namespace = format!("{}.{}", scope.namespace, node.name());
        Scope { namespace: namespace.trim_start_matches('.').into(), ..scope.clone() }
    };
    for node in parent.children() {
        let category = match node.kind() {
            _ if depth > DEEPEST_NESTING => None,
            "class_declaration" => Some(Category::Class),
            "record_declaration" if !node.has("struct") => Some(Category::Class),
            "struct_declaration" | "record_declaration" => Some(Category::Struct),
            "interface_declaration" => Some(Category::Interface),
            "enum_declaration" => Some(Category::Enum),
            "using_directive" => {
                let path = node
                    .children()
                    .last()
                    .as_ref()
                    .and_then(Path::of)
                    .filter(|path| path.arguments.is_empty());
                let using = Using {
                    path: path.map_or_else(|| "?".to_owned(), |path| path.names.join(".")),
                    alias: node.has("=").then(|| node.name()),
                    is_static: node.has("static"),
                    is_global: node.has("global"),
                };
                scope.usings = scope.usings.iter().cloned().chain([using.clone()]).collect();
                parsed.usings.push(using);
                continue;
            }
            "file_scoped_namespace_declaration" => {
                scope = inside(&scope, &node);
                declare_all(program, &node, scope.clone(), parsed, depth + 1);
                continue;
            }
            "namespace_declaration" => {
                declare_all(
                    program,
                    node.field("body").as_ref().unwrap_or(&node),
                    inside(&scope, &node),
                    parsed,
                    depth + 1,
                );
                continue;
            }
            "delegate_declaration" => Some(Category::Delegate),
            "ERROR" => None,
            _ => continue,
        };
        let Some(category) = category else {
            parsed.damage.get_or_insert(node.place());
            continue;
        };
        let (id, inner) = declare_type(program, &node, category, &scope);
        parsed.types.push(id);
        if let Some(body) = node.field("body") {
            declare_all(program, &body, inner, parsed, depth + 1);
        }
    }
}

fn declare_type(
    program: &Program,
    node: &Syntax,
    category: Category,
    scope: &Scope,
) -> (TypeId, Scope) {
    let name = node.name();
    let parameters = type_parameters(node);
    let prefix = scope
        .owner
        .map_or_else(|| scope.namespace.to_string(), |id| program.definition(id).full_name.clone());
    let full_name = format!("{prefix}.{name}").trim_start_matches('.').to_owned();
    let earlier = program.declared(&name).into_iter().find(|&id| {
        let other = program.definition(id);
        other.unit == scope.unit
            && other.full_name == full_name
            && other.parameters.len() == parameters.len()
    });
    let id = earlier.unwrap_or_else(|| {
        program.add(TypeDef {
            name: name.into(),
            namespace: scope.namespace.to_string(),
            full_name,
            outer: scope.owner,
            unit: scope.unit,
            category,
            parameters: parameters.clone(),
            origin: Origin::Source(RefCell::default()),
            members: OnceCell::new(),
        })
    });
    let inner = Scope { owner: Some(id), ..scope.with_parameters(&parameters) };
    if let Origin::Source(parts) = &program.definition(id).origin {
        parts.borrow_mut().push(Part { node: node.clone(), scope: inner.clone() });
    }
    (id, inner)
}

pub fn type_parameters(node: &Syntax) -> Vec<Str> {
    node.all("type_parameter_list")
        .flat_map(|list| list.children())
        .map(|parameter| parameter.name().into())
        .collect()
}

/// A file's top-level statements as a method.
pub fn top_level(program: &Program, parsed: &Parsed) -> Option<Rc<Method>> {
    let first = parsed.root.child("global_statement")?;
    let is_statement = |node: &Syntax| matches!(node.kind(), "global_statement" | "ERROR");
    let unwrapped = |node: Syntax| node.first().filter(|_| node.kind() != "ERROR").unwrap_or(node);
    let statements: Vec<_> = parsed.root.children().filter(is_statement).map(unwrapped).collect();
    let is_program = |&id: &TypeId| {
        program.definition(id).unit == parsed.unit && program.definition(id).full_name == "Program"
    };
    let owner = program.named("Program").into_iter().find(is_program);
    let usings = parsed.usings.clone().into();
    let scope = Scope {
        unit: parsed.unit,
        usings,
        namespace: "".into(),
        owner,
        type_parameters: Vec::new(),
    };
    let mut method = Method::new("Main", owner, first.place());
    method.modifiers.is_static = true;
    method.parameters.push(Parameter::new("args", Ty::array(Ty::external("String"))));
    method.body =
        Some(defer(program, &scope, &method.parameters, move |lowerer| lowerer.block(&statements)));
    Some(Rc::new(method))
}

pub fn members(program: &Program, id: TypeId, parts: &[Part]) -> Members {
    let mut members = Members::default();
    let category = program.definition(id).category;
    for Part { node, scope } in parts {
        let reader = Reader { program, scope: scope.clone() };
        let is_header_damaged =
            node.tokens().any(|child| child.role() != "body" && child.has_error());
        members.damage = members.damage.or(is_header_damaged.then(|| node.place()));
        members.is_public |= node.has("public");
        members.is_abstract |=
            node.has("abstract") || node.has("static") || category == Category::Interface;
        members.is_sealed |= node.has("sealed") || node.has("static");
        members.has_struct_constraint |= node
            .all("type_parameter_constraints_clause")
            .any(|clause| clause.text().contains("struct"));
        members.is_record |= node.kind() == "record_declaration";
        members.attributes.extend(reader.attributes(node, &["", "type"]));
        let bases = node
            .all("base_list")
            .flat_map(|list| list.children())
            .filter(|base| base.kind() != "argument_list");
        let bases =
            bases.map(|base| scope.ty(program, Some(base.field("type").as_ref().unwrap_or(&base))));
        members.bases.extend(bases.filter(|_| category != Category::Enum));
        if node.child("parameter_list").is_some() && category != Category::Delegate {
            reader.primary_constructor(node, &mut members);
        }
        for member in node.field("body").iter().flat_map(Syntax::children) {
            reader.member(&member, category, &mut members);
        }
    }
    members
}
