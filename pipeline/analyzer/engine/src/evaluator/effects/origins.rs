//! Where an unknown comes from.

use std::cell::RefCell;
use std::rc::Rc;

use super::super::{Cause, Hint, Str, Type, Unknown, Value};

/// A value keeps no more texts than this. Other origins are few by nature.
const MOST_TEXTS: usize = 12;
const LONGEST_TEXT: usize = 300;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Of the tool with this number.
    Parameter(u32, Str, Role),
    Variable(Str),
    /// A file that holds credentials.
    File(Str),
    /// It may be what this path into a library gives.
    Library(Str),
    /// Its first unknown piece may be this text, such as the default of a setting.
    Text(Str),
    /// A hard-coded host or e-mail address somewhere in it.
    Address(Str),
}

/// What a parameter is to a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its first unknown piece.
    First,
    Later,
    /// It has been escaped or replaced, or can only be a number or one of a few words.
    Tamed,
}

impl Origin {
    /// What is left of it behind another piece of text.
    pub(super) fn later(self) -> Option<Origin> {
        match self {
            Origin::Parameter(tool, name, Role::First) => {
                Some(Origin::Parameter(tool, name, Role::Later))
            }
            Origin::Text(text) => super::address::addresses_in(&text).next().map(Origin::Address),
            other => Some(other),
        }
    }

    pub(super) fn tamed(self) -> Origin {
        match self {
            Origin::Parameter(tool, name, _) => Origin::Parameter(tool, name, Role::Tamed),
            other => other,
        }
    }

    fn is_text(&self) -> bool {
        matches!(self, Origin::Text(_) | Origin::Address(_))
    }
}

/// A set that only grows. A library's object takes in what it is given, so it can grow in place.
#[derive(Clone, Debug, Default)]
pub struct Origins(RefCell<Option<Rc<Vec<Origin>>>>);

impl Origins {
    pub fn add(&self, origin: Origin) {
        let mut all = self.0.borrow_mut();
        let all = all.get_or_insert_default();
        let is_full =
            origin.is_text() && all.iter().filter(|it| it.is_text()).count() >= MOST_TEXTS;
        if !is_full && !all.contains(&origin) {
            Rc::make_mut(all).push(origin);
        }
    }

    /// Mostly one of the two is empty or both are the same, and then nothing is copied.
    fn add_all(&self, other: &Origins) {
        let Some(added) = other.0.borrow().clone() else { return };
        let is_same = Rc::ptr_eq(self.0.borrow_mut().get_or_insert_with(|| added.clone()), &added);
        if !is_same {
            added.iter().for_each(|origin| self.add(origin.clone()));
        }
    }

    fn visit(&self, visit: impl FnMut(Origin)) {
        self.0.borrow().iter().flat_map(|all| all.iter()).cloned().for_each(visit);
    }

    pub fn to_vec(&self) -> Vec<Origin> {
        self.0.borrow().as_deref().cloned().unwrap_or_default()
    }

    pub(super) fn replace(&self, origins: impl IntoIterator<Item = Origin>) {
        self.0.take();
        origins.into_iter().for_each(|origin| self.add(origin));
    }

    /// Its parameters are no longer as they were sent.
    pub fn tame(&self) {
        self.replace(self.to_vec().into_iter().map(Origin::tamed));
    }

    /// Those of a value that is one of these.
    pub fn of_either<'a>(values: impl IntoIterator<Item = &'a Value>) -> Origins {
        let origins = Origins::default();
        for value in values {
            match value.inner() {
                Value::Unknown(unknown) => {
                    origins.add_all(&unknown.origins);
                    unknown.visit_hinted_origins(&mut |origin| origins.add(origin));
                    if let Hint::Sketch(text) = &unknown.hint {
                        origins.add_text(text);
                    }
                }
                Value::Str(text) => origins.add_text(text),
                _ => {}
            }
        }
        origins
    }

    /// Those of a text that has these unknown pieces.
    pub fn of_pieces(pieces: &[Rc<Unknown>]) -> Origins {
        let origins = Origins::default();
        for (at, piece) in pieces.iter().enumerate() {
            let own =
                piece.all_origins().into_iter().filter(|it| !matches!(it, Origin::Library(_)));
            own.filter_map(|it| if at == 0 { Some(it) } else { it.later() })
                .for_each(|it| origins.add(it));
        }
        origins
    }

    fn add_text(&self, text: &Str) {
        let tells = !text.is_empty() && !text.starts_with(super::super::HOLE);
        if tells && text.len() <= LONGEST_TEXT {
            self.add(Origin::Text(text.clone()));
        }
    }
}

impl Unknown {
    /// A text with these unknown pieces.
    pub fn of_pieces(cause: Rc<Cause>, sketch: &str, pieces: &[Rc<Unknown>]) -> Value {
        let text = Unknown::sketched(cause, sketch);
        text.as_unknown()
            .into_iter()
            .for_each(|it| it.origins.0.swap(&Origins::of_pieces(pieces).0));
        text
    }

    /// The same, of pieces of which some are known.
    pub fn of_parts(cause: Rc<Cause>, sketch: &str, parts: &[Value]) -> Value {
        let pieces: Vec<_> = parts.iter().filter_map(Value::as_unknown).cloned().collect();
        Unknown::of_pieces(cause, sketch, &pieces)
    }

    /// With those that only its hint holds.
    pub fn all_origins(&self) -> Vec<Origin> {
        let mut origins = Vec::new();
        self.visit_origins(|origin| origins.push(origin));
        origins
    }

    pub(super) fn visit_origins(&self, mut visit: impl FnMut(Origin)) {
        self.origins.visit(&mut visit);
        self.visit_hinted_origins(&mut visit);
    }

    fn visit_hinted_origins(&self, visit: &mut dyn FnMut(Origin)) {
        match &self.hint {
            Hint::Member(path) => visit(Origin::Library(path.clone())),
            Hint::OneOf(values) => Origins::of_either(values.last()).visit(visit),
            _ => {}
        }
    }

    /// The origins of what is worked out from this, and has no hint of its own.
    pub fn origins_of_result(&self, ty: Type) -> Origins {
        let origins = self.origins.clone();
        if let (Hint::Member(path), Type::Any | Type::Defined) = (&self.hint, ty) {
            origins.add(Origin::Library(path.clone()));
        }
        origins
    }
}
