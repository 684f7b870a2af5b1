//! Why something cannot be done on a target. A pass adds the name and the location of the op.

use std::fmt;

#[derive(Clone, Debug)]
pub struct Error(Box<Cause>);

#[derive(Clone, Debug)]
struct Cause {
    reason: String,
    /// The type at fault, if one is.
    ty: Option<String>,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub fn new(reason: fmt::Arguments) -> Self {
        Self(Box::new(Cause {
            reason: reason.to_string(),
            ty: None,
        }))
    }

    pub fn about(mut self, ty: impl fmt::Display) -> Self {
        self.0.ty.get_or_insert_with(|| ty.to_string());
        self
    }

    pub fn ty(&self) -> Option<&str> {
        self.0.ty.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.reason)
    }
}

impl std::error::Error for Error {}

/// Returns an error from a format string that says what is unsupported and what to try.
#[macro_export]
macro_rules! refuse {
    ($($reason:tt)*) => {
        return Err($crate::Error::new(format_args!($($reason)*)))
    };
}
