// The memories, resources and skills that a chat's account should hold, and how each gets there.
import { type Chat, describeError, z } from "skald-bot/plugin";
import { MAX_FACTS } from "../facts.ts";
import type { Memory } from "../memory.ts";
import type { Fact } from "../store/facts.ts";
import type { Bundle, Resource } from "../store/resources.ts";
import { texts } from "../texts.ts";
import { redactedZip } from "../zip.ts";
import { type Client, unless, VikingError } from "./client.ts";
import { BUNDLES, DOCUMENTS, factUri, folderOf, SESSIONS, SKILLS, versionOf } from "./layout.ts";

const FILES_PER_WRITE = 50;

export interface Copy {
  version: string;
  /** The server calls its chat model for it, in a task that counts against the budget. */
  paid?: boolean;
  /** Safe to repeat. Returns the id of the task, if it started one. */
  send(client: Client, signal: AbortSignal): Promise<string | undefined>;
  /** Follows the server's refusal, which no retry would change. */
  refused?(cause: string): Promise<void>;
}

export function factCopy(fact: Fact): [string, Copy] {
  const uri = factUri(fact);
  const content = fact.about && !fact.uri ? `${fact.about.name}: ${fact.content}` : fact.content;
  const send = async (client: Client) => void (await client.write(folderOf(uri), [{ uri, content }]));
  return [uri, { version: versionOf(content), send }];
}

function documentCopy(memory: Memory, chat: Chat, { id }: Resource): [string, Copy] {
  const folder = `${DOCUMENTS}/${id}`;
  async function send(client: Client): Promise<undefined> {
    const passages = (await memory.resources(chat).passagesOf(id)).filter(({ text }) => text.trim());
    const files = passages.map((passage) => ({ uri: `${folder}/${passage.id}.md`, content: passage.text }));
    while (files.length) await client.write(folder, files.splice(0, FILES_PER_WRITE));
  }
  return [folder, { version: "sent", send }];
}

function bundleCopy(memory: Memory, chat: Chat, { id, title }: Resource, bundle: Bundle): [string, Copy] {
  const to = `${BUNDLES}/${id}`;
  // Final, like the server's own refusal, but not worded as its answer.
  const unusable = (error: unknown): Promise<never> =>
    Promise.reject(Object.assign(new VikingError(400, ""), { message: describeError(error) }));
  async function sourceIn(client: Client, signal: AbortSignal): Promise<object> {
    if ("git" in bundle) return memory.host.guard.check(bundle.git).then(() => ({ path: bundle.git }), unusable);
    const form = new FormData();
    const zip = await chat
      .download(bundle.zip, signal)
      .then((bytes) => redactedZip(bytes, (text) => chat.redact(text), signal))
      .catch(unusable);
    form.append("file", new Blob([zip]), "folder.zip");
    return z.object({ temp_file_id: z.string() }).parse(await client.call("POST", "/resources/temp_upload", form));
  }
  const copy: Copy = {
    version: "sent",
    paid: true,
    send: async (client, signal) =>
      client.start("/resources", { ...(await sourceIn(client, signal)), to, wait: false }),
    async refused(cause) {
      await memory.resources(chat).remove(id);
      await chat.send(texts[chat.locale].notAdded(`${title}: ${cause}`));
    },
  };
  return [to, copy];
}

function skillCopy({ name, source }: { name: string; source: string }): [string, Copy] {
  const send = (client: Client) => client.start("/skills", { data: source, wait: false });
  return [`${SKILLS}/${name}`, { version: versionOf(source), paid: true, send }];
}

/** By URI. */
export async function wantedCopies(memory: Memory, chat: Chat): Promise<Map<string, Copy>> {
  const skills = (await memory.skills?.installedIn(chat.id)) ?? [];
  return new Map([
    ...(await memory.facts(chat).after(0, MAX_FACTS)).map(factCopy),
    ...(await memory.resources(chat).list()).map((resource) =>
      resource.bundle ? bundleCopy(memory, chat, resource, resource.bundle) : documentCopy(memory, chat, resource),
    ),
    ...skills.map(skillCopy),
  ]);
}

export async function removeCopy(client: Client, uri: string): Promise<void> {
  if (uri.startsWith(SKILLS)) await client.call("DELETE", `/skills${uri.slice(SKILLS.length)}`).catch(unless(404));
  else if (uri !== SESSIONS) await client.remove(uri);
  else
    for (const { rel_path } of await client.tree(uri, 1))
      await client.call("DELETE", `/sessions/${rel_path}`).catch(unless(404));
}
