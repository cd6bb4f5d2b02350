//! Digests of a file's functions and of the arms of their branches.
//!
//! An arm stands apart from its function, so that the tools behind one `switch` each have only their
//! own code.

use std::collections::BTreeSet;
use std::ops::Range;

use sha2::{Digest as _, Sha256};

pub type Digest = [u8; 32];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Function,
    Arm,
    /// One or the other.
    Block,
}

struct Part {
    span: Range<u32>,
    sort: Sort,
    outer: Option<usize>,
    /// None while it is open, and once it has been folded into the part around it.
    digest: Option<Digest>,
}

/// A front end fills it by walking a file's syntax.
pub struct Outline {
    /// The offsets that some call has reached.
    wanted: BTreeSet<u32>,
    /// In the order of their starts.
    parts: Vec<Part>,
    /// For each part that is open: its position, its tokens so far, and whether it makes a call.
    open: Vec<(usize, Sha256, bool)>,
}

impl Outline {
    pub(crate) fn new(wanted: BTreeSet<u32>) -> Self {
        Outline { wanted, parts: Vec::new(), open: Vec::new() }
    }

    /// Code that no call has reached need not be walked.
    pub fn wants(&self, span: Range<u32>) -> bool {
        self.wanted.range(span).next().is_some()
    }

    /// A whole file counts as a function.
    pub fn open_function(&mut self, span: Range<u32>) {
        self.open_part(span, Sort::Function);
    }

    pub fn open_arm(&mut self, span: Range<u32>) {
        self.open_part(span, Sort::Arm);
    }

    pub(super) fn open_block(&mut self, span: Range<u32>) {
        self.open_part(span, Sort::Block);
    }

    fn open_part(&mut self, span: Range<u32>, sort: Sort) {
        let outer = self.open.last().map(|(position, ..)| *position);
        self.open.push((self.parts.len(), Sha256::new(), false));
        self.parts.push(Part { span, sort, outer, digest: None });
    }

    pub fn token(&mut self, token: impl AsRef<[u8]>) {
        if let Some((_, tokens, _)) = self.open.last_mut() {
            tokens.update((token.as_ref().len() as u32).to_le_bytes());
            tokens.update(token);
        }
    }

    /// Evaluation leaves a trace at each call.
    pub fn note_call(&mut self) {
        if let Some((.., has_call)) = self.open.last_mut() {
            *has_call = true;
        }
    }

    pub fn close(&mut self) {
        let Some((position, tokens, has_call)) = self.open.pop() else { return };
        let digest: Digest = tokens.finalize().into();
        // Without a call, nothing shows whether an arm was taken.
        if has_call || self.parts[position].sort == Sort::Function {
            self.parts[position].digest = Some(digest);
        } else {
            self.token(digest);
        }
    }

    /// The digests of the parts around an offset, as far out as its function.
    pub(crate) fn digests_at(&self, offset: u32) -> Vec<Digest> {
        let last = self.parts.partition_point(|part| part.span.start <= offset).checked_sub(1);
        let outwards = std::iter::successors(last, |position| self.parts[*position].outer);
        let mut digests = Vec::new();
        for part in outwards.map(|at| &self.parts[at]).filter(|it| it.span.contains(&offset)) {
            digests.extend(part.digest);
            if part.sort != Sort::Arm && part.digest.is_some() {
                break;
            }
        }
        digests
    }
}
