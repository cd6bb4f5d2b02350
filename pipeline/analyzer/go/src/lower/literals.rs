//! Composite, number and rune literals.

use std::rc::Rc;

use super::Lowerer;
use crate::engine::{Flow, Frame, Kind, Str, Value};
use crate::project::types::{BYTES, Shape, TypeId, UNRESOLVED};
use crate::runtime::{access, collections, maps, sharing, slices, values};
use crate::syntax::{self, Syntax, unparenthesized};
use crate::{Machine, Node};

enum Element {
    Value(Node),
    /// A composite literal whose type is left out.
    Elided(Vec<Entry>),
}

/// One element of a composite literal. Whether a key names a field shows only once the type is
/// known.
struct Entry {
    name: Option<Str>,
    key: Option<Element>,
    value: Element,
    place: crate::engine::Place,
}

impl Lowerer {
    pub(super) fn composite(&mut self, node: &Syntax) -> Node {
        let ty = self.resolve(node.child("type"));
        let entries = self.entries(node.child("body").unwrap_or(node));
        let mut built = Node::custom(move |m, frame| build(m, frame, ty.get(m, frame), &entries));
        if node.child("type").is_some_and(|ty| ty.kind == "implicit_length_array_type") {
            built = Node::unary(|m, slice| Ok(as_array(m, slice)), built);
        }
        Node::at(self.place(node), built)
    }

    fn entries(&mut self, body: &Syntax) -> Vec<Entry> {
        let mut entries = Vec::with_capacity(body.children.len());
        for node in if body.kind == "literal_value" {
            &body.children[..]
        } else {
            std::slice::from_ref(body)
        } {
            let key = node.child("key").map(unparenthesized);
            let place = self.place(node);
            let name = key.filter(|key| key.kind == "identifier").map(|key| key.text().into());
            let value = if key.is_some() { node.child("value").unwrap_or(node) } else { node };
            let value = if body.kind == "literal_value" {
                self.element(value)
            } else {
                Element::Value(self.skipped(body))
            };
            entries.push(Entry { name, key: key.map(|key| self.element(key)), value, place });
        }
        entries
    }

    fn element(&mut self, node: &Syntax) -> Element {
        match unparenthesized(node) {
            body if body.kind == "literal_value" => Element::Elided(self.entries(body)),
            other => Element::Value(self.value(other)),
        }
    }
}

/// `[...]T{}` is built as a slice, since its length shows only then.
fn as_array(m: &mut Machine, slice: Value) -> Value {
    let Some((id, items)) = slice.as_object().and_then(|id| Some((id, m.heap[id].list()?.clone())))
    else {
        return slice;
    };
    let item_type =
        m.runtime.program.structure(values::object_type(m, id)).element().unwrap_or(UNRESOLVED);
    values::list(m, m.runtime.program.types.intern(Shape::Array(items.len(), item_type)), items)
}

fn element(m: &mut Machine, frame: &Rc<Frame>, ty: TypeId, element: &Element) -> Flow {
    let value = match (element, &*m.runtime.program.structure(ty)) {
        (Element::Value(node), _) => m.eval(node, frame)?,
        (Element::Elided(entries), Shape::Pointer(target)) => {
            build(m, frame, *target, entries).map(|value| access::pointer_to(m, value, *target))?
        }
        (Element::Elided(entries), _) => build(m, frame, ty, entries)?,
    };
    Ok(values::coerce(m, value, ty))
}

fn build(m: &mut Machine, frame: &Rc<Frame>, ty: TypeId, entries: &[Entry]) -> Flow {
    m.spend(entries.len() + 1)?;
    let underlying = m.runtime.program.underlying(ty);
    let shape = m.runtime.program.types.shape(underlying);
    let item_type = shape.element().unwrap_or(UNRESOLVED);
    let value = match &*shape {
        Shape::Struct(fields) => {
            let value = values::zero(m, ty);
            let Some(id) = value.as_object() else { return Ok(value) };
            for (at, entry) in entries.iter().enumerate() {
                let field = entry
                    .name
                    .as_ref()
                    .map_or(fields.get(at), |name| fields.iter().find(|field| field.name == *name));
                let value =
                    element(m, frame, field.map_or(UNRESOLVED, |field| field.ty), &entry.value)?;
                access::set_field(
                    m,
                    id,
                    entry.name.as_ref().or(field.map(|field| &field.name)).unwrap_or(&"_".into()),
                    value,
                );
            }
            value
        }
        Shape::Map(key_type, _) => {
            let id = values::allocate(m, underlying, Kind::Map(Box::default()));
            for Entry { key, value, place, .. } in entries {
                m.place = if place.is_some() { *place } else { m.place };
                let key = element(m, frame, *key_type, key.as_ref().unwrap_or(value))?;
                let value = element(m, frame, item_type, value)?;
                maps::insert(m, id, key, value);
            }
            id.into()
        }
        Shape::Slice(_) | Shape::Array(..) => {
            let zero = values::zero(m, underlying);
            let mut items = collections::elements(m, &zero);
            let mut at = 0;
            for entry in entries {
                m.place = if entry.place.is_some() { entry.place } else { m.place };
                match entry
                    .key
                    .as_ref()
                    .map(|key| element(m, frame, crate::project::types::INT, key))
                    .transpose()?
                {
                    Some(Value::Int(index)) => at = index as usize,
                    Some(_) => return Ok(values::unmodelled(m, "a list with an unknown index")),
                    None => {}
                }
                m.reserve_items(at.saturating_sub(items.len()))?;
                while items.len() <= at {
                    items.push(if items.len() == at {
                        Value::Null
                    } else {
                        values::zero(m, item_type)
                    });
                }
                items[at] = element(m, frame, item_type, &entry.value)?;
                at += 1;
            }
            match underlying {
                BYTES => {
                    let empty = values::boxed(m, BYTES, "".into());
                    slices::extend(m, empty, items)?
                }
                _ => {
                    let list = values::list(m, underlying, items);
                    sharing::note_full(m, &list);
                    list
                }
            }
        }
        other => {
            let mut arguments = crate::engine::Arguments::default();
            for entry in entries {
                arguments.positional.push(element(m, frame, UNRESOLVED, &entry.value)?);
            }
            let Shape::Unmodelled(path, name) = other else {
                return Ok(values::unmodelled(m, "a literal of this type"));
            };
            let made = values::unmodelled_member(m, path, name);
            if let Some(callee) = made.as_unknown() {
                crate::runtime::unmodelled::call(m, callee, arguments)?;
            }
            return Ok(made);
        }
    };
    Ok(values::coerce(m, value, ty))
}

pub fn number(text: &str, is_integer: bool) -> Option<Value> {
    let digits = text.replace('_', "").to_lowercase();
    let (radix, digits) = match digits.split_at_checked(2) {
        _ if !is_integer => return digits.parse().ok().map(Value::Float),
        Some(("0x", rest)) => (16, rest),
        Some(("0b", rest)) => (2, rest),
        Some(("0o", rest)) => (8, rest),
        _ => (if digits.starts_with('0') { 8 } else { 10 }, digits.as_str()),
    };
    i64::from_str_radix(digits, radix).ok().map(Value::Int)
}

pub fn rune(text: &str) -> Option<i64> {
    match syntax::unescape(text.get(1..text.len().checked_sub(1)?)?)?[..] {
        [byte] => Some(byte.into()),
        ref bytes => str::from_utf8(bytes).ok()?.chars().next().map(|rune| rune as i64),
    }
}
