// Shipyard's Bay v1, with the ships behind it.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import * as z from "zod";
import { type Handler, readForm, sendJson, serve } from "../../support/helpers.ts";
import { Machine } from "./machine.ts";

export const SHIPYARD_TOKEN = "bay-access-token-0001";

const Creation = z.strictObject({
  ttl: z.int().positive(),
  max_session_num: z.int().positive().optional(),
  spec: z.strictObject({ cpus: z.number().positive().optional(), memory: z.string().optional() }).optional(),
});
const Execution = z.strictObject({
  type: z.literal("shell/exec"),
  payload: z.object({ command: z.string(), timeout: z.int().default(30), background: z.boolean().optional() }),
});

export class FakeShipyard {
  machines = new Map<string, Machine>();
  sessions = new Map<string, string>();
  creations = [];
  url = "";

  static async start() {
    const fake = new FakeShipyard();
    fake.url = await serve(fake.#handler);
    return fake;
  }

  get config() {
    return { SANDBOX_PROVIDER: "shipyard", SHIPYARD_ENDPOINT: this.url, SHIPYARD_ACCESS_TOKEN: SHIPYARD_TOKEN };
  }

  #handler: Handler = async (request, response) => {
    const fail = (status: number, detail: unknown) => sendJson(response, status, { detail });
    const { pathname, searchParams } = new URL(request.url, this.url);
    const [, root, id, action] = pathname.split("/");
    if (root !== "ship") return fail(404, "Not Found");
    if (request.headers.authorization !== `Bearer ${SHIPYARD_TOKEN}`) return fail(401, "Invalid access token");
    const machine = this.machines.get(id);

    if (id && !action) {
      if (!this.sessions.has(id)) return fail(404, "Ship not found");
      if (request.method === "GET") return sendJson(response, 200, { id, status: Number(machine.alive) });
      machine.kill();
      this.sessions.delete(id);
      return response.writeHead(204).end();
    }

    const session = request.headers["x-session-id"] as string;
    if (!session) return fail(422, [{ type: "missing", loc: ["header", "X-SESSION-ID"] }]);
    if (!id) {
      const { data, error } = Creation.safeParse(JSON.parse(request.body.toString()));
      if (error) return fail(422, error.issues);
      const made = randomUUID();
      this.creations.push(data);
      this.machines.set(made, new Machine());
      this.sessions.set(made, session);
      return sendJson(response, 201, { id: made, status: 1, ttl: data.ttl });
    }

    if (!machine?.alive) return fail(action === "exec" ? 400 : 404, "Ship not found or not running");
    if (this.sessions.get(id) !== session) return fail(400, "Session does not have access to this ship");
    if (action === "exec") return this.#exec(machine, request, response);
    const form = action === "upload" ? readForm(request) : undefined;
    const path = machine.locate(form?.file_path ?? searchParams.get("file_path"));
    if (!path) return fail(403, "Access denied: path must be within workspace");
    if (!form && /[\u0100-\uffff][^/]*$/.test(path)) return fail(500, "File download failed: 'latin-1' codec");
    if (!form) return existsSync(path) ? response.end(readFileSync(path)) : fail(404, "File not found");
    machine.store(path, form.file.bytes);
    sendJson(response, 200, { success: true, message: "File uploaded successfully", file_path: path });
  };

  async #exec(machine: Machine, request, response) {
    const { data, error } = Execution.safeParse(JSON.parse(request.body.toString()));
    if (error) return sendJson(response, 422, { detail: error.issues });
    const { command, timeout, background } = data.payload;
    const child = machine.spawn(command);
    const answer = (code: number, stdout = "", stderr = "", fault = null) => {
      const outcome = { success: code === 0, return_code: code, stdout, stderr, pid: child.pid, error: fault };
      sendJson(response, 200, { success: true, data: outcome, error: null });
    };
    if (background) return answer(0);

    // Bay's own limit applies whatever the request says.
    const closed = once(child, "close", { signal: AbortSignal.timeout(Math.min(timeout, 30) * 1000) });
    const ended = await Promise.all([closed, text(child.stdout), text(child.stderr)]).catch(() => undefined);
    if (!machine.alive) return sendJson(response, 400, { detail: "Connection error: Server disconnected" });
    if (!ended && timeout >= 30) return sendJson(response, 400, { detail: "Request timeout" });
    if (!ended) return answer(-1, "", "", "Command timed out");
    const [[code], stdout, stderr] = ended;
    if (`${stdout}${stderr}`.includes("\ufffd")) return answer(-1, "", "", "'utf-8' codec can't decode byte");
    answer(code, stdout, stderr);
  }
}
