import { definePlugin, type Plugin } from "skald-bot/plugin";

export const skills: Plugin = definePlugin({ name: "skills", setup: () => ({}) });
