//! Tools that the source declares, whether or not evaluation gets to them.

use mcp_passport_analyzer_engine::front_end::Registration;

use super::{Argument, Call, Expr, File, Target, last_segment};
use crate::prelude::*;
use crate::project::{Program, SourceFile};

pub fn may_be_in(file: &SourceFile) -> bool {
    file.mentions("Tool")
        && [
            "modelcontextprotocol",
            "springframework.ai",
            "springframework/ai",
            "springaicommunity",
            "quarkiverse",
            "micronaut.mcp",
        ]
        .iter()
        .any(|sign| file.mentions(sign))
}

fn literal(expr: &Expr) -> Option<String> {
    match expr.without_type() {
        Expr::Constant(Value::Str(text)) => Some(text.to_string()),
        Expr::Operator(sign, operands) if sign.as_str() == "+" => {
            operands.iter().map(literal).collect()
        }
        _ => None,
    }
}

fn argument(arguments: &[Argument], name: &str, position: Option<usize>) -> Option<String> {
    let named = arguments.iter().find(|argument| argument.name.as_deref() == Some(name));
    literal(&named.or(arguments.get(position?).filter(|argument| argument.name.is_none()))?.value)
}

/// `addTool("x", ...)`, `new Tool("x", ...)` or `Tool.builder().name("x")`.
fn registration(call: &Call) -> Option<Registration> {
    let is_tool = |expr: &Expr| matches!(expr, Expr::Name(name) | Expr::Member(_, name) if name.as_str() == "Tool");
    let starts_builder = |expr: &Expr| matches!(expr, Expr::Call(start) if start.name.as_str() == "builder" && matches!(&start.target, Target::Value(class) if is_tool(class)));
    let registers = match &call.target {
        Target::New(ty) => last_segment(&ty.name) == "Tool",
        Target::Value(builder) if call.name.as_str() == "name" => starts_builder(builder),
        _ => call.name.as_str() == "addTool",
    };
    let name = argument(&call.arguments, "name", Some(0)).filter(|_| registers)?;
    Some(Registration {
        name,
        description: argument(
            &call.arguments,
            "description",
            Some(1).filter(|_| call.arguments.len() < 5),
        ),
        place: call.place,
    })
}

fn walk(expr: &Expr, found: &mut Vec<Registration>) {
    let inner: Vec<&Expr> = match expr {
        Expr::Call(call) => {
            found.extend(registration(call));
            let receiver =
                if let Target::Value(receiver) = &call.target { Some(receiver) } else { None };
            receiver
                .into_iter()
                .chain(call.arguments.iter().map(|argument| &argument.value))
                .collect()
        }
        Expr::Function(method) => method.body.iter().collect(),
        Expr::Operator(_, all) | Expr::Block(all) | Expr::Run(all) => all.iter().collect(),
        Expr::Declare(_, _, one)
        | Expr::Cast(one, _)
        | Expr::Typed(one, _)
        | Expr::Labeled(_, one)
        | Expr::Break(_, one)
        | Expr::Return(_, one)
        | Expr::Try(one, ..) => vec![one],
        Expr::Assign(parts) => parts.iter().collect(),
        Expr::If(parts) => parts.iter().collect(),
        Expr::Loop(parts) => vec![&parts.body],
        _ => Vec::new(),
    };
    inner.into_iter().for_each(|expr| walk(expr, found));
}

pub fn find(program: &Program, file: &File) -> Vec<Registration> {
    let mut found = Vec::new();
    for class in &file.classes {
        for method in class.methods.iter().chain(&class.initializer) {
            method.body.iter().for_each(|body| walk(body, &mut found));
            for annotation in &method.modifiers.annotations {
                let ty = program.meaning(&Site::of(class), &annotation.name);
                // Spring's `@Tool` serves chat clients too.
                let is_served = ty.simple() == "McpTool"
                    || (ty.simple() == "Tool"
                        && (ty.name.contains("mcp") || program.build.has("mcp-server")));
                let is_named = annotation
                    .arguments
                    .iter()
                    .any(|argument| argument.name.as_deref() == Some("name"));
                let name = if is_named {
                    argument(&annotation.arguments, "name", None)
                } else {
                    Some(method.name.to_string())
                };
                found.extend(name.filter(|_| is_served).map(|name| Registration {
                    name,
                    description: argument(&annotation.arguments, "description", None),
                    place: method.place,
                }));
            }
        }
    }
    found
}
