import { expect, test, vi } from "vitest";
import { runAgent } from "../../src/agent/loop.ts";
import { NO_USAGE } from "../../src/api/model.ts";
import { ModelError } from "../../src/models/errors.ts";
import { totalTokens } from "../../src/models/tokens.ts";
import { until } from "../support/helpers.ts";

const QUESTION = { role: "user", text: "the question" };
const WITH_PICTURE = { ...QUESTION, pictures: [{ mimeType: "image/png", base64: "AAAA" }] };
const PAGE = "word ".repeat(1000);

const answer = (text: string) => ({ role: "assistant", text, calls: [] });
const calling = (...names: string[]) => ({
  ...answer(""),
  calls: names.map((name) => ({ id: name, name, arguments: "{}" })),
});
const resultsIn = (messages) => messages.flatMap(({ calls = [] }) => calls.map((call) => call.result));
const talk = (length: number) => Array.from({ length }, (_, n) => [answer(`entry ${n} ${"word ".repeat(50)}`)]);

function fail(failure) {
  throw new ModelError(failure, failure);
}

/** A turn whose model follows `script`. `requests` and `saved` hold copies made at the time. */
function scripted(script, { run = async (call) => `ran ${call.name}`, ...more } = {}) {
  const [requests, saved] = [[], []];
  const complete = async ({ messages, forbidTools, tools }) => {
    requests.push(structuredClone({ messages, forbidTools, tools }));
    return { message: script(requests.at(-1), requests.length), usage: NO_USAGE, truncated: false };
  };
  const turn = {
    model: { complete },
    system: "rules",
    history: [],
    question: QUESTION,
    toolbox: { specs: [{ name: "a" }], run: vi.fn(run) },
    maxRounds: 3,
    roundTokens: 100_000,
    rounds: [],
    signal: new AbortController().signal,
    onText: () => {},
    onTools: vi.fn(),
    save: async () => void saved.push(resultsIn(turn.rounds)),
    ...more,
  };
  return { turn, requests, saved };
}

const oneRound = (names: string[]) => (_request, count) => (count === 1 ? calling(...names) : answer("done"));

test("a plain answer takes one request, in which members' talk is one message", async () => {
  const history = [[{ role: "user", text: "one" }], [{ role: "user", text: "two" }]];
  const { turn, requests } = scripted(() => answer("hello"), { history });
  expect((await runAgent(turn)).message.text).toBe("hello");
  expect(requests.map(({ messages }) => messages)).toEqual([[{ role: "user", text: "one\ntwo" }, QUESTION]]);
  expect(history[0][0].text).toBe("one");
  expect(turn.onTools).not.toHaveBeenCalled();
});

test("after the last round tools are forbidden but still listed, and calls made anyway do not run", async () => {
  const { turn, requests } = scripted(() => calling("a"));
  await runAgent(turn);
  expect(requests.map(({ forbidTools }) => forbidTools)).toEqual([false, false, false, true]);
  expect(requests[3].tools).toEqual(requests[0].tools);
  expect(turn.toolbox.run).toHaveBeenCalledTimes(3);
});

test("calls run side by side, and are saved before they start and as each ends", async () => {
  const finish = {};
  const run = ({ name }) => new Promise((resolve) => Object.assign(finish, { [name]: resolve }));
  const { turn, requests, saved } = scripted(oneRound(["a", "b"]), { run });
  const running = runAgent(turn);
  await until("both calls to start", () => finish.a && finish.b);
  expect(saved).toEqual([[undefined, undefined]]);
  finish.b("B");
  await until("a second save", () => saved[1]);
  expect(saved[1]).toEqual([undefined, "B"]);
  finish.a("A");
  await running;
  expect(resultsIn(requests[1].messages)).toEqual(["A", "B"]);
});

