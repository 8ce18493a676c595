import { formatCount, formatDuration, getMaxLength } from '../output/format';
import { Line } from '../output/terminal';
import { CONSTRUCT_NAME } from './construct-source';
import { ImportReport } from './import-stack-sets';

/** AWS allows two DescribeStackInstance calls a second, and the client stays 4 percent below that. */
const SECONDS_PER_OVERRIDE_READ = 0.52;

export function formatOverrideProgress(completedCount: number, totalCount: number): string {
  const remainingTime = formatDuration((totalCount - completedCount) * SECONDS_PER_OVERRIDE_READ);
  return `${completedCount.toLocaleString('en-US')} of ${formatCount(totalCount, 'instance')}, about ${remainingTime} left`;
}

export function formatReport({ account, region, imported, skipped, files }: ImportReport): Line[] {
  const nameWidth = getMaxLength([...imported, ...skipped].map(({ name }) => name));
  const lines: Line[] = [{ text: `Imported ${formatCount(imported.length, 'stack set')} from ${account} ${region}`, style: 'heading' }];
  for (const { name, runOrder, instanceCount, todos } of imported) {
    lines.push(`  ${name.padEnd(nameWidth)}  runOrder ${runOrder}, ${formatCount(instanceCount, 'instance')}`);
    lines.push(...todos.map((todo): Line => ({ text: `    TODO: ${todo}`, style: 'warning' })));
  }
  if (skipped.length > 0) lines.push('', { text: `Skipped ${formatCount(skipped.length, 'stack set')}`, style: 'heading' });
  lines.push(...skipped.map(({ name, reason }) => `  ${name.padEnd(nameWidth)}  ${reason}`), '');
  if (files.length === 0) return [...lines, 'No file was written.'];
  return [
    ...lines,
    `Wrote ${files[0]} and ${formatCount(files.length - 1, 'template')}. Nothing in AWS was changed. Add the construct to your app:`,
    `  new ${CONSTRUCT_NAME}(new Stack(app, 'StackSets', { env: { account: '${account}', region: '${region}' } }), 'Imported');`,
    'Then check it before you deploy:',
    '  npx cdk synth -q && npx ordered-stacksets plan cdk.out --expect-no-changes',
  ];
}
