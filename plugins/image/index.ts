import { definePlugin, type Plugin } from "skald-bot/plugin";

export const image: Plugin = definePlugin({ name: "image", setup: () => ({}) });
