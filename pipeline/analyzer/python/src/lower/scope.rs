//! Which names each block binds, and where a name lives at run time.

use std::cell::Cell;
use std::rc::Rc;

use ruff_python_ast::name::Name;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Pattern, Stmt};
use rustc_hash::FxHashMap;

use crate::engine::Slot;
use crate::syntax::blocks;

/// The slot of a module, class or `eval` frame that holds its namespace.
pub const NAMESPACE: u32 = 0;
/// The slot of a class frame that holds the finished class.
pub const CLASS_CELL: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScopeKind {
    Module,
    Class,
    /// The locals of `eval` and `exec`: any name may be there.
    Dynamic,
    Function,
    /// Annotations and type parameters, which see the class around them.
    Annotation,
}

pub struct Binding {
    slot: u32,
    /// It may hold different values over time.
    is_rebound: bool,
}

pub struct Scope {
    pub kind: ScopeKind,
    names: FxHashMap<Name, Binding>,
    globals: Vec<Name>,
    parent: Option<Rc<Scope>>,
    slots: Cell<u32>,
    /// What the qualified names of its definitions start with.
    pub qualifier: String,
    /// The class whose name private names take.
    pub class_name: Option<Name>,
}

/// Where a name lives; the numbers count frames outwards.
#[derive(Clone, Copy)]
pub enum Location {
    Local(Slot),
    Namespace(u32),
    Global(u32),
}

impl Scope {
    pub fn new(kind: ScopeKind, parent: Option<&Rc<Scope>>) -> Scope {
        let reserved = if matches!(kind, ScopeKind::Function | ScopeKind::Annotation) {
            0
        } else {
            CLASS_CELL + 1
        };
        Scope {
            kind,
            names: FxHashMap::default(),
            globals: Vec::new(),
            parent: parent.cloned(),
            slots: Cell::new(reserved),
            qualifier: parent.map(|parent| parent.qualifier.clone()).unwrap_or_default(),
            class_name: parent.and_then(|parent| parent.class_name.clone()),
        }
    }

    pub fn slots(&self) -> u32 {
        self.slots.get()
    }

    pub fn temporary(&self) -> Slot {
        Slot { depth: 0, index: self.slots.replace(self.slots.get() + 1) }
    }

    pub fn bind(&mut self, name: &Name, is_repeated: bool) {
        if let Some(binding) = self.names.get_mut(name) {
            binding.is_rebound = true;
        } else {
            let has_slot = matches!(self.kind, ScopeKind::Function | ScopeKind::Annotation);
            let slot = if has_slot { self.temporary().index } else { NAMESPACE };
            self.names.insert(name.clone(), Binding { slot, is_rebound: is_repeated });
        }
    }

    /// Binds whatever a block assigns. `source` is its text, which spares most blocks a walk of
    /// their expressions.
    pub fn bind_block(&mut self, block: &[Stmt], source: &str) {
        let mut outer = Vec::new();
        self.bind_statements(block, false, &mut outer);
        if source.contains(":=") {
            Walruses(self).visit_body(block);
        }
        for name in outer.iter().chain(&self.globals) {
            self.names.remove(name);
        }
    }

    pub fn bind_walruses(&mut self, expression: &Expr) {
        Walruses(self).visit_expr(expression);
    }

