// A catch-up over 2,000 and 20,000 messages: its memory, and another chat's answers meanwhile.
// Usage, after a build: npx tsx bench/catchup.ts
import { sleep } from "../test/support/helpers.ts";
import { MEMBER, user } from "../test/support/telegram.ts";
import { sentence } from "./recall-talk.ts";
import { median, startRig } from "./rig.ts";

const SIZES = [2000, 20_000];
const CALL_MS = 500;
const rig = await startRig(SIZES.length + 1);
const { telegram, model, chats } = rig;
const bystander = chats.at(-1);

let calls = [];
model.script = async ({ system, prompt }) => {
  // The stand-in would keep every request.
  model.requests.length = 0;
  if (!system.startsWith("You summarise a group chat")) return { text: "Nothing yet." };
  calls.push(prompt.length);
  await sleep(CALL_MS);
  const ids = prompt.match(/id=h\d+/g).slice(0, 10);
  return { text: ids.map((id) => `TOPIC ${id}: ${sentence()}`).join("\n") };
};

/** Asks in the other chat, again and again, until `isDone`. */
async function watch(isDone) {
  const waits = [];
  let peakMb = 0;
  do {
    waits.push(await rig.ask(bystander));
    peakMb = Math.max(peakMb, rig.residentMb());
    await sleep(30);
  } while (!isDone(waits));
  return { peakMb, median: median(waits), p95: waits.toSorted((a, b) => a - b)[Math.floor(waits.length * 0.95)] };
}

async function catchUp(chat) {
  calls = [];
  const answers = () => telegram.in(chat).filter(({ text }) => text.startsWith("Catch-up"));
  const before = answers().length;
  telegram.say(chat, MEMBER, "/catchup 2d");
  const during = await watch(() => answers().length > before);
  if (answers().at(-1).text.includes("I got as far")) throw new Error(answers().at(-1).text);
  return { ...during, calls };
}

for (const [index, size] of SIZES.entries()) {
  const start = Math.floor(Date.now() / 1000) - 4 * size;
  for (let n = 0; n < size; n++)
    telegram.say(chats[index], user(200 + (n % 50)), `${sentence()} ${sentence()}`, { date: start + 4 * n });
  await rig.ask(chats[index]);
}
const quiet = () => watch((waits) => waits.length >= 200);
// Until the other chat's window is full, its answers grow slower by themselves.
await quiet();

for (const [index, messages] of SIZES.entries()) {
  const [before, first, again, after] = [
    await quiet(),
    await catchUp(chats[index]),
    await catchUp(chats[index]),
    await quiet(),
  ];
  const quietMs = (figure) => (before[figure] + after[figure]) / 2;
  const ratio = (run, figure) => Number((run[figure] / quietMs(figure)).toFixed(2));
  console.log(
    JSON.stringify({
      messages,
      calls: first.calls.length,
      longestRequestChars: Math.max(...first.calls),
      callsAgain: again.calls.length,
      peakMb: { before: before.peakMb, during: first.peakMb },
      quietMs: Math.round(quietMs("median")),
      otherChat: { median: ratio(first, "median"), p95: ratio(first, "p95") },
      otherChatAgain: { median: ratio(again, "median") },
    }),
  );
}
await rig.stop();
