import manifest from '../../package.json' with { type: 'json' };

export const product = { name: manifest.name, title: 'Agent Orchestrator', version: manifest.version };

export const serviceNames = ['gateway', 'router', 'engine-manager', 'model-downloader', 'fs-writer'] as const;
export type ServiceName = (typeof serviceNames)[number];
