//! Giving a user's file new content. It keeps its owner, its mode and every link to it.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

pub fn rewrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let Some(about) = path.metadata().ok().filter(Metadata::is_file) else {
        path.parent().map(fs::create_dir_all).transpose()?;
        return fs::write(path, bytes);
    };
    if about.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let target = path.canonicalize()?;
    let Ok(mut twin) = NamedTempFile::new_in(target.parent().unwrap_or(&target)) else {
        return overwrite(&target, bytes);
    };
    // A full disk shows here, before the file is touched.
    twin.write_all(bytes)?;
    twin.as_file().sync_data()?;
    if can_stand_in(twin.as_file(), &about) && twin.persist(&target).is_ok() {
        return Ok(());
    }
    overwrite(&target, bytes)
}

/// In place, for a file that a rename would part from its other names or its owner.
fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_data()
}

#[cfg(unix)]
fn can_stand_in(twin: &File, original: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    original.nlink() == 1
        && fchown(twin, Some(original.uid()), Some(original.gid())).is_ok()
        && twin.set_permissions(original.permissions()).is_ok()
}

/// A new file would not have the original's access list.
#[cfg(not(unix))]
fn can_stand_in(_: &File, _: &Metadata) -> bool {
    false
}
