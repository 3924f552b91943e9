import * as prompts from "@clack/prompts";
import type { Finding } from "../api/finding.ts";
import type { Setup } from "../app/setup.ts";
import { type Config, PROVIDERS } from "../config/schema.ts";
import { describeError } from "../lib/errors.ts";
import type { Environment } from "../lib/net/fetch.ts";
import { sizeInWords } from "../lib/on-request/progress.ts";
import { clip } from "../lib/text/clip.ts";
import { findServers, HOSTED, listModels, portsToProbe, type RunningServer, type Server } from "../models/catalog.ts";
import { checkModel } from "../models/doctor.ts";
import { ModelError } from "../models/errors.ts";
import { missingModelKeys, operatorModel } from "../models/index.ts";
import { checkLocal } from "../models/local/doctor.ts";
import { isLocal } from "../models/local/index.ts";
import { RUNTIME_BYTES } from "../models/local/runtime.ts";
import { defaultModel } from "../models/local/source.ts";
import { type Answers, answered, ask, askChecked } from "./init-questions.ts";

interface Choice {
  label: string;
  hint?: string;
  askMore(current: Config): Promise<Answers> | Answers;
}

function atServer({ provider, baseUrl }: Omit<Server, "name">, LLM_API_KEY: string | undefined, LLM_MODEL?: string) {
  return { LLM_PROVIDER: provider, LLM_API_BASE: baseUrl, LLM_API_KEY, LLM_MODEL };
}

function onThisMachine(LLM_MODEL: string | undefined): Answers {
  return { LLM_PROVIDER: "local", LLM_API_BASE: undefined, LLM_API_KEY: undefined, LLM_MODEL };
}

/** Typing narrows the list, and a name that is not in it is offered last. */
async function pickModel(models: string[], current: string | undefined): Promise<string | undefined> {
  if (!models.length) return ask("LLM_MODEL", "Model name", current, true);
  return answered(
    await prompts.autocomplete({
      message: "Model name",
      maxItems: 10,
      initialValue: models.find((name) => name === current),
      options() {
        const typed = this.userInput.trim();
        const matches = models.filter((name) => name.toLowerCase().includes(typed.toLowerCase()));
        const names = typed && models.includes(typed) ? [typed, ...matches] : [...matches, typed];
        return [...new Set(names)].filter(Boolean).map((value) => ({ value }));
      },
      filter: () => true,
    }),
  );
}

async function askAt({ fetch, redactor }: Setup, server: Omit<Server, "name">, current: Config, needsKey: boolean) {
  // A key belongs to its server, so another server starts without it.
  const kept = server.baseUrl === current.LLM_API_BASE ? current : undefined;
  let key = kept?.LLM_API_KEY;
  for (let refused: string | undefined | false = false; ; refused = key) {
    key = await ask("LLM_API_KEY", needsKey ? "Its API key" : "Its API key; none for a local server", key, needsKey);
    redactor.add(key ?? "");
    const listed = await listModels(server, key, fetch).catch((error: unknown) => {
      const isKeyWrong = error instanceof ModelError && error.failure === "key";
      const cause = redactor.redact(describeError(error));
      prompts.log.warn(`${isKeyWrong ? "It refuses that key" : "It does not list its models"}: ${cause}`);
      // Some keys may ask a model and not list them.
      return isKeyWrong && key !== refused ? undefined : [];
    });
    if (listed) return atServer(server, key, await pickModel(listed, kept?.LLM_MODEL));
  }
}

async function askElsewhere(setup: Setup, current: Config): Promise<Answers> {
  const message = "Model server, such as https://api.example.com/v1";
  const baseUrl = (await ask("LLM_API_BASE", message, current.LLM_API_BASE, true)) as string;
  const options = PROVIDERS.map((value) => ({ value }));
  const initialValue = PROVIDERS.find((one) => one === current.LLM_PROVIDER && baseUrl === current.LLM_API_BASE);
  const provider = answered(await prompts.select({ message: "Its protocol", options, initialValue }));
  return askAt(setup, { provider, baseUrl }, current, false);
}

function choicesFor(setup: Setup, running: RunningServer[]): Choice[] {
  const present = setup.config.current;
  const { LLM_PROVIDER, LLM_API_BASE, LLM_API_KEY, LLM_MODEL } = present;
  const small = defaultModel();
  const keep = {
    label: `The present one: ${LLM_MODEL ?? small.name}`,
    askMore: () => ({ LLM_PROVIDER, LLM_API_BASE, LLM_API_KEY, LLM_MODEL }),
  };
  return [
    ...(missingModelKeys(present).length ? [] : [keep]),
    ...running.map((server) => ({
      label: `${server.name}, running here: ${clip(server.models.join(", "), 45)}`,
      hint: server.name === "Ollama" ? "it cuts long prompts, so set OLLAMA_CONTEXT_LENGTH=16384" : undefined,
      askMore: async (current: Config) =>
        atServer(server, undefined, await pickModel(server.models, current.LLM_MODEL)),
    })),
    {
      label: `A small model on this machine: ${small.name}, a ${sizeInWords(small.bytes + RUNTIME_BYTES)} download`,
      hint: "no key, but slower and weaker than a hosted one",
      askMore: () => {
        prompts.log.info(
          `This downloads ${small.source.split(":")[1]} (${sizeInWords(small.bytes)}) from Hugging Face,\n` +
            `and node-llama-cpp (${sizeInWords(RUNTIME_BYTES)}) from npm. Ctrl+C stops it, and the next try resumes.`,
        );
        // Written out, so that a later default is no surprise download.
        return onThisMachine(small.source);
      },
    },
    ...HOSTED.map((server) => ({
      label: server.name,
      hint: server.baseUrl,
      askMore: (current: Config) => askAt(setup, server, current, true),
    })),
    {
      label: "Another model on this machine",
      askMore: async (current) => {
        const before = isLocal(current) ? current.LLM_MODEL : undefined;
        return onThisMachine(await ask("LLM_MODEL", "A GGUF file's path, or hf:owner/repo:quant", before, true));
      },
    },
    { label: "Another server, by its address", askMore: (current) => askElsewhere(setup, current) },
  ];
}

async function check(setup: Setup, answers: Answers): Promise<Finding[]> {
  const current = { ...setup.config.current, ...answers, TEXT_TOOL_ENABLED: false };
  prompts.log.step(isLocal(current) ? "Starting the model…" : "Asking the model…");
  const model = operatorModel(current, setup.fetch);
  return model ? [await checkModel(model)] : checkLocal({ ...setup, config: { current } });
}

export async function askForModel(setup: Setup, env: Environment): Promise<Answers> {
  const choices = choicesFor(setup, await findServers(setup.fetch, portsToProbe(env)));
  const options = choices.map((value) => ({ value, label: value.label, hint: value.hint }));
  let chosen: Choice | undefined;
  return askChecked(
    setup,
    async (current) => {
      chosen = answered(await prompts.select({ message: "Which model answers?", options, initialValue: chosen }));
      return chosen.askMore(current);
    },
    (answers) => check(setup, answers),
  );
}
