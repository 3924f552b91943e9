import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "skald-bot/plugin": fileURLToPath(new URL("src/plugin.ts", import.meta.url)) } },
  test: {
    globalSetup: "test/support/build.ts",
    setupFiles: "test/support/setup.ts",
    projects: [
      {
        extends: true,
        test: { name: "unit", include: ["test/**/*.test.ts"], exclude: ["test/services/**"], testTimeout: 30_000 },
      },
      {
        extends: true,
        test: {
          name: "services",
          include: ["test/services/**/*.test.ts"],
          testTimeout: 300_000,
          hookTimeout: 1_200_000,
          fileParallelism: false,
        },
      },
    ],
  },
});
