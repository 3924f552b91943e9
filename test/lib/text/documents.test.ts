import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { docx, paragraph } from "../../plugins/file/office.ts";
import { cidFont, line, pdfOf, pdfSaying, utf16Hex } from "../../plugins/file/pdf.ts";
import { scratchDir } from "../../support/helpers.ts";

test.each([
  ["tides.pdf", pdfSaying("High at noon")],
  [
    "mapped.pdf",
    pdfOf([{ content: line(`<${utf16Hex("High at noon")}>`, 100, "F2"), font: cidFont("UniGB-UCS2-H", "GB1") }]),
  ],
  ["tides.docx", docx(paragraph("High at noon"))],
  ["tides.html", "<p>High at <b>noon</b></p>"],
])("the build finds its parser for %s from any folder", (name, input) => {
  const program = `import { readFileSync } from "node:fs";
    import { documentText } from "${pathToFileURL(resolve("dist/plugin.js"))}";
    console.log(await documentText(readFileSync(0), { name: "${name}" }, new AbortController().signal));`;
  const options = { input, cwd: scratchDir(), encoding: "utf8" } as const;
  expect(execFileSync(process.execPath, ["--input-type=module", "--eval", program], options)).toBe("High at noon\n");
});
