import type { MembersAdmin } from "../admin/members.ts";
import type { ButtonAction, Command, CommandScope } from "../api/contract.ts";
import type { Button, Scope } from "../api/scope.ts";
import { defineTexts } from "../lib/text/locale.ts";
import { onRefusal } from "./refusals.ts";

const words = defineTexts({
  en: {
    muted: "I will neither answer nor keep your messages here until you send /unmuteme.",
    unmuted: "I am listening to you again.",
    cancelled: "Cancelled.",
    whatWillGo:
      "This erases all your messages in this chat, my answers to you, your memories and your tasks, for good. Documents that you added for the group stay.",
    notUnderstood: "/forgetme takes nothing after it: it erases all or nothing. Nothing has been erased.",
    confirm: "Confirm",
    cancel: "Cancel",
    notYours: "Only the member who asked can press this.",
    nothingErased: "Nothing was erased.",
    nothingToCancel: "Nothing is waiting for an answer.",
    forgotten:
      "I have erased your messages in this chat, my answers to you, your memories and your tasks. /muteme stops me keeping new messages.",
    forgetting:
      "I have erased your messages in this chat and my answers to you. What was drawn from them, such as memories, is still being erased. /muteme stops me keeping new messages.",
  },
  "zh-CN": {
    muted: "在你发送 /unmuteme 之前，我不会回答或保存你在这里的消息。",
    unmuted: "我会重新留意你的消息。",
    cancelled: "已取消。",
    whatWillGo: "这会永久删除你在这里的全部消息、我对你的回答、你的记忆和任务。你为本群添加的资料会保留。",
    notUnderstood: "/forgetme 后面不能加内容：要么全部删除，要么不删。目前没有删除任何内容。",
    confirm: "确认",
    cancel: "取消",
    notYours: "只有发起的成员可以按这个按钮。",
    nothingErased: "没有删除任何内容。",
    nothingToCancel: "现在没有等待输入的内容。",
    forgotten: "已删除你在这里的消息、我对你的回答、你的记忆和任务。发送 /muteme 可让我不再保存新消息。",
    forgetting:
      "已删除你在这里的消息和我对你的回答，由此产生的记忆等内容仍在删除中。发送 /muteme 可让我不再保存新消息。",
  },
});

async function forget(members: MembersAdmin, { chat, speaker }: Scope): Promise<string> {
  return words[chat.locale][(await members.forget(speaker, chat.id)) ? "forgotten" : "forgetting"];
}

export function forgetButton(members: MembersAdmin): ButtonAction {
  return {
    anywhere: true,
    evenBlocked: true,
    async press(argument, scope) {
      const say = words[scope.chat.locale];
      const [asker, verb] = argument.split(" ");
      if (Number(asker) !== scope.speaker.id) return { toast: say.notYours };
      return { show: verb === "confirm" ? await forget(members, scope) : say.nothingErased };
    },
  };
}

export function memberCommands(members: MembersAdmin): Command[] {
  async function setMuted({ chat, speaker }: CommandScope, muted: boolean): Promise<string> {
    await members.setMuted(speaker, chat.id, muted);
    const notice = muted ? "muted" : "unmuted";
    return chat.notice(notice) ?? words[chat.locale][notice];
  }

  return [
    {
      name: "muteme",
      description: { en: "Ignore my messages", "zh-CN": "忽略我的消息" },
      passesSlowTurns: true,
      run: (scope) => setMuted(scope, true),
    },
    {
      name: "unmuteme",
      description: { en: "Stop ignoring my messages", "zh-CN": "不再忽略我的消息" },
      passesSlowTurns: true,
      run: (scope) => setMuted(scope, false),
    },
    {
      name: "forgetme",
      description: { en: "Erase my messages and memories here", "zh-CN": "删除我在这里的消息和记忆" },
      anywhere: true,
      evenBlocked: true,
      async run(scope) {
        const { chat, speaker, args } = scope;
        const say = words[chat.locale];
        if (!(await members.canConfirm(speaker, chat.id))) return args ? say.notUnderstood : forget(members, scope);
        const button = (label: string, verb: string): Button => ({
          label,
          action: "forgetme",
          argument: `${speaker.id} ${verb}`,
        });
        return {
          text: [args && say.notUnderstood, say.whatWillGo].filter(Boolean).join("\n"),
          buttons: [[button(say.confirm, "confirm"), button(say.cancel, "cancel")]],
        };
      },
    },
    {
      name: "cancel",
      description: { en: "Stop entering a setting or key", "zh-CN": "取消正在进行的输入" },
      anywhere: true,
      passesSlowTurns: true,
      run: ({ chat, speaker }) =>
        members.cancelQuestion(speaker, chat.id).then(
          (wasOpen) => words[chat.locale][wasOpen ? "cancelled" : "nothingToCancel"],
          // A member's /cancel is probably meant for another bot.
          onRefusal(["not_admin"], () => undefined),
        ),
    },
  ];
}
