//! Reads a crate's files into modules and items.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::rc::Rc;

use super::item::{Item, Style, Variant};
use super::manifest::normalize;
use super::names::{Definition, Namespace};
use super::program::{Import, ModuleId, Program};
use crate::engine::{Place, cause};
use crate::libraries;
use crate::syntax::attributes::Attributes;
use crate::syntax::{ERROR, Snippet, Syntax, TOO_DEEP, literal, macro_rules};

/// Nesting of modules, and of macros that expand to items.
const MOST_NESTED: u32 = 64;

struct Collector<'a> {
    program: &'a Program,
    /// Macro calls, which wait until every `macro_rules!` has been seen.
    invocations: VecDeque<(ModuleId, Syntax, u32)>,
}

impl Program {
    pub(super) fn collect_crate(&self, root: ModuleId) {
        let mut collector = Collector { program: self, invocations: VecDeque::new() };
        collector.file(root, Place::NONE, 0);
        collector.expand_invocations();
    }

    /// The scope of a block that declares items.
    pub fn collect_block(&self, outer: ModuleId, items: Vec<(Attributes, Syntax)>) -> ModuleId {
        let parent = self.module(outer);
        let module = self.add_module(
            parent.owner.clone(),
            Some(outer),
            [&parent.file, &parent.folder],
            true,
        );
        let mut collector = Collector { program: self, invocations: VecDeque::new() };
        items
            .into_iter()
            .for_each(|(attributes, syntax)| collector.declare(module, attributes, syntax, 0));
        collector.expand_invocations();
        module
    }

    /// An item without members.
    pub fn item(&self, module: ModuleId, attributes: Attributes, syntax: Syntax) -> Item {
        let owner = &self.module(module).owner;
        let configuration = &owner.configuration;
        let variants = match (syntax.kind(), syntax.field("body")) {
            ("struct_item", _) => {
                vec![Variant::read(Attributes::default(), &syntax, configuration)]
            }
            ("enum_item", Some(body)) => (configuration.members(body).into_iter())
                .map(|(attributes, variant)| Variant::read(attributes, &variant, configuration))
                .collect(),
            _ => Vec::new(),
        };
        Item {
            name: syntax.field_name("name").to_owned(),
            is_open: syntax.has_broken_outline() || attributes.not_understood().is_some(),
            is_model: owner.manifest.is_none(),
            members: Vec::new(),
            function: OnceCell::new(),
            target: OnceCell::new(),
            syntax,
            attributes,
            module,
            variants,
        }
    }
}

