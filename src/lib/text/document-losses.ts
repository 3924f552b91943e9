// Words for what could not be read of a document.
import type { FileLoss, Loss, PageLoss } from "./document-job.ts";
import { defineTexts, type Locale } from "./locale.ts";

const MAX_RANGES = 12;

const texts = defineTexts<Record<PageLoss, (pages: string) => string> & Record<FileLoss, string>>({
  en: {
    textless: (pages) => `No text could be read on PDF page ${pages}: scanned, drawn or blank.`,
    sparse: (pages) => `There is little text on PDF page ${pages}. The rest may be a scan.`,
    damaged: (pages) => `Text may be missing from PDF page ${pages}: damaged, or in a font that cannot be read.`,
    garbled: (pages) => `Text is garbled on PDF page ${pages}: a font does not say which characters it shows.`,
    unread: (pages) => `PDF page ${pages} is left out: the file is too long.`,
    pictures: "Its pictures, and any words in them, are not read.",
    attachments: "The files attached inside it are not read.",
    dynamicForm: "It is an XFA form, whose fields cannot be read. Print it to a new PDF.",
    badBytes: "Some characters do not fit its declared encoding, and are shown as \ufffd.",
    tooLong: "The rest is left out: the text is longer than a million characters.",
  },
  "zh-CN": {
    textless: (pages) => `PDF 第 ${pages} 页读不到文字：是扫描件、图形或空白页。`,
    sparse: (pages) => `PDF 第 ${pages} 页文字很少，其余内容可能是扫描件。`,
    damaged: (pages) => `PDF 第 ${pages} 页可能缺少文字：页面损坏，或字体无法读取。`,
    garbled: (pages) => `PDF 第 ${pages} 页有乱码：字体没有说明对应的字符。`,
    unread: (pages) => `文件过长，PDF 第 ${pages} 页未读取。`,
    pictures: "其中的图片及图中文字未读取。",
    attachments: "其中内嵌的附件未读取。",
    dynamicForm: "这是 XFA 表单，无法读取其中的字段。请将它打印成新的 PDF。",
    badBytes: "部分字符不符合它声明的编码，显示为 \ufffd。",
    tooLong: "文字超过一百万个字符，其余部分未读取。",
  },
});

/** As in "2-5, 9". */
function rangesOf(pages: number[]): string {
  const starts = pages.filter((page, at) => pages[at - 1] !== page - 1);
  const ends = pages.filter((page, at) => pages[at + 1] !== page + 1);
  const ranges = starts.map((start, at) => (start === ends[at] ? `${start}` : `${start}-${ends[at]}`));
  return [...ranges.slice(0, MAX_RANGES), ...(ranges.length > MAX_RANGES ? ["…"] : [])].join(", ");
}

export function describeLoss(loss: Loss, locale: Locale): string {
  return "pages" in loss ? texts[locale][loss.kind](rangesOf(loss.pages)) : texts[locale][loss.kind];
}
