import { expect, onTestFinished, test } from "vitest";
import { ADMIN, MEMBER, ROOM, SERVER } from "../channels/discord/fake-discord.ts";
import { startDiscord } from "../channels/discord/support.ts";
import { until } from "../support/helpers.ts";
import { SECRET_KEY } from "../support/life.ts";
import { createDatabase, startPostgres } from "../support/postgres.ts";
import { World } from "../support/world.ts";

test("on PostgreSQL one process listens to Discord, and another resumes its session after a kill", async () => {
  const server = await startPostgres();
  onTestFinished(() => server.remove());
  const discord = await startDiscord();
  const world = await World.create({
    ...discord.env,
    SECRET_KEY,
    DATABASE_URL: await createDatabase(server.url),
    BOT_TOKEN: undefined,
    ALLOWED_CHAT_IDS: `discord:${SERVER}`,
    STREAM_ENABLED: false,
  });
  const bots = [world.launch(), world.launch()];
  await until(
    "both to run",
    () => discord.gateway.isOnline && bots.every(({ stdout }) => stdout.includes('"running"')),
    60,
  );
  const answered = ({ id }) =>
    until("the answer", () => discord.shown(ROOM).some(({ replyTo }) => replyTo === id), 120);
  const questions = [discord.mention(ROOM, MEMBER, "before the kill")];
  await answered(questions[0]);
  await bots.find(({ stdout }) => stdout.includes("listening now")).kill();
  questions.push(discord.mention(ROOM, ADMIN, "after it"));
  await answered(questions[1]);
  expect(discord.shown(ROOM).map(({ replyTo }) => replyTo)).toEqual(questions.map(({ id }) => id));
  expect(discord.gateway.story).toEqual(["identify", "resume"]);
});
