import { EventEmitter, once } from "node:events";
import {
  backoff,
  describeError,
  type Finding,
  type Host,
  MINUTE,
  pause,
  SECOND,
  type Tool,
  withDeadline,
} from "skald-bot/plugin";
import type { ServerConfig } from "./config.ts";
import type { RemoteTool } from "./connection.ts";
import { Session } from "./session.ts";
import { localTool } from "./tools.ts";

const CHECK_EVERY = MINUTE;
const LONGEST_RETRY = MINUTE;

/** Keeps one server connected. While it is down, it has no tools. */
export class Server {
  tools: Tool[] = [];
  readonly #events = new EventEmitter();
  readonly #stopping = new AbortController();
  #running: Promise<void> | undefined;
  #doubtful = false;
  #failures = 0;
  /** Why it is down, or "" before the first attempt has ended. */
  #trouble: string | undefined = "";

  constructor(
    private readonly name: string,
    private readonly config: ServerConfig,
    private readonly host: Pick<Host, "fetch" | "log" | "alertOperators">,
  ) {}

  /** Resolves when the first attempt has succeeded or failed. */
  async start(): Promise<void> {
    const tried = once(this.#events, "tried");
    this.#running = this.#keepConnected(this.#stopping.signal);
    await tried;
  }

  get status(): Finding {
    const name = `MCP ${this.name}`;
    if (this.#trouble === undefined) return { name, status: "ok", detail: `${this.tools.length} tools` };
    return this.#trouble
      ? { name, status: "fail", detail: this.#trouble }
      : { name, status: "warn", detail: "connecting" };
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#running;
  }

  #doubt(): void {
    this.#doubtful = true;
    this.#events.emit("doubt");
  }

  #adopt(session: Session, remote: RemoteTool): Tool {
    // A failed call is never repeated, since it may have had its effect.
    return localTool(this.name, this.config, remote, (args, signal) =>
      session.call(remote, args, signal).catch((cause: unknown) => {
        this.#doubt();
        throw new Error(`the MCP server ${this.name} failed`, { cause });
      }),
    );
  }

  /** Lists the tools now and then, which also shows whether the server is still there. Throws once it is not. */
  async #watch(session: Session, signal: AbortSignal): Promise<never> {
    for (let checks = 0; ; checks++) {
      this.#doubtful = false;
      const remotes = await session.tools(signal).catch((error: unknown) => {
        if (checks === 0 || signal.aborted || session.isLost(error)) throw error;
        this.host.log.debug({ server: this.name, cause: describeError(error) }, "MCP server is busy");
      });
      if (remotes) this.tools = remotes.map((remote) => this.#adopt(session, remote));
      this.#trouble = undefined;
      if (checks === 0) this.host.log.info({ server: this.name, tools: this.tools.length }, "MCP server connected");
      else this.#failures = 0;
      this.#events.emit("tried");
      // The pause bounds the work that a server can cause by announcing changes.
      await pause(SECOND, signal);
      if (this.#doubtful) continue;
      await withDeadline(CHECK_EVERY, signal, (bounded) => once(this.#events, "doubt", { signal: bounded })).catch(
        () => {},
      );
    }
  }

  #report(error: unknown): void {
    const { name, host } = this;
    host.log.warn(
      { server: name, cause: describeError(error) },
      "MCP server is down; its tools are off until it is back",
    );
    host
      .alertOperators(name, {
        en: `The MCP server ${name} is down, so its tools are off. \`skald doctor\` gives the cause.`,
        "zh-CN": `MCP 服务器 ${name} 无法连接，其工具已暂停。运行 \`skald doctor\` 可查看原因。`,
      })
      .catch((err: unknown) => host.log.warn({ err }, "could not tell the operators"));
  }

  async #keepConnected(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const session = new Session(this.config, this.host.fetch, () => this.#doubt());
      try {
        await session.open(signal);
        await this.#watch(session, signal);
      } catch (error) {
        this.#trouble = describeError(error);
        if (!signal.aborted && this.#failures === 0) this.#report(error);
      }
      this.tools = [];
      this.#events.emit("tried");
      await session.close();
      await pause(backoff(this.#failures++, SECOND, LONGEST_RETRY), signal);
    }
  }
}
