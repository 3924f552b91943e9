import { definePlugin, type Plugin } from "skald-bot/plugin";
import { config } from "./config.ts";
import { migrations } from "./leases.ts";
import { partsFor, warnOf } from "./parts.ts";
import { chooseProvider } from "./provider.ts";

export const sandbox: Plugin<typeof config> = definePlugin({
  name: "sandbox",
  config,
  migrations,
  setup(host) {
    const provider = chooseProvider(host);
    if ("backend" in provider) return partsFor(host, provider);
    return { start: () => warnOf(host.log, provider), doctor: () => [{ name: "sandbox", ...provider }] };
  },
});
