import fc from "fast-check";
import { expect, test } from "vitest";
import { operatorFetch, proxySettings } from "../../../src/lib/net/fetch.ts";
import { directHosts } from "../../../src/lib/net/no-proxy.ts";
import { serve } from "../../support/helpers.ts";

test("no proxy is used unless a variable names one", () => {
  expect(proxySettings({ HTTPS_PROXY: "", NO_PROXY: "a.example" })).toBeUndefined();
});

test("lower case wins, ALL_PROXY fills the gaps, and a bare host is http", () => {
  const env = { https_proxy: "http://lower:1", HTTPS_PROXY: "http://upper:1", ALL_PROXY: "all:1" };
  expect(proxySettings(env)).toMatchObject({ httpsProxy: "http://lower:1", httpProxy: "http://all:1" });
});

test("calls go through the proxy, except to hosts in NO_PROXY", async () => {
  const proxy = await serve(({ url, body }, response) => response.end(`proxied ${url} ${body}`));
  const direct = await serve((_request, response) => response.end("direct"));
  const call = operatorFetch(proxySettings({ HTTP_PROXY: proxy, NO_PROXY: "127.0.0.1" }));
  const post = async (url: string) => (await call(url, { method: "POST", body: "hi" })).text();
  expect(await post("http://model.invalid/v1")).toBe("proxied http://model.invalid/v1 hi");
  expect(await post(direct)).toBe("direct");
});

test.each([
  ["", "localhost", true],
  ["", "127.0.1.1:11434", true],
  ["", "[::1]", true],
  ["", "localhost.example", false],
  ["", "10.1.2.3", false],
  ["a.example", "127.0.0.1", false],
  ["a.example, 10.0.0.0/8", "10.1.2.3", true],
  ["a.example,*", "b.example", true],
  ["*.a.example", "b.a.example", true],
  ["a.example:443", "a.example", false],
  ["::1", "[::1]:8156", true],
  ["10.0.0.0/99", "10.0.0.0", false],
])("with NO_PROXY=%j, %s is reached directly: %s", (list, host, isDirect) => {
  expect(directHosts(list)(new URL(`http://${host}`))).toBe(isDirect);
});

test("an address in NO_PROXY counts, whatever stands around it", () => {
  fc.assert(
    fc.property(fc.string(), fc.oneof(fc.ipV4(), fc.ipV6()), (noise, address) => {
      const host = address.includes(":") ? `[${address}]` : address;
      expect(directHosts(`${noise},${address} ${noise}`)(new URL(`http://${host}`))).toBe(true);
    }),
  );
});
