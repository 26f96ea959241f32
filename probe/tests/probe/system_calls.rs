//! The kernel itself vouches that hooks make no system call.
#![allow(unsafe_code, reason = "the standard library cannot install a seccomp filter")]

use std::os::unix::process::ExitStatusExt;

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W, sock_filter, sock_fprog};
use maplens_probe::{Config, Probe};

use crate::every_hook;
use crate::rig::{child, child_argument};

/// From here on, any system call of this thread but the exit kills the process.
fn forbid_system_calls() {
    let rule = |code: u32, jf, k| sock_filter { code: code as u16, jt: 0, jf, k };
    let mut rules = [
        rule(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        rule(BPF_JMP | BPF_JEQ | BPF_K, 1, libc::SYS_exit_group as u32),
        rule(BPF_RET | BPF_K, 0, libc::SECCOMP_RET_ALLOW),
        rule(BPF_RET | BPF_K, 0, libc::SECCOMP_RET_KILL_PROCESS),
    ];
    let program = sock_fprog { len: rules.len() as u16, filter: rules.as_mut_ptr() };
    // SAFETY: the program and its rules outlive the calls, and the kernel copies them.
    unsafe {
        assert_eq!(libc::prctl(libc::PR_SET_DUMPABLE, 0u64), 0);
        assert_eq!(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1u64, 0u64, 0u64, 0u64), 0);
        let mode = u64::from(libc::SECCOMP_MODE_FILTER);
        assert_eq!(libc::prctl(libc::PR_SET_SECCOMP, mode, &raw const program), 0);
    }
}

#[test]
fn no_hook_makes_a_system_call() {
    let Some(spool) = child_argument() else {
        let parent = tempfile::tempdir().unwrap();
        let status = |name| child(parent.path().join(name)).output().unwrap().status;
        assert_eq!(status("hooks").code(), Some(42));
        return assert_eq!(status("control").signal(), Some(libc::SIGSYS));
    };
    let probe = Probe::start(Config::new(&spool, "server").queue_capacity(256)).unwrap();
    let map = probe.register("town");
    let named = every_hook::Named::new(&probe);
    forbid_system_calls();
    for number in 0..10_000 {
        every_hook::call(&probe, &map, number * number * number);
        every_hook::call_with_names(&probe, &named, &map, number * number);
    }
    if spool.ends_with("control") {
        std::thread::yield_now();
    }
    // SAFETY: ends the process at once, which runs none of its code.
    unsafe { libc::_exit(42) }
}
