//! Reads Java's statements and expressions.

use super::java::Java;
use super::tree::{Node, field, fields, part, parts, parts_of};
use super::*;

const YIELD: &str = "<yield>";

impl Java<'_> {
    pub fn expr(&mut self, node: Node) -> Expr {
        if let Some(refusal) = self.0.refusal(node) {
            return refusal;
        }
        self.0.depth += 1;
        let expr = self.expression(node).or_else(|| self.statement(node));
        self.0.depth -= 1;
        expr.unwrap_or_else(|| self.0.unmodelled(node))
    }

    fn child(&mut self, node: Node, name: &str) -> Expr {
        field(node, name).map_or(Expr::NULL, |child| self.expr(child))
    }

    fn all(&mut self, nodes: Vec<Node>) -> Vec<Expr> {
        nodes.into_iter().map(|node| self.expr(node)).collect()
    }

    fn inner(&mut self, node: Node) -> Expr {
        parts(node).first().map_or(Expr::NULL, |inner| self.expr(*inner))
    }

    pub fn arguments(&mut self, node: Node) -> Vec<Argument> {
        let Some(list) = field(node, "arguments") else { return Vec::new() };
        let values =
            self.0.refusal(list).map_or_else(|| self.all(parts(list)), |refusal| vec![refusal]);
        values.into_iter().map(Into::into).collect()
    }

    fn expression(&mut self, node: Node) -> Option<Expr> {
        let text = self.0.text(node);
        let place = self.0.place(node);
        let operator = field(node, "operator").map_or("", |operator| operator.kind());
        Some(match node.kind() {
            "identifier" => Expr::Name(text.into()),
            "this" | "super" => Expr::This(None),
            "true" | "false" => Expr::constant(text == "true"),
            "null_literal" => Expr::NULL,
            "string_literal" => Expr::constant(match text.strip_prefix("\"\"\"") {
                Some(block) => literals::unescape(&literals::strip_indent(
                    block.strip_suffix("\"\"\"")?.split_once('\n')?.1,
                )),
                None => literals::unescape(text.get(1..text.len() - 1)?),
            }),
            "character_literal" => Expr::Constant(literals::character(&literals::unescape(
                text.get(1..text.len() - 1)?,
            ))),
            kind if kind.ends_with("integer_literal") || kind.ends_with("point_literal") => {
                match Expr::number(text)? {
                    // `0xFFFFFFFF` is -1.
                    Expr::Constant(Value::Int(number)) => {
                        Expr::constant(Value::Int((number as i32).into()))
                    }
                    other => other,
                }
            }
            "class_literal" => Expr::ClassLiteral(self.type_name(*parts(node).first()?)),
            "type_identifier" | "scoped_type_identifier" | "generic_type" | "array_type" => {
                Expr::Type(self.type_name(node))
            }
            "annotation" | "marker_annotation" => Expr::Annotation(self.annotation(node)),
            "parenthesized_expression" | "expression_statement" => self.inner(node),
            "field_access" => match (field(node, "object")?, field(node, "field")?) {
                (class, name) if name.kind() == "this" => {
                    Expr::This(Some(last_segment(self.0.text(class)).into()))
                }
                (object, name) => {
                    Expr::Member(Box::new(self.expr(object)), self.0.name(Some(name)))
                }
            },
            "array_access" => {
                Expr::operator("[]", [self.child(node, "array"), self.child(node, "index")])
            }
            "array_initializer" | "element_value_array_initializer" => {
                Expr::operator("array", self.all(parts(node)))
            }
            "array_creation_expression" => match field(node, "value") {
                Some(items) => {
                    Expr::Cast(Box::new(self.expr(items)), self.declared_type(node, node)?)
                }
                None => {
                    let sizes: Vec<Node> = parts(node)
                        .into_iter()
                        .filter(|part| part.kind() == "dimensions_expr")
                        .collect();
                    let [size] = sizes[..] else { return None };
                    let element = if field(node, "dimensions").is_some() {
                        ARRAY
                    } else {
                        self.0.text(field(node, "type")?)
                    };
                    Expr::operator("new array", [self.inner(size), Expr::constant(element)])
                }
            },
            "method_invocation" => {
                let target = match field(node, "object") {
                    _ if part(node, "super").is_some() => Target::Super,
                    Some(object) => Target::Value(self.expr(object)),
                    None => Target::Implicit,
                };
                let name = field(node, "name")?;
                Expr::call(target, self.0.text(name), self.arguments(node), self.0.place(name))
            }
            "object_creation_expression" => {
                let ty = self.type_name(field(node, "type")?);
                let target = match part(node, "class_body") {
                    Some(body) => Target::Anonymous(self.anonymous(ty, body)),
                    None => Target::New(ty),
                };
                Expr::call(target, "", self.arguments(node), place)
            }
            "explicit_constructor_invocation" => {
                let is_own = field(node, "constructor")?.kind() == "this";
                Expr::call(
                    if is_own { Target::OwnConstructor } else { Target::SuperConstructor },
                    "",
                    self.arguments(node),
                    place,
                )
            }
            "method_reference" => {
                let name = self.0.text(*tree::tokens(node).last()?);
                Expr::Reference(
                    Some(Box::new(self.inner(node))),
                    if name == "new" { CONSTRUCTOR } else { name }.into(),
                )
            }
            "lambda_expression" => {
                let list = field(node, "parameters")?;
                let parameters = if list.kind() == "identifier" {
                    vec![Parameter::new(self.0.name(Some(list)), None)]
                } else {
                    self.parameters(list)
                };
                Method::lambda("", parameters, self.child(node, "body"), place)
            }
            "binary_expression" => {
                // A long text is often one long sum, which would nest too deeply.
                let mut operands = vec![self.child(node, "right")];
                let mut left = field(node, "left")?;
                while operator == "+"
                    && !left.has_error()
                    && left.kind() == node.kind()
                    && field(left, "operator")?.kind() == "+"
                {
                    operands.push(self.child(left, "right"));
                    left = field(left, "left")?;
                }
                operands.push(self.expr(left));
                operands.reverse();
                Expr::operator(operator, operands)
            }
            "unary_expression" => Expr::operator(operator, [self.child(node, "operand")]),
            "update_expression" => {
                let operator = if part(node, "++").is_some() { "++" } else { "--" };
                Expr::step(self.inner(node), operator, text.starts_with(operator))
            }
            "assignment_expression" => {
                match (
                    self.child(node, "left"),
                    operator.strip_suffix('=')?,
                    self.child(node, "right"),
                ) {
                    (target, "", value) => Expr::assign(target, value),
                    (target, operator, value) => {
                        Expr::assign(target.again(), Expr::operator(operator, [target, value]))
                    }
                }
            }
            "ternary_expression" | "if_statement" => Expr::branch(
                self.child(node, "condition"),
                self.child(node, "consequence"),
                self.child(node, "alternative"),
            ),
            "cast_expression" => Expr::Cast(
                Box::new(self.child(node, "value")),
                self.type_name(field(node, "type")?),
            ),
            "instanceof_expression" => {
                let value = self.child(node, "left");
                let ty = self.type_name(field(node, "right")?);
                let value = match field(node, "name") {
                    Some(name) => Expr::declare(&self.0.name(Some(name)), value.typed(ty.clone())),
                    None => value,
                };
                Expr::Is(Box::new(value), ty)
            }
            "switch_expression" => self.switch(node)?,
            _ => return None,
        })
    }

    fn statement(&mut self, node: Node) -> Option<Expr> {
        let name = || part(node, "identifier").map(|name| self.0.name(Some(name)));
        let label = || {
            let statement = node.parent().filter(|parent| parent.kind() == "labeled_statement")?;
            Some(self.0.name(part(statement, "identifier")))
        };
        Some(match node.kind() {
            "block" => Expr::Block(self.all(parts(node))),
            ";" | "assert_statement" => Expr::NULL,
            "synchronized_statement" => self.child(node, "body"),
            "local_variable_declaration" => Expr::Run(
                fields(node, "declarator")
                    .into_iter()
                    .map(|declarator| self.variable(node, declarator))
                    .collect(),
            ),
            "resource" if field(node, "name").is_some() => self.variable(node, node),
            "resource" => self.inner(node),
            "return_statement" => Expr::Return(None, Box::new(self.inner(node))),
            "throw_statement" => Expr::Throw(Box::new(self.inner(node))),
            "yield_statement" => Expr::Break(YIELD.into(), Box::new(self.inner(node))),
            "break_statement" => Expr::leave(name().as_deref().unwrap_or(NEAREST)),
            "continue_statement" => Expr::Continue(name()),
            "labeled_statement" => {
                Expr::Labeled(name()?, Box::new(self.expr(*parts(node).last()?)))
            }
            "while_statement" => Expr::repeat(
                label(),
                None,
                self.child(node, "condition"),
                self.child(node, "body"),
                Expr::NULL,
            ),
            "do_statement" => Expr::repeat_until_false(
                label(),
                self.child(node, "body"),
                self.child(node, "condition"),
            ),
            "for_statement" => {
                let label = label();
                let mut code = self.all(fields(node, "init"));
                let test =
                    field(node, "condition").map_or(Expr::constant(true), |test| self.expr(test));
                code.push(Expr::repeat(
                    label,
                    None,
                    test,
                    self.child(node, "body"),
                    Expr::Run(self.all(fields(node, "update"))),
                ));
                Expr::Block(code)
            }
            "enhanced_for_statement" => {
                let label = label();
                let name = self.0.name(field(node, "name"));
                let items = self.child(node, "value");
                let item = Box::new(Expr::Name(name.clone()));
                let declaration = Expr::Declare(name.clone(), self.declared_type(node, node), item);
                Expr::repeat(
                    label,
                    Some(name),
                    items,
                    Expr::Block(vec![declaration, self.child(node, "body")]),
                    Expr::NULL,
                )
            }
            "try_statement" | "try_with_resources_statement" => {
                let body = self.with_resources(node);
                let mut catches = Vec::new();
                for clause in parts(node).into_iter().filter(|part| part.kind() == "catch_clause") {
                    let parameter = part(clause, "catch_formal_parameter")?;
                    let types = parts_of(parameter, "catch_type")
                        .into_iter()
                        .map(|ty| self.type_name(ty))
                        .collect();
                    catches.push(Catch {
                        name: self.0.name(field(parameter, "name")),
                        types,
                        body: self.child(clause, "body"),
                    });
                }
                Expr::Try(
                    Box::new(body),
                    catches,
                    part(node, "finally_clause").map(|clause| Box::new(self.inner(clause))),
                )
            }
            _ => Expr::LocalClass(self.declaration(node, &["static", "local"])?),
        })
    }

    /// The body of a `try`, after which its resources are closed, the last one first.
    fn with_resources(&mut self, node: Node) -> Expr {
        const MOST_NESTED: usize = 64;
        let resources = self.all(parts_of(node, "resource_specification"));
        if resources.len() > MOST_NESTED {
            let reason = format!("a `try` has more than {MOST_NESTED} resources");
            return Expr::Skipped(cause::LIMIT, reason, Place::NONE);
        }
        resources.into_iter().rev().fold(self.child(node, "body"), |body, resource| {
            let name = Str::from("<resource>");
            let held = || Expr::Name(name.clone());
            let is_null = Expr::operator("==", [held(), Expr::NULL]);
            let close =
                Expr::branch(is_null, Expr::NULL, held().method("close", Vec::new(), Place::NONE));
            let guarded = Expr::Try(Box::new(body), Vec::new(), Some(Box::new(close)));
            Expr::Block(vec![Expr::declare(&name, resource), guarded])
        })
    }

    fn variable(&mut self, node: Node, declarator: Node) -> Expr {
        let value = self.0.refusal(declarator).unwrap_or_else(|| self.child(declarator, "value"));
        Expr::Declare(
            self.0.name(field(declarator, "name")),
            self.declared_type(node, declarator),
            Box::new(value),
        )
    }

    /// The tests jump out of nested blocks, so that one arm can fall into the next.
    fn switch(&mut self, node: Node) -> Option<Expr> {
        const MOST_ARMS: usize = 2_000;
        let subject = Str::from("<subject>");
        let mut tests = vec![Expr::declare(&subject, self.child(node, "condition"))];
        let mut arms = Vec::new();
        let mut otherwise = Str::from(YIELD);
        let nodes = parts(field(node, "body")?);
        if nodes.len() > MOST_ARMS || nodes.iter().any(Node::is_error) {
            return None;
        }
        for (at, arm) in nodes.into_iter().enumerate() {
            let name = Str::from(format!("<arm {at}>"));
            let (labels, code): (Vec<Node>, Vec<Node>) =
                parts(arm).into_iter().partition(|part| part.kind() == "switch_label");
            for label in labels {
                if self.0.text(label).ends_with("default") {
                    otherwise = name.clone();
                }
                let (guards, cases): (Vec<Node>, Vec<Node>) =
                    parts(label).into_iter().partition(|part| part.kind() == "guard");
                for case in cases {
                    let mut test = self.case(&subject, case)?;
                    for guard in &guards {
                        test = Expr::operator("&&", [test, self.inner(*guard)]);
                    }
                    tests.push(Expr::branch(test, Expr::leave(&name), Expr::NULL));
                }
            }
            let code = Expr::Run(self.all(code));
            arms.push((
                name,
                if arm.kind() == "switch_rule" {
                    Expr::Break(YIELD.into(), Box::new(code))
                } else {
                    code
                },
            ));
        }
        tests.push(Expr::leave(&otherwise));
        let body = arms.into_iter().fold(Expr::Run(tests), |inner, (name, code)| {
            Expr::Run(vec![Expr::Labeled(name, Box::new(inner)), code])
        });
        Some(Expr::Block(vec![Expr::Labeled(
            YIELD.into(),
            Box::new(Expr::Labeled(NEAREST.into(), Box::new(body))),
        )]))
    }

    fn case(&mut self, subject: &Str, case: Node) -> Option<Expr> {
        let subject = Expr::Name(subject.clone());
        Some(match case.kind() {
            "pattern" => {
                let [ty, name] = parts_of(case, "type_pattern")[..] else { return None };
                let ty = self.type_name(ty);
                Expr::Is(
                    Box::new(Expr::declare(&self.0.name(Some(name)), subject.typed(ty.clone()))),
                    ty,
                )
            }
            // A bare name may be a constant of the subject's enum.
            "identifier" => Expr::operator(
                "case",
                [subject, self.expr(case), Expr::constant(self.0.text(case))],
            ),
            _ => Expr::operator("equals", [subject, self.expr(case)]),
        })
    }
}
