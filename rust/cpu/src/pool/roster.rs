//! Counts the helpers that are awake, so that a job wakes as many as it has use for, and no more.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};

pub(super) struct Roster {
    awake: AtomicUsize,
    /// How many helpers the latest job that was short of them has use for.
    wanted: AtomicUsize,
    /// Counts the jobs posted, so that an idle helper watches one cache line.
    postings: AtomicUsize,
}

impl Roster {
    pub(super) const fn new() -> Roster {
        Roster { awake: AtomicUsize::new(0), wanted: AtomicUsize::new(0), postings: AtomicUsize::new(0) }
    }

    /// Announces a job that has use for `wanted` helpers. Returns whether fewer are awake.
    pub(super) fn post(&self, wanted: usize) -> bool {
        self.postings.fetch_add(1, SeqCst);
        let is_short = self.awake.load(SeqCst) < wanted;
        if is_short {
            self.wanted.store(wanted, Relaxed);
        }
        is_short
    }

    pub(super) fn awake(&self) -> usize {
        self.awake.load(Relaxed)
    }

    pub(super) fn postings(&self) -> usize {
        self.postings.load(Acquire)
    }

    /// Counts one more helper as awake, if one more is wanted.
    pub(super) fn enlist(&self) -> bool {
        let wanted = self.wanted.load(Relaxed);
        self.awake.fetch_update(SeqCst, SeqCst, |awake| (awake < wanted).then_some(awake + 1)).is_ok()
    }

    /// Lets a helper go, even from an unfinished job, if more are awake than there is `room` for.
    pub(super) fn dismiss_surplus(&self, room: usize) -> bool {
        let goes = self.awake.fetch_update(SeqCst, SeqCst, |awake| (awake > room).then(|| awake - 1)).is_ok();
        if goes {
            // Helpers that are still waking each other would otherwise replace it.
            self.wanted.fetch_min(room, Relaxed);
        }
        goes
    }

    /// Lets a helper go that has `seen` so many postings. Returns false if it must stay.
    ///
    /// A caller that finds a helper awake wakes no other. So each writes its count before it reads the other's: either
    /// the caller sees that the helper has gone, or the helper sees the job.
    pub(super) fn discharge(&self, seen: usize) -> bool {
        self.awake.fetch_sub(1, SeqCst);
        self.postings.load(SeqCst) == seen || !self.enlist()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_one_helper() -> Roster {
        let roster = Roster::new();
        assert!(roster.post(1) && roster.enlist());
        roster
    }

    #[test]
    fn only_a_surplus_helper_is_dismissed_and_none_replaces_it() {
        let roster = with_one_helper();
        assert!(!roster.dismiss_surplus(1));
        assert!(roster.dismiss_surplus(0));
        assert!(!roster.enlist());
    }

    #[test]
    fn a_helper_stays_for_a_job_that_was_posted_after_its_last_look() {
        let roster = with_one_helper();
        let seen = roster.postings();
        assert!(!roster.post(1), "the caller counts on the helper");
        assert!(!roster.discharge(seen));
        assert!(!roster.enlist(), "the helper is still counted");
    }

    #[test]
    fn a_job_that_is_posted_after_the_helper_has_gone_wakes_another() {
        let roster = with_one_helper();
        assert!(roster.discharge(roster.postings()));
        assert!(roster.post(1) && roster.enlist());
    }
}
