// Reads the results that Vitest's main process gathers from its workers.

const Module = require("node:module");
const { pathToFileURL } = require("node:url");
const probe = require("./probe.cjs");

function watch() {
  let hooks;
  globalThis[Symbol.for("muster.vitest")] = (Vitest) => {
    hooks?.deregister();
    attach(Vitest);
  };
  if (Module.registerHooks) {
    const { announcing } = require("./vitest-loader.cjs");
    hooks = Module.registerHooks({ load: (url, it, next) => announcing(url, next(url, it)) });
  } else {
    Module.register?.(pathToFileURL(require.resolve("./vitest-loader.cjs")));
  }
}

function attach(Vitest) {
  const { start } = Vitest.prototype;
  Vitest.prototype.start = async function (filters, ...rest) {
    if (!probe.claim("Vitest")) return start.call(this, filters, ...rest);
    for (const { config } of [this, ...(this.projects ?? [])]) {
      Object.assign(config, { bail: 0, includeTaskLocation: true });
      if (!probe.only) continue;
      Object.assign(config, {
        testNamePattern: new RegExp(probe.only.name),
        passWithNoTests: true,
      });
      if (config.coverage) config.coverage.enabled = false;
      if (config.typecheck) config.typecheck.enabled = false;
    }
    if (probe.only) delete this.configOverride?.testNamePattern;
    const recorded = new Set();
    const record = (file) => {
      if (!file || recorded.has(file.id)) return;
      recorded.add(file.id);
      recordFile(file);
    };
    // Versions before 3 have no event for the end of a file.
    const recordAll = () => this.state.getFiles().forEach(record);
    this.reporters.push({ onTestModuleEnd: (module) => record(module.task) });
    process.once("exit", recordAll);
    try {
      return await start.call(this, probe.only ? [probe.only.file] : filters, ...rest);
    } finally {
      recordAll();
    }
  };
}

function errorOf(task) {
  return task.result?.state === "fail" ? task.result.errors?.[0] : undefined;
}

function recordFile(file) {
  if (errorOf(file) && file.tasks.length === 0) {
    probe.emitUnloaded(file.filepath, probe.why(errorOf(file)));
  }
  const visit = (suite, titles, inherited) => {
    const hookError = errorOf(suite) ?? inherited;
    for (const task of suite.tasks) {
      const path = [...titles, task.name];
      if (task.tasks) {
        visit(task, path, hookError);
        continue;
      }
      const outcome = outcomeOf(task, hookError);
      if (!outcome) continue;
      const message = outcome === "failed" ? probe.why(errorOf(task) ?? hookError) : undefined;
      const family = task.each ? [...titles, "…"].filter(Boolean).join(" > ") : undefined;
      probe.emitTest(file.filepath, path, outcome, { line: task.location?.line, message, family });
    }
  };
  visit(file, [file.projectName && `[${file.projectName}]`]);
}

/** Nothing, for a test that did not finish. */
function outcomeOf(task, hookError) {
  const state = task.result?.state;
  if (state === "pass") return task.fails ? "skipped" : "passed";
  if (state === "fail") return "failed";
  // Vitest shows the tests behind a failed `beforeAll` as skipped.
  if (hookError && (state || task.mode === "run")) return "failed";
  return [state, task.mode].some((it) => it === "skip" || it === "todo") ? "skipped" : undefined;
}

module.exports = { watch };
