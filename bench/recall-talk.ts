// Made-up talk, a third of it in Chinese, whose words are as unevenly common as those of a real language.
const VOCABULARY = 20_000;
let state = 1;

function random() {
  state = (state * 48_271) % 2_147_483_647;
  return state / 2_147_483_647;
}

/** By Zipf's law. */
const rank = () => Math.floor(VOCABULARY ** random());
const englishWord = () => `w${rank().toString(36)}x `;
const chineseWord = (n = rank()) => String.fromCodePoint(0x4e00 + (n % 2999), 0x4e00 + ((n * 7) % 2003));

export function sentence(words = 4 + Math.floor(random() * 16)) {
  const word = random() < 1 / 3 ? chineseWord : englishWord;
  return Array.from({ length: words }, () => word()).join("");
}
