import { join } from 'node:path';

/** A program of this name that runs the engines' stand-in. */
export function standInScript(bin: string, name: string) {
  return `#!/bin/sh\nexec '${process.execPath}' --no-warnings '${join(import.meta.dirname, 'engine-stand-in.ts')}' '${bin}' ${name} "$@"\n`;
}
