//! Where a store is. A URL may hold a password, so it is never shown or quoted in an error.

use std::{fmt, path::PathBuf};

use muster_protocol::Error;
use sqlx::{ConnectOptions, postgres::PgConnectOptions};
use url::Url;

#[derive(Clone, PartialEq, Eq)]
pub enum StoreLocation {
    Sqlite(PathBuf),
    Postgres(String),
}

impl StoreLocation {
    /// Accepts `postgres://…`, `postgresql://…` and `sqlite:PATH`.
    pub fn from_url(url: &str) -> Result<Self, Error> {
        let url = url.trim();
        if let Some(rest) = url.strip_prefix("sqlite:") {
            return match rest.strip_prefix("//").unwrap_or(rest) {
                "" | ":memory:" => Err(bad_url("it names no file")),
                path => Ok(Self::Sqlite(path.into())),
            };
        }
        postgres_options(url)?;
        Ok(Self::Postgres(url.to_owned()))
    }
}

pub(crate) fn postgres_options(text: &str) -> Result<PgConnectOptions, Error> {
    let mut url = Url::parse(text).map_err(|cause| bad_url(&cause.to_string()))?;
    if !matches!(url.scheme(), "postgres" | "postgresql") {
        return Err(bad_url("it starts with neither postgres:// nor sqlite:"));
    }
    // A password with a bare `/`, `?` or `#` spills into the parts that are shown.
    let spilled = url.path().contains('@')
        || url.fragment().is_some()
        || url.query_pairs().any(|(key, _)| key.contains('@'));
    if spilled {
        return Err(bad_url("it has a character that must be percent-encoded"));
    }
    // The driver logs the value of each parameter that it does not know, such as `sslpassword`.
    let is_logged_secret = |key: &str| key != "password" && key.to_lowercase().contains("pass");
    let kept: Vec<_> =
        url.query_pairs().into_owned().filter(|(key, _)| !is_logged_secret(key)).collect();
    url.query_pairs_mut().clear().extend_pairs(kept);
    PgConnectOptions::from_url(&url).map_err(|_| bad_url("one of its parameters has a bad value"))
}

fn bad_url(why: &str) -> Error {
    Error::invalid(format!("The database URL cannot be used: {why}.")).with_hint(
        "Write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, with special characters in the \
         password percent-encoded, or as sqlite:PATH.",
    )
}

impl fmt::Display for StoreLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => path.display().fmt(f),
            Self::Postgres(url) => match postgres_options(url) {
                Ok(options) => {
                    let name = options.get_database().unwrap_or(options.get_username());
                    let host = options.get_socket().and_then(|folder| folder.to_str());
                    let host = host.unwrap_or(options.get_host());
                    write!(f, "the PostgreSQL database {name} at {host}:{}", options.get_port())
                }
                Err(_) => f.write_str("PostgreSQL"),
            },
        }
    }
}

impl fmt::Debug for StoreLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
