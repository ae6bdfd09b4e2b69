// Writes events for Muster to read.

// Taken now, because tests replace them with mocks.
const { openSync, writeSync } = require("node:fs");
const { delimiter } = require("node:path");
const { stringify } = JSON;
const settings = require("../settings.json");

let isRunning = false;
let events;
let unwritten = "";

/** Whether this is the outermost runner. If so, what it starts gets the plain environment. */
function claim(runner) {
  if (isRunning || process.env.MUSTER_INNER_RUN) return false;
  try {
    events = events ?? openSync(settings.events, "a");
  } catch {
    return false;
  }
  isRunning = true;
  for (const [name, added] of Object.entries(settings.added)) {
    set(name, (process.env[name] ?? "").split(added).join("").trim());
  }
  for (const name of ["PATH", "PYTHONPATH"]) {
    const entries = (process.env[name] ?? "").split(delimiter);
    set(name, entries.filter((entry) => !entry.startsWith(`${settings.scratch}/`)).join(delimiter));
  }
  emit({ kind: "start", runner });
  return true;
}

function release() {
  isRunning = false;
  emit({ kind: "end" });
}

function set(name, value) {
  if (value) process.env[name] = value;
  else delete process.env[name];
}

function emit(event) {
  // The trip through UTF-8 mends half a surrogate pair.
  const short = (_, value) =>
    typeof value === "string" ? Buffer.from(value.slice(0, 2000)).toString() : value;
  unwritten += `${stringify(event, short)}\n`;
  try {
    writeSync(events, unwritten);
    unwritten = "";
  } catch {
    // A test has put a mock in place of the file system. The next event tries again.
  }
}

function emitTest(file, titles, outcome, more) {
  const name = titles.filter(Boolean).join(" > ");
  emit({ kind: "test", file, name, outcome, joint: " > ", ...more });
}

function emitUnloaded(file, message) {
  emit({ kind: "unloaded", file, message });
}

function emitCutShort() {
  emit({ kind: "cut_short" });
}

function why(error) {
  if (typeof error?.message !== "string") return typeof error === "string" ? error : "";
  return typeof error.name === "string" ? `${error.name}: ${error.message}` : error.message;
}

const { only } = settings;

module.exports = { claim, release, emitTest, emitUnloaded, emitCutShort, why, only };
