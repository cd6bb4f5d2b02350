//! Reads the declarations of a Java file.

use std::sync::LazyLock;

use mcp_passport_analyzer_engine::Grammar;

use super::tree::{Node, Source, field, fields, part, parts, parts_of, tokens};
use super::*;

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_java::LANGUAGE));

pub struct Java<'a>(pub Source<'a>);

/// What a class's body says besides its members.
#[derive(Default)]
struct Setup<'t> {
    statics: Vec<Expr>,
    instance: Vec<Expr>,
    constructors: Vec<Node<'t>>,
}

pub fn read(text: &str, file: u32) -> File {
    let Some(tree) = GRAMMAR.parse(text) else {
        return File { damage: Some(Place { file, offset: 0 }), ..File::default() };
    };
    let mut unit = Unit { file, ..Unit::default() };
    let declarations = parts(tree.root_node());
    for &node in &declarations {
        let path = part(node, "scoped_identifier").or_else(|| part(node, "identifier"));
        let path: String =
            path.map_or("", |path| &text[path.byte_range()]).split_whitespace().collect();
        match node.kind() {
            "package_declaration" => unit.package = path,
            "import_declaration" if part(node, "asterisk").is_some() => unit.wildcards.push(path),
            "import_declaration" => unit.imports.push((last_segment(&path).to_owned(), path)),
            _ => {}
        }
    }
    let mut java =
        Java(Source { text, unit: Rc::new(unit), file: File::default(), owner: None, depth: 0 });
    for node in declarations {
        if java.declaration(node, &[]).is_none() && node.has_error() {
            java.0.note_damage(node);
        }
    }
    java.0.file
}

