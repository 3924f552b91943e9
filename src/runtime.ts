import type { Channel } from "./channels/channel.ts";
import type { Config } from "./config/schema.ts";
import type { Registry } from "./host/registry.ts";
import type { Logger } from "./log.ts";
import type { Outbox } from "./outbox/outbox.ts";
import type { MasterKey } from "./secrets/master-key.ts";
import type { Redactor } from "./secrets/redactor.ts";
import type { Store } from "./store/index.ts";
import type { Background } from "./util/background.ts";

/** The long-lived parts that handling an event draws on. `app.ts` builds them. */
export interface Runtime {
  config: Config;
  log: Logger;
  redactor: Redactor;
  masterKey: MasterKey;
  store: Store;
  channel: Channel;
  outbox: Outbox;
  registry: Registry;
  background: Background;
}
