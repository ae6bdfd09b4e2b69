import { type ReactNode, useId } from "react";
import styles from "./Task.module.css";

interface Props {
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

/** One heading of a task's page. */
export function Part({ title, action, children }: Props) {
  const id = useId();
  return (
    <section className={styles.part} aria-labelledby={id}>
      <div className={styles.partHead}>
        <h2 id={id}>{title}</h2>
        {action}
      </div>
      {children}
    </section>
  );
}