impl Collector<'_> {
    fn give_up(&self, kind: &'static str, reason: String, place: Place) {
        self.program.unread.get_or_init(|| (kind, reason, place));
    }

    fn file(&mut self, id: ModuleId, declared_at: Place, depth: u32) {
        let module = self.program.module(id);
        let manifest = module.owner.manifest.as_ref();
        let Some(file) = self.program.parse_file(manifest, &module.file) else {
            let reason =
                format!("{} is not text, or passes the limit on parsed source", module.file);
            return self.give_up(cause::LIMIT, reason, declared_at);
        };
        self.items(id, &file, depth);
    }

    fn items(&mut self, module: ModuleId, list: &Syntax, depth: u32) {
        if depth > MOST_NESTED {
            return self.give_up(
                cause::LIMIT,
                format!("modules or macros nest deeper than {MOST_NESTED}"),
                list.place(),
            );
        }
        if list.kind() == ERROR {
            self.give_up(cause::SYNTAX, "some source cannot be parsed".to_owned(), list.place());
        }
        for (attributes, syntax) in self.program.module(module).owner.configuration.members(list) {
            self.declare(module, attributes, syntax, depth);
        }
    }

    fn declare(&mut self, id: ModuleId, attributes: Attributes, syntax: Syntax, depth: u32) {
        let module = self.program.module(id);
        let name = syntax.field_name("name").to_owned();
        match syntax.kind() {
            "mod_item" => self.module(id, &attributes, &syntax, depth),
            "use_declaration" => {
                let is_public = syntax.child("visibility_modifier").is_some();
                if let Some(tree) = syntax.field("argument") {
                    read_imports(tree, Vec::new(), is_public, &mut module.imports.borrow_mut());
                }
            }
            "extern_crate_declaration" if syntax.field("alias").is_some() => {
                let alias = Some(syntax.field_name("alias").to_owned());
                let path = vec![if name == "self" { "crate".to_owned() } else { name }];
                module.imports.borrow_mut().push(Import { name: alias, path, is_public: true });
            }
            "macro_definition" => {
                module.macros.borrow_mut().insert(name.clone(), syntax.clone());
                module.owner.macros.borrow_mut().insert(name, syntax);
            }
            "macro_invocation" => self.invocations.push_back((id, syntax, depth)),
            "expression_statement" => {
                self.invocations
                    .extend(syntax.child("macro_invocation").map(|call| (id, call.clone(), depth)));
            }
            "impl_item" | "trait_item" => self.owner_of_members(id, attributes, syntax, depth),
            "function_item" | "const_item" | "static_item" | "struct_item" | "enum_item"
            | "type_item" => {
                if attributes.has("ctor") {
                    let reason = "code that runs before `main` is not modelled".to_owned();
                    self.give_up(cause::UNMODELLED_FEATURE, reason, syntax.place());
                }
                let item = self.define(self.program.item(id, attributes, syntax));
                for generated in libraries::items_beside(self.program, &item) {
                    self.items(id, &generated.as_file(), depth + 1);
                }
            }
            ERROR | TOO_DEEP => self.give_up(
                cause::SYNTAX,
                "some source cannot be parsed".to_owned(),
                syntax.place(),
            ),
            _ => {}
        }
    }

    fn define(&self, item: Item) -> Rc<Item> {
        let namespaces: &[Namespace] = match item.kind() {
            "struct_item" if item.variants[0].style != Style::Named => {
                &[Namespace::Types, Namespace::Values]
            }
            "function_item" | "const_item" | "static_item" => &[Namespace::Values],
            "impl_item" => &[],
            _ => &[Namespace::Types],
        };
        let module = self.program.module(item.module);
        let item = Rc::new(item);
        for namespace in namespaces {
            module
                .names
                .borrow_mut()
                .insert((*namespace, item.name.clone()), Definition::Item(item.clone()));
        }
        item
    }

    fn module(&mut self, outer: ModuleId, attributes: &Attributes, syntax: &Syntax, depth: u32) {
        let parent = self.program.module(outer);
        let name = syntax.field_name("name");
        let folder_of =
            |file: &str| file.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned();
        let mut folder = format!("{}/{name}", parent.folder);
        let file = match (syntax.field("body"), attributes.string("path"), &parent.owner.manifest) {
            (Some(_), ..) => Some(parent.file.clone()),
            (_, _, None) => Some(format!("{folder}.rs")),
            (_, path, Some(manifest)) => {
                let candidates = match &path {
                    Some(path) => [
                        format!("{}/{path}", folder_of(&parent.file)),
                        format!("{}/{path}", parent.folder),
                    ],
                    None => [format!("{folder}.rs"), format!("{folder}/mod.rs")],
                };
                let mut candidates = candidates.iter().filter_map(|file| normalize(file));
                let file = candidates.find(|file| manifest.package.files.contains_key(file));
                if let Some(file) = file.as_ref().filter(|_| path.is_some()) {
                    folder = folder_of(file);
                }
                file
            }
        };
        let Some(file) = file else {
            return self.give_up(
                cause::ERROR,
                format!("the module `{name}` has no file"),
                syntax.place(),
            );
        };
        let id =
            self.program.add_module(parent.owner.clone(), Some(outer), [&file, &folder], false);
        parent
            .names
            .borrow_mut()
            .insert((Namespace::Types, name.to_owned()), Definition::Module(id));
        match syntax.field("body") {
            Some(body) => self.items(id, body, depth + 1),
            None => self.file(id, syntax.place(), depth + 1),
        }
    }

    fn owner_of_members(
        &mut self,
        module: ModuleId,
        attributes: Attributes,
        syntax: Syntax,
        depth: u32,
    ) {
        let mut item = self.program.item(module, attributes, syntax.clone());
        syntax.field("body").into_iter().for_each(|body| self.add_members(&mut item, body, depth));
        let expansion = libraries::expand_impl(self.program, &item);
        if let Some(members) = expansion.members {
            self.add_members(&mut item, &members.as_file(), depth);
        }
        let item = self.define(item);
        for member in &item.members {
            self.program
                .by_member
                .borrow_mut()
                .entry(member.name.clone())
                .or_default()
                .push(item.clone());
        }
        if let Some(name) = item.trait_name().filter(|_| item.kind() == "impl_item") {
            self.program
                .by_trait
                .borrow_mut()
                .entry(name.to_owned())
                .or_default()
                .push(item.clone());
        }
        if let Some(beside) = expansion.beside {
            self.items(module, &beside.as_file(), depth + 1);
        }
    }

    /// A later member replaces an earlier one of its name.
    fn add_members(&mut self, owner: &mut Item, list: &Syntax, depth: u32) {
        for (attributes, syntax) in
            self.program.module(owner.module).owner.configuration.members(list)
        {
            let call = if syntax.kind() == "macro_invocation" {
                Some(&syntax)
            } else {
                syntax.child("macro_invocation")
            };
            if let Some(call) = call.filter(|_| syntax.field("name").is_none()) {
                match self.expansion(owner.module, call).filter(|_| depth < MOST_NESTED) {
                    Some(members) => self.add_members(owner, &members.as_file(), depth + 1),
                    None => owner.is_open = true,
                }
                continue;
            }
            owner.is_open |= syntax.has_broken_outline();
            let member = Rc::new(self.program.item(owner.module, attributes, syntax));
            owner.members.retain(|earlier| earlier.name != member.name);
            owner.members.push(member.clone());
            for generated in libraries::items_beside(self.program, &member) {
                self.add_members(owner, &generated.as_file(), depth + 1);
            }
        }
    }

    fn expansion(&self, id: ModuleId, call: &Syntax) -> Option<Snippet> {
        let name = call.field("macro")?.last_name();
        let arguments = call.child("token_tree")?;
        if let Some(definition) = self.program.find_macro(id, name) {
            return macro_rules::expand(self.program, &definition, arguments);
        }
        let module = self.program.module(id);
        match name {
            "lazy_static" => {
                let tokens = Snippet::of(&arguments.tokens());
                Some(Snippet { text: tokens.text.replace("static ref ", "static     "), ..tokens })
            }
            "include" => {
                let path = format!(
                    "{}/../{}",
                    module.file,
                    literal::string(arguments.tokens().first()?.text())?
                );
                let text = module.owner.manifest.as_ref()?.package.text(&normalize(&path)?)?;
                self.program.may_parse(text.len()).then(|| Snippet::generated(text, call.place()))
            }
            _ => libraries::expand_item_macro(self.program, name, arguments),
        }
    }

    fn expand_invocations(&mut self) {
        while let Some((module, call, depth)) = self.invocations.pop_front() {
            if let Some(items) = self.expansion(module, &call) {
                self.items(module, &items.as_file(), depth + 1);
            }
        }
    }
}

fn read_imports(tree: &Syntax, mut path: Vec<String>, is_public: bool, imports: &mut Vec<Import>) {
    let mut extend = |more: Option<&Syntax>| {
        let segments = more.into_iter().flat_map(|more| more.text().split("::"));
        path.extend(segments.map(|segment| segment.trim().trim_start_matches("r#").to_owned()));
        if path.len() > 1 && path.last().is_some_and(|last| last == "self") {
            path.pop();
        }
        path.clone()
    };
    match tree.kind() {
        "use_list" => {
            tree.named().for_each(|inner| read_imports(inner, path.clone(), is_public, imports))
        }
        "scoped_use_list" => {
            let path = extend(tree.field("path"));
            tree.field("list")
                .into_iter()
                .for_each(|list| read_imports(list, path.clone(), is_public, imports));
        }
        "use_wildcard" => {
            imports.push(Import { name: None, path: extend(tree.named().next()), is_public })
        }
        "use_as_clause" => {
            let name = Some(tree.field_name("alias").to_owned());
            imports.push(Import { name, path: extend(tree.field("path")), is_public });
        }
        _ => {
            let path = extend(Some(tree));
            imports.push(Import { name: path.last().cloned(), path, is_public });
        }
    }
}
