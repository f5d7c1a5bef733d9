import type { ReactNode } from 'react';
import type { StepRow } from '../../../protocol/overview.js';
import type { DecisionRecord } from '../../../protocol.js';
import { Changes, changesBetween } from '../../inbox/changes.js';
import { Value } from '../../parts/value.js';
import type { Chosen } from './said.js';

interface Props {
  call: StepRow;
  /** As the model gave it, if its turn is at hand and whole. */
  chosen: Chosen | undefined;
  decisions: DecisionRecord[];
}

export function CallValues({ call, chosen, decisions }: Props): ReactNode {
  const { id, args, output, cut } = call;
  const isEdited = decisions.some(({ decision, step_id }) => decision === 'modify' && step_id === id);
  // A call that has not begun has no arguments of its own yet.
  const given = Object.keys(args).length > 0 ? args : (chosen?.args ?? {});
  return (
    <>
      {Object.keys(given).length > 0 && <Value label="Arguments" value={given} scrolls />}
      {isEdited && chosen && !cut?.includes('args') && (
        <Changes title="What was edited" changes={changesBetween(chosen.args, args)} />
      )}
      {output !== null && <Value label="Result" value={output} scrolls />}
    </>
  );
}
