//! `Number`, `Math` and the global functions on numbers and addresses.

use std::f64::consts;

use super::{
    class, constants, integer_or, known, member, methods, namespace, primitive, refuse, string,
    tag, wrapped,
};
use crate::engine::{Arguments, Flags, Flow, Kind, Type, Value, cause};
use crate::runtime::operators::numeric;
use crate::runtime::{Special, bigint, class as classes, convert, object};
use crate::{Machine, Native};

const SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;
/// The characters that give an address its structure.
const RESERVED: &str = ";/?:@&=+$,#";

pub fn install(m: &mut Machine) {
    let prototype = m.runtime.prototypes.number;
    let global = m.runtime.global;
    m.heap.edit(prototype).kind = Kind::Special(Special::Primitive(Value::Float(0.0)));
    let parsers: [(&str, Native); 2] = [("parseInt", parse_integer), ("parseFloat", parse_float)];
    let number = class(
        m,
        "Number",
        prototype,
        construct,
        &[
            ("isNaN", |_, a| Ok(test(a.get(0), f64::is_nan))),
            ("isFinite", |_, a| Ok(test(a.get(0), f64::is_finite))),
            ("isInteger", |_, a| Ok(test(a.get(0), |x| x.fract() == 0.0))),
            ("isSafeInteger", |_, a| {
                Ok(test(a.get(0), |x| x.fract() == 0.0 && x.abs() <= SAFE_INTEGER))
            }),
        ],
    );
    methods(m, number, &parsers);
    for (name, _) in parsers {
        let parser = object::slot(m, number, &super::key(m, name)).unwrap_or_default();
        member(m, global, name, parser, Flags::HIDDEN);
    }
    let bigints = m.runtime.prototypes.bigint;
    let convert: Native = |m, a| match classes::is_new(&a) {
        true => refuse(m, "TypeError", "a `BigInt` is not constructed"),
        false => bigint::convert(m, a),
    };
    class(m, "BigInt", bigints, convert, &[]);
    methods(
        m,
        bigints,
        &[
            ("valueOf", |m, a| primitive(m, &a.this, m.runtime.prototypes.bigint)),
            ("toString", |m, a| to_radix(m, a, m.runtime.prototypes.bigint)),
        ],
    );
    tag(m, bigints, "BigInt");
    methods(
        m,
        global,
        &[
            ("isNaN", |m, a| unary(m, &a, |x| x).map(|number| test(number, f64::is_nan))),
            ("isFinite", |m, a| unary(m, &a, |x| x).map(|number| test(number, f64::is_finite))),
            ("encodeURIComponent", |m, a| encode(m, &a, "")),
            ("encodeURI", |m, a| encode(m, &a, RESERVED)),
            ("decodeURIComponent", |m, a| decode(m, &a, "")),
            ("decodeURI", |m, a| decode(m, &a, RESERVED)),
        ],
    );
    methods(
        m,
        prototype,
        &[
            ("valueOf", |m, a| primitive(m, &a.this, m.runtime.prototypes.number)),
            ("toString", |m, a| to_radix(m, a, m.runtime.prototypes.number)),
            ("toFixed", to_fixed),
            ("toLocaleString", to_locale),
        ],
    );
    let floats = [
        ("NaN", f64::NAN),
        ("POSITIVE_INFINITY", f64::INFINITY),
        ("NEGATIVE_INFINITY", f64::NEG_INFINITY),
    ];
    let bounds = [
        ("MAX_SAFE_INTEGER", SAFE_INTEGER),
        ("MIN_SAFE_INTEGER", -SAFE_INTEGER),
        ("MAX_VALUE", f64::MAX),
    ];
    for group in [floats, bounds] {
        constants(m, number, group.map(|(name, value)| (name, Value::Float(value))));
    }
    constants(
        m,
        number,
        [("EPSILON", Value::Float(f64::EPSILON)), ("MIN_VALUE", Value::Float(5e-324))],
    );
    constants(
        m,
        global,
        [
            ("NaN", Value::Float(f64::NAN)),
            ("Infinity", Value::Float(f64::INFINITY)),
            ("undefined", Value::Undefined),
        ],
    );

    let math = namespace(
        m,
        "Math",
        &[
            ("floor", |m, a| unary(m, &a, f64::floor)),
            ("ceil", |m, a| unary(m, &a, f64::ceil)),
            ("round", |m, a| {
                unary(m, &a, |x| (x.floor() + f64::from(x - x.floor() >= 0.5)).copysign(x))
            }),
            ("fround", |m, a| unary(m, &a, |x| (x as f32).into())),
            ("clz32", |m, a| unary(m, &a, |x| convert::to_int32(x).leading_zeros().into())),
            ("imul", |m, a| {
                numeric(m, &a.get(0), &a.get(1), |x, y| {
                    convert::to_int32(x).wrapping_mul(convert::to_int32(y)).into()
                })
            }),
            ("trunc", |m, a| unary(m, &a, f64::trunc)),
            ("abs", |m, a| unary(m, &a, f64::abs)),
            ("sign", |m, a| unary(m, &a, |x| if x == 0.0 { x } else { x.signum() })),
            ("sqrt", |m, a| unary(m, &a, f64::sqrt)),
            ("log", |m, a| unary(m, &a, f64::ln)),
            ("log2", |m, a| unary(m, &a, f64::log2)),
            ("log10", |m, a| unary(m, &a, f64::log10)),
            ("pow", |m, a| numeric(m, &a.get(0), &a.get(1), crate::runtime::operators::power)),
            ("min", |m, a| fold(m, &a, f64::INFINITY, f64::min)),
            ("max", |m, a| fold(m, &a, f64::NEG_INFINITY, f64::max)),
            ("random", |m, _| {
                let random = m.unknown(cause::MACHINE_STATE, "depends on a random number");
                Ok(random
                    .as_unknown()
                    .map_or(Value::Undefined, |random| random.derive(Type::Number)))
            }),
        ],
    );
    let logarithms = [
        ("LN2", consts::LN_2),
        ("LN10", consts::LN_10),
        ("LOG2E", consts::LOG2_E),
        ("LOG10E", consts::LOG10_E),
    ];
    let others = [
        ("PI", consts::PI),
        ("E", consts::E),
        ("SQRT2", consts::SQRT_2),
        ("SQRT1_2", consts::FRAC_1_SQRT_2),
    ];
    for group in [logarithms, others] {
        constants(m, math, group.map(|(name, value)| (name, Value::Float(value))));
    }
}

