//! The keywords of `setup()`, as far as constants and the package's files give them.

use std::collections::BTreeMap;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, PySourceType, Stmt};
use serde_json::{Value as Json, json};

use super::computed::{attribute, version_in};
use crate::{Files, Folder};

/// The parser recurses, and no text of this size nests more deeply than this stack allows.
const LARGEST_SCRIPT: usize = 128 << 10;
const STACK_BYTES: usize = 256 << 20;
/// Names that stand for each other can make a value of any size.
const MOST_STEPS: usize = 20_000;
/// What it costs to look a name up in another module.
const IMPORT_STEPS: usize = 1_000;

/// A table of those that are known.
pub fn keywords(folder: Folder) -> Json {
    let text = folder.text("setup.py");
    let keywords = text.and_then(|text| with_script(folder, &text, |script| script.keywords()));
    keywords.unwrap_or_else(|| json!({}))
}

/// The text that a module assigns to a name.
pub fn constant(source: &str, name: &str) -> Option<String> {
    let value = with_script(Folder::root(&Files::new()), source, |script| script.named(name))??;
    value.as_str().map(str::to_owned)
}

fn with_script<T: Send>(
    folder: Folder,
    text: &str,
    read: impl FnOnce(&mut Script) -> T + Send,
) -> Option<T> {
    let parse_and_read = || {
        let body = ruff_python_parser::parse_unchecked_source(text, PySourceType::Python);
        let body = body.into_suite();
        let mut script = Script { folder, names: BTreeMap::new(), call: None, steps: 0 };
        script.visit_body(&body);
        read(&mut script)
    };
    (text.len() <= LARGEST_SCRIPT).then(|| {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            thread.spawn_scoped(scope, parse_and_read).ok()?.join().ok()
        })
    })?
}

#[derive(Clone)]
enum Binding<'a> {
    Value(&'a Expr),
    /// By its dotted path.
    Imported(String),
    /// A function, or the `with` statement in which the name gets its value.
    Code(&'a Stmt),
}

struct Script<'a> {
    folder: Folder<'a>,
    /// Every binding of each name, in any scope.
    names: BTreeMap<&'a str, Vec<Binding<'a>>>,
    call: Option<&'a ast::ExprCall>,
    steps: usize,
}

impl<'a> Visitor<'a> for Script<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let mut bind = |name, binding| self.names.entry(name).or_default().push(binding);
        let name_of = |target: &'a Expr| Some(target.as_name_expr()?.id.as_str());
        match statement {
            Stmt::Assign(assign) => {
                let names = assign.targets.iter().filter_map(name_of);
                names.for_each(|name| bind(name, Binding::Value(&assign.value)));
            }
            Stmt::AnnAssign(assign) => {
                if let (Some(name), Some(value)) = (name_of(&assign.target), &assign.value) {
                    bind(name, Binding::Value(value));
                }
            }
            Stmt::AugAssign(assign) => {
                name_of(&assign.target)
                    .into_iter()
                    .for_each(|it| bind(it, Binding::Code(statement)));
            }
            Stmt::FunctionDef(function) => bind(function.name.as_str(), Binding::Code(statement)),
            Stmt::With(with) => {
                let mut used = Mentions::default();
                used.visit_body(&with.body);
                let files = with.items.iter().filter_map(|item| item.optional_vars.as_deref());
                // `exec(file.read(), about)` fills a table that was made before.
                let filled = used.names.into_iter().filter(|_| used.runs_code);
                let names = files.filter_map(name_of).chain(filled);
                names.for_each(|name| bind(name, Binding::Code(statement)));
            }
            Stmt::Import(import) => {
                for alias in &import.names {
                    let name = alias.asname.as_ref().unwrap_or(&alias.name);
                    bind(name.as_str(), Binding::Imported(alias.name.to_string()));
                }
            }
            Stmt::ImportFrom(import) => {
                for alias in &import.names {
                    let name = alias.asname.as_ref().unwrap_or(&alias.name);
                    let module = import.module.as_deref().unwrap_or_default();
                    bind(name.as_str(), Binding::Imported(format!("{module}.{}", alias.name)));
                }
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        if let Expr::Call(call) = expression
            && called_name(call) == Some("setup")
        {
            self.call = Some(call);
        }
        visitor::walk_expr(self, expression);
    }
}

