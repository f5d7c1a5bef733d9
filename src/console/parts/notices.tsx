/** What a page says where it has nothing else to show, or something went wrong. */
import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, CircleCheck, Info, LoaderCircle, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Diagnostic } from '../../protocol.js';
import { useFailure } from '../api/failure.js';
import { ApiError, hasStatus, isOutage } from '../api/http.js';
import { bounds } from '../bounds.js';
import { Name, Text } from './text.js';

const icons = { info: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

interface NoticeProps {
  tone?: keyof typeof icons;
  /** A screen reader says it as it appears. */
  role?: 'alert' | 'status';
  action?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone = 'info', role, action, children }: NoticeProps): ReactNode {
  const Icon = icons[tone];
  return (
    <div className={`notice ${tone}`} role={role}>
      <Icon />
      <div>{children}</div>
      {action}
    </div>
  );
}

export function Empty({ Icon, title, children }: { Icon: LucideIcon; title: string; children: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      <div className="quiet">{children}</div>
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <p className="loading" role="status">
      <LoaderCircle className="spin" />
      Loading…
    </p>
  );
}

export function Diagnostics({ diagnostics }: { diagnostics: Diagnostic[] }): ReactNode {
  const more = diagnostics.length - bounds.namesInList;
  return (
    <ul className="diagnostics">
      {diagnostics.slice(0, bounds.namesInList).map(({ severity, line, path, message, hint }, at) => (
        <li key={at}>
          <Notice tone={severity === 'error' ? 'bad' : 'warn'}>
            <strong>{severity === 'error' ? 'Error' : 'Warning'}</strong>
            {line === null
              ? path && (
                  <>
                    {' '}
                    at <Name>{path}</Name>
                  </>
                )
              : ` on line ${line}`}
            : <Text>{message}</Text> <Text>{hint}</Text>
          </Notice>
        </li>
      ))}
      {more > 0 && <li className="quiet">And {more} more.</li>}
    </ul>
  );
}

/** Why an action failed, if it did. */
export function Refusal({ error }: { error: Error | null }): ReactNode {
  if (!error) return null;
  if (error instanceof ApiError && error.diagnostics.length > 0) {
    return (
      <div role="alert">
        <Diagnostics diagnostics={error.diagnostics} />
      </div>
    );
  }
  return (
    <Notice tone="bad" role="alert">
      <Text>{error.message}</Text>
      {isOutage(error) && ' Try again in a moment.'}
    </Notice>
  );
}

interface LoadedProps<Data> {
  reading: UseQueryResult<Data>;
  /** In place of the server's words, where it has no such thing. */
  missing?: ReactNode;
  children: (data: Data) => ReactNode;
}

export function Loaded<Data>({ reading: { data, error }, missing, children }: LoadedProps<Data>): ReactNode {
  const failure = useFailure({ data, error });
  if (missing && hasStatus(failure, 404)) return missing;
  if (data !== undefined && (!error || isOutage(error))) return children(data);
  if (!failure) return <Loading />;
  return (
    <Notice tone="bad" role="alert">
      <Text>{failure.message}</Text>
      {isOutage(failure) && ' This page keeps trying.'}
    </Notice>
  );
}
