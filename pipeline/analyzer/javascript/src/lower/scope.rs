//! Resolves names to slots. Blocks share their function's frame; only loop bodies get frames of
//! their own.

use std::cell::RefCell;
use std::rc::Rc;

use oxc_ast::ast::{
    BindingPattern, Declaration, ExportDefaultDeclarationKind, ForStatementInit, ForStatementLeft,
    Statement, VariableDeclaration,
};
use rustc_hash::FxHashMap;

use super::Lowerer;
use crate::Node;
use crate::engine::{Slot, Str};

pub struct Scope {
    parent: Option<Rc<Scope>>,
    /// How many frames enclose this scope's.
    level: u32,
    names: RefCell<FxHashMap<Box<str>, Binding>>,
}

#[derive(Clone)]
struct Binding {
    index: u32,
    /// For an import: the export to read from the module in that slot.
    export: Option<Str>,
    /// Declared by `var`, `let` or `const`.
    is_variable: bool,
}

impl Scope {
    pub fn frame(parent: Option<Rc<Scope>>) -> Rc<Scope> {
        let level = parent.as_ref().map_or(0, |parent| parent.level + 1);
        Rc::new(Scope { parent, level, names: RefCell::default() })
    }

    pub fn bind(&self, name: &str, index: u32, export: Option<Str>) {
        self.names.borrow_mut().insert(name.into(), Binding { index, export, is_variable: false });
    }

    fn find(&self, name: &str) -> Option<(&Scope, Binding)> {
        let mut scopes = std::iter::successors(Some(self), |scope| scope.parent.as_deref());
        scopes.find_map(|scope| Some((scope, scope.names.borrow().get(name)?.clone())))
    }

    pub fn resolve(&self, name: &str) -> Option<(Slot, Option<Str>)> {
        let (scope, Binding { index, export, .. }) = self.find(name)?;
        Some((Slot { depth: self.level - scope.level, index }, export))
    }

    pub fn level(&self) -> u32 {
        self.level
    }

    /// For a name declared by `var`, `let` or `const`: how many frames enclose its own.
    pub fn variable_level(&self, name: &str) -> Option<u32> {
        self.find(name).filter(|(_, binding)| binding.is_variable).map(|(scope, _)| scope.level)
    }
}

