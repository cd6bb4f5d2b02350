//! The report card for a browser. The page writes a tool list where `reserve` says, calls
//! `grade_buffer`, and reads JSON from `buffer_address`. The module imports nothing, so it can send
//! the list nowhere.

// Exporting a name counts as unsafe. No pointer is read here.
#![allow(unsafe_code)]

use std::cell::RefCell;

use mcp_passport_report_card::{Lists, grade};
use serde_json::json;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Makes room for `length` bytes of input.
#[unsafe(no_mangle)]
pub extern "C" fn reserve(length: usize) -> *mut u8 {
    BUFFER.set(vec![0; length]);
    buffer_address()
}

#[unsafe(no_mangle)]
pub extern "C" fn buffer_address() -> *mut u8 {
    BUFFER.with_borrow_mut(Vec::as_mut_ptr)
}

/// Replaces the input by its card, or by `{"error": ...}`, and returns the new length.
#[unsafe(no_mangle)]
pub extern "C" fn grade_buffer() -> usize {
    BUFFER.with_borrow_mut(|buffer| {
        let answer = match Lists::parse(&String::from_utf8_lossy(buffer)) {
            Ok(lists) => json!(grade(&lists.subject("pasted list"))),
            Err(error) => json!({"error": error}),
        };
        *buffer = answer.to_string().into_bytes();
        buffer.len()
    })
}
