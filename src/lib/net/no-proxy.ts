import { BlockList, isIP } from "node:net";

const LOOPBACK = "127.0.0.0/8,::1,0.0.0.0";

const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");

/**
 * The part of NO_PROXY that undici does not read: ranges such as `10.0.0.0/8`, IPv6 without brackets, `*` in a list.
 * With no list it stands for loopback, which a proxy would take for its own machine.
 */
export function directHosts(noProxy: string): (url: URL) => boolean {
  const isUnset = !noProxy.trim();
  const entries = (isUnset ? LOOPBACK : noProxy).split(/[,\s]+/);
  if (entries.includes("*")) return () => true;
  const ranges = new BlockList();
  for (const entry of entries) {
    const [, address = "", bits] = /^([^/]+)(?:\/(\d+))?$/.exec(entry) ?? [];
    const most = isIP(address) === 6 ? 128 : 32;
    if (isIP(address) && Number(bits ?? 0) <= most) ranges.addSubnet(address, Number(bits ?? most), familyOf(address));
  }
  return ({ hostname }) => {
    const host = hostname.replace(/^\[|\]$/g, "");
    return isIP(host) ? ranges.check(host, familyOf(host)) : isUnset && /(^|\.)localhost\.?$/.test(host);
  };
}
