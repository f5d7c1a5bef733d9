import { Handle, type Node, type NodeProps, Position } from '@xyflow/react';
import { ChevronDown, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { safe } from '../../protocol/safe-text.js';
import { Text } from '../parts/text.js';
import type { Box } from './layout.js';

export interface GraphStep extends Box {
  /** What it calls. */
  action: string;
  /** Its last line. */
  note: ReactNode;
  icon: ReactNode;
  tone: string;
  /** Absent if it holds no steps. */
  isOpen?: boolean;
}

export type StepNode = Node<{
  step: GraphStep;
  isSelected: boolean;
  onSelect?: (id: string) => void;
  onFold: (id: string, isOpen: boolean) => void;
  onFocus: (id: string) => void;
}>;

export function StepBox({ data: { step, isSelected, onSelect, onFold, onFocus } }: NodeProps<StepNode>): ReactNode {
  const { id, action, note, icon, tone, isOpen } = step;
  const face = (
    <>
      {icon}
      <strong title={safe(id)}>
        <Text>{id.slice(id.lastIndexOf('/') + 1)}</Text>
      </strong>
      <span className="name quiet" title={safe(action)}>
        <Text>{action}</Text>
      </span>
      <span className="note">{note}</span>
    </>
  );
  return (
    <div
      className={`step-box ${tone} ${isOpen ? 'open' : ''} ${isSelected ? 'selected' : ''}`}
      onFocus={({ target }) => target.matches(':focus-visible') && onFocus(id)}
    >
      {/* React Flow draws no edge without these, although the layout says where each runs. */}
      <Handle type="target" position={Position.Top} isConnectable={false} />
      <Handle type="source" position={Position.Bottom} isConnectable={false} />
      {onSelect ? (
        <button type="button" className="face" aria-current={isSelected} onClick={() => onSelect(id)}>
          {face}
        </button>
      ) : (
        <div className="face">{face}</div>
      )}
      {isOpen !== undefined && (
        <button
          type="button"
          className="button plain icon fold"
          aria-label={safe(`Steps inside ${id}`)}
          aria-expanded={isOpen}
          onClick={() => onFold(id, !isOpen)}
        >
          {isOpen ? <ChevronDown /> : <ChevronRight />}
        </button>
      )}
    </div>
  );
}
