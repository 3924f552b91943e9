// A real Synapse on loopback, with no federation and no key servers, and people who use it. It needs no test runner.
import { execFile, spawn } from "node:child_process";
import { createHmac, randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const START_SECONDS = 180;
const PASSWORD = "only-on-loopback";
const UNLIMITED = { per_second: 10_000, burst_count: 10_000 };
const q = encodeURIComponent;

export class Person {
  constructor(
    readonly url: string,
    readonly id: string,
    readonly name: string,
    readonly token: string,
    readonly device: string,
  ) {}

  /** `route` is below the client API. A refusal throws. */
  async call(method: string, route: string, body = undefined) {
    const headers = { authorization: `Bearer ${this.token}` };
    const response = await fetch(`${this.url}/_matrix/client/v3${route}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    const answer = await response.json();
    if (!response.ok) throw new Error(`${method} ${route}: ${answer.errcode} ${answer.error}`);
    return answer;
  }

  /** The same account on another device. */
  async logIn() {
    const login = { type: "m.login.password", identifier: { type: "m.id.user", user: this.id }, password: PASSWORD };
    const { access_token, device_id } = await this.call("POST", "/login", login);
    return new Person(this.url, this.id, this.name, access_token, device_id);
  }

  /** Makes a room that anyone may join, unless `options` say otherwise, and has the members join it. */
  async createRoom(members: Person[] = [], options = {}): Promise<string> {
    const { room_id } = await this.call("POST", "/createRoom", { preset: "public_chat", name: "Talk", ...options });
    for (const member of members) await member.join(room_id);
    return room_id;
  }

  /** Opens a private chat as clients do. */
  inviteToPrivate(other: Person, options = {}) {
    const direct = { preset: "trusted_private_chat", name: undefined, is_direct: true, invite: [other.id] };
    return this.createRoom([], { ...direct, ...options });
  }

  join(room: string) {
    return this.call("POST", `/join/${q(room)}`, {});
  }

  /** Such as "invite", "kick" or "leave". */
  act(room: string, verb: string, other?: Person) {
    return this.call("POST", `/rooms/${q(room)}/${verb}`, { user_id: other?.id });
  }

  async send(room: string, type: string, content: object): Promise<string> {
    return (await this.call("PUT", `/rooms/${q(room)}/send/${type}/${randomUUID()}`, content)).event_id;
  }

  say(room: string, body: string, more = {}) {
    return this.send(room, "m.room.message", { msgtype: "m.text", body, "m.mentions": {}, ...more });
  }

  mention(room: string, other: Person, text: string, more = {}) {
    return this.say(room, `${other.name}: ${text}`, { "m.mentions": { user_ids: [other.id] }, ...more });
  }

  edit(room: string, id: string, body: string) {
    const relation = { rel_type: "m.replace", event_id: id };
    return this.say(room, `* ${body}`, { "m.new_content": { msgtype: "m.text", body }, "m.relates_to": relation });
  }

  redact(room: string, id: string) {
    return this.call("PUT", `/rooms/${q(room)}/redact/${q(id)}/${randomUUID()}`, {});
  }

  /** Reads a state event's content, or sets it. */
  state(room: string, type: string, content = undefined, key = "") {
    return this.call(content ? "PUT" : "GET", `/rooms/${q(room)}/state/${type}/${q(key)}`, content);
  }

  async membership(room: string, other: Person) {
    return (await this.state(room, "m.room.member", undefined, other.id).catch(() => ({}))).membership;
  }

  async invitations(): Promise<string[]> {
    return Object.keys((await this.call("GET", "/sync")).rooms?.invite ?? {});
  }

  /** All that someone has sent to a room, apart from state, oldest first. */
  async eventsOf(room: string, sender: Person) {
    const filter = q(JSON.stringify({ senders: [sender.id] }));
    const { chunk } = await this.call("GET", `/rooms/${q(room)}/messages?dir=b&limit=1000&filter=${filter}`);
    return chunk.filter((event) => event.state_key === undefined).reverse();
  }

  /** Someone's messages as a client shows them: `{ id, text, content, relation }`, edited, less the deleted ones. */
  async shown(room: string, sender: Person) {
    const messages = new Map();
    for (const { event_id: id, type, content } of await this.eventsOf(room, sender)) {
      const [relation, next] = [content["m.relates_to"], content["m.new_content"]];
      if (type !== "m.room.message" || content.body === undefined) continue;
      if (next) Object.assign(messages.get(relation.event_id) ?? {}, { text: next.body, content: next });
      else messages.set(id, { id, text: content.body, content, relation });
    }
    return [...messages.values()];
  }

  async upload(bytes: Uint8Array): Promise<string> {
    const headers = { authorization: `Bearer ${this.token}`, "content-type": "application/octet-stream" };
    const response = await fetch(`${this.url}/_matrix/media/v3/upload`, { method: "POST", headers, body: bytes });
    return (await response.json()).content_uri;
  }

  async download(mxc: string) {
    const headers = { authorization: `Bearer ${this.token}` };
    const response = await fetch(mxc.replace("mxc://", `${this.url}/_matrix/client/v1/media/download/`), { headers });
    return Buffer.from(await response.arrayBuffer());
  }
}

function configIn(home: string, port: number) {
  const unlimited = (...names: string[]) => Object.fromEntries(names.map((name) => [name, UNLIMITED]));
  return {
    server_name: "skald.test",
    report_stats: false,
    listeners: [{ type: "http", port, bind_addresses: ["127.0.0.1"], resources: [{ names: ["client"] }] }],
    trusted_key_servers: [],
    federation_domain_whitelist: [],
    send_federation: false,
    database: { name: "sqlite3", args: { database: ":memory:" } },
    media_store_path: join(home, "media"),
    signing_key: `ed25519 test ${randomBytes(32).toString("base64").replace("=", "")}`,
    macaroon_secret_key: randomUUID(),
    log_config: join(home, "log.json"),
    registration_shared_secret: PASSWORD,
    bcrypt_rounds: 4,
    presence: { enabled: false },
    // So that a few messages make a gap, and a second bot on one token gets no answer that was meant for the first.
    filter_timeline_limit: 10,
    caches: { sync_response_cache_duration: 0 },
    ...unlimited("rc_message", "rc_registration", "rc_room_creation", "rc_joins_per_room", "rc_media_create"),
    rc_login: unlimited("address", "account"),
    rc_joins: unlimited("local"),
    rc_invites: unlimited("per_room", "per_user", "per_issuer"),
  };
}

/** Installs it at first use, and starts it. `config` replaces keys of its own. The caller must `stop` it. */
export async function startSynapse(config = {}) {
  const executable = (await promisify(execFile)("scripts/services/synapse.sh")).stdout.trim();
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const [url, home] = [`http://127.0.0.1:${port}`, mkdtempSync(join(tmpdir(), "skald-synapse-"))];
  writeFileSync(join(home, "log.json"), JSON.stringify({ version: 1, root: { level: "ERROR" } }));
  writeFileSync(join(home, "config.json"), JSON.stringify({ ...configIn(home, port), ...config }));
  const child = spawn(executable, ["-c", "config.json"], { cwd: home, env: { PATH: process.env.PATH } });
  const exit = once(child, "close");
  let log = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (data) => {
      log = (log + data).slice(-2000);
    });
  }

  async function stop() {
    child.kill("SIGKILL");
    await exit;
    rmSync(home, { recursive: true, force: true });
  }

  async function register(name: string, admin = false) {
    const [route, username] = [
      `${url}/_synapse/admin/v1/register`,
      `${name.toLowerCase()}-${randomBytes(3).toString("hex")}`,
    ];
    const { nonce } = await (await fetch(route)).json();
    const signed = [nonce, username, PASSWORD, admin ? "admin" : "notadmin"].join("\0");
    const mac = createHmac("sha1", PASSWORD).update(signed).digest("hex");
    const body = JSON.stringify({ nonce, username, displayname: name, password: PASSWORD, admin, mac });
    const account = await (await fetch(route, { method: "POST", body })).json();
    return new Person(url, account.user_id, name, account.access_token, account.device_id);
  }

  /** A new account with that display name. */
  const person = (name: string) => register(name);

  /** Gives an account a rate limit of its own, by the call that docs/matrix.md shows. */
  async function limit({ id }: Person, rate: { messages_per_second: number; burst_count: number }) {
    const headers = { authorization: `Bearer ${(await register("Root", true)).token}` };
    const route = `${url}/_synapse/admin/v1/users/${q(id)}/override_ratelimit`;
    const response = await fetch(route, { method: "POST", headers, body: JSON.stringify(rate) });
    if (!response.ok) throw new Error(await response.text());
  }

  for (const end = performance.now() + START_SECONDS * 1000; ; await sleep(100)) {
    if ((await fetch(`${url}/health`).catch(() => undefined))?.ok) return { url, person, limit, stop };
    if (child.exitCode !== null || performance.now() > end) {
      await stop();
      throw new Error(`Synapse did not start: ${log}`);
    }
  }
}
