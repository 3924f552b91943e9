// What the API takes and gives. The pages in web/ take their types from here.
import * as z from "zod";

const text = z.string();
const number = z.number();
const flag = z.boolean();

export const failure = z.object({ reason: text, error: text });

export const paging = z.object({
  offset: z.coerce.number().int().min(0).max(1_000_000).default(0),
  limit: z.coerce.number().int().min(1).max(200).default(25),
});

export const searching = paging.extend({ search: text.max(1000).default("") });
export const span = z.object({ days: z.coerce.number().int().min(1).max(366).default(30) });

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next: z.ZodOptional<z.ZodNumber> }> {
  return z.object({
    items: z.array(item),
    next: number.optional().describe("The offset of the next page, if there is one."),
  });
}

export const me = z.object({
  name: text,
  role: z.enum(["operator", "admin"]),
  chatId: number.optional(),
  sessionId: number.optional(),
});

export const session = z.object({
  id: number,
  name: text.optional(),
  chat: text.optional(),
  agent: text,
  createdAt: number,
  expiresAt: number,
});

export const groupState = z.enum(["allowed", "own_key", "waiting", "barred", "unknown", "left"]);
export const group = z.object({
  id: number,
  address: number,
  writtenId: text,
  title: text,
  channel: text,
  state: groupState,
  tokens: number,
  createdAt: number,
});
export const groups = pageOf(group).extend({ counts: z.record(text, number) });

const money = z.array(
  z.object({ amount: number, currency: text, partial: flag.describe("Some of the use had no known price.") }),
);
const spending = z.object({ tokens: number, money });
const meter = z.object({
  item: text,
  label: text,
  unit: text.optional(),
  ownKey: flag,
  used: number,
  cap: number.describe("0 is none."),
  money,
});
const series = z.object({
  days: z.array(spending.extend({ day: text, cached: number, turns: number, failed: number })),
  total: spending,
  tools: z.array(z.object({ name: text, calls: number })),
  today: z.array(meter),
});

export const usage = series.extend({ timezone: text, members: z.array(spending.extend({ id: number, name: text })) });

export const turn = z.object({
  id: number,
  at: number,
  trigger: z.object({ by: text, text }).optional(),
  reason: text,
  outcome: z.enum(["answered", "silent", "stopped", "failed"]),
  rounds: number,
  tools: z.array(text),
  usage: z.object({ input: number, cached: number, output: number, cost: number.optional() }),
  currency: text.optional(),
  ms: number,
  notes: z.array(text).describe("What was recalled, and whatever else plugins noted."),
});

export const change = z.object({ at: number, by: z.object({ id: number, name: text }), what: text });
export const member = z.object({ id: number, name: text, username: text.optional() });

export const tool = z.object({
  name: text,
  group: text,
  about: text,
  enabled: flag,
  adminsOnly: flag,
  alwaysAdmins: flag,
});

export const groupSetting = z.object({
  key: text,
  section: text,
  label: text,
  hint: text.optional(),
  warning: text.optional(),
  kind: z.enum(["flag", "choice", "number", "text", "long"]),
  value: z.union([text, flag]).describe("For a choice, its position."),
  isDefault: flag,
  placeholder: text.optional(),
  choices: z.array(text).optional(),
});

export const keySlot = z.object({
  name: text,
  label: text,
  fields: z.array(z.enum(["baseUrl", "apiKey", "model"])),
  hasProtocol: flag,
  warning: text.optional(),
  isChecked: flag,
  summary: text.optional().describe("The host, the model and the key's last four characters."),
});

export const cap = z.object({
  item: text,
  label: text,
  unit: text.optional(),
  ownKey: flag,
  cap: number,
  isDefault: flag,
});

export const list = z.object({
  name: text,
  page: z.object({ name: text, title: text }),
  title: text,
  hint: text.optional(),
  search: text.optional(),
  empty: text.optional(),
  can: z.object({ read: flag, edit: flag, remove: flag, toggle: flag }),
  add: text.optional(),
  upload: z
    .object({ label: text, extensions: z.array(text).optional(), maxBytes: number, asksEncoding: flag.optional() })
    .optional(),
});

export const listItem = z.object({
  id: text,
  text,
  title: text.optional(),
  by: text.optional(),
  at: number.optional(),
  tags: z.array(text).optional(),
  on: flag.optional(),
  fixed: flag.optional(),
});

export const finding = z.object({
  name: text,
  status: z.enum(["ok", "warn", "fail", "skip"]),
  detail: text,
  fix: text.optional(),
});
export const logLine = z.object({
  number,
  time: text,
  level: text,
  message: text,
  fields: z.record(text, z.unknown()),
});

export const overview = series.extend({
  channels: z.array(z.object({ name: text, bot: text, ok: flag })),
  services: z.array(
    z.object({
      name: text,
      label: text,
      isSet: flag,
      last: z.object({ at: number, failure: text.optional() }).optional(),
    }),
  ),
  findings: z.array(finding),
  waiting: number,
  unsent: number,
  uptimeSeconds: number,
  groups: z.record(text, number),
  busiest: z.array(group),
  failures: z.array(logLine),
});

export const configKey = z.object({
  key: text,
  section: text,
  kind: z.enum(["flag", "number", "choice", "text", "list", "url", "secret", "json"]),
  description: text,
  default: z.unknown().optional(),
  choices: z.array(text).optional(),
  fileOnly: flag,
  origin: z.enum(["environment", "dotenv", "console", "file", "default"]),
  isSet: flag,
  value: z.unknown().optional().describe("As it was written. Never that of a secret."),
  isLive: flag,
  isPending: flag.describe("It has changed, and waits for a restart."),
});

export const configChange = z.object({ changed: z.array(text), needRestart: z.array(text) });
export const provider = z.enum(["openai_compatible", "openai_responses", "anthropic"]);
export const server = z.object({ name: text, provider, baseUrl: text, models: z.array(text).readonly().optional() });

export const account = z.object({ plugin: text, name: text, isSignedIn: flag });

export const plugin = z.object({
  name: text,
  isOutside: flag,
  isEnabled: flag,
  isRunning: flag,
  tools: z.array(text),
  commands: z.array(text),
  findings: z.array(finding),
});

const entity = z.object({ type: text, offset: number, length: number, url: text.optional() });

export const chatEntry = z.object({
  id: text,
  from: z.enum(["you", "bot"]),
  at: number,
  content: z.object({ text, entities: z.array(entity) }).optional(),
  keyboard: z.array(z.array(z.object({ label: text, data: text.optional(), url: text.optional() }))).optional(),
  files: z.array(z.object({ id: text, name: text, size: number, isPicture: flag })).optional(),
  tools: z.array(z.object({ name: text, detail: text, done: flag })).optional(),
  isDraft: flag.optional(),
});

export const chatPage = z.object({ version: text, items: z.array(chatEntry) });
