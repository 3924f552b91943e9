import { AT_SERVER } from "../admin/gate.ts";
import type { Channel } from "../api/channel.ts";
import { texts } from "../chats/texts.ts";
import { onRefusal } from "../commands/refusals.ts";
import { SetupError } from "../lib/errors.ts";
import { missingModelKeys } from "../models/index.ts";
import type { Store } from "../store/index.ts";
import { withStore } from "../store/open.ts";
import type { App } from "./assemble.ts";
import { assemble } from "./assemble.ts";
import { Lifecycle } from "./lifecycle.ts";
import { open } from "./opening.ts";
import type { Setup } from "./setup.ts";
import { noteUpgrade } from "./stored-config.ts";

/** Spare slots let commands and talk through while every turn's slot is taken. */
const SPARE_SLOTS = 32;

/** Neither the config nor the console sets a platform, and the console is off. Nothing has been started. */
export class NoPlatform extends Error {}

/** What may be asked of a bot that has started. */
export interface RunningBot {
  /** Resolves when everything taken in so far has been handled and sent. */
  settled(): Promise<void>;
  /** Reads the config again, and logs how that went. */
  reload(): Promise<void>;
  /** A link that signs the operator in to the console. */
  consoleLink(): Promise<string>;
}

export interface RunOptions {
  /** Left out: every platform that the config sets, with what was set in the console. */
  channels?: Channel[];
  signal: AbortSignal;
  /** Called before the first event is taken in. */
  onStarted?(bot: RunningBot): void;
}

function controlsOf({ inbox, outbox, admin }: App): RunningBot {
  return {
    settled: () => inbox.idle().then(() => outbox.idle()),
    consoleLink: async () => (await admin.sessions.link(AT_SERVER)).url,
    reload: () =>
      admin.config.reload(AT_SERVER).then(
        () => {},
        onRefusal(["invalid"], () => {}),
      ),
  };
}

/** A model that cannot be loaded ends the start. False if a shutdown cut it short. */
async function startLocalModel({ local }: Setup, signal: AbortSignal): Promise<boolean> {
  const stop = (): void => void local.close();
  signal.addEventListener("abort", stop);
  try {
    if (!signal.aborted) await local.follow();
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    signal.removeEventListener("abort", stop);
  }
  return !signal.aborted;
}

async function runOn(store: Store, setup: Setup, { channels: given, signal, onStarted }: RunOptions): Promise<void> {
  const { config, log } = setup;
  const { cluster, locks } = store;
  const opened = await open(setup, store, given);
  const { channels } = opened;
  if (!channels.length) throw new NoPlatform();
  await noteUpgrade(setup, store);
  if (channels.some(({ can }) => can.routes) && !config.current.HTTP_PORT)
    throw new SetupError("A webhook, such as WEBHOOK_URL, needs HTTP_PORT, for your proxy to pass updates to.");
  const app = await assemble(setup, opened);
  // One forum's waiting topics must not keep this process from taking on other chats.
  const slots = (): number => config.current.MAX_CONCURRENT_TURNS + SPARE_SLOTS + app.turns.backlog;
  const shared =
    cluster && channels.some(({ solo }) => !solo)
      ? await (await import("../store/shared-lanes.ts")).openSharedLanes({ cluster, locks, log, slots })
      : undefined;
  const servers: (() => void)[] = [];
  try {
    if (config.current.HTTP_PORT) servers.push(await (await import("./http.ts")).serveHttp(app));
    if (config.current.WEB_PANEL_ENABLED) servers.push(await (await import("./console.ts")).serveConsole(app));
    const missing = missingModelKeys(config.current).join(", ");
    if (missing) log.warn(texts.en.noModel(missing));
    if (!(await startLocalModel(setup, signal))) return;
    await new Lifecycle(app, shared?.lanes).run(signal, () => onStarted?.(controlsOf(app)));
  } finally {
    for (const stop of servers) stop();
    await setup.local.close();
    await shared?.close();
  }
}

/** Runs the bot on its channels until the signal aborts or their input ends. */
export function runApp(setup: Setup, options: RunOptions): Promise<void> {
  return withStore(setup.config.current, { log: setup.log, claim: "bot" }, (store) => runOn(store, setup, options));
}

/** Opens the data and sets the plugins up without running the bot, which may be running elsewhere. */
export function withApp<Result>(setup: Setup, work: (app: App) => Promise<Result>): Promise<Result> {
  return withStore(setup.config.current, { log: setup.log, claim: "beside" }, async (store) =>
    work(await assemble(setup, await open(setup, store))),
  );
}
