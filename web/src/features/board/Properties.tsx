import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Bot, Eye, type LucideIcon, Tag, User } from "lucide-react";
import { projectMembersQuery } from "@/api/people";
import type { ProjectRole, Task } from "@/api/schema.gen";
import { tasksQuery } from "@/api/tasks";
import { useRoster } from "@/features/conversation/roster";
import { atLeast } from "@/features/people/roles";
import { Button } from "@/ui/Button";
import { type Choice, Select } from "@/ui/Select";
import { StatusIcon } from "@/ui/Status";
import { byIdOf, STATUSES, TASK_LOOKS, taskName } from "./looks";
import styles from "./Properties.module.css";
import { Property } from "./Property";
import { Several } from "./Several";

const NOBODY = "nobody";

interface OneProps<Value> {
  label: string;
  icon: LucideIcon;
  value: Value;
  choices: Choice<Value>[];
  blocked: string | false;
  onChange: (value: Value) => void;
}

function One<Value extends string>({ blocked, ...select }: OneProps<Value>) {
  if (!blocked) return <Select {...select} />;
  return (
    <Button variant="quiet" icon={select.icon} blocked={blocked} data-value>
      {select.choices.find(({ value }) => value === select.value)?.label}
    </Button>
  );
}

export function Properties({ task, blocked }: { task: Task; blocked: string | false }) {
  const roster = useRoster();
  const members = useQuery(projectMembersQuery(task.projectId)).data ?? [];
  const all = useQuery(tasksQuery(task.projectId)).data ?? [];
  const byId = byIdOf(all);
  const nameOf = (id: string) => roster.find((one) => one.id === id)?.name ?? "Somebody who left";
  const taskNameOf = (id: string) => {
    const other = byId.get(id);
    return other ? taskName(other) : "…";
  };

  const person = (
    name: "ownerId" | "reviewerId",
    label: string,
    icon: LucideIcon,
    least: ProjectRole,
  ) => (
    <Property task={task} name={name} label={label} say={(id) => (id ? nameOf(id) : "Nobody")}>
      {(id, pick) => {
        const fit = members.filter(({ role }) => atLeast(role, least)).map((one) => one.memberId);
        const ids = [...new Set(id ? [...fit, id] : fit)];
        return (
          <One
            label={label}
            icon={icon}
            blocked={blocked}
            value={id ?? NOBODY}
            choices={[
              { value: NOBODY, label: "Nobody" },
              ...ids.map((value) => ({ value, label: nameOf(value) })),
            ]}
            onChange={(next) => pick(next === NOBODY ? null : next)}
          />
        );
      }}
    </Property>
  );
  const plainChip = (Icon: LucideIcon, text: string) => (
    <>
      <Icon />
      <span className="truncate">{text}</span>
    </>
  );

  return (
    <dl className={styles.properties}>
      <Property task={task} name="status" label="Status" say={(status) => TASK_LOOKS[status].word}>
        {(status, pick) => (
          <div className={styles.status} data-tone={TASK_LOOKS[status].tone}>
            <One
              label="Status"
              icon={TASK_LOOKS[status].icon}
              blocked={blocked}
              value={status}
              choices={STATUSES.map((value) => ({ value, label: TASK_LOOKS[value].word }))}
              onChange={pick}
            />
          </div>
        )}
      </Property>
      {person("ownerId", "Owner", User, "contributor")}
      {person("reviewerId", "Reviewer", Eye, "reviewer")}
      <Property
        task={task}
        name="agentIds"
        label="Agents"
        say={(ids) => ids.map(nameOf).join(", ")}
      >
        {(ids, pick) => (
          <Several
            what="an agent"
            none="There is no other agent by that name."
            values={ids}
            blocked={blocked}
            choices={roster
              .filter(({ ownerId }) => ownerId)
              .map(({ id, name, detail }) => ({ value: id, label: name, detail }))}
            nameOf={nameOf}
            chip={(id) => plainChip(Bot, nameOf(id))}
            onChange={pick}
          />
        )}
      </Property>
      <Property task={task} name="labels" label="Labels" say={(labels) => labels.join(", ")}>
        {(labels, pick) => (
          <Several
            what="a label"
            none="Type a label."
            open
            values={labels}
            blocked={blocked}
            choices={[...new Set(all.flatMap((one) => one.labels))]
              .sort()
              .map((label) => ({ value: label, label }))}
            nameOf={(label) => label}
            chip={(label) => plainChip(Tag, label)}
            onChange={pick}
          />
        )}
      </Property>
      <Property
        task={task}
        name="dependsOn"
        label="Dependencies"
        say={(ids) => ids.map(taskNameOf).join(", ")}
      >
        {(ids, pick) => (
          <Several
            what="a dependency"
            none="No other task has that number or title."
            values={ids}
            blocked={blocked}
            choices={all
              .filter(({ id }) => id !== task.id)
              .map((one) => ({
                value: one.id,
                label: taskName(one),
                detail: TASK_LOOKS[one.status].word,
              }))}
            nameOf={taskNameOf}
            chip={(taskId) => {
              const look = TASK_LOOKS[byId.get(taskId)?.status ?? "todo"];
              return (
                <Link to="/tasks/$taskId" params={{ taskId }} className={styles.dependency}>
                  <StatusIcon look={look} />
                  <span className="truncate">{taskNameOf(taskId)}</span>
                  <span className="muted">{look.word}</span>
                </Link>
              );
            }}
            onChange={pick}
          />
        )}
      </Property>
    </dl>
  );
}
