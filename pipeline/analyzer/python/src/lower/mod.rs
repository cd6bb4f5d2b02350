//! From Python's syntax to the evaluator's nodes.

mod attempts;
mod comprehensions;
mod definitions;
mod expressions;
mod for_loops;
mod generators;
mod patterns;
mod scope;
mod statements;
mod walks;

use std::cell::Cell;
use std::rc::Rc;

use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::Ranged;

pub use definitions::Definition;
pub use scope::{CLASS_CELL, NAMESPACE};
use scope::{Location, Scope, ScopeKind};

use crate::engine::{Interner, Label, Place, RETURN, Slot, Str, Value, cause, limits};
use crate::runtime::variables;
use crate::syntax::Syntax;
use crate::{Code, Node};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Package,
    StandardModel,
    LibraryModel,
}

/// A source file, or a text handed to `eval`.
pub struct Unit {
    pub syntax: Rc<Syntax>,
    /// Its number among the package's sources; 0 for a model.
    file: u32,
    author: Author,
    /// Under `from __future__ import annotations`, annotations are their own text.
    quotes_annotations: bool,
    names: Rc<Interner>,
}

impl Unit {
    pub fn new(syntax: Rc<Syntax>, file: u32, author: Author, names: Rc<Interner>) -> Rc<Unit> {
        let quotes_annotations =
            syntax.body.iter().take(8).filter_map(Stmt::as_import_from_stmt).any(|import| {
                import.module.as_deref() == Some("__future__")
                    && import.names.iter().any(|alias| alias.name.as_str() == "annotations")
            });
        Rc::new(Unit { syntax, file, author, quotes_annotations, names })
    }

    pub fn is_model(&self) -> bool {
        self.author != Author::Package
    }

    pub fn place(&self, offset: u32) -> Place {
        if self.file == 0 { Place::NONE } else { Place { file: self.file, offset } }
    }

    /// The code of a module. Its frame's first slot holds the module.
    pub fn module_code(self: &Rc<Unit>) -> Code {
        let mut scope = Scope::new(ScopeKind::Module, None);
        if self.file != 0 {
            scope.bind_block(&self.syntax.body, "");
        }
        let mut lowerer = Lowerer::new(self, Rc::new(scope));
        let body = lowerer.block(&self.syntax.body);
        lowerer.finish(body)
    }

    /// The code for `eval` or `exec`. Its frame's first slot holds the locals, and its parent's the
    /// globals.
    pub fn dynamic_code(self: &Rc<Unit>) -> Code {
        let module = Rc::new(Scope::new(ScopeKind::Module, None));
        let mut lowerer =
            Lowerer::new(self, Rc::new(Scope::new(ScopeKind::Dynamic, Some(&module))));
        let body = lowerer.block(&self.syntax.body);
        lowerer.finish(body)
    }
}

struct LoopLabels {
    exit: Label,
    next: Label,
    is_exited: bool,
    is_continued: bool,
}

/// Lowers one function, class or module body.
struct Lowerer<'u> {
    unit: &'u Rc<Unit>,
    scope: Rc<Scope>,
    last_label: Label,
    loops: Vec<LoopLabels>,
    /// In a generator, the slot that holds the place of the `yield` that is sought.
    sought: Option<Slot>,
    /// Whether a generator can be entered again at the statement being lowered.
    is_resumable: bool,
    is_function: bool,
    /// Directly inside a `try` that would catch a failed import.
    imports_may_fail: bool,
    depth: u32,
}

impl<'u> Lowerer<'u> {
    fn new(unit: &'u Rc<Unit>, scope: Rc<Scope>) -> Self {
        Lowerer {
            unit,
            scope,
            last_label: RETURN,
            loops: Vec::new(),
            sought: None,
            is_resumable: true,
            is_function: false,
            imports_may_fail: false,
            depth: 0,
        }
    }

