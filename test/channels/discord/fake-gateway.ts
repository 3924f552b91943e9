// The socket half of the stand-in for Discord: sessions that number their events, and can be resumed.
import { randomUUID } from "node:crypto";

export const INTENT = { guilds: 1 << 0, messages: 1 << 9, direct: 1 << 12, content: 1 << 15, polls: 1 << 24 };
const PRIVILEGED = (1 << 1) | (1 << 8) | INTENT.content;

export class FakeGateway {
  /** "identify", "resume", "invalid" or a close code, in order. */
  story: (string | number)[] = [];
  /** The privileged intents that are switched on in the portal. */
  privileged = INTENT.content;
  heartbeatMs = 45_000;
  identifyGapMs = 5000;
  #sessions = new Map();
  #sockets = new Set<{ terminate(): void; close(code: number): void; send(text: string): void; isDeaf?: boolean }>();
  #identifiedAt = -Infinity;

  constructor(
    private readonly token: string,
    /** The events that open a session, as `[type, data]`. */
    private readonly opening: (sessionId: string) => [string, object][],
  ) {}

  get isOnline() {
    return [...this.#sessions.values()].some(({ socket }) => socket && !socket.isDeaf);
  }

  /** Cuts the sockets. Their sessions go on collecting events. */
  cut() {
    for (const socket of this.#sockets) socket.terminate();
    for (const session of this.#sessions.values()) session.socket = undefined;
  }

  /** As after some minutes away. */
  expire() {
    this.cut();
    this.#sessions.clear();
    this.#identifiedAt = -Infinity;
  }

  /** The open sockets stay open, and nothing passes them any more. */
  deafen() {
    for (const socket of this.#sockets) socket.isDeaf = true;
  }

  closeWith(code: number) {
    for (const socket of this.#sockets) socket.close(code);
  }

  askToReconnect() {
    for (const socket of this.#sockets) socket.send(JSON.stringify({ op: 7, d: null }));
  }

  dispatch(type: string, data: object, intent = 0) {
    for (const session of this.#sessions.values()) if ((session.intents & intent) === intent) emit(session, type, data);
  }

  accept(socket, url: URL) {
    let session: { id: string; frames: string[]; socket? } | undefined;
    const send = (op: number, d: unknown) => socket.send(JSON.stringify({ op, d, s: null, t: null }));
    const refuse = (code: number) => this.story.push(code) && socket.close(code);
    const invalid = () => this.story.push("invalid") && send(9, false);
    const resume = ({ session_id, seq }) => {
      session = url.pathname === "/resume" ? this.#sessions.get(session_id) : undefined;
      if (!session) return invalid();
      if (!(seq <= session.frames.length)) return refuse(4007);
      this.story.push("resume");
      session.socket = socket;
      for (const frame of session.frames.slice(seq)) socket.send(frame);
      emit(session, "RESUMED", {});
    };
    const identify = ({ intents }) => {
      if (intents & PRIVILEGED & ~this.privileged) return refuse(4014);
      if (performance.now() - this.#identifiedAt < this.identifyGapMs) return invalid();
      this.#identifiedAt = performance.now();
      this.story.push("identify");
      session = { id: randomUUID(), intents, frames: [], socket };
      this.#sessions.set(session.id, session);
      for (const [type, data] of this.opening(session.id)) emit(session, type, data);
    };
    this.#sockets.add(socket);
    socket.on("error", () => {});
    socket.on("close", (code) => {
      this.#sockets.delete(socket);
      if (session?.socket !== socket) return;
      session.socket = undefined;
      if (code === 1000 || code === 1001) this.#sessions.delete(session.id);
    });
    socket.on("message", (raw) => {
      const { op, d } = JSON.parse(raw);
      if (socket.isDeaf) return;
      if (op === 1) return send(11, null);
      if (op !== 2 && op !== 6) return refuse(4001);
      if (d.token !== this.token) return refuse(4004);
      return op === 2 ? identify(d) : resume(d);
    });
    if (url.searchParams.get("v") === "10") send(10, { heartbeat_interval: this.heartbeatMs });
    else refuse(4012);
  }
}

function emit({ frames, socket }, t: string, d: object) {
  frames.push(JSON.stringify({ op: 0, t, s: frames.length + 1, d }));
  if (!socket?.isDeaf) socket?.send(frames.at(-1));
}
