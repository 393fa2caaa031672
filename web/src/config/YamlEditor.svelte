<script lang="ts">
  import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
  import { yaml } from '@codemirror/lang-yaml';
  import { EditorView, keymap, lineNumbers, placeholder } from '@codemirror/view';
  import type { ConfigFinding } from '@orchestrator/proto';
  import { untrack } from 'svelte';
  import { editorTheme } from './editor-theme.ts';
  import { lineFindings, showFindings } from './line-findings.ts';

  interface Props {
    text: string;
    label: string;
    emptyText: string;
    findings: ConfigFinding[];
    onSave: () => void;
  }

  let { text = $bindable(), label, emptyText, findings, onSave }: Props = $props();
  let view = $state.raw<EditorView>();

  export function goTo(line: number): void {
    if (!view) return;
    const { doc } = view.state;
    view.dispatch({ selection: { anchor: doc.line(Math.min(line, doc.lines)).to }, scrollIntoView: true });
    view.focus();
  }

  function create(host: HTMLElement): () => void {
    // In a shadow root CodeMirror adopts its style sheet. Elsewhere it adds a <style>, which the content security policy forbids.
    const root = host.attachShadow({ mode: 'open' });
    const editor = new EditorView({
      root,
      parent: root,
      doc: text,
      extensions: [
        ...[
          lineNumbers(),
          history(),
          yaml(),
          placeholder(emptyText),
          EditorView.lineWrapping,
          editorTheme,
          lineFindings,
        ],
        keymap.of([{ key: 'Mod-s', run: (): boolean => (onSave(), true) }, ...defaultKeymap, ...historyKeymap]),
        EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged) text = state.doc.toString();
        }),
      ],
    });
    view = editor;
    return () => editor.destroy();
  }

  $effect(() => {
    if (view && text !== view.state.doc.toString())
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
  });
  $effect(() => view?.dispatch({ effects: showFindings.of(findings) }));
</script>

<div {@attach (host: HTMLElement) => untrack(() => create(host))}></div>

<style>
  div {
    height: max(16rem, 100dvh - 20rem);
    overflow: hidden;
    border: 1px solid var(--line-strong);
    border-radius: var(--radius-md);
    background: var(--surface-raised);

    &:focus-within {
      outline: 2px solid var(--accent);
      outline-offset: 1px;
    }
  }
</style>
