// The real OpenViking server on loopback, started on the config template that users get.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { freePort } from "../../support/helpers.ts";
import { DIMENSION, startModels } from "./openviking-models.ts";

const ROOT_KEY = "openviking-root-key-for-tests";
const START_SECONDS = 240;

/** Installs the server at first use and starts it. `env` points the bot at it; the caller must `stop` it. */
export async function startOpenViking({ authMode = "trusted", embeddingUrl = undefined, chatKey = "stand-in" } = {}) {
  const executable = (await promisify(execFile)("scripts/services/openviking.sh")).stdout.trim();
  const [models, port, home] = [
    await startModels(chatKey),
    await freePort(),
    mkdtempSync(join(tmpdir(), "skald-viking-")),
  ];
  const config = JSON.parse(readFileSync("config/openviking.conf", "utf8"));
  Object.assign(config.server, { host: "127.0.0.1", port, auth_mode: authMode });
  // So that it can clone a test's repository.
  Object.assign(config, { allow_private_networks: true, code: { code_hosting_domains: ["127.0.0.1"] } });
  config.storage.workspace = join(home, "data");
  writeFileSync(join(home, "ov.conf"), JSON.stringify(config));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    // Or LiteLLM fetches its price list at start-up.
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
    OPENVIKING_API_KEY: ROOT_KEY,
    EMBEDDING_API_BASE: embeddingUrl ?? models.url,
    EMBEDDING_API_KEY: "stand-in",
    EMBEDDING_MODEL: "stand-in",
    EMBEDDING_DIMENSION: String(DIMENSION),
    LLM_API_BASE: models.url,
    LLM_API_KEY: chatKey,
    LLM_MODEL: "stand-in",
  };
  const origin = `http://127.0.0.1:${port}`;

  const viking = {
    origin,
    models,
    workspace: config.storage.workspace,
    env: { OPENVIKING_URL: origin, OPENVIKING_API_KEY: ROOT_KEY },
    log: "",
    /** Ends the process and keeps its data. */
    halt: async () => {},
    async resume() {
      const child = spawn(executable, ["--config", "ov.conf"], { env, cwd: home });
      const exit = once(child, "close");
      viking.halt = async () => {
        child.kill("SIGKILL");
        await exit;
      };
      for (const stream of [child.stdout, child.stderr]) {
        stream.on("data", (data) => Object.assign(viking, { log: (viking.log + data).slice(-20_000) }));
      }
      const deadline = Date.now() + START_SECONDS * 1000;
      while (!(await fetch(`${origin}/ready`).catch(() => undefined))?.ok) {
        if (child.exitCode !== null || Date.now() > deadline) {
          await viking.stop();
          throw new Error(`OpenViking did not start:\n${viking.log}`);
        }
        await sleep(250);
      }
    },
    async stop() {
      await viking.halt();
      models.stop();
      rmSync(home, { recursive: true, force: true });
    },
  };
  await viking.resume();
  return viking;
}
