// npm runs this in its temporary clone when it installs from a git URL, and then packs what it finds there.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './own-node.js';

const { _PACOTE_NO_PREPARE_: isInnerInstall, npm_config_global: isGlobal, npm_config_prefix: prefix } = process.env;

if (isInnerInstall && isGlobal === 'true' && prefix) {
  // npm first runs `npm install` in the clone. That inherits `-g`, and so puts a link to the clone where the package is
  // about to be unpacked; the clone is then deleted with the package in it. No other package is there yet, because npm
  // unpacks one with `bundleDependencies` before the rest.
  const destination = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'agent-orchestrator');
  if (existsSync(destination) && realpathSync(destination) === realpathSync(root)) {
    unlinkSync(destination);
    mkdirSync(destination);
  }
} else {
  process.argv.splice(2, Infinity, '--version');
  await import('./bootstrap.js');
}
