import { MiB, sizeInWords } from '@orchestrator/proto';

export function bytesInWords(bytes: number): string {
  return bytes < MiB ? `${String(Math.ceil(bytes / 1024))} KiB` : sizeInWords(bytes / MiB);
}
