/** JSON as people read it: an object as labelled rows, and a list of like objects as a table. */
import { TriangleAlert } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { abridge, sizeUpTo } from '../../protocol/abridge.js';
import { isJsonObject, own } from '../../protocol.js';
import { bounds } from '../bounds.js';
import { Button } from './button.js';
import { Text } from './text.js';

/** Text that would pass for another value, or whose ends cannot be seen. */
const misleading = /^(|true|false|null|-?[\d.]+(e[-+]?\d+)?|\[\]|\{\})$|^\s|[^\S\n]$|^.*\n$/i;

function Scalar({ value }: { value: unknown }): ReactNode {
  if (typeof value !== 'string') return <span className="literal">{JSON.stringify(value ?? null)}</span>;
  return (
    <span className={misleading.test(value) ? 'string quoted' : 'string'}>
      <Text>{value}</Text>
    </span>
  );
}

function hasParts(value: unknown): value is object {
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0;
}

function List({ items }: { items: unknown[] }): ReactNode {
  const records = items.filter(isJsonObject);
  const columns = [...new Set(records.flatMap((record) => Object.keys(record)))];
  const isFlat = records.every((record) => !Object.values(record).some(hasParts));
  if (records.length < items.length || !isFlat || columns.length === 0 || columns.length > bounds.columns) {
    return (
      <ol className={items.some(hasParts) ? 'items' : 'items inline'}>
        {items.map((item, at) => (
          <li key={at}>
            <Shape value={item} />
          </li>
        ))}
      </ol>
    );
  }
  return (
    <div className="records" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column}>
                <Text>{column}</Text>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {records.map((record, at) => (
            <tr key={at}>
              {columns.map((column) => (
                <td key={column}>{own(record, column) !== undefined && <Scalar value={record[column]} />}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Shape({ value, marked = [] }: { value: unknown; marked?: string[] }): ReactNode {
  if (!hasParts(value)) return <Scalar value={value} />;
  if (Array.isArray(value)) return <List items={value} />;
  return (
    <dl className="entries">
      {Object.entries(value).map(([key, inner]: [string, unknown]) => (
        <div key={key} className={`${hasParts(inner) ? 'nested' : ''} ${marked.includes(key) ? 'marked warn' : ''}`}>
          <dt>
            {marked.includes(key) && <TriangleAlert role="img" aria-label="To check:" aria-hidden={false} />}
            <Text>{key}</Text>
          </dt>
          <dd>
            <Shape value={inner} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function isLong(value: unknown, room: number = bounds.valueCharacters): boolean {
  return sizeUpTo(value, room) > room;
}

/** A cut keeps the first entries of an object. */
function markedFirst(value: unknown, marked: string[] = []): unknown {
  if (!isJsonObject(value) || marked.length === 0) return value;
  return Object.fromEntries(
    Object.entries(value).sort(([a], [b]) => Number(marked.includes(b)) - Number(marked.includes(a))),
  );
}

function download(value: unknown): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([JSON.stringify(value, null, 2)], { type: 'application/json' }));
  link.download = 'value.json';
  link.click();
  URL.revokeObjectURL(link.href);
}

interface Props {
  label: ReactNode;
  value: unknown;
  /** It starts as JSON. */
  isRaw?: boolean;
  /** A long one scrolls in its box. Not for what is to be approved, of which no part may be out of sight. */
  scrolls?: boolean;
  /** The keys of an object that a person is to check. */
  marked?: string[];
}

export function Value({ label, value, isRaw: startsRaw = false, scrolls = false, marked }: Props): ReactNode {
  const [isRaw, setRaw] = useState(startsRaw);
  const [room, setRoom] = useState<number>(bounds.valueCharacters);
  const isCut = isLong(value, room);
  const shown = useMemo(
    () => (isCut ? abridge(markedFirst(value, marked), room) : value),
    [isCut, value, marked, room],
  );
  const isTall = scrolls && isLong(value, bounds.shortCharacters);
  const fitsPage = !isLong(value, bounds.wholeCharacters);
  return (
    <div className="value">
      <div className="value-head">
        <span>{label}</span>
        {!startsRaw && (
          <button type="button" className="link" aria-pressed={isRaw} onClick={() => setRaw(!isRaw)}>
            JSON
          </button>
        )}
      </div>
      <div className={isTall ? 'value-body tall' : 'value-body'} tabIndex={isTall ? 0 : undefined}>
        {isRaw ? (
          <pre>
            <Text>{JSON.stringify(shown, null, 2)}</Text>
          </pre>
        ) : (
          <Shape value={shown} marked={marked} />
        )}
      </div>
      {isCut && (
        <p className="value-cut">
          This value is cut.
          {room < bounds.wholeCharacters && (
            <Button tone="link" onClick={() => setRoom(bounds.wholeCharacters)}>
              {fitsPage ? 'Show all' : 'Show more'}
            </Button>
          )}
          <Button tone="link" onClick={() => download(value)}>
            Download all
          </Button>
        </p>
      )}
    </div>
  );
}
