import fc from "fast-check";
import { expect, test } from "vitest";
import { readOffice } from "../../../src/lib/text/document-office/index.js";
import { documentText } from "../../../src/lib/text/documents.ts";
import { openDocument, relations, textCell, xlsx } from "../../plugins/file/office.ts";

const JOB = { maxChars: 1_000_000, maxUnpackedMegabytes: 100, readingSeconds: Infinity };
const read = (bytes, job = {}) => readOffice(bytes, { ...JOB, ...job });
const linesOf = async (bytes) => (await read(bytes)).text.trim().split(/\n+/);

async function shown(format, value, settings = "") {
  const lines = await linesOf(xlsx([{ rows: `<row><c><v>${value}</v></c></row>` }], { formats: [format], settings }));
  return lines.at(-1).slice("| 1 | ".length, -" |".length);
}

test.each([
  [14, 46085, "2026-03-04"],
  [31, 46085, "2026-03-04"],
  [58, 46085, "2026-03-04"],
  [32, 0.75, "18:00"],
  [22, 46085.770833333, "2026-03-04 18:30"],
  [14, 59, "1900-02-28"],
  [20, -0.25, "-06:00"],
  [14, 20260304, "20260304"],
  ["d/m/yy", 46085, "2026-03-04"],
  ['[DBNum1][$-804]yyyy"年"m"月"d"日";@', 46085, "2026-03-04"],
  ["yyyy年m月d日", 46085, "2026-03-04"],
  ["[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", 46085, "2026-03-04"],
  ["[$-804]aaaa;@", 46085, "2026-03-04"],
  ['上午/下午h"时"mm"分"', 0.75, "18:00"],
  ["h:mm:ss AM/PM", 0.5000116, "12:00:01"],
  ["[h]:mm", 1.5, "36:00"],
  [10, 0.125, "12.50%"],
  [9, 0.125, "13% (12.5%)"],
  [4, 1234.5678, "1,234.57"],
  ['"¥"#,##0.00;[Red]"¥"#,##0.00', -5, "¥5.00 (-5)"],
  ['0" days"', 3, "3 days"],
  ["000000", 123, "000123"],
  [";;;", 7, "7"],
  ["0.00E+00", 13800138000, "13800138000"],
  [0, "0.30000000000000004", "0.3"],
  [0, "1.38001380001E+11", "138001380001"],
  [0, "110101199003077777", "110101199003077777"],
])("in format %s, %s reads %s", async (format, value, expected) => {
  expect(await shown(format, value)).toBe(expected);
});

test("a workbook that counts from 1904 has the same dates, times and durations", async () => {
  const from1904 = (format, value) => shown(format, value, 'date1904="true"');
  expect([await from1904(14, 44623), await from1904(20, 0.75), await from1904(46, 1.5)]).toEqual([
    "2026-03-04",
    "18:00",
    "36:00",
  ]);
});

test("every kind of cell, and what hangs on one", async () => {
  const cells = `<c t="s"><v>0</v></c><c t="b"><v>1</v></c><c t="e"><v>#N/A</v></c><c><f>1+2</f><v>3</v></c>
    <c t="str"><f>""</f><v/></c><c><f>D1*2</f><v/></c><c t="d"><v>2026-03-04T00:00:00Z</v></c>`;
  const file = xlsx(
    [{ rows: `<row>${cells}</row>`, after: '<hyperlinks><hyperlink ref="A1" r:id="r0"/></hyperlinks>' }],
    {
      strings: "<si><r><t>東</t></r><r><t>京_x000D_\n|</t></r><rPh><t>トウキョウ</t></rPh></si>",
      more: {
        "xl/worksheets/_rels/sheet1.xml.rels": relations(
          ["hyperlink", "https://example.com/"],
          ["comments", "../notes.xml"],
          ["drawing", "../box.xml"],
        ),
        "xl/notes.xml": '<comments><comment ref="D1"><text><t>Check</t></text></comment></comments>',
        "xl/box.xml": "<wsDr><txBody><a:p><a:t>Pay by May</a:t></a:p></txBody></wsDr>",
        "xl/charts/chart1.xml": "",
      },
    },
  );
  expect((await linesOf(file)).slice(1)).toEqual([
    "| Row | A | B | C | D | F | G |",
    "| 1 | 東京<br>\\| (https://example.com/) | TRUE | #N/A | 3 [comment: Check] | =D1*2 | 2026-03-04 |",
    "[text box: Pay by May]",
  ]);
  expect((await read(file)).losses).toEqual([{ kind: "charts" }, { kind: "uncomputed" }]);
});

