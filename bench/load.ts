// The bot's own cost. Usage: npm run bench [-- CHATS [WORKERS]]. With workers it runs on PostgreSQL.
import { sleep } from "../test/support/helpers.ts";
import { median, startRig } from "./rig.ts";

const [chatCount = 100, workers = 0] = process.argv.slice(2).map(Number);
const MESSAGES = 2000;
const rig = await startRig(chatCount, workers);
const { chats, model } = rig;
const promptOf = ({ body }) => JSON.stringify([body.tools, body.messages]);
let questions = 0;
const ask = (chat) => {
  questions++;
  return rig.ask(chat);
};

async function replyOverheadMs() {
  const times = [];
  for (let n = 0; n < 45; n++) {
    times.push(await ask(chats[n % chatCount]));
    await sleep(100);
  }
  return median(times.slice(5));
}

/** How much of each prompt lies past the start that it shares with the one before. */
async function uncachedCharsPerTurn() {
  let [previous, fresh] = ["", 0];
  for (let turn = 0; turn <= 15; turn++) {
    for (let n = 0; n < 8; n++) rig.talk(chats[0]);
    await ask(chats[0]);
    const prompt = promptOf(model.requests.findLast(({ tools }) => tools.length));
    let shared = 0;
    while (shared < prompt.length && prompt[shared] === previous[shared]) shared++;
    if (turn) fresh += prompt.length - shared;
    previous = prompt;
  }
  return fresh / 15;
}

async function burstSeconds() {
  rig.modelDelay = 1000;
  const times = await Promise.all(chats.map(ask));
  rig.modelDelay = 0;
  return Math.max(...times) / 1000;
}

async function chatterPerSecond() {
  const began = performance.now();
  for (let n = 0; n < MESSAGES; n++) rig.talk(chats[n % chatCount]);
  await ask(chats.at(-1));
  return (MESSAGES / (performance.now() - began)) * 1000;
}

await sleep(2000);
const figures = {
  startSeconds: rig.startMs / 1000,
  idleMb: rig.residentMb(),
  replyOverheadMs: await replyOverheadMs(),
  firstPromptChars: promptOf(model.requests[0]).length,
  uncachedCharsPerTurn: await uncachedCharsPerTurn(),
  burstSeconds: await burstSeconds(),
  loadedMb: rig.residentMb(),
  chatterPerSecond: await chatterPerSecond(),
  modelCallsPerReply: model.requests.length / questions,
};
await rig.stop();
for (const [name, value] of Object.entries(figures))
  console.log(name.padEnd(22), Number(value.toFixed(value < 100 ? 2 : 0)));
process.exit();
