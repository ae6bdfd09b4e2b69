// Every place has a URL. Each page loads on demand, and inside its own error boundary.

import {
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent,
} from "@tanstack/react-router";
import type { ChangesPlace } from "@/features/changes/Changes";
import { Loading } from "@/ui/Placeholder";
import { Crashed, NotFound } from "./DeadEnds";
import { Session } from "./Session";

type Search = Record<string, unknown>;

/** The router reads `?file=12` as a number. */
const text = (value: unknown) =>
  typeof value === "string" || typeof value === "number" ? String(value) : undefined;

const changesPlace = ({ file, scope }: Search): ChangesPlace => ({
  file: text(file),
  scope: scope === "working" || scope === "all" ? scope : undefined,
});

const root = createRootRoute({ component: Session });
const getParentRoute = () => root;

const routeTree = root.addChildren([
  createRoute({
    getParentRoute,
    path: "/",
    validateSearch: (search: Search): { repo?: string } => ({ repo: text(search.repo) }),
    component: lazyRouteComponent(() => import("./HomePage"), "HomePage"),
  }),
  createRoute({
    getParentRoute,
    path: "/runs/$runId",
    validateSearch: (search: Search): ChangesPlace & { panel?: "changes" } => ({
      panel: search.panel === "changes" ? search.panel : undefined,
      ...changesPlace(search),
    }),
    remountDeps: ({ params }) => params,
    component: lazyRouteComponent(() => import("@/features/run/RunPage"), "RunPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/runs/$runId/review",
    validateSearch: changesPlace,
    remountDeps: ({ params }) => params,
    component: lazyRouteComponent(() => import("@/features/run/ReviewPage"), "ReviewPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/settings",
    component: lazyRouteComponent(() => import("@/features/settings/SettingsPage"), "SettingsPage"),
  }),
]);

export const router = createRouter({
  routeTree,
  defaultPreload: "intent",
  defaultPendingComponent: Loading,
  defaultPendingMinMs: 0,
  defaultErrorComponent: Crashed,
  defaultNotFoundComponent: () => <NotFound what="page" />,
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
