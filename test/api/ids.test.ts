import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isHashed, numberOfRef } from "../../src/api/ids.ts";
import { setting } from "../../src/api/setting.ts";

test("a ref's number is 2^52 plus the first 52 bits of its SHA-256, and so a safe integer that Telegram never uses", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), (id) => {
      const number = numberOfRef(`qq:${id}`);
      const bits = createHash("sha256").update(`qq:${id}`).digest().readBigUInt64BE() >> 12n;
      expect([BigInt(number), Number.isSafeInteger(number), isHashed(number)]).toEqual([2n ** 52n + bits, true, true]);
    }),
  );
});

test.each([
  ["-100123", -100123, -100123],
  ["qq:123", -numberOfRef("qq:123"), numberOfRef("qq:123")],
  [" QQ：１２３ ", -numberOfRef("qq:123"), numberOfRef("qq:123")],
  ["qq:user:123", numberOfRef("qq:123"), numberOfRef("qq:123")],
  ["matrix:!Ab:example.org", -numberOfRef("matrix:!Ab:example.org"), numberOfRef("matrix:!Ab:example.org")],
  ["@someone", undefined, undefined],
  ["https://t.me/club", undefined, undefined],
  ["telegram:123", undefined, undefined],
  ["qq:", undefined, undefined],
])("%j in a list of chats and in a list of people", (text, chat, person) => {
  expect([setting.id().safeParse(text).data, setting.userId().safeParse(text).data]).toEqual([chat, person]);
});
