// How every kind of office file writes the same things.

/** @type {(cell: string) => string} */
const inCell = (cell) =>
  cell
    .split(/[\r\n]/)
    .map((line) => line.trim().replaceAll("|", "\\|"))
    .filter(Boolean)
    .join("<br>");

/** @type {(cells: string[]) => string} */
export const tableRow = (cells) => `| ${cells.map(inCell).join(" | ")} |`;

/** What lies beside the text, such as a comment. @type {(label: string, text: string) => string} */
export const aside = (label, text) => (text.trim() ? `[${label}: ${text.replace(/\s+/g, " ").trim()}]` : "");

/** @type {(author: string | undefined, text: string) => string} */
export const comment = (author, text) => ` ${aside(author ? `comment by ${author}` : "comment", text)} `;

/** @type {(label: string, isHidden: boolean) => string} */
export const marked = (label, isHidden) => (isHidden ? `${label} (hidden)` : label);

/** @type {(number: number, isHidden: boolean) => string} */
export const slideHeading = (number, isHidden) => marked(`# Slide ${number}`, isHidden);

/** anydoc gives a slide's notes as a quotation. @type {(slides: string) => string} */
export const withSpeakerNotes = (slides) => slides.replaceAll("\n\n> ", "\n\nSpeaker notes:\n> ");

/** Raised digits would join those before them, and make 103 of 10³. @type {(text: string) => string} */
export const raised = (text) => (/^[-−+]?\d/.test(text) ? `^${text}` : text);

/** A page number alone says nothing. @type {(kind: string, text: string) => string} */
export const marginLine = (kind, text) => (/\p{L}/u.test(text) ? `${aside(kind, text)}\n` : "");
