import {
  type Chat,
  checkService,
  definePlugin,
  defineTool,
  examineService,
  type Host,
  type Plugin,
  type PluginParts,
  SECOND,
  type Service,
  ServiceRefusal,
  setting,
  withDeadline,
} from "skald-bot/plugin";
import * as z from "zod";
import { draw } from "./client.ts";
import { References } from "./references.ts";

const config = {
  IMAGE_GEN_API_BASE: setting
    .url()
    .optional()
    .describe("An OpenAI-compatible image API, such as `https://api.openai.com/v1`."),
  IMAGE_GEN_API_KEY: setting.secret().optional().describe("Its key. Local servers need none."),
  IMAGE_GEN_MODEL: setting.text().optional().describe("Its model. With the base URL, it turns `generate_image` on."),
  IMAGE_GEN_TIMEOUT: setting.seconds().default(120).describe("How long one picture may take."),
  GROUP_DAILY_IMAGES: setting
    .integer()
    .default(20)
    .describe("Pictures a chat may have drawn in a day on that key.")
    .meta({ live: true }),
};

/** Beyond the drawing, for fetching the reference. */
const EXTRA_SECONDS = 60;

function setup(host: Host<typeof config>): PluginParts<typeof config> {
  const { IMAGE_GEN_API_BASE: baseUrl, IMAGE_GEN_API_KEY: apiKey, IMAGE_GEN_MODEL: model } = host.config;
  const references = new References();
  /** Turns, known by their chat handle, in which a request failed and may have been billed all the same. */
  const failedTurns = new WeakSet<Chat>();

  const service: Service = {
    name: "images",
    label: { en: "Images", "zh-CN": "图片" },
    dailyLimit: host.config.GROUP_DAILY_IMAGES,
    operator: baseUrl && model ? { baseUrl, apiKey, model } : undefined,
    ownKey: { asks: "endpoint", check: async (access, signal) => void (await checkService(access, signal)) },
  };

  const generateImage = defineTool({
    name: "generate_image",
    description: "Draw and send. use_reference: edit the attached or latest picture",
    parameters: z.object({
      prompt: z.string().trim().min(1),
      use_reference: z.boolean().optional(),
    }),
    timeoutSeconds: host.config.IMAGE_GEN_TIMEOUT + EXTRA_SECONDS,
    offered: (chat) => chat.has(service),
    async run({ prompt, use_reference }, turn) {
      const { chat } = turn;
      if (failedTurns.has(chat))
        throw new Error("the failed request may have been billed. Ask the user before another.");
      const reference = use_reference ? await references.find(turn) : undefined;
      const picture = await turn.use(service, (access) =>
        withDeadline(host.config.IMAGE_GEN_TIMEOUT * SECOND, turn.signal, (signal) =>
          draw(access, host.guard, { prompt, reference }, signal),
        ).catch((error: unknown) => {
          if (!(error instanceof ServiceRefusal)) failedTurns.add(chat);
          throw error;
        }),
      );
      await chat.sendFile(picture.name, picture.bytes);
      await references.keep(chat, picture);
      return "The picture was sent to the chat.";
    },
  });

  const doctor = async (signal: AbortSignal) => [await examineService(service, "IMAGE_GEN", host, signal)];
  return {
    tools: [generateImage],
    toolGuide: {
      title: { en: "Making things", "zh-CN": "动手制作" },
      tools: {
        generate_image: { en: "draw or edit a picture", "zh-CN": "画图或修改图片" },
      },
    },
    services: [service],
    onErase: (_, chat) => references.forget(chat.id),
    doctor,
    onConfig(keys) {
      service.dailyLimit = keys.GROUP_DAILY_IMAGES;
    },
  };
}

export const image: Plugin = definePlugin({ name: "image", config, setup });
