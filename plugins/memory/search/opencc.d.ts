declare module "opencc-js/dict/TSCharacters" {
  /** Pairs such as `國 国`, with `|` between them. */
  const table: string;
  export default table;
}
