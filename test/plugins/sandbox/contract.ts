// What every backend must do, seen from the chat and the model.
import { randomInt } from "node:crypto";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { definePlugin, defineTool, z } from "../../../src/plugin.ts";
import { PNG, scratchDir, until } from "../../support/helpers.ts";
import { MEMBER } from "../../support/telegram.ts";
import { A, B, MODEL_KEY, World } from "../../support/world.ts";
import { processesWith } from "./machine.ts";

export interface Rig {
  config: object;
  /** How many sandboxes exist. */
  live(): number;
  /** Ends them all behind the bot's back. */
  crash(): void;
}

export function localRig(isolation: string): Rig {
  const root = scratchDir();
  return {
    config: { SANDBOX_PROVIDER: "local", LOCAL_SANDBOX_ISOLATION: isolation, LOCAL_SANDBOX_WORKDIR: root },
    live: () => readdirSync(root).length,
    crash() {
      for (const name of readdirSync(root)) rmSync(join(root, name), { recursive: true });
    },
  };
}

export function remoteRig({ config, machines }): Rig {
  return {
    config,
    live: () => [...machines.values()].filter(({ alive }) => alive).length,
    crash() {
      for (const machine of machines.values()) machine.kill();
    },
  };
}

export const shell = (world: World, command: string, chat = A, options = {}) =>
  world.call(chat, "run_shell", { command }, options);
export const python = (world: World, code: string, chat = A) => world.call(chat, "run_python", { code });

const VARIABLE = "it's a $(secret)\nof two lines";

/** Uses the sandbox as the skills plugin does. */
export const neighbour = definePlugin({
  name: "neighbour",
  setup: (host) => ({
    start: () => host.plugin("sandbox").addVariables(async (chatId) => (chatId === A.id ? { PASSED: VARIABLE } : {})),
    tools: [
      defineTool({
        name: "put",
        description: "Copies a file.",
        parameters: z.object({ path: z.string() }),
        run: async ({ path }, turn) =>
          String(await host.plugin("sandbox").putFiles(turn, [{ path, bytes: Buffer.from("was put") }])),
      }),
    ],
  }),
});

/** Sleepers in the command's group, in a session of their own, and with no environment. */
export function sleepers() {
  const seconds = `40.${randomInt(1e9)}`;
  const command = `sleep ${seconds} & setsid sleep ${seconds} & env -i sleep ${seconds} &`;
  return { command, count: () => processesWith("cmdline", `sleep\0${seconds}`).length };
}

