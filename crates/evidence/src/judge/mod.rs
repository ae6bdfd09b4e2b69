//! From what was run to what it shows. Nothing here does I/O.

pub(crate) mod integrity;
pub(crate) mod outcome;
pub(crate) mod proof;
pub(crate) mod wording;

use muster_git::Commit;
use muster_protocol::{
    Acceptance, Bearing, CheckOutcome, CheckStatus, Error, Evidence, IntegrityFinding,
    IntegritySeverity, ProofStatus, SandboxLevel, Statement, Verdict,
};
use muster_split::Notice;

use self::{integrity::Integrity, proof::Proving};
use crate::{Suite, attempt::Attempt};

/// Of tests, failures or findings of one kind. The counts in sentences are whole.
const LISTED: usize = 50;
const NOTE_BYTES: usize = 4096;
/// These two notices say that integrity is unknown, so the change is not called verified.
const NOT_COMPARED: &str = "not_compared";
const OTHER_STEP_FAILS: &str = "other_step_fails";

/// Evidence as it is gathered.
pub(crate) struct Judgement {
    evidence: Evidence,
    remarks: Vec<Statement>,
}

impl Judgement {
    pub fn new(suite: &Suite, sandbox: SandboxLevel, base: &Commit, head: &Commit) -> Self {
        let evidence = Evidence {
            tree: head.tree.to_string(),
            base_commit: base.id.to_string(),
            profile: suite.profile.clone(),
            criteria: suite.criteria.clone(),
            statements: Vec::from_iter(suite.checks.is_empty().then(wording::no_check)),
            sandbox,
            ..Evidence::default()
        };
        let remarks = wording::sandbox(sandbox, suite.sandbox).filter(|_| !suite.checks.is_empty());
        Self { evidence, remarks: remarks.into_iter().collect() }
    }

    pub fn add_check(
        &mut self,
        outcome: CheckOutcome,
        attempt: &Attempt,
        baseline: Option<&Attempt>,
    ) {
        self.evidence.statements.extend(wording::check(&outcome, attempt, baseline));
        self.evidence.checks.push(outcome);
    }

    pub fn checks_pass(&self) -> bool {
        by_checks(&self.evidence.checks).is_none()
    }

    pub fn explain_setup(&mut self, suite: &Suite) {
        let hint = wording::dropped_setup(suite.dropped_setup.as_deref(), &self.evidence.checks);
        self.remarks.extend(hint);
    }

    pub fn is_flagged(&self) -> bool {
        serious(&self.evidence).next().is_some()
    }

    pub fn say(&mut self, statement: Statement) {
        self.remarks.push(statement);
    }

    pub fn notice(&mut self, notices: &[Notice]) {
        let findings = notices.iter().take(LISTED).map(|notice| IntegrityFinding {
            kind: notice.kind.to_owned(),
            severity: IntegritySeverity::Notice,
            detail: notice.detail.clone(),
            path: Some(notice.path.clone()),
            line: notice.line,
            test: None,
        });
        self.evidence.integrity.extend(findings);
    }

    pub fn add_integrity(&mut self, integrity: Integrity) {
        self.evidence.integrity.extend(integrity.findings);
        self.evidence.statements.extend(integrity.statements);
    }

    pub fn prove(&mut self, proving: Proving) {
        let after_checks = self.evidence.checks.len().min(1);
        self.evidence.proof = proving.proof;
        if self.checks_pass() {
            self.evidence.statements.insert(after_checks, proving.statement);
        }
    }

    pub fn finish(self) -> Evidence {
        let Self { mut evidence, remarks } = self;
        let passes = |id: &String| {
            evidence.checks.iter().any(|it| it.id == *id && it.status == CheckStatus::Passed)
        };
        for criterion in &mut evidence.criteria {
            criterion.met = !criterion.checks.is_empty() && criterion.checks.iter().all(passes);
        }
        evidence.statements.extend(evidence.criteria.iter().map(wording::criterion).chain(remarks));
        evidence.integrity.sort_by_key(|finding| finding.severity != IntegritySeverity::Serious);
        evidence.verdict = verdict(&evidence);
        evidence
    }
}

/// The verdict, if the required checks do not all pass. One that could not run has not passed, and
/// has not failed either.
fn by_checks(checks: &[CheckOutcome]) -> Option<Verdict> {
    let required = checks.iter().filter(|check| check.required);
    let mut verdict = required.clone().next().is_none().then_some(Verdict::Unknown);
    for check in required {
        match check.status {
            CheckStatus::Passed => {}
            CheckStatus::CannotRun => verdict = Some(Verdict::Unknown),
            CheckStatus::Failed | CheckStatus::Flaky | CheckStatus::TimedOut => {
                return Some(Verdict::Failed);
            }
        }
    }
    verdict
}

fn serious(evidence: &Evidence) -> impl Iterator<Item = (&String, &Option<String>)> {
    let findings = evidence.integrity.iter().filter(|it| it.severity == IntegritySeverity::Serious);
    findings.map(|finding| (&finding.kind, &finding.test))
}

fn verdict(evidence: &Evidence) -> Verdict {
    let is_shown = match evidence.proof.status {
        ProofStatus::Proven => true,
        ProofStatus::NotApplicable => evidence.proof.only_documentation,
        ProofStatus::Weak | ProofStatus::NotProven | ProofStatus::Inconclusive => false,
    };
    let is_whole = evidence.criteria.iter().all(|criterion| criterion.met)
        && evidence
            .integrity
            .iter()
            .all(|finding| ![NOT_COMPARED, OTHER_STEP_FAILS].contains(&&*finding.kind));
    match by_checks(&evidence.checks) {
        Some(verdict) => verdict,
        None if serious(evidence).next().is_some() && evidence.acceptance.is_none() => {
            Verdict::Flagged
        }
        None if is_shown && is_whole => Verdict::Verified,
        None => Verdict::Passed,
    }
}

/// Records that a person has read the serious findings, and wants the change as it is.
pub fn accept(evidence: &mut Evidence, mut acceptance: Acceptance) -> Result<(), Error> {
    if evidence.verdict != Verdict::Flagged {
        return Err(Error::conflict("This change is not flagged, so there is nothing to accept."));
    }
    acceptance.note = acceptance.note.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
    if acceptance.note.as_ref().is_some_and(|note| note.len() > NOTE_BYTES) {
        return Err(Error::invalid(format!(
            "The note is longer than the limit of {NOTE_BYTES} bytes."
        )));
    }
    evidence.statements.push(wording::accepted(&acceptance));
    evidence.acceptance = Some(acceptance);
    evidence.verdict = verdict(evidence);
    Ok(())
}

/// An acceptance holds for its tree, as long as nothing new has turned up there.
pub fn carry_acceptance(now: &mut Evidence, before: &Evidence) {
    let is_same =
        now.tree == before.tree && serious(now).all(|it| serious(before).any(|old| old == it));
    if let Some(acceptance) = before.acceptance.clone().filter(|_| is_same) {
        let _ = accept(now, acceptance);
    }
}

fn statement(bearing: Bearing, text: impl Into<String>) -> Statement {
    Statement { bearing, text: text.into(), tests: Vec::new(), output: None }
}
