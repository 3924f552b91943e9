import type { Finding } from "../api/finding.ts";
import type { LiveConfig } from "../config/live.ts";
import type { Provider } from "../config/schema.ts";
import { keyOfEndpoint } from "../config/stored.ts";
import { describeError } from "../lib/errors.ts";
import type { Fetch } from "../lib/net/fetch.ts";
import type { AddressGuard } from "../lib/net/guard.ts";
import type { Redactor } from "../lib/redactor.ts";
import { findServers, HOSTED, isUsualServer, listModels, type RunningServer, type Server } from "../models/catalog.ts";
import { checkAnswers } from "../models/doctor.ts";
import { modelAt } from "../models/index.ts";
import type { Actor, Gate } from "./gate.ts";
import { Refusal } from "./gate.ts";

/** A model server as a form holds it. */
export interface TypedEndpoint {
  /** The setting that it is meant for, such as `LLM_API_BASE`. */
  setting: string;
  provider: Provider;
  baseUrl: string;
  /** Left out: the key that is saved, if the address is the saved one too. */
  apiKey?: string;
}

/** Tries the operator's model servers before they are saved. */
export class EndpointsAdmin {
  constructor(
    private readonly needs: {
      gate: Gate;
      config: LiveConfig;
      fetch: Fetch;
      guard: AddressGuard;
      redactor: Redactor;
      probePorts(): number[];
    },
  ) {}

  #reach(
    actor: Actor,
    { setting, baseUrl, apiKey }: TypedEndpoint,
  ): { apiKey?: string; fetch: Fetch; redactor: Redactor } {
    const { gate, config, fetch, guard } = this.needs;
    gate.asOperator(actor);
    const saved: Record<string, unknown> = config.loaded.wanted;
    const keyName = keyOfEndpoint(setting);
    const isSaved = keyName !== undefined && saved[setting] === baseUrl;
    const key = apiKey ?? (isSaved && typeof saved[keyName] === "string" ? saved[keyName] : undefined);
    const isTrusted = (isSaved && !(setting in config.loaded.stored)) || isUsualServer(baseUrl);
    return {
      apiKey: key || undefined,
      fetch: isTrusted ? fetch : guard.fetch,
      redactor: this.needs.redactor.including([key ?? ""]),
    };
  }

  hosted(actor: Actor): readonly Server[] {
    this.needs.gate.asOperator(actor);
    return HOSTED;
  }

  /** Those on this machine's usual ports. */
  running(actor: Actor): Promise<RunningServer[]> {
    this.needs.gate.asOperator(actor);
    return findServers(this.needs.fetch, this.needs.probePorts());
  }

  async models(actor: Actor, typed: TypedEndpoint): Promise<string[]> {
    const { apiKey, fetch, redactor } = this.#reach(actor, typed);
    return listModels(typed, apiKey, fetch).catch((error: unknown) => {
      throw new Refusal("check_failed", redactor.redact(describeError(error)));
    });
  }

  /** Asks for a word, and then for a tool call. */
  async test(actor: Actor, typed: TypedEndpoint & { model: string }): Promise<Finding[]> {
    const { apiKey, fetch, redactor } = this.#reach(actor, typed);
    const config = this.needs.config.current;
    const findings = await checkAnswers(
      modelAt(typed.provider, { baseUrl: typed.baseUrl, apiKey, model: typed.model }, config, fetch),
      config,
    );
    return findings.map((finding) => ({ ...finding, detail: redactor.redact(finding.detail) }));
  }
}
