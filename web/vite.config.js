import { env } from "node:process";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    rolldownOptions: {
      output: {
        // These change least, so browsers keep them across upgrades.
        codeSplitting: { groups: [{ name: "framework", test: /node_modules.(react|@mantine)/ }] },
      },
    },
  },
  // A zone far from UTC, so that code which leans on the local zone fails its tests.
  test: { env: { TZ: "Pacific/Chatham" } },
  server: { proxy: { "/api": { target: env.LINSANG_URL ?? "http://127.0.0.1:8700" } } },
});
