//! Seeded property tests of every op. The cases run in a worker process, so that an abort or a hang is reported with
//! its call like any other fault, and the run goes on.

mod supervisor;
mod worker;

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use nd4j_fuzz::Choices;
use nd4j_fuzz::ops::{Corpus, Subject};

const USAGE: &str = "\
usage: property [OPTIONS] RECORD_CALLS
  --cases N      cases for each op (100)
  --first N      the number of each op's first case (0)
  --seed N       (1)
  --ops A,B*     only these ops; a star stands for any ending
  --patience N   the seconds after which a case counts as hung (120)
  --cuda         run the scattered half of each case on the first GPU";

/// The cases of a run, which are numbered through all ops as its steps.
struct Plan {
    subjects: Vec<Subject>,
    first: usize,
    cases: usize,
    seed: u64,
    cuda: bool,
    patience: Duration,
}

impl Plan {
    fn steps(&self) -> usize {
        self.subjects.len() * self.cases
    }

    /// A step's op, the number of its case, and the choices that make the case. No other op affects them.
    fn step(&self, step: usize) -> (&Subject, usize, Choices<'static>) {
        let (subject, number) = (&self.subjects[step / self.cases], self.first + step % self.cases);
        let mut hasher = DefaultHasher::new();
        (self.seed, &subject.name, number).hash(&mut hasher);
        (subject, number, Choices::seeded(hasher.finish()))
    }
}

fn main() -> ExitCode {
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("{error}\n{USAGE}");
            ExitCode::FAILURE
        }
    }
}

/// Returns whether all was well.
fn run() -> Result<bool, Box<dyn Error>> {
    let mut arguments = pico_args::Arguments::from_env();
    let worker_start = arguments.opt_value_from_str("--work-from")?;
    let patterns = arguments.opt_value_from_str("--ops")?.unwrap_or(String::from("*"));
    let mut plan = Plan {
        first: arguments.opt_value_from_str("--first")?.unwrap_or(0),
        cases: arguments.opt_value_from_str("--cases")?.unwrap_or(100),
        seed: arguments.opt_value_from_str("--seed")?.unwrap_or(1),
        cuda: arguments.contains("--cuda"),
        patience: Duration::from_secs(arguments.opt_value_from_str("--patience")?.unwrap_or(120)),
        subjects: Corpus::read(&arguments.free_from_str::<PathBuf>()?)?.subjects,
    };
    plan.subjects.retain(|subject| patterns.split(',').any(|pattern| subject.matches(pattern)));
    if plan.steps() == 0 {
        return Err(format!("there is no case to run for {patterns}").into());
    }
    match worker_start {
        Some(start) => worker::work(&plan, start).map(|()| true),
        None => supervisor::supervise(&plan),
    }
}
