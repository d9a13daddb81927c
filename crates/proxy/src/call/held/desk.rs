//! Gets the ruling on a held call.

use super::answers;
use crate::{
    call::{Call, Record},
    problem::Problem,
    visit::Visit,
};
use sha2::{Digest, Sha256};
use std::{sync::Arc, time::Duration};
use tokio::{runtime::Handle, time::Instant};
use toolgate_mcp::{Json, Object};
use toolgate_model::{
    ApprovalId, ConnectionId, Ending, HeldCall, HeldTool, Intent, LookupFailed, Requester, Ruling,
};
use toolgate_policy::{Addressee, Held};
use toolgate_upstream::Acting;

/// One request about a held call.
pub(super) struct Hold {
    pub call: Arc<Call>,
    /// Its tool under the grants that the request arrived with.
    pub first: Addressee,
    pub record: Record,
    /// These three are as they were after the last wait.
    pub visit: Visit,
    pub held: Held,
    pub connection: Option<ConnectionId>,
}

pub(super) struct Arguments {
    text: String,
    digest: [u8; 32],
}

/// Gives an approval back if its caller went away while it was being consumed.
struct Unread(Option<Ruling>);

impl Arguments {
    pub fn of(params: &Object) -> Result<Self, Problem> {
        let given = params.get("arguments").filter(|given| !given.is_null());
        let given = given.cloned().unwrap_or(Json::EMPTY_OBJECT);
        if !given.is_object() {
            return Err(Problem::invalid_params("`arguments` must be an object."));
        }
        // With a repeated key, the decider and the server could each read another value.
        let canonical = given.canonical().map_err(|error| {
            Problem::invalid_params(format!("The arguments can't be shown for approval: {error}."))
        })?;
        Ok(Self { text: given.text().to_owned(), digest: Sha256::digest(canonical.bytes()).into() })
    }
}

pub(super) fn requester(visit: &Visit) -> Requester {
    let (agent, key) = (&visit.agent.spec, &visit.key.grant);
    Requester {
        team: agent.team.clone(),
        agent: agent.id.clone(),
        user: key.user.clone(),
        thread: key.thread.clone(),
    }
}

/// The tool of this caller's approval, if it is still granted.
pub(super) async fn find(
    visit: &Visit,
    record: &mut Record,
    id: &ApprovalId,
) -> Result<Held, Problem> {
    let tool = await_decision(visit, id, Duration::ZERO).await?;
    record.concerns_approval(id);
    granted(visit, record, &tool)
}

/// Consumes nothing.
pub(super) async fn await_decision(
    visit: &Visit,
    id: &ApprovalId,
    wait: Duration,
) -> Result<HeldTool, Problem> {
    let requester = requester(visit);
    let found = visit.gateway.approvals.await_decision(id, &requester, wait).await;
    found.map_err(answers::unavailable)?.ok_or_else(answers::unknown)
}

fn granted(visit: &Visit, record: &mut Record, tool: &HeldTool) -> Result<Held, Problem> {
    match visit.view().held_tool(tool) {
        Ok(held) => {
            record.concerns_held(visit, &held);
            Ok(held)
        }
        Err(refusal) => {
            record.concerns_refused_in(visit, refusal);
            Err(answers::not_granted())
        }
    }
}

impl Hold {
    pub fn new(call: Arc<Call>, record: Record, held: Held) -> Self {
        let (visit, first) = (call.visit.clone(), Addressee::clone(&held));
        Self { call, first, record, visit, held, connection: None }
    }

