import type { CallToolResult, Client, Transport } from "@modelcontextprotocol/client";
import { type Fetch, oneLine, SECOND, withDeadline, z } from "skald-bot/plugin";
import type { ServerConfig } from "./config.ts";

export type { CallToolResult };

/** "modern" is the protocol from 2026-07-28 on, which has no handshake. "sse" is the transport before HTTP. */
export type Way = "handshake" | "modern" | "sse";

/** Long enough for `npx` to fetch a server. */
const CONNECT_DEADLINE = 60 * SECOND;
const GOODBYE_DEADLINE = 2 * SECOND;
const STDERR_CHARS = 300;
const MAX_PAGES = 100;

// The SDK's own reading refuses a whole list for one odd tool.
const words = z.string().optional().catch(undefined);
const remoteTool = z.object({
  name: z.string().min(1),
  title: words,
  description: words,
  inputSchema: z.record(z.string(), z.unknown()).catch({}),
  execution: z.object({ taskSupport: words }).optional().catch(undefined),
});
const toolPage = z.object({ tools: z.array(remoteTool.optional().catch(undefined)), nextCursor: words });

export type RemoteTool = z.output<typeof remoteTool>;

/** One connection to one server. */
export class Connection {
  /** Nothing more can be sent: the process has ended, or the stream that held the session has broken. */
  hasEnded = false;
  #client: Client | undefined;
  #transport: (Transport & { terminateSession?(): Promise<void> }) | undefined;
  #stderr = "";
  readonly #calls = new Set<Promise<unknown>>();

  constructor(
    private readonly config: ServerConfig,
    private readonly way: Way,
    private readonly fetch: Fetch,
    /** Called when the connection ends, or the server's tools change. */
    private readonly changed: () => void,
  ) {}

  get hasSession(): boolean {
    return this.way === "sse" || this.#transport?.sessionId !== undefined;
  }

  get lastWords(): string {
    return oneLine(this.#stderr);
  }

  async #makeTransport(): Promise<Transport> {
    const { command = "", args, env, cwd, url, headers } = this.config;
    if (url) {
      const { SSEClientTransport, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
      const Kind = this.way === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
      return new Kind(new URL(url), { fetch: this.fetch, requestInit: { headers } });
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
    const { Client, SseError } = await import("@modelcontextprotocol/client");
    const listChanged = { tools: { autoRefresh: false, onChanged: this.changed } };
    const versionNegotiation = { mode: this.way === "modern" ? "auto" : "legacy" } as const;
    const client = new Client({ name: "skald", version: "1" }, { listChanged, versionNegotiation });
    const transport = await this.#makeTransport();
    this.#transport = transport;
    await withDeadline(CONNECT_DEADLINE, signal, (bounded) => client.connect(transport, { signal: bounded }));
    client.onclose = () => {
      this.hasEnded = true;
      this.changed();
    };
    // Left alone, the stream would come back as a session that never had its handshake.
    client.onerror = (error) => void (error instanceof SseError && this.close());
    this.#client = client;
  }

  get #connected(): Client {
    if (!this.#client) throw new Error("not connected");
    return this.#client;
  }

  async tools(signal: AbortSignal): Promise<RemoteTool[]> {
    if (!this.#connected.getServerCapabilities()?.tools) return [];
    const tools = new Map<string, RemoteTool>();
    let cursor: string | undefined;
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const params = cursor ? { cursor } : {};
      const page = await this.#connected.request({ method: "tools/list", params }, toolPage, { signal });
      for (const tool of page.tools) if (tool) tools.set(tool.name, tool);
      if (!page.nextCursor || page.nextCursor === cursor) break;
      cursor = page.nextCursor;
    }
    return [...tools.values()];
  }

  call({ name, inputSchema }: RemoteTool, args: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    // With no output schema, a result that departs from it still reaches the model.
    const toolDefinition = { name, inputSchema: { ...inputSchema, type: "object" as const } };
    const options = { signal, toolDefinition, timeout: this.config.timeoutSeconds * SECOND };
    const call = this.#connected.callTool({ name, arguments: args }, options);
    this.#calls.add(call);
    return call.finally(() => this.#calls.delete(call));
  }

  /** Closes once the calls under way have their answers. */
  async retire(): Promise<void> {
    await Promise.allSettled(this.#calls);
    await this.close();
  }

  /** Never rejects: the server may be gone already. */
  async close(): Promise<void> {
    await withDeadline(GOODBYE_DEADLINE, undefined, () => this.#transport?.terminateSession?.()).catch(() => {});
    await this.#transport?.close().catch(() => {});
  }
}
