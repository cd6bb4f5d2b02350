//! Files. A fresh machine has none of the user's, and nothing is known of any other.

fn contents(path: _) -> _ {
    let contents = host::note_call("std::read", path);
    if host::is_missing(path) { Err("a file is not found") } else { contents }
}

pub fn read_to_string(path: _) -> _ {
    contents(path)
}
pub fn read(path: _) -> _ {
    contents(path)
}
pub fn write(path: _, contents: _) -> _ {
    host::note_call("std::write", path, contents);
    host::writes_file()
}
pub fn copy(from: _, to: _) -> _ {
    write(to, contents(from))
}
pub fn create_dir_all(path: _) -> _ {
    host::note_call("std::write", path);
    Ok(())
}

impl String {
    fn exists(&self) -> bool {
        contents(self).is_ok()
    }
    fn is_file(&self) -> bool {
        self.exists()
    }
}
