import { defineTool, z } from "skald-bot/plugin";
import { expect, test } from "vitest";
import { deferred, PNG, until } from "../support/helpers.ts";
import { never } from "../support/model.ts";
import { eventually, useBrowser } from "./support/browser.ts";
import { asOperator, withConsole } from "./support/console.ts";

useBrowser();

async function inChat(plugins = []) {
  const world = await withConsole({}, plugins);
  const operator = await asOperator(world);
  await operator.open("Chat");
  const say = async (text: string) => {
    await operator.role("textbox", "Message").fill(text);
    await operator.role("textbox", "Message").press("Enter");
  };
  return { world, operator, say };
}

test("a tool call shows while it runs, and pictures and files go both ways", async () => {
  const held = deferred();
  const survey = defineTool({
    name: "survey",
    description: "Surveys a river.",
    parameters: z.object({ river: z.string() }),
    async run(_args, { chat }) {
      await held.promise;
      await chat.sendFile("map.png", PNG);
      await chat.sendFile("水深.csv", Buffer.from("depth\n3"));
      return "sent";
    },
  });
  const { world, operator, say } = await inChat([{ name: "surveys", setup: () => ({ tools: [survey] }) }]);
  await operator.sees("Ask something");
  const calls = [
    ["survey", { river: "Tagus" }],
    ["read_file", { name: "notes.txt" }],
  ];
  world.model.script = ({ results }) => (results.length ? { text: "It is **deep**." } : { calls });
  await operator.upload("Attach files", "boat.png", PNG);
  await operator.upload("Attach files", "wrong.txt", "not this one");
  await operator.upload("Attach files", "notes.txt", "The weir is closed.");
  await operator.press("Delete: wrong.txt");
  await say("look at these");
  await operator
    .role("listitem")
    .filter({ hasText: "Tagus", has: operator.role("img", "Running") })
    .waitFor();
  await operator.audit();
  held.resolve();
  await operator.role("strong").filter({ hasText: "deep" }).waitFor();
  await operator.role("button", "Stop").waitFor({ state: "detached" });
  expect(await operator.role("img", "Running").count()).toBe(0);

  const { body, results } = world.model.requests.at(-1);
  expect(JSON.stringify(body)).toContain("data:image/png");
  expect(results[1]).toContain("The weir is closed.");
  await operator.page.reload();
  for (const name of ["boat.png", "map.png"])
    await eventually(() => operator.role("img", name).evaluate((image) => image.naturalWidth)).toBe(1);
  expect(await operator.download(operator.role("link", /水深/))).toEqual({
    name: "水深.csv",
    bytes: Buffer.from("depth\n3"),
  });
  await operator.seesNo("wrong.txt");
  await operator.audit();
});

test("an answer streams and can be stopped, buttons work, and the chat can be erased", async () => {
  const { world, operator, say } = await inChat();
  world.model.script = () => ({ text: `Once upon a time ${"and so on ".repeat(600)}the end.`, pace: 200 });
  await say("tell me a saga");
  await operator.sees("Once upon a time and so on and so on and so on");
  await operator.press("Stop");
  await until("the request to end", () => world.model.requests.at(-1).aborted);
  await operator.role("button", "Stop").waitFor({ state: "detached" });
  await operator.seesNo("the end.");

  await say("/gadmin");
  await operator.press(/Tools/);
  await operator.role("button", /Back/).waitFor();
  await operator.audit();

  world.model.script = never;
  await say("think hard");
  await operator.sees("Thinking…");
  expect(await operator.role("button", "Erase").isDisabled()).toBe(true);
  await until("the request", () => world.model.requests.at(-1).question.includes("think hard"));
  await operator.press("Stop");
  await operator.press("Erase");
  await operator.confirm("Erase");
  await operator.sees("Ask something");
  world.model.script = () => ({ text: "A clean slate." });
  await say("what did I ask?");
  await operator.sees("A clean slate.");
  expect(world.model.requests.at(-1).prompt).not.toContain("saga");
});

test("a message that cannot be sent is kept, and the chat goes on when the bot is back", async () => {
  const { world, operator, say } = await inChat();
  operator.expects("ERR_\\w+");
  await world.stop();
  await operator.role("alert").filter({ hasText: "The bot does not answer." }).waitFor();
  await say("are you there?");
  await eventually(() => operator.role("textbox", "Message").inputValue()).toBe("are you there?");
  world.model.script = () => ({ text: "Here again." });
  await world.start();
  await operator.role("alert").waitFor({ state: "detached" });
  await operator.press("Send");
  await operator.sees("Here again.");
});
