import { Fragment, type ReactNode } from 'react';
import { steeringIn } from '../../protocol/guarded.js';
import { pagePath } from '../../protocol/pages.js';
import { withQuery } from '../address.js';
import { Link, RunLink } from '../parts/link.js';
import { Notice } from '../parts/notices.js';
import { Name, Text } from '../parts/text.js';
import type { Entry } from './entry.js';

function Source({ runId, name }: { runId: string; name: string }): ReactNode {
  if (!name.startsWith('inputs.')) return <RunLink runId={runId} step={name} />;
  return (
    <Link className="name" to={withQuery(pagePath(runId), { view: 'details' })}>
      <Text>{name}</Text>
    </Link>
  );
}

function listed(names: string[], show: (name: string) => ReactNode): ReactNode {
  return names.map((name, at) => (
    <Fragment key={name}>
      {at > 0 && ', '}
      {show(name)}
    </Fragment>
  ));
}

/** Why the guard asks, if it does. */
export function Guarded({ entry }: { entry: Entry }): ReactNode {
  const steering = steeringIn(entry);
  if (!steering) return null;
  const { sources, unvouched } = steering;
  return (
    <Notice tone="warn">
      <strong>Outside text may have aimed this call.</strong> It came from{' '}
      {listed(sources, (name) => (
        <Source runId={entry.run_id} name={name} />
      ))}
      .
      {unvouched.length > 0 && (
        <>
          {' '}
          Check{' '}
          {listed(unvouched, (name) => (
            <Name>{name}</Name>
          ))}
          , marked below.
        </>
      )}
    </Notice>
  );
}
