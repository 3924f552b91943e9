import {
  type Credentials,
  definePlugin,
  examineService,
  isPicture,
  type Plugin,
  type Service,
  setting,
} from "skald-bot/plugin";
import { caption } from "./captions.ts";
import { isAudio, transcribe } from "./voice.ts";

const config = {
  TRANSCRIBE_API_BASE: setting.url().optional().describe("An OpenAI-compatible transcription API, for voice notes."),
  TRANSCRIBE_API_KEY: setting.secret().optional().describe("Its key. Local servers need none."),
  TRANSCRIBE_MODEL: setting.text().optional().describe("Its model. With the base URL, it turns transcription on."),
  GROUP_DAILY_TRANSCRIPTIONS: setting
    .integer()
    .default(100)
    .describe("Recordings a day for one chat.")
    .meta({ live: true }),
  CAPTION_API_BASE: setting
    .url()
    .optional()
    .describe("A Chat Completions API that describes pictures for a model without vision."),
  CAPTION_API_KEY: setting.secret().optional().describe("Its key."),
  CAPTION_MODEL: setting.text().optional().describe("Its model. With the base URL, it turns captions on."),
  GROUP_DAILY_CAPTIONS: setting
    .integer()
    .default(200)
    .describe("Pictures described a day for one chat.")
    .meta({ live: true }),
};

function credentials(baseUrl?: string, apiKey?: string, model?: string): Credentials | undefined {
  return baseUrl && model ? { baseUrl, apiKey, model } : undefined;
}

export const media: Plugin = definePlugin({
  name: "media",
  config,
  setup(host) {
    const keys = host.config;
    const voice: Service = {
      name: "voice",
      label: { en: "Voice notes", "zh-CN": "语音转写" },
      dailyLimit: keys.GROUP_DAILY_TRANSCRIPTIONS,
      operator: credentials(keys.TRANSCRIBE_API_BASE, keys.TRANSCRIBE_API_KEY, keys.TRANSCRIBE_MODEL),
    };
    const captions: Service = {
      name: "captions",
      label: { en: "Captions", "zh-CN": "图片描述" },
      dailyLimit: keys.GROUP_DAILY_CAPTIONS,
      operator: credentials(keys.CAPTION_API_BASE, keys.CAPTION_API_KEY, keys.CAPTION_MODEL),
    };
    return {
      services: [voice, captions],
      onConfig(next) {
        voice.dailyLimit = next.GROUP_DAILY_TRANSCRIPTIONS;
        captions.dailyLimit = next.GROUP_DAILY_CAPTIONS;
      },
      describe(attachment, scope) {
        if (isAudio(attachment) && scope.chat.has(voice)) return transcribe(voice, attachment, scope);
        return isPicture(attachment) && scope.chat.has(captions) ? caption(captions, attachment, scope) : undefined;
      },
      doctor: (signal) =>
        Promise.all([
          examineService(voice, "TRANSCRIBE", host, signal),
          examineService(captions, "CAPTION", host, signal),
        ]),
    };
  },
});
