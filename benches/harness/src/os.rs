//! Processor affinity and CPU clocks.

pub use imp::{allowed_cores, confine, process_cpu, thread_cpu};

#[cfg(target_os = "linux")]
mod imp {
    use std::io::Error;
    use std::time::Duration;

    const SET_SIZE: usize = size_of::<libc::cpu_set_t>();

    /// The cores that this thread may run on.
    pub fn allowed_cores() -> Vec<usize> {
        // SAFETY: zeroes are an empty set, the size is the set's own, and indices are within it.
        unsafe {
            let mut set = std::mem::zeroed();
            check(libc::sched_getaffinity(0, SET_SIZE, &mut set));
            (0..SET_SIZE * 8).filter(|&core| libc::CPU_ISSET(core, &set)).collect()
        }
    }

    /// Keeps this thread, and those that it starts, on some of [`allowed_cores`].
    pub fn confine(cores: &[usize]) {
        // SAFETY: as in `allowed_cores`.
        unsafe {
            let mut set = std::mem::zeroed();
            cores.iter().for_each(|&core| libc::CPU_SET(core, &mut set));
            check(libc::sched_setaffinity(0, SET_SIZE, &set));
        }
    }

    /// The CPU time that this thread has used, or zero on systems other than Linux.
    pub fn thread_cpu() -> Duration {
        clock(libc::CLOCK_THREAD_CPUTIME_ID)
    }

    /// The same for the whole process. It lags by up to a tick for every other thread that is running.
    pub fn process_cpu() -> Duration {
        clock(libc::CLOCK_PROCESS_CPUTIME_ID)
    }

    fn clock(id: libc::clockid_t) -> Duration {
        // SAFETY: zeroes are a valid `timespec`, and the call only writes to it.
        let time = unsafe {
            let mut time = std::mem::zeroed();
            check(libc::clock_gettime(id, &mut time));
            time
        };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }

    fn check(status: libc::c_int) {
        assert_eq!(status, 0, "{}", Error::last_os_error());
    }
}

/// Lets the workspace build elsewhere. With no cores to choose from, the table refuses to run.
#[cfg(not(target_os = "linux"))]
mod imp {
    use std::time::Duration;

    pub fn allowed_cores() -> Vec<usize> {
        Vec::new()
    }

    pub fn confine(_: &[usize]) {}

    /// The CPU time that this thread has used, or zero on systems other than Linux.
    pub fn thread_cpu() -> Duration {
        Duration::ZERO
    }

    pub fn process_cpu() -> Duration {
        Duration::ZERO
    }
}
