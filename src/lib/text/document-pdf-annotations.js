// A form's values and a reader's notes lie on top of a PDF's page, and are no part of its text.

/** @typedef {{ str: string, hasEOL: boolean, transform: number[], width: number, height: number }} Run */

/**
 * @typedef {object} Annotation
 * @property {string} subtype
 * @property {number[]} rect
 * @property {{ str: string }} [contentsObj]
 * @property {string} [fieldName]
 * @property {string} [alternativeText]
 * @property {string | string[] | null} [fieldValue]
 * @property {{ exportValue: string, displayValue: string }[]} [options]
 * @property {boolean} [checkBox]
 * @property {boolean} [radioButton]
 * @property {string} [exportValue]
 * @property {string} [buttonValue]
 * @property {boolean} [hidden]
 */

/** A label on the field's own line counts as nearer than one above or below. */
const LINE_WEIGHT = 20;

/** @type {(field: Annotation) => string} */
function filledIn({ checkBox, radioButton, exportValue, buttonValue, fieldValue, options }) {
  if (checkBox || radioButton) {
    const own = checkBox ? exportValue : buttonValue;
    const mark = fieldValue && fieldValue !== "Off" && fieldValue === own ? "☑" : "☐";
    return radioButton && own ? `${mark} ${own}` : mark;
  }
  const shown = [fieldValue ?? []].flat().map((value) => {
    return options?.find((option) => option.exportValue === value)?.displayValue ?? value;
  });
  return shown.join(", ").trim();
}

/** @type {(annotation: Annotation) => string} */
function wordsOf(annotation) {
  const { subtype, hidden, alternativeText, fieldName, contentsObj } = annotation;
  // A popup repeats the note that it belongs to.
  if (hidden || subtype === "Popup" || subtype === "Link") return "";
  if (subtype === "FileAttachment") return "[an attached file, which is not read]";
  const [label, value] =
    subtype === "Widget" ? [alternativeText || fieldName || "field", filledIn(annotation)] : ["note", contentsObj?.str];
  return value ? `[${label}: ${value}]` : "";
}

/** @type {(run: Run, annotation: Annotation) => number} */
function distance({ transform: [, , , , x = 0, y = 0], width, height }, { rect, checkBox, radioButton }) {
  const [left = 0, bottom = 0, right = 0, top = 0] = rect;
  // A box is labelled on either side, and a line to write on is labelled before it.
  const across = Math.max(0, left - x - width, x - (checkBox || radioButton ? right : left));
  const follows = !checkBox && !radioButton && x >= right ? LINE_WEIGHT : 1;
  return follows * across + LINE_WEIGHT * Math.max(0, bottom - y - height / 2, y + height / 2 - top);
}

/**
 * A page's text with each annotation after the words nearest to it, since a field's own name is often just "Text7".
 * @type {(runs: Run[], annotations: Annotation[]) => string}
 */
export function withAnnotations(runs, annotations) {
  const labels = runs.filter(({ str }) => str.trim());
  /** @type {Map<Run | undefined, string>} */
  const after = new Map();
  for (const annotation of annotations) {
    const words = wordsOf(annotation);
    if (!words) continue;
    const nearest = labels.reduce(
      (best, run) => (best && distance(best, annotation) <= distance(run, annotation) ? best : run),
      labels[0],
    );
    after.set(nearest, `${after.get(nearest) ?? ""} ${words}`);
  }
  const text = runs.map((run) => run.str + (after.get(run) ?? "") + (run.hasEOL ? "\n" : "")).join("");
  return text + (after.get(undefined) ?? "");
}
