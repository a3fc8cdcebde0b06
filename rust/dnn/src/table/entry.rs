//! A C function for each call, with that call's parameter list after JNI's two leading pointers.
//!
//! Such a function only widens its arguments to words, and hands them to the [`Forward`] that was installed.

use std::sync::OnceLock;

use super::Answer;
use crate::status::Refusal;

/// Takes the first pointer that an entry point was given, the call's name and its arguments. Floats come as the bits
/// of an `f64`. It gives the word to return.
pub type Forward = fn(usize, &'static str, &[i64]) -> i64;

static FORWARD: OnceLock<Forward> = OnceLock::new();

/// Says where the entry points send their arguments. Only the first time counts.
pub fn install(forward: Forward) {
    FORWARD.get_or_init(|| forward);
}

/// How C calls a row of the table.
pub struct Signature {
    /// A letter for each parameter: JNI's `I`, `J`, `F` or `D` for a number, or else one of the [`kind`]s of object.
    pub parameters: &'static [u8],
    /// `S` for an `int` status, `J` for a `long`, `T` for text and `V` for nothing.
    pub outcome: u8,
    /// The address of the C function.
    pub entry: usize,
}

/// What a call does with a parameter that is not a number.
pub mod kind {
    /// It looks up a handle or a descriptor.
    pub const HANDLE: u8 = b'h';
    /// It reads the device's memory.
    pub const SOURCE: u8 = b'r';
    /// It writes the device's memory, and may read it.
    pub const DESTINATION: u8 = b'w';
    /// It uses the host's memory, or an address whose meaning other arguments give.
    pub const MEMORY: u8 = b'm';
    /// It reads a list of numbers or handles.
    pub const LIST: u8 = b'l';
    /// It stores numbers, a handle or an address.
    pub const RESULT: u8 = b'o';
}

/// A reference to one of the caller's objects, of some [`kind`].
#[repr(transparent)]
pub(crate) struct Object<const KIND: u8>(usize);

/// A C parameter.
trait Part {
    const LETTER: u8;

    fn word(self) -> i64;
}

macro_rules! number_parts {
    ($($type:ty: $letter:literal, $word:expr;)+) => {
        $(impl Part for $type {
            const LETTER: u8 = $letter;

            fn word(self) -> i64 {
                $word(self)
            }
        })+
    };
}

number_parts! {
    i32: b'I', i64::from;
    i64: b'J', i64::from;
    f32: b'F', |value| f64::from(value).word();
    f64: b'D', |value: f64| value.to_bits() as i64;
}

impl<const KIND: u8> Part for Object<KIND> {
    const LETTER: u8 = KIND;

    fn word(self) -> i64 {
        self.0 as i64
    }
}

/// What a call's function returns.
pub(crate) trait Outcome {
    /// What its C function returns.
    type Returned;
    const LETTER: u8;

    fn answer(self) -> Result<Answer, Refusal>;
    fn returned(word: i64) -> Self::Returned;
}

impl<E: Into<Refusal>> Outcome for Result<(), E> {
    type Returned = i32;
    const LETTER: u8 = b'S';

    fn answer(self) -> Result<Answer, Refusal> {
        self.map(|()| Answer::default()).map_err(Into::into)
    }

    fn returned(word: i64) -> i32 {
        word as i32
    }
}

/// A status that a call reports, though it has not failed itself.
pub(crate) struct Reported(pub(crate) i64);

impl Outcome for Reported {
    type Returned = i32;
    const LETTER: u8 = b'S';

    fn answer(self) -> Result<Answer, Refusal> {
        self.0.answer()
    }

    fn returned(word: i64) -> i32 {
        word as i32
    }
}

impl Outcome for i64 {
    type Returned = i64;
    const LETTER: u8 = b'J';

    fn answer(self) -> Result<Answer, Refusal> {
        Ok(Answer { number: self, ..Answer::default() })
    }

    fn returned(word: i64) -> i64 {
        word
    }
}

impl Outcome for &str {
    type Returned = usize;
    const LETTER: u8 = b'T';

    fn answer(self) -> Result<Answer, Refusal> {
        Ok(Answer { text: Some(self.into()), ..Answer::default() })
    }

    fn returned(word: i64) -> usize {
        word as usize
    }
}

impl Outcome for () {
    type Returned = ();
    const LETTER: u8 = b'V';

    fn answer(self) -> Result<Answer, Refusal> {
        Ok(Answer::default())
    }

    fn returned(_: i64) {}
}

/// Stands for one call, so that each gets a C function of its own.
pub(crate) trait Declared {
    const NAME: &str;
    type Outcome: Outcome;
}

/// A list of C parameters, as nested pairs that end in `()`.
pub(crate) trait Parameters {
    fn signature<C: Declared>() -> Signature;
}

fn forward(environment: usize, name: &'static str, words: &[i64]) -> i64 {
    FORWARD.get().expect("no entry point is handed out before `install`")(environment, name, words)
}

macro_rules! nested {
    () => { () };
    ($first:ident $($others:ident)*) => { ($first, nested!($($others)*)) };
}

/// Implements [`Parameters`] for lists of this length, and for all shorter ones.
macro_rules! parameter_lists {
    (@one $($part:ident)*) => {
        impl<$($part: Part),*> Parameters for nested!($($part)*) {
            fn signature<Call: Declared>() -> Signature {
                #[allow(non_snake_case, reason = "each argument is named after its type")]
                extern "system" fn entry<Call: Declared, $($part: Part),*>(
                    environment: usize,
                    _class: usize,
                    $($part: $part),*
                ) -> <Call::Outcome as Outcome>::Returned {
                    Call::Outcome::returned(forward(environment, Call::NAME, &[$($part.word()),*]))
                }
                let entry = entry::<Call, $($part),*> as *const () as usize;
                Signature { parameters: const { &[$($part::LETTER),*] }, outcome: Call::Outcome::LETTER, entry }
            }
        }
    };
    () => { parameter_lists!(@one); };
    ($first:ident $($others:ident)*) => {
        parameter_lists!(@one $first $($others)*);
        parameter_lists!($($others)*);
    };
}

parameter_lists!(A B C D E F G H I J K L M N O P Q R S T U V W X Y Z AA AB AC AD AE AF AG);
