/** The last lines of a log, as they come. */
import { useEffect, useEffectEvent, useState } from 'react';
import type { LogLine } from '../../protocol/logs.js';
import { follow } from '../api/stream.js';
import { bounds } from '../bounds.js';

interface Tail {
  lines: (LogLine & { number: number })[];
  total: number;
}

/** A line that was sent unfinished grows in its place, as a model's reply does. */
function extended({ lines: before, total }: Tail, added: LogLine[]): Tail {
  const lines = [...before];
  for (const line of added) {
    const at = lines.findLastIndex((each) => each.step_id === line.step_id && each.stream === line.stream);
    const last = lines[at];
    if (last?.partial && last.attempt === line.attempt)
      lines[at] = { ...last, text: last.text + line.text, partial: line.partial };
    else lines.push({ ...line, number: ++total });
    if (lines.length > 2 * bounds.logLines) lines.splice(0, bounds.logLines);
  }
  return { lines: lines.slice(-bounds.logLines), total };
}

/** The tail is null until the server has had its say. */
export function useTail(route: string, hasEnded: boolean): { tail: Tail | null; failure: Error | null } {
  const [failure, setFailure] = useState<Error | null>(null);
  const isOver = useEffectEvent(() => hasEnded);
  const [tail, setTail] = useState<Tail | null>(null);
  useEffect(() => {
    let waiting: LogLine[] = [];
    let timer: number | undefined;
    function flushSoon(): void {
      timer ??= window.setTimeout(() => {
        const added = waiting;
        [waiting, timer] = [[], undefined];
        setTail((known) => (known && added.length === 0 ? known : extended(known ?? { lines: [], total: 0 }, added)));
      }, bounds.refreshMs);
    }
    const stop = follow<LogLine>(route, undefined, {
      onItem(line) {
        waiting.push(line);
        flushSoon();
      },
      onTurn(failed) {
        setFailure(failed);
        if (!failed) flushSoon();
      },
      hasEnded: () => isOver(),
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [route]);
  return { tail, failure };
}
