//! Types, and the search for the `impl` that gives a type a member.

use std::fmt;
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::item::Item;
use super::names::{Definition, Namespace, Path};
use super::program::{ModuleId, Program};
use crate::syntax::Syntax;

/// Nesting of types and aliases.
const MOST_NESTED: u32 = 48;
/// Aliases and generic recursion can double a type at each step.
const MOST_PARTS: usize = 256;
/// Types that evaluation looks straight through.
const POINTERS: [&str; 7] = ["Box", "Arc", "Rc", "Cow", "Pin", "LazyLock", "Lazy"];

#[derive(Clone)]
pub enum Ty {
    /// A struct or enum. The standard library's model declares the built-in types.
    Named(Rc<Item>, Vec<Ty>),
    Tuple(Vec<Ty>),
    Array(Box<Ty>, Option<usize>),
    Unmodelled(String, Vec<Ty>),
    /// Left to inference, or behind `dyn` or `impl`.
    Unknown,
}

/// What `Self` and each type parameter stand for.
pub type Bindings = Vec<(String, Ty)>;

/// A member of an `impl` or a trait, as one type has it.
#[derive(Clone)]
pub struct Member {
    pub item: Rc<Item>,
    pub bindings: Bindings,
    /// Set for a trait's default where the `impl` may hold a member that is not known.
    pub may_be_overridden: bool,
}

pub fn bound<'a>(bindings: &'a Bindings, name: &str) -> Option<&'a Ty> {
    bindings.iter().rev().find(|(known, _)| known == name).map(|(_, ty)| ty)
}

impl Ty {
    /// The name of a built-in type; empty for any other.
    pub fn builtin(&self) -> &str {
        match self {
            Ty::Named(item, _) if item.is_model && item.attributes.has("builtin") => &item.name,
            _ => "",
        }
    }

    pub fn is_pointer(&self) -> bool {
        POINTERS.contains(&self.builtin())
    }

    /// The declaration of a type whose values are fields.
    pub fn declared(&self) -> Option<&Rc<Item>> {
        if let Ty::Named(item, _) = self {
            Some(item).filter(|_| self.builtin().is_empty())
        } else {
            None
        }
    }

    pub fn arguments(&self) -> &[Ty] {
        match self {
            Ty::Named(_, arguments) | Ty::Unmodelled(_, arguments) | Ty::Tuple(arguments) => {
                arguments
            }
            Ty::Array(item, _) => std::slice::from_ref(item),
            Ty::Unknown => &[],
        }
    }

    pub fn argument(&self, position: usize) -> &Ty {
        self.arguments().get(position).unwrap_or(&Ty::Unknown)
    }

    /// The built-in type that stands for all whose values look alike at run time.
    pub fn family(&self) -> &str {
        match self.builtin() {
            "PathBuf" | "OsString" | "char" => "String",
            "Result" => "Option",
            "BTreeMap" | "IndexMap" | "DashMap" | "Map" | "Schema" => "HashMap",
            "BTreeSet" | "IndexSet" => "HashSet",
            "f32" => "f64",
            name if name.starts_with(['i', 'u']) => "i64",
            _ if matches!(self, Ty::Array(..)) => "Vec",
            name => name,
        }
    }

    /// The numbers of this integer type, as far as 64 bits with a sign reach.
    pub fn span(&self) -> RangeInclusive<i64> {
        let name = self.builtin();
        let bits: u32 = name.get(1..).and_then(|bits| bits.parse().ok()).unwrap_or(64).min(64);
        if name.starts_with('u') {
            0..=i64::MAX >> 63_u32.saturating_sub(bits)
        } else {
            i64::MIN >> (64 - bits)..=i64::MAX >> (64 - bits)
        }
    }

    pub fn holds(&self, number: i64) -> bool {
        self.span().contains(&number)
    }

