//! Fields and properties that share a name with one of a subclass.

use super::{Machine, type_of};
use crate::engine::{Str, Value};
use crate::project::types::{Ty, TypeId};

/// The class through which the source reaches an object's member.
#[derive(Clone)]
pub struct View {
    pub class: Ty,
    /// Through `base`, overrides are passed over too.
    pub is_base: bool,
}

impl View {
    /// The member's name, with its class's number where the plain name would find a subclass's
    /// member.
    pub fn name(&self, m: &Machine, object: &Value, name: &Str) -> Str {
        self.hidden_in(m, object, name)
            .map_or_else(|| name.clone(), |id| format!("{name}@{id}").into())
    }

    fn hidden_in(&self, m: &Machine, object: &Value, name: &Str) -> Option<TypeId> {
        let ty =
            type_of(m, object).filter(|ty| ty.form != self.class.form && self.class.is_own())?;
        let program = m.runtime.program();
        let ancestry = program.ancestry(&ty);
        let (subclasses, rest) =
            ancestry.split_at(ancestry.iter().position(|base| base.form == self.class.form)?);
        let declared = |ty: &Ty| {
            program
                .members(ty.id()?)
                .fields
                .iter()
                .find(|field| field.name == *name)
                .map(|field| field.modifiers)
        };
        subclasses
            .iter()
            .filter_map(declared)
            .find(|modifiers| self.is_base || !modifiers.is_override)?;
        rest.iter().find(|ty| declared(ty).is_some())?.id()
    }
}

/// The parts of a name that [`View::name`] gave.
pub fn split(name: &str) -> (&str, Option<TypeId>) {
    name.split_once('@').map_or((name, None), |(name, id)| (name, id.parse().ok()))
}
