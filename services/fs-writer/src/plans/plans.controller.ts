import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Controller } from '@nestjs/common';
import { Handles, ServiceContext } from '@orchestrator/common';
import { type Caller, files, type Input, limits, type Output } from '@orchestrator/proto';
import { readFromDisk } from '../changes/disk.ts';
import { Grants } from '../grants/grants.ts';
import { decode } from '../text/encoding.ts';

/** An editor may save in several writes. */
const settleMs = 1000;

@Controller()
export class PlansController {
  constructor(
    readonly context: ServiceContext,
    private readonly grants: Grants,
  ) {}

  @Handles(files.plans)
  async plans({ cwd }: Input<typeof files.plans>, caller: Caller): Promise<Output<typeof files.plans>> {
    const root = this.grants.check(cwd);
    await this.grants.require(root, caller);
    const folder = join(root, 'plans');
    return (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : []).flatMap((entry) => {
      if (!entry.isFile() || !/^(?!\.|readme\.).*\.(md|markdown)$/i.test(entry.name)) return [];
      const path = join(folder, entry.name);
      const { mtimeMs, size } = statSync(path);
      if (Math.abs(Date.now() - mtimeMs) < settleMs || size > limits.messageBytes) return [];
      const text = decode(readFromDisk(folder, entry.name)?.bytes ?? Buffer.alloc(0))?.text;
      return text?.trim() ? { path, text } : [];
    });
  }
}
