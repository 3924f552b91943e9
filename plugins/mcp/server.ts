import { EventEmitter, once } from "node:events";
import {
  backoff,
  describeError,
  type Fetch,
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
import { NEEDS_SIGN_IN, type SignIn, signInFor } from "./sign-in.ts";
import { localTool } from "./tools.ts";

const CHECK_EVERY = MINUTE;
const LONGEST_RETRY = MINUTE;
const RECONNECT_WAIT = 10 * SECOND;

/** Keeps one server connected. While it is down, it has no tools. */
export class Server {
  tools: Tool[] = [];
  readonly #events = new EventEmitter();
  readonly signIn: SignIn | undefined;
  readonly fetch: Fetch;
  #isStopped = false;
  /** Ends the present connection, or the wait for the next. */
  #round = new AbortController();
  #running: Promise<void> | undefined;
  #doubtful = false;
  #failures = 0;
  /** Why it is down, or "" before the first attempt has ended. */
  #trouble: string | undefined = "";

  constructor(
    readonly name: string,
    readonly config: ServerConfig,
    private readonly host: Omit<Host, "config">,
  ) {
    this.signIn = signInFor(name, config, host);
    this.fetch = this.signIn?.fetch ?? host.fetch;
    if (this.signIn) this.signIn.onChange = () => this.#reconnect();
  }

  /** Resolves when the first attempt has succeeded or failed. */
  async start(): Promise<void> {
    const tried = once(this.#events, "tried");
    this.#running = this.#keepConnected();
    await tried;
  }

  get status(): Finding {
    const name = `MCP ${this.name}`;
    if (this.#trouble === undefined) return { name, status: "ok", detail: `${this.tools.length} tools` };
    if (this.signIn?.isWanted) return { name, status: "fail", detail: NEEDS_SIGN_IN.detail };
    return this.#trouble
      ? { name, status: "fail", detail: this.#trouble }
      : { name, status: "warn", detail: "connecting" };
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#round.abort();
    await this.#running;
  }

  /** Waits a little for the outcome, so that the console can show it. */
  async #reconnect(): Promise<void> {
    if (!this.#running) return;
    this.#round.abort();
    await withDeadline(RECONNECT_WAIT, undefined, (signal) => once(this.#events, "tried", { signal })).catch(() => {});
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
      { server: name, cause: this.signIn?.isWanted ? NEEDS_SIGN_IN.detail : describeError(error) },
      "MCP server is down; its tools are off until it is back",
    );
    const alert = this.signIn?.isWanted
      ? {
          en: `The MCP server ${name} needs sign-in, so its tools are off. Send /console, and open Plugins.`,
          "zh-CN": `MCP 服务器 ${name} 需要登录，其工具已暂停。请发送 /console，打开“插件”页面。`,
        }
      : {
          en: `The MCP server ${name} is down, so its tools are off. \`skald doctor\` gives the cause.`,
          "zh-CN": `MCP 服务器 ${name} 无法连接，其工具已暂停。运行 \`skald doctor\` 可查看原因。`,
        };
    host.alertOperators(name, alert).catch((err: unknown) => host.log.warn({ err }, "could not tell the operators"));
  }

  async #keepConnected(): Promise<void> {
    while (!this.#isStopped) {
      this.#round = new AbortController();
      const { signal } = this.#round;
      const session = new Session(this.config, this.fetch, () => this.#doubt());
      try {
        await session.open(signal);
        await this.#watch(session, signal);
      } catch (error) {
        this.#trouble = describeError(error);
        if (!signal.aborted && this.#failures === 0) this.#report(error);
      }
      this.tools = [];
      if (this.#isStopped || !signal.aborted) this.#events.emit("tried");
      await session.close();
      await pause(backoff(this.#failures++, SECOND, LONGEST_RETRY), signal);
    }
  }
}
