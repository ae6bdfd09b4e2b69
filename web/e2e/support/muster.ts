// The real binary in a folder of its own: an empty home, and a PATH that holds no agent's CLI.
// SHELL stays unset, or Muster would find a developer's own CLIs through the login shell.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import type { NewRun, Run, SignInLink } from "@/api/schema.gen";

const ROOT = resolve(import.meta.dirname, "../../..");
const BINARY = resolve(process.env.MUSTER_BIN ?? join(ROOT, "target/debug/muster"));
const TOOLS = ["git", "sh", "env", "cat", "chmod", "mv", "rm", "ps", "uname"];

export const AGENT_COMMAND = [
  process.execPath,
  join(ROOT, "crates/testkit/assets/scripted-agent.mjs"),
];

export type Files = Record<string, string>;
/** The head of scripted-agent.mjs describes the actions. */
export type Script = { turns: unknown[]; models?: string[]; efforts?: string[] };

export class Muster {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "muster-web-")));
  readonly home = join(this.folder, "home");
  readonly scriptPath = join(this.folder, "script.json");
  log = "";
  private hub = { url: "", token: "", workspaceId: "" };
  private child: ChildProcess | undefined;
  private readonly env = {
    HOME: this.home,
    MUSTER_HOME: join(this.folder, "state"),
    PATH: join(this.folder, "bin"),
    GIT_CONFIG_NOSYSTEM: "1",
  };

  constructor() {
    mkdirSync(this.env.PATH);
    symlinkSync(process.execPath, join(this.env.PATH, "node"));
    for (const tool of TOOLS) {
      const found = execFileSync("sh", ["-c", `command -v ${tool} || true`], {
        encoding: "utf8",
      }).trim();
      if (found) symlinkSync(found, join(this.env.PATH, tool));
    }
    this.write(this.home, {
      ".gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n",
    });
  }

  /** After a restart it listens where it did before. */
  async start() {
    const listen = this.hub.url ? new URL(this.hub.url).host : "127.0.0.1:0";
    const child = spawn(BINARY, ["serve", "--listen", listen, "--no-open", "--json"], {
      env: this.env,
      cwd: this.home,
    });
    this.child = child;
    child.stderr.on("data", (piece) => {
      this.log += piece;
    });
    this.hub = await new Promise((ready, fail) => {
      createInterface(child.stdout).once("line", (line) => ready(JSON.parse(line)));
      child.once("error", fail);
      child.once("close", () =>
        fail(new Error(`${BINARY} ended before it was ready:\n${this.log}`)),
      );
    });
  }

  async stop() {
    const child = this.child;
    if (!child?.pid || child.exitCode !== null || child.signalCode !== null) return;
    child.kill("SIGTERM");
    await once(child, "exit");
  }

  async dispose() {
    await this.stop();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  url(path: string) {
    return new URL(path, this.hub.url).href;
  }

  /** A path without a leading slash is inside the workspace. */
  async api<T>(method: string, path: string, body?: unknown): Promise<T> {
    const route = path.startsWith("/")
      ? path
      : `/api/v1/workspaces/${this.hub.workspaceId}/${path}`;
    const response = await fetch(this.url(route), {
      method,
      headers: { authorization: `Bearer ${this.hub.token}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${route} answered ${response.status}: ${text}`);
    return JSON.parse(text || "null");
  }

  async signInLink(next: string) {
    return (await this.api<SignInLink>("POST", "/api/v1/sign-in-links", { next })).url;
  }

  write(folder: string, files: Files) {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
  }

  git(repo: string, ...args: string[]) {
    return execFileSync("git", args, { cwd: repo, env: this.env, encoding: "utf8" }).trim();
  }

  commit(repo: string, files: Files) {
    this.write(repo, files);
    this.git(repo, "add", "-A");
    this.git(repo, "commit", "-qm", `Write ${Object.keys(files)[0]}`);
  }

  makeRepository(name: string, files: Files) {
    const repo = join(this.home, "code", name);
    mkdirSync(repo, { recursive: true });
    this.git(repo, "init", "-qb", "main");
    this.commit(repo, files);
    return repo;
  }

  async addRepository(name: string, files: Files) {
    const path = this.makeRepository(name, files);
    await this.api("POST", "repositories", { path });
    return path;
  }

  /** Puts a program on the hub's PATH. */
  install(name: string, shellScript: string) {
    writeFileSync(join(this.env.PATH, name), `#!/bin/sh\n${shellScript}\n`, { mode: 0o755 });
  }

  setScript(script: Script) {
    writeFileSync(this.scriptPath, JSON.stringify(script));
  }

  async addAgent(script: Script, name = "scripted") {
    this.setScript(script);
    await this.api("POST", "agents", { name, command: [...AGENT_COMMAND, this.scriptPath] });
  }

  /** What the agent has been sent. */
  prompts(): { text: string; model?: string; effort?: string }[] {
    return readFileSync(`${this.scriptPath}.prompts.jsonl`, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  }

  /** An action that holds the agent until the test lets it go on. */
  gate(name: string) {
    const path = join(this.folder, name);
    return { wait: { waitFor: path }, open: () => writeFileSync(path, "") };
  }

  startRun(run: NewRun) {
    return this.api<Run>("POST", "runs", { trust: "full", ...run });
  }
}
