import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "../support/helpers.ts";
import { MEMBER } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

const DOORMAN = `
function onJoin([{ name }], chat) {
  if (process.env.DIE) process.kill(process.pid, "SIGKILL");
  return chat.send("In comes " + name);
}
export default { name: "doorman", setup: () => ({ onJoin }) };
`;

test("a join that a crash cuts short reaches the plugins after the restart, and a second report of it does not", async () => {
  const world = await World.create({ PLUGINS: "./doorman.mjs" });
  writeFileSync(join(world.dataDir, "doorman.mjs"), DOORMAN);
  const first = await world.spawn({ DIE: 1 });
  world.telegram.join(A, MEMBER);
  await until("the crash", () => first.child.signalCode);

  await world.spawn();
  await world.sees(A, "In comes");
  world.telegram.say(A, MEMBER, "", { new_chat_members: [MEMBER] });
  await world.send(A, MEMBER, "/muteme");
  expect(world.telegram.textsIn(A).filter((text) => text.includes("In comes"))).toHaveLength(1);
});
