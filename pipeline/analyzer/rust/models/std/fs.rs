//! Files. A fresh machine has none of the user's, and nothing is known of any other.

fn contents(path: _) -> _ {
    if host::is_missing(path) {
        Err("a file is not found")
    } else {
        host::unknown("machine_state", "is read from a file")
    }
}

pub fn read_to_string(path: _) -> _ {
    contents(path)
}
pub fn read(path: _) -> _ {
    contents(path)
}
pub fn write() -> _ {
    host::writes_file()
}
pub fn copy() -> _ {
    host::writes_file()
}
pub fn create_dir_all() -> _ {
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
