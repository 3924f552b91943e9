// Steady load, with the resident memory of each minute. Usage: npm run build && npx tsx bench/soak.ts [MINUTES]
import { sleep } from "../test/support/helpers.ts";
import { median, startRig } from "./rig.ts";

const [QUESTIONS_A_SECOND, TALK_PER_QUESTION] = [10, 10];
const minutes = Number(process.argv[2] ?? 10);
const rig = await startRig(100);
rig.modelDelay = 300;

for (let minute = 1, asked = 0; minute <= minutes; minute++) {
  const [answers, sizes] = [[], []];
  for (const end = performance.now() + 60_000; performance.now() < end; await sleep(1000 / QUESTIONS_A_SECOND)) {
    const chat = rig.chats[asked++ % rig.chats.length];
    for (let n = 0; n < TALK_PER_QUESTION; n++) rig.talk(chat);
    answers.push(rig.ask(chat));
    sizes.push(rig.residentMb());
    rig.model.requests.length = 0;
  }
  const overhead = Math.round(median(await Promise.all(answers)) - rig.modelDelay);
  console.log(
    `minute ${minute}: ${answers.length} answers, ${overhead} ms over the model's, ${median(sizes)} MB (at most ${Math.max(...sizes)})`,
  );
}
await rig.stop();
process.exit();
