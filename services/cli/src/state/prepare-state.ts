import { createPublicKey, generateKeyPairSync, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  credentialsFile,
  type Layout,
  privateKeyFile,
  publicKeyFile,
  readCredentials,
  writePrivateFile,
} from '@orchestrator/common/disk';
import { type ServiceName, serviceNames } from '@orchestrator/proto';
import getPort, { portNumbers } from 'get-port';
import { natsConfig, natsConfigFile } from '../bus/nats-config.ts';
import { busAnswers } from '../bus/probe.ts';

export function stateFolders(layout: Layout): string[] {
  const { stateDir, modelsDir } = layout;
  return [
    stateDir,
    join(stateDir, 'services'),
    layout.serviceDir('nats'),
    ...serviceNames.map((name) => layout.serviceDir(name)),
    modelsDir,
  ];
}

export function makeFolders(layout: Layout): void {
  for (const folder of [layout.homeDir, ...stateFolders(layout)]) mkdirSync(folder, { recursive: true, mode: 0o700 });
}

/** Makes the secrets that are missing and keeps the rest, so it is safe beside services that are running. */
export async function makeSecrets(layout: Layout): Promise<void> {
  if (!existsSync(layout.tokenFile)) writePrivateFile(layout.tokenFile, `${newSecret()}\n`);

  const ticketKeyFile = privateKeyFile(layout);
  if (!existsSync(ticketKeyFile)) {
    writePrivateFile(
      ticketKeyFile,
      generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
    );
  }

  const publicKey = createPublicKey(readFileSync(ticketKeyFile)).export({ type: 'spki', format: 'pem' }).toString();
  const port = await busPort(layout);
  const passwords = new Map<ServiceName, string>();
  for (const service of serviceNames) {
    const known = readCredentials(layout, service);
    const password = known?.port === port ? known.password : newSecret();
    passwords.set(service, password);
    writePrivateFile(publicKeyFile(layout, service), publicKey);
    writePrivateFile(credentialsFile(layout, service), JSON.stringify({ port, password }));
  }
  writePrivateFile(natsConfigFile(layout), natsConfig(layout, port, passwords));
}

/** The port stays the same unless another program has taken it. */
async function busPort(layout: Layout): Promise<number> {
  const known = readCredentials(layout, 'gateway')?.port;
  if (known && (await busAnswers(layout))) return known;
  // Below the ports that systems hand to outgoing connections, and spread out so that two stacks rarely want the same.
  const first = 20_000 + Math.floor(Math.random() * 10_000);
  return getPort({ host: '127.0.0.1', port: [...(known ? [known] : []), ...portNumbers(first, first + 100)] });
}

function newSecret(): string {
  return randomBytes(32).toString('base64url');
}
