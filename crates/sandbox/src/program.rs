//! Finds the file that a command names.

use crate::LaunchError;
use rustix::fs::Access;
use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

/// Whether a server could start `program` from this process's `PATH`. Nothing is run.
pub fn check_program(program: &str, confined: bool) -> Result<(), LaunchError> {
    if confined {
        crate::check_confinement()?;
    }
    let search_path = std::env::var("PATH").unwrap_or(crate::settings::DEFAULT_PATH.into());
    find(program, &search_path, Path::new("/")).map(drop)
}

/// Links are left as they are: a virtualenv's `python` works only under its own name.
pub(crate) fn find(program: &str, search_path: &str, cwd: &Path) -> Result<PathBuf, LaunchError> {
    let path = if program.contains('/') {
        cwd.join(program)
    } else {
        let folders = std::env::split_paths(search_path).filter(|folder| folder.is_absolute());
        let files = folders.map(|folder| folder.join(program)).filter(|path| path.is_file());
        files.min_by_key(|path| !is_executable(path)).ok_or_else(|| {
            let advice = if program.contains(' ') {
                "Give the program and each argument as separate words."
            } else {
                "Install it on the gateway's machine, or give its full path."
            };
            LaunchError::failed(program, "it was not found on the gateway's PATH", advice)
        })?
    };
    let failed = |cause: &str, advice| Err(LaunchError::failed(program, cause, advice));
    match fs::metadata(&path) {
        Err(error) => failed(&error.to_string(), "Give its full path on the gateway's machine."),
        Ok(file) if file.is_dir() => failed("it is a folder", "Name the program in it."),
        Ok(_) if !is_executable(&path) => {
            failed("it is not executable", "Run `chmod +x` on it, or put its interpreter first.")
        }
        Ok(_) => match interpreter(&path) {
            Some(named) if !cwd.join(&named).exists() => failed(
                &format!("its first line names the interpreter {named:?}, which does not exist"),
                "Install that, or correct the line and save the file with Unix line endings.",
            ),
            _ => Ok(path),
        },
    }
}

fn is_executable(path: &Path) -> bool {
    rustix::fs::access(path, Access::EXEC_OK).is_ok()
}

/// What the `#!` line of a script names.
pub(crate) fn interpreter(program: &Path) -> Option<PathBuf> {
    let head = head(program)?;
    let line = head.strip_prefix("#!")?.trim_start_matches([' ', '\t']);
    line.split([' ', '\t', '\n']).next().map(PathBuf::from)
}

/// The start of a regular file. A server may have written it, so it could be a pipe or endless.
pub(crate) fn head(path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    path.is_file().then(|| File::open(path))?.ok()?.take(4096).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Machine;

    #[test]
    fn each_way_to_miss_a_program_names_its_cause() {
        let machine = Machine::new();
        machine.file("first/tool", "");
        machine.file("first/plain", "");
        let tool = machine.program("second/tool", "#!/bin/sh\n");
        machine.program("second/windows", "#!/bin/sh\r\n");
        let search = format!("{0}/first:{0}/second", machine.root.display());

        assert_eq!(find("tool", &search, &machine.root).unwrap(), tool);
        assert_eq!(find("second/tool", "", &machine.root).unwrap(), tool);
        for (program, cause) in [
            ("missing", "not found on the gateway's PATH"),
            ("tool --flag", "separate words"),
            ("./missing", "No such file"),
            ("./first", "is a folder"),
            ("plain", "not executable"),
            ("windows", "Unix line endings"),
        ] {
            let error = find(program, &search, &machine.root).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
            assert_eq!(error.code(), "command_failed");
        }
    }
}
