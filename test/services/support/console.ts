// A bot with its console on, and the ways into that.
import { freePort, until } from "../../support/helpers.ts";
import { ADMIN, direct, OPERATOR } from "../../support/telegram.ts";
import { A, World } from "../../support/world.ts";
import { Reader } from "./browser.ts";

export async function consoleConfig() {
  return { WEB_PANEL_ENABLED: true, WEB_PANEL_PORT: await freePort(), SKALD_PROBE_PORTS: 0 };
}

export async function withConsole(config = {}, plugins = []) {
  return World.start({ ...(await consoleConfig()), ...config }, plugins);
}

async function linkAfter(world, from, text: string) {
  const links = () => world.telegram.textsIn(direct(from)).flatMap((said) => /http\S+#code=\S+/.exec(said) ?? []);
  const before = links().length;
  world.telegram.say(direct(from), from, text);
  return until("a link", () => links()[before]);
}

export function operatorLink(world) {
  return linkAfter(world, OPERATOR, "/console");
}

/** Sends /console in the group, and presses the button. */
export async function adminLink(world, chat = A) {
  const [{ url }] = (await world.send(chat, ADMIN, "/console")).buttons;
  return linkAfter(world, ADMIN, `/start ${new URL(url).searchParams.get("start")}`);
}

export async function asOperator(world, options = {}) {
  return Reader.at(await operatorLink(world), options);
}

export async function asAdmin(world, options = {}) {
  return Reader.at(await adminLink(world), options);
}