fn construct(m: &mut Machine, a: Arguments) -> Flow {
    let number = match a.positional.is_empty() {
        true => Value::Float(0.0),
        false => match convert::to_numeric(m, a.get(0))? {
            Value::Int(number) => Value::Float(number as f64),
            number => number,
        },
    };
    wrapped(m, &a, number)
}

fn unary(m: &mut Machine, a: &Arguments, operation: fn(f64) -> f64) -> Flow {
    Ok(Value::Float(operation(known!(convert::to_number(m, &a.get(0)), Number))))
}

fn fold(m: &mut Machine, a: &Arguments, start: f64, pick: fn(f64, f64) -> f64) -> Flow {
    let pick = |x: f64, y: f64| if x.is_nan() || y.is_nan() { f64::NAN } else { pick(x, y) };
    a.positional.iter().try_fold(Value::Float(start), |best, next| numeric(m, &best, next, pick))
}

fn test(value: Value, holds: fn(f64) -> bool) -> Value {
    match value {
        Value::Float(number) => holds(number).into(),
        Value::Unknown(unknown) => unknown.derive(Type::Bool),
        _ => false.into(),
    }
}

fn parse_integer(m: &mut Machine, a: Arguments) -> Flow {
    let text = known!(convert::to_text(m, &a.get(0)), Number);
    let radix = convert::to_int32(known!(integer_or(m, a.get(1), 0.0), Number)) as u32;
    if radix == 1 || radix > 36 {
        return Ok(Value::Float(f64::NAN));
    }
    let text = text.trim_matches(string::is_space);
    let (sign, text) = text
        .strip_prefix('-')
        .map_or((1.0, text.strip_prefix('+').unwrap_or(text)), |rest| (-1.0, rest));
    let (radix, text) = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(rest) if radix == 0 || radix == 16 => (16, rest),
        _ => (if radix == 0 { 10 } else { radix.clamp(2, 36) }, text),
    };
    let digits = text.chars().map_while(|c| c.to_digit(radix)).map(f64::from);
    Ok(Value::Float(
        digits
            .reduce(|total, digit| total * f64::from(radix) + digit)
            .map_or(f64::NAN, |n| sign * n),
    ))
}

