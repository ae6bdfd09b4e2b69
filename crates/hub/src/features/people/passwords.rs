//! Passwords, hashed with Argon2id at its recommended costs, two at a time and off the runtime.

use argon2::{Argon2, PasswordHash, PasswordHasher, PasswordVerifier};
use muster_protocol::Error;
use tokio::sync::Semaphore;

use crate::http::bug;

const LEAST_CHARACTERS: usize = 10;
const MOST_BYTES: usize = 1024;

/// Each takes 19 MiB.
static HASHING: Semaphore = Semaphore::const_new(2);

async fn in_turn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    let turn = HASHING.acquire().await.map_err(|_| bug())?;
    tokio::task::spawn_blocking(move || (work(), drop(turn)).0).await.map_err(|_| bug())
}

pub(super) async fn hash(password: String) -> Result<String, Error> {
    if password.chars().count() < LEAST_CHARACTERS || password.len() > MOST_BYTES {
        let message = format!(
            "A password needs at least {LEAST_CHARACTERS} characters, and may have {MOST_BYTES} bytes."
        );
        return Err(Error::invalid(message).with_hint("A few words make a good one."));
    }
    let hashed = in_turn(move || Argon2::default().hash_password(password.as_bytes())).await?;
    Ok(hashed.map_err(|_| bug())?.to_string())
}

/// Takes as long without a hash, so that the time does not tell whether an account exists.
pub(super) async fn matches(password: String, hash: Option<String>) -> Result<bool, Error> {
    in_turn(move || match hash.as_deref().map(PasswordHash::new) {
        Some(Ok(hash)) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
        Some(Err(_)) | None => {
            std::hint::black_box(Argon2::default().hash_password(password.as_bytes()).ok());
            false
        }
    })
    .await
}
