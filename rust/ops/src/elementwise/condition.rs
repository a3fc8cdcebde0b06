//! ND4J's `Conditions`: tests that a call names by a mode number.

use super::comparison::{distance, is_finite, is_infinite, is_not_finite};
use super::formula::as_stored;
use crate::prelude::*;

type Test = for<'a> fn(x: Expr<'a>, value: Expr<'a>, epsilon: f64) -> Expr<'a>;

/// The tests, in the order of `Conditions.ConditionMode`.
const TESTS: [Test; 16] = [
    |x, value, epsilon| distance(x, value).le(epsilon),
    |x, value, epsilon| distance(x, value).gt(epsilon),
    |x, value, _| x.lt(value),
    |x, value, _| x.gt(value),
    |x, value, _| x.le(value),
    |x, value, _| x.ge(value),
    |x, value, _| x.abs().lt(value),
    |x, value, _| x.abs().gt(value),
    |x, _, _| is_infinite(x),
    |x, _, _| x.is_nan(),
    |x, value, _| x.eq(value),
    |x, value, _| x.ne(value),
    |x, value, _| x.abs().ge(value),
    |x, value, _| x.abs().le(value),
    |x, _, _| is_finite(x),
    |x, _, _| is_not_finite(x),
];

/// A test of each element against a value.
#[derive(Clone, Copy)]
pub(crate) struct Condition {
    test: Test,
    value: f64,
    epsilon: f64,
}

impl Condition {
    /// The test with this mode number, for elements of type `dtype`.
    pub(crate) fn new(mode: i64, value: f64, epsilon: f64, dtype: DType) -> Result<Condition> {
        let test = usize::try_from(mode).ok().and_then(|mode| TESTS.get(mode));
        let test = *test.ok_or_else(|| invalid!("the condition's mode must be from 0 to 15, but is {mode}"))?;
        Ok(Condition { test, value: as_stored(value, dtype), epsilon })
    }

    /// Reads the real arguments `value, epsilon, mode`.
    pub(crate) fn of_match(call: &Call) -> Result<Condition> {
        Condition::read(call, 1)
    }

    /// Reads the real arguments `value, replacement, epsilon, mode`.
    pub(crate) fn of_replacement(call: &Call) -> Result<Condition> {
        Condition::read(call, 2)
    }

    fn read(call: &Call, epsilon: usize) -> Result<Condition> {
        let mode = call.real(epsilon + 1, "mode")? as i64;
        Condition::new(mode, call.real(0, "value")?, call.real(epsilon, "epsilon")?, call.input(0, "x")?.dtype())
    }

    /// 1 where `x` passes the test, else 0.
    pub(crate) fn holds(self, x: Expr) -> Expr {
        self.holds_against(x, x.constant(self.value))
    }

    /// [`Condition::holds`] with another value for each element.
    pub(crate) fn holds_against<'a>(self, x: Expr<'a>, value: Expr<'a>) -> Expr<'a> {
        (self.test)(x, value, self.epsilon)
    }
}
