//! A file's top level: imports, exports and the variables that Node provides.

use std::rc::Rc;

use oxc_ast::ast::{
    Declaration, ExportDefaultDeclaration, ExportDefaultDeclarationKind, ImportDeclaration,
    ImportDeclarationSpecifier, Statement, StringLiteral,
};

use super::Lowerer;
use super::function::THIS;
use crate::Node;
use crate::engine::{Code, Slot, Str, Value};
use crate::runtime::{JavaScript, modules};
use crate::syntax::Unit;

pub const IMPORT_META: &str = "%meta";
pub const FILE: &str = "%file";
const NAMESPACE: &str = "%namespace";
const DEFAULT: &str = "%default";

/// The first slots of a module's frame, in order.
pub const MODULE_VARIABLES: [&str; 8] =
    [NAMESPACE, "__filename", "__dirname", "module", "exports", "require", THIS, IMPORT_META];
const NAMESPACE_SLOT: u32 = 0;
const FILE_SLOT: u32 = 1;

pub fn lower_module(unit: &Rc<Unit>) -> Code<JavaScript> {
    unit.with_tree(|program, deferred| {
        let mut lowerer = Lowerer::new(unit, deferred, None);
        for name in MODULE_VARIABLES {
            lowerer.declare(name);
        }
        lowerer.scope.bind(FILE, FILE_SLOT, None);
        // A bundle declares its own `require` or `__dirname` without disturbing Node's.
        let body = lowerer.in_block(|this| this.module(&program.body));
        Code { slots: lowerer.slots, body }
    })
}

