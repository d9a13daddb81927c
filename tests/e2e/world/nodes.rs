//! Further gateways on a world's database.

use super::{Agent, Gateway, Node, World};
use tokio::process::Command;
use toolgate_testkit::{Client, MODERN};

impl World {
    /// `command` is a [`Self::serve_command`], changed at will. Its output is in a folder `name`
    /// of [`Self::files`].
    pub async fn node(&self, name: &str, command: Command) -> Node {
        assert!(self.database.url().is_some(), "this test needs PostgreSQL");
        let folder = self.files().join(name);
        std::fs::create_dir_all(&folder).unwrap();
        let (_gateway, url) = Gateway::start(command, &folder).await;
        Node { url, _gateway }
    }

    pub fn node_log(&self, name: &str) -> String {
        super::read(&self.files().join(name).join(super::gateway::LOG_FILE))
    }

    /// From now on the world's requests go to `node`, and the node's to where the world's went.
    pub fn swap_with(&mut self, node: &mut Node) {
        std::mem::swap(&mut self.url, &mut node.url);
    }
}

impl Node {
    pub fn client(&self, path: &str, agent: &Agent) -> Client {
        Client::new(&format!("{}{path}", self.url), MODERN).with_key(&agent.key)
    }
}
