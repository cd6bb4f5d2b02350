//! Numbers do not keep their width, so a run notes those that have had an unusual one.

use rustc_hash::FxHashSet;

use super::Value;

/// The numbers that have been neither a 32-bit integer nor a 64-bit float in this run.
#[derive(Clone, Default)]
pub struct OtherWidths {
    integers: FxHashSet<i64>,
    float_bits: FxHashSet<u64>,
}

impl OtherWidths {
    pub fn note(&mut self, value: &Value) {
        match value {
            Value::Int(number) => self.integers.extend([*number]),
            Value::Float(number) => self.float_bits.extend([number.to_bits()]),
            _ => {}
        }
    }

    pub fn contains(&self, value: &Value) -> bool {
        match value {
            Value::Int(number) => self.integers.contains(number),
            Value::Float(number) => self.float_bits.contains(&number.to_bits()),
            _ => false,
        }
    }
}
