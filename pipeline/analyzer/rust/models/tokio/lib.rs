//! tokio, and the parts of futures and parking_lot that work alike.

pub use std::future::{pending, ready};
pub use std::{OnceCell, fs, io};

pub fn spawn(task: _) -> _ {
    host::spawn(task)
}
pub fn spawn_local(task: _) -> _ {
    spawn(task)
}
pub fn spawn_blocking(work: _) -> _ {
    spawn(async { work() })
}
pub fn block_in_place(work: _) -> _ {
    work()
}
pub fn block_on(task: _) -> _ {
    task.await
}
pub async fn join_all(tasks: _) -> _ {
    let mut all = vec![];
    for task in tasks {
        all.push(task.await);
    }
    all
}
pub fn timeout(_: _, task: _) -> _ {
    async { Ok(task.await) }
}

#[derive(Default)]
#[cell]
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
    /// Both ends.
    #[cell]
    pub struct Channel(Vec<_>);

    pub fn channel() -> _ {
        let both = Channel(host::queue());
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
            if self.0.is_empty() { async { host::receive_later() } } else { self.0.next() }
        }
    }
}
