//! The folders that evaluated code sees. Their names are private-use characters: paths can then be
//! worked with like any text, and one that reaches a definition is still known to depend on the
//! machine.

use std::borrow::Cow;

use crate::engine::{HOLE, INSTALL_ROOT};

const FIRST_MARK: u32 = 0x10_f000;
pub const HOME: &str = "/\u{10ff00}/\u{10ff01}";
/// The host in an address of the user's choice.
pub const USER_HOST: &str = "\u{10ff07}.\u{10ff08}";
pub const TEMPORARY: &str = "/\u{10ff02}";
pub const WORKING: &str = "/\u{10ff00}/\u{10ff03}";

fn is_mark(letter: char) -> bool {
    letter as u32 >= FIRST_MARK
}

/// Where the package (0) or a dependency is installed: deep enough for `parent.parent.parent`.
pub fn root(package: usize) -> String {
    let mark = char::from_u32(FIRST_MARK + package.min(0xeff) as u32).unwrap_or(char::MAX);
    format!("/\u{10ff04}/\u{10ff05}/\u{10ff06}/{mark}")
}

pub fn mentions_folder(text: &str) -> bool {
    text.contains(is_mark)
}

pub fn hide_folders(text: &str) -> String {
    let mut hidden = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_mark(letter) {
            hidden.truncate(hidden.trim_end_matches('/').trim_end_matches(HOLE).len());
            hidden.push_str(HOLE);
        } else {
            hidden.push(letter);
        }
    }
    hidden
}

/// A path as an effect's target spells it.
pub fn shown(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let package = root(0);
    let names = [(&*package, INSTALL_ROOT), (HOME, "~"), (TEMPORARY, "<temp>"), (WORKING, ".")];
    let named =
        names.iter().fold(text.to_owned(), |text, (folder, name)| text.replace(folder, name));
    hide_folders(&named).into()
}

/// An absolute path without `.`, `..` or repeated separators.
pub fn normalize(path: &str, working_folder: &str) -> String {
    let start = if path.starts_with('/') { "" } else { working_folder };
    let mut parts = Vec::new();
    for part in start.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    format!("/{}", parts.join("/"))
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() {
        format!("{folder}{name}")
    } else {
        format!("{folder}/{name}")
    }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}
