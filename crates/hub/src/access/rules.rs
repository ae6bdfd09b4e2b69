//! The rules, as one pure function. What a member may not see is hidden, and so answers as if it
//! did not exist; what they see but may not do is forbidden.

use muster_store::{ProjectRole, WorkspaceRole};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    /// Open to every member. Lists show only what the member may see.
    UseWorkspace,
    RevokeToken,
    /// Read a machine's folders, providers and settings, change them, or run anything on it.
    UseMachine,
    ManageAgent,
    ReadProject,
    /// Stopping is safe, so it does not need the machine's owner.
    StopRun,
    /// Have a project's machine do something, or look into its checkout.
    Work,
    RemoveRepository,
    /// Write in a review, or resolve what is written there.
    Comment,
    /// Delete what other people wrote.
    Moderate,
}

/// How a member stands to the thing that they act on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Standing {
    pub workspace_role: WorkspaceRole,
    pub project_role: Option<ProjectRole>,
    /// They own the token or the agent, or the machine that the thing is on.
    pub owns: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decision {
    Allow,
    Hide,
    Forbid(&'static str),
}

const NOT_THE_OWNER: &str = "Only the machine's owner may do this.";
const NOT_A_CONTRIBUTOR: &str = "Only a contributor to the project may do this.";

pub(crate) fn decide(action: Action, standing: Standing) -> Decision {
    use Decision::{Allow, Forbid, Hide};
    let Standing { workspace_role, project_role, owns } = standing;
    let only = |allowed, otherwise| if allowed { Allow } else { Forbid(otherwise) };
    let is_at_least = |role| project_role >= Some(role);
    match action {
        Action::UseWorkspace => Allow,
        Action::RevokeToken if owns || workspace_role.administers() => Allow,
        Action::RevokeToken => Hide,
        Action::UseMachine => only(owns, NOT_THE_OWNER),
        Action::ManageAgent => only(owns, "Only the agent's owner may do this."),
        _ if project_role.is_none() => Hide,
        Action::ReadProject => Allow,
        Action::StopRun => only(owns || is_at_least(ProjectRole::Contributor), NOT_A_CONTRIBUTOR),
        Action::Work if !owns => Forbid(NOT_THE_OWNER),
        Action::Work => only(is_at_least(ProjectRole::Contributor), NOT_A_CONTRIBUTOR),
        Action::RemoveRepository => only(
            owns || is_at_least(ProjectRole::Maintainer),
            "Only a maintainer of the project or the machine's owner may do this.",
        ),
        Action::Comment => only(
            owns || is_at_least(ProjectRole::Reviewer),
            "Only a reviewer in the project may do this.",
        ),
        Action::Moderate => only(
            is_at_least(ProjectRole::Maintainer),
            "Only its author or a maintainer of the project may do this.",
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_the_workspace_gives_no_power_over_another_persons_machine() {
        let standing = Standing {
            workspace_role: WorkspaceRole::Owner,
            project_role: Some(ProjectRole::Maintainer),
            owns: false,
        };
        for action in [Action::UseMachine, Action::Work, Action::ManageAgent] {
            assert!(matches!(decide(action, standing), Decision::Forbid(_)), "{action:?}");
        }
    }

    #[test]
    fn owning_the_machine_lets_a_viewer_stop_work_but_not_start_it() {
        let standing = Standing {
            workspace_role: WorkspaceRole::Member,
            project_role: Some(ProjectRole::Viewer),
            owns: true,
        };
        assert_eq!(decide(Action::StopRun, standing), Decision::Allow);
        assert_eq!(decide(Action::Work, standing), Decision::Forbid(NOT_A_CONTRIBUTOR));
    }
}
