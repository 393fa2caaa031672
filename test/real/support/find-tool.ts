import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { repository } from '../../support/stack.ts';

export const toolPath = `${join(repository, '.cache', 'tools', 'bin')}${delimiter}${process.env.PATH ?? ''}`;

export function findTool(name: string) {
  const names = name === 'chromium' ? [name, 'google-chrome'] : [name];
  return toolPath
    .split(delimiter)
    .flatMap((dir) => names.map((candidate) => join(dir, candidate)))
    .find((path) => existsSync(path));
}
