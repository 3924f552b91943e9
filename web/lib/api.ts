import useSWR, { mutate, type SWRConfiguration, type SWRResponse } from "swr";
import { locale, texts } from "./locale.ts";

const RETRY_AFTER = 3000;
/** Each may mean that the session is over. */
const NOT_LET_IN = ["signed_out", "not_admin", "not_operator"];

const say = texts({
  en: {
    unreachable: "The bot does not answer. Check that it is running.",
    fromProxy: (status: number) =>
      status === 413
        ? "A proxy in front of the bot refuses a request this large. In nginx, raise client_max_body_size."
        : `A proxy in front of the bot answered with HTTP ${status}. Check that it passes requests on to WEB_PANEL_PORT.`,
  },
  "zh-CN": {
    unreachable: "连不上机器人，请确认它正在运行。",
    fromProxy: (status) =>
      status === 413
        ? "机器人前面的代理拒绝了这么大的请求。如果是 nginx，请调高 client_max_body_size。"
        : `机器人前面的代理返回了 HTTP ${status}，请确认它把请求转发到了 WEB_PANEL_PORT。`,
  },
});

export type Query = Record<string, string | number | undefined>;

export class ApiError extends Error {
  constructor(
    message: string,
    /** Empty if the request did not reach the bot. */
    readonly reason = "",
  ) {
    super(message);
  }
}

/** Relative, so that it works under any sub-path. */
export function apiUrl(path: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value === undefined || value === "" ? [] : [[name, String(value)]],
  );
  return `api${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

function failureOf(url: string, status: number, text: string): ApiError {
  const { error, reason } = text.startsWith('{"reason"')
    ? JSON.parse(text)
    : { error: say.fromProxy(status), reason: "" };
  if (NOT_LET_IN.includes(reason) && url !== apiUrl("/session")) void mutate(apiUrl("/session"));
  return new ApiError(error, reason);
}

export async function fetchJson<Result>(
  method: string,
  url: string,
  body?: unknown,
  signal?: AbortSignal,
): Promise<Result> {
  const isFile = body instanceof Blob;
  const unreachable = (): Promise<never> => Promise.reject(new ApiError(say.unreachable));
  const response = await fetch(url, {
    method,
    signal,
    headers: { "accept-language": locale, "content-type": isFile ? "application/octet-stream" : "application/json" },
    body: isFile ? body : JSON.stringify(body),
  }).catch(unreachable);
  const text = await response.text().catch(unreachable);
  if (!response.ok) throw failureOf(url, response.status, text);
  return text ? JSON.parse(text) : (undefined as Result);
}

/** Reads again all that is on show. */
export async function refresh(): Promise<void> {
  await mutate(() => true);
}

/** Makes a change, and resolves once the page has the new state. */
export async function change<Result = void>(method: string, path: string, body?: unknown): Promise<Result> {
  const result = await fetchJson<Result>(method, apiUrl(path), body);
  await refresh();
  return result;
}

/** Loads the page anew, so that nothing of the session stays in it. */
export async function signOut(): Promise<void> {
  await fetchJson("DELETE", apiUrl("/session"));
  location.reload();
}

/** What did not reach the bot is asked for again, so that a page outlives a restart. */
const onErrorRetry: SWRConfiguration["onErrorRetry"] = (error: ApiError, _key, _config, again, tries) => {
  if (!error.reason) setTimeout(again, RETRY_AFTER, tries);
};

export function useApi<Result>(
  path: string | undefined,
  query?: Query,
  options?: SWRConfiguration,
): SWRResponse<Result, ApiError> {
  const read = (url: string): Promise<Result> => fetchJson("GET", url);
  return useSWR(path && apiUrl(path, query), read, { keepPreviousData: true, onErrorRetry, ...options });
}

export interface UploadProgress {
  stage: "sending" | "reading";
  share: number;
}

/** `fetch` cannot tell how much has been sent. Returns the bot's words on how it went. */
export function upload(url: string, file: File, onProgress: (progress: UploadProgress) => void): Promise<string> {
  const request = new XMLHttpRequest();
  const lastLine = (): { progress?: number; done?: string; error?: string } =>
    JSON.parse(request.responseText.split("\n").at(-2) ?? "{}");
  request.upload.onprogress = ({ loaded, total }) =>
    onProgress({ stage: "sending", share: total ? loaded / total : 1 });
  request.onprogress = () =>
    request.status === 200 && onProgress({ stage: "reading", share: lastLine().progress ?? 1 });
  return new Promise((resolve, reject) => {
    request.onerror = () => reject(new ApiError(say.unreachable));
    request.onload = () => {
      if (request.status !== 200) return reject(failureOf(url, request.status, request.responseText));
      const { done, error = say.unreachable } = lastLine();
      if (done === undefined) reject(new ApiError(error));
      else resolve(done);
    };
    request.open("POST", url);
    request.setRequestHeader("accept-language", locale);
    request.send(file);
  });
}
