const wordsIn = (text: string): string[] => text.trim().split(/\s+/);

/** Words that tell nothing of what a question is about. They are indexed, and left out of queries. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  wordsIn(`
    a about after again all also am an and any anyone anything are as at be because been before being both but by ca
    can could did do does doing done during each ever for from get go got had has have having he hello her here hers
    hey hi him his how i if in into is it its just kind know let many may me mention mentioned might mine more most much
    must my myself no nor not now of off oh ok okay on once one only or other our out over own please really recall remember
    said same say shall she should so some someone something such tell than thank thanks that the their theirs them then
    there these they this those through to told too type under until up us very was we well were what when where
    whether which while who whom whose why will with wo would yeah yes you your yours
    的 了 是 在 我 你 您 他 她 它 们 我们 你们 他们 她们 咱们 我的 你的 他的 她的 这 那 这个 那个 这些 那些 这里 那里
    这样 那样 哪 哪个 哪里 哪儿 哪些 在哪 谁 啥 什么 怎么 怎样 怎么样 为什么 如何 多少 几 吗 呢 吧 啊 呀 嘛 哦 嗯 哈
    哈哈 和 与 跟 或 或者 也 都 就 还 又 很 太 不 没 没有 有 有没有 是不是 不是 就是 还是 要 会 能 可以 请 请问 帮 帮我
    给 把 被 让 对 从 到 个 一 一个 一下 过 着 得 地 说 说过 告诉 知道 记得 之前 以前 上次 来着 时候 你好 谢谢 好 好的
    去 来 做 但 但是 因为 所以 如果 然后 已经 现在 大家 我是 你是 是的`),
);

/** English forms that no stemmer finds, each after its base. */
export const BASE_FORMS: ReadonlyMap<string, string> = new Map(
  wordsIn(`
    become:became begin:began:begun break:broke:broken bring:brought build:built buy:bought catch:caught child:children
    choose:chose:chosen come:came draw:drew:drawn drink:drank:drunk drive:drove:driven eat:ate:eaten fall:fell:fallen
    feed:fed feel:felt fight:fought find:found fly:flew:flown foot:feet forget:forgot:forgotten give:gave:given
    go:went:gone grow:grew:grown hear:heard hide:hid:hidden hold:held keep:kept lead:led learn:learnt leave:left
    lend:lent lose:lost make:made man:men mean:meant meet:met pay:paid person:people ride:rode:ridden run:ran
    see:saw:seen sell:sold send:sent shoot:shot sing:sang:sung sit:sat sleep:slept speak:spoke:spoken spend:spent
    stand:stood steal:stole:stolen swim:swam take:took:taken teach:taught think:thought throw:threw:thrown tooth:teeth
    wake:woke wear:wore:worn win:won woman:women write:wrote:written`).flatMap((group) => {
    const [base = "", ...forms] = group.split(":");
    return forms.map((form) => [form, base] as const);
  }),
);

export const DENIES: RegExp = /\b(?:no|not|never|cannot)\b|n['’]t\b|[不没沒无無别別]/i;

// These are tried on text from `plainOf`.

/** It may take back something said before. */
export const CHANGE: RegExp =
  /\b(?:moved|changed?|postponed|rescheduled|cancell?ed|called off|put off|pushed (?:back|to)|brought forward|delayed|switched|instead|no longer|any ?more|correction|update|scratch that|(?:is|are) now)\b|改[到成为在期了口]|推迟|延期|提前到|取消|换[到成了]|不再|更正|[挪搬]到|变更|调整[到为]/;
export const ASKS: RegExp =
  /\?|\b(?:who|whom|whose|what|when|where|which|why|how|tell|list|name|remind|recall|remember|find|show|describe|summari[sz]e)\b|[吗呢谁哪啥几]|什么|怎么|多少|如何|是否|有没有|是不是|记得|告诉|总结|说说|[查找列]/;
export const ASKS_WHEN: RegExp = /^\W*when\b|\b(?:how long|what (?:day|date|time))\b|什么时候|哪一?天|几[点号]/;
export const TELLS_WHEN: RegExp =
  /\b(?:yesterday|today|tonight|tomorrow|ago|last|next|recently|week(?:end)?|month|year|(?:mon|tues|wednes|thurs|fri|satur|sun)day)s?\b|\d:\d\d|\d ?[ap]m\b|[昨今明前后][天晚年]|[上下]个?[周月]|(?:周|星期)[一二三四五六日天]|\d[月号日点]|最近/;
/** Not "tell me" and "帮我", which say nothing of the subject, nor the plural. */
export const FIRST_PERSON: RegExp =
  /\b(?:i|my|mine|myself)\b|\b(?:about|of|to|for|with|from) me\b|(?<![帮给诉问教醒自])[我俺](?![们国])/;
/** How a follow-up begins or ends, and the words by which it points back. */
export const GOES_ON: RegExp = /^\W*(?:and|also|then|so|(?:what|how) about)\b|^\s*(?:那|还有)|呢\P{L}*$/u;
export const POINTS_BACK: RegExp =
  /\b(?:he|she|they|him|her|them|his|hers|theirs?|it|that|there)\b|[他她它]|那[个里儿]/;
/** The times and numbers in which a fact most often changes. */
export const VALUES: RegExp =
  /\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|january|february|march|april|may|june|july|august|september|october|november|december|noon|morning|afternoon|evening)\b|\d[\d:.]*(?: ?[ap]m\b|st|nd|rd|th|[月日号点元])?|(?:周|星期|礼拜)[一二三四五六日天]|[一二两三四五六七八九十]+[月号点]|[上中下]午|晚上/g;
