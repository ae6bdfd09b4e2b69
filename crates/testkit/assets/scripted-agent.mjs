// An ACP agent that does what a script says: node scripted-agent.mjs SCRIPT.json
//
// The script is read again for every prompt. Only `turns` is required.
//
//   turns         A list of turns. A turn is a list of actions, or {when, actions}. A prompt plays
//                 the first turn whose `when` text it contains, else the next of the other turns.
//                 The last of those repeats.
//   loadSession   false: cannot resume a session. "lost": says that it can, and finds none.
//   models        Model ids to offer. The first is the default.
//   efforts       Effort levels to offer. The first is the default.
//   linger        true: keeps running after its input closes.
//
// An action is an object with one of these keys. Paths are relative to the session's folder.
//
//   say: TEXT, think: TEXT           One chunk of a message, or of thinking.
//   write: {path, text}              Writes a file and its folders, as an edit tool call.
//   sh: COMMAND                      Runs a shell command to its end, as an execute tool call.
//   tool: {title, kind, input, output, status}       Only reports a tool call.
//   ask: {title, kind, input, locations, options, allowed: [ACTION], declined: [ACTION]}
//                                    Asks for permission. `options` lists the kinds to offer.
//   mcp: {tool, arguments}           Calls a tool of the session's first MCP server, and logs
//                                    {tool, text, isError} in SCRIPT.json.tools.jsonl. "$CWD" in
//                                    an argument stands for the session's folder.
//   touch: PATH, waitFor: PATH       Makes an empty file; waits until a file exists.
//   hang: true                       Says nothing more until the prompt is cancelled.
//   fail: {code, message, data}      Ends the prompt with a JSON-RPC error.
//   stop: REASON                     Ends the prompt with this stop reason.
//   exit: CODE                       Ends the process.
//   usage: {input, cached, output, cost}     Adds to the turn's tokens and the session's cost.
//   flood: N                         N message chunks: "chunk 0\n", "chunk 1\n" and so on.
//   raw: LINE, stderr: LINE          Prints a line as it is.
//
// SCRIPT.json.prompts.jsonl logs each prompt as {sessionId, cwd, text, model, effort, pid, turn}
// before its first action. It is also the turn counter, so both survive a restart. `turn` counts
// from 0, and is null for a turn chosen by `when`. SCRIPT.json.costs.jsonl keeps the costs.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const scriptPath = resolve(process.argv[2]);
const sessions = new Map();
const awaitedReplies = new Map();

const readScript = () => JSON.parse(readFileSync(scriptPath, "utf8"));
const logPath = (name) => `${scriptPath}.${name}.jsonl`;
const log = (name, record) => appendFileSync(logPath(name), `${JSON.stringify(record)}\n`);

function readLog(name) {
  const text = existsSync(logPath(name)) ? readFileSync(logPath(name), "utf8") : "";
  return text.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
}

const print = (line) => new Promise((done) => process.stdout.write(`${line}\n`, done));
const send = (message) => print(JSON.stringify({ jsonrpc: "2.0", ...message }));

function update(session, sessionUpdate, fields) {
  const params = { sessionId: session.id, update: { sessionUpdate, ...fields } };
  return send({ method: "session/update", params });
}

const chunk = (session, kind, text) => update(session, kind, { content: { type: "text", text } });

async function toolCall(session, call, work) {
  const toolCallId = randomUUID();
  await update(session, "tool_call", { toolCallId, status: "in_progress", ...call });
  const { status = "completed", output = "" } = await work();
  const content = [{ type: "content", content: { type: "text", text: output } }];
  await update(session, "tool_call_update", { toolCallId, status, content });
}

function writeFile(session, path, text) {
  const target = resolve(session.cwd, path);
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, text);
  return {};
}

function runShell(session, command) {
  const stdio = ["ignore", "pipe", "pipe"];
  const child = spawn("/bin/sh", ["-c", command], { cwd: session.cwd, stdio });
  const pieces = [];
  child.stdout.on("data", (piece) => pieces.push(piece));
  child.stderr.on("data", (piece) => pieces.push(piece));
  return new Promise((done) => {
    child.on("close", (code) => {
      done({ status: code === 0 ? "completed" : "failed", output: `${Buffer.concat(pieces)}` });
    });
  });
}

