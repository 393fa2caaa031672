import { operations, type ThreadSummary } from '@orchestrator/proto';
import { saveFile } from '../ui/blobs.ts';
import { chat } from './chat.svelte.ts';
import { session } from './session.svelte.ts';

/** What can be done to a thread from any menu, and the thread that a dialog is open for. */
class ThreadActions {
  renaming = $state.raw<ThreadSummary>();
  doomed = $state.raw<ThreadSummary>();

  on(thread: ThreadSummary): { label: string; run: () => unknown }[] {
    return [
      { label: 'Rename', run: () => (this.renaming = thread) },
      { label: 'Export as Markdown', run: () => this.export(thread, 'markdown') },
      { label: 'Export as JSON', run: () => this.export(thread, 'json') },
      { label: 'Delete', run: () => (this.doomed = thread) },
    ];
  }

  private export({ id }: ThreadSummary, format: 'markdown' | 'json'): Promise<boolean> {
    return chat.attempts.run(async () => {
      const { fileName, text } = await session.client.call(operations.chat_export, { thread_id: id, format });
      saveFile(fileName, new Blob([text]));
    });
  }
}

export const threadActions = new ThreadActions();
