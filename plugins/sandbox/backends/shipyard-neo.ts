// Shipyard Neo's Bay.
import { clip, describeError, type Finding, oneLine, pause, SECOND, withDeadline, z } from "skald-bot/plugin";
import { type Backend, SandboxDied } from "../backend.ts";
import { quote } from "../shell.ts";
import { type BayOptions, type BayRequest, bayClient, parsed, refusedToken } from "./bay.ts";
import { type Machine, MachineFault, openRemote, REQUEST_DEADLINE } from "./remote.ts";

export interface NeoOptions extends BayOptions {
  profile: string;
}

const EXEC_SECONDS = 45;
const NEEDED = ["shell", "filesystem"];

/** Bay's times are UTC, and mostly do not say so. */
const Moment = z.string().transform((text) => Date.parse(/(Z|[+-]\d\d:\d\d)$/.test(text) ? text : `${text}Z`));
const NeoSandbox = z.object({ id: z.string(), expires_at: Moment });
const Execution = z.object({ success: z.boolean(), output: z.string(), error: z.string().nullish() });
const Profiles = z.object({ items: z.array(z.object({ id: z.string(), capabilities: z.array(z.string()) })) });

/** The container is starting, and the request has not reached it. */
class NotReady extends Error {
  constructor(readonly waitMs: number) {
    super("Shipyard is still starting the sandbox");
  }
}

function errorFor(status: number, body: string): Error {
  const code = /"code":\s*"(\w+)"/.exec(body)?.[1];
  if (status === 401) return refusedToken();
  if (code === "not_found" || code === "sandbox_expired") return new SandboxDied();
  if (code === "session_not_ready") return new NotReady(Number(/"retry_after_ms":\s*(\d+)/.exec(body)?.[1] ?? SECOND));
  const message = `Shipyard answered ${status}: ${clip(oneLine(body), 200)}`;
  return code === "ship_error" || code === "timeout" ? new MachineFault(message) : new Error(message);
}

function addressOf(id: string): string {
  return `/v1/sandboxes/${encodeURIComponent(id)}`;
}

export function neoBackend(options: NeoOptions): Backend {
  const { endpoint, fetch, profile, lifeSeconds } = options;
  const sendOnce = bayClient(options, errorFor);

  async function send(request: BayRequest, signal: AbortSignal): Promise<Response> {
    try {
      return await sendOnce(request, signal);
    } catch (error) {
      if (!(error instanceof NotReady)) throw error;
      await pause(error.waitMs, signal);
      return send(request, signal);
    }
  }

  function machineOf(id: string): Machine {
    const sandbox = addressOf(id);

    async function shell(command: string, signal: AbortSignal): Promise<string> {
      const body = { command, timeout: EXEC_SECONDS };
      const response = await send({ method: "POST", path: `${sandbox}/shell/exec`, body }, signal);
      const { success, output, error } = await parsed(response, Execution);
      if (!success) throw new MachineFault(clip(error || "a command failed", 300));
      return output;
    }

    return {
      exec: (command, signal) => shell(`bash -c ${quote(command)}`, signal),
      async start(command, signal) {
        // Bay has no background calls, and waits for as long as any process holds the call's streams.
        await shell(`setsid -f bash -c ${quote(command)} </dev/null >/dev/null 2>&1`, signal);
      },
      async upload(path, bytes, signal) {
        const body = new FormData();
        body.set("file", new Blob([bytes]), "upload");
        body.set("path", path);
        await parsed(await send({ method: "POST", path: `${sandbox}/filesystem/upload`, body }, signal), z.object({}));
      },
      download: (path, signal) =>
        send({ method: "GET", path: `${sandbox}/filesystem/download?${new URLSearchParams({ path })}` }, signal),
    };
  }

  /** Use renews nothing, and an extension adds to what is left, which is counted by Bay's own clock. */
  async function renew(id: string, signal: AbortSignal): Promise<void> {
    const response = await send({ method: "GET", path: addressOf(id) }, signal);
    const now = new Date(response.headers.get("date") ?? Date.now()).getTime();
    const { expires_at } = await parsed(response, NeoSandbox);
    const body = { extend_by: Math.ceil(lifeSeconds - (expires_at - now) / SECOND) };
    if (body.extend_by <= 0) return;
    await parsed(await send({ method: "POST", path: `${addressOf(id)}/extend_ttl`, body }, signal), NeoSandbox);
  }

  async function examine(signal: AbortSignal): Promise<Omit<Finding, "name">> {
    const { items } = await parsed(await send({ method: "GET", path: "/v1/profiles" }, signal), Profiles);
    const usable = items.filter(({ capabilities }) => NEEDED.every((one) => capabilities.includes(one)));
    if (!usable.some(({ id }) => id === profile)) {
      const fix = `Set SHIPYARD_PROFILE to one of: ${usable.map(({ id }) => id).join(", ") || "none yet"}.`;
      return { status: "fail", detail: `Shipyard Neo has no profile ${profile} with a shell and files`, fix };
    }
    const unsigned = await fetch(`${endpoint}/v1/sandboxes?limit=1`, { signal });
    await unsigned.body?.cancel();
    if (!unsigned.ok) return { status: "ok", detail: `Shipyard Neo at ${endpoint} accepts the token` };
    const fix = "In Bay's config, set security.api_key, and security.allow_anonymous to false.";
    return { status: "warn", detail: `whoever reaches ${endpoint} can read every chat's sandbox without a key`, fix };
  }

  return {
    name: "shipyard_neo",
    async create(signal) {
      const body = { profile, ttl: Math.ceil(lifeSeconds) };
      return (await parsed(await send({ method: "POST", path: "/v1/sandboxes", body }, signal), NeoSandbox)).id;
    },
    async open(id, signal) {
      try {
        await withDeadline(REQUEST_DEADLINE, signal, (bounded) => renew(id, bounded));
      } catch (error) {
        if (error instanceof SandboxDied) return undefined;
        throw error;
      }
      return openRemote(machineOf(id), signal);
    },
    async destroy(id, signal) {
      await send({ method: "DELETE", path: addressOf(id) }, signal).catch((error: unknown) => {
        if (!(error instanceof SandboxDied)) throw error;
      });
    },
    check: (signal) =>
      examine(signal).catch((error: unknown) => ({
        status: "fail",
        detail: `${endpoint}: ${describeError(error)}`,
        fix: "Check SHIPYARD_ENDPOINT and SHIPYARD_ACCESS_TOKEN. For Bay v1, set SANDBOX_PROVIDER=shipyard.",
      })),
  };
}
