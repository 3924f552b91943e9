import { clip, describeError, type Fetch, SECOND, withDeadline } from "skald-bot/plugin";
import type { ServerConfig } from "./config.ts";
import { type CallToolResult, Connection, type RemoteTool, type Way } from "./connection.ts";
import { forgotSession, isBusy, wantsAnotherWay } from "./faults.ts";

const LIST_DEADLINE = 30 * SECOND;
const ERROR_CHARS = 2000;
const CALLS_BEFORE_GIVING_UP = 3;

/** The handshake comes first: asking for the version would start every stdio server twice. */
function waysTo({ url, type }: ServerConfig): Way[] {
  if (!url) return ["handshake", "modern"];
  return type === "sse" ? ["sse", "handshake", "modern"] : ["handshake", "modern", "sse"];
}

/** The talk with one server, which goes on in a new connection when the server has forgotten the old one. */
export class Session {
  #current: Connection | undefined;
  #renewal: Promise<Connection> | undefined;
  #running = 0;
  #failedCalls = 0;
  readonly #closing = new AbortController();

  constructor(
    private readonly config: ServerConfig,
    private readonly fetch: Fetch,
    /** Called when the connection ends, or the server's tools change. */
    private readonly changed: () => void,
  ) {}

  async #connect(signal: AbortSignal): Promise<Connection> {
    const causes = new Set<string>();
    for (const way of waysTo(this.config)) {
      const connection = new Connection(this.config, way, this.fetch, this.changed);
      try {
        await connection.open(signal);
        return connection;
      } catch (error) {
        await connection.close();
        const said = connection.lastWords && ` It wrote: ${connection.lastWords}`;
        causes.add(clip(describeError(error), ERROR_CHARS) + said);
        if (signal.aborted || !wantsAnotherWay(error)) break;
      }
    }
    throw new Error([...causes].join("; then "));
  }

  async open(signal: AbortSignal): Promise<void> {
    this.#current = await this.#connect(signal);
  }

  /** Requests that fail together share one new connection. */
  async #renew(old: Connection): Promise<Connection> {
    if (this.#current && this.#current !== old) return this.#current;
    this.#renewal ??= this.#connect(this.#closing.signal)
      .then((fresh) => {
        this.#current = fresh;
        void old.retire();
        return fresh;
      })
      .finally(() => {
        this.#renewal = undefined;
      });
    return this.#renewal;
  }

  /** Repeats only a request that the server turned away unread. */
  async #send<Result>(request: (connection: Connection) => Promise<Result>): Promise<Result> {
    const connection = this.#current;
    if (!connection) throw new Error("not connected");
    if (connection.hasSession && connection.hasEnded) return request(await this.#renew(connection));
    return request(connection).catch(async (error: unknown) => {
      if (!connection.hasSession || !forgotSession(error)) throw error;
      return request(await this.#renew(connection));
    });
  }

  /** Those that the config asks for. One that only runs as a long task cannot be called like the others. */
  async tools(signal: AbortSignal): Promise<RemoteTool[]> {
    const listed = await withDeadline(LIST_DEADLINE, signal, (bounded) => this.#send((to) => to.tools(bounded)));
    const { includeTools } = this.config;
    return listed.filter(
      ({ name, execution }) => execution?.taskSupport !== "required" && (includeTools?.includes(name) ?? true),
    );
  }

  async call(tool: RemoteTool, args: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    this.#running++;
    try {
      const result = await this.#send((to) => to.call(tool, args, signal));
      this.#failedCalls = 0;
      return result;
    } catch (error) {
      this.#failedCalls++;
      throw error;
    } finally {
      this.#running--;
    }
  }

  /** Whether to give the server up, now that listing its tools has failed. That alone ends no work and no process. */
  isLost(error: unknown): boolean {
    if (this.#current?.hasEnded) return true;
    if (this.#running) return false;
    return this.#failedCalls >= CALLS_BEFORE_GIVING_UP || (Boolean(this.config.url) && !isBusy(error));
  }

  /** Never rejects. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#renewal?.catch(() => {});
    await this.#current?.close();
    this.#current = undefined;
  }
}
