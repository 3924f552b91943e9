// What both generations of Shipyard's Bay share: a Bearer token, JSON or a form going in, and JSON coming out.
import { type Fetch, readStart, ServiceRefusal, type z } from "skald-bot/plugin";
import { MAX_REPLY_BYTES, MachineFault } from "./remote.ts";

export interface BayOptions {
  endpoint: string;
  token: string;
  fetch: Fetch;
  /** Bay ends a sandbox by itself this long after its last use. */
  lifeSeconds: number;
}

export interface BayRequest {
  method: "GET" | "POST" | "DELETE";
  path: string;
  session?: string;
  body?: FormData | object;
}

export function refusedToken(): Error {
  return new ServiceRefusal("Shipyard refused the bot's token (SHIPYARD_ACCESS_TOKEN).", { keyFault: true });
}

export async function parsed<Shape>(response: Response, schema: z.ZodType<Shape>): Promise<Shape> {
  const { bytes, whole } = await readStart(response, MAX_REPLY_BYTES);
  if (!whole) throw new MachineFault("the sandbox's shell prints too much");
  try {
    return schema.parse(JSON.parse(bytes.toString()));
  } catch {
    throw new Error("SHIPYARD_ENDPOINT does not answer as the Shipyard of SANDBOX_PROVIDER does.");
  }
}

export function bayClient(
  { endpoint, token, fetch }: BayOptions,
  errorFor: (status: number, body: string) => Error,
): (request: BayRequest, signal: AbortSignal) => Promise<Response> {
  return async ({ method, path, session, body }, signal) => {
    const headers = new Headers({ authorization: `Bearer ${token}` });
    if (session) headers.set("x-session-id", session);
    const isJson = body !== undefined && !(body instanceof FormData);
    if (isJson) headers.set("content-type", "application/json");
    const init = { method, headers, body: isJson ? JSON.stringify(body) : (body as FormData | undefined), signal };
    const response = await fetch(endpoint + path, init).catch((cause: unknown) => {
      throw signal.aborted ? cause : new Error("cannot reach Shipyard", { cause });
    });
    if (response.ok) return response;
    throw errorFor(response.status, (await readStart(response, 2000)).bytes.toString());
  };
}
