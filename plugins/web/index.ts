import { definePlugin, type Plugin } from "skald-bot/plugin";

export const web: Plugin = definePlugin({ name: "web", setup: () => ({}) });
