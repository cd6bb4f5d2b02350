//! Each ecosystem's own precedence of two versions. Unlike a sort key, it leaves equal ones equal.

use std::cmp::Ordering;
use std::str::FromStr;

pub fn compare(ecosystem: &str, one: &str, other: &str) -> Ordering {
    match ecosystem {
        "maven" => maven(&maven_items(one), &maven_items(other)),
        "pypi" => match [one, other].map(pep440_rs::Version::from_str) {
            [Ok(one), Ok(other)] => one.cmp(&other),
            _ => semantic(one, other),
        },
        "nuget" => semantic(&one.to_lowercase(), &other.to_lowercase()),
        _ => semantic(one, other),
    }
}

/// A number of any length, or else a word. Numbers come first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identifier<'a> {
    Number(usize, &'a str),
    Word(&'a str),
}

impl<'a> Identifier<'a> {
    const ZERO: Self = Self::Number(0, "");

    fn of(text: &'a str) -> Self {
        let digits = text.trim_start_matches('0');
        match text.bytes().all(|byte| byte.is_ascii_digit()) {
            true => Self::Number(digits.len(), digits),
            false => Self::Word(text),
        }
    }
}

/// Semantic versions, with any number of parts.
fn semantic(one: &str, other: &str) -> Ordering {
    fn key(version: &str) -> (Vec<Identifier<'_>>, bool, Vec<Identifier<'_>>) {
        let version = version.trim_start_matches('v').split('+').next().unwrap_or_default();
        let end = version.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(version.len());
        let (numbers, rest) = version.split_at(end);
        let mut numbers = Vec::from_iter(numbers.split('.').map(Identifier::of));
        while numbers.pop_if(|last| *last == Identifier::ZERO).is_some() {}
        let prerelease = rest.strip_prefix('-').unwrap_or(rest);
        (numbers, rest.is_empty(), prerelease.split('.').map(Identifier::of).collect())
    }
    key(one).cmp(&key(other))
}

/// A part of a Maven version. The variants are in the order in which they compare.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Item {
    /// By its place among the known ones, then by its text.
    Qualifier(usize, String),
    /// What follows is a list of its own.
    Dash,
    Number(usize, String),
}

const QUALIFIERS: [&str; 7] = ["alpha", "beta", "milestone", "rc", "snapshot", "", "sp"];
const RELEASE: Item = Item::Qualifier(5, String::new());
const ZERO: Item = Item::Number(0, String::new());

fn maven_items(version: &str) -> Vec<Item> {
    let version = version.to_lowercase();
    let mut items = Vec::new();
    let trim = |items: &mut Vec<Item>| {
        while items.pop_if(|last| *last == RELEASE || *last == ZERO).is_some() {}
    };
    for (at, list) in version.split('-').enumerate() {
        if at > 0 {
            trim(&mut items);
            items.push(Item::Dash);
        }
        for part in list.split('.') {
            let runs = part.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
            let runs = Vec::from_iter(runs.map(String::from_utf8_lossy));
            items.extend(runs.is_empty().then_some(ZERO));
            for (at, run) in runs.iter().enumerate() {
                let item = maven_item(run, at + 1 < runs.len());
                let is_word_after_dot = matches!(item, Item::Qualifier(..))
                    && items.last().is_some_and(|last| *last != Item::Dash);
                if at > 0 || is_word_after_dot {
                    trim(&mut items);
                    items.push(Item::Dash);
                }
                items.push(item);
            }
        }
    }
    while items.pop_if(|last| [RELEASE, ZERO, Item::Dash].contains(last)).is_some() {}
    items
}

fn maven_item(run: &str, is_before_a_digit: bool) -> Item {
    let word = match (Identifier::of(run), run) {
        (Identifier::Number(length, digits), _) => return Item::Number(length, digits.into()),
        (_, "a") if is_before_a_digit => "alpha",
        (_, "b") if is_before_a_digit => "beta",
        (_, "m") if is_before_a_digit => "milestone",
        (_, "cr") => "rc",
        (_, "ga" | "final" | "release") => "",
        (_, word) => word,
    };
    match QUALIFIERS.iter().position(|known| *known == word) {
        Some(place) => Item::Qualifier(place, String::new()),
        None => Item::Qualifier(QUALIFIERS.len(), word.into()),
    }
}

fn maven(one: &[Item], other: &[Item]) -> Ordering {
    let against_nothing = |rest: &[Item]| {
        let orders = rest.iter().map(|item| match item {
            Item::Qualifier(..) => item.cmp(&RELEASE),
            Item::Dash => Ordering::Equal,
            Item::Number(..) => item.cmp(&ZERO),
        });
        orders.fold(Ordering::Equal, Ordering::then)
    };
    let shared = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    match (&one[shared..], &other[shared..]) {
        ([one, ..], [other, ..]) => one.cmp(other),
        (rest, []) => against_nothing(rest),
        ([], rest) => against_nothing(rest).reverse(),
    }
}
