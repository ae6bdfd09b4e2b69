// Jest's main process passes each file's result, from any worker, through `addResult`.

const probe = require("./probe.cjs");

const OUTCOMES = { passed: "passed", failed: "failed" };
const adapted = new WeakMap();
let isOurs = false;
let finishedFiles = 0;

/** A view of one of Jest's modules, whose own exports cannot be assigned to. */
function adapt(original) {
  if (!original.readConfigs && !original.addResult) return original;
  if (!adapted.has(original)) {
    const view = Object.getOwnPropertyDescriptors(original);
    for (const [name, listen] of Object.entries({ readConfigs: configure, addResult: record })) {
      if (!original[name]) continue;
      const value = (...args) => {
        listen(...args);
        return original[name](...args);
      };
      view[name] = { value, enumerable: true };
    }
    adapted.set(original, Object.defineProperties({}, view));
  }
  return adapted.get(original);
}

function configure(argv) {
  if (!probe.claim("Jest")) return;
  isOurs = true;
  Object.assign(argv, { bail: 0, testLocationInResults: true });
  if (probe.only) {
    Object.assign(argv, {
      _: [probe.only.file],
      runTestsByPath: true,
      testPathPattern: undefined,
      testPathPatterns: undefined,
      testNamePattern: probe.only.name,
      passWithNoTests: true,
      coverage: false,
      collectCoverage: false,
    });
  }
}

function record(totals, result) {
  if (!isOurs) return;
  const file = result.testFilePath;
  if (result.testExecError && result.testResults.length === 0) {
    const text = result.failureMessage ?? probe.why(result.testExecError);
    probe.emitUnloaded(file, text.replace(/^.*Test suite failed to run.*\s*/, ""));
  }
  const project = result.displayName?.name ?? result.displayName;
  for (const test of result.testResults) {
    const isExpectedFailure = test.failing && test.status === "passed";
    const outcome = (!isExpectedFailure && OUTCOMES[test.status]) || "skipped";
    const titles = [project && `[${project}]`, ...test.ancestorTitles, test.title];
    const message = test.failureMessages?.[0]?.split(/\n\s+at /)[0];
    probe.emitTest(file, titles, outcome, { line: test.location?.line, message });
  }
  finishedFiles += 1;
  if (finishedFiles === totals.numTotalTestSuites) probe.release();
}

module.exports = { adapt };
