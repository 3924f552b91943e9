import type { EventEmitter } from "node:events";
import type { Channel } from "../api/channel.ts";
import type { Usage } from "../api/model.ts";
import type { Config } from "../config/schema.ts";
import type { Background } from "../lib/background.ts";
import type { Logger } from "../lib/log.ts";
import type { MasterKey } from "../lib/master-key.ts";
import type { Fetch } from "../lib/net/fetch.ts";
import type { AddressGuard } from "../lib/net/guard.ts";
import type { Redactor } from "../lib/redactor.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Store } from "../store/index.ts";
import type { Trace } from "../store/traces.ts";
import type { CoreSettings } from "./settings.ts";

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
export interface Parts extends Environs {
  installationId: string;
  masterKey: MasterKey;
  store: Store;
  channel: Channel;
  outbox: Outbox;
  settings: CoreSettings;
  clock: { wakeBy(time: number): void; start(parts: Parts, wake: (lane: string) => void): void; stop(): Promise<void> };
  background: Background;
  /** What the metrics count. */
  observers: EventEmitter<{ turn: [Trace]; tokens: [Usage] }>;
}
