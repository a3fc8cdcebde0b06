//! Starts workers, one after another until every case has run, and reports what they meet.

use std::error::Error;
use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::{env, mem, thread};

use crate::Plan;
use crate::worker::{AGREED, FAULTY, RAN, REFUSED, TURN};

/// With fewer cases than this, an op may have none that succeeds by chance alone.
const ENOUGH_CASES: usize = 50;

struct Tally<'a> {
    plan: &'a Plan,
    /// The steps that are done.
    done: usize,
    refused: usize,
    agreed: usize,
    faults: usize,
    /// For each op, whether any call of it succeeded.
    succeeded: Vec<bool>,
}

/// Returns whether no fault was found.
pub fn supervise(plan: &Plan) -> Result<bool, Box<dyn Error>> {
    let succeeded = vec![false; plan.subjects.len()];
    let mut tally = Tally { plan, done: 0, refused: 0, agreed: 0, faults: 0, succeeded };
    while tally.done < plan.steps() {
        tally.run_worker()?;
    }
    if plan.first == 0 && plan.cases >= ENOUGH_CASES {
        for (subject, succeeded) in plan.subjects.iter().zip(&tally.succeeded) {
            if !succeeded && !subject.never_runs() {
                println!("{}: no call succeeded. Add a valid one to fuzz/calls.txt", subject.name);
                tally.faults += 1;
            }
        }
    }
    let Tally { done, refused, agreed, faults, .. } = tally;
    let ops = plan.subjects.len();
    println!("{done} cases of {ops} ops: {refused} refused cleanly, {agreed} with results compared, {faults} faults");
    Ok(faults == 0)
}

impl Tally<'_> {
    /// Runs a worker until it has done all the steps that are left, or dies, or hangs.
    fn run_worker(&mut self) -> io::Result<()> {
        let mut worker = Command::new(env::current_exe()?)
            .args(["--work-from", &self.done.to_string()])
            .args(env::args_os().skip(1))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let (printed, reports) = (lines(worker.stdout.take()), lines(worker.stderr.take()));
        self.follow(&mut worker, &reports)?;
        worker.wait()?;
        let mut subject = &self.plan.subjects[0];
        for line in printed {
            if let Some(turn) = line.strip_prefix(TURN).and_then(|turn| turn.parse::<usize>().ok()) {
                subject = &self.plan.subjects[turn];
            } else if !subject.prints() {
                println!("{}: printed {line:?}", subject.name);
                self.faults += 1;
            }
        }
        Ok(())
    }

    fn follow(&mut self, worker: &mut Child, reports: &Receiver<String>) -> io::Result<()> {
        let mut details = String::new();
        while self.done < self.plan.steps() {
            let ending = match reports.recv_timeout(self.plan.patience) {
                Ok(line) => {
                    self.read(&line, &mut details);
                    continue;
                }
                Err(RecvTimeoutError::Timeout) => worker.kill().map(|()| "hung".into())?,
                Err(RecvTimeoutError::Disconnected) => format!("ended the process ({})", worker.wait()?),
            };
            let (subject, number, mut choices) = self.plan.step(self.done);
            self.report(&format!("{details}{ending}\n    {} {}\n", subject.name, subject.case(number, &mut choices)));
            self.done += 1;
            break;
        }
        Ok(())
    }

    fn read(&mut self, line: &str, details: &mut String) {
        match line {
            REFUSED => self.refused += 1,
            RAN | AGREED => {
                self.agreed += usize::from(line == AGREED);
                self.succeeded[self.done / self.plan.cases] = true;
            }
            FAULTY => self.report(&mem::take(details)),
            _ => return *details += &format!("{line}\n"),
        }
        self.done += 1;
    }

    fn report(&mut self, fault: &str) {
        let (subject, number, _) = self.plan.step(self.done);
        print!("--seed {} --ops {} --first {number} --cases 1: {fault}", self.plan.seed, subject.name);
        self.faults += 1;
    }
}

/// The lines of a pipe, as they come.
fn lines(pipe: Option<impl io::Read + Send + 'static>) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    let pipe = BufReader::new(pipe.expect("the stream is piped"));
    thread::spawn(move || pipe.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    receiver
}
