import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";

export { sleep };

export const PNG = Buffer.from(
  "89504e470d0a1a0a0000000d4948445200000001000000010806000000" +
    "1f15c4890000000d49444154789c6360f8cfc0f01f00050001ff89993d1d0000000049454e44ae426082",
  "hex",
);

export type Handler = (request: IncomingMessage & { body: Buffer }, response: ServerResponse) => unknown;

export async function listenWith(handler: Handler) {
  const server = createServer(async (request, response) => {
    try {
      await handler(Object.assign(request, { body: await buffer(request) }), response);
    } catch (error) {
      response.destroy(error as Error);
    }
  });
  server.keepAliveTimeout = 60_000;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return { origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close };
}

/** A loopback server that lasts as long as the test. Returns its origin. */
export async function serve(handler: Handler) {
  const { origin, close } = await listenWith(handler);
  onTestFinished(close);
  return origin;
}

/** Passes a served request on to a real server, and its whole answer back. Returns the status. */
export async function forward(origin: string, { url, method, headers, body }, response: ServerResponse) {
  const answer = await fetch(origin + url, { method, headers, body: body.length ? body : undefined });
  response.writeHead(answer.status, { "content-type": answer.headers.get("content-type") ?? "text/plain" });
  response.end(await answer.text());
  return answer.status;
}

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

export function sendJson(response: ServerResponse, status: number, body: unknown, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

/** The fields of a multipart body; files come as `{ filename, type, bytes }`. */
export function readForm({ headers, body }: Parameters<Handler>[0]) {
  const boundary = /boundary="?([^";]+)/.exec(headers["content-type"] ?? "")?.[1];
  const fields = {};
  for (const part of body.toString("latin1").split(`--${boundary}`).slice(1, -1)) {
    const gap = part.indexOf("\r\n\r\n");
    const head = Buffer.from(part.slice(0, gap), "latin1").toString();
    const bytes = Buffer.from(part.slice(gap + 4, -2), "latin1");
    const read = (name: string) => new RegExp(`\\b${name}"?([^";\\r]+)`, "i").exec(head)?.[1]?.trim();
    const filename = read("filename=");
    fields[read("name=")] = filename ? { filename, type: read("content-type:"), bytes } : bytes.toString();
  }
  return fields;
}

/** A folder that lasts as long as the test. */
export function scratchDir() {
  const path = mkdtempSync(join(tmpdir(), "skald-test-"));
  onTestFinished(() => rmSync(path, { recursive: true, force: true, maxRetries: 3 }));
  return path;
}

/** Whether any file below the folder holds the text. Opening a file drops this process's locks on it, so ask last. */
export function isOnDisk(dir: string, text: string) {
  const files = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.some((file) => readFileSync(join(file.parentPath, file.name)).includes(text));
}

/** Waits until `check` gives something truthy, and returns that. */
export async function until<Value>(what: string, check: () => Value | Promise<Value>, seconds = 15) {
  for (const end = performance.now() + seconds * 1000; performance.now() < end; await sleep(5)) {
    const value = await check();
    if (value) return value as NonNullable<Value>;
  }
  throw new Error(`gave up waiting for ${what}`);
}

export function deferred() {
  let resolve = (_value?) => {};
  const promise = new Promise((given) => {
    resolve = given;
  });
  return { promise, resolve };
}
