import { defineTexts, type GroupSetting, STYLE_MENU, setting } from "skald-bot/plugin";

/** OpenAI's names, which most compatible servers take too. */
export const USUAL = { model: "tts-1", voice: "alloy" };

export const config = {
  SPEECH_API_BASE: setting
    .url()
    .optional()
    .describe("An OpenAI-compatible speech API, such as `https://api.openai.com/v1`. It turns `speak` on."),
  SPEECH_API_KEY: setting.secret().optional().describe("Its key. Local servers need none."),
  SPEECH_MODEL: setting.text().optional().describe("Its model. `tts-1` unless set."),
  SPEECH_VOICE: setting.text().default(USUAL.voice).describe("One of its voices.").meta({ live: true }),
  GROUP_DAILY_SPEECH: setting
    .integer()
    .default(30)
    .describe("Recordings a chat may have made in a day on that key.")
    .meta({ live: true }),
};

const VOICE_CHARS = 200;

export const TITLE = { en: "Spoken replies", "zh-CN": "语音回复" };

export const voiceReplies: GroupSetting<boolean> = {
  key: "voice_replies",
  menu: STYLE_MENU,
  section: TITLE,
  label: { en: "Answer voice with voice", "zh-CN": "用语音回复语音" },
  hint: {
    en: "A short answer to a voice note is spoken. It needs a speech service: the operator's, or your own under Keys.",
    "zh-CN": "对语音消息的简短回答会以语音发出。需要语音合成服务：运营者提供的，或在密钥页面设置自己的。",
  },
  schema: setting.flag(),
  default: false,
};

export const voiceName: GroupSetting<string> = {
  key: "speech_voice",
  menu: STYLE_MENU,
  section: TITLE,
  label: { en: "The bot's voice", "zh-CN": "机器人的音色" },
  hint: {
    en: "The name of one of the speech service's voices, such as nova.",
    "zh-CN": "语音合成服务中某个音色的名称，例如 nova。",
  },
  schema: setting.text().refine((name) => name.length <= VOICE_CHARS, `must have at most ${VOICE_CHARS} characters`),
  default: "",
};

export const words = defineTexts({
  en: { notSpoken: (cause: string) => `Sent as text, not speech: ${cause}` },
  "zh-CN": { notSpoken: (cause) => `以文字代替语音发送：${cause}` },
});
