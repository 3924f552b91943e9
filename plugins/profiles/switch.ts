import { type Chat, type GroupSetting, STYLE_MENU, setting } from "skald-bot/plugin";
import { label } from "./texts.ts";

export const knowingPeople: GroupSetting<boolean> = {
  key: "profiles",
  menu: STYLE_MENU,
  label: label("title"),
  hint: label("hint"),
  groupsOnly: true,
  schema: setting.flag(),
  default: false,
};

export const isOn = (chat: Chat): boolean => chat.setting(knowingPeople);

/** Whether a member's profile may be used and added to. */
export const isHeeded = (chat: Chat, memberId: number): boolean => !chat.isMuted(memberId) && !chat.isBlocked(memberId);
