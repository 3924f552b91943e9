// Keeps a session with Discord's gateway: resumed where that can be, and else begun anew.

import type { Accept } from "../../api/channel.ts";
import { SetupError } from "../../lib/errors.ts";
import { backoff, MINUTE, pause, SECOND } from "../../lib/time.ts";
import type { Client } from "./client.ts";
import type { Ending } from "./connection.ts";
import { Connection } from "./connection.ts";
import { BAD_TOKEN, CONTENT_INTENT_OFF } from "./doctor.ts";
import { awaitTurn, identify } from "./identify.ts";
import { acknowledge } from "./interactions.ts";
import { dropOldPolls } from "./polls.ts";
import { Reader } from "./reader.ts";
import { liftEndedBans } from "./restrictions.ts";
import { interactionSchema } from "./wire.ts";

const MAX_FRAME_BYTES = 32 * 2 ** 20;
const LOOK_AGAIN_AFTER = 5 * SECOND;
/** The address for resuming may be gone for good. */
const RESUME_ATTEMPTS = 5;

const NEEDS_UPDATE = "Discord no longer takes this version's way of connecting. Update Skald.";
const NEEDS_SHARDS = "Discord wants a bot in so many servers to use shards, which Skald does not do.";
/** The close codes after which trying again cannot help. */
const FATAL: Record<number, string> = {
  4004: BAD_TOKEN,
  4010: NEEDS_SHARDS,
  4011: NEEDS_SHARDS,
  4012: NEEDS_UPDATE,
  4013: NEEDS_UPDATE,
  4014: CONTENT_INTENT_OFF,
};

export class Listener {
  #connection: Connection | undefined;

  constructor(
    private readonly client: Client,
    private readonly signal: AbortSignal,
  ) {}

  get isReceiving(): boolean {
    return this.#connection?.wasReady === true && !this.#connection.ending;
  }

  async run(accept: Accept): Promise<void> {
    const { client, signal } = this;
    const reader = new Reader(client, accept, signal);
    await reader.load();
    await dropOldPolls(client);
    const hangUp = (): void => this.#connection?.end({ cause: "stopping" });
    signal.addEventListener("abort", hangUp);
    this.#liftBans();
    const lifting = setInterval(() => this.#liftBans(), MINUTE);
    try {
      await this.#stayConnected(reader);
    } finally {
      hangUp();
      clearInterval(lifting);
      signal.removeEventListener("abort", hangUp);
    }
  }

  #liftBans(): void {
    const { client, signal } = this;
    liftEndedBans(client, signal).catch((err: unknown) => client.access.log.warn({ err }, "could not lift a ban yet"));
  }

  async #stayConnected(reader: Reader): Promise<void> {
    const { client, signal } = this;
    for (let drops = 0, unanswered = 0; !signal.aborted; drops++) {
      const connection = await this.#connect(reader);
      const began = performance.now();
      while (!signal.aborted) {
        const dispatches = await connection.take(reader.isBehind ? 0 : LOOK_AGAIN_AFTER);
        if (!dispatches) break;
        await reader.take(dispatches);
      }
      if (signal.aborted) return;
      const { cause, code = 0, endsSession } = connection.ending as Ending;
      if (FATAL[code]) throw new SetupError(FATAL[code]);
      unanswered = connection.wasReady ? 0 : unanswered + 1;
      if (endsSession || unanswered >= RESUME_ATTEMPTS) reader.session = undefined;
      if (performance.now() - began > MINUTE) drops = 0;
      client.access.log[unanswered && !endsSession ? "warn" : "info"](
        { cause },
        "connecting to Discord's gateway again",
      );
      await pause(backoff(drops, 250, 30 * SECOND), signal);
    }
  }

  async #connect(reader: Reader): Promise<Connection> {
    const { client, signal } = this;
    const { session } = reader;
    const url = new URL(session?.url ?? (await awaitTurn(client, signal)));
    url.search = "v=10&encoding=json";
    const resume = session && { op: 6, d: { token: client.rest.token, session_id: session.id, seq: session.sequence } };
    this.#connection = new Connection(await client.access.openSocket(url.href, { maxPayload: MAX_FRAME_BYTES }), {
      greeting: async () => resume ?? identify(client),
      sequence: () => reader.session?.sequence ?? null,
      onArrival(type, data) {
        const interaction = type === "INTERACTION_CREATE" ? interactionSchema.safeParse(data).data : undefined;
        return interaction && acknowledge(client, interaction);
      },
    });
    return this.#connection;
  }
}
