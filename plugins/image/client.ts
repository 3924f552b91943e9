import {
  type AddressGuard,
  callService,
  imageType,
  readBody,
  type ServiceAccess,
  ServiceRefusal,
} from "skald-bot/plugin";
import * as z from "zod";

export interface Picture {
  bytes: Uint8Array;
  mimeType: string;
  name: string;
}

const MAX_PICTURE_BYTES = 20 * 2 ** 20;
/** Room for such a picture in base64. */
const MAX_ANSWER_BYTES = 28 * 2 ** 20;

const answerSchema = z.object({
  data: z.array(z.object({ b64_json: z.string().nullish(), url: z.string().nullish() })),
});

type Answer = z.output<typeof answerSchema>;
type Post = (path: string, body: object) => Promise<Answer>;

const FORM_REFUSED = /answered (415|(400|422):.*(\bjson\b|content.?type|multipart))/i;

export function asPicture(bytes: Uint8Array, what: string): Picture {
  const mimeType = imageType(bytes);
  if (!mimeType) throw new Error(`${what} is not a PNG, JPEG, GIF or WebP picture.`);
  return { bytes, mimeType, name: mimeType.replace("/", ".") };
}

/** The service's own origin is as trusted as the service. Any other address, a redirect's too, is guarded. */
async function download(url: URL, access: ServiceAccess, guard: AddressGuard, signal: AbortSignal): Promise<Buffer> {
  const isOwn = url.origin === new URL(access.baseUrl ?? "").origin;
  let response = await (isOwn ? access.fetch : guard.fetch)(url, { signal, redirect: "manual" });
  const location = !response.ok && response.headers.get("location");
  if (location) {
    await response.body?.cancel();
    response = await guard.fetch(new URL(location, url), { signal });
  }
  if (response.ok) return readBody(response, MAX_PICTURE_BYTES);
  await response.body?.cancel();
  throw new Error(`the server answered ${response.status}`);
}

function editForm(model: string, prompt: string, { bytes, mimeType, name }: Picture): FormData {
  const form = new FormData();
  form.set("model", model);
  form.set("prompt", prompt);
  form.set("image", new Blob([new Uint8Array(bytes)], { type: mimeType }), name);
  return form;
}

function editJson(model: string, prompt: string, { bytes, mimeType }: Picture): object {
  const url = `data:${mimeType};base64,${Buffer.from(bytes).toString("base64")}`;
  return { model, prompt, image: { type: "image_url", url } };
}

/** Most services take a form. xAI takes JSON, as does a relay to it, which shows only by refusing the form. */
async function edit(post: Post, access: ServiceAccess, prompt: string, reference: Picture): Promise<Answer> {
  const { model = "", baseUrl = "" } = access;
  const asJson = (): Promise<Answer> => post("/images/edits", editJson(model, prompt, reference));
  if (new URL(baseUrl).hostname.endsWith(".x.ai")) return asJson();
  return post("/images/edits", editForm(model, prompt, reference)).catch((error: unknown) => {
    if (error instanceof ServiceRefusal && FORM_REFUSED.test(error.message)) return asJson();
    throw error;
  });
}

export async function draw(
  access: ServiceAccess,
  guard: AddressGuard,
  { prompt, reference }: { prompt: string; reference: Picture | undefined },
  signal: AbortSignal,
): Promise<Picture> {
  const { model = "" } = access;
  const post: Post = (path, body) =>
    callService(access, { path, body, answer: answerSchema, maxBytes: MAX_ANSWER_BYTES, signal });
  const answer = reference ? edit(post, access, prompt, reference) : post("/images/generations", { model, prompt });
  const [result] = (await answer).data;
  const found = result?.b64_json || result?.url;
  if (!found) throw new Error("The image service returned no picture.");
  const bytes =
    result.b64_json || found.startsWith("data:")
      ? Buffer.from(found.slice(found.indexOf(",") + 1), "base64")
      : await download(new URL(found, access.baseUrl), access, guard, signal).catch((cause: unknown) => {
          throw new Error("The picture could not be downloaded", { cause });
        });
  return asPicture(bytes, "What the image service returned");
}
