import { until } from "../../support/helpers.ts";
import { ADMIN, user } from "../../support/telegram.ts";

export const OTHER = user(14, "Other");
/** A window that a few dozen messages overfill. */
export const SMALL_WINDOW = { CONTEXT_MAX_TOKENS: 500 };

export const idIn = (result: string) => /\bid=(\w+)/.exec(result)?.[1];
export const recalledIn = (request) => request.question.split("<context>")[1].split("\n").slice(1).join("\n");
export const summaryRequests = (world) =>
  world.model.requests.filter(({ system }) => system.includes("running summary"));

/** Talk that pushes all before it out of the window. */
export async function bury(world, chat, { count = 40, extra = {} } = {}) {
  for (let n = 0; n < count; n++) world.telegram.say(chat, ADMIN, `filler ${n}: grey skies and a late bus`, extra);
  await until("the talk to be taken in", () => !world.telegram.unacknowledged);
}

export const attached = (world, name: string, content: string | Buffer) => ({
  document: world.telegram.file(Buffer.from(content), { file_name: name }),
});
