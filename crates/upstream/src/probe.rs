//! Finds out whether a server that gave trouble is up, without waiting for a call.

use crate::{
    Failure, Fault,
    link::{Link, Opening, START_TIME},
    links::SLOW_FAILURE,
    server::Server,
};
use std::{sync::Arc, time::Duration};
use tokio::time::{Instant, timeout};

const REMOTE_TIME: Duration = Duration::from_secs(10);

pub(crate) async fn probe(server: Arc<Server>, opening: Opening) {
    let (started, limit) =
        (Instant::now(), if server.is_local() { START_TIME } else { REMOTE_TIME });
    let silent = |_| {
        let detail = format!("the server did not answer within {} s", limit.as_secs());
        Err(Failure::new(Fault::Unreachable, detail))
    };
    let opened = timeout(limit, Link::open(&server, opening)).await.unwrap_or_else(silent);
    server.health.probed(opened.map(drop), started.elapsed() > SLOW_FAILURE);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{LinkLimits, Node};
    use toolgate_egress::{Egress, Rules};
    use toolgate_mcp::Capabilities;
    use toolgate_model::{
        Endpoint, HealthState, NoAccounts, Remote, Revision, Secret, ServerId, Target, TeamId,
        Transport,
    };
    use toolgate_sandbox::Launcher;

    #[tokio::test(start_paused = true)]
    async fn a_server_that_hangs_is_down_and_its_calls_are_not_tried() {
        let hung = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = Secret::new(format!("http://{}/mcp", hung.local_addr().unwrap()));
        let own_listener = "127.0.0.1:0".parse().unwrap();
        let node = Node::new(
            Egress::new(Rules { allow_loopback: true, own_listener, private_networks: Vec::new() })
                .into(),
            Launcher::new(&std::env::temp_dir()).unwrap(),
            LinkLimits::FOR_ONE_INSPECTION,
            Arc::new(NoAccounts),
        );
        let target = Target {
            team: TeamId::random(),
            server: ServerId::random(),
            in_thread: false,
            endpoint: Endpoint::Remote(Remote { url, headers: Vec::new() }),
            credentials: Vec::new(),
            timeout: Duration::from_secs(120),
        };
        let server = Server::new(node, target.team.clone(), target);
        server.health.failed(&Failure::new(Fault::TimedOut, "late"), false);
        assert!(server.health.refusal().is_none() && server.health.begin_probe());

        let (revision, capabilities) = (Revision::MODERN, Capabilities::empty());
        probe(server.clone(), Opening { transport: Transport::Http, revision, capabilities }).await;

        assert!(server.health.refusal().is_some_and(|refusal| !refusal.may_have_run));
        assert_eq!(server.health.report(&server.scrubber).state, HealthState::Down);
    }
}
