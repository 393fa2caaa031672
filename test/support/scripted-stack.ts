import { afterAll, beforeAll, beforeEach } from '@jest/globals';
import { oneBackend } from './one-backend.ts';
import { ScriptedModel } from './scripted-model.ts';
import { Stack, type StackOptions } from './stack.ts';

/** One stack and one scripted model for the tests of a file. */
export function useScriptedStack(options: (model: ScriptedModel) => StackOptions = oneBackend) {
  const world = {} as { model: ScriptedModel; stack: Stack };
  beforeAll(async () => {
    world.model = await ScriptedModel.start();
    world.stack = await Stack.start(options(world.model));
  });
  beforeEach(() => world.model.reset());
  afterAll(async () => {
    await world.stack.dispose();
    await world.model.stop();
  });
  return world;
}
