import { limits, MiB, OrchestratorError, type Upload } from '@orchestrator/proto';

/** Models scale an image down to about this themselves. */
const longestSide = 2048;
const largestImageBytes = 1.5 * MiB;
/** Base64 makes them a third larger. */
const mostBytes = 0.7 * limits.requestBytes;

/** The files of a draft once `added` are among them. Throws if they could not be sent. */
export async function withFiles(files: File[], added: File[]): Promise<File[]> {
  if (files.length + added.length > limits.attachments)
    throw new OrchestratorError(
      'too_large',
      `A message takes ${String(limits.attachments)} attachments.`,
      'Send the rest with the next one.',
    );
  const ready = await Promise.all(added.map(lightened));
  if ([...files, ...ready].reduce((sum, { size }) => sum + size, 0) > mostBytes)
    throw new OrchestratorError(
      'too_large',
      `The attachments would be over the limit of ${(mostBytes / MiB).toFixed(1)} MiB.`,
      'Attach the part that matters, or grant its folder.',
    );
  // A file on disk may change or go before it is sent.
  return [
    ...files,
    ...(await Promise.all(ready.map(async (file) => new File([await bytesOf(file)], file.name, file)))),
  ];
}

function bytesOf(file: File): Promise<ArrayBuffer> {
  return file.arrayBuffer().catch(() => {
    throw new OrchestratorError(
      'invalid_input',
      `${file.name} cannot be read as a file.`,
      'If it is a folder, pick it at the top of the chat.',
    );
  });
}

/** A large photo, as a JPEG that any provider takes. */
async function lightened(file: File): Promise<File> {
  const image =
    file.type.startsWith('image/') &&
    file.size > largestImageBytes &&
    (await createImageBitmap(file).catch(() => undefined));
  if (!image) return file;
  const scale = Math.min(1, longestSide / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(Math.ceil(image.width * scale), Math.ceil(image.height * scale));
  const context = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D;
  context.fillStyle = 'white';
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new File([await canvas.convertToBlob({ type: 'image/jpeg', quality: 0.85 })], file.name, {
    type: 'image/jpeg',
  });
}

export async function toUpload(file: File): Promise<Upload> {
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    Object.assign(reader, { onload: resolve, onerror: reject }).readAsDataURL(file);
  });
  const url = reader.result as string;
  return { name: file.name, data: file.size > 0 ? url.slice(url.lastIndexOf(',') + 1) : '' };
}
