import * as z from 'zod';

export const attachmentSchema = z.object({
  id: z.string(),
  name: z.string(),
  mediaType: z.string().describe('"text/plain", or that of an image.'),
  bytes: z.number(),
});
export type Attachment = z.infer<typeof attachmentSchema>;

export const uploadSchema = z.object({
  name: z.string().trim().min(1).max(255),
  data: z
    .string()
    .regex(/^[\w+/=\s-]*$/, 'must be base64')
    .describe('The bytes of a text file, or of a PNG, JPEG, WebP or GIF image, in base64.'),
});
export type Upload = z.infer<typeof uploadSchema>;

export function isImage({ mediaType }: Pick<Attachment, 'mediaType'>): boolean {
  return mediaType.startsWith('image/');
}
