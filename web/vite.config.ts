import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    // The hub's content security policy allows its own origin only, so nothing may be a data URL.
    assetsInlineLimit: 0,
    // React changes far less often than the app, so it stays in the browser's cache.
    rolldownOptions: {
      output: { codeSplitting: { groups: [{ name: "react", test: /node_modules\/react-dom\// }] } },
    },
  },
  test: { include: ["src/**/*.test.ts"], testTimeout: 60_000 },
});
