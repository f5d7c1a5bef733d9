import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { useErrorBoundary } from 'react-error-boundary';
import type { Box, Layout, Size } from './layout.js';

/** The last layout that is ready. A new one is made only when the graph's shape changes, and not its statuses. */
export function useLayout(boxes: Box[], room: () => Size): Layout | null {
  const [layout, setLayout] = useState<Layout | null>(null);
  const { showBoundary } = useErrorBoundary();
  const worker = useRef<Worker>(null);
  const shape = boxes.map(({ id, parent, needs }) => ({ id, parent, needs }));
  const outline = JSON.stringify(shape);
  const ask = useEffectEvent(() => worker.current?.postMessage({ boxes: shape, room: room() }));

  useEffect(() => {
    const started = new Worker(new URL('./layout-worker.ts', import.meta.url), { type: 'module' });
    started.onmessage = ({ data }: MessageEvent<Layout>) => setLayout(data);
    started.onerror = showBoundary;
    worker.current = started;
    return () => started.terminate();
  }, [showBoundary]);
  useEffect(() => ask(), [outline]);
  return layout;
}
