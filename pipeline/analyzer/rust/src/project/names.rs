//! What a name or path means in a module.

use std::rc::Rc;

use super::item::Item;
use super::program::{ModuleId, Program};
use crate::syntax::Syntax;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Types,
    Values,
}

#[derive(Clone)]
pub enum Definition {
    Module(ModuleId),
    Item(Rc<Item>),
    Variant(Rc<Item>, usize),
    /// A path into something that has no model.
    Unmodelled(String),
}

#[derive(Clone)]
pub struct Segment {
    pub name: String,
    pub arguments: Vec<Syntax>,
}

#[derive(Clone, Default)]
pub struct Path {
    /// The type of `<Type as Trait>::…`, and the trait's name.
    pub qualifier: Option<(Syntax, Option<String>)>,
    /// A path that starts with `::` has an empty first name.
    pub segments: Vec<Segment>,
}

impl Path {
    pub fn read(syntax: &Syntax) -> Path {
        let mut path = Path::default();
        path.add(syntax);
        path
    }

    fn add(&mut self, syntax: &Syntax) {
        let segment = |name: &str| Segment { name: name.to_owned(), arguments: Vec::new() };
        match syntax.kind() {
            "scoped_identifier" | "scoped_type_identifier" => {
                match syntax.field("path") {
                    Some(path) => self.add(path),
                    None => self.segments.push(segment("")),
                }
                self.segments.push(segment(syntax.field_name("name")));
            }
            "generic_type" | "generic_type_with_turbofish" | "generic_function" => {
                syntax
                    .field("type")
                    .or(syntax.field("function"))
                    .into_iter()
                    .for_each(|inner| self.add(inner));
                self.segments
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.arguments = syntax.type_arguments());
            }
            "bracketed_type" => {
                self.qualifier = syntax.named().next().map(|inner| {
                    match (inner.field("type"), inner.field("alias")) {
                        (Some(ty), Some(alias)) => (ty.clone(), Some(alias.last_name().to_owned())),
                        _ => (inner.clone(), None),
                    }
                });
            }
            _ => self.segments.push(segment(syntax.name())),
        }
    }

    pub fn names(&self) -> Vec<&str> {
        self.segments.iter().map(|segment| segment.name.as_str()).collect()
    }
}

/// The look-ups under way. Imports may be circular.
type Trail = Vec<(ModuleId, Namespace, String)>;

const LONGEST_TRAIL: usize = 200;

impl Program {
    /// The definition that a path leads to, and how many of its segments that takes. The rest are
    /// associated items.
    pub fn resolve(
        &self,
        module: ModuleId,
        path: &[&str],
        namespace: Namespace,
    ) -> Option<(Definition, usize)> {
        self.follow(module, path, namespace, &mut Trail::new())
    }

    fn follow(
        &self,
        from: ModuleId,
        path: &[&str],
        namespace: Namespace,
        trail: &mut Trail,
    ) -> Option<(Definition, usize)> {
        let namespace_at =
            |at: usize| if at + 1 == path.len() { namespace } else { Namespace::Types };
        let owner = self.module(from).owner.clone();
        let external = |name: &str| match self.external(&owner, name) {
            Some(found) => Definition::Module(found.root),
            None => Definition::Unmodelled(name.to_owned()),
        };
        let (mut current, mut used) = match *path.first()? {
            "" => (external(path.get(1)?), 2),
            "crate" => (Definition::Module(owner.root), 1),
            "self" => (Definition::Module(self.enclosing(from)), 1),
            "super" => (Definition::Module(self.enclosing(from)), 0),
            name => match self.in_scope(from, name, namespace_at(0), trail) {
                Some(found) => (found, 1),
                None if namespace_at(0) == Namespace::Types => match external(name) {
                    Definition::Unmodelled(_)
                        if let Some(root) = self.glob_of_model(from, name, trail) =>
                    {
                        (root, 1)
                    }
                    found => (found, 1),
                },
                None => return None,
            },
        };
        while let Some(&name) = path.get(used) {
            current = match &current {
                Definition::Module(module) if name == "super" => {
                    Definition::Module(self.enclosing(self.module(*module).parent?))
                }
                Definition::Module(module) => {
                    self.step(*module, name, namespace_at(used), trail)?
                }
                Definition::Unmodelled(outer) => Definition::Unmodelled(format!("{outer}::{name}")),
                Definition::Item(item) => match item.variant(name) {
                    Some(variant) => Definition::Variant(item.clone(), variant),
                    None => break,
                },
                Definition::Variant(..) => break,
            };
            used += 1;
        }
        Some((current, used))
    }

    /// What a module's name means that only `use model::*` can have brought in.
    fn glob_of_model(&self, id: ModuleId, name: &str, trail: &mut Trail) -> Option<Definition> {
        let module = self.module(self.enclosing(id));
        let mut dependencies = module.owner.manifest.as_ref()?.dependencies.iter();
        if !name.starts_with(char::is_lowercase)
            || dependencies.any(|declared| declared.key.replace('-', "_") == name)
        {
            return None;
        }
        let imports = module.imports.borrow();
        let globs = imports.iter().filter(|import| import.name.is_none() && import.path.len() == 1);
        let model = globs
            .filter_map(|glob| self.external(&module.owner, &glob.path[0]))
            .find(|found| found.manifest.is_none())?;
        self.step(model.root, name, Namespace::Types, trail)
    }

