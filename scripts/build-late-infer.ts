// Builds late-infer from a Late checkout into runtime/bin, where the orchestrator looks for it.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

const root = join(import.meta.dirname, '..');
const { LATE_INFER_CRATE: named, LATE_CHECKOUT: checkout } = process.env;
const checkouts = checkout ? [checkout] : ['late', 'Local_AI_Terminal_Emulator'].map((name) => join(root, '..', name));
const crates = named ? [named] : checkouts.map((folder) => join(folder, 'crates', 'late-infer'));
const manifest = crates.map((crate) => resolve(crate, 'Cargo.toml')).find((file) => existsSync(file));
if (!manifest)
  fail(`There is no late-infer crate in ${crates.join(' or ')}. Set LATE_CHECKOUT to a checkout of Late that has one.`);

const target = join(root, '.cache', 'late-infer');
const { error, status } = spawnSync(
  'cargo',
  ['build', '--release', '--package', 'late-infer', '--manifest-path', manifest, '--target-dir', target],
  { stdio: 'inherit' },
);
if (error) fail('cargo could not be run. Install Rust, from https://rustup.rs.');
if (status !== 0) fail('The build failed; cargo has said why.');

const name = process.platform === 'win32' ? 'late-infer.exe' : 'late-infer';
cpSync(join(target, 'release', name), join(root, 'runtime', 'bin', name));
console.log(`Built ${join(root, 'runtime', 'bin', name)}`);

function fail(why: string): never {
  console.error(why);
  process.exit(1);
}