    /// `Self` and the declaration's type parameters.
    pub fn bindings(&self) -> Bindings {
        let names = self
            .declared()
            .into_iter()
            .flat_map(|item| item.generics())
            .map(|node| node.field_name("name"));
        let parameters =
            names.enumerate().map(|(at, name)| (name.to_owned(), self.argument(at).clone()));
        parameters.chain([("Self".to_owned(), self.clone())]).collect()
    }

    fn parts(&self) -> usize {
        1 + self.arguments().iter().map(Ty::parts).sum::<usize>()
    }

    /// Whether the two are alike, apart from their arguments.
    fn has_head_of(&self, other: &Ty, is_exact: bool) -> bool {
        match (other, self) {
            (Ty::Named(a, _), Ty::Named(b, _)) if Rc::ptr_eq(a, b) => true,
            (Ty::Tuple(a), Ty::Tuple(b)) => a.len() == b.len(),
            (Ty::Unmodelled(a, _), Ty::Unmodelled(b, _)) => a == b,
            _ => !is_exact && !self.family().is_empty() && self.family() == other.family(),
        }
    }

    /// Whether a value of this type could be of the other. Type parameters among `open` are filled
    /// in.
    pub fn fits(&self, pattern: &Ty, is_exact: bool, open: &mut Bindings) -> bool {
        match (pattern, self) {
            (Ty::Unmodelled(name, _), _) if bound(open, name).is_some() => {
                let unset =
                    open.iter_mut().find(|(known, ty)| known == name && matches!(ty, Ty::Unknown));
                unset.into_iter().for_each(|(_, ty)| *ty = self.clone());
                return true;
            }
            (_, Ty::Unknown) => return true,
            _ => {}
        }
        let mut pairs = self.arguments().iter().zip(pattern.arguments());
        self.has_head_of(pattern, is_exact)
            && pairs
                .all(|(own, other)| matches!(other, Ty::Unknown) || own.fits(other, is_exact, open))
    }
}

/// Tells types apart: declarations of one name differ by their module.
impl fmt::Debug for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Named(item, arguments) => write!(f, "{:?}{}{arguments:?}", item.module, item.name),
            Ty::Array(item, length) => write!(f, "[{item:?};{length:?}]"),
            Ty::Unmodelled(path, arguments) => write!(f, "{path}{arguments:?}"),
            _ => write!(f, "{:?}", self.arguments()),
        }
    }
}

/// An item's type parameters as [`Ty::fits`] wants them: standing for themselves, and not yet
/// filled in.
pub fn parameters_of(item: &Item) -> (Bindings, Bindings) {
    let names = item.generics().map(|node| node.field_name("name").to_owned());
    names
        .map(|name| ((name.clone(), Ty::Unmodelled(name.clone(), Vec::new())), (name, Ty::Unknown)))
        .unzip()
}

impl Program {
    pub fn builtin(&self, name: &str) -> Ty {
        match self.prelude(name, Namespace::Types) {
            Some(Definition::Item(item)) => Ty::Named(item, Vec::new()),
            _ => Ty::Unknown,
        }
    }

    pub fn ty(&self, syntax: &Syntax, module: ModuleId, bindings: &Bindings) -> Ty {
        self.ty_at(syntax, module, bindings, 0)
    }

    fn ty_at(&self, syntax: &Syntax, module: ModuleId, bindings: &Bindings, depth: u32) -> Ty {
        let inner = |node: Option<&Syntax>| {
            node.map_or(Ty::Unknown, |node| self.ty_at(node, module, bindings, depth + 1))
        };
        let ty = match syntax.kind() {
            _ if depth > MOST_NESTED || syntax.text() == "_" => Ty::Unknown,
            "reference_type" | "pointer_type" => inner(syntax.field("type")),
            "abstract_type" => {
                let conversion = syntax.field("trait").filter(|name| name.last_name() == "Into");
                inner(conversion.and_then(|name| name.type_arguments().pop()).as_ref())
            }
            "unit_type" | "tuple_type" => Ty::Tuple(syntax.named().map(Some).map(inner).collect()),
            "array_type" => {
                match (inner(syntax.field("element")), self.builtin("Vec"), syntax.field("length"))
                {
                    (element, Ty::Named(list, _), None) => Ty::Named(list, vec![element]),
                    (element, _, length) => Ty::Array(
                        Box::new(element),
                        length.and_then(|node| node.text().parse().ok()),
                    ),
                }
            }
            "type_identifier"
            | "primitive_type"
            | "generic_type"
            | "scoped_type_identifier"
            | "identifier" => {
                let path = Path::read(syntax);
                match self.type_at(&path, path.segments.len(), module, bindings, depth) {
                    ty if ty.is_pointer() => ty.argument(0).clone(),
                    ty => ty,
                }
            }
            _ => Ty::Unknown,
        };
        if ty.parts() > MOST_PARTS { Ty::Unknown } else { ty }
    }

