//! Starts sites on the hosts, harms them, and collects what they print.

use crossbeam_channel::{Receiver, Sender, unbounded};
use serde_json::json;
use std::env;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use crate::certificates::Authority;
use crate::history::{Event, History, LONGEST_WAIT};
use crate::site::{HOST, LEASE, PART, Part, Role};

/// For starting and ending, which no lease bounds.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The site's host is taken off the bridge, so its packets vanish.
    Partition,
    /// The connections of the site's host are reset.
    Reset,
    Freeze,
    Kill,
}

pub struct Cluster {
    pub history: History,
    pub random: fastrand::Rng,
    /// The faults so far, for a person to read.
    pub log: Vec<String>,
    port: u16,
    authority: Authority,
    sites: Vec<(Role, usize, Child)>,
    events: (Sender<(Instant, Role, Option<Event>)>, Receiver<(Instant, Role, Option<Event>)>),
}

fn namespace(name: impl std::fmt::Display) -> String {
    env::var("REO_NAMESPACES").expect("run this through .ci/hosts") + &name.to_string()
}

fn ip(arguments: &[&str]) -> String {
    let output = Command::new("ip").args(arguments).output().unwrap();
    assert!(output.status.success(), "ip {arguments:?}: {output:?}");
    String::from_utf8_lossy(&output.stdout).into()
}

fn plug(host: usize, how: &[&str]) {
    ip(&[&["-n", &namespace("switch"), "link", "set", &format!("cable{host}")], how].concat());
}

impl Cluster {
    pub fn new(seed: u64) -> Self {
        // Sockets of an earlier run may linger.
        static PORT: AtomicU16 = AtomicU16::new(7447);
        Self {
            history: History::default(),
            random: fastrand::Rng::with_seed(seed),
            log: Vec::new(),
            port: PORT.fetch_add(1, Relaxed),
            authority: Authority::new(),
            sites: Vec::new(),
            events: unbounded(),
        }
    }

    /// Returns once the site has its ports. The first to start is the connector's host.
    pub fn start(&mut self, role: Role, host: usize) -> Result<(), String> {
        let names = [&HOST.to_string(), "127.0.0.1"];
        let tls = self.authority.settings(&names, &self.authority, true);
        let usrpwd = match self.sites.is_empty() {
            true => json!({ "dictionary_file": self.authority.file("users", "site:secret") }),
            false => json!({ "user": "site", "password": "secret" }),
        };
        let transport = json!({ "link": { "tls": tls }, "auth": { "usrpwd": usrpwd } });
        let mut child = Command::new("ip")
            .args(["netns", "exec", &namespace(host)])
            .arg(env::current_exe().unwrap())
            .env(PART, json!(Part { role, host, port: self.port, transport }).to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (output, events) =
            (BufReader::new(child.stdout.take().unwrap()), self.events.0.clone());
        thread::spawn(move || {
            let lines = output.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap());
            for event in lines.map(Some).chain([None]) {
                let _ = events.send((Instant::now(), role, event));
            }
        });
        self.sites.push((role, host, child));
        self.until(&format!("{role:?} to start"), PATIENCE, |it| {
            it.has(role, |it| *it == Event::Ready)
        })
    }

    fn site(&mut self, role: Role) -> &mut (Role, usize, Child) {
        self.sites.iter_mut().find(|site| site.0 == role).expect("it has been started")
    }

    /// Takes in events until the history is as wanted.
    pub fn until(
        &mut self,
        what: &str,
        patience: Duration,
        is_done: impl Fn(&History) -> bool,
    ) -> Result<(), String> {
        let deadline = Instant::now() + patience;
        while !is_done(&self.history) {
            let Ok((time, role, event)) = self.events.1.recv_deadline(deadline) else {
                let (log, faults) = (&self.log, self.history.faults());
                return Err(format!(
                    "waited {patience:.2?} for {what}, after {log:?}, with {faults:?}"
                ));
            };
            let exit = || self.site(role).2.wait().unwrap().code().map(|it| Event::Exited(it == 0));
            let event = event.or_else(exit);
            self.history.0.extend(event.map(|event| (time, role, event)));
        }
        Ok(())
    }

    /// Waits until so many more results have come, so that each fault meets a connector in full flow.
    pub fn progress(&mut self, results: usize) -> Result<(), String> {
        self.progress_within(results, PATIENCE)
    }

    pub fn progress_within(&mut self, results: usize, patience: Duration) -> Result<(), String> {
        let now = Instant::now();
        self.until("results", patience, |history| {
            // Sites print side by side, so their times are not quite in order.
            let recent = history.0.iter().rev().take(8 * results).filter(|it| it.0 > now);
            recent.filter(|it| matches!(it.2, Event::Delivered(_))).count() >= results
        })
    }

    /// Nobody may wait past the lease.
    pub fn until_ended(&mut self, roles: &[Role]) -> Result<(), String> {
        self.until(&format!("{roles:?} to end"), LONGEST_WAIT, |history| {
            roles.iter().all(|&role| history.has(role, |it| matches!(it, Event::Ended(_))))
        })
    }

    pub fn until_exited(&mut self, roles: &[Role]) -> Result<(), String> {
        self.until(&format!("{roles:?} to exit"), PATIENCE, |history| {
            roles.iter().all(|&role| history.has(role, |it| matches!(it, Event::Exited(_))))
        })
    }

    pub fn stop_writing(&mut self, writer: Role) {
        self.site(writer).2.stdin = None;
    }

    pub fn harm(&mut self, role: Role, fault: Fault) {
        self.log.push(format!("{fault:?} of {role:?}"));
        let (_, host, child) = self.site(role);
        match fault {
            Fault::Partition => plug(*host, &["nomaster"]),
            Fault::Reset => {
                let closed = ip(&["netns", "exec", &namespace(host), "ss", "--kill", "--tcp"]);
                assert!(closed.contains("ESTAB"), "`ss` has reset no connection");
            }
            Fault::Freeze => signal(child, libc::SIGSTOP),
            Fault::Kill => child.kill().unwrap(),
        }
    }

    pub fn heal(&mut self, role: Role, fault: Fault) {
        let (_, host, child) = self.site(role);
        match fault {
            Fault::Partition => plug(*host, &["master", "bridge"]),
            Fault::Freeze => signal(child, libc::SIGCONT),
            Fault::Reset | Fault::Kill => {}
        }
    }

    /// Harms one of these sites for a quarter to three quarters of the lease, which must lose nobody.
    pub fn short_fault(&mut self, roles: &[Role], fault: Fault) -> Result<(), String> {
        let role = roles[self.random.usize(..roles.len())];
        let time = LEASE.mul_f64(0.25 + self.random.f64() / 2.0);
        self.harm(role, fault);
        if fault != Fault::Reset {
            self.log.push(format!("for {time:.2?}"));
            thread::sleep(time);
        }
        self.heal(role, fault);
        // The site may not be needed for progress, and two faults in a row would add up to a long one.
        thread::sleep(LEASE / 4);
        self.progress(30)
    }
}

fn signal(child: &mut Child, signal: libc::c_int) {
    if child.try_wait().unwrap().is_none() {
        // SAFETY: `kill` touches no memory, and the child has not been waited for, so the id is still its own.
        assert_eq!(unsafe { libc::kill(child.id() as libc::pid_t, signal) }, 0);
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for (_, host, child) in &mut self.sites {
            let _ = (child.kill(), child.wait());
            plug(*host, &["master", "bridge"]);
        }
    }
}
