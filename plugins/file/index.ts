import { definePlugin, type Plugin } from "skald-bot/plugin";

export const file: Plugin = definePlugin({ name: "file", setup: () => ({}) });
