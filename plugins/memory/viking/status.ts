// /viking, and the check in `skald doctor`.
import { type Command, describeError, type Finding, localTime, SECOND, withDeadline } from "skald-bot/plugin";
import { label, texts } from "../texts.ts";
import { AUTH_MODES } from "./accounts.ts";
import type { Viking } from "./index.ts";
import { TALK } from "./layout.ts";

const TESTED_VERSION = "0.5.2";
const CHECK_DEADLINE = 5 * SECOND;
const SEARCH_DEADLINE = 40 * SECOND;
/** A longer replay goes on after the reply. */
const REPLAY_PATIENCE = 60 * SECOND;

/** A `quick` check leaves out the search, which is the only way to try the embedding model. */
export async function examine(viking: Viking | undefined, parent: AbortSignal, quick = false): Promise<Finding> {
  const name = "openviking";
  if (!viking) return { name, status: "skip", detail: "OPENVIKING_URL is not set, so memory is embedded" };
  let fix = "Start OpenViking, or correct OPENVIKING_URL.";
  let versionFix: string | undefined;
  try {
    return await withDeadline(quick ? CHECK_DEADLINE : SEARCH_DEADLINE, parent, async (signal): Promise<Finding> => {
      const root = viking.accounts.root(signal);
      const { version, auth_mode } = await root.health();
      if (/\d+\.\d+\.\d+/.exec(version)?.[0] !== TESTED_VERSION)
        versionFix = `Run OpenViking ${TESTED_VERSION} in place of ${version}: its API changes from version to version.`;
      fix = "Give the server a root_api_key and the auth_mode trusted or api_key. Set OPENVIKING_API_KEY to that key.";
      if (!AUTH_MODES.includes(auth_mode)) throw new Error(`its auth_mode is ${auth_mode}`);
      await root.call("GET", "/admin/accounts");
      fix = "Check the storage in the server's config.";
      await root.ready();
      fix = "Check the embedding model's address, key, name and dimension in the server's config.";
      if (!quick) await viking.accounts.trial(signal, (client) => client.find("a trial", [TALK], 1, 0));
      return { name, status: versionFix ? "warn" : "ok", detail: `${version}, ${auth_mode}`, fix: versionFix };
    });
  } catch (error) {
    return { name, status: "fail", detail: describeError(error), fix: versionFix ? `${fix} ${versionFix}` : fix };
  }
}

export function vikingCommand(viking: Viking | undefined): Command {
  return {
    name: "viking",
    description: label((words) => words.vikingCommand),
    access: "operator",
    async run({ chat, args, signal }) {
      const words = texts[chat.locale];
      if (!viking) return words.noViking;
      if (args.toLowerCase() === "sync") {
        viking.breakers.search.reset();
        await withDeadline(REPLAY_PATIENCE, signal, () => viking.courier.replay()).catch(() => signal.throwIfAborted());
      }
      const { status, detail } = await examine(viking, signal, true);
      const [error] = Object.values(viking.breakers)
        .flatMap(({ lastError }) => lastError ?? [])
        .sort((a, b) => b.at - a.at);
      const lastError = error && `${localTime(error.at, chat.timezone).iso} ${error.cause}`;
      return words.vikingStatus(status !== "fail", detail, await viking.courier.backlog(), lastError);
    },
  };
}
