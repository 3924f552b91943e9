import type { Environment, Fetch } from "../net/fetch.ts";
import type { Progress } from "./progress.ts";

export interface WantedPackage {
  name: string;
  /** An exact version. */
  version: string;
  /** Packages to install beside it, with their exact versions: the one native build that this machine needs, say. */
  beside?: Record<string, string>;
  /** Installs its optional dependencies too. */
  withOptional?: boolean;
}

export interface RequestOptions {
  signal?: AbortSignal;
  /** Fetches nothing, and rejects with `NotFetched` if it would have to. */
  offline?: boolean;
}

/**
 * What only some users need, fetched at first use and kept in `MODELS_DIR`. What is there is given at once, with no
 * network. Progress is shown, several processes may ask together, and a failure is a `SetupError` that names its cause.
 * A first call takes minutes, so make it outside any hook's deadline.
 */
export interface OnRequest {
  /** Installs an npm package, running none of its scripts. Gives a file URL for `import()` or `createRequire`. */
  package(wanted: WantedPackage, options?: RequestOptions): Promise<string>;
  /** Downloads a file of a Hugging Face repository (`owner/name`), and gives its path. */
  file(repo: string, path: string, options?: RequestOptions): Promise<string>;
  /** The same for the files that `choose` picks: from those that are kept or, failing that, from the repository's. */
  files(repo: string, choose: (paths: string[]) => string[], options?: RequestOptions): Promise<string[]>;
}

export interface OnRequestNeeds {
  /** An absolute path. */
  folder: string;
  hubUrl: string;
  fetch: Fetch;
  env: Environment;
  report(progress: Progress): void;
}
