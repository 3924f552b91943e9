import { BlockList, isIP } from "node:net";

const LOOPBACK = "localhost,127.0.0.0/8,::1,0.0.0.0";

const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");

/** Reads NO_PROXY. With no list it stands for loopback, which a proxy would take for its own machine. */
export function directHosts(noProxy: string): (url: URL) => boolean {
  const entries = (noProxy.trim() || LOOPBACK).toLowerCase().split(/[,\s]+/);
  if (entries.includes("*")) return () => true;
  const ranges = new BlockList();
  for (const entry of entries) {
    const [, address = "", bits] = /^([^/]+)(?:\/(\d+))?$/.exec(entry) ?? [];
    const most = isIP(address) === 6 ? 128 : 32;
    if (isIP(address) && Number(bits ?? 0) <= most) ranges.addSubnet(address, Number(bits ?? most), familyOf(address));
  }
  const suffixes = entries.filter(Boolean).map((entry) => entry.replace(/^(\*?\.)?/, "."));
  return ({ hostname, port, protocol }) => {
    const address = hostname.replace(/^\[|\]$/g, "");
    if (isIP(address) && ranges.check(address, familyOf(address))) return true;
    const names = [`.${hostname}`, `.${hostname}:${port || (protocol === "https:" ? 443 : 80)}`];
    return suffixes.some((suffix) => names.some((name) => name.endsWith(suffix)));
  };
}
