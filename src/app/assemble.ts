// The one place where the parts are built and joined, row by row. Each is handed more than it needs, and its type
// says what it takes. Calls to a higher row go through the functions that are handed down here.

import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import { AccessAdmin } from "../admin/access.ts";
import { BlockingAdmin } from "../admin/blocking.ts";
import { CapsAdmin } from "../admin/caps.ts";
import { ConfigAdmin } from "../admin/config.ts";
import { Gate } from "../admin/gate.ts";
import { KeysAdmin } from "../admin/keys.ts";
import { MembersAdmin } from "../admin/members.ts";
import { SessionsAdmin } from "../admin/sessions.ts";
import { SettingsAdmin } from "../admin/settings.ts";
import { ToolsAdmin } from "../admin/tools.ts";
import { UsageAdmin } from "../admin/usage.ts";
import type { MenuEntry } from "../api/channel.ts";
import type { Host, Plugin } from "../api/contract.ts";
import type { Usage } from "../api/model.ts";
import { Alerts } from "../chats/alerts.ts";
import { Budgets } from "../chats/budgets.ts";
import { Conversations, type PluginViews } from "../chats/conversation.ts";
import { Groups } from "../chats/group.ts";
import { ServiceHealth } from "../chats/health.ts";
import { Models, type ModelsNeeds } from "../chats/models.ts";
import { Muting } from "../chats/muting.ts";
import { OpenQuestions } from "../chats/open-questions.ts";
import { PaidServices } from "../chats/paid-services.ts";
import { Replies } from "../chats/replies.ts";
import { Rights } from "../chats/rights.ts";
import { reportSetback } from "../chats/setbacks.ts";
import type { UseCases } from "../commands/index.ts";
import { builtInParts, menuOf } from "../commands/index.ts";
import type { Config } from "../config/schema.ts";
import { Gateway } from "../gateway/gateway.ts";
import { createHandler } from "../handlers/handler.ts";
import { Erasures } from "../host/erasures.ts";
import { Handles } from "../host/handles.ts";
import { HookRunner } from "../host/hook-runner.ts";
import { Hooks } from "../host/hooks.ts";
import { hostFor } from "../host/host.ts";
import type { PluginsNeeds } from "../host/plugins.ts";
import { Plugins } from "../host/plugins.ts";
import type { Contribution, Registry } from "../host/registry.ts";
import { Catalog } from "../host/registry.ts";
import { Tools } from "../host/tools.ts";
import { Clock } from "../inbox/clock.ts";
import { Inbox } from "../inbox/inbox.ts";
import type { Job } from "../inbox/job.ts";
import { Payloads } from "../inbox/payload.ts";
import { Background } from "../lib/background.ts";
import { leanIfPlain } from "../lib/net/lean-fetch.ts";
import type { OutboxNeeds } from "../outbox/outbox.ts";
import { Outbox } from "../outbox/outbox.ts";
import { Intake } from "../router/intake.ts";
import type { Store } from "../store/index.ts";
import type { Trace } from "../store/traces.ts";
import { Turns } from "../turn/turns.ts";
import { NATIVE_CHANNELS } from "./channels.ts";
import type { Opened } from "./opening.ts";
import { RESERVED_NAMES } from "./plugins.ts";
import type { Setup } from "./setup.ts";

/** No plugin can have this name, which has a dot. */
const BUILT_IN = "skald.commands";

/** What the metrics count, and what other processes must hear of. */
export type AppEvents = EventEmitter<{ turn: [Trace]; tokens: [Usage]; reloaded: [tellOthers: boolean] }>;

/** What starting, running and stopping the bot take. */
export interface App {
  setup: Setup;
  store: Store;
  events: AppEvents;
  background: Background;
  gateway: Gateway;
  outbox: Outbox;
  inbox: Inbox;
  clock: Clock;
  intake: Intake;
  turns: Turns;
  budgets: Budgets;
  alerts: Alerts;
  plugins: Plugins;
  hooks: Hooks;
  tools: Tools;
  erasures: Erasures;
  admin: UseCases;
  /** What the use cases are made of, for those that only the console has. */
  adminNeeds: ReturnType<typeof withHost> & { gate: Gate };
  menu(): MenuEntry[];
  hostFor(plugin: Plugin): Host;
}

async function foundation(setup: Setup, opened: Opened, onSetback: OutboxNeeds["onSetback"]) {
  const { log, fetch, guardingStored } = setup;
  const { store, masterKey, channels } = opened;
  const installationId = await store.meta.setOnce("installation_id", randomBytes(6).toString("hex"));
  const gateway = new Gateway({ store, masterKey, log, channels, native: NATIVE_CHANNELS });
  const outbox = new Outbox({ store, gateway, masterKey, log, onSetback });
  const events: AppEvents = new EventEmitter();
  const reaching = {
    fetch: guardingStored(fetch),
    transport: guardingStored(leanIfPlain(fetch)),
    health: new ServiceHealth(),
  };
  return { ...setup, ...opened, ...reaching, installationId, gateway, outbox, events, background: new Background(log) };
}

