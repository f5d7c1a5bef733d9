// Finds declarations in the source by following its imports. A type checker would read every file, for seconds.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

// `import` would first scan all of the compiler for its exports.
export const ts = createRequire(import.meta.url)('typescript');

const parsed = new Map();

export function parse(file) {
  if (!parsed.has(file))
    parsed.set(file, ts.createSourceFile(file, readFileSync(file, 'utf8'), ts.ScriptTarget.Latest, true));
  return parsed.get(file);
}

const declaredBy = (statement) => statement.declarationList?.declarations ?? (statement.name ? [statement] : []);
const namedBy = (statement) => (statement.exportClause ?? statement.importClause?.namedBindings)?.elements ?? [];

function targetOf(statement) {
  const specifier = statement.moduleSpecifier?.text;
  if (!specifier?.startsWith('.')) return undefined;
  return parse(path.join(statement.getSourceFile().fileName, '..', specifier.replace(/\.js$/, '.ts')));
}

/** What a name stands for in a file: the first declaration, or undefined if it is not the project's. */
export function find(name, file) {
  const isIt = (node) => node.name.text === name;
  const own = file?.statements.flatMap(declaredBy).find(isIt);
  if (own || !file) return own;
  const naming = file.statements.find((statement) => statement.moduleSpecifier && namedBy(statement).some(isIt));
  if (naming) return find(namedBy(naming).find(isIt).propertyName?.text ?? name, targetOf(naming));
  return file.statements
    .filter((statement) => ts.isExportDeclaration(statement) && !statement.exportClause)
    .flatMap((statement) => targetOf(statement).statements.filter(isExported).flatMap(declaredBy))
    .find(isIt);
}

export const hasModifier = (node, ...words) => node.modifiers?.some((each) => words.includes(each.getText())) ?? false;
const isExported = (statement) => hasModifier(statement, 'export');

/** The text of the comment that documents a node, as Markdown. */
export function commentOn(node) {
  const before = node.getFullText().slice(0, node.getLeadingTriviaWidth());
  const [, text = ''] = [...before.matchAll(/\/\*\*(.*?)\*\//gs)].at(-1) ?? [];
  return text.replace(/^ *\* ?/gm, '').trim();
}

/** Each export's `name` and `declaration`, or the `note` that stands before its name in a list of exports. */
export function exportsOf(file) {
  const listed = file.statements.filter(ts.isExportDeclaration).flatMap(namedBy);
  const declared = file.statements.filter(isExported).flatMap(declaredBy);
  return [...declared, ...listed].map((node) => {
    const name = node.name.text;
    const note = ts.isExportSpecifier(node) && commentOn(node);
    return note ? { name, note } : { name, declaration: find(name, file) };
  });
}
