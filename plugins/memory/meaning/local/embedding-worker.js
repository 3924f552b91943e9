// The program that answers each text from the bot with its vector, and ends when the bot does.
// It is type-checked JavaScript, so that Node 20 can run it from the source as well as from the build.
import { on } from "node:events";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { encoderIn } from "./bert.js";

const MAX_TOKENS = 256;

/** @type {import("./types.ts").Job} */
const job = JSON.parse(process.argv[2] ?? "");
const json = async (/** @type {string} */ name) => JSON.parse(await readFile(join(job.folder, name), "utf8"));

async function serve() {
  /** @type {[{ default: import("./types.ts").Runtime }, import("./types.ts").Tokenizers]} */
  const [{ default: runtime }, { Tokenizer }] = await Promise.all([import(job.runtime), import(job.tokenizers)]);
  /** @type {import("./types.ts").Shape} */
  const shape = await json("config.json");
  const pooling = (await json("1_Pooling/config.json")).pooling_mode_cls_token ? "first" : "mean";
  const session = await runtime.InferenceSession.create(await encoderIn(job.folder, shape, pooling), {
    // The other cores are the bot's.
    intraOpNumThreads: 1,
    extra: { session: { model_external_initializers_file_folder_path: job.folder } },
  });
  const tokenizer = new Tokenizer(await json("tokenizer.json"), await json("tokenizer_config.json"));
  const firstPosition = shape.model_type === "bert" ? 0 : shape.pad_token_id + 1;
  const tensor = (/** @type {number[]} */ values) =>
    new runtime.Tensor("int32", Int32Array.from(values), [values.length]);

  process.send?.({});
  for await (const [text] of on(process, "message")) {
    const { ids } = tokenizer.encode(text);
    // The last token marks the end.
    const tokens = ids.filter((_, at) => at < MAX_TOKENS - 1 || at === ids.length - 1);
    const positions = tokens.map((_, at) => firstPosition + at);
    const { vector } = await session.run({ tokens: tensor(tokens), positions: tensor(positions) });
    process.send?.({ vector: [...vector.data], tokens: tokens.length });
  }
}

process.on("disconnect", () => process.exit());
serve().catch((error) => process.send?.({ error: String(error) }));
