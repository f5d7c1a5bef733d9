/** `?plan=NAME` starts from a stored plan, `?like=RUN` from a run's plan and inputs, and `?run=RUN` is for that run. */
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { Summary } from '../../protocol/overview.js';
import type { Json, JsonObject } from '../../protocol.js';
import { path, useParameters } from '../address.js';
import { get } from '../api/http.js';
import { runRoute, useRunReading } from '../api/reading.js';
import { bounds } from '../bounds.js';
import { useDraft } from '../draft.js';
import { Button } from '../parts/button.js';
import { RunLink } from '../parts/link.js';
import { Diagnostics, Loaded, Notice } from '../parts/notices.js';
import { Page, Section } from '../parts/page.js';
import { Text } from '../parts/text.js';
import { useSettled } from '../settled.js';
import { Consequences } from './consequences.js';
import { Editor } from './editor.js';
import { useExplained } from './explained.js';
import { planAgain } from './plan-again.js';
import { PlanGraph } from './plan-graph.js';
import { textOf } from './plan-text.js';
import { ReviseForm } from './revise-form.js';
import { StartForm } from './start-form.js';

const sample = `id: hello
inputs:
  - { name: who, type: string, default: world }
steps:
  - id: greet
    task: Say hello to \${{ inputs.who }}
    expect: [reply]
output: \${{ steps.greet.output.reply }}
`;

interface Source {
  plan: string | null;
  like: string | null;
  run: string | null;
}

interface Draft {
  text: string;
  revision?: number;
}

type Original = Draft & { inputs?: JsonObject };

async function readOriginal({ plan, like, run }: Source): Promise<Original> {
  const runId = run ?? like;
  if (runId === null) return { text: plan === null ? sample : (await get<Draft>(path`/api/plans/${plan}`)).text };
  // The number comes first, so that a revision in between makes the draft count as stale.
  const { revision, trigger } = await get<Summary>(runRoute(runId, 'summary'));
  const value = await get<Json>(runRoute(runId, 'plan'));
  const inputs = await get<JsonObject | null>(runRoute(runId, 'fields/inputs'));
  return {
    text: textOf(run === null ? planAgain(value, { trigger }) : value),
    revision,
    inputs: inputs ?? undefined,
  };
}

function Workbench({
  draftKey,
  original,
  runId,
}: {
  draftKey: string;
  original: Original;
  runId: string | null;
}): ReactNode {
  const [draft, setDraft] = useDraft<Draft>(draftKey);
  const { text, revision } = draft ?? original;
  const settled = useSettled(text);
  const reading = useExplained({ text: settled });
  const run = useRunReading<Summary>(runId ?? '', 'summary', {
    enabled: runId !== null,
    everyMs: bounds.heartbeatMs,
  }).data;
  const isStale = settled !== text || reading.isPlaceholderData;

  // The graph of the last valid text stays while a line is half typed.
  const [drawn, setDrawn] = useState(reading.data?.explanation);
  if (reading.data?.explanation && reading.data.explanation !== drawn) setDrawn(reading.data.explanation);

  return (
    <div className={`workbench ${runId === null ? '' : 'for-run'}`}>
      <div className="editing">
        <Editor
          text={text}
          diagnostics={isStale ? null : (reading.data?.diagnostics ?? null)}
          onChange={(next) => setDraft({ text: next, revision })}
        />
        <p className="row small quiet">
          YAML or JSON. Your draft is kept in this browser, and no file is written.
          {draft && (
            <Button tone="link" onClick={() => setDraft(null)}>
              Discard my changes
            </Button>
          )}
        </p>
      </div>
      <div className={`view ${reading.data?.valid ? '' : 'outdated'}`}>
        {drawn ? (
          <PlanGraph explanation={drawn} />
        ) : (
          <p className="quiet loading">The graph shows once the plan is valid.</p>
        )}
      </div>
      <aside className="panel" aria-label="About the draft" tabIndex={0}>
        {run && revision !== undefined && run.revision !== revision && (
          <Notice tone="warn">
            The run has been revised since this draft was begun. Copy what you need, discard your changes and reload.
          </Notice>
        )}
        {run?.error && (
          <p>
            <strong>It ended with:</strong> <Text>{run.error.message}</Text>
          </p>
        )}
        <Loaded reading={reading}>
          {(explained) => {
            const { diagnostics, explanation, inputs, plan, spelling } = explained;
            return (
              <>
                <div role="status">
                  {diagnostics.length > 0 ? (
                    <Diagnostics diagnostics={diagnostics} />
                  ) : (
                    runId === null && <Notice tone="good">The plan is valid.</Notice>
                  )}
                </div>
                {explanation && run && (
                  <ReviseForm {...{ run, explained, isStale }} base={revision} onDone={() => setDraft(null)} />
                )}
                {explanation && runId === null && (
                  <Section title="Start a run">
                    <StartForm
                      {...{ draftKey, inputs, isStale }}
                      planId={explanation.plan_id}
                      given={original.inputs}
                      source={{ plan, spelling }}
                    />
                  </Section>
                )}
                {explanation && !run?.finished_at && <Consequences explanation={explanation} />}
              </>
            );
          }}
        </Loaded>
      </aside>
    </div>
  );
}

export default function DraftPage(): ReactNode {
  const parameters = useParameters();
  const source = { plan: parameters.get('plan'), like: parameters.get('like'), run: parameters.get('run') };
  const draftKey = `draft ${JSON.stringify(source)}`;
  const original = useQuery({
    queryKey: ['original', source],
    queryFn: () => readOriginal(source),
    staleTime: 'static',
    gcTime: 0,
  });
  const { run } = source;
  return (
    <Page
      title={run === null ? 'Draft' : 'Change the plan'}
      about={
        run !== null && (
          <>
            Of the run <RunLink runId={run} />
          </>
        )
      }
      width="full"
    >
      <Loaded reading={original}>
        {(data) => <Workbench key={draftKey} draftKey={draftKey} original={data} runId={run} />}
      </Loaded>
    </Page>
  );
}
