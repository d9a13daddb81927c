//! A made-up machine in a temporary folder, for tests of planning.

use crate::{LaunchError, folders::Folders, host::Host, plan::Plan};
use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::PathBuf,
};
use toolgate_model::{LocalCommand, Secret};

pub(crate) struct Machine {
    pub root: PathBuf,
    pub host: Host,
    _folder: tempfile::TempDir,
}

impl Machine {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let root = folder.path().canonicalize().expect("its real path");
        let host = Host {
            data_dir: root.join("srv/toolgate"),
            binary: root.join("build/toolgate"),
            home: root.join("home"),
            key_files: vec![root.join("keys/master")],
            variables: [("PATH".into(), "/usr/bin:/bin".into())].into(),
            outbound: crate::Outbound::default(),
        };
        let machine = Self { root, host, _folder: folder };
        for file in ["srv/toolgate/database", "build/toolgate", "keys/master", "home/diary"] {
            machine.file(file, "");
        }
        machine
    }

    /// Also creates the folders above it.
    fn place(&self, name: &str) -> PathBuf {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().expect("a parent")).expect("its folder");
        path
    }

    pub fn file(&self, name: &str, text: &str) -> PathBuf {
        let path = self.place(name);
        fs::write(&path, text).expect("a new file");
        path
    }

    pub fn program(&self, name: &str, text: &str) -> PathBuf {
        let path = self.file(name, text);
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).expect("a new mode");
        path
    }

    pub fn link(&self, name: &str, target: &str) {
        symlink(self.root.join(target), self.place(name)).expect("a new link");
    }

    /// In `value`, and in a command line, `%` stands for the machine's root.
    pub fn set(&mut self, name: &str, value: &str) {
        self.host.variables.insert(name.into(), self.fill(value));
    }

    fn fill(&self, text: &str) -> String {
        text.replace('%', &self.root.to_string_lossy())
    }

    pub fn command(&self, line: &str) -> LocalCommand {
        let mut words = line.split(' ').map(|word| self.fill(word));
        LocalCommand {
            program: words.next().expect("a program"),
            args: words.map(Secret::new).collect(),
            env: Vec::new(),
            cwd: None,
            allow_paths: Vec::new(),
            confined: true,
        }
    }

    pub fn folders(&self) -> Folders {
        Folders::of(&self.host.data_dir, &"srv-1".into())
    }

    pub fn plan(&self, command: &LocalCommand) -> Result<Plan, LaunchError> {
        Plan::new(&self.host, &self.folders(), command)
    }
}
