//! Passwords: their rules, their hashes, and how often one may be guessed.

mod throttle;

use crate::error::{ApiError, Result};
use argon2::{Argon2, Params, PasswordHasher, PasswordVerifier};
use http::StatusCode;
use parking_lot::Mutex;
use std::time::{Duration, Instant};
use throttle::{ACCOUNT, Throttle};
use tokio::sync::Semaphore;
use toolgate_model::{Secret, api::Entered, random_bytes};
use toolgate_store::Store;
use unicode_normalization::UnicodeNormalization;

const MIN_CHARACTERS: usize = 12;
const MAX_CHARACTERS: usize = 256;
/// One of OWASP's settings for Argon2id. glibc maps a block of over 32 MiB afresh and unmaps it
/// when it is freed, whereas it would keep a smaller one for good.
const MEMORY_KIB: u32 = 46 * 1024;
const PASSES: u32 = 1;
const HASHES_AT_ONCE: usize = 2;
const HASHES_WAITING: usize = 64;

pub(crate) struct Passwords {
    admitted: Semaphore,
    running: Semaphore,
    throttle: Mutex<Throttle>,
}

impl Default for Passwords {
    fn default() -> Self {
        Self {
            admitted: Semaphore::new(HASHES_AT_ONCE + HASHES_WAITING),
            running: Semaphore::new(HASHES_AT_ONCE),
            throttle: Mutex::default(),
        }
    }
}

/// Keyboards differ in how they compose the same letter. One character past the limit is kept,
/// so that a longer password never matches.
#[expect(clippy::disallowed_methods, reason = "the password goes to its hash")]
fn normalized(password: &Entered) -> (Secret, usize) {
    let text: String = password.0.expose().nfkc().take(MAX_CHARACTERS + 1).collect();
    let length = text.chars().count();
    (Secret::new(text), length)
}

fn hash(argon2: &Argon2, password: &[u8]) -> Result<String> {
    let hash = argon2.hash_password_with_salt(password, &random_bytes::<16>());
    hash.map(|hash| hash.to_string()).map_err(ApiError::internal)
}

pub(crate) fn wrong_password() -> ApiError {
    let message = "The email address or the password is wrong, or the account is disabled. Try \
                   again, or ask a platform admin for a link to set a new password.";
    ApiError::new(StatusCode::UNAUTHORIZED, "bad_credentials", message)
}

fn too_many(wait: Duration) -> ApiError {
    let seconds = wait.as_secs() + 1;
    let message = format!("There were too many wrong passwords. Try again in {seconds} s.");
    ApiError::new(StatusCode::TOO_MANY_REQUESTS, "too_many_attempts", message)
}

impl Passwords {
    pub(crate) async fn hash_new(&self, password: &Entered) -> Result<String> {
        let (password, length) = normalized(password);
        if !(MIN_CHARACTERS..=MAX_CHARACTERS).contains(&length) {
            let message = format!(
                "A password has {MIN_CHARACTERS} to {MAX_CHARACTERS} characters. Choose another."
            );
            return Err(ApiError::invalid("bad_password", message));
        }
        self.compute(password, hash).await?
    }

    /// Without a `stored` hash it fails in the same way and time, so that it reveals no account.
    pub(crate) async fn check(
        &self,
        store: &Store,
        email: &str,
        source: &str,
        password: &Entered,
        stored: Option<String>,
    ) -> Result<()> {
        // Charged first, or guesses that arrive together would all get through.
        self.throttle.lock().charge(email, source, Instant::now()).map_err(too_many)?;
        let shared = store.charge_guess(email, ACCOUNT.burst, ACCOUNT.interval).await;
        if !matches!(shared, Ok(true)) {
            self.throttle.lock().refund(email, source);
            return Err(shared.map_or_else(ApiError::from, |_| too_many(ACCOUNT.interval)));
        }
        let matches = self.compute(normalized(password).0, |argon2, password| match stored {
            Some(stored) => argon2.verify_password(password, stored.as_str()).is_ok(),
            None => std::hint::black_box(hash(argon2, password)).is_ok_and(|_| false),
        });
        let matches = matches.await;
        if let Ok(false) = matches {
            tracing::warn!(%source, "a wrong password was given");
            return Err(wrong_password());
        }
        self.throttle.lock().refund(email, source);
        store.refund_guess(email, ACCOUNT.interval).await?;
        matches.map(drop)
    }

    /// The guesses at an old password say nothing about a new one.
    pub(crate) async fn forget_guesses(&self, store: &Store, email: &str) {
        self.throttle.lock().forget(email);
        if let Err(error) = store.forget_guesses(email).await {
            tracing::warn!(%error, "earlier wrong passwords count against a new one");
        }
    }

    #[expect(clippy::disallowed_methods, reason = "the password goes to its hash")]
    async fn compute<T: Send + 'static>(
        &self,
        password: Secret,
        work: impl FnOnce(&Argon2, &[u8]) -> T + Send + 'static,
    ) -> Result<T> {
        let _admitted = self.admitted.try_acquire().map_err(|_| {
            let message = format!("{HASHES_WAITING} passwords wait to be checked. Try again.");
            ApiError::new(StatusCode::TOO_MANY_REQUESTS, "busy", message)
        })?;
        let _running = self.running.acquire().await.map_err(ApiError::internal)?;
        let params = Params::new(MEMORY_KIB, PASSES, 1, None).map_err(ApiError::internal)?;
        let work = move || work(&Argon2::from(params), password.expose().as_bytes());
        tokio::task::spawn_blocking(work).await.map_err(ApiError::internal)
    }
}