impl<'a> Script<'a> {
    fn keywords(&mut self) -> Json {
        let mut known = json!({});
        for keyword in self.call.into_iter().flat_map(|call| &call.arguments.keywords) {
            let value = self.value(&keyword.value);
            match (keyword.arg.as_deref(), value) {
                (Some(name), Some(value)) => known[name] = value,
                (Some(name), None) => {
                    known[name] = self.read_from_file(name, &keyword.value).into()
                }
                (None, table) => {
                    let table = table.unwrap_or_default();
                    crate::entries(&table).for_each(|(name, value)| known[name] = value.clone());
                }
            }
        }
        known
    }

    /// The value of a name that is bound once.
    fn named(&mut self, name: &str) -> Option<Json> {
        match self.names.get(name)?.clone()[..] {
            [Binding::Value(value)] => self.value(value),
            [Binding::Imported(ref path)] => self.imported(path),
            _ => None,
        }
    }

    fn imported(&mut self, path: &str) -> Option<Json> {
        self.steps += IMPORT_STEPS;
        attribute(self.folder, path).map(Json::from)
    }

    fn value(&mut self, expression: &'a Expr) -> Option<Json> {
        self.steps = Some(self.steps + 1).filter(|steps| *steps < MOST_STEPS)?;
        match expression {
            Expr::StringLiteral(text) => Some(text.value.to_str().into()),
            Expr::Name(name) => self.named(&name.id),
            Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. }) => {
                Some(elts.iter().filter_map(|item| self.value(item)).collect())
            }
            Expr::Dict(table) => {
                let field = |item: &'a ast::DictItem| {
                    let key = self.value(item.key.as_ref()?)?.as_str()?.to_owned();
                    Some((key, self.value(&item.value)?))
                };
                Some(table.items.iter().filter_map(field).collect())
            }
            Expr::BinOp(sum) if sum.op.is_add() => {
                match (self.value(&sum.left)?, self.value(&sum.right)?) {
                    (Json::String(left), Json::String(right)) => {
                        Some(left + &right).filter(|it| it.len() < LARGEST_SCRIPT).map(Json::from)
                    }
                    (Json::Array(left), Json::Array(right)) => Some([left, right].concat().into()),
                    _ => None,
                }
            }
            Expr::Subscript(item) => {
                let key = self.value(&item.slice)?;
                self.value(&item.value)?.get(key.as_str()?).cloned()
            }
            Expr::Attribute(member) => {
                match &self.names.get(&*member.value.as_name_expr()?.id)?.clone()[..] {
                    [Binding::Imported(module)] => {
                        self.imported(&format!("{module}.{}", member.attr))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// For a keyword that code works out: what the one file that this code names would give.
    fn read_from_file(&self, keyword: &str, expression: &'a Expr) -> Option<Json> {
        let mut mentions = Mentions::default();
        mentions.visit_expr(expression);
        let mut followed = 0;
        while let Some(name) = mentions.names.get(followed) {
            for binding in self.names.get(name).into_iter().flatten() {
                match binding {
                    Binding::Value(value) => mentions.visit_expr(value),
                    Binding::Code(statement) => mentions.visit_stmt(statement),
                    Binding::Imported(_) => {}
                }
            }
            followed += 1;
        }
        // A path may be given in pieces.
        let runs = (1..=3).rev().flat_map(|length| mentions.texts.windows(length));
        let mut files = runs.map(|pieces| pieces.join("/")).filter(|path| self.folder.has(path));
        match keyword {
            "version" => files.find_map(|file| version_in(self.folder, &file)).map(Json::from),
            "install_requires" => {
                let text = self.folder.text(&files.find(|file| file.contains("req"))?)?;
                Some(text.lines().collect())
            }
            _ => None,
        }
    }
}

/// The names and texts in a piece of code.
#[derive(Default)]
struct Mentions<'a> {
    names: Vec<&'a str>,
    texts: Vec<&'a str>,
    runs_code: bool,
}

impl<'a> Visitor<'a> for Mentions<'a> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if !self.names.contains(&name.id.as_str()) => {
                self.names.push(&name.id)
            }
            Expr::StringLiteral(text) if self.texts.len() < MOST_STEPS => {
                self.texts.push(text.value.to_str());
            }
            Expr::Call(call) => self.runs_code |= called_name(call) == Some("exec"),
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }
}

fn called_name(call: &ast::ExprCall) -> Option<&str> {
    match &*call.func {
        Expr::Name(name) => Some(&name.id),
        Expr::Attribute(member) => Some(&member.attr),
        _ => None,
    }
}
