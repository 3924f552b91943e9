// Calls to OpenAI-style services over plain HTTP, so that nothing retries a paid request or reads an unbounded answer.
import * as z from "zod";
import { readBody, readStart } from "../lib/net/body.ts";
import { clip, oneLine } from "../lib/text/clip.ts";
import { type ServiceAccess, ServiceRefusal } from "./service.ts";

const errorSchema = z.object({ error: z.object({ message: z.string() }) });

function parseJson<Value>(schema: z.ZodType<Value>, text: string): Value | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

function send(access: ServiceAccess, path: string, signal: AbortSignal, body?: object): Promise<Response> {
  const form = body instanceof FormData ? body : undefined;
  const headers = new Headers(body && !form ? { "content-type": "application/json" } : {});
  if (access.apiKey) headers.set("authorization", `Bearer ${access.apiKey}`);
  const request = { method: body ? "POST" : "GET", headers, body: form ?? JSON.stringify(body), signal };
  return access.fetch(`${access.baseUrl}${path}`, request);
}

async function failure(response: Response, { apiKey }: ServiceAccess): Promise<Error> {
  const { status } = response;
  const body = (await readStart(response, 64_000)).bytes.toString();
  const reason = parseJson(errorSchema, body)?.error.message ?? body;
  const message = `The service answered ${status}: ${clip(oneLine(apiKey ? reason.replaceAll(apiKey, "[key]") : reason), 300)}`;
  // A gateway that gives up may leave the work done and billed.
  if (status >= 500 || status === 408) return new Error(message);
  const keyFault = [401, 402, 403].includes(status) || /insufficient_quota|billing_/.test(body);
  return new ServiceRefusal(message, { keyFault });
}

/** Posts JSON or a form, once, for an answer that is not JSON. Read that with `readBody`. */
export async function postToService(
  access: ServiceAccess,
  call: { path: string; body: object; signal: AbortSignal },
): Promise<Response> {
  const response = await send(access, call.path, call.signal, call.body);
  if (!response.ok) throw await failure(response, access);
  return response;
}

/** Posts JSON or a form, once, and returns the checked answer. */
export async function callService<Answer>(
  access: ServiceAccess,
  call: { path: string; body: object; answer: z.ZodType<Answer>; maxBytes?: number; signal: AbortSignal },
): Promise<Answer> {
  const response = await postToService(access, call);
  const answer = parseJson(call.answer, (await readBody(response, call.maxBytes ?? 2 ** 20)).toString());
  if (answer === undefined) throw new Error("The service's answer has an unexpected form.");
  return answer;
}

/** A free call. False if the server has no list of models, and so cannot say whether the key is good. */
export async function checkService(access: ServiceAccess, signal: AbortSignal): Promise<boolean> {
  const response = await send(access, "/models", signal);
  if (!response.ok && ![404, 405].includes(response.status)) throw await failure(response, access);
  await response.body?.cancel();
  return response.ok;
}
