//! Whether a result is right: it must not depend on where the arrays lie, on what the outputs or new memory held, on
//! the device or, beyond rounding, on the float type.

use nd4j_core::{DType, Device, Scalar};

use super::array::{Array, real};
use super::case::Case;
use super::corpus::Subject;
use super::mutate::{MOST_ELEMENTS, spoil_outputs};
use super::run::{Fault, Outcome, Run, is_exhaustion};
use crate::Choices;
use crate::allocator::{fill_new_memory_with, limit_device_memory};

/// Reals beyond this, and subnormal ones, may overflow or vanish in one order of summing and not in another.
const MODERATE: f64 = 1e4;

/// What became of a case that showed no fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Refused,
    /// It ran cleanly, but has no one right answer to compare.
    Ran,
    Agreed,
}

/// Tries a case: with dense arrays on the CPU, and with scattered ones on `device`. An error describes a fault.
pub fn judge(
    subject: &Subject,
    mut case: Case,
    device: &'static dyn Device,
    choices: &mut Choices,
) -> Result<Verdict, String> {
    limit_device_memory();
    case.arrays_mut().for_each(|array| *array = array.rounded());
    let verdict = plan_outputs(subject, &mut case, choices).and_then(|planned| {
        let trial = Trial { subject, case: &case, planned };
        trial.compare(device, choices)
    });
    verdict.map_err(|fault| format!("{fault}\n    {} {case}", subject.name))
}

/// Gives a case that has no outputs those that the op asks for, or nearly. Returns whether it had none.
fn plan_outputs(subject: &Subject, case: &mut Case, choices: &mut Choices) -> Result<bool, Fault> {
    let specs = Run::dense(subject, case).query()?;
    if case.updated > 0 || !case.outputs.is_empty() {
        return Ok(false);
    }
    let Ok(specs) = specs else {
        case.outputs.extend(case.inputs.first().cloned());
        return Ok(false);
    };
    let mut room = MOST_ELEMENTS;
    for spec in specs.iter().take(MOST_ELEMENTS.isqrt()) {
        let output = Array::filled(spec.dtype, &spec.shape, 1);
        let output = if output.len() <= room { output } else { Array::filled(spec.dtype, &[0], 1) };
        room -= output.len();
        case.outputs.push(output);
    }
    if choices.one_in(6) {
        spoil_outputs(&mut case.outputs, choices);
    }
    Ok(true)
}

struct Trial<'a> {
    subject: &'a Subject,
    case: &'a Case,
    /// Whether the outputs came from the shape query, so that the op must overwrite them whole.
    planned: bool,
}

