//! Splits a method body into instructions.

use super::image::Cursor;

pub struct Instruction {
    pub offset: usize,
    /// A two-byte code keeps its `0xfe` prefix.
    pub code: u16,
    pub operand: i64,
    /// The offsets that it may branch to.
    pub targets: Vec<usize>,
}

impl Instruction {
    /// Whether the next instruction never follows this one: `ret`, `br`, `throw`, `leave` and the
    /// like.
    pub fn ends_flow(&self) -> bool {
        matches!(self.code, 0x2a | 0x2b | 0x38 | 0x7a | 0xdc..=0xde | 0xfe11 | 0xfe1a)
    }
}

pub fn decode(body: &[u8]) -> Option<Vec<Instruction>> {
    let mut cursor = Cursor(body);
    let mut instructions = Vec::new();
    while !cursor.0.is_empty() {
        let offset = body.len() - cursor.0.len();
        let code = match cursor.byte()? {
            0xfe => 0xfe00 | u16::from(cursor.byte()?),
            code => u16::from(code),
        };
        let operand = match code {
            0x0e..=0x13 | 0xfe12 | 0xfe19 => cursor.unsigned(1)? as i64,
            0x1f | 0x2b..=0x37 | 0xde => cursor.signed(1)?,
            0xfe09..=0xfe0e => cursor.unsigned(2)? as i64,
            0x21 | 0x23 => cursor.signed(8)?,
            0x20
            | 0x22
            | 0x27..=0x29
            | 0x38..=0x45
            | 0x6f..=0x75
            | 0x79
            | 0x7b..=0x81
            | 0x8c
            | 0x8d
            | 0x8f => cursor.signed(4)?,
            0xa3..=0xa5
            | 0xc2
            | 0xc6
            | 0xd0
            | 0xdd
            | 0xfe06
            | 0xfe07
            | 0xfe15
            | 0xfe16
            | 0xfe1c => cursor.signed(4)?,
            _ => 0,
        };
        let distances = match code {
            0x45 => (0..operand).map(|_| cursor.signed(4)).collect::<Option<_>>()?,
            0x2b..=0x44 | 0xdd | 0xde => vec![operand],
            _ => Vec::new(),
        };
        let next = body.len() - cursor.0.len();
        let targets = distances
            .into_iter()
            .map(|distance| next.checked_add_signed(distance as isize))
            .collect::<Option<_>>()?;
        instructions.push(Instruction { offset, code, operand, targets });
    }
    Some(instructions)
}
