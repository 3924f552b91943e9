import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

/** A language model takes every core, so these run alone. */
const ON_MODELS = "test/services/{llama,protocols,local-*}.test.ts";
const patient = { testTimeout: 300_000, hookTimeout: 1_200_000 };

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
          exclude: [ON_MODELS],
          ...patient,
          maxWorkers: 2,
          sequence: { groupOrder: 1 },
        },
      },
      {
        extends: true,
        test: { name: "models", include: [ON_MODELS], ...patient, maxWorkers: 1, sequence: { groupOrder: 2 } },
      },
      {
        // The features with queries of their own, once more, on a real PostgreSQL.
        extends: true,
        test: {
          name: "postgres",
          include: [
            "test/{admin,gateway,inbox}/*.test.ts",
            "test/chats/{budget,group,holds,prices}.test.ts",
            "test/console/{chat,groups,lists,sessions}.test.ts",
            "test/router/picks.test.ts",
            "test/host/erasure*.test.ts",
            "test/plugins/catchup/erasure.test.ts",
            "test/plugins/scheduler/scheduler.test.ts",
            "test/plugins/memory/{archive,crowd,deletion,erasure,facts,import,meaning,resources,vectors}.test.ts",
          ],
          globalSetup: "test/support/postgres.ts",
          sequence: { groupOrder: 3 },
        },
      },
    ],
  },
});
