//! The `toolgate serve` process.

use rustix::process::{Pid, Signal, kill_process};
use std::process::{Child, ExitStatus, Stdio};
use std::{fs::File, future::ready, path::Path};
use toolgate_testkit::eventually;

pub const LOG_FILE: &str = "log";
pub const OUTPUT_FILE: &str = "output";

/// Dropping it is `kill -9`.
pub struct Gateway(Child);

impl Gateway {
    /// Returns once it is ready, with its URL.
    pub async fn start(command: tokio::process::Command, folder: &Path) -> (Self, String) {
        let (log, output) = (folder.join(LOG_FILE), folder.join(OUTPUT_FILE));
        let mut command = command.into_std();
        command.stdin(Stdio::null()).stdout(File::create(&output).unwrap());
        command.stderr(File::options().create(true).append(true).open(log).unwrap());
        let mut gateway = Self(command.spawn().unwrap());

        let first_line = eventually("the gateway to start", || {
            assert_eq!(gateway.0.try_wait().unwrap(), None, "the gateway exited");
            ready(super::read(&output).split_once('\n').map(|(line, _)| line.to_owned()))
        })
        .await;
        let event: serde_json::Value = serde_json::from_str(&first_line).unwrap_or_default();
        let message = event["message"].as_str().unwrap_or(&first_line);
        let url = message.strip_prefix("Toolgate is listening on ");
        (gateway, url.unwrap_or_else(|| panic!("no URL in {first_line:?}")).into())
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }

    pub async fn terminate(self) -> ExitStatus {
        kill_process(Pid::from_child(&self.0), Signal::TERM).unwrap();
        self.exit().await
    }

    pub async fn exit(mut self) -> ExitStatus {
        eventually("the gateway to exit", || ready(self.0.try_wait().unwrap())).await
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}
