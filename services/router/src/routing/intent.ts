import * as words from './vocabulary.ts';

const controlTopics = ['hardware', 'models', 'backends', 'folders', 'engine'] as const;
export type ControlTopic = (typeof controlTopics)[number];

/** `work` is planning, fixing or reviewing. `chat` is small talk, or a tweak to the last answer. */
export const intents = [...controlTopics, 'work', 'question', 'chat'] as const;
export type Intent = (typeof intents)[number];

export interface Reading {
  intent: Intent;
  /** False where a small model might judge better. */
  clear: boolean;
}

/** What is wanted is said at the start or the end. The middle is pasted material. */
const endLength = 400;
const longestControlRequest = 200;

const pattern = (source: string, flags = ''): RegExp => new RegExp(source, `u${flags}`);
const lead = String.raw`(?:${words.preamble}[ ,!]*){0,6}`;
const has = {
  hardware: pattern(words.hardware),
  models: pattern(words.models),
  engine: pattern(words.engines),
  backends: pattern(words.backends),
  allowlist: pattern(words.allowlist),
  folders: pattern(words.folders),
  mayWrite: pattern(words.mayWrite),
  thisMachine: pattern(words.thisMachine),
  inStore: pattern(words.inStore),
  isUp: pattern(words.isUp),
  forAModel: pattern(words.forAModel),
  listing: pattern(`^${lead}${words.lists}`),
  order: pattern(
    `(?:^|[,.] |so |and )${lead}${words.operates}(?: ${words.qualifiers}){0,2}(?: ${words.models})? (?:${words.engines}|local model|[\\w./-]*(?:-gguf|q\\d_[k\\d])|[\\w./-]*${words.modelFamilies})`,
  ),
  orderForAll: pattern(`^${lead}(?:stop|unload) (?:all|every)(?: the| my)? models?$`),
  orderAnywhere: pattern(`${words.operatesAnywhere}(?!了|済)`),
  namedModel: pattern(`${words.modelFamilies}|\\b\\d+b\\b`),
  unspaced: /[\p{Script=Han}\p{Script=Katakana}\p{Script=Hangul}]/u,
  runnable: pattern(`${words.engines}|${words.models}|${words.modelFamilies}|\\b\\d+b\\b`),
  work: pattern(`(?:^|[.!?:,] )${lead}${words.workOrders}|${words.workPhrases}`),
  changes: pattern(words.changes),
  thanks: pattern(words.thanks),
  workHint: pattern(words.workHints),
};
const asked = (thing: string): RegExp =>
  pattern(
    `(?:^|${words.asksFor} )(?:${words.qualifiers} ){0,4}${thing}(?:$|[^ ]| ${words.afterThing}| ${words.afterThingElsewhere})`,
  );
const askedFor = { hardware: asked(words.hardware), models: asked(words.models), backends: asked(words.backends) };
const pleasantries = pattern(words.pleasantries, 'g');

export function isControl(intent: Intent): intent is ControlTopic {
  return (controlTopics as readonly string[]).includes(intent);
}

/** Whether files may have to change. It errs towards yes, which costs one call. */
export function mayWantChanges(message: string): boolean {
  return (
    has.changes.test(words.simplify(`${message.slice(0, endLength)} ${message.slice(-endLength)}`)) ||
    readIntent(message).intent === 'work'
  );
}

/** Reads what a person wants from their own words, by rules alone. */
export function readIntent(message: string): Reading {
  const ends =
    message.length > 2 * endLength ? `${message.slice(0, endLength)}\n${message.slice(-endLength)}` : message;
  const text = words.simplify(ends.replaceAll(/```[\s\S]*?(```|$)|\n/g, '. '));
  if (!/[\p{L}\p{N}]/u.test(text.replaceAll(pleasantries, '')) && !message.includes('```'))
    return { intent: 'chat', clear: true };
  if (has.work.test(text)) return { intent: 'work', clear: true };
  const short = message.length <= longestControlRequest;
  // A control request taken for a question costs a weak answer. The reverse costs the answer, so doubt goes to a model.
  const topic = short && !has.forAModel.test(text) ? controlTopic(text) : undefined;
  if (topic) return { intent: topic, clear: true };
  if (has.thanks.test(text) && !text.includes('?') && text.split(' ').length <= 8)
    return { intent: 'chat', clear: false };
  const nearControl = short && [has.hardware, has.runnable, has.backends, has.folders].some((noun) => noun.test(text));
  return { intent: 'question', clear: has.forAModel.test(text) && !nearControl && !has.workHint.test(text) };
}

function controlTopic(text: string): ControlTopic | undefined {
  const wordCount = text.split(' ').length;
  // Chinese, Japanese and Korean have no word order that these patterns know.
  const unspaced = has.unspaced.test(text);
  const terse = wordCount <= 2 || (wordCount <= 4 && has.listing.test(text));
  const ours = terse || has.thisMachine.test(text);
  const wants = (thing: 'hardware' | 'models' | 'backends'): boolean =>
    (unspaced ? has[thing] : askedFor[thing]).test(text);
  if (has.order.test(text) || has.orderForAll.test(text) || (has.orderAnywhere.test(text) && has.runnable.test(text)))
    return 'engine';
  if ((has.allowlist.test(text) && (ours || wordCount <= 8)) || (has.folders.test(text) && has.mayWrite.test(text)))
    return 'folders';
  if (
    wants('models') &&
    (ours || (has.isUp.test(text) && wordCount <= 4) || (has.inStore.test(text) && wordCount <= 6))
  )
    return 'models';
  if (has.namedModel.test(text) && has.inStore.test(text) && has.thisMachine.test(text)) return 'models';
  if ((wants('backends') || has.engine.test(text)) && (has.isUp.test(text) || has.listing.test(text)))
    return 'backends';
  return wants('hardware') && ours ? 'hardware' : undefined;
}
