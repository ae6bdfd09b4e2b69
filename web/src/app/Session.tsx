// Nothing of a workspace is asked for or shown until the hub has said who is calling.

import { useQuery } from "@tanstack/react-query";
import { Outlet, useLocation } from "@tanstack/react-router";
import { lazy, Suspense } from "react";
import { MeContext, meQuery } from "@/api/queries";
import { Loading } from "@/ui/Loading";
import { Awaiting } from "@/ui/Placeholder";
import styles from "./Session.module.css";
import { Shell } from "./Shell";

const SignIn = lazy(() => import("@/features/account/SignIn"));

export function Session() {
  const me = useQuery(meQuery);
  const joining = useLocation({ select: ({ pathname }) => pathname === "/join" });
  if (me.data && !joining) {
    return (
      <MeContext value={me.data}>
        <Shell />
      </MeContext>
    );
  }
  return (
    <main className={styles.alone}>
      <Suspense fallback={<Loading />}>
        {me.data === undefined ? <Awaiting query={me} /> : joining ? <Outlet /> : <SignIn />}
      </Suspense>
    </main>
  );
}
