import katex from 'katex';
import 'katex/dist/katex.min.css';

/** KaTeX builds elements and parses no HTML. Its commands for links and images are off unless trusted. */
export function drawMaths(tex: string, target: HTMLElement, displayMode: boolean): void {
  katex.render(tex, target, { displayMode, strict: 'ignore', maxSize: 20 });
}
