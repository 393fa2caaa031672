import type { Sandbox } from '@orchestrator/proto';
import { dockerAnswers } from '../docker.ts';
import { bubblewrapWorks } from './in-bubblewrap.ts';

/** It has Node, Python, git, make and a C compiler. */
export const defaultImage = 'node:24-bookworm';

/** An image that someone has named comes first. Otherwise bubblewrap does, since it has the user's own tools. */
export async function chooseSandbox(image: string | undefined, { tryBubblewrap = true } = {}): Promise<Sandbox> {
  if (image && (await dockerAnswers())) return { kind: 'container', image };
  if (tryBubblewrap && (await bubblewrapWorks())) return { kind: 'bubblewrap' };
  return !image && (await dockerAnswers()) ? { kind: 'container', image: defaultImage } : { kind: 'none' };
}
