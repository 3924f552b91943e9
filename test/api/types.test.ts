import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

test("the built types infer what plugin authors rely on, and refuse their usual mistakes", () => {
  const tsc = ["node_modules/typescript/bin/tsc", "-p", "test/api/tsconfig.json"];
  const { status, stdout } = spawnSync(process.execPath, tsc, { encoding: "utf8" });
  expect([stdout, status]).toEqual(["", 0]);
});
