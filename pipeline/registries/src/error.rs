//! Why a request gave no answer. Only `Missing` says anything about a package.

/// No variant's text holds a credential or a query string.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// 404, 410 or 451: the service says that it does not have this.
    #[error("{0} is not there")]
    Missing(String),
    /// A time-out, a broken connection, 429, 5xx or an unreadable reply, after every retry.
    #[error("{0}")]
    Unavailable(String),
    /// The host asked for a long pause or keeps failing, so its other requests are not sent.
    #[error("{0}")]
    HostDown(String),
    /// Its quota comes back later in this run, and nothing else is being worked on meanwhile.
    #[error("{0}")]
    Paused(String),
    /// Any other status. Sending it again now would not help, but a later run may do better.
    #[error("{url} answered {status}")]
    Rejected { url: String, status: u16 },
    /// The URL leads to a local file or a private address.
    #[error("{0}")]
    Forbidden(String),
    /// It is past a size limit, or of a kind that cannot be used. Asking again would change
    /// nothing.
    #[error("{0}")]
    Refused(String),
    /// The service has no address.
    #[error("{0}")]
    NotCovered(String),
    #[error("the registry states {stated}, but its bytes are {actual}")]
    DigestMismatch { stated: String, actual: String },
    #[error("{0}")]
    Settings(String),
}

pub type Result<T> = std::result::Result<T, Error>;

/// Reads "the service does not have it" as `None`, and leaves every doubt an error.
pub(crate) fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Error::Missing(_)) => Ok(None),
        Err(error) => Err(error),
    }
}
