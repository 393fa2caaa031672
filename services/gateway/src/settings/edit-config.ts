import { foldKey, isMapping, OrchestratorError, type Serving } from '@orchestrator/proto';
import { Document, isMap, parseDocument, type Scalar, type YAMLMap } from 'yaml';

/** The config's text with a backend added, or its own settings brought up to date. Comments and other settings stay. */
export function withBackend(text: string, { backend, engine, model, port, ...serve }: Serving): string {
  return edited(text, 'backends', (backends, document) => {
    const type = engine === 'lmstudio' ? { type: 'openai', local: true } : { type: engine };
    const entry = { ...type, model, baseUrl: `http://127.0.0.1:${String(port)}/v1`, serve };
    const known = backends.get(backend, true);
    if (isMap(known)) update(known, entry, document);
    else backends.set(document.createNode(backend), document.createNode(entry));
  });
}

export function withoutBackends(text: string, ids: string[]): string {
  return edited(text, 'backends', (backends) => {
    for (const id of ids) backends.delete(id);
  });
}

export function withListenHost(text: string, host: string): string {
  return edited(text, 'mcp', (mcp, document) => update(mcp, { listen_host: host }, document));
}

function edited(text: string, name: string, edit: (section: YAMLMap, document: Document) => void): string {
  const document: Document = parseDocument(text, { merge: true });
  if (document.errors.length > 0)
    throw new OrchestratorError('conflict', 'The config is not valid YAML, so it cannot be saved.', 'Mend it first.');
  if (!isMap(document.contents)) document.contents = new Document({}).contents;
  const root = document.contents as YAMLMap;
  const key = keyLike(root, name);
  if (!isMap(root.get(key, true))) {
    if ((document.toJS() as Record<string, unknown>)[key])
      throw new OrchestratorError(
        'conflict',
        `The config takes \`${name}\` from an alias, so it cannot be changed.`,
        'Write it out there.',
      );
    // The comments under an empty key belong to its empty value.
    const { commentBefore, comment } = (root.get(key, true) ?? {}) as Partial<Scalar>;
    root.set(
      key,
      Object.assign(document.createNode({}), {
        commentBefore: [commentBefore, comment].filter(Boolean).join('\n') || undefined,
      }),
    );
  }
  const section = root.get(key, true) as unknown as YAMLMap;
  if (section.items.length === 0) section.flow = false;
  edit(section, document);
  return document.toString({
    lineWidth: 0,
    flowCollectionPadding: /[[{] \S/.test(text),
    indent: /^( +)\w/m.exec(text)?.[1]?.length ?? 2,
  });
}

function update(map: YAMLMap, values: Record<string, unknown>, document: Document): void {
  for (const [name, value] of Object.entries(values)) {
    const key = keyLike(map, name);
    const known = map.get(key, true);
    if (value === undefined) map.delete(key);
    else if (isMapping(value) && isMap(known)) update(known, value, document);
    else map.set(key, isMapping(value) ? document.createNode(value) : value);
  }
}

/** However the user has spelled it. */
function keyLike(map: YAMLMap, name: string): string {
  return map.items.map(({ key }) => String(key)).find((key) => foldKey(key) === foldKey(name)) ?? name;
}
