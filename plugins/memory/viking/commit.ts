// OpenViking summarises talk and extracts memories when a session is committed. Its archives cannot be edited, so each
// session is built from our record for one commit and then deleted: a retry doubles nothing, and none outlives an erasure.
import { type Chat, clip, MINUTE, pause, z } from "skald-bot/plugin";
import { clippedLine, type Digest, type Digested } from "../digest.ts";
import { MAX_FACT_CHARS } from "../facts.ts";
import type { NewFact } from "../store/facts.ts";
import { type Client, type Task, unless, usageOf } from "./client.ts";
import { memberIn, peerOf } from "./layout.ts";

/** What is held of the budget while OpenViking reads a digest, once to summarise it and once for its facts. */
const LIKELY_TOKENS = { input: 20_000, output: 4000 };
const MESSAGES_PER_CALL = 100;
const POLL_EVERY = 500;
const PATIENCE = 5 * MINUTE;

const changes = z.array(z.object({ uri: z.string(), after: z.string().nullish() }));
const diff = z.object({ operations: z.object({ adds: changes, updates: changes, deletes: changes }) });

function messagesOf({ previous, entries }: Digest): object[] {
  return [
    ...(previous?.text ? [{ role: "assistant", content: `Summary of the earlier talk:\n${previous.text}` }] : []),
    ...entries.map((entry) => ({
      role: entry.role,
      content: clippedLine(entry),
      created_at: new Date(entry.date).toISOString(),
      peer_id: entry.role === "user" ? peerOf(entry.sender.id) : undefined,
    })),
  ];
}

async function finished(client: Client, taskId: string, signal: AbortSignal): Promise<Task> {
  for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await pause(POLL_EVERY, signal)) {
    const task = await client.finishedTask(taskId);
    if (task) return task;
  }
  throw new Error("OpenViking's commit did not finish");
}

async function extracted(client: Client, { result }: Task, { entries }: Digest): Promise<Omit<Digested, "text">> {
  if (!result?.memory_diff_uri) return { facts: [] };
  const { adds, updates, deletes } = diff.parse(JSON.parse(await client.read(result.memory_diff_uri))).operations;
  const facts = [...adds, ...updates].map(({ uri, after }): NewFact => {
    const memberId = memberIn(uri);
    const source = entries.findLast(({ sender }) => sender.id === memberId);
    return {
      content: clip((after ?? "").replace(/<!-- MEMORY_FIELDS[\s\S]*/, "").trim(), MAX_FACT_CHARS),
      about: source?.sender ?? (memberId ? { id: memberId, name: "" } : undefined),
      captured: true,
      sourceId: source?.id,
      uri,
      date: (source ?? entries.at(-1))?.date ?? Date.now(),
    };
  });
  return { facts: facts.filter(({ content }) => content), droppedUris: deletes.map(({ uri }) => uri) };
}

export async function commit(
  client: Client,
  { chat, signal }: { chat: Chat; signal: AbortSignal },
  digest: Digest,
  extracts: boolean,
): Promise<Digested> {
  const id = `t${chat.threadId}`;
  const session = `/sessions/${id}`;
  const discard = () => client.call("DELETE", session).catch(unless(404));
  await discard();
  await client.call("POST", "/sessions", {
    session_id: id,
    auto_commit_policy: null,
    memory_policy: {
      self: { enabled: extracts },
      peer: { enabled: extracts },
      working_memory: { enabled: true },
      memory_types: ["profile", "preferences", "entities", "events"],
    },
  });
  for (const messages = messagesOf(digest); messages.length; ) {
    await client.call("POST", `${session}/messages/batch`, { messages: messages.splice(0, MESSAGES_PER_CALL) });
  }
  const task = await chat.model.spend({ ...LIKELY_TOKENS, signal }, async (charge) => {
    const ended = await finished(client, await client.start(`${session}/commit`, { keep_recent_count: 0 }), signal);
    charge(usageOf(ended));
    return ended;
  });
  const context = z
    .object({ latest_archive_overview: z.string() })
    .parse(await client.call("GET", `${session}/context`));
  const learnt = await extracted(client, task, digest);
  await discard();
  if (task.status !== "completed") throw new Error(`OpenViking's commit failed: ${clip(String(task.error), 200)}`);
  return { text: context.latest_archive_overview.trim(), ...learnt };
}