    /// The type that the first `length` segments of a path name.
    pub fn type_of_path(
        &self,
        path: &Path,
        length: usize,
        module: ModuleId,
        bindings: &Bindings,
    ) -> Ty {
        self.type_at(path, length, module, bindings, 0)
    }

    fn type_at(
        &self,
        path: &Path,
        length: usize,
        module: ModuleId,
        bindings: &Bindings,
        depth: u32,
    ) -> Ty {
        let names = &path.names()[..length];
        let arguments = |used: usize| -> Vec<Ty> {
            path.segments[used - 1]
                .arguments
                .iter()
                .map(|node| self.ty_at(node, module, bindings, depth + 1))
                .collect()
        };
        let parameter = names.first().and_then(|first| bound(bindings, first));
        let (mut ty, used) = match (&path.qualifier, parameter) {
            (Some((ty, _)), _) => (self.ty_at(ty, module, bindings, depth + 1), 0),
            (None, Some(ty)) => (ty.clone(), 1),
            (None, None) => match self.resolve(module, names, Namespace::Types) {
                Some((Definition::Item(item), used)) => {
                    (self.instance(item, arguments(used), depth), used)
                }
                Some((Definition::Unmodelled(name), used)) => {
                    (Ty::Unmodelled(name, arguments(used)), used)
                }
                _ => (Ty::Unmodelled(names.join("::"), Vec::new()), length),
            },
        };
        for name in &names[used..] {
            let member = self.find_member(&ty, name, None, &|item| item.kind() == "type_item");
            let target = member.and_then(|Member { item, bindings, .. }| {
                Some(self.ty_at(item.syntax.field("type")?, item.module, &bindings, depth + 1))
            });
            ty = target.unwrap_or(Ty::Unknown);
        }
        ty
    }

    fn instance(&self, item: Rc<Item>, mut arguments: Vec<Ty>, depth: u32) -> Ty {
        match (item.kind(), item.syntax.field("type")) {
            ("type_item", Some(target)) => {
                arguments.resize(item.generics().count(), Ty::Unknown);
                let bindings = item
                    .generics()
                    .map(|node| node.field_name("name").to_owned())
                    .zip(arguments)
                    .collect();
                self.ty_at(target, item.module, &bindings, depth + 1)
            }
            ("struct_item" | "enum_item", _) => Ty::Named(item, arguments),
            _ => Ty::Unknown,
        }
    }

