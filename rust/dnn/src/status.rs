//! How errors become the status codes of cuDNN, the CUDA runtime and cuBLAS.

use nd4j_core::Error;

/// The kinds of failure that the three libraries tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    NotInitialised,
    AllocationFailed,
    BadParameter,
    ExecutionFailed,
    NotSupported,
}

impl Status {
    /// The code that the library of the call named `call` has for this.
    pub(crate) fn code(self, call: &str) -> i64 {
        let [cudnn, runtime, cublas] = match self {
            Status::NotInitialised => [1, 3, 1],
            Status::AllocationFailed => [2, 2, 3],
            Status::BadParameter => [3, 1, 7],
            Status::ExecutionFailed => [8, 719, 13],
            Status::NotSupported => [9, 801, 15],
        };
        if call.starts_with("cuda") {
            runtime
        } else if call.starts_with("cublas") {
            cublas
        } else {
            cudnn
        }
    }
}

/// Why a call failed.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub(crate) status: Status,
    pub(crate) cause: String,
}

impl From<Error> for Refusal {
    #[cold]
    fn from(error: Error) -> Refusal {
        let status = match error.root() {
            Error::Unsupported(_) => Status::NotSupported,
            Error::OutOfMemory { .. } => Status::AllocationFailed,
            Error::Device(_) => Status::ExecutionFailed,
            _ => Status::BadParameter,
        };
        Refusal { status, cause: error.to_string() }
    }
}

/// The error for a well-formed call that is not implemented. docs/cudnn.md lists each.
pub(crate) fn unsupported<T>(what: impl std::fmt::Display) -> nd4j_core::Result<T> {
    Err(Error::Unsupported(format!("{what} is not supported")))
}
