import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Environment } from "../net/fetch.ts";
import type { OnRequest, OnRequestNeeds } from "./types.ts";

/** A path from the config, where no shell has expanded its `~`. */
export function userPath(path: string): string {
  return resolve(path.replace(/^~(?=$|[/\\])/, homedir));
}

export function defaultModelsDir(env: Environment): string {
  const usual = process.platform === "darwin" ? "~/Library/Caches" : (env.LOCALAPPDATA ?? "~/.cache");
  return join(env.XDG_CACHE_HOME ?? usual, "skald", "models");
}

export function onRequest(needs: OnRequestNeeds): OnRequest {
  const files: OnRequest["files"] = async (repo, choose, options = {}) =>
    (await import("./hub.ts")).hubFiles(needs, repo, choose, options);
  return {
    package: async (wanted, options = {}) => (await import("./package.ts")).installed(needs, wanted, options),
    file: async (repo, path, options) => (await files(repo, () => [path], options))[0] as string,
    files,
  };
}
