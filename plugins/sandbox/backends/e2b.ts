import type { Sandbox as E2bSandbox } from "e2b";
import { clip, describeError, SECOND, ServiceRefusal } from "skald-bot/plugin";
import { type Backend, SandboxDied } from "../backend.ts";
import { MAX_REPLY_BYTES, type Machine, MachineFault, openRemote } from "./remote.ts";

type Sdk = Omit<typeof import("e2b"), "default">;

export interface E2bOptions {
  apiKey: string;
  template: string;
  apiUrl?: string;
  sandboxUrl?: string;
  proxy?: string;
  /** E2B ends a sandbox by itself this long after it was last opened. */
  lifeSeconds: number;
  /** Shown on E2B's dashboard. */
  installationId: string;
}

/** Loads the SDK at first use, and says what its refusals mean. */
async function withSdk<Result>(work: (sdk: Sdk) => Promise<Result>): Promise<Result> {
  const sdk = await import("e2b");
  try {
    return await work(sdk);
  } catch (error) {
    if (error instanceof sdk.AuthenticationError)
      throw new ServiceRefusal("E2B refused the bot's key (E2B_API_KEY).", { keyFault: true });
    if (error instanceof sdk.RateLimitError || error instanceof sdk.ServiceBusyError)
      throw new ServiceRefusal("E2B has no room for this now. Try again in a few minutes.");
    throw error;
  }
}

function machineOf(sdk: Sdk, sandbox: E2bSandbox): Machine {
  /** The SDK reports a dead sandbox in several ways, some of them as a timeout, so this asks. */
  async function explained<Result>(request: Promise<Result>, signal: AbortSignal): Promise<Result> {
    try {
      return await request;
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof sdk.CommandExitError) throw new MachineFault(clip(error.stderr || error.message, 300));
      throw (await sandbox.isRunning({ signal }).catch(() => true)) ? error : new SandboxDied();
    }
  }

  return {
    async exec(command, signal) {
      // Commands run in a login shell, whose profile the sandbox's code can rewrite to print without end.
      let printed = 0;
      const count = (text: string): void => {
        printed += text.length;
        if (printed > MAX_REPLY_BYTES) throw new MachineFault("the sandbox's shell prints too much");
      };
      const running = sandbox.commands.run(command, { signal, onStdout: count, onStderr: count });
      return (await explained(running, signal)).stdout;
    },
    async start(command, signal) {
      const starting = sandbox.commands.run(command, { signal, background: true, timeoutMs: 0 });
      await (await explained(starting, signal)).disconnect();
    },
    async upload(path, bytes, signal) {
      await explained(sandbox.files.write(path, new Blob([bytes]), { signal }), signal);
    },
    download: async (path, signal) =>
      new Response(await explained(sandbox.files.read(path, { format: "stream", signal }), signal)),
  };
}

export function e2bBackend({ template, lifeSeconds, installationId, ...connection }: E2bOptions): Backend {
  const timeoutMs = lifeSeconds * SECOND;
  return {
    name: "e2b",
    create: (signal) =>
      withSdk(async ({ Sandbox }) => {
        const metadata = { skald: installationId };
        return (await Sandbox.create(template, { ...connection, timeoutMs, metadata, signal })).sandboxId;
      }),
    open: (id, signal) =>
      withSdk(async (sdk) => {
        try {
          const sandbox = await sdk.Sandbox.connect(id, { ...connection, timeoutMs, signal });
          return await openRemote(machineOf(sdk, sandbox), signal);
        } catch (error) {
          if (error instanceof sdk.SandboxNotFoundError) return undefined;
          throw error;
        }
      }),
    async destroy(id, signal) {
      await withSdk(({ Sandbox }) => Sandbox.kill(id, { ...connection, signal }));
    },
    async check(signal) {
      try {
        await withSdk(({ Sandbox }) => Sandbox.list({ ...connection, limit: 1 }).nextItems({ signal }));
        return { status: "ok", detail: "E2B accepts the key" };
      } catch (error) {
        const fix = "Check E2B_API_KEY on E2B's dashboard, and that this machine can reach E2B.";
        return { status: "fail", detail: describeError(error), fix };
      }
    },
  };
}
