// Writes a declaration as Markdown. A member whose comment has `@internal` is left out.
import { commentOn, find, hasModifier, ts } from './declarations.mjs';
import { code } from './markdown.mjs';

export const item = (label, text) => `- ${label}${text && `: ${text.replace(/\n(?=.)/g, '\n  ')}`}`;

const oneLine = (text) =>
  text
    .replace(/\/\*\*.*?\*\//gs, '')
    .replace(/\s+/g, ' ')
    .replace(/^ ?\| |;(?= })/g, '');

const isShown = (member) =>
  member.name &&
  !ts.isComputedPropertyName(member.name) &&
  !hasModifier(member, 'private', 'protected', 'override') &&
  !commentOn(member).includes('@internal');

const ownMembers = ({ members }) =>
  members.flatMap((member) =>
    ts.isConstructorDeclaration(member) ? member.parameters.filter((each) => hasModifier(each, 'readonly')) : member,
  );

/** Writes one declaration, and keeps in `uses` the others that it names. */
export class Signature {
  uses = new Map();

  /** `exported` are the names that have a section anyway, and `opaque` those that are not to be looked into. */
  constructor(exported, opaque) {
    this.exported = exported;
    this.opaque = opaque;
  }

  /** A type with a comment gets a section of its own. One without is spelt out where it is used. */
  reference(node) {
    const name = node.typeName.getText();
    const parameter = ts
      .findAncestor(node, ts.isInterfaceDeclaration)
      ?.typeParameters?.find((each) => each.name.text === name);
    if (parameter?.default) return this.spell(parameter.default);
    const found = this.opaque.has(name) ? undefined : find(name, node.getSourceFile());
    if (!found) return name;
    const isHomonym = this.exported.has(name) && (this.exported.get(name) ?? found) !== found;
    if (!isHomonym && (this.exported.has(name) || commentOn(found) || found.heritageClauses)) {
      this.uses.set(name, found);
      return name;
    }
    return found.type ? this.spell(found.type) : `{ ${found.members.map((each) => this.member(each)).join('; ')} }`;
  }

  spell(node) {
    if (ts.isTypeReferenceNode(node) && !node.typeArguments) return this.reference(node);
    const { text } = node.getSourceFile();
    let [written, at] = ['', node.getStart()];
    node.forEachChild((child) => {
      written += text.slice(at, child.getStart()) + this.spell(child);
      at = child.end;
    });
    return oneLine(written + text.slice(at, node.end));
  }

  parameters({ parameters }) {
    const each = parameters.map(({ name, type, questionToken, initializer }) => {
      const label = ts.isIdentifier(name) ? name.text : 'options';
      return `${label}${(questionToken ?? initializer) ? '?' : ''}: ${this.spell(type)}`;
    });
    return `(${each.join(', ')})`;
  }

  member(node) {
    const name = `${hasModifier(node, 'static') ? `${node.parent.name.text}.` : ''}${node.name.getText()}`;
    const takes = node.parameters && !ts.isGetAccessor(node) ? this.parameters(node) : '';
    return `${name}${node.questionToken ? '?' : ''}${takes}${node.type ? `: ${this.spell(node.type)}` : ''}`;
  }

  /** The members that a type hands down, or undefined if it is to be named instead. */
  inherited(type) {
    const name = (type.expression ?? type.typeName)?.getText();
    if (name === 'Pick' || name === 'Omit') {
      const [from, keys] = type.typeArguments;
      const isNamed = (member) => keys.getText().includes(`'${member.name.text}'`);
      return this.inherited(from)?.filter((member) => isNamed(member) === (name === 'Pick'));
    }
    const found = name && !this.exported.has(name) && !this.opaque.has(name) && find(name, type.getSourceFile());
    return found?.members ? this.membersOf(found) : undefined;
  }

  membersOf(node) {
    const inherited = (node.heritageClauses?.[0].types ?? []).flatMap((base) => this.inherited(base) ?? []);
    return [...inherited, ...ownMembers(node).filter(isShown)];
  }

  list(members) {
    return members.map((each) => item(code(this.member(each)), commentOn(each))).join('\n');
  }

  alias(node) {
    const members = this.inherited(node.type);
    if (members) return this.list(members);
    const options = node.type.types ?? [];
    const words = options.flatMap((option) => option.literal?.text ?? []);
    const isListed = words.length > 0 && words.every((word) => commentOn(node).includes(code(word)));
    if (isListed || /\btypeof\b/.test(node.type.getText())) return '';
    const isLong = ts.isUnionTypeNode(node.type) && options.length > 6;
    return isLong ? options.map((each) => `- ${code(this.spell(each))}`).join('\n') : code(this.spell(node.type));
  }

  /** The paragraphs of a declaration's section. */
  of(node) {
    const comment = commentOn(node);
    // The signature of a generic function speaks to the compiler alone.
    if (ts.isFunctionDeclaration(node)) return [node.typeParameters ? '' : code(this.member(node)), comment];
    if (ts.isTypeAliasDeclaration(node)) return [comment, this.alias(node)];
    const named = (node.heritageClauses?.[0].types ?? []).filter((base) => !this.inherited(base));
    const bases = named.map((base) => `Extends ${code(this.spell(base))}.`);
    return [comment, bases.join(' '), this.list(this.membersOf(node))];
  }
}
