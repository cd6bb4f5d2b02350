//! Tools that class files declare. The survey reads only source.

use mcp_passport_analyzer_engine::front_end::Registration;

use super::{Annotation, Expr, File};
use crate::prelude::*;
use crate::project::{Program, SourceFile};

pub fn may_be_in(file: &SourceFile) -> bool {
    file.path.ends_with(".class") && file.mentions("Tool;")
}

fn text_of(annotation: &Annotation, name: &str) -> Option<String> {
    let argument = annotation.arguments.iter().find(|it| it.name.as_deref() == Some(name))?;
    match argument.value.without_type() {
        Expr::Constant(Value::Str(text)) => Some(text.to_string()),
        _ => None,
    }
}

pub fn find(program: &Program, file: &File) -> Vec<Registration> {
    let mut found = Vec::new();
    for class in &file.classes {
        let is_served = |annotation: &&Annotation| {
            let ty = program.meaning(&Site::of(class), &annotation.name);
            // Spring's `@Tool` serves chat clients too.
            let is_for_server = ty.name.contains("mcp") || program.build.has("mcp-server");
            ty.simple() == "McpTool" || (ty.simple() == "Tool" && is_for_server)
        };
        for method in &class.methods {
            let annotation = method.modifiers.annotations.iter().find(is_served);
            found.extend(annotation.map(|annotation| Registration {
                name: text_of(annotation, "name").unwrap_or_else(|| method.name.to_string()),
                description: text_of(annotation, "description"),
                place: method.place,
            }));
        }
    }
    found
}
