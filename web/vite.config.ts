import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  // The hub's content security policy allows its own origin only, so nothing may become a data URL.
  build: { assetsInlineLimit: 0 },
  test: { include: ["src/**/*.test.ts"], testTimeout: 60_000 },
});
