import { definePlugin, type Plugin } from "skald-bot/plugin";

export const sandbox: Plugin = definePlugin({ name: "sandbox", setup: () => ({}) });