    pub async fn submit(
        &mut self,
        Arguments { text, digest }: Arguments,
    ) -> Result<Ruling, Problem> {
        let call = HeldCall { intent: self.intent().await?, arguments: text, digest };
        let desk = self.visit.gateway.approvals.clone();
        // Counted first, so that nothing is held past a limit. One that runs is counted then.
        let admitted = self.visit.gateway.quotas.admit(&self.visit, self.visit.server(&self.held));
        if let Err(excess) = admitted.map(drop) {
            // To hear that a call did not run, when it has, would invite a second run.
            let earlier = desk.earlier_run(&call).await.map_err(answers::unavailable)?;
            return self.resume(&earlier.ok_or(excess)?).await;
        }
        let ruling = self.rule(async move { desk.submit(&call).await }).await;
        if !matches!(ruling, Ok(Ruling::Pending(_))) {
            self.visit.gateway.quotas.refund(&self.visit, self.visit.server(&self.held));
        }
        ruling
    }

    pub async fn resume(&mut self, id: &ApprovalId) -> Result<Ruling, Problem> {
        let (id, intent) = (id.clone(), self.intent().await?);
        let desk = self.visit.gateway.approvals.clone();
        self.rule(async move { desk.resume(&id, &intent).await }).await
    }

    /// Waits while the approval is pending or running, and then goes by the grants as they are.
    pub async fn resume_within(
        &mut self,
        id: &ApprovalId,
        wait: Duration,
    ) -> Result<Ruling, Problem> {
        let deadline = Instant::now() + wait;
        loop {
            self.wait(id, deadline.saturating_duration_since(Instant::now())).await?;
            let ruling = self.resume(id).await?;
            // Another request may have been first to consume the approval.
            let may_wait = Instant::now() < deadline && !self.visit.gateway.is_closing();
            if !(may_wait && matches!(ruling, Ruling::Running(_))) {
                return Ok(ruling);
            }
        }
    }

    async fn wait(&mut self, id: &ApprovalId, wait: Duration) -> Result<(), Problem> {
        let gateway = self.visit.gateway.clone();
        tokio::select! {
            waited = await_decision(&self.visit, id, wait) => drop(waited?),
            () = gateway.closing() => {}
        }
        let tool = self.tool();
        self.visit = self.visit.again().await?;
        self.held = granted(&self.visit, &mut self.record, &tool)?;
        Ok(())
    }

    fn tool(&self) -> HeldTool {
        let server = self.visit.server(&self.held).catalog.id.clone();
        HeldTool { server, name: self.held.subject().to_owned() }
    }

    async fn intent(&mut self) -> Result<Intent, Problem> {
        self.record.announce().await?;
        let (server, mut acting) = (self.visit.server(&self.held), Acting::default());
        let chosen = server.upstream.choose_account(&self.visit.key.owner, &mut acting).await;
        chosen.map_err(|failure| Problem::of_failure(&failure, server))?;
        self.connection = acting.connection().cloned();
        Ok(Intent {
            requester: requester(&self.visit),
            connection: self.connection.clone(),
            tool: self.tool(),
            fingerprint: self.held.fingerprint().to_owned(),
        })
    }

    /// In a task of its own, so that a client that hangs up can't interrupt the desk.
    async fn rule(
        &mut self,
        ruling: impl Future<Output = Result<Ruling, LookupFailed>> + Send + 'static,
    ) -> Result<Ruling, Problem> {
        let ruled = tokio::spawn(async move { Unread(ruling.await.ok()) }).await;
        let ruling = ruled.ok().and_then(|mut unread| unread.0.take());
        let ruling = ruling.ok_or_else(|| answers::unavailable(LookupFailed))?;
        let id = match &ruling {
            Ruling::Run(run) => Some(&run.id),
            Ruling::Pending(pending) => Some(&pending.id),
            Ruling::Running(id) | Ruling::Kept(id, _) => Some(id),
            Ruling::Refused(refusal) => refusal.id.as_ref(),
            Ruling::Covered => None,
        };
        if let Some(id) = id {
            self.record.concerns_approval(id);
        }
        Ok(ruling)
    }
}

impl Drop for Unread {
    fn drop(&mut self) {
        if let (Some(Ruling::Run(run)), Ok(runtime)) = (self.0.take(), Handle::try_current()) {
            runtime.spawn(run.claim.finish(Ending::NotSent));
        }
    }
}
