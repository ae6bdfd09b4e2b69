//! Credentials. A secret is hashed here on its way in, and only the hash is ever stored.

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use muster_protocol::{Error, MemberId, Timestamp, TokenId};
use sha2::{Digest, Sha256};

use crate::{
    Member, Store,
    database::Sql,
    value::{Row, word_column},
};

/// A secret works only as the kind that it was issued as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CredentialKind {
    Bearer,
    Cookie,
    SignInCode,
}
word_column!(CredentialKind { Bearer = "bearer", Cookie = "cookie", SignInCode = "sign_in_code" });

pub struct NewCredential<'a> {
    pub member_id: &'a MemberId,
    pub kind: CredentialKind,
    pub name: &'a str,
    /// Random enough that a fast hash protects it.
    pub secret: &'a str,
    pub expires_at: Option<Timestamp>,
}

/// A credential that has neither expired nor been revoked.
#[derive(Clone, Debug, PartialEq)]
pub struct Credential {
    pub id: TokenId,
    pub member: Member,
}

const LIVE: &str = "SELECT c.id AS credential_id, m.* FROM credentials c
                    JOIN members m ON m.id = c.member_id
                    WHERE (c.expires_at IS NULL OR c.expires_at > $1)";

fn read(row: &Row) -> Result<Credential, Error> {
    Ok(Credential { id: row.get("credential_id")?, member: Member::read(row)? })
}

fn hash(secret: &str) -> String {
    BASE64_STANDARD_NO_PAD.encode(Sha256::digest(secret))
}

impl Store {
    pub async fn add_credential(&self, new: NewCredential<'_>) -> Result<TokenId, Error> {
        let (id, now) = (TokenId::generate(), Timestamp::now());
        let mut sql = self.database.begin().await?;
        sql.execute("DELETE FROM credentials WHERE expires_at <= $1", &[&now]).await?;
        sql.execute(
            "INSERT INTO credentials (id, member_id, kind, name, hash, created_at, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            &[&id, new.member_id, &new.kind, &new.name, &hash(new.secret), &now, &new.expires_at],
        )
        .await?;
        sql.commit().await?;
        Ok(id)
    }

    pub async fn credential_with_secret(
        &self,
        kind: CredentialKind,
        secret: &str,
    ) -> Result<Option<Credential>, Error> {
        let query = format!("{LIVE} AND c.hash = $2 AND c.kind = $3");
        self.database.first(&query, &[&Timestamp::now(), &hash(secret), &kind], read).await
    }

    pub async fn credential(&self, id: &TokenId) -> Result<Option<Credential>, Error> {
        self.database.first(&format!("{LIVE} AND c.id = $2"), &[&Timestamp::now(), id], read).await
    }

    pub async fn revoke_credential(&self, id: &TokenId) -> Result<(), Error> {
        let mut sql = self.database.begin().await?;
        sql.execute("DELETE FROM credentials WHERE id = $1", &[id]).await?;
        sql.commit().await
    }
}
