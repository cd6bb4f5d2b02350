//! The environment and the command line.

pub enum VarError {
    NotPresent,
    NotUnicode(String),
}

pub mod consts {
    pub const OS: _ = host::unknown_text("machine_state", "is the platform");
    pub const ARCH: _ = OS;
}

pub fn var(name: _) -> _ {
    host::variable(name).ok_or(VarError::NotPresent)
}
pub fn var_os(name: _) -> _ {
    host::variable(name)
}
pub fn set_var(name: _, value: _) {
    host::set_variable(name, value)
}
pub fn args() -> _ {
    host::arguments()
}
pub fn args_os() -> _ {
    args()
}
pub fn current_dir() -> _ {
    Ok(host::unknown_text("machine_state", "is the working folder"))
}
pub fn current_exe() -> _ {
    Ok(host::unknown_text("machine_state", "is the program's own path"))
}
pub fn temp_dir() -> _ {
    host::unknown_text("machine_state", "is the temporary folder")
}
