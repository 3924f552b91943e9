/** The result of one live check. */
export interface Finding {
  name: string;
  status: "ok" | "warn" | "fail" | "skip";
  detail: string;
  /** What to do about a warning or a failure. */
  fix?: string;
}
