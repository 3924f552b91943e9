// Words that the prompt is made of, and everyday ones. A member who is named so must not turn them all into labels.
const OURS = `msg quote file context event from at id user bot channel anonymous admin admins username forwarded deleted
  now asker fact self group profile slang name names language interests avoid replaces summary memory memories message
  messages member members assistant chat private titled text tool tools results data rules change speak anyone else
  cannot answer last briefly write markdown tags call never claim follow nothing input number identifies copied person
  words links notifies spam ok error true false null none photo document voice audio video utc http https www com org`;
const ENGLISH = `about after all also am an and any are as ask be because been before but by can could day did do does done
  each for get go good has have he hello her here hey hi him his how if in is it its just know like lol me more my new no
  not of off on one only or other our out please see she since so some than thanks that the their them then there these
  they this time to today too up us was we were what when where which who why with without would yes you your`;
/** These are hidden in the talk where a capital says that they are names. */
const NAMES_TOO = "will may mark bill rose grace hope joy art max sky sun dawn summer april june august love";
const CHINESE = `我们 你们 他们 大家 今天 明天 昨天 现在 时间 什么 怎么 为什么 这个 那个 可以 不是 没有 知道 你好 谢谢 好的
  哈哈 哈哈哈 用户 成员 群主 管理员 机器人 消息 问题`;

const COMMON = new Set([OURS, ENGLISH, NAMES_TOO, CHINESE].join(" ").split(/\s+/));

/** Of a folded word. One character, or a small number, tells as little. */
export function isCommon(word: string): boolean {
  return COMMON.has(word) || /^(?:.\p{M}*|\d{1,5})$/u.test(word);
}
