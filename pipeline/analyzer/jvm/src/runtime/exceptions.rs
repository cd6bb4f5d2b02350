//! The hierarchy of the libraries' exceptions.

use super::types::Fit;
use crate::syntax::last_segment;

/// The superclass of a common exception.
fn parent(class: &str) -> Option<&'static str> {
    Some(match class {
        "Exception" | "Error" => "Throwable",
        "AssertionError" | "NotImplementedError" => "Error",
        "RuntimeException"
        | "IOException"
        | "InterruptedException"
        | "ReflectiveOperationException"
        | "SQLException" => "Exception",
        "ClassNotFoundException" => "ReflectiveOperationException",
        "FileNotFoundException" => "IOException",
        "NumberFormatException" => "IllegalArgumentException",
        "ArrayIndexOutOfBoundsException" => "IndexOutOfBoundsException",
        "ArithmeticException"
        | "ClassCastException"
        | "IllegalArgumentException"
        | "IllegalStateException"
        | "IndexOutOfBoundsException"
        | "NoSuchElementException"
        | "NullPointerException"
        | "SecurityException"
        | "UncheckedIOException"
        | "UnsupportedOperationException" => "RuntimeException",
        _ => return None,
    })
}

pub fn fit(thrown: &str, wanted: &str) -> Fit {
    let thrown = last_segment(thrown);
    let mut lineage = std::iter::successors(Some(thrown), |class| parent(class));
    let is_exception = wanted == "Exception" && thrown.ends_with("Exception");
    if is_exception || wanted == "Throwable" || lineage.any(|class| class == wanted) {
        Fit::Inherits
    } else if parent(thrown).is_some() || !wanted.ends_with("Exception") {
        Fit::No
    } else {
        Fit::Unknown
    }
}
