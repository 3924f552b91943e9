import { styleText } from "node:util";
import type { Finding } from "../api/finding.ts";
import type { Setup } from "../app/setup.ts";
import { checkTelegram } from "../channels/telegram/doctor.ts";
import { SetupError } from "../lib/errors.ts";
import { checkAnswers, checkModel } from "../models/doctor.ts";
import { fallbackModel } from "../models/fallback.ts";
import { missingModelKeys, operatorModel } from "../models/index.ts";
import { checkLocal } from "../models/local/doctor.ts";
import { isLocal } from "../models/local/index.ts";
import { checkDataAndPlugins } from "./doctor-data.ts";
import { type GlobalOptions, loadQuietly, sourcesFor } from "./setup.ts";

const COLORS = { ok: "green", warn: "yellow", fail: "red", skip: "gray" } as const;

async function telegramFindings({ config: { current: config }, fetch }: Setup): Promise<Finding[]> {
  if (!config.BOT_TOKEN)
    return [{ name: "token", status: "skip", detail: "BOT_TOKEN is not set, so only the terminal chat works" }];
  const findings = await checkTelegram({ token: config.BOT_TOKEN, apiRoot: config.TELEGRAM_API_ROOT, fetch });
  const fix = "Send the bot /start, and put the id that it tells you in ADMIN_IDS.";
  return config.ADMIN_IDS.length
    ? findings
    : [...findings, { name: "operators", status: "warn", detail: "there are none", fix }];
}

async function serverFindings({ config: { current: config }, fetch }: Setup): Promise<Finding[]> {
  const model = operatorModel(config, fetch);
  if (model) return checkAnswers(model, config);
  const fix = `Set ${missingModelKeys(config).join(" and ")}, or LLM_PROVIDER=local, or run \`skald init\`.`;
  return [{ name: "model", status: "fail", detail: "none is configured", fix }];
}

async function modelFindings(setup: Setup): Promise<Finding[]> {
  const config = setup.config.current;
  const second = fallbackModel(config, setup.fetch);
  return [
    ...(isLocal(config) ? await checkLocal({ ...setup, offline: true }) : await serverFindings(setup)),
    ...(second ? [await checkModel(second, "fallback model", "LLM_FALLBACK")] : []),
  ];
}

export async function examine(setup: Setup): Promise<Finding[]> {
  const findings = await Promise.all([telegramFindings(setup), modelFindings(setup), checkDataAndPlugins(setup)]);
  return findings.flat().map((finding) => ({ ...finding, detail: setup.redactor.redact(finding.detail) }));
}

async function findingsFor(options: GlobalOptions): Promise<Finding[]> {
  try {
    const sources = sourcesFor(options);
    const setup = await loadQuietly(options);
    return [
      { name: "config", status: "ok", detail: sources.file ?? "no file; the environment only" },
      ...(await examine(setup)),
    ];
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    return [{ name: "config", status: "fail", detail: error.message, fix: "Correct it and run `skald doctor` again." }];
  }
}

export async function doctor(options: GlobalOptions & { json?: boolean }): Promise<void> {
  const checks = await findingsFor(options);
  const ok = checks.every(({ status }) => status !== "fail");
  const line = ({ name, status, detail, fix }: Finding): string => {
    const mark = process.stdout.isTTY ? styleText(COLORS[status], status.padEnd(4)) : status.padEnd(4);
    return `${mark}  ${name}: ${detail}${fix ? `\n      Fix: ${fix}` : ""}`;
  };
  console.log(options.json ? JSON.stringify({ ok, checks }, undefined, 2) : checks.map(line).join("\n"));
  process.exitCode = ok ? 0 : 1;
}
