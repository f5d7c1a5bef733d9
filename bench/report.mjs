// Puts the results of `npm run bench` between the markers of a page, and their chart beside it.
// Usage: node bench/report.mjs [RESULTS] [PAGE]
import fs from 'node:fs';
import path from 'node:path';
import { chartOf } from './chart.mjs';
import { defaultResults, labels, mediansOf, readRows, seconds, verdictsOf, writeFormatted } from './results.mjs';

const markers = /(<!-- results:start -->)[^]*(<!-- results:end -->)/;

function tableOf(rows) {
  const sides = Object.keys(labels).filter((side) => rows.some((row) => side in mediansOf(row)));
  const body = rows.map((row) => {
    const medians = mediansOf(row);
    const times = sides.map((side) => (side in medians ? seconds(medians[side]) : ''));
    return [row.title.replaceAll('|', '\\|'), ...times, verdictsOf(row).join('<br>')];
  });
  const head = ['Work', ...sides.map((side) => labels[side]), 'dplan against its target'];
  const rule = ['---', ...sides.map(() => '---:'), '---'];
  return [head, rule, ...body].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function settingOf(rows) {
  const distinct = (describe) => [...new Set(rows.flatMap(describe))];
  const versions = distinct((row) => Object.entries(row.versions).map((entry) => entry.join(' ')));
  return (
    `Medians of ${distinct((row) => row.repeats).join(' or ')}, taken on ${distinct((row) => row.date).join(' and ')}, ` +
    `on ${distinct((row) => row.machine).join(' and on ')}, with ${versions.join(', ')}.`
  );
}

async function report(
  results = defaultResults,
  page = path.join(import.meta.dirname, '../docs/concepts/performance.md'),
) {
  const rows = readRows(results);
  if (rows.length === 0) throw new Error(`${results} has no results. Run \`npm run bench\` first.`);
  const text = fs.readFileSync(page, 'utf8');
  if (!markers.test(text)) throw new Error(`${page} needs <!-- results:start --> and <!-- results:end -->.`);
  const chart = `${path.parse(page).name}.svg`;
  fs.writeFileSync(path.join(path.dirname(page), chart), chartOf(rows));
  const parts = [tableOf(rows), settingOf(rows), `![The times of the table, as bars](${chart})`];
  await writeFormatted(
    page,
    text.replace(markers, (_, start, end) => [start, ...parts, end].join('\n\n')),
    'markdown',
  );
}

try {
  await report(...process.argv.slice(2));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
