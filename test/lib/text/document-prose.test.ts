import { constants, deflateRawSync } from "node:zlib";
import { expect, test } from "vitest";
import { documentText, parseDocument } from "../../../src/lib/text/documents.ts";
import { chapter, docx, epub, openDocument, paragraph, pptx, run, shape, zipOf } from "../../plugins/file/office.ts";
import { GBK_HELLO } from "../../plugins/file/pdf.ts";

const { signal } = new AbortController();
const linesOf = async (bytes, name = "file") => (await documentText(bytes, { name }, signal)).split(/\n+/);

test("a Word file keeps its words whole, and what lies beside them apart", async () => {
  const box = `<w:txbxContent>${paragraph("In a box")}</w:txbxContent>`;
  const body = [
    `${run("会")}${run("费", "<w:b/>")}${run(" a_b_ *c* &lt;d&gt;")}<w:r><w:footnoteReference w:id="7"/></w:r>`,
    `<w:r><w:ruby><w:rt>${run("hàn")}</w:rt><w:rubyBase>${run("汉")}</w:rubyBase></w:ruby></w:r>${run("字")}`,
    `${run("Fee ")}<w:del><w:r><w:delText>10</w:delText></w:r></w:del><w:ins>${run("20")}</w:ins>`,
    `<w:moveFrom>${run("Moved")}</w:moveFrom><w:moveTo>${run("Moved")}</w:moveTo>`,
    `${run("10")}${run("3", '<w:vertAlign w:val="superscript"/>')}${run("0 m")}<w:r><w:commentReference w:id="1"/></w:r>`,
    `<w:r><w:sym w:font="Wingdings 2" w:char="F052"/></w:r>${run("是")}<w:r><w:sym w:font="Wingdings" w:char="00A8"/></w:r>${run("否")}`,
    `<w:sdt><w:sdtContent>${run("Filled in")}</w:sdtContent></w:sdt><w:r><w:instrText>PAGE</w:instrText></w:r>`,
    `<w:r><mc:AlternateContent><mc:Choice Requires="wps"><w:drawing><wps:txbx>${box}</wps:txbx></w:drawing></mc:Choice>
      <mc:Fallback><w:pict><v:textbox>${box}</v:textbox></w:pict></mc:Fallback></mc:AlternateContent></w:r>`,
  ];
  const file = docx(body.map((runs) => `<w:p>${runs}</w:p>`).join(""), {
    footnotes: `<w:footnote w:id="7">${paragraph("Yearly.")}</w:footnote>`,
    comments: `<w:comment w:id="1" w:author="Ann">${paragraph("Too &lt;far&gt;")}</w:comment>`,
    header: paragraph("Draft"),
    footer: paragraph("- 1 -"),
  });
  expect(await linesOf(file, "RULES.DOCM")).toEqual([
    "[It has tracked changes, and is read as if all were accepted.]",
    "[header: Draft]",
    "会费 a_b_ *c* <d>[^1]",
    "汉字",
    "Fee 20",
    "Moved",
    "10^30 m [comment by Ann: Too <far>]",
    "☑是🞎否",
    "Filled in",
    "In a box",
    "[^1]: Yearly.",
  ]);
});

