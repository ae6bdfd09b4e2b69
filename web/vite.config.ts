import { readFileSync } from "node:fs";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vitest/config";

/** Vite lists the licences of bundled code. The fonts' must travel with them too. */
const fontLicences: Plugin = {
  name: "font-licences",
  generateBundle() {
    for (const font of ["inter", "jetbrains-mono"]) {
      const source = readFileSync(
        new URL(`node_modules/@fontsource-variable/${font}/LICENSE`, import.meta.url),
      );
      this.emitFile({ type: "asset", fileName: `licences/${font}.txt`, source });
    }
  },
};

export default defineConfig({
  plugins: [react(), fontLicences],
  resolve: { tsconfigPaths: true },
  build: {
    // The hub's content security policy allows its own origin only, so nothing may be a data URL.
    assetsInlineLimit: 0,
    license: { fileName: "licences/code.txt" },
    // React changes far less often than the app, so it stays in the browser's cache.
    rolldownOptions: {
      output: { codeSplitting: { groups: [{ name: "react", test: /node_modules\/react-dom\// }] } },
    },
  },
  test: { include: ["src/**/*.test.ts"], testTimeout: 60_000 },
});
