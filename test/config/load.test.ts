import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { setting } from "../../src/api/setting.ts";
import { parseConfig, readSources } from "../../src/config/load.ts";
import { SetupError } from "../../src/lib/errors.ts";
import { scratchDir } from "../support/helpers.ts";

const FILE = "config/config.json";
const PLUGIN = { name: "weather", config: { WEATHER_DAYS: setting.integer({ max: 7 }).default(3) } };

/** Loads the config in a folder that holds the files. An object is written as JSON. */
function load(files: object, env = {}, file = undefined) {
  const cwd = scratchDir();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), content.constructor === Object ? JSON.stringify(content) : content);
  }
  return parseConfig(readSources({ cwd, env, file }), [PLUGIN]);
}

function refusal(...args: Parameters<typeof load>) {
  try {
    load(...args);
  } catch (error) {
    if (error instanceof SetupError) return error.message;
    throw error;
  }
  throw new Error("the config was accepted");
}

describe("where settings come from", () => {
  test("the environment wins over .env, .env over the file, and a blank value over nothing", () => {
    const files = {
      [FILE]: { PERSONA: "file", LLM_MODEL: "file", AGENT_MAX_ROUNDS: 4, LLM_TIMEOUT: null },
      ".env": "PERSONA=dotenv\nLLM_MODEL=dotenv\nAGENT_MAX_ROUNDS=",
    };
    expect(load(files, { PERSONA: "environment", LLM_MODEL: " " }).wanted).toMatchObject({
      PERSONA: "environment",
      LLM_MODEL: "dotenv",
      AGENT_MAX_ROUNDS: 4,
      LLM_TIMEOUT: 120,
      WEATHER_DAYS: 3,
    });
  });

  test("the file is --config, else CONFIG_FILE, else config.json, else the data folder's", () => {
    const named = (...names: string[]) => Object.fromEntries(names.map((name) => [name, { PERSONA: name }]));
    const all = named("option.json", "named.json", FILE, "data/project_config.json");
    expect(load(all, { CONFIG_FILE: "named.json" }, "option.json").wanted.PERSONA).toBe("option.json");
    expect(load({ ...all, ".env": "CONFIG_FILE=named.json" }).wanted.PERSONA).toBe("named.json");
    expect(load(all).wanted.PERSONA).toBe(FILE);
    expect(load(named("old/project_config.json"), { DATA_DIR: "old" }).wanted.PERSONA).toBe("old/project_config.json");
  });

  test("a named file that is missing is no reason to use another", () => {
    expect(refusal({ [FILE]: {} }, { CONFIG_FILE: "gone.json" })).toMatch(/^Cannot read .*gone\.json/);
  });

  test("an Openmim file drops in, with one warning for what has no effect", () => {
    const { wanted: config, warnings } = load({
      "data/project_config.json": {
        BOT_TOKEN: "",
        ADMIN_IDS: ["100", 101],
        LOG_LEVEL: "WARNING",
        LLM_PROVIDER: "openai_compatible",
        TYPO_RHYTHM_ENABLED: true,
        DE_AI_ENABLED: true,
        PLUGINS_DISABLED: ["history_guess"],
      },
    });
    expect(config).toMatchObject({ BOT_TOKEN: undefined, ADMIN_IDS: [100, 101], LOG_LEVEL: "warn" });
    expect(warnings).toEqual([expect.stringContaining("TYPO_RHYTHM_ENABLED, DE_AI_ENABLED, history_guess")]);
  });
});

