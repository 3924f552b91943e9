import {
  type Chat,
  clip,
  defineTool,
  localTime,
  type Member,
  oneLine,
  type Sender,
  type Tool,
  writtenId,
  z,
} from "skald-bot/plugin";

const SHOWN = { members: 10, admins: 50, formerNames: 3, nameChars: 80 };
/** More are read than shown, so that "Li" is not crowded out by every "Lisa". */
const CANDIDATES = 200;
const MEANS_ADMINS =
  /^(?:(?:the |all |group )*(?:admin(?:istrator)?s?|mod(?:erator)?s)|(?:本?群|所有)?管理[员員]?们?|群[主管])?$/;

const folded = (text: string): string => oneLine(text.normalize("NFKC")).toLowerCase();

/** Quoted, so that no name can pass for another line or field. */
export function nameAsData(name: string): string {
  return JSON.stringify(clip(oneLine(name), SHOWN.nameChars));
}

function identity({ id, name, username, kind }: Sender): string {
  return [`id=${id}`, nameAsData(name), username && `@${username}`, kind !== "user" && `(${kind})`]
    .filter(Boolean)
    .join(" ");
}

function describe(member: Member, timezone: string): string {
  const former = member.formerNames.slice(0, SHOWN.formerNames).map(nameAsData).join(", ");
  return `${identity(member)}${former && `, formerly ${former}`}, last seen ${localTime(member.seenAt, timezone).date}`;
}

async function adminLines(chat: Chat): Promise<string[]> {
  const admins = await chat.members.admins();
  if (!admins) return ["The platform does not say who the admins are."];
  const lines = admins.slice(0, SHOWN.admins).map(identity);
  const more = admins.length - lines.length;
  return ["Admins, without any who are anonymous:", ...lines, ...(more ? [`And ${more} more.`] : [])];
}

async function memberLines(chat: Chat, query: string): Promise<string[]> {
  const id = /^(?:id=|user:)?(-?\d{1,16})$/.exec(query)?.[1];
  const byId = id ? await chat.members.list({ ids: [Number(id)], limit: 1 }) : [];
  const found = byId.length ? byId : await chat.members.list({ named: query, limit: CANDIDATES });
  const isExact = ({ name, username }: Member): boolean =>
    [name, username ?? "", `@${username}`].map(folded).includes(query);
  const shown = found.toSorted((a, b) => Number(isExact(b)) - Number(isExact(a))).slice(0, SHOWN.members);
  const lines = shown.map((member) => describe(member, chat.timezone));
  if (found.length > shown.length) lines.push("More match. Give more of the name.");
  // The tools that act on a member take one of their messages.
  const senderId = found.length === 1 ? found[0]?.id : undefined;
  const [latest] = senderId ? await chat.history.list({ senderId, imported: false, newest: true, limit: 1 }) : [];
  return latest ? [...lines, `Their latest message has ${writtenId(latest.id)}.`] : lines;
}

export const findMember: Tool = defineTool({
  name: "find_member",
  description: "By name, or admins",
  parameters: z.object({ query: z.string().optional() }),
  offered: (chat) => chat.kind === "group",
  async run({ query: written = "" }, { chat }) {
    const query = folded(clip(written, 2 * SHOWN.nameChars));
    const admins = MEANS_ADMINS.test(query) ? await adminLines(chat) : [];
    const members = query ? await memberLines(chat, query) : [];
    if (!admins.length && !members.length)
      return "Nobody of that name has written or joined here since the bot came. Try a part of the name.";
    const heading = members.length ? ["Members of that name, who may have left since:"] : [];
    return [...admins, ...heading, ...members, "To mention one, which notifies them, write [name](user:ID)."].join(
      "\n",
    );
  },
});