impl<'a> Lowerer<'a, '_> {
    /// The name's slot in the current scope, made if it is new there.
    pub(super) fn declare(&mut self, name: &str) -> Slot {
        if let Some(Binding { index, export: None, .. }) = self.scope.names.borrow().get(name) {
            return Slot { depth: 0, index: *index };
        }
        let slot = self.temporary();
        self.scope.bind(name, slot.index, None);
        slot
    }

    pub(super) fn in_block<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let block = Scope {
            parent: Some(self.scope.clone()),
            level: self.scope.level,
            names: RefCell::default(),
        };
        let outer = std::mem::replace(&mut self.scope, Rc::new(block));
        let result = lower(self);
        self.scope = outer;
        result
    }

    /// Closures made in one turn of a loop must keep that turn's variables.
    pub(super) fn in_frame(&mut self, lower: impl FnOnce(&mut Self) -> Node) -> Node {
        let inner = Scope::frame(Some(self.scope.clone()));
        let outer = (std::mem::replace(&mut self.scope, inner), std::mem::take(&mut self.slots));
        let body = lower(self);
        let node = Node::Scope(self.slots, Box::new(body));
        (self.scope, self.slots) = outer;
        node
    }

    pub(super) fn declare_pattern(&mut self, pattern: &BindingPattern<'a>) {
        match pattern {
            BindingPattern::BindingIdentifier(identifier) => {
                self.declare(&identifier.name);
            }
            pattern => {
                for identifier in pattern.get_binding_identifiers() {
                    self.declare(&identifier.name);
                }
            }
        }
    }

    pub(super) fn declare_all(&mut self, declaration: &VariableDeclaration<'a>) {
        for declarator in declaration.declarations.iter().filter(|_| !declaration.declare) {
            self.declare_pattern(&declarator.id);
            if let Some(name) = declarator.id.get_identifier_name()
                && let Some(binding) = self.scope.names.borrow_mut().get_mut(name.as_str())
            {
                binding.is_variable = true;
            }
        }
    }

    /// Declares what these statements declare for their block.
    pub(super) fn declare_lexical(&mut self, statements: &'a [Statement<'a>]) {
        for statement in statements {
            let name = match (declaration_in(statement), statement) {
                (Some(Declaration::VariableDeclaration(variables)), _)
                    if !variables.kind.is_var() =>
                {
                    self.declare_all(variables);
                    None
                }
                (Some(Declaration::FunctionDeclaration(function)), _)
                    if function.body.is_some() =>
                {
                    function.id.as_ref()
                }
                (Some(Declaration::ClassDeclaration(class)), _) if !class.declare => {
                    class.id.as_ref()
                }
                (Some(Declaration::TSEnumDeclaration(declaration)), _) => Some(&declaration.id),
                (Some(Declaration::TSNamespaceDeclaration(namespace)), _) if !namespace.declare => {
                    Some(&namespace.id)
                }
                (Some(Declaration::TSImportEqualsDeclaration(import)), _) => Some(&import.id),
                (_, Statement::ExportDefaultDeclaration(export)) => match &export.declaration {
                    ExportDefaultDeclarationKind::FunctionDeclaration(function) => {
                        function.id.as_ref()
                    }
                    ExportDefaultDeclarationKind::ClassDeclaration(class) => class.id.as_ref(),
                    _ => None,
                },
                _ => None,
            };
            if let Some(identifier) = name {
                self.declare(&identifier.name);
            }
        }
    }

    /// Declares every `var` of a function's body, however deep in its blocks.
    pub(super) fn declare_hoisted(&mut self, statements: &'a [Statement<'a>]) {
        let mut work: Vec<&'a Statement<'a>> = statements.iter().collect();
        while let Some(statement) = work.pop() {
            let mut variables = None;
            let left = |left: &'a ForStatementLeft<'a>| match left {
                ForStatementLeft::VariableDeclaration(declaration) => Some(&**declaration),
                _ => None,
            };
            match statement {
                Statement::BlockStatement(block) => work.extend(&block.body),
                Statement::IfStatement(branch) => {
                    work.extend([&branch.consequent].into_iter().chain(&branch.alternate))
                }
                Statement::WhileStatement(repeat) => work.push(&repeat.body),
                Statement::DoWhileStatement(repeat) => work.push(&repeat.body),
                Statement::LabeledStatement(labeled) => work.push(&labeled.body),
                Statement::SwitchStatement(switch) => {
                    work.extend(switch.cases.iter().flat_map(|case| &case.consequent))
                }
                Statement::TryStatement(attempt) => {
                    work.extend(&attempt.block.body);
                    work.extend(attempt.handler.iter().flat_map(|handler| &handler.body.body));
                    work.extend(attempt.finalizer.iter().flat_map(|block| &block.body));
                }
                Statement::ForStatement(repeat) => {
                    if let Some(ForStatementInit::VariableDeclaration(declaration)) = &repeat.init {
                        variables = Some(&**declaration);
                    }
                    work.push(&repeat.body);
                }
                Statement::ForInStatement(repeat) => {
                    variables = left(&repeat.left);
                    work.push(&repeat.body);
                }
                Statement::ForOfStatement(repeat) => {
                    variables = left(&repeat.left);
                    work.push(&repeat.body);
                }
                statement => {
                    if let Some(Declaration::VariableDeclaration(declaration)) =
                        declaration_in(statement)
                    {
                        variables = Some(&**declaration);
                    }
                }
            }
            if let Some(variables) = variables.filter(|variables| variables.kind.is_var()) {
                self.declare_all(variables);
            }
        }
    }
}

/// The declaration that a statement is, or exports.
pub fn declaration_in<'a>(statement: &'a Statement<'a>) -> Option<&'a Declaration<'a>> {
    match statement {
        Statement::ExportDeclaration(export) => Some(&export.declaration),
        statement => statement.as_declaration(),
    }
}
