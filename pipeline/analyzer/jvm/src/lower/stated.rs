//! The types that the source states: those of literals, casts, variables and the class's own
//! members.

use super::{Node, Scope};
use crate::builtins::serialization;
use crate::prelude::*;
use crate::runtime::declared::Declared;
use crate::runtime::lookalikes::{self, TextTag};
use crate::runtime::numbers::{self, Width};
use crate::runtime::types::basic;
use crate::syntax::{ARRAY, Call, Expr, Target, TypeName, last_segment};

/// The type of a child of a JSON node. Its argument is the type of the root.
const CHILD_NODE: &str = "<child node>";
const JSON_NODES: &[&str] = &[
    "JsonNode",
    "ObjectNode",
    "ArrayNode",
    "TextNode",
    "JsonElement",
    "JsonPrimitive",
    "JsonObject",
    "JsonArray",
];

pub fn is_arithmetic(operator: &str) -> bool {
    matches!(operator, "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "~" | "<<" | ">>" | ">>>")
}

fn width(ty: &TypeName) -> Width {
    match last_segment(&ty.name) {
        "String" => Width::Text,
        "UInt" | "ULong" => Width::Unstated,
        name => match basic(name) {
            "int" | "short" | "byte" | "char" => Width::Int,
            "long" => Width::Long,
            "float" => Width::Float,
            "double" => Width::Double,
            _ => Width::Unstated,
        },
    }
}

fn primitive(width: Width) -> Option<TypeName> {
    Some(TypeName::plain(match width {
        Width::Int => "int",
        Width::Long => "long",
        Width::Float => "float",
        Width::Double => "double",
        Width::Text => "String",
        Width::Unstated => return None,
    }))
}

/// The name by which a JSON library's node is known. The program may have a class of that name too.
fn json_root(ty: TypeName) -> Option<TypeName> {
    match ty.name.as_str() {
        CHILD_NODE => ty.arguments.into_iter().next(),
        name => JSON_NODES.contains(&last_segment(name)).then_some(ty),
    }
}

fn element(container: TypeName) -> Option<TypeName> {
    if matches!(basic(last_segment(&container.name)), ARRAY | "List" | "Map") {
        return container.arguments.last().cloned();
    }
    json_root(container).map(|root| TypeName::new(CHILD_NODE, vec![root]))
}

impl Scope {
    pub(super) fn type_of(&self, expr: &Expr) -> Option<TypeName> {
        let field = |name: &str| self.class.as_ref()?.field(name)?.ty.clone();
        match expr {
            Expr::Constant(Value::Int(number)) if numbers::fits_int(*number) => {
                primitive(Width::Int)
            }
            Expr::Constant(Value::Int(_)) => primitive(Width::Long),
            Expr::Constant(Value::Float(_)) => primitive(Width::Double),
            Expr::Constant(Value::Str(_)) => primitive(Width::Text),
            Expr::Constant(Value::Symbol(_)) => Some(TypeName::plain("char")),
            Expr::Cast(_, ty) | Expr::Typed(_, ty) => Some(ty.clone()),
            Expr::Name(name) => {
                self.local(name).map_or_else(|| field(name), |variable| variable.stated)
            }
            Expr::Member(object, name) if matches!(**object, Expr::This(None)) => field(name),
            Expr::Member(object, name) => match (&**object, name.as_str()) {
                (Expr::Name(class), "MAX_VALUE" | "MIN_VALUE") => {
                    primitive(width(&TypeName::plain(class)))
                }
                (_, "jsonPrimitive" | "jsonObject" | "jsonArray") => {
                    Some(TypeName::plain("JsonElement"))
                }
                _ => None,
            },
            Expr::Call(call) => self.result_of(call),
            Expr::Operator(operator, operands) => match operator.as_str() {
                "!!" => self.type_of(operands.first()?),
                "[]" => element(self.type_of(operands.first()?)?),
                operator
                    if is_arithmetic(operator) && !self.site.is_kotlin() || operands.len() > 1 =>
                {
                    self.type_of_arithmetic(operator, operands)
                }
                "-" => self.type_of(operands.first()?),
                _ => None,
            },
            _ => None,
        }
    }

    fn type_of_arithmetic(&self, operator: &str, operands: &[Expr]) -> Option<TypeName> {
        is_arithmetic(operator).then_some(())?;
        let widths: Vec<Width> = operands
            .iter()
            .map(|operand| self.type_of(operand).as_ref().map_or(Width::Unstated, width))
            .collect();
        // In Kotlin, a text may be added to a list.
        let is_text = if self.site.is_kotlin() {
            widths.first()? == &Width::Text
        } else {
            widths.contains(&Width::Text)
        };
        let result =
            widths.iter().copied().reduce(|left, right| Width::of_result(operator, left, right))?;
        primitive(result).filter(|_| is_text || !widths.contains(&Width::Unstated))
    }

    fn result_of(&self, call: &Call) -> Option<TypeName> {
        match (&call.target, call.name.as_str()) {
            (Target::New(ty), _) => Some(ty.clone()),
            (Target::Implicit, "JsonPrimitive" | "buildJsonObject" | "buildJsonArray")
            | (Target::Value(_), "parseToJsonElement") => Some(TypeName::plain("JsonElement")),
            (Target::Value(_), "readTree" | "createObjectNode") => {
                Some(TypeName::plain("JsonNode"))
            }
            (Target::Value(Expr::Name(class)), "valueOf") if !basic(class).is_empty() => {
                Some(TypeName::plain(class))
            }
            (Target::Value(receiver), "get" | "getValue" | "path" | "first" | "last") => {
                element(self.type_of(receiver)?)
            }
            (Target::Value(_), "toLong" | "toFloat" | "toDouble" | "toShort" | "toByte")
                if self.site.is_kotlin() =>
            {
                Some(TypeName::plain(&call.name["to".len()..]))
            }
            (Target::Value(_), "longValue" | "parseLong" | "asLong" | "getAsLong") => {
                primitive(Width::Long)
            }
            (Target::Value(_), "floatValue" | "parseFloat") => primitive(Width::Float),
            (Target::Value(Expr::Name(class)), "getenv" | "getProperty")
                if class.as_str() == "System" && !call.arguments.is_empty() =>
            {
                primitive(Width::Text)
            }
            (Target::Implicit, "mutableListOf" | "arrayListOf") => {
                Some(TypeName::new("MutableList", call.types.clone()))
            }
            (Target::Implicit, name) if self.local(&call.name).is_none() => {
                let mut results =
                    self.class.as_ref()?.methods_named(name).map(|method| method.result.as_ref());
                let first = results.next()??;
                results
                    .all(|other| other.is_some_and(|other| other.name == first.name))
                    .then(|| first.clone())
            }
            _ => None,
        }
    }

    pub(super) fn width_of(&self, expr: &Expr) -> Width {
        match expr {
            Expr::Operator(operator, operands) if is_arithmetic(operator) => {
                let widths = operands.iter().map(|operand| self.width_of(operand));
                let result = widths.reduce(|left, right| Width::of_result(operator, left, right));
                result.filter(|result| *result != Width::Text).unwrap_or(Width::Unstated)
            }
            _ => self.type_of(expr).as_ref().map_or(Width::Unstated, width),
        }
    }

    /// Java gives both sides of `a ? 1 : 2.0` the wider type.
    pub(super) fn promotion(&self, then: &Expr, otherwise: &Expr) -> Option<TypeName> {
        let number = |expr| {
            Some(self.width_of(expr))
                .filter(|width| !matches!(width, Width::Unstated | Width::Text))
        };
        let first = number(then).filter(|_| !self.site.is_kotlin())?;
        let second = number(otherwise)?;
        primitive(first.max(second))
            .filter(|_| first != second && first.max(second) >= Width::Float)
    }

    pub(super) fn declared_arguments(&self, call: &Call) -> Rc<Declared> {
        // Kotlin narrows a variable's type after a test, and a literal's to fit.
        let stated = |value: &Expr| match (self.site.is_kotlin(), self.type_of(value)?) {
            (false, ty) => Some(ty),
            (true, ty) => primitive(width(&ty))
                .filter(|_| matches!(width(&ty), Width::Long | Width::Float | Width::Text)),
        };
        let plain = call
            .arguments
            .iter()
            .take_while(|argument| argument.name.is_none() && !argument.is_spread);
        let types: Vec<_> = plain.map(|argument| stated(&argument.value)).collect();
        let receiver =
            if let Target::Value(receiver) = &call.target { self.type_of(receiver) } else { None };
        Rc::new(Declared { site: self.site.clone(), receiver, types })
    }

    /// Whether both are declared as boxes, which `==` compares by identity.
    pub(super) fn are_boxed(&self, operands: &[Expr]) -> bool {
        let is_box = |ty: TypeName| {
            ty.name.starts_with(char::is_uppercase)
                && !matches!(basic(&ty.name), "" | "boolean" | "String")
        };
        !self.site.is_kotlin()
            && operands.iter().all(|operand| self.type_of(operand).is_some_and(is_box))
    }

    /// Whether a call compares numbers of two widths, which `equals` tells apart.
    pub(super) fn mixes_widths(&self, call: &Call) -> bool {
        let (Target::Value(receiver), "equals", [other]) =
            (&call.target, &*call.name, &call.arguments[..])
        else {
            return false;
        };
        let widths = [receiver, &other.value].map(|operand| self.width_of(operand));
        widths[0] != widths[1] && !widths.contains(&Width::Unstated)
    }

    /// Whether both operands of Kotlin's `==` are stated to be numbers of the same type.
    pub(super) fn are_of_one_width(&self, operands: &[Expr]) -> bool {
        let [left, right] = operands else { return false };
        let width = self.width_of(left);
        !matches!(width, Width::Unstated | Width::Text) && width == self.width_of(right)
    }

    /// Whether the call's first argument is stated to be as wide as what it is compared with.
    pub(super) fn agrees_in_width(&self, call: &Call) -> bool {
        let (Target::Value(receiver), Some(first)) = (&call.target, call.arguments.first()) else {
            return false;
        };
        let Some(own) = self.type_of(receiver) else { return false };
        let compared = width(own.arguments.first().unwrap_or(&own));
        compared != Width::Unstated && compared == self.width_of(&first.value)
    }

    /// Notes a result that is neither an `int` nor a `double`, since its value does not show that.
    pub(super) fn noting_width(&self, expr: &Expr, node: Node) -> Node {
        let is_other =
            |ty: TypeName| matches!(basic(&ty.name), "long" | "short" | "byte" | "float");
        let is_count = matches!(expr, Expr::Call(call) if call.name.as_str() == "count")
            && !self.site.is_kotlin();
        if is_count || self.type_of(expr).is_some_and(is_other) {
            Node::unary(lookalikes::with_other_width, node)
        } else {
            node
        }
    }

    /// Whether Kotlin's `+=` must make a new collection, whatever object the variable holds.
    pub(super) fn is_read_only(&self, target: &Expr) -> bool {
        self.type_of(target).is_some_and(|ty| {
            ["List", "Set", "Map", "Collection", "Iterable"].contains(&ty.name.as_str())
        })
    }

    /// Lowers the operand of Kotlin's `+` or `+=`. To a list of lists, a list of other things is
    /// one item.
    pub(super) fn addend(&mut self, target: &Expr, value: &Expr) -> Node {
        let is_list = |ty: &TypeName| basic(&ty.name) == "List";
        if !self
            .type_of(target)
            .is_some_and(|ty| is_list(&ty) && ty.arguments.first().is_some_and(is_list))
        {
            return self.lower(value);
        }
        let nest = |m: &mut Machine, value: Value| {
            let is_flat = m.is_list(&value)
                && m.items(&value)?.iter().any(|item| item.doubt().is_none() && !m.is_list(item));
            Ok(if is_flat { m.list("List", vec![value]) } else { value })
        };
        Node::unary(nest, self.lower(value))
    }

    /// Lowers a value that may be a JSON node. A text leaf is held as a bare text, so `convert` is
    /// applied to it.
    fn json_leaf(&mut self, value: &Expr, convert: fn(&mut Machine, &Value) -> Flow) -> Node {
        let stated = self.type_of(value);
        if stated.as_ref().is_some_and(|ty| width(ty) == Width::Text) {
            return Node::unary(|m, text| Ok(lookalikes::plain(m, text)), self.lower(value));
        }
        let Some(root) = stated.and_then(json_root) else { return self.lower(value) };
        self.with(&[value], move |m, around, frame, values| {
            let is_leaf =
                values[0].as_str().is_some() && !around.resolve(m, frame, &root).short().is_empty();
            if is_leaf { convert(m, &values[0]) } else { Ok(values[0].clone()) }
        })
    }

    /// Lowers a value that is about to be turned into text.
    pub(super) fn shown(&mut self, value: &Expr) -> Node {
        self.json_leaf(value, |m, leaf| serialization::write(m, leaf, &Value::Null))
    }

    /// Lowers the receiver of a call, where its type decides what the call does.
    pub(super) fn receiver(&mut self, receiver: &Expr, method: &str) -> Node {
        let stated = matches!(method, "orEmpty" | "toDouble" | "doubleValue")
            .then(|| self.type_of(receiver))
            .flatten();
        let convert: fn(&mut Machine, Value) -> Flow =
            match (method, stated.as_ref().map_or("", |ty| basic(&ty.name))) {
                ("toString", _) => return self.shown(receiver),
                ("equals" | "isEmpty" | "hashCode", _) => {
                    return self
                        .json_leaf(receiver, |m, _| Ok(m.unmodelled("this use of a JSON leaf")));
                }
                ("orEmpty", "List" | "Collection") => {
                    |m, value| Ok(or_else(value, || m.list("List", Vec::new())))
                }
                ("orEmpty", "String") => |_, value| Ok(or_else(value, || "".into())),
                ("orEmpty", "") => return self.or_empty(receiver),
                ("orEmpty", "Set") => |m, value| Ok(or_else(value, || m.list("Set", Vec::new()))),
                ("orEmpty", "Map") => |m, value| Ok(or_else(value, || m.map("Map", Vec::new()))),
                ("toDouble" | "doubleValue", "float") => |_, value| Ok(numbers::widened(value)),
                ("toDouble" | "doubleValue", "") => |m, value| {
                    Ok(if numbers::may_be_widened(m, &value) {
                        lookalikes::unknown(m, Sort::Number)
                    } else {
                        value
                    })
                },
                _ => return self.lower(receiver),
            };
        Node::unary(convert, self.lower(receiver))
    }

    /// Lowers the receiver of `orEmpty`. A property's type shows in the object that has it.
    fn or_empty(&mut self, receiver: &Expr) -> Node {
        let (owner, name) = match receiver {
            Expr::Member(owner, name) if owner.is_repeatable() => (Some(&**owner), name.clone()),
            Expr::Name(name) if self.local(name).is_none() => (None, name.clone()),
            _ => return self.lower(receiver),
        };
        let operands: Vec<&Expr> = [receiver].into_iter().chain(owner).collect();
        self.with(&operands, move |m, around, frame, values| {
            if !values[0].is_nullish() {
                return Ok(values[0].clone());
            }
            let receivers = around.context(m, frame).receivers.into_iter().map(|(_, it)| it);
            let owners: Vec<Value> =
                values.get(1).map_or_else(|| receivers.collect(), |it| vec![it.clone()]);
            let lineages =
                owners.iter().filter_map(|it| Some(m.runtime.program.lineage(&m.class_of(it)?)));
            let field = lineages
                .into_iter()
                .find_map(|it| it.0.iter().find_map(|class| class.field(&name).cloned()));
            let declared = field.and_then(|field| Some(basic(&field.ty.as_ref()?.name)));
            let empty = lookalikes::tagged(m, "".into(), TextTag::AnyEmpty);
            Ok(lookalikes::declared_as(m, empty, declared.unwrap_or_default()))
        })
    }
}

fn or_else(value: Value, empty: impl FnOnce() -> Value) -> Value {
    if value.is_nullish() { empty() } else { value }
}

/// A number that may be in a box of another width is not known to equal any.
pub fn of_any_width(m: &mut Machine, value: Value) -> Flow {
    let is_in_doubt = m.runtime.lookalikes.widths.contains(&value);
    Ok(if is_in_doubt { lookalikes::unknown(m, Sort::Number) } else { value })
}
