// ESLint's rule for this parses all of src/ a second time, which takes half a minute.
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';

const src = path.join(import.meta.dirname, '../../src');

/** A chain of imports for each cycle. Those of types alone do not count, and those that wait for a call do. */
function cyclesIn(modules) {
  const [cycles, done] = [[], new Set()];
  function visit(file, trail) {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(' > '));
    else if (!done.has(file)) {
      for (const each of modules[file].imports) if (!each.external) visit(each.path, [...trail, file]);
      done.add(file);
    }
  }
  for (const file of Object.keys(modules)) visit(file, []);
  return cycles;
}

test('no module imports itself, through however many others', async () => {
  const files = readdirSync(src, { recursive: true }).filter((file) => /(?<!\.d)\.tsx?$/.test(file));
  const { metafile } = await build({
    stdin: { contents: files.map((file) => `import ${JSON.stringify(`./${file}`)};`).join('\n'), resolveDir: src },
    absWorkingDir: src,
    bundle: true,
    format: 'esm',
    packages: 'external',
    external: ['*.css', '*.svg'],
    metafile: true,
    write: false,
    logLevel: 'error',
  });
  expect(Object.keys(metafile.inputs).length).toBeGreaterThan(files.length);
  expect(cyclesIn(metafile.inputs)).toEqual([]);
});
