import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fileName } from "../../../plugins/sandbox/attachments.ts";
import { BoundedOutput, HEAD_BYTES, TAIL_BYTES, TO_SEE_MORE } from "../../../plugins/sandbox/output.ts";
import { quote } from "../../../plugins/sandbox/shell.ts";

const awkward = fc.constantFrom(..."'\"\\$`!/. \n\t-*;(){}a图😀");

test("quoted text reaches bash unchanged", () => {
  const texts = fc.sample(fc.string({ unit: awkward }));
  const printed = execFileSync("bash", ["--norc", "-c", `printf '%s\\0' ${texts.map(quote).join(" ")}`]).toString();
  expect(printed.split("\0").slice(0, -1)).toEqual(texts);
});

test("any names become distinct plain names that a file system takes", () => {
  const name = fc.oneof(fc.string({ unit: awkward }), fc.string({ unit: "binary", minLength: 300 }), fc.constant("\0"));
  fc.assert(
    fc.property(fc.array(name, { maxLength: 4 }), (sent) => {
      const names = [];
      for (const one of [...sent, ...sent]) names.push(fileName(one, names));
      expect(new Set(names).size).toBe(names.length);
      for (const made of names) {
        expect(made).not.toMatch(/^\.{0,2}$|[/\\\p{Cc}]/u);
        expect(Buffer.byteLength(made)).toBeLessThanOrEqual(255);
      }
    }),
  );
});

test("an ordinary name stays as it is", () => {
  expect(["成绩 2026.csv", ".env", "a.tar.gz"].map((name) => fileName(name, []))).toEqual([
    "成绩 2026.csv",
    ".env",
    "a.tar.gz",
  ]);
  expect(fileName("photo.jpg", ["photo.jpg"])).toBe("photo-2.jpg");
});

test("however output is cut into chunks, its start and end are kept", () => {
  const source = Buffer.from(Array.from({ length: 500_000 }, (_, n) => n).join(" "));
  const property = fc.property(fc.array(fc.nat(500_000), { maxLength: 6 }), (sizes) => {
    const output = new BoundedOutput();
    let total = 0;
    for (const size of sizes) {
      output.add(source.subarray(total, total + size));
      total += size;
    }
    const whole = source.toString("utf8", 0, total);
    const dropped = total - HEAD_BYTES - TAIL_BYTES;
    const cut = `${whole.slice(0, HEAD_BYTES)}\n[… ${dropped} bytes dropped; ${TO_SEE_MORE} …]\n${whole.slice(-TAIL_BYTES)}`;
    return output.text === (dropped > 0 ? cut : whole);
  });
  fc.assert(property, { numRuns: 50 });
});
