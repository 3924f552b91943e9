// The one place where the parts are built and joined.
import { randomBytes } from "node:crypto";
import { file } from "../plugins/file/index.ts";
import { focus } from "../plugins/focus/index.ts";
import { image } from "../plugins/image/index.ts";
import { mcp } from "../plugins/mcp/index.ts";
import { media } from "../plugins/media/index.ts";
import { memory } from "../plugins/memory/index.ts";
import { sandbox } from "../plugins/sandbox/index.ts";
import { scheduler } from "../plugins/scheduler/index.ts";
import { skills } from "../plugins/skills/index.ts";
import { time } from "../plugins/time/index.ts";
import { web } from "../plugins/web/index.ts";
import type { Channel } from "./channels/channel.ts";
import { TerminalChannel } from "./channels/terminal/index.ts";
import { groupCommands } from "./groups/commands.ts";
import { applyRetention } from "./groups/erasure.ts";
import { keysAction } from "./groups/keys/index.ts";
import { Models } from "./groups/models.ts";
import { panel } from "./groups/panel/index.ts";
import { coreSettings } from "./groups/settings.ts";
import type { Plugin } from "./host/contract.ts";
import { setUpPlugins } from "./host/host.ts";
import { Registry } from "./host/registry.ts";
import { missingModelKeys } from "./models/index.ts";
import { Outbox } from "./outbox/outbox.ts";
import { Pacing } from "./outbox/pacing.ts";
import { whitelist } from "./router/admission.ts";
import { Clock } from "./router/clock.ts";
import { basicCommands, menuOf } from "./router/commands.ts";
import { handle } from "./router/handler.ts";
import { Inbox } from "./router/inbox.ts";
import { takeIn } from "./router/intake.ts";
import { texts } from "./router/texts.ts";
import type { Environs, Runtime } from "./runtime.ts";
import { loadMasterKey } from "./secrets/key-file.ts";
import type { Store } from "./store/index.ts";
import { withStore } from "./store/open.ts";
import { Turns } from "./turn/turns.ts";
import { Background } from "./util/background.ts";
import { type LanesFactory, LocalLanes, NO_LANES } from "./util/lanes.ts";
import { HOUR, SECOND, withDeadline } from "./util/time.ts";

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
  /** Those that are not disabled. */
  plugins: readonly Plugin[];
}

export interface App {
  /** Resolves when everything taken in so far has been handled and sent. */
  settled(): Promise<void>;
  /** Takes in events until the signal aborts or the channel's input ends, then shuts down. */
  run(): Promise<void>;
}

const SHUTDOWN_GRACE = 20 * SECOND;

async function buildRuntime(setup: Setup, store: Store, channel: Channel, lanes: LanesFactory): Promise<Runtime> {
  const { config, log, fetch, guard } = setup;
  return {
    ...setup,
    store,
    channel,
    masterKey: await loadMasterKey(config, store.meta),
    installationId: await store.meta.setOnce("installation_id", randomBytes(6).toString("hex")),
    outbox: new Outbox({ store, channel, pacing: new Pacing(store.limits, config), log, lanes }),
    registry: new Registry(log),
    settings: coreSettings(config),
    models: new Models(config, fetch, guard),
    clock: new Clock(),
    background: new Background(log),
  };
}

async function assemble(setup: Setup, store: Store, channel: Channel, signal: AbortSignal): Promise<App> {
  const { config, log } = setup;
  const lanes: LanesFactory = (_name, drain) => new LocalLanes(drain, log);
  const runtime = await buildRuntime(setup, store, channel, lanes);
  const { outbox, registry, background, clock } = runtime;
  const bot = await channel.connect(signal);

  const missing = missingModelKeys(config).join(", ");
  if (missing) log.warn(texts.en.noModel(missing));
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
  await setUpPlugins(runtime, setup.plugins);

  async function settled(): Promise<void> {
    await inbox.idle();
    await outbox.idle();
  }

  async function shutDown(): Promise<void> {
    const drain = async (patience: AbortSignal): Promise<void> => {
      await clock.stop();
      await inbox.close(patience);
      await Promise.all([outbox.idle(), background.idle()]);
    };
    await withDeadline(SHUTDOWN_GRACE, undefined, drain).catch(() =>
      log.warn("unfinished work will resume at the next start"),
    );
    await Promise.all([withDeadline(2 * SECOND, undefined, () => outbox.close()).catch(() => {}), registry.stop()]);
  }

  async function run(): Promise<void> {
    const prune = (): void => background.run("pruning", () => store.prune().then(() => applyRetention(runtime)));
    const pruning = setInterval(prune, HOUR);
    try {
      await registry.start();
      prune();
      clock.start(runtime, (lane) => inbox.wake(lane));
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
  try {
    await withStore(setup.config, { log: setup.log, claim: "bot" }, async (store) => {
      const channel = openChannel(() => app.settled());
      const app: App = await assemble(setup, store, channel, signal);
      await app.run();
    });
  } catch (error) {
    if (error !== signal.reason) throw error;
  }
}

/** Opens the data and sets the plugins up without running the bot, which may be running elsewhere. */
export function withRuntime<Result>(setup: Setup, work: (runtime: Runtime) => Promise<Result>): Promise<Result> {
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
