import { common, createLowlight } from 'lowlight';

const lowlight = createLowlight(common);
/** Past this, highlighting would hold up the page. */
const longestHighlighted = 20_000;

type Node = ReturnType<typeof lowlight.highlight>['children'][number];

export interface Span {
  text: string;
  /** highlight.js's class for it. */
  kind?: string | undefined;
}

export function highlight(code: string, language: string): Span[] {
  if (code.length > longestHighlighted || !lowlight.registered(language)) return [{ text: code }];
  return flatten(lowlight.highlight(language, code).children, undefined);
}

function flatten(nodes: Node[], kind: string | undefined): Span[] {
  return nodes.flatMap((node) => {
    if (node.type === 'element') return flatten(node.children, node.properties.className?.[0]);
    return node.type === 'text' ? [{ text: node.value, kind }] : [];
  });
}
