import { readdir } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import * as z from "zod";
import { describeError, NotFetched, SetupError } from "../errors.ts";
import { readBody } from "../net/body.ts";
import { MINUTE, withDeadline } from "../time.ts";
import { makeOnce } from "./claim.ts";
import { download, type RemoteFile } from "./download.ts";
import type { OnRequestNeeds, RequestOptions } from "./types.ts";

const MAX_PAGES = 20;
const MAX_PAGE_BYTES = 5_000_000;
const REPO = /^\w[\w.-]*\/\w[\w.-]*$/;

const listing = z.array(
  z.object({
    type: z.string(),
    path: z.string(),
    size: z.int().min(0),
    oid: z.hex(),
    lfs: z.object({ oid: z.hex() }).nullish(),
  }),
);

function staysInside(path: string): boolean {
  return path.split("/").every((part) => !/^\.{0,2}$|[\\:]/.test(part));
}

async function readPage({ fetch }: OnRequestNeeds, url: string, signal: AbortSignal) {
  const response = await fetch(url, { signal });
  const body = await readBody(response, MAX_PAGE_BYTES);
  // Hugging Face does not tell a private repository from one that does not exist.
  if ([401, 403, 404].includes(response.status))
    throw new Error(`it does not exist there, or is not open to you (HTTP ${response.status})`);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const entries = listing.safeParse(await new Response(body).json().catch(() => undefined)).data;
  if (!entries) throw new Error("the answer is not a list of files");
  // Only the query: a mirror's link may lead back to the site that it stands in for.
  return { entries, next: /<[^>?]*(\?[^>]*)>;\s*rel="next"/.exec(response.headers.get("link") ?? "")?.[1] };
}

async function filesIn(needs: OnRequestNeeds, repo: string, parent?: AbortSignal): Promise<Map<string, RemoteFile>> {
  const files = new Map<string, RemoteFile>();
  let query: string | undefined = "?recursive=true";
  try {
    for (let page = 0; query && page < MAX_PAGES; page++) {
      const url: string = `${needs.hubUrl}/api/models/${repo}/tree/main${query}`;
      const { entries, next } = await withDeadline(MINUTE, parent, (signal) => readPage(needs, url, signal));
      for (const { path, size, oid, lfs } of entries.filter((one) => one.type === "file" && staysInside(one.path))) {
        files.set(path, {
          url: `${needs.hubUrl}/${repo}/resolve/main/${path.split("/").map(encodeURIComponent).join("/")}`,
          size,
          // A small file is known by the hash that git gives it.
          hash: lfs
            ? { algorithm: "sha256", of: "", is: lfs.oid }
            : { algorithm: "sha1", of: `blob ${size}\0`, is: oid },
        });
      }
      query = next;
    }
  } catch (error) {
    parent?.throwIfAborted();
    throw new SetupError(
      `Cannot list ${repo} at ${needs.hubUrl}: ${describeError(error)}. Check the name, or set HF_ENDPOINT to a mirror.`,
    );
  }
  return files;
}

async function keptIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true }).catch(() => []);
  return entries
    .filter((entry) => !entry.isDirectory() && !entry.name.endsWith(".part"))
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, "/"));
}

export async function hubFiles(
  needs: OnRequestNeeds,
  repo: string,
  choose: (paths: string[]) => string[],
  options: RequestOptions,
): Promise<string[]> {
  if (!REPO.test(repo)) throw new SetupError(`${repo} is not a Hugging Face repository, which is written owner/name.`);
  const folder = join(needs.folder, "hub", repo);
  const kept = await keptIn(folder);
  const known = choose(kept);
  if (known.length && known.every((path) => kept.includes(path))) return known.map((path) => join(folder, path));
  if (options.offline) throw new NotFetched(`${repo} is not downloaded to ${needs.folder} yet.`);

  const offered = await filesIn(needs, repo, options.signal);
  const chosen = choose([...offered.keys()]).map((path) => {
    const file = offered.get(path);
    if (!file) throw new SetupError(`${repo} has no file ${path}.`);
    return { file, target: join(folder, path) };
  });
  for (const { file, target } of chosen)
    await makeOnce(needs, target, options, () => download(needs, file, target, options.signal));
  return chosen.map(({ target }) => target);
}
