//! Members that share a name with one of a subclass, or with one that implements an interface.

use std::rc::Rc;

use super::{Machine, members, type_of};
use crate::engine::{Flow, Str, Value};
use crate::project::types::{Field, Form, Ty, TypeId, explicit_name};

/// The class through which the source reaches an object's member.
#[derive(Clone)]
pub struct View {
    /// Inferred where it is not evident.
    pub class: Ty,
    /// Through `base`, overrides are passed over too.
    pub is_base: bool,
}

/// The types through which code may see an object of this type, as far as that can matter.
pub fn possible_views(m: &Machine, ty: &Ty) -> Vec<Ty> {
    let program = m.runtime.program();
    let mut ancestry = program.ancestry(ty);
    ancestry.retain(|base| ty.is_own() && (base.is_own() || program.is_interface(base)));
    ancestry
}

impl View {
    /// Does something with the name of each member that may be meant.
    pub fn access(
        &self,
        m: &mut Machine,
        object: &Value,
        name: &Str,
        action: &mut dyn FnMut(&mut Machine, &Str) -> Flow,
    ) -> Flow {
        let own = type_of(m, object).filter(|ty| ty.is_own() && self.class.form == Form::Parameter);
        let Some(ty) = own else {
            let name = self.name(m, object, name);
            return action(m, &name);
        };
        let mut names = vec![name.clone()];
        for class in possible_views(m, &ty) {
            let other = View { class, is_base: false }.name(m, object, name);
            let is_visible = |(field, _): (Rc<Field>, Ty)| {
                field.modifiers.is_explicit || !field.modifiers.is_private
            };
            if !names.contains(&other)
                && members::find_field(m, &ty, &other).is_some_and(is_visible)
            {
                names.push(other);
            }
        }
        m.for_each_reading(&names, action)
    }
    /// The member's name, with its class's number where the plain name would find a subclass's
    /// member.
    pub fn name(&self, m: &Machine, object: &Value, name: &Str) -> Str {
        if m.runtime.program().is_interface(&self.class) {
            let explicit = explicit_name(name);
            let found = type_of(m, object)
                .filter(Ty::is_own)
                .and_then(|ty| members::find_field(m, &ty, &explicit));
            return if found.is_some() { explicit } else { name.clone() };
        }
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