async function callMcp(session, tool, input) {
  const [{ command, args, env }] = session.mcpServers;
  const added = Object.fromEntries(env.map(({ name, value }) => [name, value]));
  const stdio = ["pipe", "pipe", "inherit"];
  const server = spawn(command, args, {
    cwd: session.cwd,
    env: { ...process.env, ...added },
    stdio,
  });
  const tell = (message) =>
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const clientInfo = { name: "scripted-agent", version: "1.0.0" };
  const greeting = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo };
  tell({ id: 1, method: "initialize", params: greeting });
  await replies.next();
  tell({ method: "notifications/initialized" });
  const filled = JSON.parse(JSON.stringify(input).replaceAll("$CWD", session.cwd));
  tell({ id: 2, method: "tools/call", params: { name: tool, arguments: filled } });
  const { content, isError } = JSON.parse((await replies.next()).value).result;
  server.stdin.end();
  log("tools", { tool, text: content[0].text, isError });
  return { status: isError ? "failed" : "completed", output: content[0].text };
}

async function waitUntil(session, isReady) {
  while (!session.stopReason && !isReady()) {
    await sleep(10);
  }
}

async function ask(session, { title = "Do something", kind = "execute", input, ...rest }) {
  const id = randomUUID();
  const kinds = rest.options ?? ["allow_always", "allow_once", "reject_once"];
  const options = kinds.map((option) => ({ optionId: `${option}!`, name: option, kind: option }));
  const call = { toolCallId: id, title, kind, rawInput: input, locations: rest.locations };
  const reply = new Promise((done) => awaitedReplies.set(id, done));
  await update(session, "tool_call", { ...call, status: "pending" });
  const params = { sessionId: session.id, toolCall: call, options };
  await send({ id, method: "session/request_permission", params });
  const allowed = (await reply).result?.outcome?.optionId?.startsWith("allow");
  const status = allowed ? "completed" : "failed";
  await update(session, "tool_call_update", { toolCallId: id, status });
  await play(session, (allowed ? rest.allowed : rest.declined) ?? []);
}

async function addUsage(session, { input = 0, cached = 0, output = 0, cost }) {
  session.usage ??= { inputTokens: 0, cachedReadTokens: 0, outputTokens: 0, totalTokens: 0 };
  session.usage.inputTokens += input;
  session.usage.cachedReadTokens += cached;
  session.usage.outputTokens += output;
  session.usage.totalTokens += input + cached + output;
  if (cost !== undefined) {
    log("costs", { sessionId: session.id, cost });
    const costs = readLog("costs").filter((record) => record.sessionId === session.id);
    const amount = costs.reduce((sum, record) => sum + record.cost, 0);
    const context = { used: session.usage.totalTokens, size: 200000 };
    await update(session, "usage_update", { ...context, cost: { amount, currency: "USD" } });
  }
}

const actions = {
  say: (session, text) => chunk(session, "agent_message_chunk", text),
  think: (session, text) => chunk(session, "agent_thought_chunk", text),
  write(session, { path, text }) {
    const call = { title: `Write ${path}`, kind: "edit", rawInput: { path, text } };
    return toolCall(session, call, () => writeFile(session, path, text));
  },
  sh(session, command) {
    const call = { title: command, kind: "execute", rawInput: { command } };
    return toolCall(session, call, () => runShell(session, command));
  },
  tool(session, { title = "Tool", kind, input, ...result }) {
    return toolCall(session, { title, kind, rawInput: input }, () => result);
  },
  ask,
  mcp(session, { tool, arguments: input = {} }) {
    const call = { title: `muster_${tool}`, kind: "other", rawInput: input };
    return toolCall(session, call, () => callMcp(session, tool, input));
  },
  touch: (session, path) => writeFile(session, path, ""),
  waitFor: (session, path) => waitUntil(session, () => existsSync(resolve(session.cwd, path))),
  hang: (session) => waitUntil(session, () => false),
  fail: (_session, error) => Promise.reject(error),
  stop: (session, stopReason) => Object.assign(session, { stopReason }),
  exit: (_session, code) => process.exit(code),
  usage: addUsage,
  async flood(session, count) {
    for (let index = 0; index < count && !session.stopReason; index += 1) {
      await actions.say(session, `chunk ${index}\n`);
    }
  },
  raw: (_session, line) => print(line),
  stderr: (_session, line) => new Promise((done) => process.stderr.write(`${line}\n`, done)),
};

