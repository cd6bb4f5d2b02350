//! tokio, and the parts of futures and parking_lot that work alike. A task runs when it is spawned.

pub use std::future::ready;
pub use std::{OnceCell, fs, io};

pub fn spawn(task: _) -> _ {
    async { Ok(task.await) }
}
pub fn spawn_local(task: _) -> _ {
    spawn(task)
}
pub fn spawn_blocking(work: _) -> _ {
    async { Ok(work()) }
}
pub fn block_in_place(work: _) -> _ {
    work()
}
pub fn block_on(task: _) -> _ {
    task.await
}
pub fn timeout(_: _, task: _) -> _ {
    async { Ok(task.await) }
}

#[derive(Default)]
pub struct Mutex<T>(T);
pub type RwLock<T> = Mutex<T>;

impl<T> Mutex<T> {
    fn new(value: _) -> Self {
        Self(value)
    }
    fn lock(&self) -> _ {
        &mut self.0
    }
    fn read(&self) -> _ {
        self.lock()
    }
    fn write(&self) -> _ {
        self.lock()
    }
    fn into_inner(self) -> _ {
        self.0
    }
}

pub mod mpsc {
    /// Both ends. What is sent after the receiver has run is not seen by it.
    pub struct Channel(Vec<_>);

    pub fn channel() -> _ {
        let both = Channel(vec![]);
        (both, both)
    }
    pub fn unbounded_channel() -> _ {
        channel()
    }

    impl Channel {
        fn send(&self, message: _) -> _ {
            host::note_message(message);
            Ok(self.0.push(message))
        }
        fn blocking_send(&self, message: _) -> _ {
            self.send(message)
        }
        fn recv(&self) -> _ {
            if self.0.is_empty() { std::future::pending() } else { self.0.next() }
        }
    }
}
