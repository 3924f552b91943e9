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

const DIMENSION = 384;
const directions = Array.from({ length: 499 }, () => Float32Array.from({ length: DIMENSION }, () => random() - 0.5));

/** Costs next to nothing. Texts that share pairs of letters are close. */
export const embedder = {
  name: "made-up",
  async embed(texts: string[]) {
    const vectors = texts.map((text) => {
      const sum = new Array(DIMENSION).fill(0);
      for (let at = 1; at < text.length; at += 6) {
        const direction = directions[(text.charCodeAt(at - 1) * 31 + text.charCodeAt(at)) % directions.length];
        for (let n = 0; n < DIMENSION; n++) sum[n] += direction[n];
      }
      return sum;
    });
    return { vectors };
  },
};
