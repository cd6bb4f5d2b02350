//! Resolves names to slots. Blocks share their function's frame; only loop bodies get frames of
//! their own.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use oxc_ast::ast::{
    BindingPattern, Declaration, ExportDefaultDeclarationKind, ForStatementInit, ForStatementLeft,
    Statement, VariableDeclaration,
};
use rustc_hash::FxHashMap;

use super::Lowerer;
use crate::Node;
use crate::engine::{Slot, Str, Value};
use crate::runtime::errors;

pub struct Scope {
    parent: Option<Rc<Scope>>,
    /// How many frames enclose this scope's.
    level: u32,
    names: RefCell<FxHashMap<Box<str>, Binding>>,
    /// Code in it may run before the declarations around it have: that of a function declaration,
    /// or of a `switch`.
    pub may_run_early: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Mutable,
    Constant,
    /// A function expression's own name, which only strict code is refused to assign.
    OwnName,
    Parameter,
}

#[derive(Clone)]
struct Binding {
    index: u32,
    /// For an import: the export to read from the module in that slot.
    export: Option<Str>,
    /// Declared by `var`, `let` or `const`.
    is_variable: bool,
    kind: Kind,
    /// The offset in the source from which it has a value.
    ready: u32,
}

impl Scope {
    pub fn frame(parent: Option<Rc<Scope>>) -> Rc<Scope> {
        let level = parent.as_ref().map_or(0, |parent| parent.level + 1);
        Rc::new(Scope { parent, level, names: RefCell::default(), may_run_early: Cell::default() })
    }

    pub fn bind(&self, name: &str, index: u32, export: Option<Str>) {
        self.names.borrow_mut().insert(
            name.into(),
            Binding { index, export, is_variable: false, kind: Kind::Mutable, ready: 0 },
        );
    }

    pub fn restrict(&self, name: &str, kind: Kind, ready: u32) {
        if let Some(binding) = self.names.borrow_mut().get_mut(name) {
            binding.kind = kind;
            binding.ready = ready;
        }
    }

    pub fn kind(&self, name: &str) -> Option<Kind> {
        self.find(name).map(|(_, binding)| binding.kind)
    }

    /// Whether a use at this offset may come before the declaration has run.
    pub fn may_be_early(&self, name: &str, offset: u32) -> bool {
        let Some((home, binding)) = self.find(name).filter(|(_, it)| it.ready > 0) else {
            return false;
        };
        if binding.kind == Kind::Parameter {
            return offset < binding.ready && home.level == self.level;
        }
        let scopes = std::iter::successors(Some(self), |scope| scope.parent.as_deref());
        let mut inner = scopes.take_while(|scope| !std::ptr::eq(*scope, home)).chain([home]);
        offset < binding.ready || inner.any(|scope| scope.may_run_early.get())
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

    pub(super) fn declare_as(&mut self, name: &str, kind: Kind, ready: u32) -> Slot {
        let slot = self.declare(name);
        // Our own models are known to wait for their declarations.
        if self.mode.is_package() {
            self.scope.restrict(name, kind, ready);
        }
        slot
    }

    /// Marks variables as having no value yet.
    pub(super) fn uninitialized(&self, slots: Vec<Slot>) -> Option<Node> {
        (self.mode.is_package() && !slots.is_empty()).then(|| {
            Node::custom(move |m, frame| {
                slots.iter().for_each(|slot| m.store(frame, *slot, errors::uninitialized(m)));
                Ok(Value::Undefined)
            })
        })
    }

    pub(super) fn in_block<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let block = Scope {
            parent: Some(self.scope.clone()),
            level: self.scope.level,
            names: RefCell::default(),
            may_run_early: Cell::default(),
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

    /// Gives the slots of those that have no value until their declaration runs.
    pub(super) fn declare_all(&mut self, declaration: &VariableDeclaration<'a>) -> Vec<Slot> {
        let mut slots = Vec::new();
        let kind = if declaration.kind.is_const() { Kind::Constant } else { Kind::Mutable };
        for declarator in declaration.declarations.iter().filter(|_| !declaration.declare) {
            self.declare_pattern(&declarator.id);
            if let Some(name) = declarator.id.get_identifier_name()
                && let Some(binding) = self.scope.names.borrow_mut().get_mut(name.as_str())
            {
                binding.is_variable = true;
            }
            if !declaration.kind.is_var() {
                let names = declarator.id.get_binding_identifiers();
                slots.extend(
                    names.iter().map(|id| self.declare_as(&id.name, kind, declarator.span.end)),
                );
            }
        }
        slots
    }

    /// Declares what these statements declare for their block.
    pub(super) fn declare_lexical(&mut self, statements: &'a [Statement<'a>], out: &mut Vec<Node>) {
        let mut slots = Vec::new();
        for statement in statements {
            let name = match (declaration_in(statement), statement) {
                (Some(Declaration::VariableDeclaration(variables)), _)
                    if !variables.kind.is_var() =>
                {
                    slots.extend(self.declare_all(variables));
                    None
                }
                (Some(Declaration::FunctionDeclaration(function)), _)
                    if function.body.is_some() =>
                {
                    function.id.as_ref()
                }
                (Some(Declaration::ClassDeclaration(class)), _) if !class.declare => {
                    let name = class.id.iter().map(|id| &id.name);
                    slots.extend(
                        name.map(|name| self.declare_as(name, Kind::Mutable, class.span.end)),
                    );
                    None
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
        out.extend(self.uninitialized(slots));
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
