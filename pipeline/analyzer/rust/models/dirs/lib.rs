//! dirs and home: the user's folders.

macro_rules! user_folders {
    ($($name:ident)*) => {
        $(pub fn $name() -> _ { Some(host::unknown_text("machine_state", "is one of the user's folders")) })*
    };
}

user_folders!(home_dir config_dir config_local_dir cache_dir data_dir data_local_dir);
