import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "skald-bot/plugin": fileURLToPath(new URL("src/plugin.ts", import.meta.url)) } },
  test: {
    globalSetup: "test/support/build.ts",
    setupFiles: "test/support/setup.ts",
    // Most tests wait on a bot, and loading its modules anew for each file would take as long as they do.
    isolate: false,
    maxWorkers: 3,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    projects: [
      { extends: true, test: { name: "unit", include: ["test/**/*.test.ts"], exclude: ["test/services/**"] } },
      {
        extends: true,
        test: {
          name: "services",
          include: ["test/services/**/*.test.ts"],
          testTimeout: 300_000,
          hookTimeout: 1_200_000,
          maxWorkers: 1,
          sequence: { groupOrder: 1 },
        },
      },
      {
        // The features that keep data, once more, on a real PostgreSQL.
        extends: true,
        test: {
          name: "postgres",
          include: [
            "test/{admin,chats,commands,gateway,inbox}/*.test.ts",
            "test/console/{chat,config,groups,lists,rights,sessions}.test.ts",
            "test/router/picks.test.ts",
            "test/plugins/moderation/moderate.test.ts",
            "test/host/erasure*.test.ts",
            "test/plugins/catchup/erasure.test.ts",
            "test/plugins/{scheduler,memory}/*.test.ts",
          ],
          // It reads SQLite's files.
          exclude: ["test/chats/stored-secrets.test.ts"],
          globalSetup: "test/support/postgres.ts",
          sequence: { groupOrder: 2 },
        },
      },
    ],
  },
});
