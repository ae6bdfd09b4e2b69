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

/** Runs the chunk `early` as soon as it arrives, and not only once the entry imports it. */
const earlyScript: Plugin = {
  name: "early-script",
  transformIndexHtml: {
    order: "post",
    handler: (html) =>
      html.replace(
        /<link rel="modulepreload" crossorigin href="(\/assets\/early-[^"]+)">/,
        '<script type="module" async crossorigin src="$1"></script>',
      ),
  },
};

export default defineConfig({
  plugins: [react(), fontLicences, earlyScript],
  resolve: { tsconfigPaths: true },
  build: {
    // The hub's content security policy allows its own origin only, so nothing may be a data URL.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    license: { fileName: "licences/code.txt" },
    // React changes far less often than the app, so it stays in the browser's cache.
    rolldownOptions: {
      output: {
        codeSplitting: {
          groups: [
            { name: "react", test: /node_modules\/react-dom\// },
            { name: "early", test: /features\/review\/early\.ts/ },
          ],
        },
      },
    },
  },
  test: { include: ["src/**/*.test.ts"], testTimeout: 60_000 },
});
