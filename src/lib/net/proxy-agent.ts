// These packages are CommonJS. Once bundled, they give their names only to a static import.

import type { Agent } from "node:http";
import { HttpsProxyAgent } from "https-proxy-agent";
import { SocksProxyAgent } from "socks-proxy-agent";

export function agentFor(proxyUrl: string): Agent {
  return proxyUrl.startsWith("socks")
    ? new SocksProxyAgent(proxyUrl.replace(/^socks5?:/, "socks5h:"))
    : new HttpsProxyAgent(proxyUrl);
}
