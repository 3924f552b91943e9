// The one place where the parts are built and joined.
import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import { file } from "../../plugins/file/index.ts";
import { focus } from "../../plugins/focus/index.ts";
import { image } from "../../plugins/image/index.ts";
import { mcp } from "../../plugins/mcp/index.ts";
import { media } from "../../plugins/media/index.ts";
import { memory } from "../../plugins/memory/index.ts";
import { sandbox } from "../../plugins/sandbox/index.ts";
import { scheduler } from "../../plugins/scheduler/index.ts";
import { skills } from "../../plugins/skills/index.ts";
import { time } from "../../plugins/time/index.ts";
import { web } from "../../plugins/web/index.ts";
import type { BotIdentity, Channel } from "../api/channel.ts";
import type { Plugin } from "../api/contract.ts";
import { TerminalChannel } from "../channels/terminal/index.ts";
import { Models } from "../chats/models.ts";
import type { Environs, Parts } from "../chats/parts.ts";
import { coreSettings } from "../chats/settings.ts";
import { texts } from "../chats/texts.ts";
import { basicCommands } from "../commands/basic.ts";
import { groupCommands } from "../commands/groups.ts";
import { keysAction } from "../commands/keys/index.ts";
import { panel } from "../commands/panel/index.ts";
import { whitelist } from "../commands/whitelist.ts";
import { Receiver } from "../gateway/receiver.ts";
import { handle } from "../handlers/handler.ts";
import { setUpPlugins } from "../host/host.ts";
import { Registry } from "../host/registry.ts";
import { Clock } from "../inbox/clock.ts";
import { Inbox } from "../inbox/inbox.ts";
import { Background } from "../lib/background.ts";
import { type LanesFactory, LocalLanes, NO_LANES } from "../lib/lanes.ts";
import { MINUTE } from "../lib/time.ts";
import { missingModelKeys } from "../models/index.ts";
import { Outbox } from "../outbox/outbox.ts";
import { Pacing } from "../outbox/pacing.ts";
import type { Store } from "../store/index.ts";
import { loadMasterKey } from "../store/key-file.ts";
import { withStore } from "../store/open.ts";
import { Turns } from "../turn/turns.ts";
import { runUntil } from "./lifecycle.ts";

export const BUNDLED_PLUGINS: readonly Plugin[] = [
  time,
  web,
  sandbox,
  image,
  scheduler,
  file,
  skills,
  mcp,
  memory,
  media,
  focus,
];

/** What every command starts from. */
export interface Setup extends Environs {
  installed: readonly Plugin[];
  /** Those of them that are not disabled. */
  plugins: readonly Plugin[];
}

const SPARE_SLOTS = 32;

async function buildRuntime(setup: Setup, store: Store, channel: Channel, lanes: LanesFactory): Promise<Parts> {
  const { config, log, fetch, guard } = setup;
  // Processes that start together must not each make a key.
  const masterKey = await store.locks.hold("master key", AbortSignal.timeout(MINUTE), () =>
    loadMasterKey(config, store.meta),
  );
  return {
    ...setup,
    store,
    channel,
    masterKey,
    installationId: await store.meta.setOnce("installation_id", randomBytes(6).toString("hex")),
    outbox: new Outbox({ store, channel, pacing: new Pacing(store.limits, config), masterKey, log, lanes }),
    registry: new Registry(log),
    settings: coreSettings(config),
    models: new Models(config, fetch, guard),
    clock: new Clock(),
    background: new Background(log),
    observers: new EventEmitter(),
  };
}

/** Adds the runtime's own commands and the plugins, and returns the inbox that feeds them. */
async function assemble(
  runtime: Parts,
  plugins: readonly Plugin[],
  bot: BotIdentity,
  lanes: LanesFactory,
): Promise<Inbox> {
  const { config, store, registry } = runtime;
  const inbox: Inbox = new Inbox(runtime, lanes, (job) => handle(job, turns));
  const turns: Turns = new Turns({
    bot,
    store,
    concurrency: config.MAX_CONCURRENT_TURNS,
    interrupt: (jobIds) => inbox.stop(jobIds),
  });
  registry.add("skald", { commands: basicCommands(runtime, bot, turns) });
  registry.add("skald.whitelist", whitelist(runtime));
  registry.add("skald.panel", panel(runtime, bot));
  registry.add("skald.groups", { commands: groupCommands(runtime), buttons: { keys: keysAction(runtime) } });
  await setUpPlugins(runtime, plugins);
  return inbox;
}

/** Gives a channel a way to wait until everything taken in so far has been handled and sent. */
export type OpenChannel = (settled: () => Promise<void>) => Channel;

async function runOn(store: Store, setup: Setup, openChannel: OpenChannel, signal: AbortSignal): Promise<void> {
  const { config, log, plugins } = setup;
  const { cluster, locks } = store;
  let settled = async (): Promise<void> => {};
  const channel = openChannel(() => settled());
  // Spare slots let commands and talk through while every turn's slot is taken.
  const slots = config.MAX_CONCURRENT_TURNS + SPARE_SLOTS;
  const shared =
    cluster && !channel.instant
      ? await (await import("../store/shared-lanes.ts")).openSharedLanes({ cluster, locks, log, slots })
      : undefined;
  let stopServing: (() => void) | undefined;
  try {
    const lanes: LanesFactory = shared?.lanes ?? ((_name, drain) => new LocalLanes(drain, log));
    const runtime = await buildRuntime(setup, store, channel, lanes);
    const receiver = new Receiver(runtime);
    if (config.HTTP_PORT) stopServing = await (await import("./http.ts")).serveHttp(runtime, receiver);
    const bot = await channel.connect(signal);
    const inbox = await assemble(runtime, plugins, bot, lanes);
    settled = () => inbox.idle().then(() => runtime.outbox.idle());
    const missing = missingModelKeys(config).join(", ");
    if (missing) log.warn(texts.en.noModel(missing));
    log.info({ bot: `@${bot.username}`, plugins: plugins.map(({ name }) => name) }, "running");
    await runUntil(signal, runtime, inbox, receiver);
  } finally {
    stopServing?.();
    await shared?.close();
  }
}

/** Runs the bot on a channel until the signal aborts or the channel's input ends. */
export async function runApp(setup: Setup, openChannel: OpenChannel, signal: AbortSignal): Promise<void> {
  try {
    await withStore(setup.config, { log: setup.log, claim: "bot" }, (store) =>
      runOn(store, setup, openChannel, signal),
    );
  } catch (error) {
    if (error !== signal.reason) throw error;
  }
}

/** Opens the data and sets the plugins up without running the bot, which may be running elsewhere. */
export function withRuntime<Result>(setup: Setup, work: (runtime: Parts) => Promise<Result>): Promise<Result> {
  return withStore(setup.config, { log: setup.log, claim: "beside" }, async (store) => {
    const silent = new TerminalChannel({
      input: process.stdin,
      output: process.stdout,
      downloads: "",
      settled: async () => {},
    });
    const runtime = await buildRuntime(setup, store, silent, () => NO_LANES);
    await setUpPlugins(runtime, setup.plugins);
    return work(runtime);
  });
}
