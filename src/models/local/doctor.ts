import type { Finding } from "../../api/finding.ts";
import { NotFetched, SetupError } from "../../lib/errors.ts";
import { checkAnswers } from "../doctor.ts";
import { LocalModel, type LocalModelNeeds } from "./index.ts";

const name = "local model";

/** Loads the model in a process of its own, and asks it. */
export async function checkLocal(needs: LocalModelNeeds): Promise<Finding[]> {
  const config = needs.config.current;
  const local = new LocalModel(needs);
  try {
    const loaded = await local.follow();
    if (!loaded) return [];
    const detail = `${loaded.name} on the ${loaded.device}, ${loaded.window} tokens of window, ${loaded.turns} at once`;
    const answers = await checkAnswers(local.model(config), config);
    // The usual advice is about servers and keys.
    const fix = "Choose another LLM_MODEL: an instruct model that was trained to call tools, and that is small enough.";
    return [{ name, status: "ok", detail }, ...answers.map((one) => (one.fix ? { ...one, fix } : one))];
  } catch (error) {
    if (error instanceof NotFetched)
      return [
        { name, status: "warn", detail: error.message, fix: "Start the bot, which fetches it, and check again." },
      ];
    if (!(error instanceof SetupError)) throw error;
    return [
      { name, status: "fail", detail: error.message, fix: "Mend that, or choose another model with `skald init`." },
    ];
  } finally {
    await local.close();
  }
}
