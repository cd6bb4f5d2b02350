//! The marks that obfuscators leave. Minified code has none of them.

use memchr::memmem;

/// Names such as `_0x3fa2`. A file with fewer may only hold a sample of them.
const HEXADECIMAL_NAMES: usize = 50;
const JAVASCRIPT_MARKS: &[&str] = &["eval(function(p,a,c,k,e,"];
const PYTHON_MARKS: &[&str] = &[
    "__pyarmor__(__name__",
    "pyarmor(__name__, __file__",
    "exec(marshal.loads(",
    "exec(zlib.decompress(",
    "exec(base64.b",
    "exec(__import__('marshal')",
    "exec(__import__('zlib')",
    "exec(__import__('base64')",
    "exec((_)(b'",
];
const PHP_MARKS: &[&str] = &["eval(gzinflate(", "eval(base64_decode(", "'ionCube Loader'"];

pub fn is_in(language: &str, contents: &[u8]) -> bool {
    let has = |marks: &[&str]| marks.iter().any(|mark| stands_as_code(contents, mark));
    match language {
        "javascript" | "typescript" => has_hexadecimal_names(contents) || has(JAVASCRIPT_MARKS),
        "python" => has(PYTHON_MARKS),
        "php" => has(PHP_MARKS),
        _ => false,
    }
}

/// A scanner's source holds the marks too, but in quotes or comments.
fn stands_as_code(contents: &[u8], mark: &str) -> bool {
    memmem::find_iter(contents, mark).any(|start| {
        let before = contents[..start].trim_ascii_end();
        let starts_line = contents[before.len()..start].contains(&b'\n');
        starts_line || before.last().is_none_or(|byte| b";(".contains(byte)) || before == b"<?php"
    })
}

fn has_hexadecimal_names(contents: &[u8]) -> bool {
    let is_name = |start: &usize| {
        let digits = contents.get(start + 3..start + 7);
        digits.is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
    };
    memmem::find_iter(contents, "_0x").filter(is_name).nth(HEXADECIMAL_NAMES).is_some()
}
