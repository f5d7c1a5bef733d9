import {
  Background,
  Controls,
  type Edge,
  type EdgeProps,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
} from '@xyflow/react';
import '@xyflow/react/dist/style.css';
import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react';
import { Loading } from '../parts/notices.js';
import type { Layout, Point, Size } from './layout.js';
import { type GraphStep, StepBox, type StepNode } from './step-node.js';
import { useLayout } from './use-layout.js';

const margin = 24;
/** Below this a step cannot be read, so a large graph starts on a part of itself. */
const readableZoom = 0.75;

function Line({ data }: EdgeProps<Edge<{ points: Point[]; isAcross: boolean }>>): ReactNode {
  const { points = [], isAcross } = data ?? {};
  const curves = points.map(({ x, y }, at) => {
    const from = points[at - 1];
    if (!from) return `M${x},${y}`;
    // It leaves and arrives straight, so that the arrow points along it.
    const [dx, dy] = isAcross ? [0.9 * (x - from.x), 0] : [0, 0.9 * (y - from.y)];
    return `C${from.x + dx},${from.y + dy} ${x - dx},${y - dy} ${x},${y}`;
  });
  const arrow = isAcross ? 'm-6,-4 l5,4 l-5,4' : 'm-4,-6 l4,5 l4,-5';
  return <path className="line" d={`${curves.join('')} ${arrow}`} />;
}

const nodeTypes = { step: StepBox };
const edgeTypes = { line: Line };

interface Props {
  steps: GraphStep[];
  selected?: string | null;
  /** The step to keep in sight. */
  focus?: string;
  onSelect?: (id: string) => void;
  onFold: (id: string, isOpen: boolean) => void;
}

/** The graph is centred if it fits. Otherwise the step is, as far as that leaves no empty edge. */
function offset(room: number, whole: number, middle: number): number {
  if (whole <= room - 2 * margin) return (room - whole) / 2;
  return Math.max(room - margin - whole, Math.min(margin, room / 2 - middle));
}

function Canvas({ steps, selected, focus, onSelect, onFold }: Props): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const isMovedByHand = useRef(false);
  const flow = useReactFlow();
  const room = (): Size => ({ width: frame.current?.clientWidth ?? 0, height: frame.current?.clientHeight ?? 0 });
  const layout = useLayout(steps, room);

  function show(id: string | undefined, { width, height, boxes }: Layout): void {
    const space = room();
    const fitting = Math.min(1, (space.width - 2 * margin) / width, (space.height - 2 * margin) / height);
    const zoom = isMovedByHand.current ? flow.getZoom() : Math.max(readableZoom, fitting);
    const box = boxes.find((each) => each.id === id) ?? boxes[0];
    if (!box) return;
    const x = offset(space.width, zoom * width, zoom * (box.x + Math.min(box.width, space.width) / 2));
    const y = offset(space.height, zoom * height, zoom * (box.y + Math.min(box.height, space.height) / 2));
    void flow.setViewport({ x, y, zoom });
  }

  const refit = useEffectEvent(() => layout && !isMovedByHand.current && show(focus, layout));
  useEffect(() => {
    const observer = new ResizeObserver(() => refit());
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, [layout, selected]);

  const byId = new Map(steps.map((step) => [step.id, step]));
  const onFocus = (id: string): void => void (layout && show(id, layout));
  const nodes = (layout?.boxes ?? []).flatMap(({ id, depth, x, y, width, height }): StepNode[] => {
    const step = byId.get(id);
    if (!step) return [];
    const data = { step, isSelected: step.id === selected, onSelect, onFold, onFocus };
    const size = { width, height, measured: { width, height } };
    return [{ id, type: 'step', position: { x, y }, zIndex: 2 * depth + 1, data, ...size }];
  });
  const edges = (layout?.lines ?? []).map(({ from, to, depth, points }, at): Edge => ({
    id: String(at),
    type: 'line',
    source: from,
    target: to,
    zIndex: 2 * depth,
    data: { points, isAcross: layout?.isAcross },
    ariaLabel: `${to} needs ${from}`,
  }));

  return (
    <div ref={frame} className="graph">
      <ReactFlow
        {...{ nodes, edges, nodeTypes, edgeTypes }}
        aria-label="The graph of steps"
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        zoomOnDoubleClick={false}
        panActivationKeyCode={null}
        panOnScroll
        zIndexMode="manual"
        minZoom={0.1}
        maxZoom={1.5}
        onMove={(event) => (isMovedByHand.current ||= event !== null)}
      >
        <Background gap={20} />
        <Controls showInteractive={false} />
      </ReactFlow>
      {!layout && <Loading />}
    </div>
  );
}

export default function Graph(props: Props): ReactNode {
  return (
    <ReactFlowProvider>
      <Canvas {...props} />
    </ReactFlowProvider>
  );
}
