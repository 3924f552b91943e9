// Compiled by types.test.ts and never run. An expected error that goes missing fails it too.
import {
  type Channel,
  type Chat,
  type ChatKind,
  definePlugin,
  defineTexts,
  defineTool,
  type GroupSetting,
  type Locale,
  type Message,
  type Plugin,
  type Sender,
  setting,
  z,
} from "skald-bot/plugin";
import { expectTypeOf } from "vitest";

export const dice: Plugin = definePlugin({
  name: "dice",
  config: { SIDES: setting.integer().default(6), PLAYERS: setting.list(setting.userId()).optional() },
  channel({ config }) {
    expectTypeOf(config.SIDES).toEqualTypeOf<number>();
    return undefined;
  },
  setup({ config }) {
    expectTypeOf(config).toEqualTypeOf<{ SIDES: number; PLAYERS: number[] | undefined }>();
    // @ts-expect-error a plugin sees its own keys alone
    config.BOT_TOKEN;
    return { onConfig: (next) => void expectTypeOf(next).toEqualTypeOf<typeof config>() };
  },
});

defineTool({
  name: "roll",
  description: "Rolls.",
  parameters: z.object({ count: z.int().default(1), note: z.string().optional() }),
  run(args, { chat, speaker }) {
    expectTypeOf(args).toEqualTypeOf<{ count: number; note?: string | undefined }>();
    expectTypeOf([chat.id, chat.threadId, speaker.id]).toEqualTypeOf<number[]>();
    return "4";
  },
});

// @ts-expect-error a tool answers in text
defineTool({ name: "roll", description: "Rolls.", parameters: z.object({}), run: () => 4 });

// @ts-expect-error there is no such level of access
definePlugin({ name: "x", setup: () => ({ commands: [{ name: "x", description: "", access: "owner", run() {} }] }) });

// @ts-expect-error a text is missing in Chinese
defineTexts({ en: { hello: "Hello", bye: "Bye" }, "zh-CN": { hello: "你好" } });

declare const chat: Chat;
declare const loudness: GroupSetting<number>;
expectTypeOf(chat.setting(loudness)).toEqualTypeOf<number>();
// @ts-expect-error the value must be of the setting's type
chat.changeSetting(loudness, "high");
// @ts-expect-error a plugin asks for a capability, and never for a platform
chat.can("telegram");

// A wider union would break plugins' switches and tables.
expectTypeOf<ChatKind>().toEqualTypeOf<"group" | "private" | "guest">();
expectTypeOf<Sender["kind"]>().toEqualTypeOf<"user" | "bot" | "anonymous_admin" | "channel">();
expectTypeOf<Locale>().toEqualTypeOf<"en" | "zh-CN">();

// Plugins see numbers, and channels speak text.
expectTypeOf<Message["id"]>().toEqualTypeOf<number>();
expectTypeOf<Message<string>["sender"]["id"]>().toEqualTypeOf<string>();
expectTypeOf<ReturnType<Channel["send"]>>().toEqualTypeOf<Promise<string>>();
