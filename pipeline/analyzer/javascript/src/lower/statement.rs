//! Statements and declarations.

use oxc_ast::ast::{
    AssignmentTarget, Declaration, Expression, ForStatement, ForStatementInit, ForStatementLeft,
    LabelIdentifier, Statement, SwitchStatement, TSEnumDeclaration, TSModuleReference,
    TSNamespaceDeclaration, TSNamespaceDeclarationBody, TryStatement, VariableDeclaration,
};
use oxc_span::GetSpan;

use super::module::declared_names;
use super::pattern::bound_name;
use super::scope::{Kind, declaration_in};
use super::{Lowerer, Target};
use crate::Node;
use crate::engine::{Argument, Callee, Loop, RETURN, Slot, Try, Value};
use crate::runtime::{iterate, modules, object, operators};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Walk {
    Items,
    AwaitedItems,
    Keys,
}

/// Whether a statement is a loop, under any labels.
fn is_loop(statement: &Statement) -> bool {
    match statement {
        Statement::LabeledStatement(labeled) => is_loop(&labeled.body),
        _ => statement.is_iteration_statement(),
    }
}

impl<'a> Lowerer<'a, '_> {
    /// Statements whose names have been declared: function declarations first, then the rest.
    pub(super) fn body(&mut self, statements: &'a [Statement<'a>], out: &mut Vec<Node>) {
        self.hoist_functions(statements, out);
        self.statements(statements, out);
    }

    pub(super) fn hoist_functions(&mut self, statements: &'a [Statement<'a>], out: &mut Vec<Node>) {
        for statement in statements {
            if let Some(Declaration::FunctionDeclaration(function)) = declaration_in(statement)
                && let (Some(identifier), Some(_)) = (&function.id, &function.body)
            {
                let closure = self.function(function, &identifier.name);
                out.push(self.initialize(&identifier.name, closure));
            }
        }
    }

    pub(super) fn statements(&mut self, statements: &'a [Statement<'a>], out: &mut Vec<Node>) {
        for statement in statements {
            let node = self.statement(statement);
            if !matches!(node, Node::Constant(_)) {
                out.push(node);
            }
        }
    }

    pub(super) fn block(&mut self, statements: &'a [Statement<'a>]) -> Node {
        self.in_block(|this| {
            let mut out = Vec::with_capacity(statements.len());
            this.declare_lexical(statements, &mut out);
            this.body(statements, &mut out);
            Node::sequence(out)
        })
    }

    fn statement(&mut self, statement: &'a Statement<'a>) -> Node {
        self.nested(statement.span(), |this| this.plain_statement(statement))
    }

    fn plain_statement(&mut self, statement: &'a Statement<'a>) -> Node {
        if let Some(declaration) = declaration_in(statement) {
            return self.declaration(declaration);
        }
        match statement {
            Statement::ExpressionStatement(statement) => self.effect(&statement.expression),
            Statement::BlockStatement(block) => self.block(&block.body),
            Statement::IfStatement(branch) => {
                let condition = self.expression(&branch.test);
                let then = self.statement(&branch.consequent);
                let otherwise =
                    branch.alternate.as_ref().map_or(Node::NOTHING, |other| self.statement(other));
                Node::branch(condition, then, otherwise)
            }
            Statement::ReturnStatement(statement) => {
                Node::jump(RETURN, self.optional(statement.argument.as_ref()))
            }
            Statement::ThrowStatement(throw) => Node::at(
                self.place(throw.span),
                Node::Throw(Box::new(self.expression(&throw.argument))),
            ),
            Statement::TryStatement(attempt) => self.try_statement(attempt),
            Statement::SwitchStatement(switch) => self.switch(switch),
            Statement::ForStatement(repeat) => self.for_statement(repeat),
            Statement::WhileStatement(repeat) => self.breakable_loop(|this| {
                let test = this.expression(&repeat.test);
                let body = this.in_frame(|this| this.turn(&repeat.body));
                Node::Loop(Box::new(Loop { test, body }))
            }),
            Statement::DoWhileStatement(repeat) => self.breakable_loop(|this| {
                let turn = this.in_frame(|this| this.turn(&repeat.body));
                let test = this.expression(&repeat.test);
                let leave = this.leave(None, false);
                let body = Node::sequence(vec![turn, Node::branch(test, Node::NOTHING, leave)]);
                Node::Loop(Box::new(Loop { test: Node::constant(true), body }))
            }),
            Statement::ForOfStatement(repeat) => {
                let walk = if repeat.r#await { Walk::AwaitedItems } else { Walk::Items };
                self.for_each(&repeat.left, &repeat.right, walk, &repeat.body)
            }
            Statement::ForInStatement(repeat) => {
                self.for_each(&repeat.left, &repeat.right, Walk::Keys, &repeat.body)
            }
            Statement::BreakStatement(statement) => self.leave(statement.label.as_ref(), false),
            Statement::ContinueStatement(statement) => self.leave(statement.label.as_ref(), true),
            Statement::LabeledStatement(labeled) if is_loop(&labeled.body) => {
                self.loop_names.push(labeled.label.name.as_str());
                self.statement(&labeled.body)
            }
            Statement::LabeledStatement(labeled) => {
                let names = vec![labeled.label.name.as_str()];
                let exit = self.new_label();
                self.within(Target { names, is_breakable: false, exit, next_turn: None }, |this| {
                    this.statement(&labeled.body)
                })
            }
            Statement::WithStatement(with) => self.unsupported("`with`", with.span),
            Statement::ExportDefaultDeclaration(export) => self.default_export(export),
            Statement::TSExportAssignment(export) => {
                let module = self.variable("module", export.span);
                let value = self.expression(&export.expression);
                self.assign_member(module, self.name("exports"), value)
            }
            _ => Node::NOTHING,
        }
    }

    /// An expression whose value is not used. In a bundle's lazily started modules, these are the
    /// declarations.
    fn effect(&mut self, expression: &'a Expression<'a>) -> Node {
        match expression {
            Expression::SequenceExpression(sequence) => self.nested(sequence.span, |this| {
                Node::sequence(sequence.expressions.iter().map(|item| this.effect(item)).collect())
            }),
            Expression::AssignmentExpression(assignment)
                if let (true, AssignmentTarget::AssignmentTargetIdentifier(target)) =
                    (assignment.operator.is_assign(), &assignment.left) =>
            {
                let value = self.initial_value(&target.name, &assignment.right);
                self.assign_name(&target.name, target.span, value)
            }
            Expression::YieldExpression(give) => self.give(give),
            Expression::CallExpression(call) if call.is_require_call() => {
                Node::unary(modules::for_effects, self.expression(expression))
            }
            expression => self.expression(expression),
        }
    }

    pub(super) fn optional(&mut self, expression: Option<&'a Expression<'a>>) -> Node {
        expression.map_or(Node::NOTHING, |expression| self.expression(expression))
    }

    fn declaration(&mut self, declaration: &'a Declaration<'a>) -> Node {
        match declaration {
            Declaration::VariableDeclaration(variables) => self.variables(variables),
            Declaration::ClassDeclaration(class) if !class.declare => {
                let name = class.name().map_or("", |name| name.as_str());
                let value = self.class(class, name);
                self.initialize(name, value)
            }
            Declaration::TSEnumDeclaration(declaration) => self.enumeration(declaration),
            Declaration::TSNamespaceDeclaration(namespace) if !namespace.declare => {
                self.namespace(namespace)
            }
            Declaration::TSImportEqualsDeclaration(import) => {
                let value = match &import.module_reference {
                    TSModuleReference::ExternalModuleReference(module) => {
                        let specifier =
                            vec![Argument::Plain(Node::constant(module.expression.value.as_str()))];
                        let require = self.variable("require", import.span);
                        Node::call(Callee::Function(require), specifier, self.place(import.span))
                    }
                    _ => self.unsupported("an import alias", import.span),
                };
                self.initialize(&import.id.name, value)
            }
            _ => Node::NOTHING,
        }
    }

    fn variables(&mut self, variables: &'a VariableDeclaration<'a>) -> Node {
        if variables.kind.is_using() {
            return self.unsupported("`using`", variables.span);
        }
        let mut out = Vec::with_capacity(variables.declarations.len());
        for declarator in &variables.declarations {
            if let Some(init) = &declarator.init {
                let value = self.initial_value(bound_name(&declarator.id), init);
                self.bind_pattern(&declarator.id, value, &mut out);
            } else if !variables.kind.is_var() && !variables.declare {
                self.bind_pattern(&declarator.id, Node::NOTHING, &mut out);
            }
        }
        Node::sequence(out)
    }

    fn within(&mut self, target: Target<'a>, lower: impl FnOnce(&mut Self) -> Node) -> Node {
        let exit = target.exit;
        self.targets.push(target);
        let body = lower(self);
        self.targets.pop();
        self.close_label(exit, body)
    }

    fn breakable_loop(&mut self, lower: impl FnOnce(&mut Self) -> Node) -> Node {
        let names = std::mem::take(&mut self.loop_names);
        let exit = self.new_label();
        let next_turn = self.new_label();
        self.within(Target { names, is_breakable: true, exit, next_turn: Some(next_turn) }, lower)
    }

    /// A loop's body, up to where `continue` goes.
    fn turn(&mut self, body: &'a Statement<'a>) -> Node {
        let body = self.statement(body);
        match self.targets.last().and_then(|target| target.next_turn) {
            Some(label) => self.close_label(label, body),
            None => body,
        }
    }

    fn leave(&mut self, name: Option<&LabelIdentifier<'a>>, continues: bool) -> Node {
        let label = self.targets.iter().rev().find_map(|target| {
            let is_meant =
                name.map_or(target.is_breakable, |name| target.names.contains(&name.name.as_str()));
            if continues { target.next_turn } else { Some(target.exit) }.filter(|_| is_meant)
        });
        label.map_or(Node::NOTHING, |label| self.jump(label, Node::NOTHING))
    }

    fn for_statement(&mut self, repeat: &'a ForStatement<'a>) -> Node {
        self.breakable_loop(|this| {
            this.in_block(|this| {
                let mut counters = Vec::new();
                let is_constant = matches!(&repeat.init, Some(ForStatementInit::VariableDeclaration(it)) if it.kind.is_const());
                let kind = if is_constant { Kind::Constant } else { Kind::Mutable };
                let init = match &repeat.init {
                    Some(ForStatementInit::VariableDeclaration(variables)) => {
                        if !variables.kind.is_var() {
                            let names = variables
                                .declarations
                                .iter()
                                .flat_map(|d| d.id.get_binding_identifiers());
                            counters = names
                                .map(|id| (id.name.as_str(), this.declare_as(&id.name, kind, 0)))
                                .collect();
                        }
                        this.variables(variables)
                    }
                    init => this.optional(init.as_ref().and_then(ForStatementInit::as_expression)),
                };
                let test =
                    repeat.test.as_ref().map_or(Node::constant(true), |test| this.expression(test));
                let turn = this.in_frame(|this| {
                    let copies: Vec<(Slot, Slot)> = counters
                        .iter()
                        .map(|(name, outer)| (this.declare_as(name, kind, 0), Slot { depth: 1, ..*outer }))
                        .collect();
                    let mut out: Vec<_> = copies
                        .iter()
                        .map(|(own, outer)| Node::store(*own, Node::Load(*outer)))
                        .collect();
                    out.push(this.turn(&repeat.body));
                    out.extend(
                        copies.iter().map(|(own, outer)| Node::store(*outer, Node::Load(*own))),
                    );
                    Node::sequence(out)
                });
                let body = Node::sequence(vec![turn, this.optional(repeat.update.as_ref())]);
                Node::sequence(vec![init, Node::Loop(Box::new(Loop { test, body }))])
            })
        })
    }

    fn for_each(
        &mut self,
        left: &'a ForStatementLeft<'a>,
        source: &'a Expression<'a>,
        walk: Walk,
        body: &'a Statement<'a>,
    ) -> Node {
        let items = self.expression(source);
        self.breakable_loop(|this| {
            let slot = this.temporary();
            let turn = this.in_frame(|this| {
                let item = Node::Load(Slot { depth: 1, ..slot });
                let mut out = Vec::new();
                match left {
                    ForStatementLeft::VariableDeclaration(variables) => {
                        if !variables.kind.is_var() {
                            this.declare_all(variables);
                        }
                        if variables.kind.is_using() {
                            out.push(this.unsupported("`using`", variables.span));
                        }
                        if let Some(declarator) = variables.declarations.first() {
                            this.bind_pattern(&declarator.id, item, &mut out);
                        }
                    }
                    target => out.push(this.assign(target.to_assignment_target(), item)),
                }
                out.push(this.turn(body));
                Node::sequence(out)
            });
            Node::custom(move |m, frame| {
                let iterable = m.eval(&items, frame)?;
                let mut visit = |m: &mut crate::Machine, item| {
                    m.store(frame, slot, item);
                    m.eval(&turn, frame)
                };
                match walk {
                    Walk::Keys => iterate::each_key(m, &iterable, &mut visit)?,
                    _ => iterate::each(m, &iterable, walk == Walk::AwaitedItems, &mut visit)?,
                };
                Ok(Value::Undefined)
            })
        })
    }

    /// Each case is a label: jumping to it skips the cases before, and falling through needs
    /// nothing.
    fn switch(&mut self, switch: &'a SwitchStatement<'a>) -> Node {
        let mut out = Vec::new();
        let subject = self.expression(&switch.discriminant);
        let subject = self.hold(subject, &mut out);
        let exit = self.new_label();
        self.within(
            Target { names: Vec::new(), is_breakable: true, exit, next_turn: None },
            |this| {
                this.in_block(|this| {
                    this.scope.may_run_early.set(true);
                    switch
                        .cases
                        .iter()
                        .for_each(|case| this.declare_lexical(&case.consequent, &mut out));
                    switch
                        .cases
                        .iter()
                        .for_each(|case| this.hoist_functions(&case.consequent, &mut out));
                    let labels: Vec<_> = switch.cases.iter().map(|_| this.new_label()).collect();
                    let mut fallback = exit;
                    for (case, label) in switch.cases.iter().zip(&labels) {
                        match &case.test {
                            Some(test) => {
                                let test = Node::binary(
                                    operators::strict_equal,
                                    Node::Load(subject),
                                    this.expression(test),
                                );
                                out.push(Node::branch(
                                    test,
                                    this.jump(*label, Node::NOTHING),
                                    Node::NOTHING,
                                ));
                            }
                            None => fallback = *label,
                        }
                    }
                    out.push(this.jump(fallback, Node::NOTHING));
                    for (case, label) in switch.cases.iter().zip(labels) {
                        out = vec![Node::labeled(label, Node::sequence(out))];
                        this.statements(&case.consequent, &mut out);
                    }
                    Node::sequence(out)
                })
            },
        )
    }

    fn try_statement(&mut self, attempt: &'a TryStatement<'a>) -> Node {
        self.facts.has_try.set(true);
        let body = self.block(&attempt.block.body);
        let handler = attempt.handler.as_ref().map(|handler| {
            self.in_block(|this| {
                let slot = this.temporary();
                let mut out = Vec::new();
                if let Some(parameter) = &handler.param {
                    this.declare_pattern(&parameter.pattern);
                    this.bind_pattern(&parameter.pattern, Node::Load(slot), &mut out);
                }
                out.push(this.block(&handler.body.body));
                (slot, Node::sequence(out))
            })
        });
        let finally = attempt.finalizer.as_ref().map(|block| self.block(&block.body));
        Node::Try(Box::new(Try { body, handler, finally }))
    }

    /// The object behind an enum or namespace, which several declarations may add to.
    fn open_container(&mut self, name: &str, out: &mut Vec<Node>) -> Slot {
        let slot = self.declare(name);
        let fresh = Node::custom(|m, _| Ok(object::new_object(m).into()));
        self.hold(Node::store(slot, Node::Or(Box::new([Node::Load(slot), fresh]))), out)
    }

    fn enumeration(&mut self, declaration: &'a TSEnumDeclaration<'a>) -> Node {
        let mut out = Vec::new();
        let container = self.open_container(&declaration.id.name, &mut out);
        self.in_block(|this| {
            let mut next = Node::Constant(Value::Float(0.0));
            for member in &declaration.body.members {
                let value =
                    member.initializer.as_ref().map_or(next, |value| this.expression(value));
                let name = this.name(&member.id.static_name());
                let slot = this.declare(&name);
                out.push(Node::store(slot, value));
                out.push(Node::custom(move |m, frame| {
                    let container = frame.get(container.index);
                    let value = frame.get(slot.index);
                    if matches!(value, Value::Float(_)) {
                        object::set_computed(m, &container, &value, name.clone().into())?;
                    }
                    object::set(m, &container, &name, value)
                }));
                next = Node::binary(
                    operators::add,
                    Node::Load(slot),
                    Node::Constant(Value::Float(1.0)),
                );
            }
        });
        Node::sequence(out)
    }

    fn namespace(&mut self, namespace: &'a TSNamespaceDeclaration<'a>) -> Node {
        let mut out = Vec::new();
        let container = self.open_container(&namespace.id.name, &mut out);
        self.in_block(|this| {
            let names = match &namespace.body {
                TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                    out.push(this.nested(inner.span, |this| this.namespace(inner)));
                    vec![inner.id.name.as_str()]
                }
                TSNamespaceDeclarationBody::TSModuleBlock(block) => {
                    this.declare_hoisted(&block.body);
                    this.declare_lexical(&block.body, &mut out);
                    this.body(&block.body, &mut out);
                    let exported =
                        block.body.iter().filter(|s| matches!(s, Statement::ExportDeclaration(_)));
                    exported.filter_map(declaration_in).flat_map(declared_names).collect()
                }
            };
            for name in names {
                let value = this.variable(name, oxc_span::Span::empty(namespace.span.end));
                out.push(this.assign_member(Node::Load(container), this.name(name), value));
            }
        });
        Node::sequence(out)
    }
}
