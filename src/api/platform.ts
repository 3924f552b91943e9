// What the bundled platforms beside Telegram have in common.

import type { Logger } from "../lib/log.ts";
import type { Fetch } from "../lib/net/fetch.ts";
import type { OpenSocket } from "../lib/net/socket.ts";
import { DAY } from "../lib/time.ts";
import type { Channel } from "./channel.ts";
import type { Finding } from "./finding.ts";

/** How much of what was said in a chat while the bot was down is fetched. Handled events are remembered for longer. */
export const MISSED: { messages: number; ms: number } = { messages: 1000, ms: DAY };

export interface PlatformAccess {
  url: string;
  /** Empty where the platform asks for none. */
  token: string;
  log: Logger;
  /** These two follow the proxy variables. */
  fetch: Fetch;
  openSocket: OpenSocket;
  /** For an address that a message names, and that is not the platform's own. */
  guardedFetch: Fetch;
  /** Whether the config names one of this platform's ids as an operator, or as an allowed group. For invitations. */
  isListed(kind: "operator" | "group", id: string): boolean;
}

/** A platform's folder exports these from its `index.ts`, which is loaded only if the platform is set. */
export interface Platform {
  /** Nothing is connected yet. */
  open(access: PlatformAccess): Channel;
  /** Live checks, each failure with its fix. They may run beside the bot, and must not disturb it. */
  examine(access: PlatformAccess): Promise<Finding[]>;
}
