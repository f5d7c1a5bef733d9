/** Where each step of a graph stands. It runs in a worker, since a large graph takes seconds. */
import { Graph, layout as arrange } from '@dagrejs/dagre';

export interface Box {
  id: string;
  parent: string | null;
  needs: string[];
}

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface Layout extends Size {
  isAcross: boolean;
  boxes: (Point & Size & { id: string; depth: number })[];
  lines: { from: string; to: string; depth: number; points: Point[] }[];
}

export interface Job {
  boxes: Box[];
  room: Size;
}

const step: Size = { width: 240, height: 76 };
const gap = 16;
const rankGap = 44;

/** Leaves out a need that follows from the others. */
function nearestNeeds(siblings: Box[]): [from: string, to: string][] {
  const needs = new Map(siblings.map(({ id, needs }) => [id, needs]));
  return siblings.flatMap(({ id, needs: direct }) => {
    const further = new Set(direct.flatMap((need) => needs.get(need) ?? []));
    for (const each of further) for (const need of needs.get(each) ?? []) further.add(need);
    return direct.filter((need) => needs.has(need) && !further.has(need)).map((need): [string, string] => [need, id]);
  });
}

function inGrid(sizes: Size[]): Point[] {
  const columns = sizes.length <= 3 ? 1 : Math.ceil(Math.sqrt(sizes.length / 2));
  const widest = Math.max(...sizes.map(({ width }) => width));
  let [top, bottom] = [0, -gap];
  return sizes.map(({ height }, at) => {
    if (at % columns === 0) top = bottom + gap;
    bottom = Math.max(bottom, top + height);
    return { x: (at % columns) * (widest + gap), y: top };
  });
}

function layOutLevel(
  children: Map<string | null, Box[]>,
  parent: string | null,
  depth: number,
  isAcross: boolean,
): Layout {
  const members = (children.get(parent) ?? []).map(({ id }) => {
    const inner = children.has(id) ? layOutLevel(children, id, depth + 1, isAcross) : null;
    const size = inner ? { width: inner.width + 2 * gap, height: step.height + inner.height + gap } : step;
    return { id, inner, depth, x: 0, y: 0, ...size };
  });
  const edges = nearestNeeds(children.get(parent) ?? []);
  const lines: Layout['lines'] = [];

  if (edges.length === 0) {
    for (const [at, point] of inGrid(members).entries()) Object.assign(members[at] ?? {}, point);
  } else {
    const graph = new Graph().setGraph({
      rankdir: isAcross ? 'LR' : 'TB',
      nodesep: gap,
      ranksep: rankGap,
      edgesep: gap,
    });
    // dagre keeps nodes in plain objects, where a key like `constructor` is taken.
    for (const member of members.toReversed()) graph.setNode(`.${member.id}`, member);
    const routes = edges.map(([from, to]) => ({ from, to, points: [] as Point[] }));
    // Given last to first, it draws them first to last.
    for (const route of routes.toReversed()) graph.setEdge(`.${route.from}`, `.${route.to}`, route);
    arrange(graph);
    for (const member of members)
      Object.assign(member, { x: member.x - member.width / 2, y: member.y - member.height / 2 });
    const ends = new Map(members.map((member) => [member.id, member]));
    const end = (id: string, side: 0 | 1): Point => {
      const { x = 0, y = 0, width = 0, height = 0 } = ends.get(id) ?? {};
      return isAcross ? { x: x + side * width, y: y + height / 2 } : { x: x + width / 2, y: y + side * height };
    };
    for (const { from, to, points } of routes) {
      const between = points.length > 3 ? points.slice(1, -1) : [];
      lines.push({ from, to, depth, points: [end(from, 1), ...between, end(to, 0)] });
    }
  }

  const boxes: Layout['boxes'] = [];
  for (const { id, inner, x, y, width, height } of members) {
    const moved = <Place extends Point>(place: Place): Place => ({
      ...place,
      x: x + gap + place.x,
      y: y + step.height + place.y,
    });
    boxes.push({ id, depth, x, y, width, height }, ...(inner?.boxes.map(moved) ?? []));
    lines.push(...(inner?.lines.map((line) => ({ ...line, points: line.points.map(moved) })) ?? []));
  }
  const width = Math.max(0, ...boxes.map((box) => box.x + box.width));
  const height = Math.max(0, ...boxes.map((box) => box.y + box.height));
  return { isAcross, boxes, lines, width, height };
}

/** The folded graph decides which way it runs, so that opening a step does not turn it. */
export function layOut({ boxes, room }: Job): Layout {
  const folded = new Map([[null, boxes.filter(({ parent }) => parent === null)]]);
  const [across = 0, down = 0] = [true, false].map((isAcross) => {
    const { width, height } = layOutLevel(folded, null, 0, isAcross);
    return Math.min(1, room.width / width, room.height / height);
  });
  const children = Map.groupBy(boxes, ({ parent }) => parent);
  return layOutLevel(children, null, 0, across > down);
}