    fn bind_statements(&mut self, block: &[Stmt], is_repeated: bool, outer: &mut Vec<Name>) {
        for statement in block {
            match statement {
                Stmt::FunctionDef(ast::StmtFunctionDef { name, .. })
                | Stmt::ClassDef(ast::StmtClassDef { name, .. }) => {
                    self.bind(&name.id, is_repeated);
                    continue;
                }
                Stmt::Assign(ast::StmtAssign { targets, .. })
                | Stmt::Delete(ast::StmtDelete { targets, .. }) => {
                    targets.iter().for_each(|target| self.bind_target(target, is_repeated));
                }
                Stmt::AugAssign(assign) => self.bind_target(&assign.target, true),
                Stmt::AnnAssign(assign) => self.bind_target(&assign.target, is_repeated),
                Stmt::TypeAlias(alias) => self.bind_target(&alias.name, is_repeated),
                Stmt::For(each) => self.bind_target(&each.target, true),
                Stmt::With(with) => {
                    let targets = with.items.iter().filter_map(|item| item.optional_vars.as_ref());
                    targets.for_each(|target| self.bind_target(target, is_repeated));
                }
                Stmt::Import(ast::StmtImport { names, .. })
                | Stmt::ImportFrom(ast::StmtImportFrom { names, .. }) => {
                    names.iter().for_each(|alias| self.bind(&bound_by_import(alias), is_repeated));
                }
                Stmt::Try(attempt) => {
                    for ast::ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
                        handler.name.iter().for_each(|name| self.bind(&name.id, true));
                    }
                }
                Stmt::Match(choice) => {
                    choice.cases.iter().for_each(|case| Captures(self).visit_pattern(&case.pattern))
                }
                Stmt::Global(global) if self.kind != ScopeKind::Module => {
                    self.globals.extend(global.names.iter().map(|name| name.id.clone()));
                }
                Stmt::Nonlocal(nonlocal) => {
                    outer.extend(nonlocal.names.iter().map(|name| name.id.clone()))
                }
                _ => {}
            }
            let is_repeated = is_repeated || matches!(statement, Stmt::For(_) | Stmt::While(_));
            for inner in blocks(statement) {
                self.bind_statements(inner, is_repeated, outer);
            }
        }
    }

    pub fn bind_target(&mut self, target: &Expr, is_repeated: bool) {
        match target {
            Expr::Name(name) => self.bind(&name.id, is_repeated),
            Expr::Starred(starred) => self.bind_target(&starred.value, is_repeated),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                elts.iter().for_each(|element| self.bind_target(element, is_repeated));
            }
            _ => {}
        }
    }

    fn chain(&self) -> impl Iterator<Item = (u32, &Scope)> {
        (0..).zip(std::iter::successors(Some(self), |scope| scope.parent.as_deref()))
    }

    pub fn module_depth(&self) -> u32 {
        self.chain().count() as u32 - 1
    }

    /// `past_namespace` looks beyond a class's namespace, as a read does when the name is not yet
    /// there.
    pub fn locate(&self, name: &str, past_namespace: bool) -> Location {
        let mut sees_class = !past_namespace;
        for (depth, scope) in self.chain() {
            if scope.globals.iter().any(|global| global == name) {
                break;
            }
            match (scope.kind, scope.names.get(name)) {
                (ScopeKind::Function | ScopeKind::Annotation, Some(binding)) => {
                    return Location::Local(Slot { depth, index: binding.slot });
                }
                (ScopeKind::Class, Some(_)) if sees_class => return Location::Namespace(depth),
                (ScopeKind::Class, None) if name == "__class__" && depth > 0 => {
                    return Location::Local(Slot { depth, index: CLASS_CELL });
                }
                (ScopeKind::Dynamic, _) if !past_namespace => return Location::Namespace(depth),
                (kind, _) => sees_class &= kind == ScopeKind::Annotation,
            }
        }
        Location::Global(self.module_depth())
    }

    /// Whether reading the name later might give another value than reading it now.
    pub fn may_change(&self, name: &str) -> bool {
        self.chain().any(|(_, scope)| match scope.names.get(name) {
            Some(binding) => binding.is_rebound || scope.kind == ScopeKind::Class,
            None => scope.kind == ScopeKind::Dynamic,
        })
    }

    /// The class cell and first parameter that `super()` stands on.
    pub fn method_slots(&self) -> Option<(Slot, Slot)> {
        let (depth, _) =
            self.chain().find(|(depth, scope)| *depth > 0 && scope.kind == ScopeKind::Class)?;
        let inside = self.chain().take(depth as usize);
        let (method, scope) =
            inside.filter(|(_, scope)| scope.kind == ScopeKind::Function).last()?;
        (scope.slots() > 0)
            .then_some((Slot { depth, index: CLASS_CELL }, Slot { depth: method, index: 0 }))
    }

    /// The variables of this function, in the order they were bound.
    pub fn variables(&self) -> Vec<(&Name, u32)> {
        let mut variables: Vec<_> =
            self.names.iter().map(|(name, binding)| (name, binding.slot)).collect();
        variables.sort_by_key(|(_, slot)| *slot);
        variables
    }
}

pub fn bound_by_import(alias: &ast::Alias) -> Name {
    match &alias.asname {
        Some(name) => name.id.clone(),
        None => {
            alias.name.split_once('.').map_or_else(|| alias.name.id.clone(), |(top, _)| top.into())
        }
    }
}

struct Walruses<'s>(&'s mut Scope);

impl Visitor<'_> for Walruses<'_> {
    fn visit_stmt(&mut self, statement: &Stmt) {
        if !matches!(statement, Stmt::FunctionDef(_) | Stmt::ClassDef(_)) {
            visitor::walk_stmt(self, statement);
        }
    }

    fn visit_expr(&mut self, expression: &Expr) {
        if let Expr::Named(named) = expression {
            self.0.bind_target(&named.target, true);
        }
        if !expression.is_lambda_expr() {
            visitor::walk_expr(self, expression);
        }
    }
}

struct Captures<'s>(&'s mut Scope);

impl Visitor<'_> for Captures<'_> {
    fn visit_pattern(&mut self, pattern: &Pattern) {
        if let Pattern::MatchAs(ast::PatternMatchAs { name: Some(name), .. })
        | Pattern::MatchStar(ast::PatternMatchStar { name: Some(name), .. })
        | Pattern::MatchMapping(ast::PatternMatchMapping { rest: Some(name), .. }) = pattern
        {
            self.0.bind(&name.id, true);
        }
        visitor::walk_pattern(self, pattern);
    }
}

/// Looks for an expression in a block or another expression, leaving out nested definitions.
pub struct Search<F> {
    is_wanted: F,
    is_found: bool,
}

impl<F: Fn(&Expr) -> bool> Search<F> {
    pub fn in_block(block: &[Stmt], is_wanted: F) -> bool {
        let mut search = Search { is_wanted, is_found: false };
        search.visit_body(block);
        search.is_found
    }

    pub fn in_expression(expression: &Expr, is_wanted: F) -> bool {
        let mut search = Search { is_wanted, is_found: false };
        search.visit_expr(expression);
        search.is_found
    }
}

impl<F: Fn(&Expr) -> bool> Visitor<'_> for Search<F> {
    fn visit_stmt(&mut self, statement: &Stmt) {
        if !self.is_found && !matches!(statement, Stmt::FunctionDef(_) | Stmt::ClassDef(_)) {
            visitor::walk_stmt(self, statement);
        }
    }

    fn visit_expr(&mut self, expression: &Expr) {
        self.is_found = self.is_found || (self.is_wanted)(expression);
        if !self.is_found && !expression.is_lambda_expr() {
            visitor::walk_expr(self, expression);
        }
    }
}
