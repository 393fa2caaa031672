import { expect, test } from '@jest/globals';
import { operations } from '@orchestrator/proto';
import type { ServiceContext } from '@orchestrator/common';
import type { FastifyInstance } from 'fastify';
import type { LanDoor } from '../http/lan-door.ts';
import { createAdapter, equipServer } from '../http/server.ts';
import type { Access } from './access.ts';

test('a route with no declared callers cannot be added', () => {
  const server = createAdapter().getInstance<FastifyInstance>();
  equipServer(server, {} as ServiceContext, {} as Access, {} as LanDoor);
  server.get('/health', () => 'fine');
  expect(() => server.get('/api/forgotten', () => 'open')).toThrow('/api/forgotten has no declared callers');
});

test('every tool names its callers, and the owner among them', () => {
  const lacking = Object.values(operations).filter(({ callers }) => !callers.includes('owner'));
  expect(lacking.map(({ name }) => name)).toEqual([]);
});
