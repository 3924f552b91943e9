import fc from "fast-check";
import { expect, test } from "vitest";
import { describeError } from "../../../src/lib/errors.ts";
import { AddressRefused, addressGuard, isPublicAddress } from "../../../src/lib/net/guard.ts";
import { serve } from "../../support/helpers.ts";

const PUBLIC = "93.184.215.14";
const toLoopback = async () => ["127.0.0.1"];

/** Public when it is checked and loopback from then on, so that no socket can leave this machine. */
function rebinding() {
  const seen = new Set();
  return async (host: string) => (seen.has(host) || !seen.add(host) ? ["127.0.0.1"] : [PUBLIC]);
}

/** A server that records its requests, and redirects to the `to` of a query. */
async function site() {
  const requests = [];
  const url = await serve((request, response) => {
    requests.push(request);
    const location = new URL(request.url, "http://site.test").searchParams.get("to");
    if (location === null) response.end("hello");
    else response.writeHead(307, { location: location || request.url }).end();
  });
  return { url, requests, port: new URL(url).port };
}

test.each(
  `0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.1 192.0.0.8 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1
  255.255.255.255 :: ::1 ::7f00:1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1 fc00::1 fe80::1%eth0 fec0::1
  ff02::1`.split(/\s+/),
)("%s is not public", async (address) => {
  expect(await isPublicAddress(address)).toBe(false);
});

test.each([PUBLIC, "172.32.0.1", "2606:4700::1", `::ffff:${PUBLIC}`])("%s is public", async (address) => {
  expect(await isPublicAddress(address)).toBe(true);
});

test("no spelling of a private IPv4 address passes the check", async () => {
  const guard = addressGuard({ allowlist: () => [], resolve: async () => [PUBLIC] });
  const address = fc.tuple(fc.constantFrom(0, 10, 127), fc.nat(255), fc.nat(255), fc.nat(255));
  await fc.assert(
    fc.asyncProperty(address, async (parts) => {
      const whole = parts.reduce((sum, part) => sum * 256 + part);
      const octal = parts.map((part) => `0${part.toString(8)}`).join(".");
      for (const host of [whole, `0x${whole.toString(16)}`, octal, parts.join("。"), `[::ffff:${parts.join(".")}]`]) {
        await expect(guard.check(`http://${host}/`)).rejects.toThrow(/private address/);
      }
    }),
  );
});

test.each([
  ["file:///notes.txt", [PUBLIC], /only http/],
  ["not a url", [PUBLIC], /only http/],
  ["http://user:word@site.test/", [PUBLIC], /password/],
  ["http://site.test/", [PUBLIC, "10.0.0.1"], /private/],
  ["http://site.test/", [], /no address/],
])("check refuses %s when it resolves to %j", async (url, addresses, cause) => {
  await expect(addressGuard({ allowlist: () => [], resolve: async () => addresses }).check(url)).rejects.toThrow(cause);
});

test("the allowlist opens one origin, not its host", async () => {
  const [open, closed] = [await site(), await site()];
  const guard = addressGuard({ allowlist: () => [`${open.url}/v1`], resolve: toLoopback });

  expect(await (await guard.fetch(open.url)).text()).toBe("hello");
  for (const url of [closed.url, `http://site.test:${closed.port}`, `${open.url}/?to=${closed.url}`]) {
    await expect(guard.fetch(url)).rejects.toThrow(AddressRefused);
  }
  expect(closed.requests).toEqual([]);
});

test("a name that turns private after the check is refused as the socket connects", async () => {
  const { port, requests } = await site();
  const guard = addressGuard({ allowlist: () => [], resolve: rebinding() });

  expect(await guard.fetch(`http://site.test:${port}/`).catch(describeError)).toMatch(/private address/);
  expect(requests).toEqual([]);
});

test("keys and bodies follow a redirect only within their origin", async () => {
  const [first, second] = [await site(), await site()];
  const guard = addressGuard({ allowlist: () => [first.url, second.url] });
  const headers = { "x-api-key": "key", accept: "text/plain" };
  const post = { method: "POST", body: "words", headers };

  await guard.fetch(`${first.url}/?to=/next`, post);
  await guard.fetch(`${first.url}/?to=${second.url}`, { headers });
  await expect(guard.fetch(`${first.url}/?to=${second.url}`, post)).rejects.toThrow(/redirects to/);

  expect(first.requests[1]).toMatchObject({ url: "/next", headers, body: Buffer.from("words") });
  expect(second.requests.map((each) => [each.headers["x-api-key"], each.headers.accept])).toEqual([
    [undefined, "text/plain"],
  ]);
});

test("a redirect loop ends", async () => {
  const { url, requests } = await site();
  await expect(addressGuard({ allowlist: () => [url] }).fetch(`${url}/?to=`)).rejects.toThrow(/more than 5/);
  expect(requests).toHaveLength(6);
});

test("the signal ends the wait for a name", async () => {
  const controller = new AbortController();
  const guard = addressGuard({ allowlist: () => [], resolve: () => new Promise(() => {}) });
  const fetching = guard.fetch("http://site.test/", { signal: controller.signal });
  controller.abort(new Error("stopped"));
  await expect(fetching).rejects.toThrow("stopped");
});

test("a proxy on loopback carries public requests, and never sees a private hop", async () => {
  const [proxy, closed] = [await site(), await site()];
  const settings = { httpProxy: proxy.url, httpsProxy: proxy.url, noProxy: "direct.test" };
  const guard = addressGuard({ allowlist: () => [], proxy: settings, resolve: rebinding() });

  expect(await (await guard.fetch("http://one.test/a")).text()).toBe("hello");
  for (const url of [closed.url, `http://two.test/?to=${closed.url}`, `http://direct.test:${closed.port}/`]) {
    expect(await guard.fetch(url).catch(describeError)).toMatch(/private address/);
  }
  expect(proxy.requests.map(({ url }) => url)).toEqual(["http://one.test/a", `http://two.test/?to=${closed.url}`]);
  expect(closed.requests).toEqual([]);
});