test("sheets are named and in order, and what is hidden is marked", async () => {
  const before = '<dimension ref="A1:XFD1048576"/><cols><col min="2" max="16384" hidden="1"/></cols>';
  const rows = `<row>${textCell("near")}</row><row r="1048576" hidden="1">${textCell("far", "XFD1048576")}</row>`;
  expect(
    await linesOf(
      xlsx([
        { name: "会费", before, rows },
        { name: "R&amp;D", state: "veryHidden", rows: "" },
      ]),
    ),
  ).toEqual([
    "# Sheet 1: 会费",
    "| Row | A | XFD (hidden) |",
    "| 1 | near |  |",
    "| 1048576 (hidden) |  | far |",
    "# Sheet 2: R&D (hidden)",
    "[no cells]",
  ]);
});

test("every cell stands in its own row, under its own letter", async () => {
  const address = fc.tuple(fc.constantFrom("A", "B", "Z", "AA", "AZ", "XFD"), fc.integer({ min: 1, max: 6 }));
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(address, { minLength: 1, selector: String }), async (places) => {
      const rows = places.map(([letters, row]) => `<row r="${row}">${textCell(letters + row, letters + row)}</row>`);
      const [, head, ...body] = (await linesOf(xlsx([{ rows: rows.join("") }]))).map((line) =>
        line.slice(2, -2).split(" | "),
      );
      const found = body.flatMap(([row, ...cells]) =>
        cells.flatMap((cell, at) => (cell ? [[cell, head[at + 1] + row]] : [])),
      );
      expect(found.sort()).toEqual(places.map(([letters, row]) => [letters + row, letters + row]).sort());
    }),
    { numRuns: 15 },
  );
});

test("a long sheet is cut at a row, says so, and leaves room for the next", async () => {
  const long = `<row>${textCell("x".repeat(50))}</row>`.repeat(2000);
  const { text, losses } = await read(xlsx([{ rows: long }, { rows: `<row>${textCell("last")}</row>` }]), {
    maxChars: 20_000,
  });
  expect(text).toMatch(/x \|\n\[the rest of this sheet is left out\]\n\n# Sheet 2: Dues\n.*\n\| 1 \| last \|\n$/);
  expect(text.length).toBeLessThan(20_000);
  expect(losses).toEqual([{ kind: "cutSheets", pages: [1] }]);
});

const cell = (text, attributes = "") => `<table:table-cell ${attributes}><text:p>${text}</text:p></table:table-cell>`;
const typed = (type, name, value, text) => cell(text, `office:value-type="${type}" office:${name}="${value}"`);
const row = (cells, times = 1) => `<table:table-row table:number-rows-repeated="${times}">${cells}</table:table-row>`;
const ACROSS = 'table:number-columns-repeated="16384"';

test("OpenDocument's repeated, covered and typed cells", async () => {
  const rows = [
    row(typed("date", "date-value", "2026-03-04", "3/4/26") + typed("time", "time-value", "PT18H30M00S", "6:30 PM")),
    row(typed("percentage", "value", 0.125, "12.5%") + typed("float", "value", 1234.5, "1.234,50")),
    row(`<table:table-cell ${ACROSS}/>`, 1_000_000),
    row(cell("a<text:s/>b", 'table:number-columns-repeated="2"'), 2),
    row(`<table:covered-table-cell/>${typed("float", "value", 138001380001, "1.38E+11")}`),
  ];
  const body = `<table:table table:name="会费">${rows.join("")}</table:table><table:table table:name="Old" table:style-name="off"/>`;
  const styles = '<style:style style:name="off"><style:table-properties table:display="false"/></style:style>';
  expect(await linesOf(openDocument("spreadsheet", body, styles))).toEqual([
    "# Sheet 1: 会费",
    "| Row | A | B |",
    "| 1 | 2026-03-04 | 18:30 |",
    "| 2 | 12.5% | 1.234,50 (1234.5) |",
    "| 1000003 | a b | a b |",
    "| 1000004 | a b | a b |",
    "| 1000005 |  | 138001380001 |",
    "# Sheet 2: Old (hidden)",
    "[no cells]",
  ]);
});

test("one cell that stands for a whole sheet is cut like any long sheet", async () => {
  const file = openDocument("spreadsheet", `<table:table>${row(cell("x", ACROSS), 1_048_576)}</table:table>`);
  const text = await documentText(file, { name: "all.ods" }, new AbortController().signal);
  expect(text).toMatch(/^\[The last rows of sheet 1 are left out/);
  expect(text.slice(-60)).toMatch(/x \|\n\[the rest of this sheet is left out\]$/);
});
