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
    cutSheets: (sheets) => `The last rows of sheet ${sheets} are left out: the file is too long.`,
    tooSlow: "Its last rows and sheets are left out: the file is too long.",
    recordings: "Its sound and video are not read.",
    charts: "Its charts and other embedded objects are not read.",
    trackedChanges: "It has tracked changes, and is read as if all were accepted.",
    uncomputed: "Some formulas were saved without a result, and are shown as they were written.",
    damagedParts: "Some of its sheets, slides or chapters are missing or damaged.",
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
    cutSheets: (sheets) => `文件过长，第 ${sheets} 个工作表靠后的行未读取。`,
    tooSlow: "文件过长，靠后的行和工作表未读取。",
    recordings: "其中的音频和视频未读取。",
    charts: "其中的图表及其他内嵌对象未读取。",
    trackedChanges: "文档含有修订，已按全部接受后的内容读取。",
    uncomputed: "部分公式保存时没有计算结果，显示为公式本身。",
    damagedParts: "部分工作表、幻灯片或章节缺失或已损坏。",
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
