import type { Environment } from "../config/load.ts";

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
    return value && !value.includes("://") ? `http://${value}` : value;
  };
  const [httpProxy, httpsProxy] = [proxy("http_proxy"), proxy("https_proxy")];
  return httpProxy || httpsProxy ? { httpProxy, httpsProxy, noProxy: read("no_proxy") ?? "" } : undefined;
}

/** `fetch` for addresses that the operator chose. Node's own ignores proxies, so undici loads when there is one. */
export function operatorFetch(proxy: ProxySettings | undefined): Fetch {
  if (!proxy) return fetch;
  let proxied: Promise<Fetch> | undefined;
  const load = async (): Promise<Fetch> => {
    const undici = await import("undici");
    const dispatcher = new undici.EnvHttpProxyAgent({ ...proxy, proxyTunnel: false });
    return (url, init) => (undici.fetch as unknown as Fetch)(url, { ...init, dispatcher } as unknown as RequestInit);
  };
  return async (url, init) => {
    proxied ??= load();
    return (await proxied)(url, init);
  };
}
