import { defineTexts } from "../lib/text/locale.ts";

export const modelTexts = defineTexts({
  en: {
    declined:
      "The model's provider declined to answer that, because of its content filter. Other questions still work.",
    withoutTalk: "The provider refused the earlier talk, so the model answered without it.",
  },
  "zh-CN": {
    declined: "模型服务商的内容审核拒绝回答这个问题。其他问题仍可照常提问。",
    withoutTalk: "服务商拒绝了之前的聊天内容，模型回答时没有看到这些内容。",
  },
});
