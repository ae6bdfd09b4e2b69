//! Refs under `refs/muster/`, which keep work from being collected. A pin moves only forward:
//! whatever it would stop reaching gets a ref of its own under `refs/muster/kept/`.

use crate::{
    Oid,
    branch::is_ref_name,
    command::Site,
    error::{GitError, Result},
};

pub(crate) fn pin_ref(pin: &str) -> Result<String> {
    if is_ref_name(pin) {
        Ok(format!("refs/muster/{pin}"))
    } else {
        Err(GitError::invalid("pin", pin))
    }
}

/// Changes to refs that happen together or not at all.
#[derive(Default)]
pub(crate) struct RefUpdates(String);

impl RefUpdates {
    /// Moves `name`, provided that it still is at `from`, or still does not exist.
    pub(crate) fn change(&mut self, name: &str, from: Option<&Oid>, to: &Oid) {
        match from {
            Some(from) if from == to => {}
            Some(from) => self.0 += &format!("update {name} {to} {from}\n"),
            None => self.0 += &format!("create {name} {to}\n"),
        }
    }

    /// Gives `commit` a ref for good, and returns its name.
    pub(crate) fn keep(&mut self, commit: &Oid) -> String {
        let name = format!("refs/muster/kept/{commit}");
        let line = format!("update {name} {commit}\n");
        if !self.0.contains(&line) {
            self.0 += &line;
        }
        name
    }

    /// Keeps `commit` unless one of `tips` reaches it.
    pub(crate) async fn keep_unless_reached(
        &mut self,
        site: &Site,
        commit: Option<&Oid>,
        tips: &[Oid],
    ) -> Result<Option<String>> {
        let Some(commit) = commit else { return Ok(None) };
        for tip in tips {
            if site.reaches(tip, commit).await? {
                return Ok(None);
            }
        }
        Ok(Some(self.keep(commit)))
    }

    pub(crate) async fn apply(self, site: &Site, reason: &str) -> Result<()> {
        if !self.0.is_empty() {
            let update = site.git(&["update-ref", "-m", &format!("muster: {reason}"), "--stdin"]);
            update.input(self.0).run().await?;
        }
        Ok(())
    }
}
