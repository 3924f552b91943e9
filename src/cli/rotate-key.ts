import { renameSync } from "node:fs";
import { replaceMasterKey } from "../admin/rotation.ts";
import { coreShape } from "../config/schema.ts";
import { SetupError } from "../lib/errors.ts";
import { MasterKey } from "../lib/master-key.ts";
import { createKeyFile, keyFilePath, loadMasterKey, nextKeyFilePath } from "../store/key-file.ts";
import { withStore } from "../store/open.ts";
import { type GlobalOptions, loadQuietly, sourcesFor } from "./setup.ts";

export async function rotateKey(options: GlobalOptions & { discard?: boolean }): Promise<void> {
  const { log, config: live } = await loadQuietly(options);
  const config = live.current;
  const given = coreShape.SECRET_KEY.safeParse(sourcesFor(options).env.NEW_SECRET_KEY);
  if (!given.success) throw new SetupError(`NEW_SECRET_KEY ${given.error.issues[0]?.message}.`);
  if (config.SECRET_KEY && !given.data)
    throw new SetupError("SECRET_KEY is set, so put the new key in the environment variable NEW_SECRET_KEY.");

  const count = await withStore(config, { log, claim: "alone" }, async (store) => {
    const current = options.discard ? undefined : await loadMasterKey(config, store.meta);
    // The new key is on the disk before anything needs it. If this process dies, the next start finishes the swap.
    const secret = given.data ?? createKeyFile(nextKeyFilePath(config.DATA_DIR));
    const resealed = await replaceMasterKey(store, { current, next: new MasterKey(secret) });
    if (!given.data) renameSync(nextKeyFilePath(config.DATA_DIR), keyFilePath(config.DATA_DIR));
    await store.scrub();
    return resealed;
  });
  const next = given.data ? "Now set SECRET_KEY to the new key." : `The new key is in ${keyFilePath(config.DATA_DIR)}.`;
  console.log(
    `${options.discard ? "Discarded" : "Encrypted anew:"} ${count} stored keys. ${next} Earlier backups still need the earlier key.`,
  );
}
