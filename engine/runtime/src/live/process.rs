//! What a sensor asks of the operating system: signals, a lesser user, and a core.

use nix::sched::{CpuSet, sched_setaffinity};
use nix::unistd::{Group, Pid, User, setgid, setgroups, setuid};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR2};
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Flags that signals raise.
#[derive(Default)]
pub struct Signals {
    pub stop: Arc<AtomicBool>,
    pub reload: Arc<AtomicBool>,
    pub reopen: Arc<AtomicBool>,
}

impl Signals {
    pub fn listen() -> io::Result<Self> {
        let signals = Self::default();
        for (signal, flag) in [
            (SIGINT, &signals.stop),
            (SIGTERM, &signals.stop),
            (SIGUSR2, &signals.reload),
            (SIGHUP, &signals.reopen),
        ] {
            signal_hook::flag::register(signal, flag.clone())?;
        }
        Ok(signals)
    }
}

/// Becomes another user, in that user's own group unless one is named. There is no way back.
pub fn run_as(user: Option<&str>, group: Option<&str>) -> io::Result<()> {
    let unknown = |kind: &str, name: &str| io::Error::other(format!("there is no {kind} \"{name}\""));
    let user = user.map(|name| User::from_name(name)?.ok_or_else(|| unknown("user", name))).transpose()?;
    let group =
        group.map(|name| Group::from_name(name)?.ok_or_else(|| unknown("group", name))).transpose()?;
    if let Some(gid) = group.map(|group| group.gid).or(user.as_ref().map(|user| user.gid)) {
        setgroups(&[gid]).and_then(|()| setgid(gid))?;
    }
    Ok(user.map_or(Ok(()), |user| setuid(user.uid))?)
}

pub fn pin_thread(core: usize) -> io::Result<()> {
    let mut cores = CpuSet::new();
    Ok(cores.set(core).and_then(|()| sched_setaffinity(Pid::from_raw(0), &cores))?)
}
