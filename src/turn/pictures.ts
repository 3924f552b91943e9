import type { Channel } from "../api/channel.ts";
import type { Attachment } from "../api/events.ts";
import { isPicture } from "../api/events.ts";
import type { Picture } from "../api/model.ts";
import { describeError } from "../lib/errors.ts";
import { imageType } from "../lib/image-type.ts";

const MAX_PICTURES = 10;
/** The smallest of the providers' limits. */
const MAX_PICTURE_BYTES = 5 * 2 ** 20;

/** The turn's pictures as data, since their URLs hold the bot's token, and a note for each that cannot be shown. */
export async function loadPictures(
  channel: Pick<Channel, "download">,
  attachments: Attachment[],
  signal: AbortSignal,
): Promise<{ pictures: Picture[]; notes: string[] }> {
  const load = async (attachment: Attachment): Promise<Picture | string> => {
    try {
      const tooLarge = new Error("it is larger than 5 MB.");
      if ((attachment.size ?? 0) > MAX_PICTURE_BYTES) throw tooLarge;
      const bytes = await channel.download(attachment, signal);
      if (bytes.length > MAX_PICTURE_BYTES) throw tooLarge;
      return {
        mimeType: imageType(bytes) ?? attachment.mimeType ?? "image/jpeg",
        base64: Buffer.from(bytes).toString("base64"),
      };
    } catch (error) {
      return `The picture ${attachment.name} cannot be shown to you: ${describeError(error)}`;
    }
  };
  const loaded = await Promise.all(
    attachments
      .filter((file) => isPicture(file) && !file.words)
      .slice(0, MAX_PICTURES)
      .map(load),
  );
  return {
    pictures: loaded.filter((item) => typeof item !== "string"),
    notes: loaded.filter((item) => typeof item === "string"),
  };
}