async function play(session, steps) {
  for (const step of steps) {
    for (const [name, argument] of Object.entries(step)) {
      if (!Object.hasOwn(actions, name)) {
        throw new Error(`The script has an unknown action: ${name}`);
      }
      if (!session.stopReason) {
        await actions[name](session, argument);
      }
    }
  }
}

function chooseTurn(text) {
  const { turns } = readScript();
  const matching = turns.find((turn) => turn.when !== undefined && text.includes(turn.when));
  if (matching) {
    return { turn: null, steps: matching.actions };
  }
  const others = turns.filter((turn) => turn.when === undefined);
  const turn = readLog("prompts").filter((prompt) => prompt.turn !== null).length;
  const chosen = others[Math.min(turn, others.length - 1)] ?? [];
  return { turn, steps: chosen.actions ?? chosen };
}

function configOptions(session) {
  const { models, efforts } = readScript();
  const select = (id, category, values) => {
    const options = values.map((value) => ({ value, name: value }));
    return { id, name: id, category, type: "select", currentValue: session[id], options };
  };
  return [
    ...(models ? [select("model", "model", models)] : []),
    ...(efforts ? [select("effort", "thought_level", efforts)] : []),
  ];
}

function openSession(id, { cwd, mcpServers }) {
  const { models, efforts } = readScript();
  sessions.set(id, { id, cwd, mcpServers, model: models?.[0], effort: efforts?.[0] });
  return { sessionId: id, configOptions: configOptions(sessions.get(id)) };
}

const methods = {
  initialize: () => ({
    protocolVersion: 1,
    agentInfo: { name: "scripted-agent", version: "1.0.0" },
    agentCapabilities: { loadSession: readScript().loadSession !== false },
  }),
  "session/new": (params) => openSession(randomUUID(), params),
  async "session/load"({ sessionId, ...params }) {
    const history = readLog("prompts").filter((prompt) => prompt.sessionId === sessionId);
    if (readScript().loadSession === "lost") {
      throw { code: -32002, message: `Resource not found: ${sessionId}` };
    }
    for (const { text } of history) {
      await chunk({ id: sessionId }, "user_message_chunk", text);
      await chunk({ id: sessionId }, "agent_message_chunk", "Replayed history.");
    }
    return openSession(sessionId, params);
  },
  "session/set_config_option"({ sessionId, configId, value }) {
    const session = Object.assign(sessions.get(sessionId), { [configId]: value });
    return { configOptions: configOptions(session) };
  },
  async "session/prompt"({ sessionId, prompt }) {
    const session = Object.assign(sessions.get(sessionId), { stopReason: null, usage: undefined });
    const text = prompt.map((block) => block.text ?? "").join("\n");
    const { turn, steps } = chooseTurn(text);
    const { cwd, model, effort } = session;
    log("prompts", { sessionId, cwd, text, model, effort, pid: process.pid, turn });
    await play(session, steps);
    return { stopReason: session.stopReason ?? "end_turn", usage: session.usage };
  },
  "session/cancel"({ sessionId }) {
    sessions.get(sessionId).stopReason = "cancelled";
  },
};

async function receive(message) {
  const { id, method, params } = message;
  if (method === undefined) {
    awaitedReplies.get(id)?.(message);
    return;
  }
  let reply = { error: { code: -32601, message: "Method not found" } };
  try {
    if (Object.hasOwn(methods, method)) {
      reply = { result: await methods[method](params) };
    }
  } catch ({ code, message: text, data }) {
    reply = { error: { code: Number.isInteger(code) ? code : -32603, message: text, data } };
  }
  if (id !== undefined) {
    await send({ id, ...reply });
  }
}

const input = createInterface({ input: process.stdin });
input.on("line", (line) => receive(JSON.parse(line)));
if (readScript().linger) {
  process.stdout.on("error", () => {});
  setInterval(() => {}, 60000);
} else {
  input.on("close", () => process.exit(0));
}
