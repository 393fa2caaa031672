import { expect, test } from '@jest/globals';
import type { Config } from '../store/config-json.ts';
import { neededFiles } from './needed-files.ts';

const needed = (paths: string[], config: Config = {}, index?: Config) =>
  neededFiles(
    paths.map((path) => ({ path, bytes: 1 })),
    config,
    index,
  ).map(({ path }) => path);

const shards = ['model-00001-of-00002.safetensors', 'model-00002-of-00002.safetensors'];

test('takes one set of weights with its configs, tokenizer and template', () => {
  const wanted = [
    ...['config.json', 'generation_config.json', 'tokenizer_config.json', 'tokenizer.json', 'tokenizer.model.v3'],
    ...['merges.txt', 'chat_template.jinja', 'model.safetensors.index.json', ...shards],
  ];
  const others = [
    ...['README.md', 'consolidated.safetensors', 'original/model.safetensors', 'original/tokenizer.model'],
    ...['onnx/model.onnx', 'onnx/config.json', 'pytorch_model.bin', 'pytorch_model.bin.index.json'],
    ...['trainer_state.json', 'modeling.py', 'm.gguf'],
  ];
  expect(needed([...others, ...wanted])).toEqual(wanted);
});

test("takes a repository's code only if its config calls for it", () => {
  expect(needed(['modeling.py', 'tools/x.py', 'model.safetensors'], { auto_map: {} })).toEqual([
    'modeling.py',
    'model.safetensors',
  ]);
});

test('follows the index, unless it names files that are not there', () => {
  const paths = [...shards, 'mtp.safetensors'];
  expect(needed(paths, {}, { weight_map: { a: shards[0], b: shards[1], c: 'mtp.safetensors' } })).toEqual(paths);
  expect(needed(paths, {}, { weight_map: { a: shards[0], b: 'gone.safetensors' } })).toEqual(shards);
});
