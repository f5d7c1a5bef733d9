import js from '@eslint/js';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import { defineConfig, globalIgnores } from 'eslint/config';
import reactHooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import ts from 'typescript-eslint';
import { importTable } from './scripts/import-table.mjs';

export default defineConfig(
  globalIgnores(['dist/', 'coverage/', '**/.dplan/']),
  js.configs.recommended,
  ts.configs.recommended,
  {
    languageOptions: { globals: globals.nodeBuiltin },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [ts.configs.recommendedTypeCheckedOnly],
    // The project service would update its program for each file of the console, whose project has a reference.
    languageOptions: { parserOptions: { project: 'tsconfig.json', tsconfigRootDir: import.meta.dirname } },
    plugins: { 'import-x': importX, layout: { rules: { 'import-table': importTable } } },
    settings: {
      'import-x/extensions': ['.ts', '.tsx'],
      'import-x/resolver-next': [createNodeResolver({ extensionAlias: { '.js': ['.ts', '.tsx', '.js'] } })],
    },
    rules: {
      'layout/import-table': 'error',
      'import-x/order': [
        'error',
        { alphabetize: { order: 'asc' }, groups: ['builtin', 'external', 'parent', 'sibling'] },
      ],
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      // `import { type A }` still loads the module, and would hide a cycle.
      '@typescript-eslint/no-import-type-side-effects': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    files: ['test/**'],
    rules: {
      'no-restricted-properties': [
        'error',
        ...['mock', 'doMock'].map((property) => ({
          object: 'vi',
          property,
          message: 'It would stay for the later files of the process. Use vi.spyOn, or vi.hoisted.',
        })),
      ],
    },
  },
  {
    files: ['src/console/**/*.{ts,tsx}'],
    languageOptions: { parserOptions: { project: 'src/console/tsconfig.json' } },
    plugins: { 'react-hooks': reactHooks },
    rules: {
      'react-hooks/rules-of-hooks': 'error',
      'react-hooks/exhaustive-deps': 'error',
      'no-restricted-syntax': [
        'error',
        { selector: 'JSXAttribute[name.name=dangerouslySetInnerHTML]', message: "Users' text stays text." },
        {
          selector: 'JSXOpeningElement[name.name=button]:not(:has(JSXAttribute[name.name=type]))',
          message: 'Give it a type, or it sends the form that it stands in.',
        },
      ],
    },
  },
  {
    files: ['src/{engine,expression,workflows}/**/*.ts'],
    // What these two give never reaches a history.
    ignores: ['src/engine/reports/status.ts', 'src/workflows/queries.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '/limits\\.js$', message: 'Stored runs replay against it: use limits/versioned.js.' }] },
      ],
    },
  },
  {
    files: ['src/{engine,expression}/**/*.ts'],
    rules: {
      'no-restricted-globals': [
        'error',
        'process',
        'Buffer',
        'fetch',
        'crypto',
        'performance',
        'setTimeout',
        'setInterval',
      ],
      'no-restricted-properties': [
        'error',
        { object: 'Date', property: 'now', message: 'Time comes in with the event.' },
        { object: 'Math', property: 'random', message: 'The same events must give the same commands.' },
      ],
    },
  },
);
