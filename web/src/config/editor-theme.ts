import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorView } from '@codemirror/view';
import { tags } from '@lezer/highlight';

export const editorTheme = [
  EditorView.theme({
    '&': { height: '100%', fontSize: 'var(--size-sm)' },
    '&.cm-focused': { outline: 'none' },
    '.cm-scroller': { fontFamily: 'var(--font-code)', fontVariantLigatures: 'none', lineHeight: '1.6' },
    '.cm-content': { padding: 'var(--space-2) 0', caretColor: 'var(--text)' },
    '.cm-gutters': { border: 'none', background: 'var(--surface-sunken)', color: 'var(--text-muted)' },
    '.cm-placeholder': { color: 'var(--text-muted)' },
    '.warning': { background: 'var(--warning-soft)' },
    '.error': { background: 'var(--danger-soft)' },
    '.finding': {
      padding: '0 var(--space-2) var(--space-1) var(--space-5)',
      font: 'var(--size-xs) / 1.5 var(--font-text)',
    },
    '.finding.warning': { color: 'var(--warning)' },
    '.finding.error': { color: 'var(--danger)' },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.propertyName, color: 'var(--code-name)' },
      { tag: tags.string, color: 'var(--code-string)' },
      { tag: tags.labelName, color: 'var(--code-keyword)' },
      { tag: tags.comment, color: 'var(--text-muted)' },
    ]),
  ),
];
