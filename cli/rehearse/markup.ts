import { escapeDocument } from '../output/terminal';

/** HTML in which all interpolated values are already escaped. */
export class Markup {
  constructor(public readonly text: string) {}
}

type Content = Markup | string | number | undefined | false | Content[];

/** A template tag that escapes each of `values`, except those that are `Markup`. */
export function html(literals: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(String.raw({ raw: literals }, ...values.map(renderContent)));
}

function renderContent(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (Array.isArray(content)) return content.map(renderContent).join('');
  if (content === undefined || content === false) return '';
  return escapeDocument(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
