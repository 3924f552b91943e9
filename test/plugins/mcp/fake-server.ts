// An MCP server over HTTP that refuses as real ones do: an unknown session, another era, another transport.
import { randomUUID } from "node:crypto";
import { type Handler, sendJson, serve } from "../../support/helpers.ts";

const MODERN = "2026-07-28";
const PAGE = 50;

export const said = (text: string, more = {}) => ({ content: [{ type: "text", text }], ...more });

export class FakeMcp {
  url = "";
  sessions = new Set<string>();
  handshakes = 0;
  lists = 0;
  /** The parameters of the calls that ran. */
  calls = [];
  /** A status with which to turn a method away. */
  refusals: Record<string, number> = {};
  unknownSession = 404;
  answer = (_params): object | Promise<object> => said("done");

  constructor(
    public tools: unknown[],
    readonly isModern: boolean,
  ) {}

  static async start(tools: unknown[], { isModern = false } = {}) {
    const fake = new FakeMcp(tools, isModern);
    fake.url = await serve(fake.handler);
    return fake;
  }

  handler: Handler = async ({ method: verb, headers, body }, response) => {
    let session = String(headers["mcp-session-id"]);
    if (verb === "DELETE") this.sessions.delete(session);
    if (verb !== "POST") return response.writeHead(405).end();
    const { id, method, params } = JSON.parse(body.toString());
    const refuse = (status: number, message: string, code = -32000, data = undefined) =>
      sendJson(response, status, { jsonrpc: "2.0", id, error: { code, message, data } });
    if (this.refusals[method]) return refuse(this.refusals[method], "Not now");
    if (this.isModern) {
      if (params?._meta?.["io.modelcontextprotocol/protocolVersion"] !== MODERN)
        return refuse(400, "Unsupported protocol version", -32022, { supported: [MODERN] });
      if (headers["mcp-method"] !== method) return refuse(400, "Header mismatch", -32020);
      const result = {
        resultType: "complete",
        ttlMs: 0,
        cacheScope: "private",
        ...(await this.#result(method, params)),
      };
      return sendJson(response, 200, { jsonrpc: "2.0", id, result });
    }
    if (method === "initialize") {
      session = randomUUID();
      this.sessions.add(session);
    }
    if (!this.sessions.has(session)) return refuse(this.unknownSession, "No valid session ID provided");
    if (id === undefined) return response.writeHead(202).end();
    const result = await this.#result(method, params);
    sendJson(response, 200, { jsonrpc: "2.0", id, result }, { "mcp-session-id": session });
  };

  #result(method: string, params) {
    const capabilities = { tools: {} };
    if (method === "server/discover") return { supportedVersions: [MODERN], capabilities };
    if (method === "initialize") {
      this.handshakes++;
      return { protocolVersion: "2025-06-18", capabilities, serverInfo: { name: "fake", version: "1" } };
    }
    if (method === "tools/list") {
      this.lists++;
      const end = Number(params?.cursor ?? 0) + PAGE;
      return { tools: this.tools.slice(end - PAGE, end), nextCursor: end < this.tools.length ? `${end}` : undefined };
    }
    this.calls.push(params);
    return this.answer(params);
  }
}
