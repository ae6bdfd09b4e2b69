import type { ReactNode } from "react";
import { useTitle } from "@/browser/title";
import { PageBar, PageColumn } from "@/ui/Page";
import styles from "./FirstRun.module.css";

export function Welcome({ children }: { children: ReactNode }) {
  useTitle("Welcome");
  return (
    <>
      <PageBar>Get started</PageBar>
      <PageColumn>
        <div className={styles.welcome}>
          <h1>Welcome to Muster</h1>
          <p>
            Give a task to a coding agent. It works on a branch of its own, Muster runs your tests
            on the result, and you review and merge it.
          </p>
        </div>
        {children}
      </PageColumn>
    </>
  );
}
