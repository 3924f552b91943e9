// What a voice message must state about its recording, read from Opus in Ogg without decoding it.

const PAGE_HEADER = 27;
const HEADER_PACKETS = 2;
const SAMPLES_A_SECOND = 48_000;
const BARS = 64;

/** Undefined for anything else. The bars show each stretch's bit rate, which rises with speech and drops in silence. */
export function describeRecording(bytes: Uint8Array): { duration_secs: number; waveform: string } | undefined {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const packets: number[] = [];
  let [samples, size] = [0, 0];
  for (let at = 0; at + PAGE_HEADER <= file.length && file.toString("latin1", at, at + 4) === "OggS"; ) {
    samples = Math.max(samples, Number(file.readBigInt64LE(at + 6)));
    const segments = file.subarray(at + PAGE_HEADER, at + PAGE_HEADER + file.readUInt8(at + PAGE_HEADER - 1));
    at += PAGE_HEADER + segments.length;
    for (const length of segments) {
      at += length;
      size += length;
      if (length === 255) continue;
      packets.push(size);
      size = 0;
    }
  }
  const sound = packets.slice(HEADER_PACKETS);
  if (!sound.length || !file.subarray(0, 64).includes("OpusHead")) return undefined;
  const bars = Array.from({ length: BARS }, (_, n) => sound[Math.floor((n * sound.length) / BARS)] ?? 0);
  const highest = Math.max(1, ...bars);
  return {
    duration_secs: samples / SAMPLES_A_SECOND,
    waveform: Buffer.from(bars.map((bar) => Math.round((255 * bar) / highest))).toString("base64"),
  };
}