test("a Word file's lists keep their numbers, and its tables their columns", async () => {
  const level = (at, format, text) =>
    `<w:lvl w:ilvl="${at}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`;
  const numbering = `<w:abstractNum w:abstractNumId="1">${level(0, "chineseCounting", "第%1条")}${level(1, "lowerRoman", "%2.")}
    </w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num>`;
  const item = (at, text) =>
    `<w:p><w:pPr><w:numPr><w:ilvl w:val="${at}"/><w:numId w:val="1"/></w:numPr></w:pPr>${run(text)}</w:p>`;
  const cell = (text, properties = "") =>
    `<w:tc><w:tcPr>${properties}</w:tcPr>${text.split("/").map(paragraph).join("")}</w:tc>`;
  const rows = [
    cell("wide", '<w:gridSpan w:val="2"/>') + cell("tall", '<w:vMerge w:val="restart"/>'),
    cell("") + cell("a|b/c") + cell("", "<w:vMerge/>"),
    `<w:trPr><w:gridBefore w:val="2"/></w:trPr>${cell("last")}`,
  ];
  const body = `${item(0, "会费")}${item(1, "yearly")}${item(1, "cash")}${paragraph("Between")}${item(0, "活动")}
    <w:tbl>${rows.map((row) => `<w:tr>${row}</w:tr>`).join("")}</w:tbl>`;
  expect(await linesOf(docx(body, { numbering }))).toEqual([
    "第1条 会费",
    "  i. yearly",
    "  ii. cash",
    "Between",
    "第2条 活动",
    "| wide |  | tall |",
    "|  | a\\|b<br>c |  |",
    "|  |  | last |",
  ]);
});

test("a restarted list counts on from its restart, by number or by style", async () => {
  const inList = (id) => `<w:numPr><w:numId w:val="${id}"/></w:numPr>`;
  const numbering = `<w:abstractNum w:abstractNumId="1"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="decimal"/>
    <w:lvlText w:val="%1."/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num>
    <w:num w:numId="2"><w:abstractNumId w:val="1"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>`;
  const styles = `<w:style w:type="paragraph" w:styleId="Item"><w:pPr>${inList(1)}</w:pPr></w:style>`;
  const styled = '<w:pStyle w:val="Item"/>';
  const body = [styled, styled, styled + inList(2), styled, inList(1)].map(
    (each) => `<w:p><w:pPr>${each}</w:pPr>${run("x")}</w:p>`,
  );
  expect(await linesOf(docx(body.join(""), { numbering, styles }))).toEqual(["1. x", "2. x", "1. x", "2. x", "3. x"]);
});

test("slides are named and in order, with their notes, and a damaged one is owned up to", async () => {
  const slides = [
    { shapes: shape("Untitled") },
    { shapes: shape("Dues") + shape("Budget", "title"), notes: "Go slowly", attributes: 'show="0"' },
    { shapes: "" },
    { shapes: shape("Lost") },
  ];
  expect(await linesOf(pptx(slides, { "ppt/slides/slide1.xml": "\0\0", "ppt/media/talk.mp4": "x" }))).toEqual([
    "[Some of its sheets, slides or chapters are missing or damaged.]",
    "[Its sound and video are not read.]",
    "# Slide 1",
    "Untitled",
    "# Slide 2 (hidden)",
    "Dues",
    "## Budget",
    "Speaker notes:",
    "> Go slowly",
    "# Slide 3",
  ]);
});

test("an OpenDocument text keeps its comments, ruby and deletions out of its words", async () => {
  const cell = (text) => `<table:table-cell><text:p>${text}</text:p></table:table-cell>`;
  const body = `<text:tracked-changes><text:changed-region><text:deletion><text:p>Gone</text:p></text:deletion>
    </text:changed-region></text:tracked-changes>
    <draw:frame text:anchor-type="page"><draw:text-box><text:p>On the page</text:p></draw:text-box></draw:frame>
    <text:p><text:ruby><text:ruby-base>汉</text:ruby-base><text:ruby-text>hàn</text:ruby-text></text:ruby>字 10<text:span
    text:style-name="up">3</text:span><office:annotation><dc:creator>Ann</dc:creator><dc:date>2026-03-04</dc:date><text:p>Sure?</text:p></office:annotation></text:p>
    <table:table><table:table-row>${cell("a")}${cell("b")}</table:table-row><table:table-row>${cell("c")}<table:table-cell/></table:table-row></table:table>`;
  const styles =
    '<style:style style:name="up" style:family="text"><style:text-properties style:text-position="super 58%"/></style:style>';
  expect(await linesOf(openDocument("text", body, styles))).toEqual([
    "[It has tracked changes, and is read as if all were accepted.]",
    "On the page",
    "汉字 10^3 [comment by Ann: Sure?]",
    "| a | b |",
    "| c |  |",
  ]);
});

