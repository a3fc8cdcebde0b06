//! The table of calls, and the macros that make its rows from ordinary functions.
//!
//! A caller writes a call's arguments as a [`frame`], finds the call by name, and runs it. Each row also has a C
//! function with the call's own parameter list (see [`entry`]), to which a JVM can bind a native method.

/// The C parameters of a list of [`Argument`](argument::Argument) types, as nested pairs that end in `$rest`.
macro_rules! parts {
    ($life:lifetime; $rest:ty;) => { $rest };
    ($life:lifetime; $rest:ty; $first:ty $(, $others:ty)*) => {
        <$first as $crate::table::argument::Argument<$life>>::Parts<parts!($life; $rest; $($others),*)>
    };
}

/// Defines functions as they are written, and lists them in a constant `CALLS`.
macro_rules! calls {
    ($($(#[$meta:meta])* fn $name:ident($($parameter:ident: $type:ty),* $(,)?) $(-> $outcome:ty)? $body:block)+) => {
        $($(#[$meta])*
        #[allow(non_snake_case, clippy::too_many_arguments, reason = "the names and the parameters are cuDNN's")]
        fn $name($($parameter: $type),*) $(-> $outcome)? $body)+

        pub(crate) const CALLS: &[$crate::table::Call] = &[$({
            struct This;
            impl $crate::table::entry::Declared for This {
                const NAME: &str = stringify!($name);
                #[allow(unused_parens, reason = "with no type between them, they are the unit type")]
                type Outcome = ($($outcome)?);
            }
            $crate::table::Call {
                name: stringify!($name),
                signature: || <parts!('_; (); $($type),*) as $crate::table::entry::Parameters>::signature::<This>(),
                body: |_reader| {
                    $(let $parameter: $type = _reader.take(stringify!($parameter))?;)*
                    $crate::table::entry::Outcome::answer($name($($parameter),*))
                },
            }
        }),+];
    };
}

/// Defines a struct that stands for a run of adjacent parameters, which several calls share.
macro_rules! arguments {
    ($($(#[$meta:meta])* $visibility:vis struct $name:ident $(<$life:lifetime>)? {
        $($field_visibility:vis $field:ident: $type:ty),+ $(,)?
    })+) => {
        $($(#[$meta])* $visibility struct $name $(<$life>)? { $($field_visibility $field: $type),+ }

        impl<'a> $crate::table::argument::Argument<'a> for $name $(<$life>)? {
            type Parts<Rest> = parts!('a; Rest; $($type),+);
            const RECORDS: usize = 0 $(+ <$type as $crate::table::argument::Argument<'a>>::RECORDS)+;

            fn take(reader: &mut $crate::table::frame::Reader<'a>) -> nd4j_core::Result<Self> {
                Ok(Self { $($field: reader.take(stringify!($field))?),+ })
            }
        })+
    };
}

/// Defines an enum with cuDNN's codes, as a parameter and as a result.
macro_rules! choices {
    ($($(#[$meta:meta])* $visibility:vis enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $code:literal),+ $(,)?
    })+) => {
        $($(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $visibility enum $name { $($(#[$variant_meta])* $variant = $code),+ }

        impl $crate::table::argument::Coded for $name {
            fn from_code(name: &str, code: i64) -> nd4j_core::Result<Self> {
                match code {
                    $($code => Ok(Self::$variant),)+
                    _ => Err($crate::table::argument::unknown_code(name, code)),
                }
            }

            fn code(self) -> i64 {
                self as i64
            }
        }

        coded_argument!($name);)+
    };
}

/// Lets a [`Coded`](argument::Coded) type be a parameter.
macro_rules! coded_argument {
    ($type:ty $(where $constant:ident)?) => {
        impl<'a $(, const $constant: i64)?> $crate::table::argument::Argument<'a> for $type {
            type Parts<Rest> = (i32, Rest);

            fn take(reader: &mut $crate::table::frame::Reader<'a>) -> nd4j_core::Result<Self> {
                let record = reader.record()?;
                $crate::table::argument::Coded::from_code(record.name, record.integer()?)
            }
        }
    };
}

pub(crate) mod argument;
pub mod entry;
pub mod frame;
mod watch;

use std::sync::LazyLock;

use self::entry::Signature;
use self::frame::{Caller, Frame, Reader};
use crate::status::Refusal;

/// A row of the table.
pub struct Call {
    /// The name in cuDNN, the CUDA runtime or cuBLAS.
    pub name: &'static str,
    pub(crate) signature: fn() -> Signature,
    pub(crate) body: for<'a> fn(&mut Reader<'a>) -> Result<Answer, Refusal>,
}

/// What a call gives back.
#[derive(Debug, Default)]
pub struct Answer {
    /// The status, or else the number that the call returns.
    pub number: i64,
    /// Why the call failed, or else the text that it returns.
    pub text: Option<String>,
    /// Words to store in the frame, each after its position.
    pub results: Vec<(usize, i64)>,
}

impl Call {
    /// The call's C parameters and entry point.
    pub fn signature(&self) -> Signature {
        (self.signature)()
    }

    /// Runs the call on the arguments in `words`.
    pub fn run(&self, caller: &dyn Caller, words: &[i64]) -> Answer {
        let frame = Frame { caller, words, results: Default::default() };
        let mut reader = Reader::new(&frame);
        let watched = nd4j_core::watch::watcher().is_some();
        let outcome = if watched { watch::run(self, reader) } else { (self.body)(&mut reader) };
        let answer = outcome.map(|answer| Answer { results: frame.results.take(), ..answer });
        answer.unwrap_or_else(|Refusal { status, cause }| {
            let number = status.code(self.name);
            crate::runtime::device::note_failure(self.name, number);
            Answer { number, text: Some(format!("{}: {cause}", self.name)), results: Vec::new() }
        })
    }
}

/// Every call, in the order of their names.
pub fn calls() -> &'static [&'static Call] {
    static CALLS: LazyLock<Vec<&Call>> = LazyLock::new(|| {
        let mut calls: Vec<&Call> =
            crate::FAMILIES.iter().flat_map(|(_, files)| files.iter().copied().flatten()).collect();
        calls.sort_unstable_by_key(|call| call.name);
        calls
    });
    &CALLS
}

/// The position in [`calls`] of the call with this name.
pub fn position(name: &str) -> Option<usize> {
    calls().binary_search_by_key(&name, |call| call.name).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn markdown() -> String {
        let mut table = String::from("| Family | Count | Calls |\n|---|---|---|\n");
        for (family, files) in crate::FAMILIES {
            let names: Vec<String> = files.iter().copied().flatten().map(|call| format!("`{}`", call.name)).collect();
            table += &format!("| {family} | {} | {} |\n", names.len(), names.join(", "));
        }
        table
    }

    #[test]
    fn the_table_has_each_of_cudnns_calls_once() {
        assert_eq!(calls().iter().filter(|call| call.name.starts_with("cudnn")).count(), 263);
        assert!(calls().windows(2).all(|pair| pair[0].name != pair[1].name));
    }

    /// The table ends the page. With `UPDATE_DOCS` set, this rewrites it.
    #[test]
    fn the_manual_lists_the_table() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/cudnn.md");
        let page = std::fs::read_to_string(path).unwrap();
        let start = page.find("| Family | Count |").unwrap();
        if std::env::var_os("UPDATE_DOCS").is_some() {
            return std::fs::write(path, format!("{}{}", &page[..start], markdown())).unwrap();
        }
        assert!(page[start..] == markdown(), "docs/cudnn.md is stale: run this test with UPDATE_DOCS=1");
    }
}
