//! Tool registrations as they stand in the source, for those that evaluation never reaches.

use memchr::memmem;
use oxc_ast::ast::{CallExpression, Expression, ObjectExpression, ObjectPropertyKind};
use oxc_ast_visit::{Visit, walk};
use oxc_span::Span;

use super::Unit;
use crate::engine::Place;
use crate::engine::front_end::Registration;

const METHODS: [&str; 3] = ["tool", "registerTool", "addTool"];

/// A quick test that saves parsing or walking most files.
pub fn may_be_in(source: &[u8], definitions_too: bool) -> bool {
    let holds = |text: &str| memmem::find(source, text.as_bytes()).is_some();
    METHODS.iter().any(|method| holds(&format!(".{method}(")))
        || (definitions_too && holds("inputSchema"))
}

/// The registering calls and, with `definitions_too`, the object literals that define a tool.
pub fn find(unit: &Unit, definitions_too: bool) -> Vec<Registration> {
    let mut finder = Finder { file: unit.file, definitions_too, found: Vec::new() };
    unit.with_tree(|program, _| finder.visit_program(program));
    finder.found
}

struct Finder {
    file: u32,
    definitions_too: bool,
    found: Vec<Registration>,
}

impl Finder {
    fn add(&mut self, name: Option<String>, description: Option<String>, span: Span) {
        let place = Place { file: self.file, offset: span.start };
        self.found.extend(name.map(|name| Registration { name, description, place }));
    }
}

impl<'a> Visit<'a> for Finder {
    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        if let Expression::StaticMemberExpression(callee) = &call.callee
            && METHODS.contains(&callee.property.name.as_str())
        {
            let argument = |position: usize| call.arguments.get(position)?.as_expression();
            let field_of = |position, key| match argument(position)? {
                Expression::ObjectExpression(object) => text(field(object, key)?),
                _ => None,
            };
            let name = argument(0)
                .and_then(text)
                .filter(|_| call.arguments.len() > 1)
                .or_else(|| field_of(0, "name"));
            let description = argument(1)
                .and_then(text)
                .or_else(|| field_of(1, "description"))
                .or_else(|| field_of(0, "description"));
            self.add(name, description, call.span);
        }
        walk::walk_call_expression(self, call);
    }

    fn visit_object_expression(&mut self, object: &ObjectExpression<'a>) {
        if self.definitions_too && field(object, "inputSchema").is_some() {
            let [name, description] =
                ["name", "description"].map(|key| field(object, key).and_then(text));
            self.add(name, description, object.span);
        }
        walk::walk_object_expression(self, object);
    }
}

fn field<'o, 'a>(object: &'o ObjectExpression<'a>, key: &str) -> Option<&'o Expression<'a>> {
    object.properties.iter().find_map(|property| match property {
        ObjectPropertyKind::ObjectProperty(property)
            if property.key.is_specific_static_name(key) =>
        {
            Some(&property.value)
        }
        _ => None,
    })
}

fn text(expression: &Expression) -> Option<String> {
    match expression {
        Expression::StringLiteral(literal) => Some(literal.value.to_string()),
        Expression::TemplateLiteral(template) => {
            template.single_quasi().map(|text| text.to_string())
        }
        _ => None,
    }
}
