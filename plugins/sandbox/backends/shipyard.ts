// Shipyard's Bay, API v1. A sandbox's id is its ship's and its session's, joined by a space.
import { randomUUID } from "node:crypto";
import { clip, describeError, oneLine, z } from "skald-bot/plugin";
import { type Backend, SandboxDied } from "../backend.ts";
import { quote } from "../shell.ts";
import { type BayOptions, bayClient, parsed, refusedToken } from "./bay.ts";
import { type Machine, MachineFault, openRemote, REMOTE_FOLDER } from "./remote.ts";

export interface ShipyardOptions extends BayOptions {
  spec: { cpus: number; memory: string };
}

/** Below the 30 s at which Bay cuts a request. */
const EXEC_SECONDS = 28;

const Ship = z.object({ id: z.string() });
const Reply = z.object({ success: z.boolean(), error: z.string().nullish() });
const Execution = Reply.extend({
  data: Reply.extend({ stdout: z.string().nullish(), stderr: z.string().nullish() }).nullish(),
});

/** Bay gives one status several meanings, so its words count too. */
function errorFor(status: number, body: string): Error {
  if (status === 401 || (status === 403 && /authenticat/i.test(body))) return refusedToken();
  if (status === 410 || /Ship not found|does not have access/i.test(body)) return new SandboxDied();
  const message = `Shipyard answered ${status}: ${clip(oneLine(body), 200)}`;
  // 400 is how Bay passes on a ship's failure to answer.
  return status === 400 ? new MachineFault(message) : new Error(message);
}

export function shipyardBackend(options: ShipyardOptions): Backend {
  const { endpoint, spec, lifeSeconds } = options;
  const send = bayClient(options, errorFor);

  function addressOf(id: string): { ship: string; session: string } {
    const [shipId = "", session = ""] = id.split(" ");
    return { ship: `/ship/${encodeURIComponent(shipId)}`, session };
  }

  function machineOf(id: string): Machine {
    const { ship, session } = addressOf(id);

    async function shell(command: string, background: boolean, signal: AbortSignal): Promise<string> {
      const payload = { command: `bash -c ${quote(command)}`, timeout: EXEC_SECONDS, background };
      const body = { type: "shell/exec", payload };
      const response = await send({ method: "POST", path: `${ship}/exec`, session, body }, signal);
      const { data, error } = await parsed(response, Execution);
      if (!data) throw new Error(`Shipyard could not run a command: ${clip(error ?? "", 200)}`);
      if (!data.success) throw new MachineFault(clip(data.error || data.stderr || "a command failed", 300));
      return data.stdout ?? "";
    }

    return {
      exec: (command, signal) => shell(command, false, signal),
      async start(command, signal) {
        await shell(command, true, signal);
      },
      async upload(path, bytes, signal) {
        const body = new FormData();
        body.set("file", new Blob([bytes]), "upload");
        body.set("file_path", path);
        const response = await send({ method: "POST", path: `${ship}/upload`, session, body }, signal);
        const { success, error } = await parsed(response, Reply);
        if (!success) throw new Error(`Shipyard could not store a file: ${clip(error ?? "", 200)}`);
      },
      download: (path, signal) =>
        send({ method: "GET", path: `${ship}/download?${new URLSearchParams({ file_path: path })}`, session }, signal),
    };
  }

  return {
    name: "shipyard",
    async create(signal) {
      // Bay names the home folder, which outlives the ship, after the session's first characters.
      const session = randomUUID();
      // With room for more sessions, Bay would put another chat on the same ship.
      const body = { ttl: Math.ceil(lifeSeconds), max_session_num: 1, spec };
      const ship = await parsed(await send({ method: "POST", path: "/ship", session, body }, signal), Ship);
      return `${ship.id} ${session}`;
    },
    open: (id, signal) => openRemote(machineOf(id), signal),
    async destroy(id, signal) {
      // A ship too broken to empty its home folder must still go.
      await machineOf(id)
        .exec(`chmod -R u+rwX ${REMOTE_FOLDER}; rm -rf ${REMOTE_FOLDER}`, signal)
        .catch(() => {});
      await send({ method: "DELETE", path: addressOf(id).ship }, signal).catch((error: unknown) => {
        if (!(error instanceof SandboxDied)) throw error;
      });
    },
    async check(signal) {
      // Bay looks at the token first, and only Bay v1 knows what a ship is.
      const answer = await send({ method: "GET", path: `/ship/${randomUUID()}` }, signal).then(
        () => new Error("it does not answer as Bay v1 does"),
        (error: unknown) => error,
      );
      if (answer instanceof SandboxDied) return { status: "ok", detail: `Shipyard at ${endpoint} accepts the token` };
      const fix =
        "Check SHIPYARD_ENDPOINT and SHIPYARD_ACCESS_TOKEN. For Shipyard Neo, set SANDBOX_PROVIDER=shipyard_neo.";
      return { status: "fail", detail: `${endpoint}: ${describeError(answer)}`, fix };
    },
  };
}
