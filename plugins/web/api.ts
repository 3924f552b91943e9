export interface ReadDocument {
  /** The page's title, or the file's name. */
  title: string;
  text: string;
}

/** What other plugins get from `host.plugin("web")`. */
export interface WebApi {
  /** A page or a document as text, through the address guard. Throws with a cause that can be shown. */
  read(url: string, signal: AbortSignal, encoding?: string): Promise<ReadDocument>;
}
