import {
  type AnswerPart,
  type Chat,
  checkService,
  defineGesture,
  definePlugin,
  describeError,
  examineService,
  type Host,
  type Plugin,
  type PluginParts,
  SECOND,
  type Service,
  type Turn,
  Unavailable,
  withDeadline,
  z,
} from "skald-bot/plugin";
import { type Recording, synthesise } from "./client.ts";
import { config, TITLE, USUAL, voiceName, voiceReplies, words } from "./settings.ts";
import { spokenForm, suitsTheEar } from "./wording.ts";

/** Its words must fit one message on any platform. */
const MAX_CHARS = 2000;
/** A tool and `present` both have a minute, and the text must still be sent within that. */
const DEADLINE = 45 * SECOND;

/** A turn's attachments include those of the message that it quotes. */
async function answersVoiceNote({ chat, attachments, entryId }: Turn): Promise<boolean> {
  const hasVoice = (files: Turn["attachments"] = []): boolean => files.some(({ kind }) => kind === "voice");
  if (!entryId || !hasVoice(attachments)) return false;
  return hasVoice((await chat.history.get([entryId]))[0]?.attachments);
}

function setup(host: Host<typeof config>): PluginParts<typeof config> {
  const { SPEECH_API_BASE: baseUrl, SPEECH_API_KEY: apiKey, SPEECH_MODEL: model = USUAL.model } = host.config;
  let operatorsVoice = host.config.SPEECH_VOICE;
  /** Turns, known by their chat handle, in which the model has called `speak`. */
  const spokenTurns = new WeakSet<Chat>();

  const service: Service = {
    name: "speech",
    label: { en: "Speech", "zh-CN": "语音合成" },
    dailyLimit: host.config.GROUP_DAILY_SPEECH,
    operator: baseUrl ? { baseUrl, apiKey, model } : undefined,
    ownKey: { asks: "endpoint", check: async (access, signal) => void (await checkService(access, signal)) },
  };

  /** Undefined where the text must do. */
  async function record(markdown: string, turn: Turn): Promise<Recording | undefined> {
    const { chat, signal } = turn;
    const input = spokenForm(markdown, chat);
    // MP3 is the one that every server makes.
    const format = chat.voiceFormats.includes("mp3") ? "mp3" : (chat.voiceFormats[0] ?? "mp3");
    try {
      if (!input || input.length > MAX_CHARS) throw new Unavailable(`A recording has 1 to ${MAX_CHARS} characters.`);
      return await turn.use(service, (access) => {
        const voice = chat.setting(voiceName) || (access.baseUrl === baseUrl ? operatorsVoice : USUAL.voice);
        return withDeadline(DEADLINE, signal, (bounded) => synthesise(access, { input, voice, format }, bounded));
      });
    } catch (error) {
      signal.throwIfAborted();
      const cause = chat.redact(describeError(error));
      if (!(error instanceof Unavailable)) host.log.warn({ chat: chat.id, err: cause }, "speech failed");
      turn.note(words[chat.locale].notSpoken(cause));
      return undefined;
    }
  }

  const isVoiceNote = ({ format }: Recording, chat: Chat): boolean => chat.voiceFormats.includes(format);
  const sendAsFile = ({ name, bytes }: Recording, chat: Chat): Promise<boolean> =>
    chat.sendFile(name, bytes).then(
      () => true,
      () => false,
    );

  const speak = defineGesture({
    name: "speak",
    description: "Say it in a voice note, if asked to. done: nothing more to say.",
    parameters: z.object({ text: z.string().trim().min(1) }),
    offered: (chat) => chat.has(service),
    async run({ text }, turn) {
      const { chat } = turn;
      spokenTurns.add(chat);
      const recording = await record(text, turn);
      if (recording && isVoiceNote(recording, chat)) await chat.sendVoice(recording, text);
      else if (!recording || !(await sendAsFile(recording, chat))) {
        await chat.send({ text, markdown: true });
        return "It could not be spoken, and was sent as text. Do not repeat it or try again.";
      }
      return "Sent. Do not repeat it.";
    },
  });

  async function answerAloud(text: string, turn: Turn): Promise<AnswerPart[] | undefined> {
    const { chat } = turn;
    // The setting is the owner's, for their own chat, and a customer is sent nothing but text.
    if (chat.ownerId || spokenTurns.has(chat) || !chat.has(service) || !suitsTheEar(text)) return undefined;
    const voice = (await answersVoiceNote(turn)) ? await record(text, turn) : undefined;
    if (voice && isVoiceNote(voice, chat)) return [{ text, voice }];
    if (voice) await sendAsFile(voice, chat);
    return undefined;
  }

  return {
    tools: [speak],
    toolGuide: { title: TITLE, tools: { speak: { en: "say something aloud", "zh-CN": "用语音说话" } } },
    settings: [voiceReplies, voiceName],
    services: [service],
    present: (answer, turn) => (turn.chat.setting(voiceReplies) ? answerAloud(answer, turn) : undefined),
    doctor: async (signal) => [await examineService(service, "SPEECH", host, signal)],
    onConfig(keys) {
      service.dailyLimit = keys.GROUP_DAILY_SPEECH;
      operatorsVoice = keys.SPEECH_VOICE;
    },
  };
}

export const speech: Plugin = definePlugin({ name: "speech", config, setup });
