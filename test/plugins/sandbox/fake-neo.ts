// Shipyard Neo's Bay, with the containers behind it.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import * as z from "zod";
import { type Handler, readForm, sendJson, serve } from "../../support/helpers.ts";
import { SHIPYARD_TOKEN } from "./fake-shipyard.ts";
import { Machine } from "./machine.ts";

const PROFILES = [
  { id: "python-default", capabilities: ["filesystem", "shell", "python"] },
  { id: "browser", capabilities: ["browser"] },
].map((profile) => ({ ...profile, image: "ship", resources: { cpus: 1, memory: "1g" }, idle_timeout: 1800 }));

const Creation = z.object({ profile: z.string().default("python-default"), ttl: z.int().positive() });
const Extension = z.object({ extend_by: z.int().positive() });
const Execution = z.object({ command: z.string(), timeout: z.int().min(1).max(300).default(30) });

/** As Python writes a time in UTC: with no zone. */
const stamp = (at: number) => new Date(at).toISOString().replace("Z", "000");

function refuse(status: number, code: string, message = code, details = undefined): never {
  throw Object.assign(new Error(message), { status, error: { code, message, details } });
}

export class FakeNeo {
  machines = new Map<string, Machine>();
  expiries = new Map<string, number>();
  allowsAnonymous = false;
  /** How far its clock is ahead of the bot's. */
  aheadMs = 3_600_000;
  url = "";
  #started = new Set<string>();

  static async start() {
    const fake = new FakeNeo();
    fake.url = await serve(fake.#handler);
    return fake;
  }

  get config() {
    return { SANDBOX_PROVIDER: "shipyard_neo", SHIPYARD_ENDPOINT: this.url, SHIPYARD_ACCESS_TOKEN: SHIPYARD_TOKEN };
  }

  now() {
    return Date.now() + this.aheadMs;
  }

  #handler: Handler = async (request, response) => {
    response.setHeader("date", new Date(this.now()).toUTCString());
    try {
      const [status, body] = await this.#route(request);
      if (!body || Buffer.isBuffer(body)) response.writeHead(status).end(body);
      else sendJson(response, status, body);
    } catch ({ status = 422, error, issues }) {
      sendJson(response, status, error ? { error } : { detail: issues });
    }
  };

  async #route(request) {
    const { pathname, searchParams } = new URL(request.url, this.url);
    const [, kind, id, action = ""] = /^\/v1\/(sandboxes|profiles)(?:\/([^/]+)(?:\/(.+))?)?$/.exec(pathname) ?? [];
    const json = (schema) => schema.parse(JSON.parse(request.body.toString()));
    if (!kind) return [404, { detail: "Not Found" }];
    if (!this.allowsAnonymous && request.headers.authorization !== `Bearer ${SHIPYARD_TOKEN}`)
      refuse(401, "unauthorized");
    if (kind === "profiles") return [200, { items: PROFILES }];
    if (!id) return request.method === "GET" ? [200, { items: [], next_cursor: null }] : this.#create(json(Creation));
    if (!this.expiries.has(id)) refuse(404, "not_found", `Sandbox not found: ${id}`);

    const machine = this.machines.get(id);
    const route = `${request.method} ${action}`.trim();
    if (route === "GET") return [200, this.#describe(id)];
    if (route === "DELETE") {
      machine.kill();
      this.expiries.delete(id);
      return [204];
    }
    if (this.expiries.get(id) < this.now()) refuse(409, "sandbox_expired");
    if (route === "POST extend_ttl") {
      this.expiries.set(id, this.expiries.get(id) + json(Extension).extend_by * 1000);
      return [200, this.#describe(id)];
    }
    if (!this.#started.has(id) && this.#started.add(id))
      refuse(503, "session_not_ready", "Session is starting", { retry_after_ms: 10 });
    if (!machine.alive) refuse(502, "ship_error");
    if (route === "POST shell/exec") return [200, await this.#exec(machine, json(Execution))];

    const form = route === "POST filesystem/upload" ? readForm(request) : undefined;
    if (!form && route !== "GET filesystem/download") return [404, { detail: "Not Found" }];
    const given = z.string().parse(form ? form.path : searchParams.get("path"));
    const path = (!given.startsWith("/") && machine.locate(given)) || refuse(400, "invalid_path");
    if (form) {
      machine.store(path, form.file.bytes);
      return [200, { status: "ok", path: given, size: form.file.bytes.length }];
    }
    if (/[\u0100-\uffff][^/]*$/.test(path)) refuse(500, "internal_error");
    return existsSync(path) ? [200, readFileSync(path)] : refuse(404, "file_not_found");
  }

  #create({ profile, ttl }) {
    if (!PROFILES.some(({ id }) => id === profile)) refuse(400, "validation_error", `Invalid profile: ${profile}`);
    const id = `sandbox-${randomUUID().slice(-12)}`;
    this.machines.set(id, new Machine());
    this.expiries.set(id, this.now() + ttl * 1000);
    return [201, this.#describe(id)];
  }

  #describe(id: string) {
    const { id: profile, capabilities } = PROFILES[0];
    const times = { created_at: stamp(this.now()), expires_at: stamp(this.expiries.get(id)), idle_expires_at: null };
    return { id, status: "idle", profile, capabilities, cargo_id: `cargo-${id}`, ...times };
  }

  /** It waits for the streams to close, and so for any process that holds them. */
  async #exec(machine: Machine, { command, timeout }) {
    const child = machine.spawn(`cd ${machine.home} && ${command}`);
    const closed = once(child, "close", { signal: AbortSignal.timeout(timeout * 1000) });
    const ended = await Promise.all([closed, text(child.stdout), text(child.stderr)]).catch(() => undefined);
    if (!machine.alive) refuse(502, "ship_error");
    const lost = (error: string) => ({ success: false, output: "", error, exit_code: -1 });
    if (!ended) return lost("Command timed out");
    const [[code], stdout, stderr] = ended;
    if (`${stdout}${stderr}`.includes("\ufffd")) return lost("'utf-8' codec can't decode byte");
    return { success: code === 0, output: stdout.trim(), error: stderr.trim() || null, exit_code: code };
  }
}
