//! The one error type.

/// The result of anything that bad input can make fail.
pub type Result<T = ()> = std::result::Result<T, Error>;

/// Why a call was refused. The message names the argument and its value; the op driver adds the op.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An argument breaks the op's rules.
    #[error("{0}")]
    Invalid(String),
    /// The call is well formed, but is not implemented.
    #[error("{0}")]
    Unsupported(String),
    /// An index read from an array lies outside the axis that it indexes.
    #[error("index {index} is out of range for an axis of length {length}")]
    IndexOutOfRange { index: i64, length: usize },
    /// An integer was divided by zero.
    #[error("integer division by zero")]
    DivisionByZero,
    /// The device could not allocate. Collecting garbage may make a retry succeed.
    #[error("cannot allocate {bytes} bytes")]
    OutOfMemory { bytes: usize },
    /// The device is missing, or its driver failed.
    #[error("{0}")]
    Device(String),
    /// Another error, with the op that met it.
    #[error("{op}: {cause}")]
    InOp { op: &'static str, cause: Box<Error> },
}

impl Error {
    /// The error without the op names round it.
    pub fn root(&self) -> &Error {
        match self {
            Error::InOp { cause, .. } => cause.root(),
            other => other,
        }
    }
}

/// Makes an [`Error::Invalid`] from a format string.
#[macro_export]
macro_rules! invalid {
    ($($message:tt)+) => {
        $crate::Error::Invalid(format!($($message)+))
    };
}

/// Returns an [`Error::Invalid`] from the enclosing function.
#[macro_export]
macro_rules! bail {
    ($($message:tt)+) => {
        return Err($crate::invalid!($($message)+))
    };
}

/// Returns an [`Error::Invalid`] from the enclosing function unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            $crate::bail!($($message)+);
        }
    }};
}