    /// The bindings under which an `impl` is for this type, if it is.
    pub fn applies(&self, block: &Item, ty: &Ty, is_exact: bool, depth: u32) -> Option<Bindings> {
        // Most blocks that are asked are for another type.
        if block.target.get().is_some_and(|it| !ty.has_head_of(it, is_exact)) {
            return None;
        }
        let (parameters, mut open) = parameters_of(block);
        let target =
            block.syntax.field("type").filter(|_| !matches!(ty, Ty::Unknown) && depth < 4)?;
        if let Some(object) = target.field("trait").filter(|_| target.kind() == "dynamic_type") {
            return self.implementation(ty, object.last_name(), depth + 1).map(|_| ty.bindings());
        }
        let pattern = self.ty(target, block.module, &parameters);
        if let Ty::Named(item, _) = &pattern {
            block.target.get_or_init(|| Ty::Named(item.clone(), Vec::new()));
        }
        // `impl<T: Tool> Tool for Arc<T>` only forwards, and pointers are looked through.
        let is_forwarding = block.generics().next().is_some()
            && target.kind() != "type_identifier"
            && matches!(&pattern, Ty::Unmodelled(name, _) if bound(&open, name).is_some());
        if is_forwarding || !ty.fits(&pattern, is_exact, &mut open) {
            return None;
        }
        for (name, required) in block.bounds() {
            let path = Path::read(required);
            let meant = self.resolve(block.module, &path.names(), Namespace::Types);
            let is_declared = matches!(meant, Some((Definition::Item(meant), _)) if meant.is_model == block.is_model);
            let subject = bound(&open, name).filter(|subject| !matches!(subject, Ty::Unknown));
            if is_declared
                && subject.is_some_and(|ty| {
                    self.implementation(ty, required.last_name(), depth + 1).is_none()
                })
            {
                return None;
            }
        }
        open.push(("Self".to_owned(), ty.clone()));
        Some(open)
    }

    pub fn implementations(&self, trait_name: &str) -> Vec<Rc<Item>> {
        self.by_trait.borrow().get(trait_name).cloned().unwrap_or_default()
    }

    fn implementation(
        &self,
        ty: &Ty,
        trait_name: &str,
        depth: u32,
    ) -> Option<(Rc<Item>, Bindings)> {
        let blocks = self.implementations(trait_name).into_iter();
        { blocks }.find_map(|block| {
            self.applies(&block, ty, false, depth).map(|bindings| (block, bindings))
        })
    }

    pub fn implements(&self, ty: &Ty, trait_name: &str) -> bool {
        self.implementation(ty, trait_name, 0).is_some()
    }

    /// A type's own member first, then a trait's, then one that a blanket `impl` gives every type.
    pub fn find_member(
        &self,
        ty: &Ty,
        name: &str,
        of_trait: Option<&str>,
        is_wanted: &dyn Fn(&Item) -> bool,
    ) -> Option<Member> {
        let mut owners = self.by_member.borrow().get(name)?.clone();
        owners.retain(|owner| of_trait.is_none_or(|_| owner.trait_name() == of_trait));
        let is_blanket = |owner: &Item| {
            owner.generics().any(|node| node.field_name("name") == owner.syntax.field_name("type"))
        };
        owners.sort_by_cached_key(|owner| {
            (is_blanket(owner), owner.kind() == "trait_item", owner.trait_name().is_some())
        });
        let find = |is_exact: bool| {
            owners.iter().find_map(|owner| {
                let item = owner.member(name).filter(|item| is_wanted(item))?.clone();
                if owner.kind() == "impl_item" {
                    return Some(Member {
                        item,
                        bindings: self.applies(owner, ty, is_exact, 0)?,
                        may_be_overridden: false,
                    });
                }
                item.syntax.field("body").or(item.syntax.field("value"))?;
                let (block, outer) = self.implementation(ty, &owner.name, 0).filter(|(block, _)| {
                    let path = block.syntax.field("trait").map(Path::read).unwrap_or_default();
                    let meant = self.resolve(block.module, &path.names(), Namespace::Types);
                    !matches!(meant, Some((Definition::Item(meant), _)) if !Rc::ptr_eq(&meant, owner))
                })?;
                if let Some(item) = block.member(name).cloned() {
                    return Some(Member { item, bindings: outer, may_be_overridden: false });
                }
                let given = block.syntax.field("trait")?.type_arguments();
                let given = given.iter().map(|node| self.ty(node, block.module, &outer));
                let mut bindings: Bindings =
                    owner.generics().map(|node| node.field_name("name").to_owned()).zip(given).collect();
                bindings.push(("Self".to_owned(), ty.clone()));
                Some(Member { item, bindings, may_be_overridden: block.is_open })
            })
        };
        find(true).or_else(|| if ty.family().is_empty() { None } else { find(false) })
    }
}
