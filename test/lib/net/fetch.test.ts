import { expect, test } from "vitest";
import { operatorFetch, proxySettings } from "../../../src/lib/net/fetch.ts";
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
