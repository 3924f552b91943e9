import { definePlugin, HOUR, type Plugin, type PluginParts } from "skald-bot/plugin";
import type { MemoryApi } from "./api.ts";
import { Archivist, compactCommand, summaryLines } from "./archive.ts";
import { BROWSE, browseAction, memoryCommand } from "./browse.ts";
import { config, isOn, type MemoryHost, memorySwitch } from "./config.ts";
import { eraseDerived, forgetDeleted } from "./erasure.ts";
import { idOf } from "./ids.ts";
import { importCommand } from "./import/command.ts";
import { memoryLists } from "./lists.ts";
import { noteEdit } from "./meaning/backlog.ts";
import { examineEmbeddings } from "./meaning/setup.ts";
import { Memory } from "./memory.ts";
import { PANEL, panelAction } from "./panel.ts";
import { recall } from "./recall.ts";
import { addResourceCommand } from "./resources.ts";
import { KNOWN_MEMBERS, membersNamed } from "./search/people.ts";
import { topicalTermsOf } from "./search/terms.ts";
import { Ledger } from "./store/ledger.ts";
import { purgeResults } from "./store/results.ts";
import { migrations } from "./store/schema.ts";
import { label } from "./texts.ts";
import { factTools } from "./tools/facts.ts";
import { toolGuide } from "./tools/guide.ts";
import { historyTools } from "./tools/history.ts";
import { resourceTools } from "./tools/resources.ts";
import { resultTool } from "./tools/results.ts";
import { Viking } from "./viking/index.ts";
import { examine, vikingCommand } from "./viking/status.ts";

function apiOf({ readers }: Memory): MemoryApi {
  return {
    addReader(reader) {
      readers.add(reader);
      return () => void readers.delete(reader);
    },
    membersNamed: async (chat, text) => membersNamed(text, await chat.members.list({ limit: KNOWN_MEMBERS })),
    termsOf: topicalTermsOf,
  };
}

function setup(host: MemoryHost): PluginParts {
  const stopping = new AbortController();
  const memory = new Memory(host, stopping.signal);
  const viking = host.config.OPENVIKING_URL ? new Viking(memory, host.config.OPENVIKING_URL) : undefined;
  memory.server = viking;
  const archivist = new Archivist(memory);
  const tools = [...factTools(memory), ...historyTools(memory), resultTool(memory), ...resourceTools(memory)];
  const followSkills = (): void => memory.skills?.onChange((chatId) => viking?.courier.now(chatId));
  let starting: Promise<void> | undefined;
  let purging: NodeJS.Timeout | undefined;

  return {
    tools: tools.map((tool) => ({ ...tool, offered: isOn })),
    toolGuide,
    provides: apiOf(memory),
    commands: [
      memoryCommand(memory),
      compactCommand(memory, archivist),
      addResourceCommand(memory),
      vikingCommand(viking),
    ],
    buttons: { [BROWSE]: browseAction(memory), [PANEL]: panelAction(memory) },
    settings: [memorySwitch],
    lists: memoryLists(memory),
    pages: [{ label: label((words) => words.title), action: PANEL }],
    instructions: ({ chat }) => (isOn(chat) ? summaryLines(chat) : undefined),
    context: (turn) => (host.config.MEMORY_AUTO_RECALL && isOn(turn.chat) ? recall(memory, turn) : undefined),
    async keepResult({ tool, text }, { chat }) {
      if (!isOn(chat) || tool === "read_tool_result") return undefined;
      return idOf("result", await memory.results(chat).add(tool, text));
    },
    async afterTurn({ outcome }, turn) {
      if (outcome === "answered" && turn.kind !== "unasked" && isOn(turn.chat)) await archivist.catchUp(turn);
    },
    onMessage(_message, { chat }) {
      if (chat.sponsored) viking?.courier.soon(chat.id);
      const heard = memory.meaning?.heard(chat);
      if (!memory.messages.noteMessage(chat.id) || !isOn(chat)) return heard;
      return Promise.all([heard, memory.messages.fill(chat)]).then(() => {});
    },
    async onEdit(entry, chat) {
      if (entry.deleted) await forgetDeleted(memory, chat, entry);
      await memory.messages.reindex(chat, entry);
      await new Ledger(memory.db, chat.id).doubtChunksOf(entry.id);
      viking?.courier.soon(chat.id);
      await noteEdit(memory.db, chat, entry.id);
      await memory.meaning?.changed(chat);
    },
    onTimer: (_timer, scope) => memory.meaning?.step(scope),
    async onErase(erasure, chat) {
      await eraseDerived(memory, chat, erasure);
      viking?.changed(chat);
    },
    doctor: (signal) => Promise.all([examineEmbeddings(host, signal), examine(viking, signal)]),
    async start() {
      await purgeResults(memory.db);
      const failed = (err: unknown): void => host.log.warn({ err }, "could not purge old tool results");
      purging = setInterval(() => purgeResults(memory.db).catch(failed), HOUR);
      followSkills();
      // A first download outlasts this hook's deadline.
      starting = memory.meaning?.start(stopping.signal).catch((err: unknown) => {
        if (!stopping.signal.aborted) host.log.warn({ err }, "recall by meaning could not start");
      });
      await viking?.courier.start();
    },
    onPluginStart: (name) => (name === "skills" ? followSkills() : undefined),
    async stop() {
      clearInterval(purging);
      stopping.abort();
      await Promise.all([starting, memory.messages.idle(), viking?.courier.stopped()]);
    },
  };
}

export const memory: Plugin = definePlugin({ name: "memory", config, migrations, cli: [importCommand], setup });
