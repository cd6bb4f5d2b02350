//! A type with its names resolved, and the place from which they were.

use crate::prelude::*;
use crate::syntax::{Dialect, Unit, last_segment};

/// Where code stands, which decides what its names mean.
#[derive(Clone)]
pub struct Site {
    pub unit: Rc<Unit>,
    pub owner: Option<Str>,
}

impl Site {
    pub fn of(class: &Class) -> Self {
        Site { unit: class.unit.clone(), owner: Some(class.name.clone()) }
    }

    pub fn is_kotlin(&self) -> bool {
        self.unit.dialect == Dialect::Kotlin
    }

    pub fn import(&self, name: &str) -> Option<&str> {
        self.unit.imports.iter().find(|(local, _)| local == name).map(|(_, path)| path.as_str())
    }
}

/// A type whose name has been looked up.
#[derive(Clone)]
pub struct Type {
    pub name: Str,
    /// None for a library's type.
    pub class: Option<Rc<Class>>,
    pub arguments: Vec<Type>,
    pub is_nullable: bool,
    pub has_receiver: bool,
}

impl Type {
    pub fn library(name: &str) -> Self {
        Type {
            name: name.into(),
            class: None,
            arguments: Vec::new(),
            is_nullable: false,
            has_receiver: false,
        }
    }

    pub fn of(class: &Rc<Class>) -> Self {
        Type { class: Some(class.clone()), ..Type::library(&class.name) }
    }

    /// A modelled library's type without its package; empty for any other.
    pub fn short(&self) -> &str {
        if self.class.is_some() { "" } else { crate::builtins::short_name(&self.name) }
    }

    pub fn simple(&self) -> &str {
        last_segment(&self.name)
    }

    pub fn argument(&self, position: usize) -> Type {
        self.arguments.get(position).cloned().unwrap_or_else(|| Type::library("Object"))
    }

    fn size(&self) -> usize {
        1 + self.arguments.iter().map(Type::size).sum::<usize>()
    }

    /// Aliases and generics can double a type at each step, so one that grows too large becomes
    /// unknown.
    pub(super) fn bounded(self) -> Type {
        const MOST_PARTS: usize = 200;
        if self.size() > MOST_PARTS { Type::library("?") } else { self }
    }

    /// Replaces type variables.
    pub fn substituted(&self, variables: &[Str], values: &[Type]) -> Type {
        match variables.iter().position(|name| *name == self.name) {
            Some(at) => {
                let value = values.get(at).cloned().unwrap_or_else(|| Type::library("Object"));
                Type { is_nullable: self.is_nullable || value.is_nullable, ..value }.bounded()
            }
            None => Type {
                arguments: self
                    .arguments
                    .iter()
                    .map(|ty| ty.substituted(variables, values))
                    .collect(),
                ..self.clone()
            },
        }
    }
}
