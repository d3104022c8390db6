//! Tests that run partly in another process, which they can kill or freeze.

use reo_rt::remote::{Config, Site};
use std::io::{BufRead, BufReader, Read, stdin};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use crate::support::with_deadline;

const HOST_PORT: &str = "REO_TEST_HOST_PORT";
const READY: &str = "ready on port ";

/// The running test once more, in another process, where it takes its other branch.
pub struct Process {
    child: Child,
    pub port: u16,
    _output: BufReader<ChildStdout>,
}

impl Process {
    /// Returns once the process has called `ready`.
    pub fn start(host_port: u16) -> Self {
        let mut child = Command::new(env::current_exe().unwrap())
            .args(["--exact", thread::current().name().unwrap(), "--nocapture"])
            .env(HOST_PORT, host_port.to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        let port =
            output.by_ref().lines().find_map(|line| line.ok()?.split_once(READY)?.1.parse().ok());
        Self { child, port: port.expect("the other process failed"), _output: output }
    }

    pub fn exit(&mut self) {
        drop(self.child.stdin.take());
        assert!(self.child.wait().unwrap().success());
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        self.child.wait().unwrap();
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: libc::c_int) {
        // SAFETY: `kill` touches no memory, and the child has not been waited for, so the id is still its own.
        assert_eq!(unsafe { libc::kill(self.child.id() as libc::pid_t, signal) }, 0);
    }

    #[cfg(unix)]
    pub fn freeze(&mut self) {
        self.signal(libc::SIGSTOP);
        // SAFETY: a null status is allowed.
        assert!(
            unsafe {
                libc::waitpid(self.child.id() as libc::pid_t, std::ptr::null_mut(), libc::WUNTRACED)
            } > 0
        );
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Kill, and where there are signals, freeze.
pub const FAILURES: &[fn(&mut Process)] = &[
    Process::kill,
    #[cfg(unix)]
    Process::freeze,
];

pub const LEASE: Duration = Duration::from_secs(2);

/// A lease that no test outlasts.
pub const HOUR: Duration = Duration::from_secs(60 * 60);

/// Tells the test that this process is set up, and waits to be let go.
pub fn ready<C>(site: &Site<C>) {
    println!("{READY}{}", site.loopback_port().unwrap());
    stdin().read_to_end(&mut Vec::new()).unwrap();
}

pub fn two_processes(other: fn(Config), test: fn()) {
    match env::var(HOST_PORT) {
        Ok(port) => other(Config::loopback(port.parse().unwrap()).lease(LEASE)),
        Err(_) => with_deadline(test),
    }
}
