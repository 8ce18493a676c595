import { formatCount } from '../output/format';
import { Line, TextStyle } from '../output/terminal';
import { ResourceChange, StackSetChanges, ValueChange } from './changes/types';

/** A parameter with a value for each account has as many changes as there are accounts. */
const MAX_CHANGES_PER_NAME = 5;

const RESOURCE_ACTION_LABELS: Record<ResourceChange['action'], { readonly label: string; readonly total: string; readonly style: TextStyle }> = {
  add: { label: '+ add', total: 'to add', style: 'success' },
  update: { label: '~ change', total: 'to change', style: 'warning' },
  retain: { label: '< retain', total: 'to retain', style: 'warning' },
  mayReplace: { label: '- MAY REPLACE', total: 'may be REPLACED', style: 'error' },
  replace: { label: '- REPLACE', total: 'to REPLACE', style: 'error' },
  mayDelete: { label: '- MAY DELETE', total: 'may be DELETED', style: 'error' },
  delete: { label: '- DELETE', total: 'to DELETE', style: 'error' },
};

const VALUE_SECTION_TITLES: Record<ValueChange['kind'], string> = { parameter: 'Parameters', tag: 'Tags', setting: 'Settings' };

export function formatChanges(changes: StackSetChanges, listsAllValues: boolean): Line[] {
  const { values, resources, uncomparedParameters } = changes;
  const formatSection = (title: string, lines: { text: string; style?: TextStyle }[]): Line[] => (
    lines.length > 0 ? [`    ${title}`, ...lines.map((line) => ({ ...line, text: `        ${line.text}` }))] : []
  );
  return [
    ...Array.from(Map.groupBy(values, ({ kind }) => kind), ([kind, group]) => (
      formatSection(VALUE_SECTION_TITLES[kind], formatValueChanges(group, listsAllValues).map((text) => ({ text })))
    )).flat(),
    ...formatSection('Resources', resources.map(formatResourceChange)),
    ...[
      ...formatTemplateNote(changes),
      ...uncomparedParameters.length > 0 ? [`Not compared, because AWS does not show NoEcho values: ${uncomparedParameters.join(', ')}.`] : [],
      ...changes.outdatedStackCount > 0 ? [`Not listed: earlier changes that ${formatCount(changes.outdatedStackCount, 'stack')} missed.`] : [],
      ...changes.autoDeploymentChanged ? ['The auto-deployment setting changes.'] : [],
    ].map((note): Line => ({ text: `    ${note}`, style: 'warning' })),
  ];
}

export function formatResourceChange({ action, logicalId, type, causes, stackCount }: ResourceChange): { text: string; style: TextStyle } {
  const { label, style } = RESOURCE_ACTION_LABELS[action];
  const suffix = causes.length > 0 ? `: ${causes.join(', ')}` : '';
  return { text: `${label} ${logicalId} (${type}) in ${formatCount(stackCount, 'stack')}${suffix}`, style };
}

/** Returns a sentence such as `Resources: 84 to change, 84 to DELETE.`, which counts each resource once in each stack. */
export function formatResourceTotals(resources: ResourceChange[]): string[] {
  const totals = Object.entries(RESOURCE_ACTION_LABELS).flatMap(([action, { total }]) => {
    const count = resources.filter((resource) => resource.action === action).reduce((sum, { stackCount }) => sum + stackCount, 0);
    return count > 0 ? `${count.toLocaleString('en-US')} ${total}` : [];
  });
  return totals.length > 0 ? [`Resources: ${totals.join(', ')}.`] : [];
}

function formatTemplateNote({ template, resources }: StackSetChanges): string[] {
  if (template === 'unreadable') return ['The template cannot be read, so the changes to its resources are unknown.'];
  return template === 'changed' && resources.length === 0 ? ['The template changes, but no resource of an existing stack does.'] : [];
}

function formatValueChanges(changes: ValueChange[], listsAllValues: boolean): string[] {
  return [...Map.groupBy(changes, ({ name }) => name)].flatMap(([name, group]) => {
    const lines = group.slice(0, listsAllValues ? undefined : MAX_CHANGES_PER_NAME).map(({ before, after, unknown, stackCount }) => {
      const suffix = stackCount === undefined ? '' : ` (${formatCount(stackCount, 'stack')})`;
      return `${name}: ${formatValue(before)} -> ${unknown ? '(unknown)' : formatValue(after)}${suffix}`;
    });
    return group.length > lines.length ? [...lines, `${name}: ${group.length - lines.length} more, which --all lists`] : lines;
  });
}

/** Quotes a value that is empty or contains whitespace or parentheses, so that it cannot be mistaken for the text around it. */
function formatValue(value: string | undefined): string {
  if (value === undefined) return '(none)';
  return /^[^\s()"]+$/.test(value) ? value : JSON.stringify(value);
}
