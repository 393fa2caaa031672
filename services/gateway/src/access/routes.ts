import { eventsPath, operationsByName, routeOf, runEventsPath, runExportPath } from '@orchestrator/proto';

/** The widest circle that a route is for. `public` ones ask nobody who they are. */
export type Audience = 'owner' | 'clients' | 'guests' | 'public';

export const guiFiles = '/*';

const paths: Record<Audience, string[]> = {
  // Over REST an operation is the owner's, whoever may call it as a tool.
  owner: [
    ...[...operationsByName.values()].map((operation) => routeOf(operation).path),
    ...[eventsPath, runEventsPath, runExportPath],
    ...['/api/openapi.json', '/api/backends/:id/logo', '/api/temp-analyze'],
  ],
  clients: ['/v1/models', '/v1/models/:id', '/v1/chat/completions'],
  guests: ['/mcp', '/mcp/:key'],

  public: ['/health', '/mcp/health', '/mcp/login', guiFiles],
};

const audiences: ReadonlyMap<string, Audience> = new Map(
  (Object.keys(paths) as Audience[]).flatMap((audience) => paths[audience].map((path) => [path, audience] as const)),
);

/** Asked as each route is added, so the gateway does not start with one that nobody has thought about. */
export function audienceOf(route: string): Audience {
  const audience = audiences.get(route);
  if (!audience) throw new Error(`The route ${route} has no declared callers. Add it to access/routes.ts.`);
  return audience;
}
