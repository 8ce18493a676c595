import { Parser } from 'commonmark';
import { formatMarkdown } from '../../cli/plan/format-markdown';
import { buildPlanReport } from '../../cli/plan/report';
import { buildJsonSchema, planReportSchema } from '../../cli/plan/report-schema';
import publishedSchema from '../../docs/plan.schema.json';
import { createOrganization, createStack, createTemplate, deployAndExpectSuccess, getAccountId } from '../support/fixtures';
import { expectOneLineError, runCommand, runCommandOnSimulator, synthesizeAssembly } from './command';

const REGIONS = ['eu-west-1', 'us-east-1'];
const MARKUP = '\n```\n</details><img src=x> @team [link](https://example.com)\r```';

function createPreview(stackSetCount, accountCount, text = 'Ünïcode') {
  const instances = Array.from({ length: accountCount }, (_, index) => REGIONS.map((region) => (
    { action: 'update', account: getAccountId(index), accountName: text, organizationalUnit: text, region, reason: 'parameters changed' }
  ))).flat();
  const stackSets = Array.from({ length: stackSetCount }, (_, index) => ({
    name: `set-${index}`,
    action: 'keep',
    unknown: [],
    instances,
    changes: {
      template: 'changed',
      values: [{ kind: 'tag', name: text, before: text, after: '```' }],
      resources: [{ action: index === stackSetCount - 1 ? 'delete' : 'update', logicalId: 'Logs', type: text, causes: [], stackCount: 1 }],
      outdatedStackCount: 0,
      uncomparedParameters: [],
      autoDeploymentChanged: false,
    },
  }));
  return {
    stack: text,
    account: getAccountId(0),
    region: 'us-east-1',
    deployed: true,
    errors: [],
    warnings: [text, '```'],
    confirmationTokens: [],
    waves: [{ construct: 'Plan', phase: 'deploy', runOrder: 1, stackSets }],
    rollouts: [],
    pendingDeletions: [],
    pendingRemovals: [],
  };
}

/** Returns the type and the text of each top-level block, without the content of code blocks. */
function listBlocks(markdown) {
  const blocks = [];
  for (let node = new Parser().parse(markdown).firstChild; node; node = node.next) {
    blocks.push(node.type === 'code_block' ? node.type : `${node.type} ${node.literal}`);
  }
  return blocks;
}

test('markup in names and values stays inside code blocks', () => {
  const markdown = formatMarkdown([createPreview(1, 1, MARKUP)], false);
  expect(markdown).toContain('<img src=x> @team');
  expect(listBlocks(markdown)).toEqual(listBlocks(formatMarkdown([createPreview(1, 1)], false)));
});

test('a long plan fits in a comment, with its totals and the deletion in its last stack set', () => {
  const markdown = formatMarkdown([createPreview(100, 400)], true);
  expect(Buffer.byteLength(markdown)).toBeLessThan(65_536);
  expect(markdown).toMatch(/Instances: 80,000 to update\..*set-99\n- +DELETE Logs .*more lines omitted.*<\/details>\n$/s);
});

test('the JSON lists each account once for each stack set', () => {
  const [{ waves, accounts }] = buildPlanReport([createPreview(1, 400)]).stacks;
  expect(waves[0].stackSets[0].instances).toEqual([
    { action: 'update', reason: 'parameters changed', count: 800, regions: REGIONS, accounts: Object.keys(accounts) },
  ]);
});

test('docs/plan.schema.json is current: run npx tsx scripts/plan-schema.ts', () => {
  expect(publishedSchema).toEqual(buildJsonSchema());
});

test('the command prints markdown, and JSON that has only the fields of the schema', async () => {
  const org = createOrganization({ Prod: 3, Dev: 1 }, { instanceSeconds: () => 1 });
  try {
    const template = createTemplate({ parameters: { Size: {} } });
    await deployAndExpectSuccess(org, createStack([{ name: 'a', template, parameters: { Size: '1' } }, { name: 'b' }]));
    org.moveAccount(getAccountId(3), 'Dev');
    const args = ['plan', synthesizeAssembly(createStack([{ name: 'a', template, parameters: { Size: '2' } }, { name: 'c' }])), '--format'];

    const report = (await runCommandOnSimulator(org, [...args, 'json'])).json();
    expect(planReportSchema.parse(report)).toEqual(report);
    expect(report.stacks[0].pendingDeletions)
      .toEqual([{ stackSet: 'a', instances: [{ count: 1, regions: ['us-east-1'], accounts: [getAccountId(3)] }] }]);
    const { code, stdout } = await runCommandOnSimulator(org, [...args, 'markdown', '--fail-on-delete']);
    expect([code, stdout]).toEqual([3, expect.stringMatching(/^### Stack set plan\n.*- +DELETE 3 stacks\n.*Size: 1 -> 2 \(2 stacks\)/s)]);
  } finally {
    await org.close();
  }
});

test.each([[['--format', 'html']], [['--format', 'markdown', '--json']]])('rejects %s', async (args) => {
  expectOneLineError(await runCommand(['plan', 'cdk.out', ...args]), /\[InvalidArgument\] .*--format/);
});
