//! Credentials. A secret is hashed here on its way in, and only the hash is ever stored.

use muster_protocol::{AgentId, Error, MachineId, MemberId, Timestamp, TokenId};

use crate::{
    Member, Store,
    database::{Params, Sql},
    value::{Row, digest, word_column},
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
    /// The id of the member's agent or machine that it stands for, in place of the member.
    pub holder: Option<&'a str>,
    pub name: &'a str,
    /// Random enough that a fast hash protects it.
    pub secret: &'a str,
    pub expires_at: Option<Timestamp>,
}

/// A credential that has neither expired nor been revoked.
#[derive(Clone, Debug, PartialEq)]
pub struct Credential {
    pub id: TokenId,
    pub kind: CredentialKind,
    pub name: String,
    /// For an agent's or a machine's, its owner.
    pub member: Member,
    pub agent_id: Option<AgentId>,
    pub machine_id: Option<MachineId>,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
}

const LIVE: &str =
    "SELECT c.id AS credential_id, c.kind, c.holder_id, c.name AS label, c.expires_at,
                           c.created_at AS issued_at, m.*
                    FROM credentials c JOIN members m ON m.id = c.member_id
                    WHERE (c.expires_at IS NULL OR c.expires_at > $1) AND m.removed = 0";

fn read(row: &Row) -> Result<Credential, Error> {
    let holder = row.optional::<String>("holder_id")?.unwrap_or_default();
    Ok(Credential {
        id: row.get("credential_id")?,
        kind: row.get("kind")?,
        name: row.get("label")?,
        member: Member::read(row)?,
        agent_id: holder.parse().ok(),
        machine_id: holder.parse().ok(),
        created_at: row.get("issued_at")?,
        expires_at: row.optional("expires_at")?,
    })
}

impl Store {
    pub async fn add_credential(&self, new: NewCredential<'_>) -> Result<TokenId, Error> {
        let NewCredential { member_id, kind, holder, name, secret, expires_at } = new;
        let (id, now) = (TokenId::generate(), Timestamp::now());
        let mut sql = self.database.begin().await?;
        sql.execute("DELETE FROM credentials WHERE expires_at <= $1", &[&now]).await?;
        let insert = "INSERT INTO credentials
                          (id, member_id, kind, holder_id, name, hash, created_at, expires_at)
                      VALUES ($1, $2, $3, $4, $5, $6, $7, $8)";
        let params: Params =
            &[&id, member_id, &kind, &holder, &name, &digest(secret), &now, &expires_at];
        sql.execute(insert, params).await?;
        sql.commit().await?;
        Ok(id)
    }

    pub async fn credential_with_secret(
        &self,
        kind: CredentialKind,
        secret: &str,
    ) -> Result<Option<Credential>, Error> {
        let query = format!("{LIVE} AND c.hash = $2 AND c.kind = $3");
        self.database.first(&query, &[&Timestamp::now(), &digest(secret), &kind], read).await
    }

    pub async fn credential(&self, id: &TokenId) -> Result<Option<Credential>, Error> {
        self.database.first(&format!("{LIVE} AND c.id = $2"), &[&Timestamp::now(), id], read).await
    }

    /// The member's, their agents' and their machines', newest first. Sign-in links are left out.
    pub async fn credentials(&self, of: &MemberId) -> Result<Vec<Credential>, Error> {
        let query = format!(
            "{LIVE} AND c.member_id = $2 AND c.kind <> 'sign_in_code'
             ORDER BY c.created_at DESC, c.id"
        );
        self.database.all(&query, &[&Timestamp::now(), of], read).await
    }

    pub async fn revoke_credential(&self, id: &TokenId) -> Result<(), Error> {
        let mut sql = self.database.begin().await?;
        sql.execute("DELETE FROM credentials WHERE id = $1", &[id]).await?;
        sql.commit().await
    }
}
