import { fileURLToPath } from 'node:url';

/** A file of the package's build, whether this module runs from `dist/` or, under the tests, from `src/`. */
export function inBuild(file: string): string {
  return fileURLToPath(new URL(`../../dist/${file}`, import.meta.url));
}
