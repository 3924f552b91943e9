import { definePlugin, type Plugin } from "skald-bot/plugin";

export const memory: Plugin = definePlugin({ name: "memory", setup: () => ({}) });
