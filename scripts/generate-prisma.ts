import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

// Prisma's CLI downloads a native engine that generating does not use. Naming any program as that engine stops it.
const env = { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' };
const prisma = fileURLToPath(import.meta.resolve('prisma/build/index.js'));
execFileSync(process.execPath, [prisma, 'generate', '--no-hints'], { env, stdio: 'inherit' });