impl<'a> Lowerer<'a, '_> {
    /// Functions and exports exist before any import runs, so that import cycles find them.
    fn module(&mut self, statements: &'a [Statement<'a>]) -> Node {
        self.declare_hoisted(statements);
        let mut out = Vec::new();
        self.declare_lexical(statements, &mut out);
        self.declare(DEFAULT);
        let mut imports = Vec::new();
        if !self.unit.is_module {
            for (name, index) in MODULE_VARIABLES.into_iter().zip(0..) {
                out.push(self.initialize(name, Node::Load(Slot { depth: 0, index })));
            }
        }
        for statement in statements {
            self.link_statement(statement, &mut imports);
        }
        self.hoist_functions(statements, &mut out);
        let mut exports = Vec::new();
        for statement in statements {
            self.exports(statement, &mut exports, &mut out);
        }
        let exports: Vec<(Str, u32, Option<Str>)> = (exports.into_iter())
            .filter_map(|(exported, local)| {
                let (slot, export) = self.scope.resolve(&local)?;
                Some((exported, slot.index, export))
            })
            .collect();
        out.push(Node::custom(move |m, frame| {
            for (exported, index, export) in &exports {
                modules::export_binding(
                    m,
                    &frame.get(NAMESPACE_SLOT),
                    exported,
                    frame,
                    *index,
                    export.clone(),
                );
            }
            Ok(Value::Undefined)
        }));
        out.extend(imports);
        self.statements(statements, &mut out);
        Node::sequence(out)
    }

    fn load(&mut self, source: &StringLiteral<'a>, imports: &mut Vec<Node>) -> Slot {
        let importer = Node::Load(Slot { depth: 0, index: FILE_SLOT });
        let module = Node::binary(modules::import, importer, Node::constant(source.value.as_str()));
        self.hold(Node::at(self.place(source.span), module), imports)
    }

    /// Loads what a statement imports and binds its names. A re-export's name starts with `%`.
    fn link_statement(&mut self, statement: &'a Statement<'a>, imports: &mut Vec<Node>) {
        match statement {
            Statement::ImportDeclaration(import) if !is_types_only(import) => {
                let module = self.load(&import.source, imports);
                if import.specifiers.is_none() {
                    imports.push(Node::unary(modules::for_effects, Node::Load(module)));
                }
                for specifier in import.specifiers.iter().flatten() {
                    let export = match specifier {
                        ImportDeclarationSpecifier::ImportSpecifier(named) => {
                            Some(self.name(&named.imported.name()))
                        }
                        ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => {
                            Some(self.name("default"))
                        }
                        ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
                    };
                    self.scope.bind(&specifier.local().name, module.index, export);
                }
            }
            Statement::ExportFromDeclaration(export) if !export.export_kind.is_type() => {
                let module = self.load(&export.source, imports);
                for specifier in &export.specifiers {
                    let alias = format!("%%{}", specifier.exported.name());
                    self.scope.bind(&alias, module.index, Some(self.name(&specifier.local.name())));
                }
            }
            Statement::ExportAllDeclaration(export) if !export.export_kind.is_type() => {
                let module = self.load(&export.source, imports);
                match &export.exported {
                    Some(name) => {
                        self.scope.bind(&format!("%%{}", name.name()), module.index, None)
                    }
                    None => {
                        let namespace = Node::Load(Slot { depth: 0, index: NAMESPACE_SLOT });
                        imports.push(Node::binary(
                            modules::export_all,
                            namespace,
                            Node::Load(module),
                        ));
                    }
                }
            }
            _ => {}
        }
    }

    /// Gathers a statement's exports as pairs of outer and inner name.
    fn exports(
        &mut self,
        statement: &'a Statement<'a>,
        exports: &mut Vec<(Str, String)>,
        hoisted: &mut Vec<Node>,
    ) {
        match statement {
            Statement::ExportDeclaration(export) => {
                exports.extend(
                    declared_names(&export.declaration)
                        .into_iter()
                        .map(|n| (self.name(n), n.to_owned())),
                );
            }
            Statement::ExportNamedDeclaration(export) => {
                let names = export
                    .specifiers
                    .iter()
                    .map(|s| (self.name(&s.exported.name()), s.local.name().to_string()));
                exports.extend(names);
            }
            Statement::ExportFromDeclaration(export) => {
                let names = export.specifiers.iter().map(|specifier| specifier.exported.name());
                exports.extend(names.map(|name| (self.name(&name), format!("%%{name}"))));
            }
            Statement::ExportAllDeclaration(export) => {
                exports.extend(
                    export
                        .exported
                        .iter()
                        .map(|name| (self.name(&name.name()), format!("%%{}", name.name()))),
                );
            }
            Statement::ExportDefaultDeclaration(export) => {
                exports.push((self.name("default"), DEFAULT.to_owned()));
                if let ExportDefaultDeclarationKind::FunctionDeclaration(function) =
                    &export.declaration
                    && function.body.is_some()
                {
                    let closure = self.function(function, "default");
                    hoisted.push(
                        self.assign_default(function.name().map(|name| name.as_str()), closure),
                    );
                }
            }
            _ => {}
        }
    }

    fn assign_default(&mut self, own_name: Option<&str>, value: Node) -> Node {
        let stored = self.initialize(DEFAULT, value);
        match own_name {
            Some(name) => self.initialize(name, stored),
            None => stored,
        }
    }

    pub(super) fn default_export(&mut self, export: &'a ExportDefaultDeclaration<'a>) -> Node {
        match (&export.declaration, export.declaration.as_expression()) {
            (ExportDefaultDeclarationKind::ClassDeclaration(class), _) => {
                let value = self.class(class, "default");
                self.assign_default(class.name().map(|name| name.as_str()), value)
            }
            (_, Some(expression)) => {
                let value = self.named_expression(expression, "default");
                self.assign_default(None, value)
            }
            _ => Node::NOTHING,
        }
    }
}

fn is_types_only(import: &ImportDeclaration) -> bool {
    let is_type = |specifier: &ImportDeclarationSpecifier| matches!(specifier, ImportDeclarationSpecifier::ImportSpecifier(named) if named.import_kind.is_type());
    import.import_kind.is_type()
        || import.specifiers.as_ref().is_some_and(|all| !all.is_empty() && all.iter().all(is_type))
}

pub fn declared_names<'a>(declaration: &'a Declaration<'a>) -> Vec<&'a str> {
    match declaration {
        Declaration::VariableDeclaration(variables) => {
            let identifiers =
                variables.declarations.iter().flat_map(|d| d.id.get_binding_identifiers());
            identifiers.map(|identifier| identifier.name.as_str()).collect()
        }
        Declaration::TSTypeAliasDeclaration(_) | Declaration::TSInterfaceDeclaration(_) => {
            Vec::new()
        }
        declaration => {
            declaration.id().map(|identifier| identifier.name.as_str()).into_iter().collect()
        }
    }
}