test("OpenDocument slides are named ahead of their titles, empty ones too", async () => {
  const frame = (role, text) =>
    `<draw:frame presentation:class="${role}"><draw:text-box><text:p>${text}</text:p></draw:text-box></draw:frame>`;
  const body = `<draw:page/><draw:page draw:style-name="off">${frame("title", "Budget")}
    <presentation:notes>${frame("notes", "Go slowly")}</presentation:notes></draw:page>`;
  const styles =
    '<style:style style:name="off"><style:drawing-page-properties presentation:visibility="hidden"/></style:style>';
  expect(await linesOf(openDocument("presentation", body, styles))).toEqual([
    "# Slide 1",
    "# Slide 2 (hidden)",
    "## Budget",
    "Speaker notes:",
    "> Go slowly",
  ]);
});

test("a book is read in its own order, through loose markup and old encodings", async () => {
  const [before, after] = chapter("<p>@</p>").split("@");
  const book = epub({
    "第二.xhtml": chapter("<p><ruby>汉<rp>(</rp><rt>hàn</rt><rp>)</rp></ruby>字&nbsp;10<sup>3</sup></p>"),
    "b c.html": chapter("<p>Loose<br>markup &mdash; R & D<p>More"),
    "gone.xhtml": "",
    "a.xhtml": Buffer.concat([
      Buffer.from(`<?xml version="1.0" encoding="GBK"?>${before}`),
      GBK_HELLO,
      Buffer.from(after),
    ]),
  });
  const { title, text, loss } = await parseDocument(book, { name: "book" }, signal);
  expect(text.split(/\n+/).slice(1).join("/").replace(/\s/g, " ")).toBe(
    "# Tides/汉字 10^3/Loose/markup — R & D/More/你好",
  );
  expect([title, loss["zh-CN"]]).toEqual(["Tides", "部分工作表、幻灯片或章节缺失或已损坏。"]);
});

const megabyte = deflateRawSync(Buffer.alloc(2 ** 20, " "), { finishFlush: constants.Z_FULL_FLUSH });
const gigabyte = Buffer.concat([...Array(1000).fill(megabyte), deflateRawSync("")]);
const compound = (name) => Buffer.concat([Buffer.from("d0cf11e0a1b11ae1", "hex"), Buffer.from(name, "utf16le")]);
const drm = '<encryption><CipherReference URI="book/a.xhtml"/></encryption>';

test.each([
  [/unpacks to more than 100 MB/, docx("", {}, { "word/document.xml": { packed: gigabyte, size: 1000 * 2 ** 20 } })],
  [/unpacks to another size than it states/, docx("", {}, { "word/document.xml": { packed: gigabyte, size: 1000 } })],
  [/cut short or damaged/, docx(paragraph("Hello")).subarray(0, 400)],
  [/no text.*pictures/, docx("<w:p/>", {}, { "word/media/scan.png": "x" })],
  [/needs a password/, compound("EncryptedPackage")],
  [/needs a password/, openDocument("text", "", "", { "META-INF/manifest.xml": "<manifest:encryption-data/>" })],
  [/locked by DRM/, epub({ "a.xhtml": "x" }, { "META-INF/encryption.xml": drm })],
  [/old binary format.*Save it as \.docx/, compound("WordDocument")],
  [/Numbers.*Export it/, zipOf({ "Index/Document.iwa": "x" })],
  [/zip archive of another kind/, zipOf({ "notes.txt": "x" })],
])("a file that cannot be read gets its cause: %s", async (cause, bytes) => {
  await expect(linesOf(bytes, "a.docx")).rejects.toThrow(cause);
});
