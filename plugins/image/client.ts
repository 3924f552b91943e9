// The OpenAI Images API over plain HTTP, so that nothing retries a paid request or reads an unbounded answer.
import {
  type AddressGuard,
  clip,
  imageType,
  oneLine,
  readBody,
  readStart,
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
const errorSchema = z.object({ error: z.object({ message: z.string() }) });

export function asPicture(bytes: Uint8Array, what: string): Picture {
  const mimeType = imageType(bytes);
  if (!mimeType) throw new Error(`${what} is not a PNG, JPEG, GIF or WebP picture.`);
  return { bytes, mimeType, name: mimeType.replace("/", ".") };
}

function parseJson<Value>(schema: z.ZodType<Value>, text: string): Value | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

function call(access: ServiceAccess, path: string, signal: AbortSignal, body?: string | FormData): Promise<Response> {
  const headers = new Headers(typeof body === "string" ? { "content-type": "application/json" } : {});
  if (access.apiKey) headers.set("authorization", `Bearer ${access.apiKey}`);
  return access.fetch(`${access.baseUrl}${path}`, { method: body ? "POST" : "GET", headers, body, signal });
}

async function failure(response: Response, { apiKey }: ServiceAccess): Promise<Error> {
  const { status } = response;
  const body = (await readStart(response, 64_000)).bytes.toString();
  const reason = parseJson(errorSchema, body)?.error.message ?? body;
  const message = `The image service answered ${status}: ${clip(oneLine(apiKey ? reason.replaceAll(apiKey, "[key]") : reason), 300)}`;
  // A gateway that gives up may leave the picture drawn and billed.
  if (status >= 500 || status === 408) return new Error(message);
  const keyFault = [401, 402, 403].includes(status) || /insufficient_quota|billing_/.test(body);
  return new ServiceRefusal(message, { keyFault });
}

/** A free call. False if the server has no list of models, and so cannot say whether the key is good. */
export async function checkAccess(access: ServiceAccess, signal: AbortSignal): Promise<boolean> {
  const response = await call(access, "/models", signal);
  if (!response.ok && ![404, 405].includes(response.status)) throw await failure(response, access);
  await response.body?.cancel();
  return response.ok;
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

export async function draw(
  access: ServiceAccess,
  guard: AddressGuard,
  { prompt, reference }: { prompt: string; reference: Picture | undefined },
  signal: AbortSignal,
): Promise<Picture> {
  const { model = "" } = access;
  const response = reference
    ? await call(access, "/images/edits", signal, editForm(model, prompt, reference))
    : await call(access, "/images/generations", signal, JSON.stringify({ model, prompt }));
  if (!response.ok) throw await failure(response, access);

  const [result] = parseJson(answerSchema, (await readBody(response, MAX_ANSWER_BYTES)).toString())?.data ?? [];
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
