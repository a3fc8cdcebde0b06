//! The macros that make the table's rows from ordinary functions, and parameters from structs and enums.

/// The C parameters of a list of [`Argument`](super::argument::Argument) types, as nested pairs that end in `$rest`.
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

/// Lets a [`Coded`](super::argument::Coded) type be a parameter.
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
