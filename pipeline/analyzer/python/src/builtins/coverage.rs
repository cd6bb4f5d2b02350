//! Where the built-ins that are modelled end: the calls that they take, and the members they lack.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::M;
use crate::engine::{Arguments, Models, ObjectId, Value};
use crate::libraries::ModelFiles;
use crate::runtime::objects::*;
use crate::runtime::{attributes, unknowns};

/// The members of each built-in class in CPython, beyond those of its bases.
static MEMBERS: LazyLock<FxHashMap<String, Vec<String>>> = LazyLock::new(|| {
    let table = ModelFiles::source("members.toml").unwrap_or_default();
    toml::from_str(&table).expect("a table of members")
});

/// A member that CPython's class has, and ours lacks.
pub fn unmodelled_member(m: &M, object: &Value, key: &str) -> Option<Value> {
    let own = as_class(m, object).map_or(&[][..], |class| ancestors(m, class));
    let classes = own.iter().chain(ancestors(m, class_of(m, object)));
    let mut names = classes.filter_map(|class| Some(&class_info(m, *class)?.name));
    let has_it = |name: &str| MEMBERS.get(name).is_some_and(|all| all.iter().any(|it| it == key));
    let class = names.find(|name| has_it(name))?;
    let member = m.unmodelled_library(&format!("{class}.{key}"), None);
    Some(unknowns::as_member(member.as_unknown()?))
}

/// Whether a method that was taken from its class is given an instance of that class.
pub fn accepts_receiver(m: &M, method: ObjectId, receiver: &Value) -> bool {
    let Some(Value::Str(name)) = field(m, &method.into(), "__name__") else { return true };
    let has_it = |class: &ObjectId| attributes::lookup(m, *class, &name).is_some();
    let owns_it = |class: &ObjectId| {
        has_it(class) && field(m, &(*class).into(), &name).is_some_and(|it| it.is(&method.into()))
    };
    receiver.doubt().is_some() || ancestors(m, class_of(m, receiver)).iter().any(owns_it)
}

#[derive(Clone, Copy)]
enum Kind {
    Any,
    Integer,
    /// An integer or None.
    Bound,
    /// A text or None.
    Letters,
}

/// How many positional arguments a built-in needs, the kinds of all it takes, and its keywords.
type Signature = (usize, &'static [Kind], &'static [&'static str]);

fn signature(name: &str) -> Option<Signature> {
    use Kind::*;
    Some(match name {
        "lower" | "upper" | "casefold" | "title" | "isalpha" | "isalnum" | "isdigit"
        | "isnumeric" | "isspace" | "isascii" | "isprintable" | "islower" | "isupper" | "keys"
        | "values" | "items" | "clear" | "copy" | "reverse" | "__len__" | "__iter__" => {
            (0, &[], &[])
        }
        "len" | "repr" | "hash" | "any" | "all" | "id" | "callable" | "ord" | "chr" | "append"
        | "extend" | "remove" | "add" | "discard" | "join" | "partition" | "rpartition"
        | "removeprefix" | "removesuffix" | "send" | "reversed" | "__getitem__" => (1, &[Any], &[]),
        "isinstance" | "issubclass" | "hasattr" | "delattr" => (2, &[Any, Any], &[]),
        "format" | "iter" | "next" | "get" | "setdefault" => (1, &[Any, Any], &[]),
        "getattr" => (2, &[Any, Any, Any], &[]),
        "setattr" => (3, &[Any, Any, Any], &[]),
        "pop" => (0, &[Any, Any], &[]),
        "insert" => (2, &[Integer, Any], &[]),
        "strip" | "lstrip" | "rstrip" => (0, &[Letters], &[]),
        "split" | "rsplit" => (0, &[Letters, Integer], &["sep", "maxsplit"]),
        "replace" => (2, &[Any, Any, Integer], &["count"]),
        "startswith" | "endswith" | "find" | "rfind" | "count" => (1, &[Any, Bound, Bound], &[]),
        "sort" => (0, &[], &["key", "reverse"]),
        "sorted" => (1, &[Any], &["key", "reverse"]),
        "enumerate" => (0, &[Any, Integer], &["iterable", "start"]),
        _ => return None,
    })
}

/// Whether the arguments are ones that the built-in is modelled for.
pub fn accepts(m: &M, native: ObjectId, arguments: &Arguments) -> bool {
    let name = field(m, &native.into(), "__name__").unwrap_or_default();
    let Some((needed, kinds, keywords)) = name.as_str().and_then(|name| signature(name)) else {
        return true;
    };
    let fits = |(value, kind): (&Value, &Kind)| match kind {
        _ if value.doubt().is_some() => true,
        Kind::Any => true,
        Kind::Bound | Kind::Letters if value.is_nullish() => true,
        Kind::Integer | Kind::Bound => is_instance(m, value, INT),
        Kind::Letters => is_instance(m, value, STR),
    };
    let is_spread = crate::builtins::lists::gap(&arguments.positional).is_some();
    (is_spread || (needed..=kinds.len()).contains(&arguments.positional.len()))
        && arguments.positional.iter().zip(kinds).all(fits)
        && arguments.named.iter().all(|(name, _)| keywords.contains(&name.as_str()))
}
