import { mkdir, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { Injectable } from '@nestjs/common';
import { ServiceContext } from '@orchestrator/common';
import { limits, OrchestratorError } from '@orchestrator/proto';
import { GatewayOptions } from '../gateway-options.ts';

const mediaTypes = ['image/png', 'image/jpeg', 'image/webp'];
const largest = `${String(limits.logoBytes / 1024)} KiB`;
const logoFile = /\.(png|jpe?g|webp)$/i;
/** Late polls a thread several times a second. */
const listingFreshMs = 1000;

export type LogoLookup = (backend: string) => { hasLogo: boolean; logoUrl?: string };

/** The files `logos/<backend>.png`, `.jpg` or `.webp` in the state folder. */
@Injectable()
export class Logos {
  private readonly folder: string;
  private listing: { files: Promise<Map<string, string>>; at: number } | undefined;

  constructor(
    { layout }: ServiceContext,
    private readonly options: GatewayOptions,
  ) {
    this.folder = join(layout.stateDir, 'logos');
  }

  async lookup(): Promise<LogoLookup> {
    const files = await this.files();
    return (backend) =>
      files.has(backend.toLowerCase())
        ? { hasLogo: true, logoUrl: `${this.options.origin}/api/backends/${encodeURIComponent(backend)}/logo` }
        : { hasLogo: false };
  }

  /** The name comes from the folder's listing, never from the request, and the type from the content. */
  async read(backend: string): Promise<{ bytes: Buffer; mediaType: string }> {
    const name = (await this.files()).get(backend.toLowerCase());
    const nextStep = `Put a PNG, JPEG or WebP file of at most ${largest} in ${this.folder}, named after the backend.`;
    if (!name) throw new OrchestratorError('not_found', 'That backend has no logo.', nextStep);
    const file = join(this.folder, name);
    if ((await stat(file)).size > limits.logoBytes)
      throw new OrchestratorError('not_found', `${name} is too large.`, nextStep);
    const bytes = await readFile(file);
    const mediaType = (await imageTypeOf(bytes))?.mime;
    if (!mediaType)
      throw new OrchestratorError('not_found', `${name} does not hold an image of those kinds.`, nextStep);
    return { bytes, mediaType };
  }

  async save(backend: string, bytes: Buffer): Promise<void> {
    if (bytes.length > limits.logoBytes)
      throw new OrchestratorError('too_large', `The logo is over the limit of ${largest}.`, 'Choose a smaller image.');
    const type = await imageTypeOf(bytes);
    if (!type)
      throw new OrchestratorError(
        'invalid_input',
        'That file does not hold a PNG, JPEG or WebP image.',
        'Save the logo in one of those formats.',
      );
    if (/[/\\:]/.test(backend))
      throw new OrchestratorError(
        'conflict',
        `A logo is named after its backend, and ${backend} cannot be a file's name.`,
        'Rename the backend in the config.',
      );
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    await this.remove(backend);
    await writeFile(join(this.folder, `${backend}.${type.ext}`), bytes);
    this.listing = undefined;
  }

  async remove(backend: string): Promise<void> {
    const names = await readdir(this.folder).catch(() => []);
    for (const name of names)
      if (logoFile.test(name) && parse(name).name.toLowerCase() === backend.toLowerCase())
        await rm(join(this.folder, name), { force: true });
    this.listing = undefined;
  }

  private files(): Promise<Map<string, string>> {
    if (this.listing && Date.now() - this.listing.at < listingFreshMs) return this.listing.files;
    const files = readdir(this.folder).then(
      (names) =>
        new Map(names.filter((name) => logoFile.test(name)).map((name) => [parse(name).name.toLowerCase(), name])),
      () => new Map<string, string>(),
    );
    this.listing = { files, at: Date.now() };
    return files;
  }
}

async function imageTypeOf(bytes: Buffer): Promise<{ mime: string; ext: string } | undefined> {
  const type = await (await import('file-type')).fileTypeFromBuffer(bytes);
  return type && mediaTypes.includes(type.mime) ? type : undefined;
}
