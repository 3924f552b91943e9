// One socket to Discord's gateway, from its hello to its end.

import type { WebSocket } from "ws";
import * as z from "zod";
import { SECOND } from "../../lib/time.ts";

const OP = { dispatch: 0, heartbeat: 1, reconnect: 7, invalidSession: 9, hello: 10, heartbeatAck: 11 };
/** The session is over, though a new one may be had. */
const SESSION_ENDED = [4003, 4007, 4009];
const SILENCE_AT_START = 30 * SECOND;
/** Past this the socket is dropped, and a resume brings the rest once there is room. */
const MAX_WAITING = 5000;
const BATCH = 100;

const frameSchema = z.object({
  op: z.number(),
  d: z.unknown().optional(),
  s: z.number().nullish(),
  t: z.string().nullish(),
});
const helloSchema = z.object({ heartbeat_interval: z.number().positive() });

export interface Dispatch {
  type: string;
  sequence: number;
  data: unknown;
  /** What was begun on its arrival. */
  begun?: Promise<void>;
}

export interface Ending {
  cause: string;
  code?: number;
  endsSession?: boolean;
}

export interface ConnectionNeeds {
  /** The frame that identifies or resumes. */
  greeting(): Promise<object>;
  /** Of the last event that is stored. */
  sequence(): number | null;
  /** For what cannot wait its turn. */
  onArrival(type: string, data: unknown): Promise<void> | undefined;
}

export class Connection {
  ending: Ending | undefined;
  /** Discord has taken the greeting. */
  wasReady = false;
  readonly #waiting: Dispatch[] = [];
  readonly #startDeadline: NodeJS.Timeout;
  #heartbeat: NodeJS.Timeout | undefined;
  #isAnswered = true;
  #wake = (): void => {};

  constructor(
    private readonly socket: WebSocket,
    private readonly needs: ConnectionNeeds,
  ) {
    this.#startDeadline = setTimeout(() => this.end({ cause: "no session began" }), SILENCE_AT_START);
    socket.on("error", ({ message }) => this.end({ cause: message }));
    socket.on("close", (code) =>
      this.end({ cause: `closed with ${code}`, code, endsSession: SESSION_ENDED.includes(code) }),
    );
    socket.on("message", (raw) =>
      this.#receive(String(raw)).catch(({ message }: Error) => this.end({ cause: message })),
    );
  }

  /** It sends no close frame, since an ordinary one would end the session too. */
  end(ending: Ending): void {
    this.ending ??= ending;
    clearTimeout(this.#startDeadline);
    clearTimeout(this.#heartbeat);
    this.socket.terminate();
    this.#wake();
  }

  /** The next events, or none after `ms`. Undefined once it has ended and all were taken. */
  async take(ms: number): Promise<Dispatch[] | undefined> {
    if (!this.#waiting.length && !this.ending) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, ms);
        this.#wake = () => resolve(clearTimeout(timer));
      });
    }
    return this.ending && !this.#waiting.length ? undefined : this.#waiting.splice(0, BATCH);
  }

  async #receive(text: string): Promise<void> {
    if (this.ending) return;
    const { op, d, s, t } = frameSchema.parse(JSON.parse(text));
    if (op === OP.dispatch && t && s) this.#queue({ type: t, sequence: s, data: d, begun: this.needs.onArrival(t, d) });
    else if (op === OP.heartbeatAck) this.#isAnswered = true;
    else if (op === OP.heartbeat) this.#send({ op: OP.heartbeat, d: this.needs.sequence() });
    else if (op === OP.reconnect) this.end({ cause: "Discord asked for a new connection" });
    else if (op === OP.invalidSession) this.end({ cause: "the session has expired", endsSession: d !== true });
    else if (op === OP.hello) {
      const { heartbeat_interval: interval } = helloSchema.parse(d);
      this.#beatIn(interval * Math.random(), interval);
      this.#send(await this.needs.greeting());
    }
  }

  #queue(dispatch: Dispatch): void {
    // A resume replays what was missed before it says so.
    this.wasReady = true;
    clearTimeout(this.#startDeadline);
    if (this.#waiting.push(dispatch) >= MAX_WAITING) this.end({ cause: "events come faster than they are stored" });
    this.#wake();
  }

  /** A socket can be dead for hours without closing. Only a heartbeat without an answer shows that. */
  #beatIn(ms: number, interval: number): void {
    this.#heartbeat = setTimeout(() => {
      if (!this.#isAnswered) return this.end({ cause: "a heartbeat got no answer" });
      this.#isAnswered = false;
      this.#send({ op: OP.heartbeat, d: this.needs.sequence() });
      this.#beatIn(interval, interval);
    }, ms);
  }

  #send(frame: object): void {
    if (!this.ending) this.socket.send(JSON.stringify(frame));
  }
}