    /// A lowerer for a scope that is lowered in the middle of this one.
    fn inner(&self, scope: Scope) -> Lowerer<'u> {
        Lowerer { depth: self.depth, ..Lowerer::new(self.unit, Rc::new(scope)) }
    }

    fn finish(self, body: Node) -> Code {
        Code { slots: self.scope.slots(), body }
    }

    fn place(&self, node: &impl Ranged) -> Place {
        self.unit.place(node.start().into())
    }

    fn intern(&self, name: &str) -> Str {
        self.unit.names.intern(name)
    }

    /// The key of an attribute or class variable: inside a class, `__name` belongs to that class.
    fn key(&self, name: &str) -> Str {
        match &self.scope.class_name {
            Some(class) if name.starts_with("__") && !name.ends_with("__") => {
                self.intern(&format!("_{}{name}", class.trim_start_matches('_')))
            }
            _ => self.intern(name),
        }
    }

    fn nested<T: Ranged>(&mut self, node: &T, lower: impl FnOnce(&mut Self) -> Node) -> Node {
        if self.depth >= limits::SYNTAX_DEPTH {
            let place = self.place(node);
            return Node::at(
                place,
                Node::custom(|m, _| Ok(m.skip(cause::LIMIT, "code nests too deeply".to_owned()))),
            );
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }

    fn unsupported(&self, what: &str, node: &impl Ranged) -> Node {
        Node::unknown(
            cause::UNMODELLED_FEATURE,
            format!("{what} is not modelled"),
            self.place(node),
        )
    }

    fn load(&self, name: &str) -> Node {
        self.load_from(self.scope.locate(name, false), name)
    }

    fn load_from(&self, location: Location, name: &str) -> Node {
        match location {
            Location::Local(slot) if self.unit.is_model() => Node::Load(slot),
            Location::Local(slot) => Node::unary(variables::bound, Node::Load(slot)),
            Location::Global(depth) => {
                let key = self.intern(name);
                let guess = Cell::new(0);
                Node::custom(move |m, frame| {
                    variables::load_global(m, &frame.outer(depth).get(NAMESPACE), &key, &guess)
                })
            }
            Location::Namespace(depth) => {
                let key = self.key(name);
                // A name that a class binds is otherwise a global.
                let outside = match self.scope.kind {
                    ScopeKind::Class => Location::Global(self.scope.module_depth()),
                    _ => self.scope.locate(name, true),
                };
                let outside = self.load_from(outside, name);
                Node::custom(move |m, frame| {
                    match variables::find(m, &frame.outer(depth).get(NAMESPACE), &key) {
                        Some(value) => Ok(value),
                        None => m.eval(&outside, frame),
                    }
                })
            }
        }
    }

    /// Storing undefined deletes the name.
    fn store(&self, name: &str, value: Node) -> Node {
        let (depth, key) = match self.scope.locate(name, false) {
            Location::Local(slot) => return Node::store(slot, value),
            Location::Global(depth) => (depth, self.intern(name)),
            Location::Namespace(depth) => (depth, self.key(name)),
        };
        Node::custom(move |m, frame| {
            let value = m.eval(&value, frame)?;
            variables::store(m, &frame.outer(depth).get(NAMESPACE), &key, value.clone())?;
            Ok(value)
        })
    }

    fn module(&self) -> Node {
        Node::Load(Slot { depth: self.scope.module_depth(), index: NAMESPACE })
    }

    fn optional(&mut self, expression: Option<&Expr>) -> Node {
        expression.map_or(NONE, |expression| self.expression(expression))
    }
}

const NONE: Node = Node::Constant(Value::Null);
const TRUE: Node = Node::Constant(Value::Bool(true));
const FALSE: Node = Node::Constant(Value::Bool(false));

fn and(first: Node, second: Node) -> Node {
    Node::And(Box::new([first, second]))
}

fn or(first: Node, second: Node) -> Node {
    Node::Or(Box::new([first, second]))
}

/// Joins operands of an operator whose grouping does not matter into a shallow tree.
fn balanced(mut operands: Vec<Node>, join: fn(Node, Node) -> Node) -> Node {
    if operands.len() <= 1 {
        return operands.pop().unwrap_or(TRUE);
    }
    let rest = operands.split_off(operands.len() / 2);
    join(balanced(operands, join), balanced(rest, join))
}
