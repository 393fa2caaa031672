import { Graph, layout } from '@dagrejs/dagre';
import type { GraphNode } from '@orchestrator/proto';

export const card = { width: 208, height: 82 };

interface Point {
  x: number;
  y: number;
}

export interface Drawing {
  width: number;
  height: number;
  corners: Map<string, Point>;
  /** SVG paths. */
  edges: string[];
}

export function draw(nodes: GraphNode[]): Drawing {
  const graph = new Graph().setGraph({ nodesep: 14, ranksep: 30, marginx: 4, marginy: 4 });
  for (const { id } of nodes) graph.setNode(keyOf(id), { ...card });
  const links = nodes.flatMap(({ id, needs }) => needs.map((need) => [keyOf(need), keyOf(id)] as const));
  // Dagre then puts the first task on the left.
  for (const [from, to] of links.toReversed()) graph.setEdge(from, to, {});
  layout(graph);
  const centre = (key: string): Point => graph.node(key) as Point;
  const { width = 0, height = 0 } = graph.graph() as { width?: number; height?: number };
  return {
    width,
    height,
    corners: new Map(
      nodes.map(({ id }) => [
        id,
        { x: centre(keyOf(id)).x - card.width / 2, y: centre(keyOf(id)).y - card.height / 2 },
      ]),
    ),
    edges: links.map(([from, to]) => {
      // Dagre's points alternate between the gaps and the rows that an edge passes.
      const rows = (graph.edge(from, to) as { points: Point[] }).points
        .slice(1, -1)
        .filter((_, index) => index % 2 === 1);
      return pathThrough([centre(from), ...rows, centre(to)]);
    }),
  };
}

/** Ids come from models, and the library keeps them as keys of plain objects. */
function keyOf(id: string): string {
  return `task ${id}`;
}

function pathThrough(centres: Point[]): string {
  const half = card.height / 2;
  const parts = centres.map(({ x, y }, index) => {
    const above = centres[index - 1];
    if (!above) return ['M', x, y + half];
    const middle = (above.y + y) / 2;
    return ['C', above.x, middle, x, middle, x, y - half, 'V', y + half];
  });
  return parts.flat().join(' ');
}
