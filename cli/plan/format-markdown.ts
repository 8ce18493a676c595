import { formatCount } from '../output/format';
import { escapeControlCharacters, Line } from '../output/terminal';
import { ComparedStackSet, listStackSets } from './changes/compare-stack-sets';
import { isDestructive, mayDeleteResources } from './conditions';
import { formatResourceChange } from './format-changes';
import { formatHeading, formatPreview, formatResult } from './format-preview';
import { StackPreview } from './stack-preview';

/** GitHub rejects a comment above 65,536 characters. The difference is for the headings, and for what a workflow adds. */
const MAX_CODE_BYTES = 60_000;
/** The longest message of the provider fits, so that the confirmation token at its end does too. */
const MAX_LINE_LENGTH = 4500;

/**
 * Returns a pull request comment: the totals and errors, what is deleted or replaced, and the full text. Each may use a part of
 * `MAX_CODE_BYTES`, so a long plan loses details first. All variable text is in code blocks, where links, mentions and HTML have no effect.
 */
export function formatMarkdown(previews: StackPreview[], listsAllAccounts: boolean): string {
  const summaryLines = previews.flatMap((preview) => [formatHeading(preview), ...formatResult({ ...preview, warnings: [] })]);
  const noteCount = previews.flatMap(({ warnings }) => warnings).length;
  const summary = formatCodeBlock(summaryLines, MAX_CODE_BYTES / 3);
  const deletionLines = previews.flatMap(listStackSets).filter(mayDeleteResources).flatMap(formatDeletions);
  const deletions = deletionLines.length > 0 ? `**Deleted or replaced**\n\n${formatCodeBlock(deletionLines, MAX_CODE_BYTES / 3)}` : undefined;
  const details = formatCodeBlock(
    previews.flatMap((preview) => [...formatPreview(preview, listsAllAccounts), '']).slice(0, -1),
    MAX_CODE_BYTES - Buffer.byteLength(summary + (deletions ?? '')),
  );
  const detailsTitle = `All changes${noteCount > 0 ? ` and ${formatCount(noteCount, 'note')}` : ''}`;
  const blocks = ['### Stack set plan', summary, deletions, `<details><summary>${detailsTitle}</summary>`, details, '</details>'];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function formatDeletions({ name, action, instances, changes }: ComparedStackSet): Line[] {
  const deletedCount = instances.filter((instance) => instance.action === 'delete').length;
  const lines = [
    ...action === 'delete' ? ['- DELETE the stack set'] : [],
    ...deletedCount > 0 ? [`- DELETE ${formatCount(deletedCount, 'stack')}`] : [],
    ...(changes?.resources ?? []).filter(isDestructive).map((resource) => formatResourceChange(resource).text),
  ];
  return [name, ...(lines.length > 0 ? lines : ['- MAY DELETE: its targets or its template are unknown']).map((line) => `  ${line}`)];
}

/** Omits the lines after `maxBytes`. Each line starts with a diff marker or four spaces, so no text can close the block. */
function formatCodeBlock(lines: Line[], maxBytes: number): string {
  const keptLines: string[] = [];
  let byteCount = 0;
  for (const line of lines) {
    const text = escapeControlCharacters(typeof line === 'string' ? line : line.text);
    const [, indentation, marker = ' ', content] = /^( *)(?:([+-]) )?(.*)$/.exec(text)!;
    const shortened = content.length > MAX_LINE_LENGTH ? `${content.slice(0, MAX_LINE_LENGTH).toWellFormed()}...` : content;
    const formatted = `${marker}   ${indentation}${shortened}`.trimEnd();
    byteCount += Buffer.byteLength(formatted) + 1;
    if (byteCount > maxBytes) break;
    keptLines.push(formatted);
  }
  const omittedCount = lines.length - keptLines.length;
  const note = omittedCount > 0 ? `\n\n**${formatCount(omittedCount, 'more line')} omitted.** The text format has all of them.` : '';
  return `\`\`\`diff\n${keptLines.join('\n')}\n\`\`\`${note}`;
}
