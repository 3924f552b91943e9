import {
  type Attachment,
  callService,
  endingOf,
  imageType,
  readModelText,
  type Scope,
  type Service,
} from "skald-bot/plugin";
import * as z from "zod";

const MAX_MB = 5;
const LIKELY_TOKENS = { input: 2000, output: 1000 };
const LANGUAGES = { en: "English", "zh-CN": "Simplified Chinese" };

const tokens = z.int().nonnegative().catch(0);
const answer = z.object({
  choices: z.array(
    z.object({ message: z.object({ content: z.string().nullish() }), finish_reason: z.string().nullish() }),
  ),
  usage: z.object({ prompt_tokens: tokens, completion_tokens: tokens }).nullish(),
});

export async function caption(service: Service, attachment: Attachment, scope: Scope): Promise<string | undefined> {
  const { chat, signal } = scope;
  // A group's own model may well see for itself.
  if (chat.model.isOwn || (attachment.size ?? 0) > MAX_MB * 2 ** 20 || !(await chat.model.hasBudget()))
    return undefined;
  const bytes = await chat.download(attachment, signal);
  const url = `data:${imageType(bytes) ?? "image/jpeg"};base64,${Buffer.from(bytes).toString("base64")}`;
  const text = `Describe this picture in ${LANGUAGES[chat.locale]} for someone who cannot see it, in at most 200 words. Copy out any text in it.`;
  const messages = [
    {
      role: "user",
      content: [
        { type: "text", text },
        { type: "image_url", image_url: { url } },
      ],
    },
  ];
  const request = { path: "/chat/completions", answer, signal };
  return chat.model.spend({ ...LIKELY_TOKENS, signal }, async (charge) => {
    const { choices, usage } = await scope.use(service, (access) =>
      callService(access, { ...request, body: { model: access.model, messages } }),
    );
    if (usage) charge({ input: usage.prompt_tokens, cached: 0, output: usage.completion_tokens });
    const [choice] = choices;
    const { text, leakedCall } = readModelText(choice?.message.content ?? "");
    const ending = endingOf(choice?.finish_reason ?? "");
    if (leakedCall || !text.trim() || (ending && ending !== "truncated")) return undefined;
    return ending ? `${text.trim()}… (cut off)` : text.trim();
  });
}
