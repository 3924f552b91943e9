import { defineTexts } from "skald-bot/plugin";

export const words = defineTexts({
  en: {
    waiting:
      "BUSINESS_ENABLED was set before it had any effect here. Once you confirm, I answer the private chats of connected accounts in their owners' names, which spends tokens.",
    confirm: "Confirm",
    running: "Business mode is on. An owner connects me in Telegram's settings, under Business, then Chatbots.",
  },
  "zh-CN": {
    waiting:
      "BUSINESS_ENABLED 是在它还不起作用时设置的。确认之后，我会以账号主人的名义回复已连接账号的私聊，这会消耗 Token。",
    confirm: "确认",
    running: "商业模式已开启。账号主人可以在 Telegram 设置的“企业版”→“聊天机器人”里连接我。",
  },
});
