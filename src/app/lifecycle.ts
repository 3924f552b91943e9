import { AT_SERVER } from "../admin/gate.ts";
import { WEB_CHAT_REF } from "../api/web-chat.ts";
import type { GatewayListener } from "../gateway/receiver.ts";
import { SetupError } from "../lib/errors.ts";
import type { LanesFactory } from "../lib/lanes.ts";
import { LocalLanes } from "../lib/lanes.ts";
import { SECOND, withDeadline, within } from "../lib/time.ts";
import { isDiskFull } from "../store/faults.ts";
import type { App } from "./assemble.ts";
import { startChores } from "./chores.ts";

/** Chats that are worked on beside those whose turns run. Any more wait in the database, and take no memory. */
const SPARE_LANES = 256;
const SHUTDOWN_GRACE = 20 * SECOND;
/** Erasures that were left undone get this long before the first message is handled. */
const CATCH_UP_PATIENCE = 5 * SECOND;

/** A running bot: from its plugins' start to the end of its last send. */
export class Lifecycle {
  readonly #served = new Map<string, { shared: boolean }>();

  constructor(
    private readonly app: App,
    /** Undefined where there is only one process. */
    private readonly sharedLanes: LanesFactory | undefined,
  ) {}

  /** Runs until the signal aborts or every channel's input has ended, then lets its work finish. */
  async run(signal: AbortSignal, onStarted: () => void): Promise<void> {
    const { store, gateway, intake, plugins, budgets, erasures, background, alerts } = this.app;
    let stopChores: (() => void) | undefined;
    store.onFault(
      (error) => isDiskFull(error) && background.run("telling the operators of the full disk", () => alerts.diskFull()),
    );
    try {
      await store.presence.announce();
      await this.#claimOperators();
      await budgets.expireHolds();
      await plugins.start();
      const catchingUp = erasures.catchUp();
      background.run("finishing erasures", () => catchingUp);
      await within(CATCH_UP_PATIENCE, catchingUp).catch(() => {});
      stopChores = startChores(this.app, this.#served);
      this.#followReloads();
      onStarted();
      const listener: GatewayListener = {
        accept: (received) => intake.accept(received),
        serve: (channel, shared) => this.#serve(channel, shared),
        leave: (channel) => this.#leave(channel),
      };
      await gateway.run(listener, signal);
    } finally {
      await this.#shutDown().finally(stopChores);
    }
  }

  /** So that no other id can take an operator's number first. */
  async #claimOperators(): Promise<void> {
    const { gateway, setup } = this.app;
    for (const ref of [WEB_CHAT_REF, ...setup.config.loaded.operatorRefs]) {
      if (!(await gateway.identities.claim(ref)))
        throw new SetupError(`ADMIN_IDS: another id has the number of ${ref}. Use another account.`);
    }
  }

  #followReloads(): void {
    const { events, store, admin, erasures, background, setup } = this.app;
    const notice = `reloaded ${store.presence.id}`;
    events.on("reloaded", (tellOthers) => {
      for (const channel of this.#served.keys()) this.#publishMenu(channel);
      // Not in the background, for which a shutdown waits: this may be a long download.
      setup.local.follow().catch((err: unknown) => setup.log.error({ err }, "the local model did not start"));
      background.run("following a reload", async () => {
        if (tellOthers) await store.cluster?.notify(notice);
        await this.#claimOperators();
        await erasures.catchUp();
      });
    });
    store.cluster?.listen((message) => {
      if (message.startsWith("reloaded ") && message !== notice)
        background.run("reloading", () => admin.config.reload(AT_SERVER));
    });
  }

  #publishMenu(channel: string): void {
    const { gateway, background, setup, menu } = this.app;
    const { LOCALE, ADMIN_IDS } = setup.config.current;
    background.run("registering the command menu", () => gateway.port(channel).publishMenu(menu(), LOCALE, ADMIN_IDS));
  }

  async #serve(channel: string, shared: boolean): Promise<void> {
    const { outbox, inbox, clock, gateway, setup, turns, hooks } = this.app;
    const slots = (): number => setup.config.current.MAX_CONCURRENT_TURNS + SPARE_LANES + turns.backlog;
    const lanes: LanesFactory =
      (shared && this.sharedLanes) || ((_name, drain) => new LocalLanes(drain, setup.log, slots));
    await outbox.serve(channel, lanes);
    await inbox.serve(channel, lanes);
    clock.serve(channel);
    this.#served.set(channel, { shared });
    this.#publishMenu(channel);
    hooks.onConnect(gateway.port(channel));
    setup.log.info({ channel, bot: `@${gateway.profile(channel).bot.username}` }, "running");
  }

  async #leave(channel: string): Promise<void> {
    const { outbox, inbox, clock } = this.app;
    this.#served.delete(channel);
    clock.leave(channel);
    await Promise.all([outbox.leave(channel), inbox.leave(channel)]);
  }

  async #shutDown(): Promise<void> {
    const { clock, inbox, outbox, background, plugins, setup } = this.app;
    const drain = async (patience: AbortSignal): Promise<void> => {
      await Promise.all([clock.stop(), inbox.close(patience)]);
      await Promise.all([outbox.idle(), background.idle()]);
    };
    await withDeadline(SHUTDOWN_GRACE, undefined, drain).catch(() =>
      setup.log.warn("unfinished work will resume at the next start"),
    );
    await Promise.all([within(2 * SECOND, outbox.close()).catch(() => {}), plugins.stop()]);
  }
}
