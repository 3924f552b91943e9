// The live checks of the channels and the models, for `skald doctor` and the console.

import type { Finding } from "../api/finding.ts";
import { checkTelegram } from "../channels/telegram/doctor.ts";
import { TELEGRAM } from "../channels/telegram/index.ts";
import { PLATFORM_KEYS, type PlatformName } from "../config/platforms.ts";
import type { Config } from "../config/schema.ts";
import { checkAnswers, checkModel } from "../models/doctor.ts";
import { fallbackModel } from "../models/fallback.ts";
import { missingModelKeys, operatorModel } from "../models/index.ts";
import { checkLocal } from "../models/local/doctor.ts";
import { isLocal } from "../models/local/index.ts";
import { isPlatformSet, lackOf, PLATFORM_NAMES, withPlatform } from "./platforms.ts";
import type { Setup } from "./setup.ts";

/** Empty for a platform that is not set. */
export async function examinePlatform(name: PlatformName, setup: Setup, config: Config): Promise<Finding[]> {
  const { label } = PLATFORM_KEYS[name];
  const lack = lackOf(name, config);
  if (lack) return [{ name: label, status: "fail", detail: "it is only half set up", fix: lack }];
  if (!isPlatformSet(name, config)) return [];
  const findings = await withPlatform(name, setup, config, ({ examine }, access) => examine(access));
  return findings.map((finding) => ({ ...finding, name: `${label} ${finding.name}` }));
}

function redacted({ redactor }: Setup, findings: Finding[]): Finding[] {
  return findings.map((finding) => ({ ...finding, detail: redactor.redact(finding.detail) }));
}

/** Of one platform, or all. A token that waits for a restart is checked already. */
export async function platformFindings(setup: Setup, only?: string): Promise<Finding[]> {
  const config = setup.config.loaded.wanted;
  const { BOT_TOKEN: token, TELEGRAM_API_ROOT: apiRoot } = config;
  const isAsked = (name: string): boolean => !only || name === only;
  const checks = [
    token && isAsked(TELEGRAM) ? checkTelegram({ token, apiRoot, fetch: setup.fetch }) : [],
    ...PLATFORM_NAMES.filter(isAsked).map((name) => examinePlatform(name, setup, config)),
  ];
  const findings = redacted(setup, (await Promise.all(checks)).flat());
  if (only) return findings;
  if (!findings.length)
    return [
      {
        name: "token",
        status: "skip",
        detail: "BOT_TOKEN is not set, nor another platform, so only the terminal chat works",
      },
    ];
  const fix = "Send the bot /start, and put the id that it tells you in ADMIN_IDS.";
  return config.ADMIN_IDS.length
    ? findings
    : [...findings, { name: "operators", status: "warn", detail: "there are none", fix }];
}

async function serverFindings({ config: { current: config }, fetch, guardingStored }: Setup): Promise<Finding[]> {
  const model = operatorModel(config, guardingStored(fetch));
  if (model) return checkAnswers(model, config);
  const fix = `Set ${missingModelKeys(config).join(" and ")}, or LLM_PROVIDER=local, or run \`skald init\`.`;
  return [{ name: "model", status: "fail", detail: "none is configured", fix }];
}

async function modelFindings(setup: Setup, isRunning: boolean): Promise<Finding[]> {
  const config = setup.config.current;
  const second = fallbackModel(config, setup.guardingStored(setup.fetch));
  // A second copy of a local model may not fit in memory.
  const local = () =>
    isRunning ? checkAnswers(setup.local.model(config), config) : checkLocal({ ...setup, offline: true });
  return [
    ...(isLocal(config) ? await local() : await serverFindings(setup)),
    ...(second ? [await checkModel(second, "fallback model", "LLM_FALLBACK")] : []),
  ];
}

/** With the findings of the data and the plugins, which the caller has its own way to. */
export async function examine(
  setup: Setup,
  others: Finding[] | Promise<Finding[]>,
  { isRunning = false } = {},
): Promise<Finding[]> {
  const findings = await Promise.all([platformFindings(setup), modelFindings(setup, isRunning), others]);
  return redacted(setup, findings.flat());
}
