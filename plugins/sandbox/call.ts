// One call of run_python or run_shell, from the attachments to the result.
import { describeError, type Turn } from "skald-bot/plugin";
import { copyAttachments } from "./attachments.ts";
import type { Job, Outcome, Sandbox } from "./backend.ts";
import { deliver, listOut } from "./deliveries.ts";
import { missingGlyphs } from "./fonts.ts";
import { MAX_RESULT_CHARS, TO_SEE_MORE } from "./output.ts";

export const LEDGER_KEY = "ledger";

/** What has passed between a chat and its sandbox. It outlives the sandbox, so a new one can be told from the old. */
interface Ledger {
  sandboxId: string;
  /** Stands for the message whose attachments were copied last. */
  copied?: string;
  /** The versions of the files in out/ that have been dealt with. */
  seen: string[];
}

function statusOf(ending: Outcome["ending"], { seconds }: Job): string {
  if (ending === "timeout") return `Killed at the time limit of ${seconds} s.`;
  if (ending === "out of memory") return "Killed for using too much memory.";
  return `Exit code ${ending.exitCode}.`;
}

export async function call(sandbox: Sandbox, sandboxId: string, job: Job, turn: Turn): Promise<string> {
  const { chat, signal } = turn;
  const earlier = await chat.storage.get<Ledger>(LEDGER_KEY);
  const ledger: Ledger = earlier?.sandboxId === sandboxId ? earlier : { sandboxId, seen: [] };
  const notes =
    earlier && earlier !== ledger
      ? ["This is a new sandbox: the last one ended, and what was left in it is gone."]
      : [];

  const message = JSON.stringify([turn.messageId, ...turn.attachments.map(({ fileId }) => fileId)]);
  if (ledger.copied !== message) {
    notes.push(...(await copyAttachments(sandbox, turn)));
    ledger.copied = message;
    await chat.storage.set(LEDGER_KEY, ledger);
  }

  const { output, ending } = await sandbox.run(job, signal);

  try {
    const files = await listOut(sandbox, signal);
    const fresh = files.filter(({ version }) => !ledger.seen.includes(version));
    notes.push(...(await deliver(fresh, sandbox, turn)));
    await chat.storage.set(LEDGER_KEY, { ...ledger, seen: files.map(({ version }) => version) });
  } catch (error) {
    signal.throwIfAborted();
    notes.push(`Could not look in out/: ${describeError(error)}`);
  }

  notes.push(...missingGlyphs(output));
  // The runtime cuts the middle of a long result, so all but the output comes first.
  const result = (): string =>
    [statusOf(ending, job), ...notes, output ? `Output:\n${output}` : "No output."].join("\n");
  const isCut = result().length > Math.min(MAX_RESULT_CHARS, turn.maxResultChars);
  if (isCut && !turn.hasTool("read_tool_result")) notes.push(`The output is cut; ${TO_SEE_MORE}.`);
  return result();
}
