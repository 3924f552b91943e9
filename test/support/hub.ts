import { createHash } from "node:crypto";
import { sendJson, serve } from "./helpers.ts";

const hash = (algorithm: string, ...parts) => parts.reduce((sum, part) => sum.update(part), createHash(algorithm));

/** Hugging Face with one repository: a paged listing, and large files behind a redirect, which honour a range. */
export async function fakeHub(repo: string, files: Record<string, Buffer>) {
  const hub = {
    url: "",
    requests: [] as string[],
    /** The Range header of each download. */
    ranges: [] as (string | undefined)[],
    /** Changes what the listing says. */
    listed: (entry) => entry,
    /** Takes a download over, if it returns true. */
    meddle: (_bytes: Buffer, _response): unknown => false,
  };
  const entries = Object.entries(files).map(([path, bytes]) => ({
    type: "file",
    path,
    size: bytes.length,
    oid: hash("sha1", `blob ${bytes.length}\0`, bytes.length > 1000 ? "a pointer" : bytes).digest("hex"),
    ...(bytes.length > 1000 && { lfs: { oid: hash("sha256", bytes).digest("hex"), size: bytes.length } }),
  }));
  hub.url = await serve(async ({ url = "", headers }, response) => {
    hub.requests.push(url);
    const { pathname, searchParams } = new URL(url, hub.url);
    if (pathname === `/api/models/${repo}/tree/main`) {
      const from = Number(searchParams.get("cursor"));
      const link = `<http://127.0.0.1:1${pathname}?recursive=true&cursor=${from + 2}>; rel="next"`;
      return sendJson(response, 200, entries.slice(from, from + 2).map(hub.listed), entries[from + 2] ? { link } : {});
    }
    if (pathname.startsWith(`/${repo}/resolve/main/`))
      return response.writeHead(302, { location: pathname.replace(`/${repo}/resolve/main/`, "/cdn/") }).end();
    const whole = pathname.startsWith("/cdn/") && files[decodeURIComponent(pathname.slice(5))];
    if (!whole) return sendJson(response, 401, { error: "Invalid username or password." });
    hub.ranges.push(headers.range);
    const from = Number(/^bytes=(\d+)-$/.exec(headers.range ?? "")?.[1] ?? 0);
    if (headers.range && from >= whole.length) return response.writeHead(416).end();
    response.statusCode = headers.range ? 206 : 200;
    if (!(await hub.meddle(whole.subarray(from), response))) response.end(whole.subarray(from));
  });
  return hub;
}
