//! Landlock, capabilities and the rest of what only Linux has.

use crate::{
    LaunchError,
    grants::{Access, Grant},
};
use landlock::{
    ABI, Access as _, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset,
    RulesetAttr, RulesetCreatedAttr, RulesetError, RulesetStatus, Scope,
};
use rustix::{
    fs::{CWD, Mode, OFlags, ResolveFlags, openat2},
    io::Errno,
    process::{self, DumpableBehavior, Pid},
    thread::{self, CapabilitySet, CapabilitySets},
};
use std::{io, os::fd::OwnedFd, path::Path};

/// The newest ABI whose rights we have thought about. An older kernel enforces what it knows.
const NEWEST: ABI = ABI::V9;

/// Whether this machine can run a server in the sandbox.
pub fn check_confinement() -> Result<(), LaunchError> {
    let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let created = strict.handle_access(AccessFs::from_all(ABI::V1)).and_then(Ruleset::create);
    created.map_err(|_| LaunchError::NoLandlock)?;
    // Without it no path could be granted, and a server would see only "Permission denied".
    match open_without_links(Path::new("/")) {
        Err(Errno::NOSYS | Errno::PERM) => Err(LaunchError::NoOpenat2),
        _ => Ok(()),
    }
}

fn open_without_links(path: &Path) -> Result<OwnedFd, Errno> {
    openat2(CWD, path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS)
}

/// After this, `environ`, `mem` and `ptrace` take a capability that no server has.
pub(crate) fn hide_memory() -> io::Result<()> {
    Ok(process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?)
}

/// This very build, even after an upgrade has replaced the file.
pub(crate) fn running_binary(_path: &Path) -> &Path {
    Path::new("/proc/self/exe")
}

pub(crate) fn become_supervisor() -> io::Result<()> {
    hide_memory()?;
    thread::set_name(c"toolgate-stdio")?;
    // Orphans then come to us, even those that left the process group.
    Ok(process::set_child_subreaper(Some(process::getpid()))?)
}

pub(crate) fn children() -> Vec<Pid> {
    let list = std::fs::read_to_string("/proc/thread-self/children").unwrap_or_default();
    list.split_whitespace().filter_map(|pid| Pid::from_raw(pid.parse().ok()?)).collect()
}

pub(crate) fn confine_thread(grants: Option<&[Grant]>) -> io::Result<()> {
    thread::set_no_new_privs(true)?;
    if let Some(grants) = grants
        && restrict(grants).map_err(io::Error::other)? == RulesetStatus::NotEnforced
    {
        return Err(io::Error::other("the kernel did not enforce Landlock"));
    }
    drop_capabilities()
}

fn restrict(grants: &[Grant]) -> Result<RulesetStatus, RulesetError> {
    let mut ruleset = Ruleset::default()
        .handle_access(AccessFs::from_all(NEWEST))?
        .scope(Scope::from_all(NEWEST))?
        .create()?;
    for Grant { path, access } in grants {
        // The path had no link in it when it was checked. If it has one now, it gets nothing.
        if let Ok(file) = open_without_links(path) {
            ruleset = ruleset.add_rule(PathBeneath::new(file, rights(*access)))?;
        }
    }
    Ok(ruleset.restrict_self()?.ruleset)
}

fn rights(access: Access) -> BitFlags<AccessFs> {
    match access {
        Access::List => AccessFs::ReadDir.into(),
        Access::Read => AccessFs::from_read(NEWEST),
        Access::Connect => AccessFs::from_read(NEWEST) | AccessFs::ResolveUnix,
        Access::Write => AccessFs::from_all(NEWEST) & !(AccessFs::MakeChar | AccessFs::MakeBlock),
    }
}

/// With `no_new_privs` set, not even root gets them back by running a program.
fn drop_capabilities() -> io::Result<()> {
    if thread::capabilities(None)?.effective.contains(CapabilitySet::SETPCAP) {
        for bit in 0..u64::BITS {
            let capability = CapabilitySet::from_bits_retain(1 << bit);
            match thread::remove_capability_from_bounding_set(capability) {
                Err(Errno::INVAL) => break, // past the last one that the kernel has
                result => result?,
            }
        }
    }
    let none = CapabilitySet::empty();
    let sets = CapabilitySets { effective: none, permitted: none, inheritable: none };
    Ok(thread::set_capabilities(None, sets)?)
}