fn parse_float(m: &mut Machine, a: Arguments) -> Flow {
    const LONGEST: usize = 400;
    let text = known!(convert::to_text(m, &a.get(0)), Number);
    let text = text.trim_matches(string::is_space);
    if text.strip_prefix(['+', '-']).unwrap_or(text).starts_with("Infinity") {
        return Ok(Value::Float(if text.starts_with('-') {
            f64::NEG_INFINITY
        } else {
            f64::INFINITY
        }));
    }
    let length =
        text.bytes().take(LONGEST).take_while(|byte| b"0123456789+-.eE".contains(byte)).count();
    Ok(Value::Float(
        (1..=length).rev().find_map(|end| text[..end].parse().ok()).unwrap_or(f64::NAN),
    ))
}

fn to_radix(m: &mut Machine, a: Arguments, prototype: crate::engine::ObjectId) -> Flow {
    let this = primitive(m, &a.this, prototype)?;
    let radix = known!(integer_or(m, a.get(0), 10.0), Text) as u64;
    if !(2..=36).contains(&radix) {
        return refuse(m, "RangeError", "a radix is out of range");
    }
    let number = match this {
        Value::Float(number) if radix != 10 && number.is_finite() => number,
        Value::Int(number) if radix != 10 => number as f64,
        _ => return convert::concatenate(m, &[this]),
    };
    if number.fract() != 0.0 || number.abs() > SAFE_INTEGER {
        return Ok(m.unknown_text(
            cause::UNMODELLED_FEATURE,
            "a fraction in another base is not modelled",
        ));
    }
    let quotients = std::iter::successors(Some(number.abs() as u64), |rest| {
        Some(rest / radix).filter(|rest| *rest > 0)
    });
    let digits: Vec<char> = quotients
        .filter_map(|rest| char::from_digit((rest % radix) as u32, radix as u32))
        .collect();
    Ok((number < 0.0)
        .then_some('-')
        .into_iter()
        .chain(digits.into_iter().rev())
        .collect::<String>()
        .into())
}

fn to_fixed(m: &mut Machine, a: Arguments) -> Flow {
    let this = primitive(m, &a.this, m.runtime.prototypes.number)?;
    let number = known!(convert::to_number(m, &this), Text);
    let digits = known!(integer_or(m, a.get(0), 0.0), Text);
    if !(0.0..=100.0).contains(&digits) {
        return refuse(m, "RangeError", "a number of digits is out of range");
    }
    Ok(ryu_js::Buffer::new().format_to_fixed(number, digits.min(100.0) as u8).into())
}

/// An unset environment has the `en-US` locale.
fn to_locale(m: &mut Machine, a: Arguments) -> Flow {
    let number = known!(convert::to_number(m, &a.this), Text);
    let is_english = a.get(0).is_nullish()
        || a.get(0).as_str().is_some_and(|locale| matches!(locale.as_str(), "en" | "en-US"));
    if !is_english
        || a.positional.len() > 1
        || number.fract() != 0.0
        || !(0.0..=SAFE_INTEGER).contains(&number)
    {
        return Ok(m.unknown_text(cause::UNMODELLED_FEATURE, "this number format is not modelled"));
    }
    let digits = format!("{number:.0}");
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    Ok(groups.join(",").into())
}

fn encode(m: &mut Machine, a: &Arguments, also_kept: &str) -> Flow {
    let text = known!(convert::to_text(m, &a.get(0)), Text);
    m.reserve_text(text.len() * 3)?;
    let is_kept =
        |c: char| c.is_ascii_alphanumeric() || "-_.!~*'()".contains(c) || also_kept.contains(c);
    let piece = |byte: u8| {
        if is_kept(char::from(byte)) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    Ok(text.bytes().map(piece).collect::<String>().into())
}

fn decode(m: &mut Machine, a: &Arguments, kept_escaped: &str) -> Flow {
    let text = known!(convert::to_text(m, &a.get(0)), Text);
    m.reserve_text(text.len())?;
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) if kept_escaped.as_bytes().contains(&byte) => {
                bytes.extend(b"%".iter().chain(piece.as_bytes()))
            }
            Some(byte) => bytes.extend([byte].iter().chain(&piece.as_bytes()[2..])),
            None => {
                return Err(crate::runtime::errors::throw(
                    m,
                    "URIError",
                    "URI malformed".to_owned(),
                ));
            }
        }
    }
    String::from_utf8(bytes)
        .map(Value::from)
        .map_err(|_| crate::runtime::errors::throw(m, "URIError", "URI malformed".to_owned()))
}
