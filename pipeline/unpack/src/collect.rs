//! Gathers files from any source, and holds them to the limits that docs/limits.md states.

use std::io::{self, Read};
use std::sync::Arc;

use mcp_passport_model::text::excerpt;

use crate::digests::Programs;
use crate::{Files, Options, Problem, Stopped, local, manifest};

const MAX_ENTRIES: usize = 200_000;
const MAX_UNPACKED_BYTES: u64 = 1 << 30;
const MAX_KEPT_BYTES: u64 = 256 << 20;
const MAX_FILE_BYTES: u64 = 64 << 20;
const MAX_PATH_BYTES: usize = 1024;
const MAX_PATH_DEPTH: usize = 100;
const HEAD_BYTES: usize = 64;
/// Contents that are no text, so that analysis takes them as unknown and not as empty.
pub const UNKNOWN: [u8; 1] = [0xff];

/// Why reading ended early.
pub enum Halt {
    Stopped,
    Problem(Problem),
}

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::QuotaExceeded => Problem::refused(error.to_string()),
            _ => Problem::failed(format!(
                "the archive is corrupt: {}",
                excerpt(&error.to_string(), 120)
            )),
        }
        .into()
    }
}

pub type Gathered = (Files, Option<Problem>, Programs);

pub struct Collector<'a> {
    pub options: Options<'a>,
    files: Files,
    /// Each link and the path that it leads to.
    links: Vec<(String, String)>,
    /// Reading goes on past an unsafe entry, to find out which package this is.
    unsafe_entry: Option<Problem>,
    entries: usize,
    unpacked_bytes: u64,
    kept_bytes: u64,
    programs: Programs,
}

impl<'a> Collector<'a> {
    pub fn new(options: Options<'a>) -> Self {
        let (files, links, unsafe_entry, entries, unpacked_bytes, kept_bytes) = Default::default();
        let programs = Programs::default();
        Self { options, files, links, unsafe_entry, entries, unpacked_bytes, kept_bytes, programs }
    }

    /// Counts an archive's entry of any type, by the size that it declares.
    pub fn entry(&mut self, size: u64) -> Result<(), Halt> {
        self.entries += 1;
        self.unpacked_bytes = self.unpacked_bytes.saturating_add(size);
        if (self.options.should_stop)() {
            Err(Halt::Stopped)
        } else if self.entries > MAX_ENTRIES {
            Err(Problem::refused(format!("it has more than {MAX_ENTRIES} entries")).into())
        } else if self.unpacked_bytes > MAX_UNPACKED_BYTES {
            Err(Problem::refused(format!(
                "it unpacks to more than {} GiB",
                MAX_UNPACKED_BYTES >> 30
            ))
            .into())
        } else {
            Ok(())
        }
    }

    /// Adds a file, opening it only if its contents are wanted.
    pub fn file<R: Read>(
        &mut self,
        path: &str,
        size: u64,
        open: impl FnOnce() -> Result<R, Halt>,
    ) -> Result<(), Halt> {
        let Some(path) = self.checked(path) else { return Ok(()) };
        if !(self.options.needs_content)(&path) {
            self.files.insert(path, Arc::default());
            return Ok(());
        }
        let mut source = open()?;
        let mut head = Vec::with_capacity(HEAD_BYTES);
        source.by_ref().take(size.min(HEAD_BYTES as u64)).read_to_end(&mut head)?;
        // Assemblies give way before they could make a package too large.
        let has_room = size <= MAX_FILE_BYTES && self.kept_bytes + size <= MAX_KEPT_BYTES / 2;
        if is_executable(&head) && !(has_room && manifest::nuget::is_assembly(&path)) {
            let rest = source.take(size.saturating_sub(head.len() as u64));
            self.files.insert(path, self.programs.add(head, rest)?);
            return Ok(());
        }
        if size > MAX_FILE_BYTES {
            let reason =
                format!("{} is larger than {} MiB", excerpt(&path, 120), MAX_FILE_BYTES >> 20);
            return Ok(self.unreadable(path, Problem::refused(reason))?);
        }
        self.keep(size)?;
        let mut contents: Arc<[u8]> = std::iter::repeat_n(0, size as usize).collect();
        head.as_slice().chain(&mut source).read_exact(Arc::make_mut(&mut contents))?;
        // Reading on to the end is what makes a zip verify its checksum.
        if source.read(&mut [0])? > 0 {
            return Err(Problem::failed(format!(
                "{} is longer than its stated size",
                excerpt(&path, 120)
            ))
            .into());
        }
        self.files.insert(path, contents);
        Ok(())
    }

