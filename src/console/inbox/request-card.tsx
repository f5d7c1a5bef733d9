import { Timer } from 'lucide-react';
import { memo, type ReactNode, useCallback, useEffect, useId, useLayoutEffect, useRef, useState } from 'react';
import { pagePath } from '../../protocol/pages.js';
import { safe } from '../../protocol/safe-text.js';
import { isInDoubt, type Request, type RequestKind, requestKinds } from '../../protocol.js';
import { useRunReading } from '../api/reading.js';
import { bounds } from '../bounds.js';
import { Link, RunLink } from '../parts/link.js';
import { Notice } from '../parts/notices.js';
import { StatusIcon, statuses } from '../parts/status.js';
import { Text } from '../parts/text.js';
import { Time, TimeLeft } from '../parts/time.js';
import { Value } from '../parts/value.js';
import { Answers } from './answers.js';
import { Call } from './call.js';
import { type Entry, keyOf } from './entry.js';
import { Guarded } from './guarded.js';
import { Outcome } from './outcome.js';

const kindNames: Record<RequestKind, string> = {
  approval: 'Approval',
  task: 'Task',
  escalation: 'Decision',
  replan: 'New plan needed',
  event: 'Event',
};

/** A list may lag, or leave out a request that is still open, so only its run can say that it has closed. */
function Watch({ entry, onNews }: { entry: Entry; onNews: (request: Request | 'closed') => void }): ReactNode {
  const { data, isFetchedAfterMount, isSuccess } = useRunReading<Request[]>(entry.run_id, 'requests', {
    everyMs: bounds.inboxMs,
  });
  const news = isFetchedAfterMount && isSuccess ? (data.find(({ id }) => id === entry.id) ?? 'closed') : null;
  useEffect(() => {
    if (news) onNews(news);
  }, [news, onNews]);
  return null;
}

interface Props {
  entry: Entry;
  isListed: boolean;
  /** By this person, on this page. */
  isAnswered: boolean;
  /** Null if it cannot be selected. */
  isSelected: boolean | null;
  onSelect: (key: string, isSelected: boolean) => void;
  onAnswered: (keys: string[]) => void;
  onEditing: (key: string, isEditing: boolean) => void;
}

function Card({ entry, isListed, isAnswered, isSelected, onSelect, onAnswered, onEditing }: Props): ReactNode {
  const [news, setNews] = useState<Request | 'closed' | null>(null);
  const [showsAll, setShowsAll] = useState(false);
  const foot = useRef<HTMLDivElement>(null);
  const titleId = useId();
  const isClosed = news === 'closed';
  const isWatched = !isClosed && (isAnswered || !isListed);
  const request = isWatched && news ? { ...entry, ...news } : entry;
  const { id, run_id, plan_id, step_id, kind, message, description, opened_at, expires_at } = request;
  const { status } = requestKinds[kind];

  const key = keyOf(entry);
  const onForm = useCallback((isOpen: boolean) => onEditing(key, isOpen), [key, onEditing]);

  // An answer takes the place of a form, and keeps its height.
  const isAsking = !isClosed && !isAnswered;
  useLayoutEffect(() => {
    const element = foot.current;
    if (!isAsking || !element) return undefined;
    const observer = new ResizeObserver(() => element.style.setProperty('--asked', `${element.offsetHeight}px`));
    observer.observe(element);
    return () => observer.disconnect();
  }, [isAsking]);

  function onSent(): void {
    // The button that had the focus is about to go.
    foot.current?.focus({ preventScroll: true });
    onAnswered([key]);
  }

  function answer(): ReactNode {
    if (isClosed) return <Outcome runId={run_id} requestId={id} />;
    if (!isAnswered) return <Answers entry={request} onSent={onSent} onForm={onForm} />;
    return (
      <Notice tone="good" role="status">
        Your answer is recorded.{news && ' The request waits for somebody else.'}
      </Notice>
    );
  }

  return (
    <article
      className={`card request ${isClosed ? 'closed' : ''} ${isSelected ? 'selected' : ''}`}
      aria-labelledby={titleId}
    >
      {isWatched && <Watch entry={entry} onNews={setNews} />}
      <header>
        <span className={`status badge ${isClosed ? 'calm' : statuses[status].tone}`}>
          <StatusIcon status={status} />
          {isInDoubt(request) ? 'Write in doubt' : kindNames[kind]}
        </span>
        <Link className="quiet small" to={pagePath(run_id, id)}>
          <Time at={opened_at} />
        </Link>
        {expires_at && !isClosed && (
          <span className="status warn small">
            <Timer />
            <TimeLeft until={expires_at} />
          </span>
        )}
        {isSelected !== null && !isClosed && (
          <label className="pick">
            <input
              type="checkbox"
              aria-label={safe(`Select ${id} of ${run_id}`)}
              checked={isSelected}
              onChange={({ target }) => onSelect(key, target.checked)}
            />
          </label>
        )}
      </header>
      <div>
        <h2 id={titleId}>
          <Text>{message}</Text>
        </h2>
        {description && description !== message && (
          <p>
            <Text>{description}</Text>
          </p>
        )}
        <p className="quiet small origin">
          <Text>{plan_id}</Text> · run <RunLink runId={run_id} />
          {step_id !== null && (
            <>
              {' '}
              · step <RunLink runId={run_id} step={step_id} />
            </>
          )}
          {' · '}
          <button type="button" className="link" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
            Raw request
          </button>
        </p>
      </div>
      {showsAll && <Value label="The request" value={request} isRaw />}
      <Guarded entry={request} />
      <Call request={request} isOpen={!isClosed} />
      <div ref={foot} tabIndex={-1} className={`request-foot stack ${isAsking ? '' : 'answered'}`}>
        {answer()}
      </div>
    </article>
  );
}

export const RequestCard = memo(Card);