describe("values", () => {
  test.each([
    ["LLM_API_BASE", " https://a.example/v1/ ", "https://a.example/v1"],
    ["LLM_API_BASE", "https://a.example/v1/chat/completions/", "https://a.example/v1"],
    ["LLM_API_KEY", " sk-pasted\n", "sk-pasted"],
    ["LLM_MODEL", 4, "4"],
    ["AGENT_MAX_ROUNDS", "１２", 12],
    ["STREAM_ENABLED", "No", false],
    ["ADMIN_IDS", 1, [1]],
    ["ALLOWED_CHAT_IDS", "-1，−2, 3,", [-1, -2, 3]],
    ["BOT_CALL_ALIASES", '["小猫", "cat"]', ["小猫", "cat"]],
    ["LOCALE", "zh_cn", "zh-CN"],
    ["TIMEZONE", "europe/lisbon", "Europe/Lisbon"],
    ["WEATHER_DAYS", "5", 5],
  ])("%s = %j is read as %j", (key, written, meant) => {
    expect(load({ [FILE]: { [key]: written } }).wanted[key]).toEqual(meant);
  });

  test.each([
    [{ AGENT_MAX_ROUND: 3 }, "unknown key AGENT_MAX_ROUND. Did you mean AGENT_MAX_ROUNDS?"],
    [{ llm_model: "a" }, "Did you mean LLM_MODEL?"],
    [{ AGENT_MAX_ROUNDS: 0 }, "AGENT_MAX_ROUNDS = 0 must be at least 1"],
    [{ CONTEXT_MAX_TOKENS: "8,000" }, "must be a whole number"],
    [{ LOG_LEVEL: "debgu" }, "Did you mean debug?"],
    [{ STREAM_ENABLED: "maybe" }, "must be true or false"],
    [{ ADMIN_IDS: ["@me"] }, "must be a numeric Telegram id"],
    [{ LLM_API_BASE: "localhost:8080" }, "starts with http://"],
    [{ TIMEZONE: "Mars" }, "must be a time zone"],
    [{ WEATHER_DAYS: 8 }, "must be at most 7"],
    [{ PLUGINS_DISABLED: "wether" }, "Did you mean weather?"],
  ])("%j is refused, naming the file", (values, cause) => {
    const message = refusal({ [FILE]: values });
    expect(message).toContain(cause);
    expect(message).toContain(FILE);
  });

  test("all bad values are named at once, and no secret among them is shown", () => {
    const message = refusal({}, { LLM_API_KEY: "sk-a hidden", BOT_TOKEN: "hidden", LLM_API_BASE: "ftp://u:hidden@a" });
    expect(message.split("\n")).toHaveLength(3);
    expect(message).not.toContain("hidden");
  });
});

describe("the config file", () => {
  test("may have a byte order mark, CRLF, comments and trailing commas", () => {
    const text = '\uFEFF{\r\n// ours\r\n"PERSONA": "猫 // a", /* b */ "ADMIN_IDS": [1,],\r\n}';
    expect(load({ [FILE]: text }).wanted).toMatchObject({ PERSONA: "猫 // a", ADMIN_IDS: [1] });
  });

  test.each([
    ["is empty", " \n"],
    ["must hold one JSON object", "[]"],
    ["line 2: duplicate key LLM_MODEL", '{"LLM_MODEL": "a",\n"LLM_MODEL": "b"}'],
    ["line 2: comma expected", '{"LLM_API_KEY": "hidden"\n"LLM_MODEL": "b"}'],
    ['Replace "："', '{"LLM_MODEL"："a"}'],
    ["Write a backslash", '{"DATA_DIR": "C:\\data"}'],
    ["double quotes", '{"LLM_API_KEY": hidden}'],
    ["Remove the ``` lines", "```json\n{}\n```"],
    ["not UTF-8", Buffer.from("\uFEFF{}", "utf16le")],
    ["not UTF-8", Buffer.from('{"PERSONA": "café"}', "latin1")],
    ["larger than 1 MB", `{}${" ".repeat(1_000_000)}`],
  ])("is refused with: %s", (cause, content) => {
    const message = refusal({ [FILE]: content });
    expect(message).toContain(cause);
    expect(message).not.toContain("hidden");
  });
});

describe(".env", () => {
  test.each([
    ["\uFEFFexport PERSONA = 小猫 # ours\r\n", "小猫"],
    ['PERSONA="likes C#"', "likes C#"],
    ['PERSONA="one\r\ntwo\r\nthree" # ours', "one\ntwo\nthree"],
    ["PERSONA=\nPERSONA=a", "a"],
    ["PERSONA= # unset", undefined],
  ])("reads %j", (text, persona) => {
    expect(load({ ".env": text }).wanted.PERSONA).toBe(persona);
  });

  test.each([
    ["PERSONA＝a", 'line 1: expected KEY=value, with a plain "="'],
    ["PERSONA=a\nPERSONA=b", "line 2: duplicate key PERSONA"],
    ["PERSONA=“a”", "curly quotes"],
    ['LLM_MODEL="a', "not closed"],
    ["LLM_API_KEY=sk-a#b", "put LLM_API_KEY in quotes"],
    // biome-ignore lint/suspicious/noTemplateCurlyInString: shell syntax
    ["LLM_API_KEY=${OPENAI_API_KEY}", "not expanded"],
    ["LLM_MODLE=a", "Did you mean LLM_MODEL?"],
  ])("refuses %j", (text, cause) => {
    expect(refusal({ ".env": text })).toContain(cause);
  });

  test("may hold other programs' variables in any form", () => {
    expect(load({ ".env": "COMPOSE_X=a#b\nCOMPOSE_X=c\nPERSONA=a" }).wanted.PERSONA).toBe("a");
  });

  test("is passed over when it is a folder", () => {
    expect(load({ ".env/pyvenv.cfg": "", [FILE]: { PERSONA: "a" } }).wanted.PERSONA).toBe("a");
  });
});