    /// Models are flat: a module that one does not spell out stands for its root.
    fn step(
        &self,
        module: ModuleId,
        name: &str,
        namespace: Namespace,
        trail: &mut Trail,
    ) -> Option<Definition> {
        let owner = self.module(module).owner.clone();
        let found = self.in_module(module, name, namespace, true, trail);
        if found.is_some() || owner.manifest.is_some() {
            return found;
        }
        self.in_module(owner.root, name, namespace, true, trail).or_else(|| match namespace {
            Namespace::Types if matches!(name, "schemars" | "serde_json") => {
                Some(Definition::Module(self.model(name)?.root))
            }
            Namespace::Types if name.starts_with(char::is_lowercase) => {
                Some(Definition::Module(owner.root))
            }
            _ => Some(Definition::Unmodelled(format!("{}::{name}", owner.name))),
        })
    }

    fn enclosing(&self, id: ModuleId) -> ModuleId {
        let module = self.module(id);
        module.parent.filter(|_| module.is_block).map_or(id, |parent| self.enclosing(parent))
    }

    fn in_scope(
        &self,
        id: ModuleId,
        name: &str,
        namespace: Namespace,
        trail: &mut Trail,
    ) -> Option<Definition> {
        let key = (id, namespace, name.to_owned());
        let is_outermost = trail.is_empty();
        if let Some(known) = self.resolved.borrow().get(&key).filter(|_| is_outermost) {
            return known.clone();
        }
        let module = self.module(id);
        let found =
            self.in_module(id, name, namespace, true, trail).or_else(|| match module.parent {
                Some(parent) if module.is_block || module.owner.manifest.is_none() => {
                    self.in_scope(parent, name, namespace, trail)
                }
                _ => self.prelude(name, namespace),
            });
        if is_outermost {
            self.resolved.borrow_mut().insert(key, found.clone());
        }
        found
    }

    /// Whatever the root of the standard library's model declares.
    pub fn prelude(&self, name: &str, namespace: Namespace) -> Option<Definition> {
        let root = self.module(self.crates.borrow().first()?.1.root);
        let found = root.names.borrow().get(&(namespace, name.to_owned())).cloned();
        found.filter(|found| !matches!(found, Definition::Module(_)))
    }

    fn in_module(
        &self,
        id: ModuleId,
        name: &str,
        namespace: Namespace,
        sees_private: bool,
        trail: &mut Trail,
    ) -> Option<Definition> {
        let module = self.module(id);
        if let Some(found) = module.names.borrow().get(&(namespace, name.to_owned())) {
            return Some(found.clone());
        }
        let step = (id, namespace, name.to_owned());
        if trail.contains(&step) || trail.len() > LONGEST_TRAIL {
            return None;
        }
        trail.push(step);
        let imports = module.imports.borrow();
        let visible = || imports.iter().filter(|import| sees_private || import.is_public);
        let target = |path: &[String], namespace, trail: &mut Trail| {
            let path: Vec<&str> = path.iter().map(String::as_str).collect();
            self.follow(id, &path, namespace, trail)
                .filter(|(_, used)| *used == path.len())
                .map(|(found, _)| found)
        };
        let mut named = visible().filter(|import| import.name.as_deref() == Some(name));
        let mut found = named.find_map(|import| target(&import.path, namespace, trail));
        // A glob's own path is not looked for through the globs beside it.
        let is_resolving_glob = trail.iter().any(|(module, _, name)| *module == id && name == "*");
        let mut from_model = None;
        for glob in visible().filter(|import| import.name.is_none() && !is_resolving_glob) {
            if found.is_some() {
                break;
            }
            trail.push((id, Namespace::Types, "*".to_owned()));
            let source = target(&glob.path, Namespace::Types, trail);
            trail.pop();
            match source {
                Some(Definition::Module(source))
                    if self.module(source).owner.manifest.is_none() =>
                {
                    from_model = from_model
                        .or_else(|| self.in_module(source, name, namespace, false, trail));
                }
                Some(Definition::Module(source)) => {
                    let mut ancestors =
                        std::iter::successors(Some(id), |inner| self.module(*inner).parent);
                    found = self.in_module(
                        source,
                        name,
                        namespace,
                        ancestors.any(|outer| outer == source),
                        trail,
                    );
                }
                Some(Definition::Item(item)) => {
                    found = item.variant(name).map(|at| Definition::Variant(item, at))
                }
                _ => {}
            }
        }
        trail.pop();
        found.or(from_model)
    }

    /// A `macro_rules!` by name, with the name of its crate: the nearest, else any in a loaded
    /// crate.
    pub fn find_macro(&self, id: ModuleId, name: &str) -> Option<(String, Syntax)> {
        let own = self.module(id).owner.clone();
        let mut scopes =
            std::iter::successors(Some(self.module(id)), |inner| Some(self.module(inner.parent?)));
        let nearest = scopes.find_map(|scope| scope.macros.borrow().get(name).cloned());
        if let Some(found) = nearest.or_else(|| own.macros.borrow().get(name).cloned()) {
            return Some(("crate".to_owned(), found));
        }
        let crates = self.crates.borrow();
        let mut others = crates.iter().map(|(_, other)| other);
        others.find_map(|other| {
            Some((format!("::{}", other.name), other.macros.borrow().get(name)?.clone()))
        })
    }
}