impl Java<'_> {
    /// Gives the class's name, if the node declares one.
    pub fn declaration(&mut self, node: Node, implied: &[&str]) -> Option<Str> {
        let kind = match node.kind() {
            "class_declaration" => ClassKind::Class,
            "interface_declaration" => ClassKind::Interface,
            "enum_declaration" => ClassKind::Enum,
            "record_declaration" => ClassKind::Record,
            "annotation_type_declaration" => ClassKind::Annotation,
            _ => return None,
        };
        let mut class = self.0.new_class(&self.0.name(field(node, "name")), kind, node);
        class.modifiers = self.modifiers(node, implied);
        if kind == ClassKind::Class && class.outer.is_some() && !class.modifiers.has("static") {
            class.modifiers.words.push("inner".to_owned());
        }
        class.type_parameters = self.type_parameters(node);
        let lists =
            [parts_of(node, "super_interfaces"), parts_of(node, "extends_interfaces")].concat();
        let supertypes =
            parts_of(node, "superclass").into_iter().chain(lists.into_iter().flat_map(parts));
        class.supertypes = supertypes.map(|ty| self.type_name(ty)).collect();
        if self.0.refusal(node).is_some() {
            self.0.note_damage(node);
        }
        let components =
            field(node, "parameters").map(|list| self.parameters(list)).unwrap_or_default();
        Some(self.class_body(class, field(node, "body")?, components))
    }

    pub fn anonymous(&mut self, supertype: TypeName, body: Node) -> Str {
        let mut class = self.0.new_class(&body.start_byte().to_string(), ClassKind::Class, body);
        class.modifiers = Modifiers::of(&["anonymous"]);
        class.supertypes = vec![supertype];
        self.class_body(class, body, Vec::new())
    }

    fn class_body(&mut self, mut class: Class, body: Node, components: Vec<Parameter>) -> Str {
        let outer = self.0.owner.replace(class.name.clone());
        for component in &components {
            let ty =
                component.ty.clone().map(|ty| if component.is_variadic { ty.array() } else { ty });
            class.fields.push(Rc::new(Field::new(
                &class.name,
                component.name.clone(),
                ty,
                component.modifiers.clone(),
            )));
        }
        let mut setup = Setup::default();
        self.0.depth += 1;
        for node in parts(body).into_iter().flat_map(|node| {
            if node.kind() == "enum_body_declarations" { parts(node) } else { vec![node] }
        }) {
            match self.0.refusal(node) {
                Some(_) => self.0.note_damage(node),
                None => self.member(&mut class, node, &mut setup),
            }
        }
        self.constructors(&mut class, &setup, components);
        self.0.depth -= 1;
        class.set_initializer(setup.statics);
        self.0.owner = outer;
        let name = class.name.clone();
        self.0.file.classes.push(Rc::new(class));
        name
    }

    fn member<'t>(&mut self, class: &mut Class, node: Node<'t>, setup: &mut Setup<'t>) {
        let is_interface = matches!(class.kind, ClassKind::Interface | ClassKind::Annotation);
        let implied: &[&str] = if is_interface { &["static"] } else { &[] };
        match node.kind() {
            "field_declaration" | "constant_declaration" => {
                let modifiers = self.modifiers(node, implied);
                for declarator in fields(node, "declarator") {
                    let name = self.0.name(field(declarator, "name"));
                    let value = field(declarator, "value").map(|value| self.expr(value));
                    let declared = Field::new(
                        &class.name,
                        name.clone(),
                        self.declared_type(node, declarator),
                        modifiers.clone(),
                    );
                    class
                        .fields
                        .push(Rc::new(Field { has_initializer: value.is_some(), ..declared }));
                    let code = if modifiers.has("static") {
                        &mut setup.statics
                    } else {
                        &mut setup.instance
                    };
                    code.extend(value.map(|value| Expr::assign(Expr::OwnField(name), value)));
                }
            }
            "enum_constant" => {
                let name = self.0.name(field(node, "name"));
                let arguments = self.arguments(node);
                let own = field(node, "body")
                    .map(|body| self.anonymous(TypeName::plain(&class.name), body));
                setup.statics.push(Expr::enum_constant(
                    &name,
                    own.as_ref().unwrap_or(&class.name),
                    arguments,
                    self.0.place(node),
                ));
                class.fields.push(Rc::new(Field::new(
                    &class.name,
                    name.clone(),
                    None,
                    Modifiers::of(&["static"]),
                )));
                class.constants.push((name, self.modifiers(node, &[])));
            }
            "method_declaration" | "annotation_type_element_declaration" => {
                let body = field(node, "body")
                    .or_else(|| field(node, "value"))
                    .map(|body| self.expr(body));
                let method = self.method(node, &self.0.name(field(node, "name")), body);
                class.methods.push(Rc::new(method));
            }
            "constructor_declaration" | "compact_constructor_declaration" => {
                setup.constructors.push(node)
            }
            "static_initializer" => {
                setup.statics.extend(part(node, "block").map(|block| self.expr(block)))
            }
            "block" => setup.instance.push(self.expr(node)),
            _ => {
                self.declaration(node, implied);
            }
        }
    }

    fn method(&mut self, node: Node, name: &str, body: Option<Expr>) -> Method {
        let parameters =
            field(node, "parameters").map(|list| self.parameters(list)).unwrap_or_default();
        Method {
            modifiers: self.modifiers(node, &[]),
            type_parameters: self.type_parameters(node),
            result: self.declared_type(node, node),
            ..Method::new(name, parameters, body, self.0.place(node))
        }
    }

    fn constructors(&mut self, class: &mut Class, setup: &Setup, components: Vec<Parameter>) {
        // In a method of its own, an initialiser cannot see a constructor's parameters.
        let name = format!("<fields of {}>", class.name);
        class.methods.push(Rc::new(Method::new(
            &name,
            Vec::new(),
            Some(Expr::Block(setup.instance.clone())),
            class.place,
        )));
        let fill = Expr::This(None).method(&name, Vec::new(), Place::NONE);
        let start = Expr::call(Target::SuperConstructor, "", Vec::new(), Place::NONE);
        let storing = |parameters: &[Parameter]| -> Vec<Expr> {
            parameters
                .iter()
                .map(|p| Expr::assign(Expr::OwnField(p.name.clone()), Expr::Name(p.name.clone())))
                .collect()
        };
        let mut compact = Vec::new();
        for &node in &setup.constructors {
            let mut body: Vec<Expr> = field(node, "body")
                .map(parts)
                .unwrap_or_default()
                .into_iter()
                .map(|part| self.expr(part))
                .collect();
            if node.kind() == "compact_constructor_declaration" {
                compact = body;
                continue;
            }
            let position = |wanted: fn(&Target) -> bool| {
                body.iter()
                    .position(|expr| matches!(expr, Expr::Call(call) if wanted(&call.target)))
            };
            match (
                position(|target| matches!(target, Target::OwnConstructor)),
                position(|target| matches!(target, Target::SuperConstructor)),
            ) {
                (Some(_), _) => {}
                (_, Some(at)) => body.insert(at + 1, fill.clone()),
                _ => {
                    body.splice(..0, [start.clone(), fill.clone()]);
                }
            }
            class.methods.push(Rc::new(self.method(node, CONSTRUCTOR, Some(Expr::Block(body)))));
        }
        if class.kind == ClassKind::Record {
            let body = [compact, storing(&components)].concat();
            return class.add_constructor(components, body);
        }
        let marked = |names: &[&str]| {
            class.uses_lombok() && names.iter().any(|name| class.modifiers.is_marked(name))
        };
        let from_fields = |all: bool| -> Vec<Parameter> {
            let is_taken = |field: &&Rc<Field>| {
                let is_final = field.modifiers.has("final");
                let is_required =
                    (is_final || field.modifiers.is_marked("NonNull")) && !field.has_initializer;
                !field.modifiers.has("static") && (is_required || (all && !is_final))
            };
            let taken = class.fields.iter().filter(is_taken);
            taken
                .map(|field| Parameter {
                    modifiers: field.modifiers.clone(),
                    ..Parameter::new(field.name.clone(), field.ty.clone())
                })
                .collect()
        };
        let has_none = setup.constructors.is_empty();
        let mut generated = Vec::new();
        if marked(&["AllArgsConstructor"]) || (has_none && marked(&["Value", "Builder"])) {
            generated.push(from_fields(true));
        }
        if marked(&["RequiredArgsConstructor"])
            || (has_none && generated.is_empty() && marked(&["Data"]))
        {
            generated.push(from_fields(false));
        }
        if marked(&["NoArgsConstructor"]) || (has_none && generated.is_empty()) {
            generated.push(Vec::new());
        }
        for parameters in generated {
            let body = [vec![start.clone(), fill.clone()], storing(&parameters)].concat();
            class.add_constructor(parameters, body);
        }
    }

    pub fn parameters(&mut self, list: Node) -> Vec<Parameter> {
        let nodes = parts(list).into_iter().filter(|node| node.kind() != "receiver_parameter");
        nodes
            .map(|node| {
                let declarator = part(node, "variable_declarator");
                let name = self.0.name(field(declarator.unwrap_or(node), "name").or(Some(node)));
                let spread = declarator
                    .and_then(|_| parts(node).into_iter().find(|part| part.kind() != "modifiers"));
                let ty =
                    spread.map(|ty| self.type_name(ty)).or_else(|| self.declared_type(node, node));
                Parameter {
                    modifiers: self.modifiers(node, &[]),
                    is_variadic: declarator.is_some(),
                    ..Parameter::new(name, ty)
                }
            })
            .collect()
    }

    fn type_parameters(&self, node: Node) -> Vec<Str> {
        parts_of(node, "type_parameters")
            .into_iter()
            .map(|node| self.0.name(part(node, "type_identifier")))
            .collect()
    }

    fn modifiers(&mut self, node: Node, implied: &[&str]) -> Modifiers {
        let mut modifiers = Modifiers::of(implied);
        for token in part(node, "modifiers").map(tokens).unwrap_or_default() {
            match token.is_named() {
                true => modifiers.annotations.push(self.annotation(token)),
                false => modifiers.words.push(token.kind().to_owned()),
            }
        }
        modifiers
    }

    pub fn annotation(&mut self, node: Node) -> Annotation {
        let list = field(node, "arguments");
        if node.has_error() {
            self.0.note_damage(node);
        }
        let arguments = list.map(parts).unwrap_or_default().into_iter().map(|part| {
            match field(part, "key").zip(field(part, "value")) {
                Some((key, value)) => {
                    Argument { name: Some(self.0.name(Some(key))), ..self.expr(value).into() }
                }
                None => self.expr(part).into(),
            }
        });
        Annotation {
            arguments: arguments.collect(),
            name: self.0.name(field(node, "name")),
            is_on_member: true,
        }
    }

    /// The node's type, with the brackets that follow the declarator's name.
    pub fn declared_type(&mut self, node: Node, declarator: Node) -> Option<TypeName> {
        let ty = self.type_name(field(node, "type")?);
        Some(self.with_dimensions(ty, declarator)).filter(|ty| ty.name.as_str() != "var")
    }

    fn with_dimensions(&self, ty: TypeName, node: Node) -> TypeName {
        const MOST_DIMENSIONS: usize = 255;
        let brackets = field(node, "dimensions").map_or("", |brackets| self.0.text(brackets));
        brackets.matches('[').take(MOST_DIMENSIONS).fold(ty, |ty, _| ty.array())
    }

    pub fn type_name(&mut self, node: Node) -> TypeName {
        let inner = parts(node);
        self.0.depth += 1;
        let ty = match (node.kind(), &inner[..]) {
            _ if self.0.is_too_deep() => TypeName::plain("?"),
            ("generic_type", [name, list]) => TypeName {
                arguments: parts(*list).into_iter().map(|ty| self.type_name(ty)).collect(),
                ..self.type_name(*name)
            },
            ("array_type", [element, ..]) => {
                let element = self.type_name(*element);
                self.with_dimensions(element, node)
            }
            ("annotated_type" | "wildcard", [.., last]) => self.type_name(*last),
            ("wildcard", _) => TypeName::plain("Object"),
            ("scoped_type_identifier", [outer, .., last]) => {
                TypeName::plain(&qualified(&self.type_name(*outer).name, self.0.text(*last)))
            }
            _ => TypeName::plain(self.0.text(node)),
        };
        self.0.depth -= 1;
        ty
    }
}
