import type { CallToolResult, Client, Tool as RemoteTool, Transport } from "@modelcontextprotocol/client";
import { clip, describeError, type Fetch, oneLine, SECOND, withDeadline } from "skald-bot/plugin";
import type { ServerConfig } from "./config.ts";

export type { CallToolResult, RemoteTool };

/** Long enough for `npx` to fetch a server. */
const CONNECT_DEADLINE = 60 * SECOND;
const LIST_DEADLINE = 30 * SECOND;
const GOODBYE_DEADLINE = 2 * SECOND;
const ERROR_CHARS = 2000;
const STDERR_CHARS = 300;

/** One connection to one server. */
export class Session {
  #client: Client | undefined;
  #transport: (Transport & { terminateSession?(): Promise<void> }) | undefined;
  #stderr = "";

  constructor(
    private readonly config: ServerConfig,
    private readonly fetch: Fetch,
    /** Called when the connection ends, or the server's tools change. */
    private readonly changed: () => void,
  ) {}

  async #makeTransport(): Promise<Transport> {
    const { command = "", args, env, cwd, url, headers } = this.config;
    if (url) {
      const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
      return new StreamableHTTPClientTransport(new URL(url), { fetch: this.fetch, requestInit: { headers } });
    }
    const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
    // The SDK adds only HOME, LOGNAME, PATH, SHELL, TERM and USER to `env`.
    const transport = new StdioClientTransport({ command, args, env, cwd, stderr: "pipe" });
    transport.stderr?.on("data", (data: Buffer) => {
      // Whole lines only, since half a secret would pass the redactor.
      const text = this.#stderr + data.toString();
      this.#stderr = text.length > STDERR_CHARS ? text.slice(-STDERR_CHARS).replace(/^.*/, "") : text;
    });
    return transport;
  }

  /** Call `close` afterwards, even if this throws. */
  async open(signal: AbortSignal): Promise<void> {
    const { Client } = await import("@modelcontextprotocol/client");
    const listChanged = { tools: { autoRefresh: false, onChanged: this.changed } };
    const client = new Client({ name: "skald", version: "1" }, { listChanged });
    const transport = await this.#makeTransport();
    client.onclose = this.changed;
    this.#transport = transport;
    try {
      await withDeadline(CONNECT_DEADLINE, signal, (bounded) => client.connect(transport, { signal: bounded }));
    } catch (error) {
      const said = this.#stderr.trim() && ` It wrote: ${oneLine(this.#stderr)}`;
      throw new Error(`${clip(describeError(error), ERROR_CHARS)}${said}`);
    }
    this.#client = client;
  }

  get #connected(): Client {
    if (!this.#client) throw new Error("not connected");
    return this.#client;
  }

  async tools(signal: AbortSignal): Promise<RemoteTool[]> {
    const list = (bounded: AbortSignal) =>
      this.#connected.listTools(undefined, { signal: bounded, cacheMode: "refresh" });
    return (await withDeadline(LIST_DEADLINE, signal, list)).tools;
  }

  call(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    return this.#connected.callTool(
      { name, arguments: args },
      { signal, timeout: this.config.timeoutSeconds * SECOND },
    );
  }

  /** Never rejects: the server may be gone already. */
  async close(): Promise<void> {
    await withDeadline(GOODBYE_DEADLINE, undefined, () => this.#transport?.terminateSession?.()).catch(() => {});
    await this.#transport?.close().catch(() => {});
  }
}