export function sandboxContract(makeRig: () => Rig | Promise<Rig>) {
  async function start(config = {}, plugins = []) {
    const rig = await makeRig();
    return { rig, world: await World.start({ ...rig.config, ...config }, plugins) };
  }
  const filesIn = (world: World) => world.telegram.in(A).filter((message) => message.file);

  test("runs code as written, and gives both streams in order with the exit code", async () => {
    const { world } = await start();
    const { results } = await world.turn(A, {
      calls: [
        ["run_python", { code: "print('it\\'s 你好 $HOME `x` %s')\nraise ValueError('bad')" }],
        ["run_shell", { command: "echo one; echo two >&2; cat; printf 'three \\xff'; exit 7" }],
        ["run_shell", { command: `: ${"x".repeat(200_000)}` }],
        ["run_shell", { command: "echo \0" }],
      ],
    });
    expect(results[0]).toMatch(/^Exit code 1\.\nOutput:\nit's 你好 \$HOME `x` %s\nTraceback.*ValueError: bad/s);
    expect(results[1]).toBe("Exit code 7.\nOutput:\none\ntwo\nthree \ufffd");
    expect(results[2]).toBe("Exit code 0.\nNo output.");
    expect(results[3]).toMatch(/^Error: a NUL/);
  });

  test("a chat's calls run in order on its own files", async () => {
    const { world, rig } = await start();
    const calls = [
      ["run_shell", { command: "sleep 0.2; echo 'x = 42' > mine.py" }],
      ["run_python", { code: "import mine; print(mine.x)" }],
    ];
    expect((await world.turn(A, { calls })).results[1]).toContain("42");
    expect(await shell(world, "cat mine.py")).toContain("x = 42");
    expect(await shell(world, "cat mine.py", B)).toContain("No such file");
    expect(rig.live()).toBe(2);
  });

  test("of a flood it keeps a megabyte, and the model gets the start, the end and the exit code", async () => {
    const kept = [];
    const keeper = definePlugin({ name: "keeper", setup: () => ({ keepResult: ({ text }) => void kept.push(text) }) });
    const { world } = await start({ PLUGINS_DISABLED: "memory" }, [keeper]);
    const result = await shell(world, "echo first; yes | head -c 20000000; echo last; exit 3");
    expect(result).toMatch(/^Exit code 3\.\nThe output is cut; .*\nOutput:\nfirst\n.*characters cut.*\nlast\n$/s);
    expect(result.length).toBeLessThanOrEqual(4000);
    expect(kept[0].includes("[… 19000011 bytes dropped; to see it all")).toBe(true);
  });

  test("the time limit ends every process, and keeps the output and the files", async () => {
    const { world } = await start({ LOCAL_SANDBOX_TIMEOUT: 1, E2B_TIMEOUT: 1, SHIPYARD_EXEC_TIMEOUT: 1 });
    const { command, count } = sleepers();
    const result = await shell(world, `echo begun | tee kept; trap '' TERM; ${command} wait`);
    expect(result).toBe("Killed at the time limit of 1 s.\nOutput:\nbegun\n");
    await until("the processes to end", () => count() === 0);
    expect(await shell(world, "cat kept")).toContain("begun");
  });

  test("/stop ends every process, and so does the command's own end", async () => {
    const { world } = await start();
    const { command, count } = sleepers();
    world.model.script = () => ({ calls: [["run_shell", { command: `${command} wait` }]] });
    world.telegram.mention(A, MEMBER, "sleep");
    await until("the processes to start", () => count() === 3);
    world.telegram.say(A, MEMBER, "/stop");
    await until("the processes to end", () => count() === 0);

    expect(await shell(world, `${command} sleep 0.1`)).toContain("Exit code 0");
    await until("the processes to end", () => count() === 0);
  });

  test("an attachment goes in under a plain name, and each new file comes out once", async () => {
    const { world } = await start();
    const document = { ...world.telegram.file(PNG), file_name: "../../图 '$(x)'.png" };
    const calls = [
      ["run_shell", { command: "cp in/* out/chart.png; rm in/*; mkdir out/d; echo 1 > 'out/d/结果 #1&.txt'" }],
      ["run_shell", { command: "ls in" }],
    ];
    const { results } = await world.turn(A, { calls, extra: { document } });
    expect(results[0]).toContain("Attached: in/图 '$(x)'.png");
    expect(results[1]).toBe("Exit code 0.\nNo output.");
    await shell(world, "echo 22 > out/d/*.txt");

    const sent = filesIn(world).map(({ kind, file }) => [kind, file.bytes]);
    expect(sent).toHaveLength(3);
    expect(sent).toContainEqual(["photo", PNG]);
    expect(sent).toContainEqual(["document", Buffer.from("1\n")]);
    expect(sent[2]).toEqual(["document", Buffer.from("22\n")]);
  });

  test("only regular files come out, within the limits", async () => {
    const { world } = await start();
    const odd = await shell(
      world,
      `echo x > x; cd out; ln -s ../x link; ln -s .. folder; mkfifo pipe; : > empty; truncate -s 21M huge; echo x > $'\\xff'`,
    );
    for (const name of ["link", "folder", "pipe"]) expect(odd).toContain(`out/${name}: it is not a regular file`);
    expect(odd).toContain("out/empty: it is empty");
    expect(odd).toContain("out/huge: it is over 20 MB");
    expect(await shell(world, "rm -r out; ln -s . out")).toContain("out: it is not a regular file");
    expect(filesIn(world)).toEqual([]);

    expect(await shell(world, "rm out; mkdir out; for n in {1..12}; do echo $n > out/$n; done")).toContain("2 more");
    expect(filesIn(world)).toHaveLength(10);
  });

  test("a sandbox that has died is replaced, and the model is told once", async () => {
    const { world, rig } = await start();
    await shell(world, "touch old");
    rig.crash();
    expect(await shell(world, "ls old")).toMatch(/new sandbox.*No such file/s);
    expect(await shell(world, "true")).toBe("Exit code 0.\nNo output.");
    expect(rig.live()).toBe(1);
  });

  test("live sandboxes are capped, and an idle one makes room, but not while it runs", async () => {
    const { world, rig } = await start({ SANDBOX_MAX_LIVE: 1, SANDBOX_IDLE_SECONDS: 1 });
    const { command, count } = sleepers();
    const long = { calls: [["run_shell", { command: `touch mine; ${command} sleep 2.2; ls mine` }]] };
    const results = [];
    world.model.script = (request) => {
      if (request.results.length) return { text: `Result ${results.push(request.results[0])}` };
      return request.question.includes("long") ? long : { calls: [["run_shell", { command: "true" }]] };
    };
    world.telegram.mention(A, MEMBER, "long");
    await until("the command to start", () => count() > 0);
    world.telegram.mention(B, MEMBER, "short");
    await until("both results", () => results.length === 2);
    expect(results).toContainEqual(expect.stringContaining("other chats are using all"));
    expect(results).toContain("Exit code 0.\nOutput:\nmine\n");

    await until("the release", () => rig.live() === 0);
    await until("the other chat to get one", async () => (await shell(world, "true", B)).includes("Exit code 0"));
  });

  test("other plugins add files and variables, and the bot's own secrets stay out", async () => {
    const { world } = await start({}, [neighbour]);
    expect(await world.call(A, "put", { path: "skills/a b/c.txt" })).toBe("true");
    expect(await world.call(A, "put", { path: "a/../../c.txt" })).toContain("outside the working folder");
    const look = 'cat skills/*/c.txt; echo "[$PASSED]"; grep -ls "of two line[s]" /proc/[0-9]*/cmdline';
    expect(await shell(world, look)).toMatch(/Output:\nwas put\[it's a \$\(secret\)\nof two lines\]\n$/);

    const theirs = [...(await shell(world, "env | rev", B))].reverse().join("");
    expect(theirs).toContain("PATH=");
    for (const absent of ["PASSED", "VITEST", MODEL_KEY]) expect(theirs).not.toContain(absent);
  });
}