test("calls past the sixteenth get an error and do not run", async () => {
  const { turn, requests } = scripted(oneRound(Array.from({ length: 18 }, (_, n) => `t${n}`)));
  await runAgent(turn);
  const refusal = expect.stringContaining("at most 16");
  expect(turn.toolbox.run).toHaveBeenCalledTimes(16);
  expect(resultsIn(requests[1].messages).slice(15)).toEqual(["ran t15", refusal, refusal]);
});

test("no tool runs if its round could not be saved", async () => {
  const { turn } = scripted(oneRound(["a"]), { save: () => Promise.reject(new Error("disk full")) });
  await expect(runAgent(turn)).rejects.toThrow("disk full");
  expect(turn.toolbox.run).not.toHaveBeenCalled();
});

test("a resumed turn counts its saved rounds and repeats none of their calls", async () => {
  const { turn, requests } = scripted(() => answer("done"), { rounds: [calling("a")], maxRounds: 1 });
  await runAgent(turn);
  expect(requests).toMatchObject([{ forbidTools: true, messages: [QUESTION, calling("a")] }]);
  expect(turn.toolbox.run).not.toHaveBeenCalled();
});

test("over 15 fetches in a small window, the question and the newest page stay whole", async () => {
  const script = (_request, count) => (count <= 15 ? calling(`fetch${count}`) : answer("done"));
  const { turn, requests } = scripted(script, { run: async () => PAGE, maxRounds: 20, roundTokens: 4000 });
  await runAgent(turn);
  const { messages } = requests.at(-1);
  expect(messages[0]).toEqual(QUESTION);
  expect(resultsIn(messages).at(-1)).toBe(PAGE);
  expect(totalTokens(messages.slice(1))).toBeLessThanOrEqual(4000);
  expect(resultsIn(turn.rounds)).toEqual(Array(15).fill(PAGE));
});

test("on overflow the oldest history goes, and stays away for the rest of the turn", async () => {
  const history = talk(40);
  const script = ({ messages }) => {
    if (totalTokens(messages) > 800) fail("overflow");
    return resultsIn(messages).length ? answer("done") : calling("a");
  };
  const { turn, requests } = scripted(script, { history });
  await runAgent(turn);
  expect(requests.map(({ messages }) => totalTokens(messages) > 800)).toEqual([true, true, false, false]);
  expect(requests[2].messages.slice(-2)).toEqual([...history.at(-1), QUESTION]);
});

test("an overflow that nothing cures is given up", async () => {
  const { turn, requests } = scripted(() => fail("overflow"), { history: talk(500) });
  await expect(runAgent(turn)).rejects.toThrow("overflow");
  expect(requests).toHaveLength(7);
});

test("a model that refuses pictures is asked again without them, and told so", async () => {
  const script = ({ messages }) => (messages[0].pictures ? fail("refused") : answer("done"));
  const { turn, requests } = scripted(script, { question: WITH_PICTURE });
  await runAgent(turn);
  expect(requests[1].messages).toEqual([{ role: "user", text: expect.stringMatching(/^the question\n.*cannot see/) }]);
});

test("history and results come back once the picture that overflowed is gone", async () => {
  const script = ({ messages }) => {
    if (messages.some(({ pictures }) => pictures)) fail("overflow");
    return resultsIn(messages).length ? answer("done") : calling("a");
  };
  const history = talk(1);
  const { turn, requests } = scripted(script, { question: WITH_PICTURE, history, run: async () => PAGE });
  await runAgent(turn);
  expect(requests.at(-1).messages[0]).toEqual(history[0][0]);
  expect(resultsIn(requests.at(-1).messages)).toEqual([PAGE]);
});

test.each(["key", "timeout", "transient"])("a %s failure is not blamed on pictures or history", async (failure) => {
  const { turn, requests } = scripted(() => fail(failure), { question: WITH_PICTURE, history: talk(5) });
  await expect(runAgent(turn)).rejects.toThrow(failure);
  expect(requests).toHaveLength(1);
});
