import { expect, test } from "vitest";
import { describeLoss } from "../../../src/lib/text/document-losses.ts";
import { parseDocument } from "../../../src/lib/text/documents.ts";
import { cidFont, line, pdfOf, pdfSaying, utf16Hex } from "../../plugins/file/pdf.ts";

const read = (bytes: Buffer) => parseDocument(bytes, { name: "a.pdf" }, new AbortController().signal);
const inFont = (hex: string, encoding: string, ordering: string) => ({
  content: line(`<${hex}>`, 100, "F2"),
  font: cidFont(encoding, ordering),
});
const PLAIN = { content: line("(The harbour closes at dusk from October to the end of March.)") };

test("Chinese, Japanese and Korean in standard fonts are read, with nothing lost", async () => {
  const pages = [
    inFont(utf16Hex("潮汐表"), "UniGB-UCS2-H", "GB1"),
    inFont("c4e3bac3", "GBK-EUC-H", "GB1"),
    inFont("a741a66e", "ETen-B5-H", "CNS1"),
    inFont("82a082a2", "90ms-RKSJ-H", "Japan1"),
    inFont("034b034d", "Identity-H", "Japan1"),
    inFont(utf16Hex("바다"), "UniKS-UCS2-H", "Korea1"),
  ];
  const { text, loss } = await read(pdfOf(pages));
  expect(text.split(/\s+/)).toEqual(["潮汐表", "你好", "你好", "あい", "あい", "바다"]);
  expect(loss).toBeUndefined();
});

test("a form's values and a reader's notes stand beside their labels", async () => {
  const at = (y: number) => `/Rect[100 ${y - 3} 300 ${y + 12}]`;
  const box = (state: string) => `/FT/Btn/V/${state}/AS/${state}/AP<</N<</Yes 100 0 R/Off 100 0 R>>>>`;
  const labels = ["Name", "Paid", "Boat", "Size", "Phone", "Remark"];
  const annotations = [
    `/Subtype/Widget${at(60)}/FT/Ch/Ff 131072/T(size)/Opt[[(l)(Large)][(s)(Small)]]/V(l)`,
    `/Subtype/Widget${at(150)}/FT/Tx/T(Text1)/V<feff${utf16Hex("小云")}>`,
    `/Subtype/Widget${at(120)}${box("Yes")}/T(c1)/TU(Has paid)`,
    `/Subtype/Widget${at(90)}${box("Off")}/T(c2)`,
    `/Subtype/Widget${at(30)}/FT/Tx/T(empty)`,
    `/Subtype/FreeText${at(5)}/DA(/F1 9 Tf)/Contents(Call first)`,
  ];
  const content = labels.map((label, row) => line(`(${label})`, Math.max(5, 150 - 30 * row))).join("");
  const { text } = await read(pdfOf([{ content, annotations }], { more: ["<</Length 0>>stream\n\nendstream "] }));
  expect(text.split("\n")).toEqual([
    "Name [Text1: 小云]",
    "Paid [Has paid: ☑]",
    "Boat [c2: ☐]",
    "Size [size: Large]",
    "Phone",
    "Remark [note: Call first]",
  ]);
});

test("each page that is not read in full is named, ahead of the text", async () => {
  const pages = [
    PLAIN,
    { content: "" },
    { content: "" },
    { content: line("(Scanned with an app)") },
    { ...inFont("0001", "NoSuchMap-H", "GB1"), content: PLAIN.content + line("<0001>", 50, "F2") },
    inFont("0001000200030004", "Identity-H", "Identity"),
    { content: "not deflated", filter: "/Filter/FlateDecode" },
    PLAIN,
  ];
  const picture = "<</Subtype /Image/Width 1/Height 1/Length 1>>stream\n0\nendstream ";
  const { text, loss } = await read(pdfOf(pages, { more: [picture] }));
  expect(text.split("\n").slice(0, 6)).toEqual([
    expect.stringMatching(/^\[No text.* page 2-3:/),
    expect.stringMatching(/^\[.*little text.* page 4\./),
    expect.stringMatching(/^\[.*missing.* page 5, 7:/),
    expect.stringMatching(/^\[.*garbled.* page 6:/),
    expect.stringMatching(/^\[Its pictures/),
    expect.stringMatching(/^The harbour/),
  ]);
  expect(loss["zh-CN"]).toContain("第 2-3 页");
});

test("every page in a font that cannot be read is named, not just the first", async () => {
  const page = { font: "100 0 R", content: PLAIN.content + line("<0001>", 50, "F2") };
  const { text } = await read(pdfOf([page, PLAIN, page], { more: [cidFont("NoSuchMap-H", "GB1")] }));
  expect(text).toMatch(/^\[.*missing.* page 1, 3:/);
});

test.each([
  ["/AcroForm<</Fields[]/XFA 100 0 R>>", /XFA form/],
  ["/Names<</EmbeddedFiles<</Names[(a.csv)<</Type/Filespec/F(a.csv)/EF<</F 100 0 R>>>>]>>>>", /files attached/],
])("what lies outside the pages is stated: %s", async (catalog, expected) => {
  const { text } = await read(pdfOf([PLAIN], { catalog, more: ["<</Length 4>>stream\n<a/>\nendstream "] }));
  expect(text).toMatch(expected);
});

test("a PDF is known behind a few stray bytes", async () => {
  expect((await read(Buffer.concat([Buffer.from("\r\n"), pdfSaying("High at noon")]))).text).toBe("High at noon");
});

test("a long list of pages stays short", () => {
  const pages = Array.from({ length: 500 }, (_, at) => 2 * at + 1);
  expect(describeLoss({ kind: "textless", pages }, "en")).toMatch(/page 1, 3, [\d, ]{1,50}, …:/);
});
