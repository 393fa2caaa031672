import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { type Attachment, isImage, OrchestratorError, type Upload } from '@orchestrator/proto';

const imageTypes = ['image/png', 'image/jpeg', 'image/webp', 'image/gif'];

export interface Attached extends Attachment {
  data: Uint8Array<ArrayBuffer>;
  /** Unset for an image. */
  text?: string;
}

/** By its content, whatever its name says. */
export async function readUpload({ name, data: encoded }: Upload): Promise<Attached> {
  const data = Buffer.from(encoded, 'base64');
  const file = { id: randomUUID(), name, bytes: data.length, data };
  const text = legacyHookDecode(data, 'utf-8');
  if ((isUtf8(data) || !text.includes('\uFFFD')) && !text.includes('\0') && !text.startsWith('%PDF-'))
    return { ...file, mediaType: 'text/plain', text };
  const { mime = '', ext } = (await (await import('file-type')).fileTypeFromBuffer(data)) ?? {};
  if (imageTypes.includes(mime)) return { ...file, mediaType: mime };
  throw new OrchestratorError(
    'invalid_input',
    ext
      ? `${name} is a ${ext.toUpperCase()} file, which models are not sent.`
      : `${name} is neither an image nor text in UTF-8.`,
    'Attach text saved as UTF-8, or a PNG, JPEG, WebP or GIF image.',
  );
}

/** What stands for it in the prompt. No line of the file can end its fence. */
export function inWords(file: Attached): string {
  const name = JSON.stringify(file.name);
  if (isImage(file)) return `Attached image: ${name}`;
  const text = (file.text ?? '').replaceAll(/\r\n?/g, '\n').trimEnd();
  const fence = '`'.repeat(
    (text.match(/`{3,}/g) ?? []).reduce((longest, { length }) => Math.max(longest, length + 1), 3),
  );
  return `Attached file ${name}:\n${fence}\n${text}\n${fence}`;
}

export function describe({ id, name, mediaType, bytes }: Attached): Attachment {
  return { id, name, mediaType, bytes };
}
