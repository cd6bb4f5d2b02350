//! Tool registrations as they stand in the source.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::docstring;
use crate::engine::front_end::{Registration, is_test_or_example};
use crate::lower::Unit;
use crate::project::Project;

pub fn find(project: &Project, everywhere: bool) -> Vec<Registration> {
    let package = project.package();
    let mut found = Vec::new();
    for path in package.files.keys().filter(|path| path.ends_with(".py")) {
        let is_wanted = (everywhere || project.has_loaded(path))
            && (package.files.len() == 1 || !is_test_or_example(path));
        let may_register = |text: &str| text.contains(".tool") || text.contains("Tool(");
        if is_wanted
            && package.text(path).is_some_and(may_register)
            && let Some(module) = project.own_module(path)
        {
            Finder { unit: &module.unit, found: &mut found }.visit_body(&module.unit.syntax.body);
        }
    }
    found
}

struct Finder<'f> {
    unit: &'f Unit,
    found: &'f mut Vec<Registration>,
}

fn text(expression: &Expr) -> Option<String> {
    Some(expression.as_string_literal_expr()?.value.to_str().to_owned())
}

fn keyword<'c>(call: &'c ast::ExprCall, name: &str) -> Option<&'c Expr> {
    call.arguments.find_keyword(name).map(|keyword| &keyword.value)
}

fn last_name(expression: &Expr) -> Option<&str> {
    match expression {
        Expr::Attribute(attribute) => Some(&attribute.attr),
        _ => Some(&expression.as_name_expr()?.id),
    }
}

impl Finder<'_> {
    fn add(&mut self, name: Option<String>, description: Option<String>, node: &impl Ranged) {
        let place = self.unit.place(node.start().into());
        self.found.extend(name.map(|name| Registration { name, description, place }));
    }

    /// `@server.tool` and `@server.tool(...)`.
    fn decorated(&mut self, function: &ast::StmtFunctionDef, decorator: &Expr) {
        let call = decorator.as_call_expr();
        let callee = call.map_or(decorator, |call| &call.func);
        if callee.is_attribute_expr() && last_name(callee) == Some("tool") {
            let name = call.and_then(|call| keyword(call, "name").or(call.arguments.args.first()));
            let description = match call.and_then(|call| keyword(call, "description")) {
                Some(description) => text(description),
                None => docstring(&function.body).map(|text| text.trim().to_owned()),
            };
            self.add(name.map_or(Some(function.name.to_string()), text), description, decorator);
        }
    }
}

impl Visitor<'_> for Finder<'_> {
    fn visit_stmt(&mut self, statement: &Stmt) {
        if let Stmt::FunctionDef(function) = statement {
            function
                .decorator_list
                .iter()
                .for_each(|decorator| self.decorated(function, &decorator.expression));
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &Expr) {
        if let Expr::Call(call) = expression
            && last_name(&call.func) == Some("Tool")
            && keyword(call, "inputSchema").or(keyword(call, "input_schema")).is_some()
        {
            self.add(
                keyword(call, "name").and_then(text),
                keyword(call, "description").and_then(text),
                call,
            );
        }
        visitor::walk_expr(self, expression);
    }
}
