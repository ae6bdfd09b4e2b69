// A task beside its discussion or, on request, beside the review of its work.

import { useMediaQuery } from "@base-ui/react/unstable-use-media-query";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { lazy, Suspense } from "react";
import { channelQuery } from "@/api/conversations";
import type { Project, Task } from "@/api/schema.gen";
import { taskContextsQuery, taskQuery } from "@/api/tasks";
import { Missing } from "@/app/DeadEnds";
import { useTitle } from "@/browser/title";
import { useChosenReview } from "@/features/contexts/choice";
import { Conversation } from "@/features/conversation/Conversation";
import conversation from "@/features/conversation/Conversation.module.css";
import { unreadIn } from "@/features/conversation/looks";
import { Segments } from "@/ui/Field";
import { Loading } from "@/ui/Loading";
import { Awaiting } from "@/ui/Placeholder";
import { Details } from "./Details";
import { taskName } from "./looks";
import { ReviewVerdict } from "./ReviewVerdict";
import styles from "./Task.module.css";
import { TaskBar } from "./TaskBar";
import { WithProject } from "./WithProject";

const ContextPanel = lazy(() => import("@/features/contexts/ContextPanel"));

const ROUTE = "/tasks/$taskId";
const INTRO = (
  <div className={conversation.intro}>
    <strong>Discussion</strong>
    <p className="muted">Talk the task over here. Mention an agent to put it to work on it.</p>
  </div>
);

function Opened({ task, project }: { task: Task; project: Project }) {
  useTitle(taskName(task));
  const navigate = useNavigate({ from: ROUTE });
  const tab = useSearch({ from: ROUTE, select: (search) => search.tab });
  const seq = useSearch({ from: ROUTE, select: (search) => search.seq });
  const channel = useQuery(channelQuery(task.channelId));
  const contexts = useQuery(taskContextsQuery(task));
  const reviewing = useChosenReview().id !== undefined;
  const wide = useMediaQuery("(min-width: 1100px)", { noSsr: true });
  const both = wide && !reviewing;
  const covered = reviewing && !wide;
  const talking = tab === "discussion" || seq !== undefined;
  const unread = channel.data ? unreadIn(channel.data) : 0;

  return (
    <div className={styles.page} data-reviewing={reviewing || undefined}>
      <div className={styles.task} inert={covered} data-chrome>
        <TaskBar task={task} project={project} contexts={contexts.data} />
        {!both && (
          <div className={styles.tabs}>
            <Segments
              label="Show"
              value={talking ? "discussion" : "details"}
              choices={[
                { value: "details", label: "Details" },
                { value: "discussion", label: unread ? `Discussion, ${unread} new` : "Discussion" },
              ]}
              onChange={(next) =>
                navigate({
                  search: (search: object) => ({
                    ...search,
                    seq: undefined,
                    tab: next === "discussion" ? next : undefined,
                  }),
                  replace: true,
                })
              }
            />
          </div>
        )}
        <div className={styles.panes}>
          {(both || !talking) && <Details task={task} project={project} contexts={contexts} />}
          {(both || talking) && (
            <section className={styles.discussion} aria-label="Discussion">
              {channel.data ? (
                <Conversation channel={channel.data} intro={INTRO} seq={seq} covered={covered} />
              ) : (
                <Awaiting query={channel} />
              )}
            </section>
          )}
        </div>
      </div>
      {reviewing && (
        <div className={styles.review}>
          <Suspense fallback={<Loading />}>
            <ContextPanel
              contexts={contexts}
              footer={({ id }, snapshot) => (
                <ReviewVerdict task={task} role={project.role} reviewId={id} snapshot={snapshot} />
              )}
            />
          </Suspense>
        </div>
      )}
    </div>
  );
}

export function TaskPage() {
  const { taskId } = useParams({ from: ROUTE });
  const query = useQuery(taskQuery(taskId));
  const task = query.data;
  if (!task) return <Missing what="task" query={query} />;
  return (
    <WithProject projectId={task.projectId}>
      {(project) => <Opened task={task} project={project} />}
    </WithProject>
  );
}
