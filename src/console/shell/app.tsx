import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { visitQuery } from '../api/cache.js';
import { useFailure } from '../api/failure.js';
import { hasStatus } from '../api/http.js';
import { Loading, Notice } from '../parts/notices.js';
import { signInProblem } from '../served.js';
import { VisitContext } from '../visit.js';
import { Frame } from './frame.js';
import { Pages } from './pages.js';
import { Doorway, SignIn } from './sign-in.js';

export function App(): ReactNode {
  const { data: visit, error } = useQuery(visitQuery);
  const failure = useFailure({ data: visit, error });

  if (signInProblem || hasStatus(failure, 401)) return <SignIn hasEnded={visit !== undefined} />;
  if (!visit && !failure) return <Loading />;
  if (!visit) {
    return (
      <Doorway title="No connection">
        <Notice tone="bad">{failure?.message} This page keeps trying.</Notice>
      </Doorway>
    );
  }
  return (
    <VisitContext value={visit}>
      <Frame>
        <Pages />
      </Frame>
    </VisitContext>
  );
}
