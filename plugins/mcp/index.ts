import { definePlugin, type Plugin } from "skald-bot/plugin";

export const mcp: Plugin = definePlugin({ name: "mcp", setup: () => ({}) });
