// What a group's admin does in the panel and the private chat.
import { sendJson, serve, until } from "./helpers.ts";
import { FakeModel } from "./model.ts";
import { ADMIN, direct } from "./telegram.ts";

export const OFFICE = direct(ADMIN);

/** Opens a fresh panel and presses its way down, through the menu of styles if need be. Returns the panel's message. */
export async function open(world, chat, ...labels: string[]) {
  const panel = await world.send(chat, ADMIN, "/gadmin");
  const isFolded = labels.length && !panel.buttons.some(({ text }) => text.includes(labels[0]));
  const menu = isFolded && panel.buttons.find(({ text }) => /Style and habits|个性与习惯/.test(text));
  if (menu) await world.press(chat, menu.text, ADMIN);
  for (const label of labels) await world.press(chat, label, ADMIN);
  return panel;
}

export function reply(world, chat, panel, text, from = ADMIN) {
  return world.send(chat, from, text, { reply_to_message: world.telegram.asUpdate(panel) });
}

export async function keysLink(world, chat) {
  const { url } = (await open(world, chat)).buttons.find((button) => button.url);
  return `/start ${new URL(url).searchParams.get("start")}`;
}

/** Says something in private, and returns it with the bot's next message. */
export async function tell(world, text) {
  const before = world.telegram.in(OFFICE).length;
  const said = world.telegram.say(OFFICE, ADMIN, text);
  return { said, text: (await until("a prompt", () => world.telegram.in(OFFICE)[before])).text };
}

/** Returns the bot's last message. */
export async function enterKey(world, chat, slot, values) {
  await tell(world, await keysLink(world, chat));
  await world.press(OFFICE, slot, ADMIN);
  let last = "";
  for (const value of values) last = (await tell(world, value)).text;
  return last;
}

/** A group's own model server, which takes any key but those in `revoked`. */
export async function ownServer() {
  const model = new FakeModel();
  const revoked = new Set();
  const origin = await serve((request, response) => {
    const key = request.headers.authorization?.slice(7);
    if (revoked.has(key)) return sendJson(response, 401, { error: { message: `Incorrect API key: ${key}` } });
    return model.handler(request, response);
  });
  return { model, revoked, origin, base: `${origin}/v1` };
}
