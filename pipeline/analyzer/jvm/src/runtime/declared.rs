//! What the declared types of a call's arguments say about its overloads.

use super::types::basic;
use crate::prelude::*;
use crate::syntax::TypeName;

/// Each is widened to those after it.
const NUMBERS: [&str; 7] = ["byte", "short", "char", "int", "long", "float", "double"];
const BOXING: i32 = 10;
const UNFIT: i32 = 1_000;

/// The types of a call's positional arguments, where the source states them.
pub struct Declared {
    pub site: Site,
    pub receiver: Option<TypeName>,
    pub types: Vec<Option<TypeName>>,
}

impl Declared {
    /// How far the arguments are from a method's parameters. Of a class's overloads, the nearest is
    /// meant.
    pub fn distance(&self, m: &Machine, class: &Class, method: &Method) -> i32 {
        let program = &m.runtime.program;
        let site = Site::of(class);
        let fixed = method.parameters.iter().take_while(|parameter| !parameter.is_variadic).count();
        let distances = self.types.iter().enumerate().filter_map(|(at, given)| {
            let given = given.as_ref()?;
            let parameter = method.parameters.get(at.min(fixed))?;
            let wanted = parameter.ty.as_ref()?;
            let is_generic = method
                .type_parameters
                .iter()
                .chain(&class.type_parameters)
                .any(|name| *name == wanted.name);
            let wanted = if is_generic {
                Type::library("Object")
            } else {
                program.meaning(&site, &wanted.name)
            };
            let distance = distance(m, &program.meaning(&self.site, &given.name), &wanted);
            // Variable arity is the compiler's last resort.
            Some(if parameter.is_variadic && distance < UNFIT {
                distance + 3 * BOXING
            } else {
                distance
            })
            .filter(|_| !(parameter.is_variadic && given.name.as_str() == crate::syntax::ARRAY))
        });
        distances.fold(0, i32::saturating_add)
    }
}

fn distance(m: &Machine, given: &Type, wanted: &Type) -> i32 {
    let from = basic(given.short());
    let to = basic(wanted.short());
    let rank = |name: &str| NUMBERS.iter().position(|known| *known == name).map(|at| at as i32);
    let is_primitive = |ty: &Type| NUMBERS.contains(&ty.short());
    let may_take = match (rank(from), rank(to), &given.class, &wanted.class) {
        (Some(from), Some(to), ..) if from == to || (from < to && is_primitive(wanted)) => {
            return to - from
                + if is_primitive(given) == is_primitive(wanted) { 0 } else { BOXING };
        }
        (Some(_), Some(_), ..) => false,
        (Some(_), ..) => return if is_primitive(given) { 2 * BOXING } else { BOXING / 2 },
        _ if to == "Object" => true,
        (.., Some(given), Some(wanted)) => m.runtime.program.inherits(given, wanted),
        _ => match from {
            "Object" => false,
            "Number" => to.is_empty() || to == from,
            "String" if given.short() == "CharSequence" => wanted.short() != "String",
            "String" => wanted.class.is_none() && (to.is_empty() || to == from),
            "Collection" => !matches!(to, "List" | "Set"),
            _ => true,
        },
    };
    if may_take { 0 } else { UNFIT }
}
