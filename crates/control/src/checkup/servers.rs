//! The enabled servers of all teams that need a person.

use super::listed;
use crate::{error::Result, scope::Scope};
use std::collections::BTreeMap;
use toolgate_model::{
    HealthState,
    api::{Diagnosis, Machine},
    counted,
};
use toolgate_store::{CountedServer, ServerRecord, StoredEndpoint, Window};

const PAGE: u32 = 1000;

/// Servers are named `team/slug`.
#[derive(Default)]
pub(super) struct Survey {
    enabled: usize,
    down: Vec<String>,
    pub awaiting_sign_in: Vec<String>,
    awaiting_review: Vec<String>,
    /// By program, and whether it is confined.
    commands: BTreeMap<(String, bool), Vec<String>>,
}

impl Scope {
    pub(super) async fn survey_servers(&self) -> Result<Survey> {
        let (mut survey, mut next) = (Survey::default(), Some(String::new()));
        while let Some(after) = next {
            let page = self.read().await?.all_servers(&Window { after, limit: PAGE }).await?;
            let enabled = page.items.into_iter().filter(|it| it.record.server.enabled);
            for CountedServer { team_name, record, .. } in enabled {
                let health = self.plane().health(&record.server.id).state;
                survey.note(format!("{team_name}/{}", record.server.slug), record, health);
            }
            next = page.next_cursor;
        }
        Ok(survey)
    }
}

impl Survey {
    fn note(&mut self, name: String, record: ServerRecord, health: HealthState) {
        self.enabled += 1;
        let failed_unused = health == HealthState::Unknown && record.last_check.error.is_some();
        if record.server.sign_in.next_step.is_some() {
            self.awaiting_sign_in.push(name.clone());
        } else if health == HealthState::Down || failed_unused {
            self.down.push(name.clone());
        }
        if record.pending.is_some() {
            self.awaiting_review.push(name.clone());
        }
        // A server's own PATH is a secret, and a relative path depends on its folder.
        if let StoredEndpoint::Local { command, env, confined, .. } = record.server.endpoint
            && let Some(program) = command.shown.into_iter().next()
            && (program.starts_with('/') || !(program.contains('/') || env.contains_key("PATH")))
        {
            self.commands.entry((program, confined)).or_default().push(name);
        }
    }

    pub(super) fn judge(&self, machine: &dyn Machine) -> Vec<Diagnosis> {
        let stopped = self.commands.iter().filter_map(|((program, confined), names)| {
            let obstacle = machine.obstacle_to(program, *confined)?;
            Some(Diagnosis::failed("runtimes", format!("{}: {obstacle}", listed(names)?)))
        });
        let mut checks: Vec<Diagnosis> = stopped.collect();
        if checks.is_empty() && !self.commands.is_empty() {
            checks.push(Diagnosis::ok("runtimes", "The stdio servers' programs are installed."));
        }
        let before = checks.len();
        for (check, names, state, command) in [
            ("servers_down", &self.down, "Down", "server show"),
            ("servers_sign_in", &self.awaiting_sign_in, "Need a sign-in", "connection connect"),
            ("servers_review", &self.awaiting_review, "Have changes to review", "server sync"),
        ] {
            let fix = format!("Run `toolgate {command} SLUG --team TEAM` for each TEAM/SLUG.");
            let warning = |names| Diagnosis::warning(check, format!("{state}: {names}."), fix);
            checks.extend(listed(names).map(warning));
        }
        if checks.len() == before {
            let all = counted(self.enabled, "enabled server");
            checks.push(Diagnosis::ok("servers", format!("{all}; none needs attention.")));
        }
        checks
    }
}
