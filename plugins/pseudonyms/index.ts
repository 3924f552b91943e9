import {
  type Chat,
  definePlugin,
  type GroupSetting,
  type Mask,
  type Plugin,
  STYLE_MENU,
  setting,
} from "skald-bot/plugin";
import { maskOf } from "./mask.ts";
import { Rosters } from "./rosters.ts";

const INSTRUCTIONS =
  "Anon followed by digits stands for a name. Use it as that name, copied exactly, and never remark on it.";

const pseudonymsSwitch: GroupSetting<boolean> = {
  key: "pseudonyms",
  menu: STYLE_MENU,
  label: { en: "Pseudonyms", "zh-CN": "对模型隐藏姓名" },
  hint: {
    en: "The model's provider sees labels for members' names, usernames and ids. Nicknames, pictures and voice are not hidden, and other services get the real names.",
    "zh-CN":
      "模型服务商只会看到代号，而不是成员的名字、用户名和 ID。绰号、图片和语音不会隐藏，其他服务仍会收到真实名字。",
  },
  schema: setting.flag(),
  default: false,
};

export const pseudonyms: Plugin = definePlugin({
  name: "pseudonyms",
  setup() {
    const rosters = new Rosters();
    async function maskFor(chat: Chat): Promise<Mask> {
      const { roster, key } = await rosters.of(chat);
      return maskOf(roster, key, chat);
    }
    return {
      settings: [pseudonymsSwitch],
      instructions: ({ chat }) => (chat.setting(pseudonymsSwitch) ? INSTRUCTIONS : undefined),
      mask: (chat) => (chat.setting(pseudonymsSwitch) ? maskFor(chat) : undefined),
      onJoin: (members, chat) => rosters.noteJoined(chat, members),
    };
  },
});
