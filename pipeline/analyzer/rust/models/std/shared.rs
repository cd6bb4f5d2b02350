//! Values that change behind a shared reference.

#[derive(Default)]
#[cell]
pub struct Mutex<T>(T);
pub type RwLock<T> = Mutex<T>;

impl<T> Mutex<T> {
    fn new(value: _) -> Self {
        Self(value)
    }
    fn lock(&self) -> _ {
        Ok(&mut self.0)
    }
    fn read(&self) -> _ {
        self.lock()
    }
    fn write(&self) -> _ {
        self.lock()
    }
    fn into_inner(self) -> _ {
        Ok(self.0)
    }
}

#[derive(Clone, Default)]
#[cell]
pub struct RefCell<T>(T);
pub type Cell<T> = RefCell<T>;
pub type AtomicBool = RefCell<bool>;

impl<T> RefCell<T> {
    fn new(value: _) -> Self {
        Self(value)
    }
    fn borrow(&self) -> _ {
        self.0
    }
    fn borrow_mut(&self) -> _ {
        &mut self.0
    }
    fn get(&self) -> _ {
        self.0
    }
    fn load(&self) -> _ {
        self.0
    }
    fn set(&self, value: _) {
        self.0 = value;
    }
    fn store(&self, value: _) {
        self.0 = value;
    }
    fn swap(&self, value: _) -> _ {
        std::mem::replace(&mut self.0, value)
    }
}

#[cell]
pub struct Once(bool);

impl Once {
    fn new() -> Self {
        Self(false)
    }
    fn call_once(&self, work: _) {
        if !self.0 {
            self.0 = true;
            work();
        }
    }
}

#[derive(Default)]
#[cell]
pub struct OnceLock<T>(Option<T>);
pub type OnceCell<T> = OnceLock<T>;

impl<T> OnceLock<T> {
    fn new() -> Self {
        Self(None)
    }
    fn const_new() -> Self {
        Self(None)
    }
    fn get(&self) -> _ {
        self.0
    }
    fn get_or_init(&self, make: _) -> _ {
        *self.0.get_or_insert_with(|| make().await)
    }
    fn get_or_try_init(&self, make: _) -> _ {
        if self.0.is_none() {
            self.0 = Some(make().await?);
        }
        self.0
    }
    fn set(&self, value: _) -> _ {
        if self.0.is_some() {
            return Err(value);
        }
        self.0 = Some(value);
        Ok(())
    }
}
