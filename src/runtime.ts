import type { EventEmitter } from "node:events";
import type { Channel } from "./channels/channel.ts";
import type { Config } from "./config/schema.ts";
import type { Models } from "./groups/models.ts";
import type { CoreSettings } from "./groups/settings.ts";
import type { Registry } from "./host/registry.ts";
import type { Logger } from "./log.ts";
import type { Usage } from "./models/model.ts";
import type { Fetch } from "./net/fetch.ts";
import type { AddressGuard } from "./net/guard.ts";
import type { Outbox } from "./outbox/outbox.ts";
import type { Clock } from "./router/clock.ts";
import type { MasterKey } from "./secrets/master-key.ts";
import type { Redactor } from "./secrets/redactor.ts";
import type { Store } from "./store/index.ts";
import type { Trace } from "./store/traces.ts";
import type { Background } from "./util/background.ts";

/** What there is before any data is opened. */
export interface Environs {
  config: Config;
  log: Logger;
  /** Knows the operator's secrets. A place's own also knows its chat's. */
  redactor: Redactor;
  fetch: Fetch;
  guard: AddressGuard;
  proxyUrl: string | undefined;
  privatePaths: string[];
}

/** The long-lived parts that handling an event draws on. `app.ts` builds them. */
export interface Runtime extends Environs {
  installationId: string;
  masterKey: MasterKey;
  store: Store;
  channel: Channel;
  outbox: Outbox;
  registry: Registry;
  settings: CoreSettings;
  models: Models;
  clock: Clock;
  background: Background;
  /** What the metrics count. */
  observers: EventEmitter<{ turn: [Trace]; tokens: [Usage] }>;
}
