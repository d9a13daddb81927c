//! A connection to a private address lasts only for as long as the rules allow that address.

use crate::{
    Asker, EgressError, Origin, Refusal, Rules,
    address::{Class, classify},
    rules::Vetted,
};
use std::{
    fmt, io,
    task::{Context, Poll},
};
use tokio::sync::watch;
use toolgate_model::BoxFuture;

pub(crate) struct Permission {
    origin: Origin,
    state: State,
}

enum State {
    Held(BoxFuture<'static, Refusal>),
    Withdrawn(Refusal),
}

impl Permission {
    /// `None` for addresses that no setting can take away. Only a proxy leaves `reached` empty.
    pub fn watch(
        rules: &watch::Sender<Rules>,
        asker: Asker,
        origin: &Origin,
        reached: &[Vetted],
    ) -> Option<Box<Self>> {
        let ips = reached.iter().map(|each| each.address().ip());
        if !reached.is_empty() && ips.clone().all(|ip| classify(ip) != Class::Private) {
            return None;
        }
        let ips: Vec<_> = ips.collect();
        let (mut rules, own) = (rules.subscribe(), origin.clone());
        let withdrawal = async move {
            loop {
                let verdict = rules.borrow_and_update().check_all(&asker, &own, &ips);
                if let Err(refusal) = verdict {
                    return refusal;
                }
                if rules.changed().await.is_err() {
                    return Refusal::Private;
                }
            }
        };
        Some(Box::new(Self { origin: origin.clone(), state: State::Held(Box::pin(withdrawal)) }))
    }

    /// Also wakes the task when the rules change, so that a silent connection ends too.
    pub fn check(&mut self, context: &mut Context<'_>) -> io::Result<()> {
        let refusal = match &mut self.state {
            State::Withdrawn(refusal) => *refusal,
            State::Held(withdrawal) => match withdrawal.as_mut().poll(context) {
                Poll::Pending => return Ok(()),
                Poll::Ready(refusal) => refusal,
            },
        };
        self.state = State::Withdrawn(refusal);
        let refused = EgressError::Refused { origin: self.origin.clone(), refusal };
        Err(io::Error::new(io::ErrorKind::PermissionDenied, refused))
    }
}

impl fmt::Debug for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Permission").field(&self.origin).finish()
    }
}
