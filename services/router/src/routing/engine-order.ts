import { engineNames, type engines, type Input } from '@orchestrator/proto';

type Order = Pick<Input<typeof engines.request>, 'verb' | 'engine'>;

/** Whatever is none of these is a start. */
const verbs: [Order['verb'], RegExp][] = [
  ['delete', /\b(delete|remove|get rid of|borra|elimina|supprime|lösche)|удали|删除|削除/i],
  ['download', /\b(down?load|donwload|pull|grab|fetch|descarga|baix[ae]|télécharge|scarica)|скачай|下载|ダウンロード/i],
  [
    'stop',
    /\b(stop|kill|shut|unload|(spin|bring) down|turn off|detén|apaga|pare|arrête|ferma|beende)|останови|停|关闭|止めて/i,
  ],
];

/** Reads a message that is already known to order something of a model or an engine. */
export function readOrder(words: string): Order {
  const order = verbs.find(([, said]) => said.test(words))?.[0] ?? 'start';
  // To download and start is to start.
  const verb = order === 'download' && /\b(and|then) (start|run|serve|load)\b/i.test(words) ? 'start' : order;
  return { verb, engine: engineNames.find(([, said]) => said.test(words))?.[0] };
}
