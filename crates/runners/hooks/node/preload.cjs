// Node.js loads this into every process of a check. It waits for a test runner to appear.
// biome-ignore-all lint/style/useNodejsImportProtocol: it must not break old versions
// biome-ignore-all lint/complexity/useOptionalChain: it must parse on old versions

// A runner takes this file out of NODE_OPTIONS, but Node may still pass it on as a flag.
const isWanted = (process.env.NODE_OPTIONS || "").includes("/node/preload.cjs");

if (isWanted && require("worker_threads").isMainThread) {
  const EventEmitter = require("events");
  const Module = require("module");
  const { delimiter, join } = require("path");

  // The `node` shim leaves PATH on its way here, and the scripts that npm starts need it again.
  const shims = join(__dirname, "..", "shims", "node");
  const path = process.env.PATH;
  if (path && !path.includes(shims)) process.env.PATH = shims + delimiter + path;

  // Jest and Mocha are known by their modules, whichever program starts them.
  const load = Module._load;
  Module._load = function (...args) {
    const loaded = load.apply(this, args);
    const [request] = args;
    if (request === "jest-config" || request === "@jest/test-result") {
      return require("./jest.cjs").adapt(loaded);
    }
    if (/mocha(\.c?js)?$/.test(request) && typeof loaded === "function") {
      require("./mocha.cjs").attach(loaded);
    }
    return loaded;
  };

  // A further --test-reporter would displace the person's, so this listens at the source.
  const init = EventEmitter.init;
  EventEmitter.init = function (...args) {
    init.apply(this, args);
    if (this.constructor && this.constructor.name === "TestsStream") {
      require("./node-test.cjs").attach(this);
    }
  };

  if (/[\\/]vitest(\.mjs|[\\/]dist[\\/]cli\.js)?$/.test(process.argv[1] || "")) {
    require("./vitest.cjs").watch();
  }
}
