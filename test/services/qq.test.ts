import { expect, onTestFinished, test } from "vitest";
import { MEMBER } from "../channels/qq/onebot.ts";
import { CLUB, keysFor, onebot } from "../channels/qq/support.ts";
import { freePort, until } from "../support/helpers.ts";
import { SECRET_KEY } from "../support/life.ts";
import { startPostgres } from "../support/postgres.ts";
import { World } from "../support/world.ts";

test("of two processes one listens on QQ, and the other takes over with nothing lost or repeated", async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.remove);
  const qq = await onebot();
  const world = await World.create({ ...keysFor(qq), DATABASE_URL: postgres.url, SECRET_KEY });
  const answered = (question) =>
    until("an answer", () => qq.shown(CLUB).some(({ replyTo }) => replyTo === question), 120);
  const first = world.launch();
  await until("the first to listen", () => qq.connections, 60);
  const HTTP_PORT = await freePort();
  world.launch({ HTTP_PORT });
  const before = qq.mention(CLUB, MEMBER, "before");
  await answered(before);
  const health = () => fetch(`http://127.0.0.1:${HTTP_PORT}/healthz`).catch(() => undefined);
  await until("the second to stand by", async () => (await health())?.ok, 60);
  expect(qq.connections).toBe(1);

  // It dies with an answer in the chat whose receipt it has not got.
  qq.after = ({ action }) => action === "send_group_msg" && new Promise(() => {});
  const during = qq.mention(CLUB, MEMBER, "during");
  await answered(during);
  qq.after = () => {};
  qq.deaf = true;
  const missed = qq.mention(CLUB, MEMBER, "missed");
  qq.deaf = false;
  await first.kill();
  await answered(missed);
  const after = qq.mention(CLUB, MEMBER, "after");
  await answered(after);
  expect(qq.shown(CLUB).map(({ replyTo }) => replyTo.id)).toEqual([before, during, missed, after].map(({ id }) => id));
  expect([qq.connections, qq.listeners]).toEqual([2, 1]);
});
