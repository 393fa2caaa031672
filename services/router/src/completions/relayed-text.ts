import type { CompletionItem, TextField } from '@orchestrator/proto';
import type { TextSink } from '../replies/inline-reasoning.ts';

/** Text for a client of the OpenAI API, from whom nothing can be taken back. What may turn out to be reasoning is held. */
export class RelayedText implements TextSink {
  hasSent = false;
  wasRecast = false;
  private held = { reasoning: '', content: '' };

  constructor(
    private readonly emit: (item: CompletionItem) => void,
    private holding: 'all' | 'until recast' | 'none',
  ) {}

  append(field: TextField, text: string): void {
    if (this.holding === 'none') this.send(field, text);
    else this.held[field] += text;
  }

  recastAsReasoning(): void {
    this.wasRecast = true;
    // Too late: the client gets the tag, as it would have from the server itself.
    if (this.holding === 'none') this.send('content', '</think>\n\n');
    this.held = { reasoning: this.held.reasoning + this.held.content, content: '' };
    if (this.holding === 'until recast') this.flush();
  }

  flush(): void {
    for (const field of ['reasoning', 'content'] as const) if (this.held[field]) this.send(field, this.held[field]);
    this.held = { reasoning: '', content: '' };
    this.holding = 'none';
  }

  private send(field: TextField, text: string): void {
    this.hasSent = true;
    this.emit(field === 'content' ? text : { type: field, text });
  }
}
