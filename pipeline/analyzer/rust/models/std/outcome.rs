//! `Option` and `Result`, which are held alike. `Err` matches any failure.

impl Option {
    fn unwrap(self) -> _ {
        match self {
            Some(value) => value,
            Err(error) => panic!("{error}"),
        }
    }
    fn expect(self, message: _) -> _ {
        match self {
            Some(value) => value,
            _ => panic!("{message}"),
        }
    }
    fn unwrap_or(self, other: _) -> _ {
        match self {
            Some(value) => value,
            _ => other,
        }
    }
    fn unwrap_or_else(self, make: _) -> _ {
        match self {
            Some(value) => value,
            Err(error) => make(error),
        }
    }
    fn unwrap_or_default(self) -> _ {
        match self {
            Some(value) => value,
            Err(error) if host::is_unset_variable(error) => "",
            _ => host::untyped_default(),
        }
    }
    fn map(self, change: _) -> _ {
        match self {
            Some(value) => Some(change(value)),
            _ => host::failure(self),
        }
    }
    fn and_then(self, next: _) -> _ {
        match self {
            Some(value) => next(value),
            _ => host::failure(self),
        }
    }
    fn and(self, other: _) -> _ {
        match self {
            Some(_) => other,
            _ => host::failure(self),
        }
    }
    fn map_or(self, other: _, change: _) -> _ {
        match self {
            Some(value) => change(value),
            _ => other,
        }
    }
    fn map_or_else(self, make: _, change: _) -> _ {
        match self {
            Some(value) => change(value),
            Err(error) => make(error),
        }
    }
    fn filter(self, keeps: _) -> _ {
        match self {
            Some(value) if keeps(value) => Some(value),
            _ => None,
        }
    }
    fn or(self, other: _) -> _ {
        match self {
            Some(value) => Some(value),
            _ => other,
        }
    }
    fn or_else(self, make: _) -> _ {
        match self {
            Some(value) => Some(value),
            Err(error) => make(error),
        }
    }
    fn ok(self) -> _ {
        match self {
            Some(value) => Some(value),
            _ => None,
        }
    }
    fn err(self) -> _ {
        match self {
            Some(_) => None,
            Err(error) => Some(error),
        }
    }
    fn ok_or(self, error: _) -> _ {
        match self {
            Some(value) => Ok(value),
            _ => Err(error),
        }
    }
    fn ok_or_else(self, make: _) -> _ {
        match self {
            Some(value) => Ok(value),
            _ => Err(make()),
        }
    }
    fn map_err(self, change: _) -> _ {
        match self {
            Some(value) => Ok(value),
            Err(error) => Err(change(error)),
        }
    }
    fn context(self, message: _) -> _ {
        self.ok_or(message)
    }
    fn wrap_err(self, message: _) -> _ {
        self.ok_or(message)
    }
    fn with_context(self, make: _) -> _ {
        self.ok_or_else(make)
    }
    fn wrap_err_with(self, make: _) -> _ {
        self.ok_or_else(make)
    }
    fn inspect_err(self) -> _ {
        self
    }
    fn into_diagnostic(self) -> _ {
        self
    }
    fn inspect(self, visit: _) -> _ {
        if let Some(value) = self {
            visit(value);
        }
        self
    }
    fn is_some(&self) -> bool {
        matches!(self, Some(_))
    }
    fn is_ok(&self) -> bool {
        self.is_some()
    }
    fn is_none(&self) -> bool {
        !self.is_some()
    }
    fn is_err(&self) -> bool {
        !self.is_some()
    }
    fn is_some_and(self, holds: _) -> bool {
        self.map_or(false, holds)
    }
    fn is_ok_and(self, holds: _) -> bool {
        self.map_or(false, holds)
    }
    fn is_none_or(self, holds: _) -> bool {
        self.map_or(true, holds)
    }
    fn flatten(self) -> _ {
        self.and_then(|inner| inner)
    }
    fn zip(self, other: _) -> _ {
        Some((self?, other?))
    }
    fn transpose(self) -> _ {
        match self {
            Some(inner) => Ok(Some(inner?)),
            _ => Ok(None),
        }
    }
    fn as_mut(&mut self) -> _ {
        match self {
            Some(value) => Some(value),
            _ => None,
        }
    }
    fn as_deref_mut(&mut self) -> _ {
        self.as_mut()
    }
    fn take(&mut self) -> _ {
        std::mem::replace(self, None)
    }
    fn replace(&mut self, value: _) -> _ {
        std::mem::replace(self, Some(value))
    }
    fn get_or_insert(&mut self, value: _) -> _ {
        self.get_or_insert_with(|| value)
    }
    fn get_or_insert_default(&mut self) -> _ {
        self.get_or_insert(host::untyped_default())
    }
    fn get_or_insert_with(&mut self, make: _) -> _ {
        if self.is_none() {
            *self = Some(make());
        }
        self.as_mut().unwrap()
    }
}
