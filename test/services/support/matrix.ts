// The Matrix channel on a real Synapse: by itself, or in the built bot.
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { open } from "../../../src/channels/matrix/index.ts";
import { stateInMemory } from "../../channels/contract.ts";
import { sleep, until } from "../../support/helpers.ts";
import { World } from "../../support/world.ts";
import { startSynapse } from "./synapse.ts";

export const ENCRYPTED = {
  initial_state: [{ type: "m.room.encryption", content: { algorithm: "m.megolm.v1.aes-sha2" } }],
};

/** One server for the tests of a file. `scene` gives each test people and a room of its own. */
export function useSynapse(config = {}) {
  let synapse: Awaited<ReturnType<typeof startSynapse>>;
  beforeAll(async () => {
    synapse = await startSynapse(config);
  });
  afterAll(() => synapse?.stop());
  return async function scene(options = {}) {
    const [bot, admin, mei] = await Promise.all(["Skald", "Amir", "Mei"].map(synapse.person));
    // The admin makes it, so he is above all levels, and in none of them.
    const powers = { room_version: "12", power_level_content_override: { users: { [bot.id]: 100 } } };
    return { synapse, bot, admin, mei, room: await admin.createRoom([bot, mei], { ...powers, ...options }) };
  };
}

/** Like `until`, but easy on the server. */
export function eventually(what: string, check) {
  return until(what, async () => (await check()) || sleep(40), 60);
}

/** `intercept` may answer a call in the homeserver's place, as a failing proxy would. */
export function accessOf(bot, intercept = (_call: string): Response | undefined => undefined) {
  const lines: string[] = [];
  const write = (...parts) => void lines.push(parts.map((part) => String(part.err ?? part)).join(" "));
  const log = { debug() {}, info() {}, warn: write, error: write, child: () => log };
  const through = async (url, init) => intercept(`${init.method} ${decodeURIComponent(url)}`) ?? fetch(url, init);
  return { url: bot.url, token: bot.token, log, lines, fetch: through };
}

/** The channel, connected and listening. Pass an earlier one's `state` for a restart. */
export async function listen(bot, { state = stateInMemory(), intercept = undefined } = {}) {
  const [access, controller, events] = [accessOf(bot, intercept), new AbortController(), []];
  const channel = open(access);
  await channel.connect(controller.signal, state);
  const ended = channel.listen(async (batch, changes) => {
    await state.save(changes);
    events.push(...batch);
  }, controller.signal);
  const stop = () => {
    controller.abort();
    return Promise.allSettled([ended]);
  };
  onTestFinished(stop);
  const messages = () => events.filter(({ event }) => event?.type === "message");
  return {
    ...{ channel, state, events, ended, stop, log: access.lines },
    texts: () => messages().map(({ event }) => event.message.text),
    /** Waits for a message that holds the text, and returns it together with its place. */
    async hears(text: string) {
      const heard = await eventually(`"${text}"`, () =>
        messages().find(({ event }) => event.message.text.includes(text)),
      );
      return { ...heard, ...heard.event };
    },
    gets: (type: string) => eventually(type, () => events.find(({ event }) => event?.type === type)),
  };
}

/** A world whose built bot is on Matrix alone, and may be used in the room. */
export async function worldOf({ bot, room }, config = {}) {
  const world = await World.create({
    BOT_TOKEN: undefined,
    MATRIX_HOMESERVER: bot.url,
    MATRIX_ACCESS_TOKEN: bot.token,
    ALLOWED_CHAT_IDS: `matrix:${room}`,
    ...config,
  });
  async function start() {
    const run = world.launch();
    await eventually("the bot to run", () => {
      if (run.child.exitCode !== null) throw new Error(`the bot exited: ${run.stdout}${run.stderr}`);
      return `${run.stdout}${run.stderr}`.includes('"running"');
    });
    return run;
  }
  return { world, start };
}
