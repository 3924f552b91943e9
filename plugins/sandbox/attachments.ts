// Files on their way into in/.
import { posix } from "node:path";
import { describeError, oneLine, sliceWhole, type Turn } from "skald-bot/plugin";
import { type Sandbox, SandboxDied } from "./backend.ts";

/** With the extension and a number, this keeps a name of any script within a file system's 255 bytes. */
const MAX_STEM_CHARS = 70;
const MAX_EXTENSION_CHARS = 10;

/** A plain file name, like the sender's and unlike those taken. */
export function fileName(sent: string, taken: readonly string[]): string {
  const plain = oneLine(posix.basename(sent.replaceAll("\\", "/")).replace(/[\p{Cc}\p{Cs}]/gu, " "));
  const { name, ext } = posix.parse(/^\.*$/.test(plain) ? "file" : plain);
  const [stem, extension] = [sliceWhole(name, 0, MAX_STEM_CHARS), sliceWhole(ext, 0, MAX_EXTENSION_CHARS)];
  let candidate = stem + extension;
  for (let copy = 2; taken.includes(candidate); copy++) candidate = `${stem}-${copy}${extension}`;
  return candidate;
}

/** Returns what the model should know. A file that cannot be copied does not hold up the others. */
export async function copyAttachments(sandbox: Sandbox, turn: Turn): Promise<string[]> {
  const { chat, attachments, recentAttachments, signal } = turn;
  const names: string[] = [];
  const notes: string[] = [];
  for (const attachment of [...attachments, ...recentAttachments]) {
    const name = fileName(attachment.name, names);
    names.push(name);
    try {
      await sandbox.write(`in/${name}`, await chat.download(attachment, signal), signal);
      notes.push(`Attached: in/${name}`);
    } catch (error) {
      if (signal.aborted || error instanceof SandboxDied) throw error;
      notes.push(`Could not copy ${name} to in/: ${describeError(error)}`);
    }
  }
  return notes;
}
