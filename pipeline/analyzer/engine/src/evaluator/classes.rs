//! What the languages with declared classes share: a type's ancestors, and which argument of a call
//! goes to which parameter.

use super::{Str, Value};

/// Real hierarchies are far smaller, and one of generic types can grow for ever.
const MOST_ANCESTORS: usize = 256;

/// A type, then its base classes, then its interfaces. `bases` gives a type's direct ones.
pub fn ancestry<T, Bases: IntoIterator<Item = T>>(
    own: T,
    mut bases: impl FnMut(&T) -> Bases,
    is_same: impl Fn(&T, &T) -> bool,
    is_interface: impl Fn(&T) -> bool,
) -> Vec<T> {
    let mut found = vec![own];
    let mut next = 0;
    while next < found.len().min(MOST_ANCESTORS) {
        for base in bases(&found[next]) {
            if !found.iter().any(|known| is_same(known, &base)) {
                found.push(base);
            }
        }
        next += 1;
    }
    found[1..].sort_by_key(is_interface);
    found
}

pub trait Parameter {
    fn name(&self) -> &Str;

    /// Whether it takes any number of arguments.
    fn is_variadic(&self) -> bool;
}

/// What a call gives for one parameter.
#[derive(Clone, Copy)]
pub enum Bound<'a> {
    Missing,
    One(&'a Value),
    Several(&'a [Value]),
}

/// Named arguments take their parameters, and the others fill the rest in order. None if one is
/// left over. `is_whole` tells whether a lone argument is a variadic parameter's whole array.
pub fn bind<'a, P: Parameter>(
    parameters: &[P],
    mut positional: &'a [Value],
    named: &'a [(Str, Value)],
    is_whole: impl Fn(&P, &Value) -> bool,
) -> Option<Vec<Bound<'a>>> {
    let is_declared = |name: &Str| parameters.iter().any(|parameter| parameter.name() == name);
    if !named.iter().all(|(name, _)| is_declared(name)) {
        return None;
    }
    let mut bind_one = |parameter: &P| {
        if let Some((_, value)) = named.iter().find(|(name, _)| name == parameter.name()) {
            return Bound::One(value);
        }
        let is_spread =
            !matches!(positional, [only] if parameter.is_variadic() && is_whole(parameter, only));
        if parameter.is_variadic() && is_spread {
            return Bound::Several(std::mem::take(&mut positional));
        }
        positional.split_off_first().map_or(Bound::Missing, Bound::One)
    };
    let bound = parameters.iter().map(&mut bind_one).collect();
    positional.is_empty().then_some(bound)
}
