// A machine that is a process of its own, linked to the hub over a WebSocket.

import { mkdirSync } from "node:fs";
import { expect } from "@playwright/test";
import type { Agent, MachineList, NewRun, Run } from "@/api/schema.gen";
import { AGENT_COMMAND, Computer, type Files, type Script } from "./computer";
import type { Api } from "./muster";

export class Daemon extends Computer {
  constructor(
    readonly id: string,
    public token: string,
    private readonly server: string,
    /** As the machine's owner. */
    readonly api: Api,
  ) {
    super();
    mkdirSync(this.code);
  }

  async start() {
    const flags = ["--server", this.server, "--root", this.code, "--trust-ceiling", "full"];
    this.launch(["daemon", ...flags], { MUSTER_MACHINE_TOKEN: this.token });
    await expect
      .poll(async () => (await this.api<MachineList>("GET", "machines")).machines)
      .toContainEqual(expect.objectContaining({ id: this.id, online: true }));
  }

  async addRepository(name: string, files: Files, projectId?: string) {
    const path = this.makeRepository(name, files);
    await this.api("POST", "repositories", { path, machineId: this.id, projectId });
    return path;
  }

  /** At full trust, so that it works the same whether or not a sandbox does. */
  async addAgent(script: Script, name = "scripted") {
    this.setScript(script);
    const command = [...AGENT_COMMAND, this.scriptPath];
    const { id } = await this.api<Agent>("POST", "agents", { name, command, machineId: this.id });
    return this.api<Agent>("PUT", `agents/${id}/work`, { trust: "full" });
  }

  startRun(run: NewRun) {
    return this.api<Run>("POST", "runs", { trust: "full", machineId: this.id, ...run });
  }
}
