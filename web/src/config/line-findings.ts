import { StateEffect, StateField, type Text } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView, WidgetType } from '@codemirror/view';
import type { ConfigFinding } from '@orchestrator/proto';

export const showFindings = StateEffect.define<ConfigFinding[]>();

class Message extends WidgetType {
  constructor(private readonly finding: ConfigFinding) {
    super();
  }

  toDOM(): HTMLElement {
    const { severity, message } = this.finding;
    // The list beside the editor reads them out.
    return Object.assign(document.createElement('div'), {
      className: `finding ${severity}`,
      textContent: message,
      ariaHidden: 'true',
    });
  }
}

/** Tints each finding's line and writes it underneath. They move with the text until the next check. */
export const lineFindings = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (shown, { effects, changes, newDoc }) => {
    const findings = effects.find((effect) => effect.is(showFindings))?.value;
    return findings ? decorate(findings, newDoc) : shown.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

function decorate(findings: ConfigFinding[], text: Text): DecorationSet {
  const ranges = findings.flatMap((finding) => {
    const { from, to } = text.line(Math.min(finding.line ?? 1, text.lines));
    return [
      Decoration.line({ class: finding.severity }).range(from),
      Decoration.widget({ widget: new Message(finding), block: true, side: 1 }).range(to),
    ];
  });
  return Decoration.set(ranges, true);
}