    /// Notes a file whose contents cannot be had. That is the package's problem only if it is code
    /// or a manifest.
    pub fn unreadable(&mut self, path: String, problem: Problem) -> Result<(), Problem> {
        if local::language_of(&path).is_some() || manifest::is_manifest(&path) {
            return Err(problem);
        }
        self.files.insert(path, Arc::new(UNKNOWN));
        Ok(())
    }

    /// Adds a link whose target is relative to the root.
    pub fn link(&mut self, path: &str, target: &str) {
        let Some(path) = self.checked(path) else { return };
        match normalize(target) {
            Some(target) => self.links.push((path, target)),
            None => {
                self.refuse(format!("the link {} leads out of the package", excerpt(&path, 120)))
            }
        }
    }

    /// Adds a link whose target is relative to the link's own folder.
    pub fn symbolic_link(&mut self, path: &str, target: &str) {
        match path.rsplit_once('/') {
            Some((folder, _)) if !is_absolute(target) => {
                self.link(path, &format!("{folder}/{target}"))
            }
            _ => self.link(path, target),
        }
    }

    pub fn checked(&mut self, path: &str) -> Option<String> {
        if path.len() > MAX_PATH_BYTES || path.split('/').count() > MAX_PATH_DEPTH {
            self.refuse(format!(
                "a path is longer than {MAX_PATH_BYTES} bytes or {MAX_PATH_DEPTH} folders"
            ));
            return None;
        }
        let normal = normalize(path).filter(|_| !path.split(['/', '\\']).any(|part| part == ".."));
        if normal.is_none() {
            self.refuse(format!("the path {} leads out of the package", excerpt(path, 120)));
        }
        normal.filter(|path| !path.is_empty())
    }

    /// What was gathered, even if reading went wrong: a manifest among it still names the package.
    pub fn finish(mut self, read: Result<(), Halt>) -> Result<Gathered, Stopped> {
        match read.and_then(|()| self.follow_links()) {
            Ok(()) => Ok((self.files, self.unsafe_entry, self.programs)),
            Err(Halt::Problem(problem)) => {
                Ok((self.files, self.unsafe_entry.or(Some(problem)), self.programs))
            }
            Err(Halt::Stopped) => Err(Stopped),
        }
    }

    fn refuse(&mut self, reason: String) {
        self.unsafe_entry.get_or_insert(Problem::refused(reason));
    }

    fn keep(&mut self, size: u64) -> Result<(), Problem> {
        self.kept_bytes += size;
        if self.kept_bytes > MAX_KEPT_BYTES {
            return Err(Problem::refused(format!(
                "it holds more than {} MiB of text and code",
                MAX_KEPT_BYTES >> 20
            )));
        }
        Ok(())
    }

    /// Puts a copy of each link's target in its place. The second pass serves links to links.
    fn follow_links(&mut self) -> Result<(), Halt> {
        let mut links = std::mem::take(&mut self.links);
        links.retain(|(path, target)| {
            !target.is_empty() && !path.starts_with(&format!("{target}/"))
        });
        for _ in 0..2 {
            for (path, target) in std::mem::take(&mut links) {
                let folder = format!("{target}/");
                let below = self
                    .files
                    .range(folder.clone()..)
                    .take_while(|(file, _)| file.starts_with(&folder));
                let targets = self.files.get_key_value(&target).into_iter().chain(below);
                let copies: Vec<_> = targets
                    .map(|(file, contents)| {
                        (format!("{path}{}", &file[target.len()..]), contents.clone())
                    })
                    .collect();
                if copies.is_empty() {
                    links.push((path, target));
                }
                for (copy, contents) in copies {
                    self.entry(0)?;
                    self.keep(contents.len() as u64)?;
                    if let Some(copy) = self.checked(&copy) {
                        self.files.insert(copy, contents);
                    }
                }
            }
        }
        Ok(())
    }
}

fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..])
}

/// The path without `.` and `..`, unless it leaves the root.
fn normalize(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            part => parts.push(part),
        }
    }
    (!is_absolute(path)).then(|| parts.join("/"))
}

/// ELF, Mach-O or PE. Its first bytes are all that analysis needs.
fn is_executable(head: &[u8]) -> bool {
    const MAGIC: [&[u8]; 5] =
        [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ"];
    // A class file starts as a universal Mach-O does, but has a version from 45 up where that
    // counts its parts.
    let is_class_file =
        head.starts_with(MAGIC[3]) && head.get(7).is_some_and(|version| *version >= 45);
    MAGIC.iter().any(|magic| head.starts_with(magic)) && head.contains(&0) && !is_class_file
}
