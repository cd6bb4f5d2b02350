//! A sketch of a release's source, by which near-clones are found.

use std::collections::BTreeMap;
use std::sync::Arc;

use mcp_passport_store::sketch::Sketcher;
use mcp_passport_unpack::local::language_of;

/// A larger file is mostly bundled libraries, which unrelated servers share.
const LARGEST_FILE: usize = 256 << 10;
/// Shorter ones, such as `return`, are in every program.
const SHORTEST_STATEMENT: usize = 12;

/// Of the statements and their parts, so that layout and file names make no difference.
pub fn of_source(files: &BTreeMap<String, Arc<[u8]>>) -> Option<String> {
    let mut sketcher = Sketcher::default();
    for (path, text) in files.iter().filter(|(_, text)| text.len() < LARGEST_FILE) {
        if language_of(path).is_some() {
            let parts = text.split(|byte| matches!(byte, b'\n' | b';' | b',' | b'{' | b'}'));
            let statements = parts.map(<[u8]>::trim_ascii);
            statements.filter(|it| it.len() >= SHORTEST_STATEMENT).for_each(|it| sketcher.add(it));
        }
    }
    sketcher.finish().map(|sketch| sketch.to_text())
}
