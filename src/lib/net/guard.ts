import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import { SECOND, withDeadline } from "../time.ts";
import { dispatchedFetch, type Fetch, once, type ProxySettings } from "./fetch.ts";

/** Keeps addresses that members, groups and models choose away from the operator's own network. */
export interface AddressGuard {
  /** Follows up to five redirects and checks every hop. Bound the time with a signal, and the size with `readBody`. */
  fetch: Fetch;
  /** Throws if `fetch` would refuse the URL. For a URL that another program will fetch. */
  check(url: string): Promise<void>;
  /** Like `check`, for a socket of your own, which must then resolve the name with the `lookup` that it gives. */
  admit(url: string): Promise<{ lookup?: LookupFunction }>;
}

export interface GuardOptions {
  /** Origins that may be private. It is asked at each request, since the config can change. */
  allowlist(): readonly string[];
  proxy?: ProxySettings;
  resolve?(host: string): Promise<string[]>;
}

export class AddressRefused extends Error {}

const LOOKUP_DEADLINE = 15 * SECOND;
const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
/** All that follows a redirect to another origin. Any other header may be a key. */
const PORTABLE_HEADERS = ["accept", "accept-language", "user-agent"];

export async function isPublicAddress(address: string): Promise<boolean> {
  const { default: ipaddr } = await import("ipaddr.js");
  const parsed = ipaddr.process(address);
  // IPv6 has unassigned ranges that hosts route to themselves, so only the global block counts.
  return parsed.range() === "unicast" && (parsed.kind() === "ipv4" || parsed.match(ipaddr.parseCIDR("2000::/3")));
}

async function resolveHost(host: string): Promise<string[]> {
  return (await lookup(host, { all: true })).map(({ address }) => address);
}

function nextRequest(init: RequestInit, status: number, from: URL, to: URL): RequestInit {
  const hasBody = init.body !== undefined && init.body !== null;
  if (hasBody && (from.origin !== to.origin || status < 307)) throw new AddressRefused(`it redirects to ${to.origin}`);
  if (from.origin === to.origin) return init;
  return { ...init, headers: [...new Headers(init.headers)].filter(([name]) => PORTABLE_HEADERS.includes(name)) };
}

export function addressGuard({ allowlist, proxy, resolve = resolveHost }: GuardOptions): AddressGuard {
  const isAllowed = ({ origin }: URL): boolean => allowlist().some((listed) => new URL(listed).origin === origin);

  async function publicAddresses(host: string): Promise<string[]> {
    const addresses = isIP(host) ? [host] : await resolve(host);
    if (!addresses.length) throw new AddressRefused(`${host} has no address`);
    if ((await Promise.all(addresses.map(isPublicAddress))).every(Boolean)) return addresses;
    throw new AddressRefused(`${host} is a private address, which the operator has not allowed`);
  }

  // Checked again as the socket connects, since a name can resolve differently the second time.
  const checkedLookup: LookupFunction = (host, { all }, callback) => {
    publicAddresses(host).then(
      (found) => {
        const addresses = found.map((address) => ({ address, family: isIP(address) }));
        callback(null, all ? addresses : (found[0] ?? ""), addresses[0]?.family);
      },
      (error: Error) => callback(error, ""),
    );
  };
  const trusting = once(() => dispatchedFetch(proxy));
  const checking = once(() => dispatchedFetch(proxy, checkedLookup));

  async function check(given: string | URL, signal?: AbortSignal): Promise<void> {
    const url = URL.canParse(String(given)) ? new URL(given) : undefined;
    if (!url || !/^https?:$/.test(url.protocol)) throw new AddressRefused("only http and https URLs can be reached");
    if (url.username || url.password) throw new AddressRefused("a URL may not hold a user name or password");
    if (isAllowed(url)) return;
    await withDeadline(LOOKUP_DEADLINE, signal, () => publicAddresses(url.hostname.replace(/^\[|\]$/g, "")));
  }

  async function follow(given: string | URL, init: RequestInit, redirects: number): Promise<Response> {
    await check(given, init.signal ?? undefined);
    const url = new URL(given);
    const send = await (isAllowed(url) ? trusting() : checking());
    const response = await send(url, { ...init, redirect: "manual" });
    const location = REDIRECTS.includes(response.status) && response.headers.get("location");
    if (!location) return response;
    await response.body?.cancel();
    if (redirects === MAX_REDIRECTS) throw new AddressRefused(`it redirects more than ${MAX_REDIRECTS} times`);
    const target = new URL(location, url);
    return follow(target, nextRequest(init, response.status, url, target), redirects + 1);
  }

  async function admit(url: string): Promise<{ lookup?: LookupFunction }> {
    await check(url);
    return isAllowed(new URL(url)) ? {} : { lookup: checkedLookup };
  }

  return { check, admit, fetch: (url, init = {}) => follow(url, init, 0) };
}
