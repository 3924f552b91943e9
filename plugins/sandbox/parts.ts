// What the plugin gives the runtime once it has a backend.
import { posix } from "node:path";
import {
  type Chat,
  defineTool,
  type Finding,
  type Host,
  type Logger,
  MINUTE,
  type PluginParts,
  pause,
  SECOND,
  type Service,
  type Turn,
  z,
} from "skald-bot/plugin";
import type { SandboxApi } from "./api.ts";
import type { Sandbox } from "./backend.ts";
import { call, LEDGER_KEY } from "./call.ts";
import type { config } from "./config.ts";
import { MAX_RESULT_CHARS } from "./output.ts";
import { Pool } from "./pool.ts";
import type { Provider } from "./provider.ts";
import { type Language, scriptFor } from "./shell.ts";

/** A tool's deadline also covers the calls ahead of it in the chat, and moving files. */
const CALLS_IN_LINE = 4;
const TRANSFER_SECONDS = 180;
const LONGEST_SWEEP_GAP = 15 * SECOND;
const TRIAL_DEADLINE = 10 * SECOND;

export function warnOf(log: Logger, { detail, fix }: Omit<Finding, "name">): void {
  if (fix) log.warn(`Sandbox: ${detail}. ${fix}`);
}

function insideWorkingFolder(path: string): string {
  const plain = posix.normalize(path);
  if (posix.isAbsolute(plain) || /^\.\.?(\/|$)/.test(plain)) throw new Error(`${path} is outside the working folder.`);
  return plain;
}

export function partsFor(
  host: Host<typeof config>,
  { backend, seconds, isRemote, isIsolated }: Provider,
): PluginParts<typeof config> {
  const idleMs = host.config.SANDBOX_IDLE_SECONDS * SECOND;
  const pool = new Pool(host, backend, { idleMs, maxLive: host.config.SANDBOX_MAX_LIVE ?? (isRemote ? 10 : 100) });
  const service: Service = {
    name: "sandbox",
    label: { en: "Sandbox time", "zh-CN": "沙箱时长" },
    unit: "seconds",
    dailyLimit: host.config.GROUP_DAILY_SANDBOX_SECONDS,
    operator: {},
  };
  const variableSources: Parameters<SandboxApi["addVariables"]>[0][] = [];
  const stopping = new AbortController();
  let sweeping: Promise<void> | undefined;
  let works = true;

  const offered = (chat: Chat): boolean => works && chat.has(service) && (isIsolated || !chat.model.isOwn);

  /** Takes its place in the chat's line before it awaits anything, so that calls run in the order made. */
  function inSandbox<Result>(turn: Turn, work: (sandbox: Sandbox, id: string) => Promise<Result>): Promise<Result> {
    const { chat, signal } = turn;
    return chat.exclusively(signal, () => turn.use(service, () => pool.lend(chat.id, signal, work)));
  }

  function run(language: Language, code: string, turn: Turn): Promise<string> {
    return inSandbox(turn, async (sandbox, id) => {
      const variables = await Promise.all(variableSources.map((source) => source(turn.chat.id)));
      const script = scriptFor(language, code, Object.assign({}, ...variables));
      return call(sandbox, id, { script, seconds }, turn);
    });
  }

  async function sweep(): Promise<void> {
    while (!stopping.signal.aborted) {
      await pool.releaseIdle().catch((err: unknown) => host.log.warn({ err }, "could not release idle sandboxes"));
      await pause(Math.min(idleMs, LONGEST_SWEEP_GAP), stopping.signal);
    }
  }

  const provides: SandboxApi = {
    async putFiles(turn, files) {
      if (!offered(turn.chat)) return false;
      const checked = files.map(({ path, bytes }) => ({ path: insideWorkingFolder(path), bytes }));
      await inSandbox(turn, async (sandbox) => {
        for (const { path, bytes } of checked) await sandbox.write(path, bytes, turn.signal);
      });
      return true;
    },
    addVariables: (source) => void variableSources.push(source),
  };

  const timeoutSeconds = CALLS_IN_LINE * seconds + TRANSFER_SECONDS;
  const shared = { offered, timeoutSeconds, maxResultChars: MAX_RESULT_CHARS };
  const network = isIsolated && !isRemote ? " No network." : "";

  return {
    toolGuide: {
      title: { en: "Making things", "zh-CN": "动手制作" },
      tools: {
        run_python: { en: "calculate, chart and make files", "zh-CN": "计算、画图表、生成文件" },
        run_shell: { en: "run commands in the sandbox", "zh-CN": "在沙箱里运行命令" },
      },
    },
    tools: [
      defineTool({
        ...shared,
        name: "run_python",
        description: `Sandboxed; print results. Files persist, variables don't. Attachments: in/. Files in out/ go to the chat.${network}`,
        parameters: z.object({ code: z.string() }),
        run: ({ code }, turn) => run("python", code, turn),
      }),
      defineTool({
        ...shared,
        name: "run_shell",
        description: "Bash, in the same sandbox",
        parameters: z.object({ command: z.string() }),
        run: ({ command }, turn) => run("shell", command, turn),
      }),
    ],
    services: [service],
    provides,
    onConfig(keys) {
      service.dailyLimit = keys.GROUP_DAILY_SANDBOX_SECONDS;
    },
    async onErase({ before }, chat) {
      if (before !== undefined) return;
      await pool.release(chat, AbortSignal.timeout(Math.ceil(timeoutSeconds * SECOND + MINUTE)));
      await chat.storage.delete(LEDGER_KEY);
    },
    doctor: async (signal) => [{ name: "sandbox", ...(await backend.check(signal)) }],
    async start() {
      sweeping = sweep();
      // A service that is down now may be back by the first call.
      if (isRemote) return;
      const finding = await backend.check(AbortSignal.timeout(TRIAL_DEADLINE));
      works = finding.status !== "fail";
      warnOf(host.log, works ? finding : { ...finding, detail: `the tools are off, since ${finding.detail}` });
    },
    async stop() {
      stopping.abort();
      await Promise.all([sweeping, isRemote && pool.releaseOwn()]);
    },
  };
}
