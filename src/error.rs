//! The one error type: a message for a person.

use std::fmt::Display;
use std::path::Path;

use crate::message::Message;

/// Why something could not be done. The message names the file, the cause and, where there is one, the fix.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: Message,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(message: impl Into<Message>) -> Self {
        Self { message: message.into() }
    }

    pub(crate) fn into_message(self) -> Message {
        self.message
    }

    /// Puts a file, or a place in one, before the cause.
    pub(crate) fn about(self, subject: impl Display) -> Self {
        Self::new(self.message.about(subject))
    }

    pub(crate) fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::new(format!("{}: {cause}", path.display()))
    }
}

/// Names the file in another library's error.
pub(crate) trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Display> InFile<T> for std::result::Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::in_file(path, cause))
    }
}

/// Returns early with a formatted [`Error`].
macro_rules! bail {
    ($($message:tt)*) => { return Err($crate::error::Error::new(format!($($message)*))) };
}
pub(crate) use bail;
