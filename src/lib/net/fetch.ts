import type { LookupFunction } from "node:net";
import type { Agent, Dispatcher } from "undici";
import { SetupError } from "../errors.ts";
import { directHosts } from "./no-proxy.ts";

export type Environment = Record<string, string | undefined>;

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

export interface ProxySettings {
  httpProxy: string | undefined;
  httpsProxy: string | undefined;
  noProxy: string;
}

/** The standard proxy variables, or undefined when none names a proxy. */
export function proxySettings(env: Environment): ProxySettings | undefined {
  const read = (name: string): string | undefined => env[name] || env[name.toUpperCase()] || undefined;
  const proxy = (name: string): string | undefined => {
    const value = read(name) ?? read("all_proxy");
    if (!value) return undefined;
    const url = value.includes("://") ? value.replace(/^socks5h:/, "socks5:") : `http://${value}`;
    if (URL.canParse(url) && /^(https?|socks5?):/.test(url)) return url;
    throw new SetupError(`${(read(name) ? name : "all_proxy").toUpperCase()} must be an http, https or socks5 URL.`);
  };
  const [httpProxy, httpsProxy] = [proxy("http_proxy"), proxy("https_proxy")];
  return httpProxy || httpsProxy ? { httpProxy, httpsProxy, noProxy: read("no_proxy") ?? "" } : undefined;
}

export function proxyFor({ httpProxy, httpsProxy, noProxy }: ProxySettings, url: URL): string | undefined {
  if (directHosts(noProxy)(url)) return undefined;
  return url.protocol === "https:" ? (httpsProxy ?? httpProxy) : httpProxy;
}

/** Makes something at its first use, and only once. */
export function once<Value>(make: () => Value): () => Value {
  let made: Value | undefined;
  return () => {
    made ??= make();
    return made;
  };
}

/** Chooses for each request, so that a redirect takes its own way. */
function routed(undici: typeof import("undici"), proxy: ProxySettings, options: Agent.Options): Dispatcher {
  const [direct, isDirect] = [new undici.Agent(options), directHosts(proxy.noProxy)];
  return new undici.EnvHttpProxyAgent({ ...options, ...proxy, proxyTunnel: false }).compose(
    (proxied) => (request, handler) =>
      isDirect(new URL(request.origin ?? "")) ? direct.dispatch(request, handler) : proxied(request, handler),
  );
}

/** undici's `fetch`, through the proxy if there is one. `lookup` resolves the names that are reached directly. */
export async function dispatchedFetch(proxy: ProxySettings | undefined, lookup?: LookupFunction): Promise<Fetch> {
  const undici = await import("undici");
  const options = { connect: { lookup } };
  const dispatcher = proxy ? routed(undici, proxy, options) : new undici.Agent(options);
  return async (url, init) => {
    // This undici knows neither Node's FormData nor its Headers.
    const form = init?.body instanceof FormData ? new Response(init.body) : undefined;
    const headers = [...new Headers(init?.headers), ...(form?.headers ?? [])];
    const request = {
      ...init,
      headers,
      body: form ? await form.arrayBuffer() : init?.body,
      duplex: "half",
      dispatcher,
    };
    return (undici.fetch as unknown as Fetch)(url, request as unknown as RequestInit);
  };
}

/** `fetch` for addresses that the operator chose. Node's own ignores proxies, so undici loads when there is one. */
export function operatorFetch(proxy: ProxySettings | undefined): Fetch {
  if (!proxy) return fetch;
  const proxied = once(() => dispatchedFetch(proxy));
  return async (url, init) => (await proxied())(url, init);
}
