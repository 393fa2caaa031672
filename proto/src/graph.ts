export interface GraphNode {
  id: string;
  needs: readonly string[];
}

/** What keeps these from being run in some order, each fault by name. */
export function graphFaults(nodes: readonly GraphNode[]): string[] {
  const byId = Map.groupBy(nodes, ({ id }) => id);
  const faults = [
    ...[...byId].flatMap(([id, twins]) => (twins.length > 1 ? `the id "${id}" is used twice` : [])),
    ...nodes.flatMap(({ id, needs }) =>
      needs.filter((need) => !byId.has(need)).map((need) => `"${id}" needs "${need}", which does not exist`),
    ),
  ];
  if (faults.length > 0) return faults;
  const ordered = new Set(inDependencyOrder(nodes));
  const stuck = new Map(nodes.filter((node) => !ordered.has(node)).map((node) => [node.id, node]));
  const path: string[] = [];
  let [id] = stuck.keys();
  for (; id !== undefined && !path.includes(id); id = stuck.get(id)?.needs.find((need) => stuck.has(need)))
    path.push(id);
  return id === undefined ? [] : [`these need one another: ${[...path.slice(path.indexOf(id)), id].join(' → ')}`];
}

/** Each after all that it needs, and otherwise as given. Those in or behind a cycle are left out. */
export function inDependencyOrder<Node extends GraphNode>(nodes: readonly Node[]): Node[] {
  const placed = new Map<string, Node>();
  for (let before = -1; placed.size > before;) {
    before = placed.size;
    for (const node of nodes) if (node.needs.every((need) => placed.has(need))) placed.set(node.id, node);
  }
  return [...placed.values()];
}
