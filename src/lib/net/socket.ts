import type { LookupFunction } from "node:net";
import type { WebSocket } from "ws";
import { SECOND } from "../time.ts";

const HANDSHAKE_DEADLINE = 15 * SECOND;

export interface SocketOptions {
  headers?: Record<string, string>;
  /** The largest message to take in. */
  maxPayload?: number;
}

/** The socket is still connecting, so listeners that are added at once miss nothing. One must be for "error". */
export type OpenSocket = (url: string, options?: SocketOptions) => Promise<WebSocket>;

/** The address of a socket's handshake, by which proxies and the address guard go. */
export function asHttp(url: string): string {
  return url.replace(/^ws/i, "http");
}

export async function openSocket(
  url: string,
  { proxyUrl, ...options }: SocketOptions & { proxyUrl?: string; lookup?: LookupFunction },
): Promise<WebSocket> {
  const { WebSocket } = await import("ws");
  const agent = proxyUrl ? (await import("./proxy-agent.ts")).agentFor(proxyUrl) : undefined;
  return new WebSocket(url, { ...options, agent, handshakeTimeout: HANDSHAKE_DEADLINE, perMessageDeflate: false });
}
