//! Turns a type's members into the type model.

use super::declarations::type_parameters;
use super::documentation;
use super::names::Scope;
use super::tree::Syntax;
use crate::engine::{Place, Str, Value};
use crate::lower::{Lowerer, defer};
use crate::project::Program;
use crate::project::types::{
    Attribute, CONSTRUCTOR, Category, Code, Field, Members, Method, Modifiers, Node, Parameter,
    STATIC_CONSTRUCTOR, Ty, constant,
};
use crate::runtime;
use std::rc::Rc;

pub struct Reader<'a> {
    pub program: &'a Program,
    pub scope: Scope,
}

pub fn modifiers(node: &Syntax) -> Modifiers {
    Modifiers {
        is_public: node.has("public"),
        is_private: !["public", "protected", "internal"].iter().any(|word| node.has(word)),
        is_static: node.has("static") || node.has("const"),
        is_constant: node.has("const"),
        is_required: node.has("required"),
        is_override: node.has("override"),
        is_explicit: node.child("explicit_interface_specifier").is_some(),
    }
}

impl Reader<'_> {
    fn ty(&self, node: Option<Syntax>) -> Ty {
        self.scope.ty(self.program, node.as_ref())
    }

    fn value(&self, node: Syntax) -> Code {
        defer(self.program, &self.scope, &[], move |lowerer| lowerer.expression(&node))
    }

    fn body(&self, node: Syntax, parameters: &[Parameter], returns: &Ty) -> Code {
        let returns = returns.clone();
        defer(self.program, &self.scope, parameters, move |lowerer| lowerer.body(&node, &returns))
    }

    pub fn attributes(&self, node: &Syntax, targets: &[&str]) -> Vec<Attribute> {
        let is_targeted = |list: &Syntax| {
            let target = list.child("attribute_target_specifier");
            targets.contains(
                &target.as_ref().map_or("", |target| target.text().trim_end_matches([':', ' '])),
            )
        };
        let read = |node: Syntax| {
            let ty = self.scope.attribute_type(self.program, &node.field("name")?);
            let mut attribute = Attribute { ty, arguments: Vec::new(), properties: Vec::new() };
            for argument in node.all("attribute_argument_list").flat_map(|list| list.children()) {
                let value = argument.children().last()?;
                if let (Some(name), Some(value), "assignment_expression") =
                    (value.field("left"), value.field("right"), value.kind())
                {
                    attribute.properties.push((name.word().into(), self.value(value)));
                } else if argument.has("=") {
                    attribute.properties.push((argument.first()?.word().into(), self.value(value)));
                } else {
                    attribute.arguments.push((
                        argument.has(":").then(|| argument.name().into()),
                        self.value(value),
                    ));
                }
            }
            Some(attribute)
        };
        node.all("attribute_list")
            .filter(is_targeted)
            .flat_map(|list| list.all("attribute"))
            .filter_map(read)
            .collect()
    }

    fn parameter(&self, node: &Syntax) -> Parameter {
        Parameter {
            attributes: self.attributes(node, &["", "param"]),
            default: node.after("=").map(|value| self.value(value)),
            is_params: node.has("params"),
            is_reference: node.has("ref") || node.has("out"),
            ..Parameter::new(&node.name(), self.ty(node.field("type")))
        }
    }

    fn parameters(&self, list: Option<Syntax>) -> Vec<Parameter> {
        let Some(list) = list else { return Vec::new() };
        if list.kind() == "implicit_parameter" {
            return vec![Parameter::new(list.word(), Ty::inferred())];
        }
        let mut parameters: Vec<_> =
            list.all("parameter").map(|node| self.parameter(&node)).collect();
        // The grammar puts the parts of a `params` parameter directly in the list.
        parameters.extend(list.field("name").map(|_| self.parameter(&list)));
        parameters
    }

    /// A method, local function or lambda, without its body.
    pub fn signature(&self, node: &Syntax) -> Method {
        let mut method = Method::new(&node.name(), self.scope.owner, node.place());
        method.type_parameters = type_parameters(node);
        let reader = Reader {
            program: self.program,
            scope: self.scope.with_parameters(&method.type_parameters),
        };
        let list = node.field("parameters");
        method.modifiers = modifiers(node);
        method.is_extension =
            list.as_ref().and_then(Syntax::first).is_some_and(|first| first.has("this"));
        method.parameters = reader.parameters(list);
        method.returns = reader.ty(node.field("returns").or_else(|| node.field("type")));
        method.attributes = reader.attributes(node, &["", "method"]);
        method.return_attributes = reader.attributes(node, &["return"]);
        method.is_damaged = node.tokens().any(|child| child.role() != "body" && child.has_error());
        method
    }

    fn method(&self, node: &Syntax, receiver: Option<Parameter>) -> Method {
        let mut method = self.signature(node);
        if let Some(receiver) = receiver {
            method.parameters.insert(0, receiver);
            method.is_extension = true;
            method.modifiers.is_static = true;
        }
        let reader = Reader {
            program: self.program,
            scope: self.scope.with_parameters(&method.type_parameters),
        };
        method.body =
            node.field("body").map(|body| reader.body(body, &method.parameters, &method.returns));
        if node.has("partial")
            && method.body.is_some()
            && self.program.units[self.scope.unit].project.reads_comments
        {
            self.document(node, &mut method);
        }
        method
    }

    /// Adds what the SDK's generator would. A partial method compiles only if that generator
    /// declares it.
    fn document(&self, node: &Syntax, method: &mut Method) {
        let is_primitive =
            |attribute: &Attribute| attribute.ty.library_name().starts_with("McpServer");
        let Some(found) =
            documentation::read(node).filter(|_| method.attributes.iter().any(is_primitive))
        else {
            return;
        };
        let describe = |attributes: &mut Vec<Attribute>, text: &str| {
            if !text.is_empty()
                && !attributes.iter().any(|attribute| attribute.ty.is("DescriptionAttribute"))
            {
                let ty = self.program.library_type("DescriptionAttribute", Vec::new());
                attributes.push(Attribute {
                    ty,
                    arguments: vec![(None, constant(text.into()))],
                    properties: Vec::new(),
                });
            }
        };
        describe(&mut method.attributes, &found.summary);
        describe(&mut method.return_attributes, &found.returns);
        for parameter in &mut method.parameters {
            let text = found.parameters.iter().rfind(|(name, _)| **name == *parameter.name);
            describe(&mut parameter.attributes, text.map_or("", |(_, text)| text));
        }
    }

    pub fn member(&self, node: &Syntax, category: Category, members: &mut Members) {
        let mut modifiers = modifiers(node);
        modifiers.is_public |= category == Category::Interface;
        let is_damaged =
            node.kind() == "ERROR" || (node.has_error() && node.kind() != "method_declaration");
        match node.kind() {
            "field_declaration" | "event_field_declaration" => {
                // The field behind an event is private.
                modifiers.is_public &= node.kind() == "field_declaration";
                for declaration in node.all("variable_declaration") {
                    for variable in declaration.all("variable_declarator") {
                        let ty = self.ty(declaration.field("type"));
                        let mut field = Field::new(
                            &variable.name(),
                            ty,
                            modifiers,
                            self.attributes(node, &["", "field"]),
                        );
                        field.initial = variable.after("=").map(|value| self.value(value));
                        members.fields.push(Rc::new(field));
                    }
                }
            }
            "property_declaration" if node.child("explicit_interface_specifier").is_some() => {
                let modifiers = Modifiers { is_explicit: true, ..Modifiers::default() };
                members.fields.push(Rc::new(self.property(node, modifiers)));
            }
            "property_declaration" => {
                let property = Rc::new(self.property(node, modifiers));
                // A record's positional property gives way to a declared one.
                members
                    .fields
                    .retain(|other| other.name != property.name || other.modifiers.is_explicit);
                members.fields.push(property);
            }
            "enum_member_declaration" => {
                members.fields.push(Rc::new(self.enum_member(node, members.fields.last())))
            }
            "method_declaration" => {
                let method = self.method(node, None);
                // An error in a body can swallow the members after it.
                let may_hide = node.has_error()
                    && (method.is_damaged || node.text().matches("[McpServer").count() > 1);
                members.damage = members.damage.or(may_hide.then(|| node.place()));
                add_method(members, method, node.has("partial"));
            }
            "extension_declaration" => {
                let reader = Reader {
                    program: self.program,
                    scope: self.scope.with_parameters(&type_parameters(node)),
                };
                let receiver =
                    node.child("receiver_parameter").map(|receiver| reader.parameter(&receiver));
                let methods =
                    node.all("extension_body").flat_map(|body| body.all("method_declaration"));
                members.methods.extend(
                    methods.map(|method| Rc::new(reader.method(&method, receiver.clone()))),
                );
            }
            "indexer_declaration" => {
                let parameters = self.parameters(node.field("parameters"));
                let ty = self.ty(node.field("type"));
                let written =
                    [parameters.clone(), vec![Parameter::new("value", ty.clone())]].concat();
                for (name, parameters) in [("get", parameters), ("set", written)] {
                    let body = accessor(node, name).map(|body| self.body(body, &parameters, &ty));
                    let method =
                        Method::new(&format!("{name}_Item"), self.scope.owner, node.place());
                    members.methods.push(Rc::new(Method { parameters, body, ..method }));
                }
            }
            "constructor_declaration" => {
                let mut method = self.signature(node);
                method.name =
                    if modifiers.is_static { STATIC_CONSTRUCTOR } else { CONSTRUCTOR }.into();
                members.has_written_static_constructor |= modifiers.is_static;
                let node = node.clone();
                let lower = move |lowerer: &mut Lowerer| {
                    let initializer = node.child("constructor_initializer");
                    let is_chained =
                        initializer.as_ref().is_some_and(|initializer| initializer.has("this"));
                    let arguments =
                        initializer.and_then(|initializer| initializer.child("argument_list"));
                    let start = if modifiers.is_static {
                        Node::NOTHING
                    } else {
                        lowerer.initialize(arguments, is_chained)
                    };
                    let body = node
                        .field("body")
                        .map_or(Node::NOTHING, |body| lowerer.body(&body, &Ty::inferred()));
                    Node::sequence(vec![start, body])
                };
                method.body = Some(defer(self.program, &self.scope, &method.parameters, lower));
                members.methods.push(Rc::new(method));
            }
            "operator_declaration" | "conversion_operator_declaration" => {
                members.methods.push(Rc::new(Method::new(
                    "op_Declared",
                    self.scope.owner,
                    node.place(),
                )));
            }
            _ => {}
        }
        members.damage = members.damage.or(is_damaged.then(|| node.place()));
    }

    fn property(&self, node: &Syntax, modifiers: Modifiers) -> Field {
        let ty = self.ty(node.field("type"));
        let mut field = Field::new(
            &node.name(),
            ty.clone(),
            modifiers,
            self.attributes(node, &["", "property"]),
        );
        let accessors = || node.field("accessors").into_iter().flat_map(|list| list.children());
        field.is_property = true;
        field.can_write = accessors().any(|accessor| accessor.name() != "get");
        field.initial = node.after("=").map(|value| self.value(value));
        let name = field.name.clone();
        let lower = |body: Syntax, parameters: &[Parameter], returns: Ty| {
            let name = name.clone();
            defer(self.program, &self.scope, parameters, move |lowerer| {
                lowerer.property = Some((name.clone(), modifiers.is_static));
                lowerer.body(&body, &returns)
            })
        };
        field.getter = accessor(node, "get").map(|body| lower(body, &[], ty.clone()));
        let setter = accessor(node, "set").or_else(|| accessor(node, "init"));
        field.setter =
            setter.map(|body| lower(body, &[Parameter::new("value", ty.clone())], Ty::inferred()));
        field
    }

    fn enum_member(&self, node: &Syntax, previous: Option<&Rc<Field>>) -> Field {
        let modifiers = Modifiers {
            is_public: true,
            is_static: true,
            is_constant: true,
            ..Modifiers::default()
        };
        let ty = self.scope.owner.map_or_else(Ty::inferred, |id| self.program.open_type(id));
        let initial = match (node.field("value"), previous.map(|field| field.name.clone())) {
            (Some(value), _) => self.value(value),
            (None, None) => constant(Value::Int(0)),
            (None, Some(previous)) => defer(self.program, &self.scope, &[], move |lowerer| {
                let add_one =
                    |m: &mut runtime::Machine, value| runtime::binary(m, "+", value, Value::Int(1));
                Node::unary(add_one, lowerer.identifier(&previous, Place::NONE))
            }),
        };
        Field {
            initial: Some(initial),
            ..Field::new(&node.name(), ty, modifiers, self.attributes(node, &["", "field"]))
        }
    }

    pub fn primary_constructor(&self, node: &Syntax, members: &mut Members) {
        let list = node.child("parameter_list");
        let mut method = Method::new(CONSTRUCTOR, self.scope.owner, node.place());
        method.modifiers.is_public = true;
        method.attributes = self.attributes(node, &["method"]);
        method.parameters = self.parameters(list.clone());
        let names: Vec<Str> =
            method.parameters.iter().map(|parameter| parameter.name.clone()).collect();
        let base = node.child("base_list");
        let arguments = base.and_then(|list| {
            list.child("argument_list").or_else(|| list.first()?.child("argument_list"))
        });
        let written = list.iter().flat_map(|list| list.all("parameter").chain([list.clone()]));
        for (parameter, syntax) in method.parameters.iter().zip(written) {
            let captured = runtime::captured_name(&parameter.name);
            members.fields.push(Rc::new(Field::new(
                &captured,
                parameter.ty.clone(),
                Modifiers::default(),
                Vec::new(),
            )));
            if members.is_record {
                let modifiers = Modifiers { is_public: true, ..Modifiers::default() };
                let mut field = Field::new(
                    &parameter.name,
                    parameter.ty.clone(),
                    modifiers,
                    self.attributes(&syntax, &["property"]),
                );
                field.is_property = true;
                field.initial = Some(defer(self.program, &self.scope, &[], move |lowerer| {
                    lowerer.identifier(&captured, Place::NONE)
                }));
                members.fields.push(Rc::new(field));
            }
        }
        let lower = move |lowerer: &mut Lowerer| {
            let mut steps: Vec<Node> = names.iter().map(|name| lowerer.capture(name)).collect();
            steps.push(lowerer.initialize(arguments.clone(), false));
            Node::sequence(steps)
        };
        method.body = Some(defer(self.program, &self.scope, &method.parameters, lower));
        members.methods.push(Rc::new(method));
    }
}

/// The two halves of a partial method are one method, with the attributes of both.
fn add_method(members: &mut Members, mut method: Method, is_partial: bool) {
    if let Some(at) = members.methods.iter().position(|other| is_partial && other.matches(&method))
    {
        let other = members.methods.remove(at);
        method.body = method.body.or(other.body.clone());
        method.attributes.extend(other.attributes.iter().cloned());
        for (parameter, twin) in method.parameters.iter_mut().zip(&other.parameters) {
            parameter.attributes.extend(twin.attributes.iter().cloned());
            parameter.default = parameter.default.take().or(twin.default.clone());
        }
    }
    members.methods.push(Rc::new(method));
}

fn accessor(node: &Syntax, name: &str) -> Option<Syntax> {
    let arrow = node.child("arrow_expression_clause").filter(|_| name == "get");
    arrow.or_else(|| {
        node.field("accessors")?.children().find(|accessor| accessor.name() == name)?.field("body")
    })
}
