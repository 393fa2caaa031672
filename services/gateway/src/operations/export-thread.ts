import { conversationOf, type Message, type Operations, type Output, type Thread } from '@orchestrator/proto';

/** Markdown is the newest conversation, to read. JSON is all of the thread. */
export function exportThread(thread: Thread, format: 'markdown' | 'json'): Output<Operations['chat_export']> {
  const name = (thread.title.match(/[\p{L}\p{N}]+/gu) ?? ['chat']).join('-').slice(0, 60).toWellFormed();
  if (format === 'json') return { fileName: `${name}.json`, text: `${JSON.stringify(thread, undefined, 2)}\n` };
  const sections = conversationOf(thread.messages).flatMap(({ messages }) => messages.flatMap(sectionOf));
  return { fileName: `${name}.md`, text: `${[`# ${thread.title}`, ...sections].join('\n\n')}\n` };
}

function sectionOf({ role, nickname, label, phase, content, attachments = [], error, chip }: Message): string[] {
  const speaker = role === 'user' ? 'You' : (nickname ?? label ?? '');
  const remarks = [...attachments.map(({ name }) => `Attached: ${name}`), error ?? chip ?? []].flat();
  return [
    `## ${speaker}${phase === 'debate' ? ' (draft)' : ''}`,
    content.trim(),
    ...remarks.map((remark) => `> ${remark}`),
  ].filter(Boolean);
}
