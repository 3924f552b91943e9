// The one place where the parts are built and joined.
import { resolve } from "node:path";
import { time } from "../plugins/time/index.ts";
import type { Channel } from "./channels/channel.ts";
import type { Config } from "./config/schema.ts";
import type { Plugin } from "./host/contract.ts";
import { Registry } from "./host/registry.ts";
import type { Logger } from "./log.ts";
import { missingModelKeys, operatorModel } from "./models/index.ts";
import { withRetries } from "./models/retry.ts";
import type { Fetch } from "./net/fetch.ts";
import { Outbox } from "./outbox/outbox.ts";
import { Pacing } from "./outbox/pacing.ts";
import { whitelist } from "./router/admission.ts";
import { basicCommands, menuOf } from "./router/commands.ts";
import { handle } from "./router/handler.ts";
import { Inbox } from "./router/inbox.ts";
import { takeIn } from "./router/intake.ts";
import { texts } from "./router/texts.ts";
import type { Runtime } from "./runtime.ts";
import { loadMasterKey } from "./secrets/key-file.ts";
import type { Redactor } from "./secrets/redactor.ts";
import { Store } from "./store/index.ts";
import { lockDataDir, openSqlite } from "./store/sqlite.ts";
import { Turns } from "./turn/turns.ts";
import { Unavailable } from "./turn/unavailable.ts";
import { Background } from "./util/background.ts";
import { describeError, SetupError } from "./util/errors.ts";
import { type LanesFactory, LocalLanes } from "./util/lanes.ts";
import { HOUR, SECOND, withDeadline } from "./util/time.ts";

export const BUNDLED_PLUGINS: readonly Plugin[] = [time];

/** What every command starts from. */
export interface Setup {
  config: Config;
  /** Those that are not disabled. */
  plugins: readonly Plugin[];
  log: Logger;
  redactor: Redactor;
  fetch: Fetch;
}

export interface App {
  /** Resolves when everything taken in so far has been handled and sent. */
  settled(): Promise<void>;
  /** Takes in events until the signal aborts or the channel's input ends, then shuts down. */
  run(): Promise<void>;
}

const SHUTDOWN_GRACE = 20 * SECOND;

async function setUpPlugins({ config, plugins, log, fetch }: Setup, registry: Registry): Promise<void> {
  for (const plugin of plugins) {
    const own = Object.entries(config).filter(([key]) => key in (plugin.config ?? {}));
    const host = {
      config: Object.fromEntries(own),
      dataDir: resolve(config.DATA_DIR),
      log: log.child({ plugin: plugin.name }),
      fetch,
    };
    try {
      registry.add(plugin.name, await plugin.setup(host));
    } catch (error) {
      throw error instanceof SetupError
        ? error
        : new SetupError(`Plugin ${plugin.name} could not be set up: ${describeError(error)}`);
    }
  }
}

async function assemble(setup: Setup, store: Store, channel: Channel, signal: AbortSignal): Promise<App> {
  const { config, log, redactor } = setup;
  const masterKey = await loadMasterKey(config, store.meta);
  const bot = await channel.connect(signal);
  const lanes: LanesFactory = (_name, drain) => new LocalLanes(drain, log);
  const outbox = new Outbox({ store, channel, pacing: new Pacing(store.limits, config), log, lanes });
  const registry = new Registry(log);
  const background = new Background(log);
  const runtime: Runtime = { config, log, redactor, masterKey, store, channel, outbox, registry, background };

  const model = operatorModel(config, setup.fetch);
  const missing = missingModelKeys(config).join(", ");
  if (!model) log.warn(texts.en.noModel(missing));
  const inbox: Inbox = new Inbox(runtime, lanes, (job) => handle(job, turns));
  const turns: Turns = new Turns({
    bot,
    store,
    concurrency: config.MAX_CONCURRENT_TURNS,
    interrupt: (jobIds) => inbox.stop(jobIds),
    modelFor(place) {
      if (!model) throw new Unavailable(texts[place.locale].noModel(missing));
      return withRetries(model);
    },
  });

  registry.add("skald", { commands: basicCommands(runtime, bot, turns) });
  registry.add("skald.whitelist", whitelist(runtime));
  await setUpPlugins(setup, registry);

  async function settled(): Promise<void> {
    await inbox.idle();
    await outbox.idle();
  }

  async function shutDown(): Promise<void> {
    const drain = async (patience: AbortSignal): Promise<void> => {
      await inbox.close(patience);
      await Promise.all([outbox.idle(), background.idle()]);
    };
    await withDeadline(SHUTDOWN_GRACE, undefined, drain).catch(() =>
      log.warn("unfinished work will resume at the next start"),
    );
    await Promise.all([withDeadline(2 * SECOND, undefined, () => outbox.close()).catch(() => {}), registry.stop()]);
  }

  async function run(): Promise<void> {
    const pruning = setInterval(() => background.run("pruning", () => store.prune()), HOUR);
    try {
      await store.prune();
      await registry.start();
      await Promise.all([outbox.resume(), inbox.resume()]);
      background.run("registering the command menu", () => channel.publishMenu(menuOf(registry)));
      log.info({ bot: `@${bot.username}`, plugins: setup.plugins.map(({ name }) => name) }, "running");
      await channel.listen((batch) => takeIn(runtime, batch, (lane) => inbox.wake(lane)), signal);
    } finally {
      clearInterval(pruning);
      await shutDown();
    }
  }

  return { settled, run };
}

/** Runs the bot on a channel until the signal aborts or the channel's input ends. */
export async function runApp(
  setup: Setup,
  openChannel: (settled: () => Promise<void>) => Channel,
  signal: AbortSignal,
): Promise<void> {
  const lock = lockDataDir(setup.config.DATA_DIR);
  let store: Store | undefined;
  try {
    store = await Store.open(openSqlite(setup.config.DATA_DIR));
    const app: App = await assemble(
      setup,
      store,
      openChannel(() => app.settled()),
      signal,
    );
    await app.run();
  } catch (error) {
    if (error !== signal.reason) throw error;
  } finally {
    await store?.close();
    lock.release();
  }
}