function withChats(below: Awaited<ReturnType<typeof foundation>>, hooks: () => Hooks) {
  const plugins: PluginViews = {
    character: (conversation) => hooks().character(conversation),
    standsIn: (ownerId) => hooks().standsIn(ownerId),
  };
  const masks: ModelsNeeds["masks"] = (conversation, signal) => hooks().masks(conversation, signal);
  const conversations = new Conversations({ ...below, plugins });
  const replies = new Replies(below.outbox, below.store);
  const alerts = new Alerts({ ...below, conversations, replies });
  const paying = { ...below, alerts, budgets: new Budgets(below.store) };
  return {
    ...paying,
    conversations,
    replies,
    groups: new Groups(below),
    muting: new Muting(below),
    rights: new Rights(below.gateway),
    openQuestions: new OpenQuestions(below.masterKey),
    paidServices: new PaidServices(paying),
    models: new Models({ ...paying, masks, onTokens: (usage) => below.events.emit("tokens", usage) }),
  };
}

function withInbox(below: ReturnType<typeof withChats>, handle: (job: Job) => Promise<void>) {
  const payloads = new Payloads(below.masterKey);
  const inbox = new Inbox({ ...below, payloads, handle });
  const clock = new Clock({ ...below, payloads, wake: (channel, lane) => inbox.wake(channel, lane) });
  return { ...below, payloads, inbox, clock };
}

function withHost(below: ReturnType<typeof withInbox>, builtIns: PluginsNeeds["builtIns"]) {
  const registry: Registry = { current: new Catalog([], RESERVED_NAMES) };
  const handles: Handles = new Handles({
    ...below,
    registry,
    erase: (conversation, erasure) => erasures.erase(conversation, erasure),
    onEdit: (conversation, entries) => hooks.onEdit(conversation, entries),
    wakeBy: (time) => below.clock.wakeBy(time),
  });
  const host = { ...below, registry, handles, runner: new HookRunner(below.log, below.background) };
  const hooks = new Hooks(host);
  const erasures = new Erasures({ ...host, installed: below.installed.map(({ plugin }) => plugin.name) });
  const plugins = new Plugins({
    ...host,
    builtIns,
    reserved: RESERVED_NAMES,
    hostFor: (plugin, config) => hostFor(host, plugin, config),
    presentJobsDone: () => below.inbox.presentJobsDone(),
  });
  return { ...host, erasures, plugins, hooks, tools: new Tools(host) };
}

function useCases(needs: App["adminNeeds"]): UseCases {
  return {
    settings: new SettingsAdmin(needs),
    tools: new ToolsAdmin(needs),
    keys: new KeysAdmin(needs),
    usage: new UsageAdmin(needs),
    caps: new CapsAdmin(needs),
    blocking: new BlockingAdmin(needs),
    access: new AccessAdmin(needs),
    members: new MembersAdmin(needs),
    config: new ConfigAdmin({ ...needs, onReloaded: (tellOthers) => needs.events.emit("reloaded", tellOthers) }),
    sessions: new SessionsAdmin(needs),
  };
}

/** Builds the bot and sets its plugins up. Nothing runs yet. */
export async function assemble(setup: Setup, opened: Opened): Promise<App> {
  const { config } = setup;
  const menu = (): MenuEntry[] => menuOf(parts.registry.current);
  const builtIns = (snapshot: Config): Contribution[] => [
    { owner: BUILT_IN, item: builtInParts(admin, menu, snapshot) },
  ];
  const chats = withChats(
    await foundation(setup, opened, (inside, setback): Promise<void> => reportSetback(chats, inside, setback)),
    (): Hooks => parts.hooks,
  );
  const parts = withHost(
    withInbox(chats, (job): Promise<void> => handle(job)),
    builtIns,
  );
  const adminNeeds = { ...parts, gate: new Gate(parts) };
  const admin = useCases(adminNeeds);
  const turns = new Turns(
    { ...parts, onTurn: (trace) => parts.events.emit("turn", trace) },
    () => config.current.MAX_CONCURRENT_TURNS,
  );
  const handle = createHandler({ ...parts, turns, access: admin.access });
  parts.models.prepare(config.current);
  await parts.plugins.setUp(config.current);
  return {
    ...parts,
    setup,
    admin,
    adminNeeds,
    menu,
    turns,
    intake: new Intake(parts),
    hostFor: (plugin) => hostFor(parts, plugin, config.current),
  };
}
