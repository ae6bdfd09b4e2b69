// Listens to node:test's stream of events: that of `node --test`, which hears every file's
// process, or that of a test file that was run by itself.

const { ChildProcess } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { resolve } = require("node:path");
const { fileURLToPath } = require("node:url");
const probe = require("./probe.cjs");

const LOAD_ERROR = /^(SyntaxError\b|\w*Error\b.*: Cannot find (module|package)).*/m;
const DECLARATION = /^(await )?(test|it|describe|suite)\(/m;
const START = process.cwd();

function attach(stream) {
  if (!probe.claim("node:test")) return;
  if (probe.only) narrow();
  /** The titles around the test that is being reported, by depth. */
  const titles = [];
  const complaints = new Map();
  const started = new Set();
  let unfinished = 0;
  let isExiting = false;
  process.prependListener("exit", () => {
    isExiting = true;
    if (unfinished > 0) probe.emitCutShort();
  });

  const finish = (test, outcome) => {
    const error = test.details?.error;
    // Tests that an exit cuts short are reported as cancelled.
    if (isExiting && error?.failureType === "cancelledByParent") return;
    if (isWholeFile(test)) {
      const file = resolve(START, test.name);
      return finishFile(file, outcome, started.has(file), complaints.get(file) ?? "");
    }
    unfinished -= 1;
    const isHookFailure = error?.failureType === "hookFailed";
    if (test.details?.type === "suite" && !isHookFailure) return;
    const path = [...titles.slice(0, test.nesting), { name: test.name, file: fileOf(test) }];
    const isSkipped = [test.skip, test.todo, test.expectFailure].some((it) => it || it === "");
    probe.emitTest(
      path[0]?.file,
      path.map((title) => title?.name),
      isSkipped ? "skipped" : outcome,
      { line: test.line, message: probe.why(error?.cause ?? error) },
    );
  };

  stream.on("test:enqueue", (test) => {
    if (!isWholeFile(test)) unfinished += 1;
  });
  stream.on("test:dequeue", (test) => isWholeFile(test) || started.add(fileOf(test)));
  stream.on("test:start", (test) => {
    titles[test.nesting] = isWholeFile(test) ? undefined : { name: test.name, file: fileOf(test) };
  });
  stream.on("test:stderr", (line) => {
    const file = fileOf(line);
    complaints.set(file, `${complaints.get(file) ?? ""}${line.message}\n`.slice(-8000));
  });
  stream.on("test:pass", (test) => finish(test, "passed"));
  stream.on("test:fail", (test) => finish(test, "failed"));
}

function fileOf({ file }) {
  if (!file) return process.argv[1];
  return file.startsWith("file:") ? fileURLToPath(file) : resolve(START, file);
}

/** Node stands a file in for its tests when it reported none, or ended badly. */
function isWholeFile(test) {
  const name = String(test.name);
  if (test.nesting !== 0 || !/\.[cm]?[jt]sx?$/.test(name)) return false;
  return !test.file || resolve(START, name) === fileOf(test);
}

function finishFile(file, outcome, hasStarted, complaint) {
  const message = (complaint.match(LOAD_ERROR) ?? complaint.match(/^\w*Error\b.*/m))?.[0] ?? "";
  const source = sourceOf(file);
  const isScript = !hasStarted && !source.includes("node:test");
  if (outcome === "failed" && !hasStarted && (!isScript || LOAD_ERROR.test(complaint))) {
    probe.emitUnloaded(file, message);
  } else if (outcome === "failed" || (isScript && !probe.only)) {
    probe.emitTest(file, [], outcome, { message });
  } else if (DECLARATION.test(source)) {
    probe.emitCutShort();
  }
}

function sourceOf(file) {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return "node:test";
  }
}

/** The files were chosen before this ran, so the others get a process that does nothing. */
function narrow() {
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (options) {
    const isTestFile = options.envPairs?.some((pair) => pair.startsWith("NODE_TEST_CONTEXT="));
    if (!isTestFile || process.env.NODE_TEST_CONTEXT) return spawn.call(this, options);
    const [program, ...args] = options.args;
    const changes = args.some((arg) => resolve(START, arg) === probe.only.file)
      ? { args: [program, `--test-name-pattern=${probe.only.name}`, ...args] }
      : { file: "/bin/sh", args: ["sh", "-c", ":"] };
    return spawn.call(this, { ...options, ...changes });
  };
}

module.exports = { attach };
