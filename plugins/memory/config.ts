import { type Chat, type GroupSetting, type Host, setting } from "skald-bot/plugin";
import { label } from "./texts.ts";

export const config = {
  MEMORY_AUTO_RECALL: setting.flag().default(true).describe("Adds relevant memories and older messages to each turn."),
  MEMORY_AUTO_CAPTURE: setting
    .flag()
    .default(true)
    .describe("Keeps lasting facts as memories when talk is summarised."),
  MEMORY_RECALL_MAX_CHARS: setting
    .integer({ max: 100_000 })
    .default(4000)
    .describe("The most that is recalled for a turn."),
  MEMORY_EMBEDDING_PROVIDER: setting
    .choice(["openai_compatible", "local"])
    .default("openai_compatible")
    .describe("Where vectors for recall by meaning come from. `local` fetches a model and runs it on this machine."),
  MEMORY_EMBEDDING_API_BASE: setting.url().optional().describe("An embedding endpoint, usually ending in `/v1`."),
  MEMORY_EMBEDDING_API_KEY: setting.secret().optional().describe("Its key."),
  MEMORY_EMBEDDING_MODEL: setting
    .text()
    .optional()
    .describe("Its model. With `local`, a Hugging Face repository or a folder's path, if not the default."),
  ADD_RESOURCE_TOOL_ENABLED: setting
    .flag()
    .default(false)
    .describe("Offers admins the `add_resource` and `add_skill` tools."),
  OPENVIKING_URL: setting.url().optional().describe("An OpenViking server, for recall by meaning."),
  OPENVIKING_API_KEY: setting.secret().optional().describe("That server's root key."),
  OPENVIKING_RECALL_LIMIT: setting
    .integer({ min: 1, max: 50 })
    .default(6)
    .describe("The most hits taken from it for a turn."),
  OPENVIKING_RECALL_SCORE_THRESHOLD: setting
    .number({ max: 1 })
    .default(0.15)
    .describe("The least score of such a hit."),
};

export type MemoryHost = Host<typeof config>;

export const memorySwitch: GroupSetting<boolean> = {
  key: "memory",
  label: label((words) => words.switch),
  schema: setting.flag(),
  default: true,
};

export const isOn = (chat: Chat): boolean => chat.setting(memorySwitch);
