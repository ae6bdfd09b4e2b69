// A hub with no machine of its own, and what joins it: people, daemons and agents.

import type { Browser, BrowserContext, Page } from "@playwright/test";
import type {
  Agent,
  EnrolledMachine,
  IssuedInvitation,
  IssuedToken,
  Project,
  ProjectRole,
  SignedIn,
} from "@/api/schema.gen";
import { Daemon } from "./daemon";
import type { Api, Muster } from "./muster";
import { test as base } from "./test";

export const PASSWORD = "correct horse battery";

export interface Teammate {
  memberId: string;
  api: Api;
  /** In a browser of their own. */
  page: Page;
  /** Signs in and opens a page. */
  visit: (path: string) => Promise<void>;
}

class Team {
  readonly daemons: Daemon[] = [];
  private readonly contexts: BrowserContext[] = [];

  constructor(
    private readonly muster: Muster,
    private readonly browser: Browser,
    private readonly watch: (page: Page) => void,
  ) {}

  addProject(name: string) {
    return this.muster.api<Project>("POST", "projects", { name });
  }

  /** A browser that is signed out. */
  async newPage() {
    const context = await this.browser.newContext();
    this.contexts.push(context);
    const page = await context.newPage();
    this.watch(page);
    return page;
  }

  async invite(username: string, role: ProjectRole, projectId?: string): Promise<Teammate> {
    const { muster } = this;
    const invited = await muster.api<IssuedInvitation>("POST", "invitations", { role, projectId });
    const answer = { token: invited.token, username, password: PASSWORD };
    const joined = await muster.api<SignedIn>("POST", "/api/v1/invitations/accept", answer);
    const api = muster.apiWith(joined.token ?? "");
    const page = await this.newPage();
    const visit = async (path: string) =>
      void (await page.goto(await muster.signInLink(path, api)));
    return { memberId: joined.memberId, api, page, visit };
  }

  /** The daemon of a machine that is enrolled already. It is not started. */
  daemonOf({ id, token }: EnrolledMachine, api = this.muster.api) {
    const daemon = new Daemon(id, token, this.muster.url("/"), api);
    this.daemons.push(daemon);
    return daemon;
  }

  async addMachine(name: string, { owner }: { owner?: Teammate } = {}) {
    const { api } = owner ?? this.muster;
    const daemon = this.daemonOf(await api<EnrolledMachine>("POST", "machines", { name }), api);
    await daemon.start();
    return daemon;
  }

  /** An agent without a provider, which the test plays. Its paths are under its runtime routes. */
  async addAgent(machine: Daemon, name: string) {
    const { id } = await machine.api<Agent>("POST", "agents", { name, machineId: machine.id });
    const { token } = await machine.api<IssuedToken>("POST", `agents/${id}/tokens`, {});
    return { id, token, api: this.muster.apiWith(token, `agents/${id}/runtime/`) };
  }

  async dispose() {
    await Promise.all(this.contexts.map((context) => context.close()));
    await Promise.all(this.daemons.map((daemon) => daemon.dispose()));
  }
}

export const test = base.extend<{ team: Team }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  hubFlags: ({}, provide) => provide(["--no-daemon"]),
  team: async ({ muster, browser, page, errors }, provide, info) => {
    const team = new Team(muster, browser, errors.watch);
    await provide(team);
    if (info.status === "passed") await page.close();
    else for (const { log } of team.daemons) await info.attach("daemon log", { body: log });
    await team.dispose();
  },
});
