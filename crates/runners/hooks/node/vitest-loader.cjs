// Vitest does not export its main class, and a --reporter flag would displace the person's.
// This module hook has the class announce itself.

const ANNOUNCE = '\n;globalThis[Symbol.for("muster.vitest")]?.(Vitest);\n';

function announcing(url, loaded) {
  if (loaded.format !== "module" || !/\/vitest\/dist\//.test(url)) return loaded;
  const source = typeof loaded.source === "string" ? loaded.source : Buffer.from(loaded.source);
  const hasClass = ["\nclass Vitest {", "\nvar Vitest = class"].some((it) => source.includes(it));
  return hasClass ? { ...loaded, source: source + ANNOUNCE } : loaded;
}

exports.announcing = announcing;
exports.load = async (url, context, next) => announcing(url, await next(url, context));
