// Listens to Mocha's runner, and loads files one by one, so that one that throws hides no other.

const { readFileSync } = require("node:fs");
const { resolve } = require("node:path");
const probe = require("./probe.cjs");

const attached = new WeakSet();
/** The outermost Mocha, and how many of its files did not load. */
let ours;
let unloaded = 0;

function attach(Mocha) {
  const { loadFiles, loadFilesAsync, run } = Mocha.prototype ?? {};
  if (!loadFiles || !run || attached.has(Mocha)) return;
  attached.add(Mocha);

  Mocha.prototype.loadFiles = function (done) {
    if (!claim(this)) return loadFiles.call(this, done);
    for (const file of eachAlone(this)) {
      try {
        loadFiles.call(this);
      } catch (error) {
        discard(this, file, error);
      }
    }
    done?.();
  };

  if (loadFilesAsync) {
    Mocha.prototype.loadFilesAsync = async function (...args) {
      if (!claim(this)) return loadFilesAsync.apply(this, args);
      for (const file of eachAlone(this)) {
        await loadFilesAsync.apply(this, args).catch((error) => discard(this, file, error));
      }
    };
  }

  Mocha.prototype.run = function (done) {
    if (!claim(this)) return run.call(this, done);
    this.options.bail = false;
    const runner = run.call(this, (failures) => {
      const total = failures + unloaded;
      ours = undefined;
      probe.release();
      done?.(total);
    });
    for (const suite of suitesIn(this.suite)) suite.bail(false);
    listen(runner);
    return runner;
  };
}

function claim(mocha) {
  if (!ours && probe.claim("Mocha")) {
    ours = mocha;
    unloaded = 0;
    if (probe.only) narrow(mocha);
  }
  return ours === mocha;
}

/** Keeps the planted file, and the files that only set things up. */
function narrow(mocha) {
  const hasTests = (file) => /^\s*(describe|it|suite|test)\b/m.test(readFileSync(file, "utf8"));
  mocha.files = mocha.files.filter((file) => resolve(file) === probe.only.file || !hasTests(file));
  Object.assign(mocha.options, { grep: new RegExp(probe.only.name), invert: false });
  mocha.options.failZero = false;
}

function* eachAlone(mocha) {
  const { files } = mocha;
  for (const file of files) {
    mocha.files = [file];
    yield resolve(file);
  }
  mocha.files = files;
}

function suitesIn(suite) {
  return [suite, ...suite.suites.flatMap(suitesIn)];
}

/** A throw inside `describe` leaves that suite open around later files, so it is made blank. */
function discard(mocha, file, error) {
  unloaded += 1;
  console.error(`Error: ${file} could not be loaded:`, error);
  probe.emitUnloaded(file, probe.why(error));
  for (const suite of suitesIn(mocha.suite)) {
    suite.tests = suite.tests.filter((test) => test.file !== file);
    if (suite.file !== file || suite.root) continue;
    Object.assign(suite, { title: "", pending: false });
    for (const hooks of ["_beforeAll", "_beforeEach", "_afterEach", "_afterAll"]) suite[hooks] = [];
  }
}

function listen(runner) {
  const reported = new WeakSet();
  const report = (test, outcome, error) => {
    reported.add(test);
    const titles = test.titlePath?.() ?? [test.fullTitle()];
    probe.emitTest(test.file, titles, outcome, { message: probe.why(error) });
  };
  runner.on("pass", (test) => report(test, "passed"));
  runner.on("pending", (test) => report(test, "skipped"));
  runner.on("fail", (failed, error) => {
    // A hook that fails takes the rest of its suite with it.
    const suites = failed.type === "hook" && failed.parent?.suites ? suitesIn(failed.parent) : [];
    const isChosen = (test) => runner._grep.test(test.fullTitle()) !== Boolean(runner._invert);
    const lost = suites
      .flatMap((suite) => suite.tests)
      .filter((test) => !test.state && !reported.has(test) && !test.isPending() && isChosen(test));
    for (const test of lost.length > 0 ? lost : [failed]) report(test, "failed", error);
  });
}

module.exports = { attach };
