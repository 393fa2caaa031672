import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { graphFaults, type GraphNode, inDependencyOrder } from './graph.ts';

const node = (id: string, ...needs: string[]) => ({ id, needs });

/** Up to eight nodes, each of which may need any, itself too. */
const graphs = fc
  .array(fc.array(fc.nat(), { maxLength: 2 }), { maxLength: 8 })
  .map((all) => all.map((needs, n) => node(`n${n}`, ...needs.map((need) => `n${need % all.length}`))));

function canFinish(nodes: GraphNode[], id: string, path: string[] = []): boolean {
  const { needs } = nodes.find((one) => one.id === id)!;
  return !path.includes(id) && needs.every((need) => canFinish(nodes, need, [...path, id]));
}

test.each([
  [[], []],
  [[node('a', 'b', 'b'), node('b')], []],
  [[node('constructor', '__proto__'), node('__proto__')], []],
  [[node('a'), node('a'), node('a')], ['the id "a" is used twice']],
  [[node('a', 'ghost')], ['"a" needs "ghost", which does not exist']],
  [[node('a', 'a')], ['these need one another: a → a']],
  [[node('behind', 'a'), node('a', 'b'), node('b', 'a')], ['these need one another: a → b → a']],
])('%j has the faults %j', (nodes, faults) => {
  expect(graphFaults(nodes)).toEqual(faults);
});

test('the order holds exactly the nodes that can finish, each after its needs, and stays as it is', async () => {
  const property = fc.property(graphs, (nodes) => {
    const ordered = inDependencyOrder(nodes);
    const ids = ordered.map(({ id }) => id);
    expect(ids.toSorted()).toEqual(nodes.map(({ id }) => id).filter((id) => canFinish(nodes, id)));
    for (const [place, { needs }] of ordered.entries())
      expect(ids.slice(0, place)).toEqual(expect.arrayContaining(needs));
    expect(inDependencyOrder(ordered)).toEqual(ordered);
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('a cycle is named if there is one, and each of its arrows is a need', async () => {
  const property = fc.property(graphs, (nodes) => {
    const [fault] = graphFaults(nodes);
    expect(fault === undefined).toBe(nodes.every(({ id }) => canFinish(nodes, id)));
    const cycle = fault?.match(/n\d+/g) ?? [];
    expect(cycle.at(-1)).toBe(cycle[0]);
    for (const [place, need] of cycle.slice(1).entries())
      expect(nodes.find(({ id }) => id === cycle[place])!.needs).toContain(need);
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});
