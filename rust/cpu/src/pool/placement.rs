//! Keeps a helper off the core of the caller that it helps.
//!
//! Linux may wake a thread on its waker's core although another is idle, and then takes many milliseconds to part two
//! threads that have both just run. Meanwhile they take turns, and a job runs at the speed of one.

/// The core that this thread is running on, where the system tells.
#[cfg(target_os = "linux")]
pub(super) fn current_core() -> Option<usize> {
    // SAFETY: the call has no arguments and no preconditions.
    usize::try_from(unsafe { libc::sched_getcpu() }).ok()
}

/// Moves this thread from `core` to another that it may use, if there is one. It is free to come back.
#[cfg(target_os = "linux")]
pub(super) fn leave(core: usize) {
    const SIZE: usize = size_of::<libc::cpu_set_t>();
    // SAFETY: a set is plain bits, each call is given its size, and `CPU_CLR` checks its index. That is in range,
    // since the first call fails on a machine with more cores than a set holds.
    unsafe {
        let mut allowed = std::mem::zeroed();
        if libc::sched_getaffinity(0, SIZE, &mut allowed) == 0 {
            let mut others = allowed;
            libc::CPU_CLR(core, &mut others);
            libc::sched_setaffinity(0, SIZE, &others);
            libc::sched_setaffinity(0, SIZE, &allowed);
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn current_core() -> Option<usize> {
    None
}

#[cfg(not(target_os = "linux"))]
pub(super) fn leave(_core: usize) {}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_thread_that_leaves_a_core_may_still_use_them_all() {
        let allowed = || {
            let status = std::fs::read_to_string("/proc/thread-self/status").unwrap();
            status.lines().find(|line| line.starts_with("Cpus_allowed_list")).unwrap().to_owned()
        };
        let before = allowed();
        leave(current_core().unwrap());
        assert_eq!(allowed(), before);
    }
}
