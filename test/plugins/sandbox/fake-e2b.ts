// E2B's control plane and its in-sandbox daemon, as the real SDK speaks to them.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { type Handler, readForm, sendJson, serve } from "../../support/helpers.ts";
import { Machine } from "./machine.ts";

export const E2B_KEY = "e2b_0123456789abcdef0123456789abcdef01234567";
const LONGEST_LIFE = 3600;

function frame(flag: number, message: object) {
  const json = Buffer.from(JSON.stringify(message));
  const head = Buffer.from([flag, 0, 0, 0, 0]);
  head.writeUInt32BE(json.length, 1);
  return Buffer.concat([head, json]);
}

export class FakeE2b {
  machines = new Map<string, Machine>();
  /** The seconds of life asked for, by create and connect. */
  lives: number[] = [];
  templates: string[] = [];
  url = "";

  static async start() {
    const fake = new FakeE2b();
    fake.url = await serve((request, response) =>
      request.headers["e2b-sandbox-id"] ? fake.#daemon(request, response) : fake.#control(request, response),
    );
    return fake;
  }

  get config() {
    return { E2B_API_KEY: E2B_KEY, E2B_API_URL: this.url, E2B_SANDBOX_URL: this.url };
  }

  #control: Handler = (request, response) => {
    const fail = (code: number, message: string) => sendJson(response, code, { code, message });
    if (request.headers["x-api-key"] !== E2B_KEY) return fail(401, "Invalid API key");
    const route = `${request.method} ${request.url.split("?")[0]}`;
    if (route === "GET /v2/sandboxes") return sendJson(response, 200, []);

    const { timeout, templateID } = JSON.parse(request.body.toString() || "{}");
    if (timeout > LONGEST_LIFE) return fail(400, "Timeout cannot be greater than 1 hours");
    if (timeout) this.lives.push(timeout);
    const describe = (status: number, id: string) =>
      sendJson(response, status, { sandboxID: id, envdVersion: "0.6.10", envdAccessToken: `token-${id}` });
    if (route === "POST /v2/sandboxes") {
      if (!["base", "code-interpreter-v1"].includes(templateID)) return fail(404, `template '${templateID}' not found`);
      this.templates.push(templateID);
      const id = randomUUID();
      this.machines.set(id, new Machine());
      return describe(201, id);
    }

    const id = /sandboxes\/([\w-]+)/.exec(route)?.[1];
    const machine = this.machines.get(id);
    if (!machine?.alive) return fail(404, "sandbox not found");
    if (route === `POST /v2/sandboxes/${id}/connect`) return describe(200, id);
    if (route !== `DELETE /sandboxes/${id}`) return fail(404, "no such route");
    machine.kill();
    response.writeHead(204).end();
  };

  #daemon: Handler = (request, response) => {
    const fail = (code: number, message: string) => sendJson(response, code, { code, message });
    const id = String(request.headers["e2b-sandbox-id"]);
    const machine = this.machines.get(id);
    if (!machine?.alive) return fail(502, "The sandbox was not found");
    const { pathname, searchParams } = new URL(request.url, this.url);
    if (pathname === "/health") return response.writeHead(204).end();
    if (request.headers["x-access-token"] !== `token-${id}`) return fail(401, "invalid access token");
    if (pathname === "/process.Process/Start") return this.#run(machine, request, response);

    const path = machine.locate(searchParams.get("path") ?? "");
    if (pathname !== "/files" || !path) return fail(404, "not found");
    if (request.method === "GET")
      return existsSync(path) ? response.end(readFileSync(path)) : fail(404, "no such file");
    machine.store(path, readForm(request).file.bytes);
    sendJson(response, 200, [{ name: path.split("/").at(-1), type: "file", path }]);
  };

  async #run(machine: Machine, request, response) {
    const child = machine.spawn(JSON.parse(request.body.subarray(5).toString()).process.args.at(-1));
    response.writeHead(200, { "content-type": "application/connect+json" });
    response.write(frame(0, { event: { start: { pid: child.pid } } }));
    for (const name of ["stdout", "stderr"])
      child[name].on("data", (data) =>
        response.write(frame(0, { event: { data: { [name]: data.toString("base64") } } })),
      );
    const [exitCode] = await once(child, "close");
    if (!machine.alive) return response.destroy();
    response.write(frame(0, { event: { end: { exitCode: exitCode ?? -1, exited: true, status: "exited" } } }));
    response.end(frame(2, {}));
  }
}
