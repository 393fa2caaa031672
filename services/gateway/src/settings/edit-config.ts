import { isDeepStrictEqual } from 'node:util';
import { foldKey, isMapping, OrchestratorError, type Serving } from '@orchestrator/proto';
import { Document, isMap, isNode, isScalar, isSeq, parseDocument, type Scalar, type YAMLMap, type YAMLSeq } from 'yaml';
import { keepLayout } from './keep-layout.ts';

type Section = 'backends' | 'specialists' | 'workflows';
type Fields = Record<string, unknown>;

/** The config's text with a backend added, or its own settings brought up to date. Comments and other settings stay. */
export function withBackend(text: string, { backend, engine, model, port, ...serve }: Serving): string {
  const type = engine === 'lmstudio' ? { type: 'openai', local: true } : { type: engine };
  return withEntry(text, 'backends', backend, {
    ...type,
    model,
    baseUrl: `http://127.0.0.1:${String(port)}/v1`,
    serve,
  });
}

/** Adds an entry, or sets these fields of it. One that is `undefined` is taken out. */
export function withEntry(text: string, name: Section, id: string, fields: Fields): string {
  return edited(text, name, (section, document) => {
    const known = section.items.find(({ key }) => String(key) === id)?.value;
    if (isMap(known)) update(known, fields, document);
    else if (known === undefined) section.set(document.createNode(id), document.createNode(fields));
    else throw fromAlias(`${name}.${id}`);
  });
}

export function withoutEntries(text: string, name: Section, ids: string[]): string {
  return edited(text, name, (section) => {
    for (const { key } of section.items.filter((item) => ids.includes(String(item.key)))) {
      const at = section.items.findIndex((item) => item.key === key);
      section.items.splice(at, 1);
      // Comments that a blank line sets apart from the entry are not about it, nor is an entry that is commented out.
      const comment = (isNode(key) && key.commentBefore) || '';
      const apart = /^[^]*(?:\n(?=\n|$)|[\w-]:(?:\n {2,}.*)+)/.exec(comment)?.[0];
      const next = section.items[at]?.key;
      if (apart && isNode(next)) next.commentBefore = [apart, next.commentBefore].filter(Boolean).join('\n');
      else if (apart) section.comment = [apart.trimEnd(), section.comment].filter(Boolean).join('\n');
    }
  });
}

export function withListenHost(text: string, host: string): string {
  return edited(text, 'mcp', (mcp, document) => update(mcp, { listen_host: host }, document));
}

function edited(text: string, name: string, edit: (section: YAMLMap, document: Document) => void): string {
  const document: Document = parseDocument(text, { merge: true });
  if (document.errors.length > 0)
    throw new OrchestratorError('conflict', 'The config is not valid YAML, so it cannot be saved.', 'Mend it first.');
  const printed = document.contents ? print(document, text) : undefined;
  if (!isMap(document.contents)) document.contents = new Document({}).contents;
  const root = document.contents as YAMLMap;
  const key = keyLike(root, name);
  if (!isMap(root.get(key, true))) {
    if ((document.toJS() as Record<string, unknown>)[key]) throw fromAlias(name);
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
  return printed === undefined ? print(document, text) : keepLayout(text, printed, print(document, text));
}

/** In the style of `text`. */
function print(document: Document, text: string): string {
  try {
    return document.toString({
      lineWidth: 0,
      flowCollectionPadding: /[[{] \S/.test(text),
      indent: /^( +)\w/m.exec(text)?.[1]?.length ?? 2,
      indentSeq: !/^( *)\w.*:(?: +#.*)?\n(?: *(?:#.*)?\n)*\1- /m.test(text),
    });
  } catch {
    throw new OrchestratorError(
      'conflict',
      'An alias (*name) in the config would be left without its anchor.',
      'Make this change in the config itself.',
    );
  }
}

function update(map: YAMLMap, values: Fields, document: Document): void {
  if (map.items.length === 0) map.flow = false;
  for (const [name, value] of Object.entries(values)) {
    const key = keyLike(map, name);
    const known: unknown = map.get(key, true);
    if (value === undefined) map.delete(key);
    else if (isMapping(value) && isMap(known)) update(known, value, document);
    else if (Array.isArray(value) && isSeq(known)) updateList(known, value, document);
    else if (!means(known, value, document))
      map.set(key, typeof value === 'object' ? document.createNode(value) : value);
  }
}

/** An item that stays keeps its comments wherever it moves, and so does one that is changed in its place. */
function updateList(list: YAMLSeq, values: unknown[], document: Document): void {
  const [first] = list.items;
  // The parser gives the comment above the first item to the list.
  if (isNode(first) && list.commentBefore) [first.commentBefore, list.commentBefore] = [list.commentBefore, undefined];
  const unused = new Set(list.items);
  const staying = values.map((value) =>
    [...unused].find((item) => means(item, value, document) && unused.delete(item)),
  );
  list.items = values.map((value, index) => {
    const known = list.items[index];
    if (staying[index]) return staying[index];
    if (!unused.has(known) || !isNode(known)) return document.createNode(value, { flow: isMap(first) && first.flow });
    if (!isMap(known) || !isMapping(value))
      return Object.assign(document.createNode(value), { comment: known.comment, commentBefore: known.commentBefore });
    const kept = Object.keys(value).map(foldKey);
    known.items = known.items.filter(({ key }) => kept.includes(foldKey(String(key))));
    update(known, value, document);
    return known;
  });
}

/** A list of one may be written as its item, and a step as its specialist. */
function means(node: unknown, value: unknown, document: Document): boolean {
  if (!isNode(node)) return false;
  const forms: unknown[] = isScalar(node)
    ? [node.value, [node.value], { specialist: node.value }]
    : [node.toJS(document)];
  return forms.some((form) => isDeepStrictEqual(form, value));
}

/** However the user has spelled it. */
function keyLike(map: YAMLMap, name: string): string {
  return map.items.map(({ key }) => String(key)).find((key) => foldKey(key) === foldKey(name)) ?? name;
}

function fromAlias(name: string): OrchestratorError {
  return new OrchestratorError(
    'conflict',
    `The config takes \`${name}\` from an alias, so it cannot be changed.`,
    'Write it out there.',
  );
}
