import { common, createLowlight } from 'lowlight';
import type { Job, Span } from './highlight.ts';

const lowlight = createLowlight(common);

type Node = ReturnType<typeof lowlight.highlight>['children'][number];

addEventListener('message', ({ data: { code, language } }: MessageEvent<Job>) => {
  postMessage(lowlight.registered(language) ? flatten(lowlight.highlight(language, code).children, undefined) : []);
});

function flatten(nodes: Node[], kind: string | undefined): Span[] {
  return nodes.flatMap((node) => {
    if (node.type === 'element') return flatten(node.children, node.properties.className?.[0]);
    return node.type === 'text' ? [{ text: node.value, kind }] : [];
  });
}