impl Trial<'_> {
    fn compare(&self, device: &'static dyn Device, choices: &mut Choices) -> Result<Verdict, Fault> {
        let traits = self.subject.traits;
        fill_new_memory_with(0xff);
        let expected = Run::dense(self.subject, self.case).execute()?;

        let overwrites = self.planned && !traits.reads_outputs;
        let mut dirty = self.case.clone();
        if overwrites {
            dirty.outputs.iter_mut().for_each(|output| output.values = vec![Scalar::Integer(0)]);
        }
        fill_new_memory_with(0x4b);
        let run = Run::dense(self.subject, &dirty).scattered(device, overwrites, choices);
        let placed = |fault| format!("{fault}, with the arrays at {}", run.describe());
        let actual = run.execute().map_err(placed)?;

        if choices.one_in(8) {
            let run = Run::dense(self.subject, self.case).tangled(device, choices);
            run.execute().map(drop).map_err(|fault| format!("{fault}, with the arrays at {}", run.describe()))?;
        }

        if traits.by_layout || traits.not_unique || !self.is_moderate() {
            return Ok(if expected.is_ok() { Verdict::Ran } else { Verdict::Refused });
        }
        let verdict = self.agree(&expected, &actual).map_err(placed)?;
        if verdict != Verdict::Agreed || traits.by_type || !self.is_all_float() {
            return Ok(verdict);
        }
        let mut wide = self.case.clone();
        wide.arrays_mut().filter(|array| array.dtype == DType::F32).for_each(|array| array.dtype = DType::F64);
        match Run::dense(self.subject, &wide).execute()? {
            Ok(precise) if stays_in_range(&precise) && expected.as_deref().is_ok_and(stays_in_range) => {
                self.agree(&expected, &Ok(precise)).map_err(|fault| format!("in DOUBLE, {fault}"))
            }
            _ => Ok(verdict),
        }
    }

    fn is_moderate(&self) -> bool {
        let is_moderate = |value: f64| value.abs() <= MODERATE && !(value as f32).is_subnormal();
        let holds_moderate = |array: &Array| {
            let wrapped = |value: f64| array.dtype == DType::U64 && value < 0.0;
            array.values.iter().all(|&value| is_moderate(real(value)) && !wrapped(real(value)))
        };
        let exact = self.case.arrays().all(|array| !array.dtype.is_float());
        self.case.reals.iter().copied().all(is_moderate) && (exact || self.case.arrays().all(holds_moderate))
    }

    /// Whether there are floats among the inputs, and FLOAT is the only float type.
    fn is_all_float(&self) -> bool {
        self.case.inputs.iter().any(|input| input.dtype == DType::F32)
            && self.case.arrays().all(|array| array.dtype == DType::F32 || !array.dtype.is_float())
    }

    /// Compares `actual` with the outcome of the dense run, unless rounding alone could explain a difference.
    fn agree(&self, expected: &Outcome, actual: &Outcome) -> Result<Verdict, Fault> {
        if [expected, actual].iter().any(|outcome| outcome.as_ref().is_err_and(is_exhaustion)) {
            return Ok(Verdict::Refused);
        }
        let (epsilon, tolerance) = self.precision();
        let Some(fault) = difference(expected, actual, tolerance) else {
            return Ok(if expected.is_ok() { Verdict::Agreed } else { Verdict::Refused });
        };
        for attempt in 0..4 {
            let nearby = Run::dense(self.subject, &nudged(self.case, epsilon, attempt)).execute()?;
            if difference(expected, &nearby, tolerance / 4.0).is_some() {
                return Ok(Verdict::Ran);
            }
        }
        Err(fault)
    }

    /// The spacing of the narrowest float type in the call, and the relative error that a result may have.
    fn precision(&self) -> (f64, f64) {
        let has = |dtype| self.case.arrays().any(|array| array.dtype == dtype);
        match () {
            () if has(DType::BF16) => (1.0 / 128.0, 0.06),
            () if has(DType::F16) => (1.0 / 1024.0, 0.01),
            () if has(DType::F32) => (f32::EPSILON.into(), 2e-4),
            () => (f64::EPSILON, 1e-9),
        }
    }
}

/// Whether FLOAT has room for the results. NaN passes, since both types must give it alike.
fn stays_in_range(outputs: &[Vec<Scalar>]) -> bool {
    !outputs.iter().flatten().any(|&value| real(value).abs() > f64::from(f32::MAX).sqrt())
}

/// The case with each float input moved by up to two of its last places.
fn nudged(case: &Case, epsilon: f64, seed: u64) -> Case {
    let (mut case, mut choices) = (case.clone(), Choices::seeded(seed));
    for input in case.inputs.iter_mut().filter(|input| input.dtype.is_float()) {
        let values = input.values.iter().cycle().take(input.len().max(1));
        input.values = values
            .map(|&value| (real(value) * (1.0 + choices.pick(&[-2.0, -1.0, 1.0, 2.0]) * epsilon)).into())
            .collect();
    }
    case
}

fn difference(expected: &Outcome, actual: &Outcome, tolerance: f64) -> Option<Fault> {
    let (expected, actual) = match (expected, actual) {
        (Ok(expected), Ok(actual)) => (expected, actual),
        (Err(_), Err(_)) => return None,
        (Err(error), _) | (_, Err(error)) => return Some(format!("only one of two runs failed, with: {error}")),
    };
    expected.iter().zip(actual).enumerate().find_map(|(output, (expected, actual))| {
        let magnitudes = expected.iter().map(|&value| real(value).abs()).filter(|magnitude| magnitude.is_finite());
        let slack = tolerance * magnitudes.fold(1.0, f64::max);
        let position = expected.iter().zip(actual).position(|pair| !is_close(pair, slack))?;
        Some(format!("element {position} of output {output} is {:?}, not {:?}", actual[position], expected[position]))
    })
}

fn is_close(pair: (&Scalar, &Scalar), slack: f64) -> bool {
    match pair {
        (&Scalar::Real(first), &Scalar::Real(second)) => {
            (first - second).abs() <= slack || first == second || (first.is_nan() && second.is_nan())
        }
        (first, second) => first == second,
    }
}
