import { definePlugin, type Plugin } from "skald-bot/plugin";

export const scheduler: Plugin = definePlugin({ name: "scheduler", setup: () => ({}) });
