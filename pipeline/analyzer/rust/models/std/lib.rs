//! The standard library, and crates that offer the same types. Whatever this file declares is in
//! every prelude.
//!
//! Models are evaluated and never compiled. Like a script, they leave a type out (`_`) where
//! evaluation needs none.

mod collections;
mod env;
mod fs;
mod io;
mod outcome;
mod shared;

pub use collections::Entry;
pub use shared::*;

#[builtin]
pub struct String;
#[builtin]
pub struct PathBuf;
#[builtin]
pub struct OsString;
#[builtin]
pub struct char;
#[builtin]
pub struct bool;
#[builtin]
pub struct i8;
#[builtin]
pub struct i16;
#[builtin]
pub struct i32;
#[builtin]
pub struct i64;
#[builtin]
pub struct i128;
#[builtin]
pub struct isize;
#[builtin]
pub struct u8;
#[builtin]
pub struct u16;
#[builtin]
pub struct u32;
#[builtin]
pub struct u64;
#[builtin]
pub struct u128;
#[builtin]
pub struct usize;
#[builtin]
pub struct f32;
#[builtin]
pub struct f64;
#[builtin]
pub struct Vec;
#[builtin]
pub struct Option;
#[builtin]
pub struct Result;
#[builtin]
pub struct HashMap;
#[builtin]
pub struct BTreeMap;
#[builtin]
pub struct IndexMap;
#[builtin]
pub struct DashMap;
#[builtin]
pub struct HashSet;
#[builtin]
pub struct BTreeSet;
#[builtin]
pub struct IndexSet;
#[builtin]
pub struct Box;
#[builtin]
pub struct Arc;
#[builtin]
pub struct Rc;
#[builtin]
pub struct Cow;
#[builtin]
pub struct Pin;
#[builtin]
pub struct LazyLock;
#[builtin]
pub struct Lazy;
#[builtin]
pub struct PhantomData;

// These stand for JSON data here, so that every crate's methods on it are found.
#[builtin]
pub struct Value;
#[builtin]
pub struct Map;
#[builtin]
pub struct Number;
#[builtin]
pub struct Schema;

pub type str = String;
pub type Path = PathBuf;
pub type VecDeque<T> = Vec<T>;
pub type AHashMap<K, V> = HashMap<K, V>;

pub trait Default {}
pub trait From {}
pub trait Into {}
pub trait ToString {}
pub trait ToOwned {}
pub trait Clone {}
pub trait AsRef {}

pub fn drop<T>(_: T) {}

impl bool {
    fn then(self, make: _) -> _ {
        if self { Some(make()) } else { None }
    }
    fn then_some(self, value: _) -> _ {
        if self { Some(value) } else { None }
    }
}

pub mod process {
    pub struct ExitCode {
        is_failure: bool,
    }

    impl ExitCode {
        const SUCCESS: Self = Self { is_failure: false };
        const FAILURE: Self = Self { is_failure: true };

        fn from(code: u8) -> Self {
            Self { is_failure: code != 0 }
        }
    }

    pub fn exit(code: i32) {
        host::exit(code)
    }
}

pub mod mem {
    pub fn replace(place: &mut _, value: _) -> _ {
        let old = *place;
        *place = value;
        old
    }
    pub fn swap(place: &mut _, other: &mut _) {
        *place = replace(other, *place);
    }
    pub fn take(place: &mut _) -> _ {
        let old = *place;
        *place = host::default_like(old);
        old
    }
}

pub mod iter {
    pub fn once(item: _) -> _ {
        vec![item]
    }
    pub fn empty() -> _ {
        vec![]
    }
}

pub mod future {
    pub fn pending() -> _ {
        host::endless()
    }
    pub fn ready(value: _) -> _ {
        value
    }
}

pub mod thread {
    pub struct JoinHandle(_);
    pub struct Builder;

    pub fn spawn(work: _) -> JoinHandle {
        JoinHandle(host::spawn(async { work() }))
    }

    pub fn scope(work: _) -> _ {
        work(Scope)
    }

    pub struct Scope;

    impl Scope {
        fn spawn(&self, work: _) -> _ {
            spawn(work)
        }
    }

    impl JoinHandle {
        fn join(self) -> _ {
            self.0.await
        }
    }

    impl Builder {
        fn new() -> Self {
            Self
        }
        fn name(self) -> Self {
            self
        }
        fn stack_size(self) -> Self {
            self
        }
        fn spawn(self, work: _) -> _ {
            Ok(spawn(work))
        }
    }
}

pub mod mpsc {
    /// Both ends.
    #[cell]
    pub struct Channel(Vec<_>);

    pub fn channel() -> _ {
        let both = Channel(host::queue());
        (both, both)
    }
    pub fn sync_channel() -> _ {
        channel()
    }

    impl Channel {
        fn send(&self, message: _) -> _ {
            host::note_message(message);
            Ok(self.0.push(message))
        }
        fn recv(&self) -> _ {
            if self.0.is_empty() { host::receive_later() } else { self.0.next() }
        }
        fn recv_timeout(&self) -> _ {
            self.recv()
        }
        fn into_iter(&self) -> _ {
            self.0.drain(..)
        }
        fn iter(&self) -> _ {
            self.into_iter()
        }
    }
}

pub mod panic {
    pub fn AssertUnwindSafe(work: _) -> _ {
        work
    }
    pub fn catch_unwind(work: _) -> _ {
        host::catch_unwind(async { work() })
    }
}

pub mod cmp {
    #[derive(Clone, Copy, Debug, PartialOrd)]
    pub enum Ordering {
        Less,
        Equal,
        Greater,
    }

    #[derive(Clone, Copy, PartialOrd)]
    pub struct Reverse(_);

    impl Ordering {
        fn reverse(self) -> Self {
            Self::Equal.cmp(self)
        }
        fn then(self, next: _) -> _ {
            self.then_with(|| next)
        }
        fn then_with(self, next: _) -> _ {
            if self == Self::Equal { next() } else { self }
        }
    }
}
