//! Why an op cannot be converted. The walk adds the op's name and location.

use std::fmt;

#[derive(Clone, Debug)]
pub struct Error(String);

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub fn new(reason: fmt::Arguments) -> Self {
        Self(reason.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Returns an error from a format string that says what is unsupported and what to try.
macro_rules! refuse {
    ($($reason:tt)*) => {
        return Err($crate::error::Error::new(format_args!($($reason)*)))
    };
}
pub(crate) use refuse;
