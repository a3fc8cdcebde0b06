//! Runs cases, and reports on standard error: for each, any lines of detail, and then a line that is its verdict.

use std::error::Error;

use nd4j_core::Device;
use nd4j_fuzz::ops::{Verdict, judge};

use crate::Plan;

pub const REFUSED: &str = "=refused";
pub const RAN: &str = "=ran";
pub const AGREED: &str = "=agreed";
pub const FAULTY: &str = "=faulty";

/// A line on standard output that says whose turn it is to print, so that any other line has an owner.
pub const TURN: &str = "=turn ";

pub fn work(plan: &Plan, start: usize) -> Result<(), Box<dyn Error>> {
    let device: &'static dyn Device = if plan.cuda { nd4j_cuda::device(0)? } else { nd4j_cpu::device() };
    std::panic::set_hook(Box::new(|panic| eprintln!("{panic}")));
    for step in start..plan.steps() {
        if step == start || step % plan.cases == 0 {
            println!("{TURN}{}", step / plan.cases);
        }
        let (subject, number, mut choices) = plan.step(step);
        match judge(subject, subject.case(number, &mut choices), device, &mut choices) {
            Ok(Verdict::Refused) => eprintln!("{REFUSED}"),
            Ok(Verdict::Ran) => eprintln!("{RAN}"),
            Ok(Verdict::Agreed) => eprintln!("{AGREED}"),
            Err(fault) => eprintln!("{fault}\n{FAULTY}"),
        }
    }
    Ok(())
}
