//! One parsed file. Its syntax tree is kept, so that functions can be lowered when they are
//! reached.

pub mod outline;
mod repair;

use std::cell::RefCell;
use std::rc::Rc;

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;
use self_cell::self_cell;

use crate::engine::{Interner, SharedTree};
use crate::lower::Deferred;
use crate::project::MODELS;
use crate::runtime::Mode;

/// Broken statements that are blanked out of one file before the rest of it is given up.
const MOST_REPAIRS: usize = 8;

struct Source {
    allocator: Allocator,
    text: String,
}

type Root<'a> = &'a Program<'a>;

self_cell!(
    struct Parsed {
        owner: Source,
        #[covariant]
        dependent: Root,
    }
);

/// All that follows from a file's name and text.
pub struct Tree {
    parsed: Parsed,
    is_typescript: bool,
    fault: Option<(String, u32)>,
}

impl SharedTree for Tree {
    const WEIGHT: usize = 12;
}

type Waiting<'a> = RefCell<Vec<Deferred<'a>>>;

self_cell!(
    struct Lowering {
        owner: Rc<Tree>,
        #[not_covariant]
        dependent: Waiting,
    }
);

pub struct Unit {
    lowering: Lowering,
    /// The file's number in `Sources`; 0 for a model.
    pub file: u32,
    pub names: Rc<Interner>,
    /// In bytes.
    pub length: usize,
    pub is_typescript: bool,
    pub mode: Mode,
    /// An ES module, not CommonJS.
    pub is_module: bool,
    /// The first syntax error and its offset, if code had to be left out.
    pub fault: Option<(String, u32)>,
}

impl Tree {
    pub fn parse(path: &str, mut text: String) -> Tree {
        let is_typescript =
            [".ts", ".mts", ".cts", ".tsx"].iter().any(|ending| path.ends_with(ending));
        let source_type =
            SourceType::unambiguous().with_typescript(is_typescript).with_jsx(path.ends_with('x'));
        let mut fault = None;
        let mut repairs = 0;
        let mut repairer = None;
        let parsed = loop {
            let (parsed, error) = parse_once(text, source_type);
            let Some((message, offset)) = error else { break parsed };
            fault.get_or_insert((message, offset));
            if repairs == MOST_REPAIRS {
                break parsed;
            }
            repairs += 1;
            let broken = parsed.into_owner().text;
            let repairer = repairer.get_or_insert_with(|| repair::Repairer::new(&broken));
            text = repairer.repair(broken, offset as usize);
        };
        Tree { parsed, is_typescript, fault }
    }
}

impl Unit {
    pub fn new(path: &str, tree: Rc<Tree>, file: u32, names: Rc<Interner>) -> Rc<Unit> {
        let program = tree.parsed.borrow_dependent();
        let is_module = program.body.iter().any(|statement| {
            statement.is_module_declaration()
                && !matches!(statement, oxc_ast::ast::Statement::TSExportAssignment(_))
        });
        let is_strict = program.has_use_strict_directive();
        let is_typescript = tree.is_typescript;
        let length = tree.parsed.borrow_owner().text.len();
        let fault = tree.fault.clone();
        let mode = match path.strip_prefix(MODELS) {
            Some(model) if model.starts_with("runtime/language/") => Mode::BuiltIn,
            Some(_) => Mode::Library,
            None if is_strict || is_module || is_typescript => Mode::Strict,
            None => Mode::Sloppy,
        };
        let lowering = Lowering::new(tree, |_| RefCell::default());
        Rc::new(Unit { mode, lowering, file, names, length, is_typescript, is_module, fault })
    }

    pub fn with_tree<T>(
        &self,
        read: impl for<'a> FnOnce(&'a Program<'a>, &RefCell<Vec<Deferred<'a>>>) -> T,
    ) -> T {
        self.lowering.with_dependent(|tree, waiting| read(tree.parsed.borrow_dependent(), waiting))
    }
}

/// The tree, and the error that stopped the parser if one did.
fn parse_once(text: String, source_type: SourceType) -> (Parsed, Option<(String, u32)>) {
    let mut error = None;
    let parsed = Parsed::new(Source { allocator: Allocator::default(), text }, |source| {
        let options = ParseOptions {
            allow_return_outside_function: true,
            preserve_parens: false,
            ..ParseOptions::default()
        };
        let result =
            Parser::new(&source.allocator, &source.text, source_type).with_options(options).parse();
        error = result.diagnostics.iter().last().filter(|_| result.panicked).map(|diagnostic| {
            let offset = diagnostic.labels.iter().next().map_or(0, |label| label.offset());
            (diagnostic.message.to_string(), offset)
        });
        &*source.allocator.alloc(result.program)
    });
    (parsed, error)
}
