// Every place has a URL. Each page loads on demand, and inside its own error boundary.

import {
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent,
} from "@tanstack/react-router";
import { searchOf } from "@/text/search";
import { Loading } from "@/ui/Loading";
import { Crashed, NotFound } from "./DeadEnds";
import { Session } from "./Session";

type Search = Record<string, string | undefined>;

const root = createRootRoute({ component: Session });
const getParentRoute = () => root;

const routeTree = root.addChildren([
  createRoute({
    getParentRoute,
    path: "/",
    validateSearch: (search: Search): { repo?: string } => ({ repo: search.repo }),
    component: lazyRouteComponent(() => import("./HomePage"), "HomePage"),
  }),
  createRoute({
    getParentRoute,
    path: "/runs/$runId",
    validateSearch: (search: Search): { panel?: "changes" } => ({
      panel: search.panel === "changes" ? search.panel : undefined,
    }),
    remountDeps: ({ params }) => params,
    component: lazyRouteComponent(() => import("@/features/run/RunPage"), "RunPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/runs/$runId/review",
    remountDeps: ({ params }) => params,
    component: lazyRouteComponent(() => import("@/features/run/ReviewPage"), "ReviewPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/reviews/$reviewId",
    remountDeps: ({ params }) => params,
    component: lazyRouteComponent(() => import("@/features/review/FolderPage"), "FolderPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/settings",
    component: lazyRouteComponent(() => import("@/features/settings/SettingsPage"), "SettingsPage"),
  }),
]);

export const router = createRouter({
  routeTree,
  // Values are plain text. By default the router would read `?file=1.0` as a number.
  parseSearch: (search) => Object.fromEntries(new URLSearchParams(search)),
  stringifySearch: searchOf,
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
