import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { count } from '../../protocol/amounts.js';
import type { Summary } from '../../protocol/overview.js';
import { runRoute } from '../api/reading.js';
import { Notice } from '../parts/notices.js';
import { Text } from '../parts/text.js';
import { Time } from '../parts/time.js';
import { basePath } from '../served.js';
import { useTail } from './log-tail.js';

export function Log({ run, stepId }: { run: Summary; stepId?: string }): ReactNode {
  const route = runRoute(run.run_id, 'logs', { step_id: stepId });
  const { tail, failure } = useTail(route, run.finished_at !== null);
  const scroller = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [tail]);

  const trouble = failure && (
    <Notice tone="warn">
      The log cannot be read now. <Text>{failure.message}</Text>
    </Notice>
  );
  if (!tail?.total) {
    if (trouble) return trouble;
    const none = 'Nothing is logged. What a tool logs or prints shows here as it comes.';
    return <p className="quiet no-log">{tail ? none : 'Loading…'}</p>;
  }
  return (
    <div
      ref={scroller}
      className="log"
      role="log"
      aria-live="off"
      aria-label={stepId === undefined ? 'The run’s log' : 'The step’s log'}
      tabIndex={0}
      onScroll={({ currentTarget: box }) =>
        (isAtEnd.current = box.scrollHeight - box.scrollTop - box.clientHeight < 24)
      }
    >
      {tail.total > tail.lines.length && (
        <p className="quiet">
          These are the last {count(tail.lines.length)} of {count(tail.total)} lines.{' '}
          <a href={basePath + route}>Read from the start, as JSON</a>
        </p>
      )}
      {tail.lines.map(({ number, at, step_id, attempt, stream, text, cut_bytes }) => (
        <p key={number} className={cut_bytes === undefined ? undefined : 'quiet'}>
          <span className="quiet">
            <Time at={at} as="clock" />
            <Text>
              {[
                step_id !== stepId && step_id,
                attempt > 1 && `#${attempt}`,
                !['log', 'stdout'].includes(stream) && stream,
              ]
                .map((part) => (part ? ` ${part}` : ''))
                .join('')}
            </Text>
          </span>
          <Text>{text}</Text>
        </p>
      ))}
      {trouble}
    </div>
  );
}
