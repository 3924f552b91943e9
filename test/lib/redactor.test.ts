import fc from "fast-check";
import { expect, test } from "vitest";
import { secretsIn } from "../../src/config/schema.ts";
import { Redactor } from "../../src/lib/redactor.ts";

const SECRET = 'SK:"A/B+C"0001';

test("a secret is removed as it is, inside JSON and inside a URL", () => {
  const text = `${SECRET} ${JSON.stringify(SECRET)} ?key=${encodeURIComponent(SECRET)}`;
  expect(new Redactor([SECRET]).redact(text)).toBe('[redacted] "[redacted]" ?key=[redacted]');
});

test("a secret that contains another goes whole, and a short placeholder stays", () => {
  expect(new Redactor(["ollama", SECRET, `${SECRET}-more`]).redact(`ollama ${SECRET}-more`)).toBe("ollama [redacted]");
});

test("one chat's secret is hidden in that chat alone", () => {
  const shared = new Redactor();
  const own = shared.including(["one chat's"]);
  shared.add(SECRET);
  expect(own.redact(`one chat's ${SECRET}`)).toBe("[redacted] [redacted]");
  expect(shared.redact("one chat's")).toBe("one chat's");
});

test("no stage of a stream shows any part of a secret", () => {
  const redactor = new Redactor([SECRET]).including(["GROUP-KEY-0002"]);
  fc.assert(
    fc.property(fc.array(fc.constantFrom("word", " ", "字", SECRET, "GROUP-KEY-0002")), (pieces) => {
      const text = pieces.join("");
      for (let end = 0; end <= text.length; end++) {
        expect(redactor.redactUnfinished(text.slice(0, end))).toMatch(/^(\[redacted\]|[a-z 字])*$/);
      }
      expect(redactor.redactUnfinished(text)).toBe(redactor.redact(text));
    }),
  );
});

test("a config's secrets are found by the key's name and inside URLs", () => {
  const config = {
    A_KEY: "a",
    B_TOKEN: "b",
    C_URL: "postgres://user:c@host/db",
    D_URL: "http://host:1/",
    E_TOKENS: "e",
  };
  expect(new Set(secretsIn(config))).toEqual(new Set(["a", "b", "c"]));
});

test("secrets of one name replace each other, and leave the rest", () => {
  const redactor = new Redactor(["a-lasting-secret"]);
  redactor.replace("tokens", ["the-first-token", "a-lasting-secret"]);
  redactor.replace("tokens", ["the-second-token"]);
  redactor.add("one-more-secret");
  expect(redactor.redact("a-lasting-secret the-first-token the-second-token")).toBe(
    "[redacted] the-first-token [redacted]",
  );
});
